"""Text as escaped UTF-8, for every output format."""

cimport cython


cdef Literal literal(bytes text) noexcept:
    """The caller keeps the text alive."""
    cdef Literal result
    result.data, result.length = text, len(text)
    padded = text.ljust(STRIDE)
    memcpy(result.head, <char*>padded, STRIDE)
    return result


@cython.final
cdef class Escapes:
    def __init__(self, replacements):
        cdef bytes text
        for character, replacement in replacements.items():
            code, text = ord(character), replacement.encode()
            if (code >= ESCAPABLE and code & ~1 != LINE_SEPARATOR) or len(text) > LONGEST_ESCAPE:
                raise ValueError(f"cannot write {character!r} as {replacement!r}")
            slot = code if code < ESCAPABLE else ESCAPABLE + (code & 1)
            self.table[slot].length = len(text)
            memcpy(self.table[slot].data, <char*>text, len(text))


cdef inline char* put_character(char* out, uint32_t code, const Escape* escapes) noexcept nogil:
    cdef const Escape* escape
    cdef const char* hexadecimal = b"0123456789abcdef"
    cdef int i, length
    if code < ESCAPABLE or code >> 1 == LINE_SEPARATOR >> 1:
        escape = &escapes[code if code < ESCAPABLE else ESCAPABLE + (code & 1)]
        if escape.length:
            memcpy(out, escape.data, LONGEST_ESCAPE)
            return out + escape.length
        if code < 0x80:
            out[0] = code
            return out + 1
    # UTF-8 has no lone surrogates, and XML has no U+FFFE or U+FFFF.
    if 0xD800 <= code < 0xE000 or code | 1 == 0xFFFF:
        memcpy(out, b"\\u", 2)
        for i in range(4):
            out[2 + i] = hexadecimal[code >> (12 - 4 * i) & 15]
        return out + 6
    length = 2 + (code >= 0x800) + (code >= 0x10000)
    for i in range(length - 1, 0, -1):
        out[i] = 0x80 | code & 0x3F
        code >>= 6
    out[0] = <uint8_t>(0xF00 >> length | code)
    return out + length


cdef char* put_text(char* out, Text text, const Escape* escapes) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(text.length):
        out = put_character(out, text.chars[i], escapes)
    return out
