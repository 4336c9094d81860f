"""Tokens and sentences, by rule."""

import unicodedata

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset
from mbsp.kernels.text._splitter cimport Split, Splitter
from mbsp.kernels.text.buffers cimport reserve
from mbsp.kernels.text.token_scan cimport scan_tokens
from mbsp.kernels.text.token_sentences cimport LONGEST_SENTENCE, LOOKAHEAD, best_cut, is_item_number, sentence_end
from mbsp.kernels.text.token_text cimport *

MAX_SENTENCE_TOKENS = LONGEST_SENTENCE
LOOKAHEAD_TOKENS = LOOKAHEAD

cdef enum:
    CODE_POINTS = 0x110000

cdef uint16_t described[CODE_POINTS]  # kind << 8 | stand-in, filled as characters are met

_LIST_BITS = {
    "titles": TITLE, "short_forms": SHORT_FORM, "before_numbers": BEFORE_NUMBER, "starters": STARTER,
    "unfinished": UNFINISHED, "speech_verbs": SPEECH_VERB, "sign_offs": SIGN_OFF, "greetings": GREETING,
    "phrase_enders": PHRASE_ENDER, "calendar": CALENDAR, "units": UNIT,
    "clitics": CLITIC, "elided": ELIDED,
    "fused_one": FUSED_ONE, "fused_two": FUSED_TWO, "fused_three": FUSED_THREE,
}
_KIND_OF_CHARACTER = {
    character: kind
    for characters, kind in [
        ("\n\r\x85\u2028", NEWLINE), ("\f\v", PAGE), ("\u2029", PARAGRAPH_MARK), ("\u200b", SPACE),
        ("•◦‣⁃∙·▪▫■□●○◆◇►▸➢➤✓☐\uf0b7\uf0a7", BULLET), ("。！？｡।॥؟۔።", WIDE_STOP),
        ("°©®™№\ufffd", PUNCTUATION), ("↔↕", PICTURE),
    ]
    for character in characters
}
_KIND_OF_CATEGORY = {
    "Lu": UPPER, "Lt": UPPER, "Ll": LOWER, "Lo": CASELESS, "Lm": CASELESS, "Nl": CASELESS,
    "Nd": DIGIT, "No": DIGIT, "Mn": MARK, "Mc": MARK, "Me": MARK, "Zs": SPACE, "Cc": SPACE, "Cf": INVISIBLE,
    "Ps": OPENER, "Pi": OPENER, "Pe": CLOSER, "Pf": CLOSER, "So": PICTURE,
    "Cn": PICTURE,  # most new characters are emoji
}
_STAND_INS = {
    character: stand_in
    for characters, stand_in in [
        ("’‘ʼ´", ord("'")), ("“”„«»", ord('"')), ("‐‑−", ord("-")), ("…", DOTS), ("–", EN_DASH),
        ("\u200d", ZERO_WIDTH_JOINER), ("\ufe0f", EMOJI_STYLE), ("\u20e3", KEYCAP),
    ]
    for character in characters
}


cdef uint16_t describe(uint32_t code) except 0:
    character = chr(code)
    kind = _KIND_OF_CHARACTER.get(character) or _KIND_OF_CATEGORY.get(
        unicodedata.category(character), PUNCTUATION
    )
    if 0x1F1E6 <= code <= 0x1F1FF:
        kind = FLAG_HALF
    elif 0x1F3FB <= code <= 0x1F3FF or 0xE0020 <= code <= 0xE007F:  # skin tones; the tags of regional flags
        kind = MARK
    elif character == "ʼ":
        kind = CLOSER
    return kind << 8 | (ord(character.lower()) if code < 128 else _STAND_INS.get(character, OTHER))


cdef int read_characters(const uint32_t* chars, Py_ssize_t length, uint8_t* kind, uint8_t* plain) except -1 nogil:
    cdef Py_ssize_t i
    cdef uint32_t code
    cdef uint16_t description
    for i in range(length):
        code = min(chars[i], <uint32_t>(CODE_POINTS - 1))
        description = described[code]
        if not description:
            with gil:
                description = described[code] = describe(code)
        kind[i], plain[i] = description >> 8, description & 255
    return 0


cdef const Token* line_as_sentence(const Text* text, const Token* first) noexcept nogil:
    cdef const Token* token = first + 1
    while token.gap < NEW_LINE:
        token += 1
        if token - first > LONGEST_SENTENCE:
            return best_cut(text, first)
    return token


cdef class Rules(Splitter):
    cdef WordLists lists

    def __init__(self, section):
        cdef bytes word
        cdef uint64_t key
        cdef int slot
        word_lists = {name: section.get(name, "").split() for name in _LIST_BITS}
        if sum(map(len, word_lists.values())) > WORD_SLOTS // 2:
            raise ValueError("the word lists are too long")
        for name, words in word_lists.items():
            for word in [word_text.encode() for word_text in words]:
                key = word_key(word, len(word))
                slot = word_slot(&self.lists, key)
                self.lists.keys[slot] = key
                self.lists.bits[slot] |= _LIST_BITS[name]

    cdef int split(
        self, const uint32_t* chars, Py_ssize_t length, bint tokenized, bint resumed, Split* out
    ) except -1 nogil:
        cdef Py_ssize_t width = length + 2 * PADDING
        cdef int count, i
        out.scratch[0].size = out.scratch[1].size = 0
        reserve(&out.scratch[0], 2 * width, 1)
        reserve(&out.scratch[1], (length + PADDING) * sizeof(Token), 1)
        cdef uint8_t* planes = <uint8_t*>out.scratch[0].data
        cdef Token* tokens = <Token*>out.scratch[1].data
        cdef Text text = Text(planes + PADDING, planes + width + PADDING, &self.lists)
        memset(planes, END, width)
        memset(planes + width, 0, width)
        read_characters(chars, length, planes + PADDING, planes + width + PADDING)
        count = scan_tokens(&text, tokens, tokenized)
        for i in range(1, PADDING):
            tokens[count + i] = tokens[count]
        if not resumed:
            tokens[0].gap = NEW_PARAGRAPH
        return split_sentences(&text, tokens, count, tokenized, out)


cdef int split_sentences(
    const Text* text, const Token* tokens, int count, bint tokenized, Split* out
) except -1 nogil:
    out.starts.size = out.ends.size = out.bounds.size = out.closed = 0
    reserve(&out.starts, count, sizeof(int32_t))
    reserve(&out.ends, count, sizeof(int32_t))
    reserve(&out.bounds, count + 1, sizeof(int32_t))
    cdef int32_t* starts = <int32_t*>out.starts.data
    cdef int32_t* ends = <int32_t*>out.ends.data
    cdef int32_t* bounds = <int32_t*>out.bounds.data
    cdef const Token* token = tokens
    cdef const Token* end
    cdef int kept = 0, sentences = 0
    while token < tokens + count:
        bounds[sentences] = kept
        sentences += 1
        end = line_as_sentence(text, token) if tokenized else sentence_end(text, token)
        if not tokenized and is_item_number(text, token):
            starts[kept], ends[kept] = token.start, token[1].end
            kept, token = kept + 1, token + 2
        while token < end:
            starts[kept], ends[kept] = token.start, token.end
            kept, token = kept + 1, token + 1
        if is_closed(text, end, tokenized):
            out.closed = sentences
    bounds[sentences] = kept
    out.starts.size = out.ends.size = kept
    out.bounds.size = sentences + 1
    return 0


cdef bint is_closed(const Text* text, const Token* end, bint tokenized) noexcept nogil:
    """Is there a break before `end` that no further text can undo?"""
    cdef uint8_t gap = end.gap
    if text.kind[end.start] == END:
        skip_written_blanks(text, (end - 1).end, &gap)
    return gap >= (NEW_LINE if tokenized else NEW_PARAGRAPH)
