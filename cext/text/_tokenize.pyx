"""Tokens and sentences, by rule."""

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from mbsp.kernels.text._splitter cimport Split, Splitter
from mbsp.kernels.text._token_classes cimport describe, read_text
from mbsp.kernels.text._token_lines cimport item_number_length, past_decoration
from mbsp.kernels.text._token_scan cimport scan_tokens
from mbsp.kernels.text._token_sentences cimport line_as_sentence, sentence_end
from mbsp.kernels.text.buffers cimport reserve
from mbsp.kernels.text.token_text cimport *

MAX_SENTENCE_TOKENS = LONGEST_SENTENCE

_LIST_BITS = {
    "titles": TITLE, "short_forms": SHORT_FORM, "before_numbers": BEFORE_NUMBER,
    "before_lower_case": BEFORE_LOWER_CASE, "capitalised_forms": CAPITALISED_FORM, "cited": CITED,
    "vowelless": VOWELLESS, "phrase_enders": PHRASE_ENDER, "name_enders": NAME_ENDER, "calendar": CALENDAR,
    "starters": STARTER, "common": COMMON, "unfinished": UNFINISHED, "prepositions": PREPOSITION,
    "conjunctions": CONJUNCTION, "lettered": LETTERED, "captions": CAPTION, "speech_verbs": SPEECH_VERB,
    "sign_offs": SIGN_OFF, "greetings": GREETING, "measures": MEASURE, "code_names": CODE_NAME,
    "clitics": CLITIC, "elided": ELIDED,
    "fused_one": FUSED_ONE, "fused_two": FUSED_TWO, "fused_three": FUSED_THREE,
}


cdef class Rules(Splitter):
    cdef WordLists lists
    cdef int words

    def __cinit__(self, section):
        for name, bit in _LIST_BITS.items():
            for word in section.get(name, "").split():
                self.add(word, bit)

    cdef int add(self, str word, int bit) except -1:
        cdef uint8_t plain[LONGEST_LISTED]
        cdef int i, length = len(word)
        self.words += 1
        if length > LONGEST_LISTED or self.words > WORD_SLOTS // 2:
            raise ValueError(
                f"the tokenizer takes {WORD_SLOTS // 2} listed words of up to {LONGEST_LISTED} characters"
            )
        for i in range(length):
            plain[i] = describe(word[i]) & 255
        cdef uint64_t key = word_key(plain, length)
        cdef int slot = word_slot(&self.lists, key)
        self.lists.keys[slot] = key
        self.lists.bits[slot] |= bit
        if bit & (FUSED_ONE | FUSED_TWO | FUSED_THREE):
            self.lists.may_be_fused[outline(plain, length)] = True
        return 0

    cdef int split(
        self, const uint32_t* chars, Py_ssize_t length, bint tokenized, bint resumed, Split* out
    ) except -1 nogil:
        cdef int count, i
        cdef Text text = Text(NULL, NULL, &self.lists)
        read_text(chars, length, &out.scratch[0], &text)
        out.scratch[1].size = 0
        reserve(&out.scratch[1], (length + PADDING) * sizeof(Token), 1)
        cdef Token* tokens = <Token*>out.scratch[1].data
        count = scan_tokens(&text, tokens, tokenized)
        for i in range(1, PADDING):
            tokens[count + i] = tokens[count]
        if not resumed:
            tokens[0].gap = NEW_PARAGRAPH
        return split_sentences(&text, tokens, count, tokenized, out)


cdef int split_sentences(
    const Text* text, const Token* tokens, int count, bint tokenized, Split* out
) except -1 nogil:
    cdef const Token* first = tokens
    cdef const Token* end
    out.starts.size = out.ends.size = out.bounds.size = out.closed = 0
    while True:
        reserve(&out.bounds, 1, sizeof(int32_t))
        (<int32_t*>out.bounds.data)[out.bounds.size] = out.starts.size
        out.bounds.size += 1
        if first >= tokens + count:
            return 0
        end = line_as_sentence(text, first) if tokenized else sentence_end(text, first)
        write_sentence(text, first, end, tokenized, out)
        if is_closed(text, end, tokenized):
            out.closed = out.bounds.size
        first = end


cdef int write_sentence(
    const Text* text, const Token* token, const Token* end, bint tokenized, Split* out
) except -1 nogil:
    """Add the tokens. Only now is it known that the dot belongs to "2." and "veg.", but not to "plan B"."""
    reserve(&out.starts, end - token + 1, sizeof(int32_t))
    reserve(&out.ends, end - token + 1, sizeof(int32_t))
    cdef int32_t* starts = <int32_t*>out.starts.data
    cdef int32_t* ends = <int32_t*>out.ends.data
    cdef const Token* marker = past_decoration(text, token)
    cdef Py_ssize_t size = out.starts.size
    cdef bint lettered = 1 < end - token < LONGEST_SENTENCE and is_initial(text, end - 1)
    while token < end:
        starts[size] = token.start
        if token == marker and not tokenized:
            token += max(0, item_number_length(text, token) - 1)
        elif token[1].kind == FULL_STOP and token + 2 < end and not tokenized:
            token += keeps_dot(text, token)
        ends[size] = token.end
        size, token = size + 1, token + 1
    if lettered and (end - 2).kind == WORD:
        ends[size - 1] -= 1
        starts[size], ends[size] = ends[size - 1], ends[size - 1] + 1
        size += 1
    out.starts.size = out.ends.size = size
    return 0


cdef bint keeps_dot(const Text* text, const Token* token) noexcept nogil:
    """Is the stop after this word, which ended no sentence, that of an unlisted abbreviation?"""
    return token.kind == WORD and spells(text, token.end, b". ") and text.kind[token[2].start] == LOWER


cdef bint is_closed(const Text* text, const Token* end, bint tokenized) noexcept nogil:
    """Is there a break before `end` that no further text can undo?"""
    cdef uint8_t gap = end.gap
    if text.kind[end.start] == END:
        skip_written_blanks(text, (end - 1).end, &gap)
    return gap >= (NEW_LINE if tokenized else NEW_PARAGRAPH)
