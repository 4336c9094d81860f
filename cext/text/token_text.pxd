"""The text as the tokenizer's rules see it: a kind and an ASCII stand-in for each character."""

from libc.stdint cimport int32_t, uint8_t, uint64_t


cdef enum:  # kinds of character, in an order that makes each test a range
    END = 1  # beyond the text
    SPACE
    PAGE  # ends a line, but makes no blank line
    NEWLINE
    PARAGRAPH_MARK
    INVISIBLE  # soft hyphens, joiners, direction marks: kept inside a token, skipped elsewhere
    PUNCTUATION
    MINUS
    OPENER
    CLOSER
    BULLET
    WIDE_STOP  # ends a sentence with no space after it
    PICTURE
    FLAG_HALF
    MARK
    DIGIT
    LOWER
    UPPER
    CASELESS

cdef enum:  # stand-ins beyond ASCII
    OTHER = 128
    DOTS
    EN_DASH
    ZERO_WIDTH_JOINER
    EMOJI_STYLE
    KEYCAP
    SOFT_HYPHEN
    MIDDLE_DOT
    SECTION_SIGN
    RAISED  # a superscript that may mark a footnote

cdef enum:  # what lies before a token
    GLUED
    SPACED
    NEW_LINE
    NEW_PARAGRAPH

cdef enum:  # kinds of token
    WORD
    ABBREVIATION
    ADDRESS
    SYMBOL
    FULL_STOP
    EXCLAMATION
    ELLIPSIS
    EMOTICON

cdef enum:  # the word lists, as bits
    TITLE = 1 << 0
    SHORT_FORM = 1 << 1
    BEFORE_NUMBER = 1 << 2
    STARTER = 1 << 3
    UNFINISHED = 1 << 4
    SPEECH_VERB = 1 << 5
    SIGN_OFF = 1 << 6
    GREETING = 1 << 7
    CLITIC = 1 << 8
    ELIDED = 1 << 9
    FUSED_ONE = 1 << 10
    FUSED_TWO = 1 << 11
    FUSED_THREE = 1 << 12
    PHRASE_ENDER = 1 << 13
    CALENDAR = 1 << 14
    BEFORE_LOWER_CASE = 1 << 15
    CAPITALISED_FORM = 1 << 16
    CITED = 1 << 17
    NAME_ENDER = 1 << 18
    COMMON = 1 << 19
    LETTERED = 1 << 20
    CAPTION = 1 << 21
    PREPOSITION = 1 << 22
    CONJUNCTION = 1 << 23
    MEASURE = 1 << 24
    CODE_NAME = 1 << 25
    VOWELLESS = 1 << 26

cdef enum:
    PADDING = 16  # END characters on both sides, so that rules may peek without a bounds check
    LONGEST_LISTED = 14
    WORD_SLOTS = 8192
    OUTLINES = 4096
    LONGEST_MAILBOX = 64
    LONGEST_SENTENCE = 250  # tokens, as are the next two
    LONGEST_LINE = 40
    LOOKAHEAD = LONGEST_SENTENCE + 4 * LONGEST_LINE


cdef struct WordLists:
    uint64_t keys[WORD_SLOTS]
    int32_t bits[WORD_SLOTS]
    uint8_t may_be_fused[OUTLINES]  # spares most words a look-up


cdef struct Text:
    const uint8_t* kind
    const uint8_t* plain  # lower-cased, with one stand-in for all apostrophes, hyphens and so on
    const WordLists* lists


cdef struct Token:
    int32_t start
    int32_t end
    uint8_t gap
    uint8_t kind


cdef inline bint is_blank(const Text* text, int at) noexcept nogil:
    return text.kind[at] <= INVISIBLE


cdef inline bint is_letter(const Text* text, int at) noexcept nogil:
    return text.kind[at] >= LOWER


cdef inline bint is_alphanumeric(const Text* text, int at) noexcept nogil:
    return text.kind[at] >= DIGIT


cdef inline bint is_among(const Text* text, int at, const char* characters) noexcept nogil:
    while characters[0]:
        if characters[0] == text.plain[at]:
            return True
        characters += 1
    return False


cdef inline bint spells(const Text* text, int at, const char* word) noexcept nogil:
    while word[0] and word[0] == text.plain[at]:
        word += 1
        at += 1
    return not word[0]


cdef inline int run_end(const Text* text, int at, int kind) noexcept nogil:
    while text.kind[at] == kind:
        at += 1
    return at


cdef inline int letters_end(const Text* text, int at) noexcept nogil:
    while is_letter(text, at) or text.kind[at] == MARK:
        at += 1
    return at


cdef inline uint64_t word_key(const uint8_t* plain, int length) noexcept nogil:
    cdef uint64_t key = 1
    cdef int i
    for i in range(length):
        key = (key ^ plain[i]) * 0x9E3779B97F4A7C15ULL
    return key


cdef inline int outline(const uint8_t* plain, int length) noexcept nogil:
    """A quick, rough key of a word."""
    return (plain[0] << 7 ^ plain[length // 2] << 4 ^ plain[length - 1] ^ length << 9) & (OUTLINES - 1)


cdef inline int word_slot(const WordLists* lists, uint64_t key) noexcept nogil:
    cdef int slot = (key >> 40) % WORD_SLOTS
    while lists.bits[slot] and lists.keys[slot] != key:
        slot = (slot + 1) % WORD_SLOTS
    return slot


cdef inline int listed(const Text* text, int start, int end) noexcept nogil:
    """The lists that hold this stretch of text, in any case."""
    if end - start > LONGEST_LISTED:
        return 0
    return text.lists.bits[word_slot(text.lists, word_key(text.plain + start, end - start))]


cdef inline int skip_written_blanks(const Text* text, int at, uint8_t* gap) noexcept nogil:
    """Return where the next token starts, or the text ends, and store what lies before it in `gap`."""
    cdef int line_ends = 0, kind
    gap[0] = GLUED
    while END < text.kind[at] <= INVISIBLE:
        kind = text.kind[at]
        if kind == NEWLINE:
            line_ends += not spells(text, at, b"\r\n")
        elif kind == PARAGRAPH_MARK:
            line_ends = 2
        if kind != INVISIBLE:
            gap[0] = max(gap[0], <uint8_t>(SPACED if kind == SPACE else NEW_LINE))
        at += 1
    if line_ends > 1:
        gap[0] = NEW_PARAGRAPH
    return at


cdef inline int skip_blanks(const Text* text, int at, uint8_t* gap) noexcept nogil:
    """The same, but the end of the text counts as a new paragraph."""
    at = skip_written_blanks(text, at, gap)
    if text.kind[at] == END:
        gap[0] = NEW_PARAGRAPH
    return at


cdef inline bint is_starter(const Text* text, int at) noexcept nogil:
    """Is this a capitalised word such as "The", which is no name and so likely opens a sentence?"""
    cdef int end = letters_end(text, at)
    if text.kind[at] != UPPER or (end == at + 1 and is_among(text, end, b".&-")):
        return False
    if spells(text, end - 1, b"n't"):
        return True
    return listed(text, at, end) & STARTER and (end == at + 1 or text.kind[at + 1] == LOWER)


cdef inline bint is_in_mailbox(const Text* text, int at) noexcept nogil:
    cdef int limit = at + LONGEST_MAILBOX
    while at < limit and (is_alphanumeric(text, at) or is_among(text, at, b"._+-%")):
        at += 1
    return text.plain[at] == b"@" and is_alphanumeric(text, at + 1)


cdef inline bint is_keycap(const Text* text, int at) noexcept nogil:
    return text.plain[at + 1 + (text.plain[at + 1] == EMOJI_STYLE)] == KEYCAP


cdef inline bint is_sign(const Text* text, const Token* token, const char* signs) noexcept nogil:
    return token.kind == SYMBOL and is_among(text, token.start, signs)


cdef inline int lists_of(const Text* text, const Token* token) noexcept nogil:
    return listed(text, token.start, token.end - (token.kind == ABBREVIATION))


cdef inline bint is_capitalised(const Text* text, const Token* token) noexcept nogil:
    return text.kind[token.start] == UPPER


cdef inline bint is_pronoun_i(const Text* text, const Token* token) noexcept nogil:
    return token.end == token.start + 1 and text.plain[token.start] == b"i"


cdef inline int lists_at(const Text* text, int at) noexcept nogil:
    """The lists that hold the run of letters that starts here."""
    return listed(text, at, letters_end(text, at))


cdef inline bint is_initial(const Text* text, const Token* token) noexcept nogil:
    return token.kind == ABBREVIATION and token.end == token.start + 2 and is_capitalised(text, token)
