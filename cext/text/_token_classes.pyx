"""What the tokenizer's rules see of each character: its kind, and an ASCII stand-in."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.stdlib cimport strtol
from libc.string cimport memset
from mbsp.kernels.text.buffers cimport Buffer, reserve
from mbsp.kernels.text.token_text cimport *
from mbsp.kernels.text.token_unicode cimport unicode_classes


cdef enum:
    CODE_POINTS = 0x110000
    MOST_RUNS = 8192

cdef uint32_t run_starts[MOST_RUNS]
cdef uint8_t run_kinds[MOST_RUNS]
cdef int runs = 0
cdef uint16_t described[CODE_POINTS]  # kind << 8 | stand-in, filled as characters are met


cdef int read_text(const uint32_t* chars, Py_ssize_t length, Buffer* scratch, Text* text) except -1 nogil:
    cdef Py_ssize_t i
    cdef uint32_t code
    cdef uint16_t description
    scratch.size = 0
    reserve(scratch, 2 * length + 4 * PADDING, 1)
    cdef uint8_t* kinds = padded(<uint8_t*>scratch.data, length, END)
    cdef uint8_t* plain = padded(kinds + length + PADDING, length, 0)
    for i in range(length):
        code = min(chars[i], <uint32_t>(CODE_POINTS - 1))
        description = described[code]
        if not description:
            description = describe(code)
        kinds[i], plain[i] = description >> 8, description & 255
    text.kind, text.plain = kinds, plain
    return 0


cdef uint8_t* padded(uint8_t* memory, Py_ssize_t length, uint8_t padding) noexcept nogil:
    memset(memory, padding, PADDING)
    memset(memory + PADDING + length, padding, PADDING)
    return memory + PADDING


cdef uint16_t describe(uint32_t code) noexcept nogil:
    cdef int low = 0, high = runs, middle, kind
    if described[code]:
        return described[code]
    while high - low > 1:
        middle = (low + high) // 2
        if run_starts[middle] <= code:
            low = middle
        else:
            high = middle
    kind = run_kinds[low]
    if 0x1F1E6 <= code <= 0x1F1FF:
        kind = FLAG_HALF
    elif 0x1F3FB <= code <= 0x1F3FF or 0xE0020 <= code <= 0xE007F:  # skin tones; the tags of regional flags
        kind = MARK
    described[code] = kind << 8 | (code + 32 * (kind == UPPER) if code < 128 else <uint32_t>OTHER)
    return described[code]


cdef int read_unicode_classes() except -1:
    global runs
    cdef uint8_t kind_of[128]
    cdef char* at = <char*>unicode_classes()
    cdef uint32_t code = 0
    for letter, kind in zip(
        b"ULXDMSIOCEP",
        [UPPER, LOWER, CASELESS, DIGIT, MARK, SPACE, INVISIBLE, OPENER, CLOSER, PICTURE, PUNCTUATION],
    ):
        kind_of[letter] = kind
    while at[0] and runs < MOST_RUNS:
        run_starts[runs], run_kinds[runs] = code, kind_of[<int>at[0]]
        code += max(1, strtol(at + 1, &at, 10))
        runs += 1
    return 0


cdef int describe_exceptions() except -1:
    cdef str characters
    cdef Py_UCS4 code
    for characters, kind in [
        ("\n\r\x85\u2028", NEWLINE), ("\f\v", PAGE), ("\u2029", PARAGRAPH_MARK), ("\u200b", SPACE),
        ("•◦‣⁃∙·▪▫■□●○◆◇►▸➢➤✓☐\uf0b7\uf0a7", BULLET), ("。！？｡।॥؟۔።", WIDE_STOP),
        ("°©®™№\ufffd", PUNCTUATION), ("↔↕", PICTURE), ("ʼ", CLOSER), ("−", MINUS), ("⁺⁻₊₋", MARK),
        ("⁽⁾ᵃᵇᶜᵈᵉ", DIGIT),
    ]:
        for code in characters:
            described[<uint32_t>code] = kind << 8 | describe(code) & 255
    for characters, stand_in in [
        ("’‘ʼ´", ord("'")), ("“”„«»", ord('"')), ("‐‑−", ord("-")), ("†‡", ord("*")), ("…", DOTS),
        ("–", EN_DASH), ("\u200d", ZERO_WIDTH_JOINER), ("\ufe0f", EMOJI_STYLE), ("\u20e3", KEYCAP),
        ("\xad", SOFT_HYPHEN), ("·", MIDDLE_DOT), ("§¶", SECTION_SIGN), ("⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾ᵃᵇᶜᵈᵉ", RAISED),
    ]:
        for code in characters:
            described[<uint32_t>code] = describe(code) & 0xFF00 | stand_in
    return 0


read_unicode_classes()
describe_exceptions()
