from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, strlen
from mbsp.kernels.text._names cimport Text
from mbsp.kernels.text.buffers cimport Buffer, reserve


cdef enum:
    LONGEST_ESCAPE = 8
    LONGEST_NUMBER = 24
    STRIDE = 16  # Short texts are copied this many bytes at a time, which needs no call.
    # Characters below this may be escaped, and so may the two that follow it in the table.
    ESCAPABLE = 160
    LINE_SEPARATOR = 0x2028


cdef struct Escape:
    uint8_t length  # 0 if the character stands for itself
    char data[LONGEST_ESCAPE]


cdef struct Literal:
    const char* data
    Py_ssize_t length
    char head[STRIDE]


cdef class Escapes:
    cdef Escape table[ESCAPABLE + 2]


cdef Literal literal(bytes text) noexcept
cdef char* put_text(char* out, Text text, const Escape* escapes) noexcept nogil


cdef inline char* put_literal(char* out, const Literal* text) noexcept nogil:
    if text.length <= STRIDE:
        memcpy(out, text.head, STRIDE)
    else:
        memcpy(out, text.data, text.length)
    return out + text.length


cdef inline char* put_number(char* out, uint64_t value) noexcept nogil:
    cdef int length = 1, place
    cdef uint64_t limit = 10, rest
    while length < 19 and value >= limit:
        limit *= 10
        length += 1
    for place in range(length - 2, -1, -2):  # two digits for each long division
        rest, value = value % 100, value // 100
        out[place], out[place + 1] = 48 + <uint32_t>rest // 10, 48 + <uint32_t>rest % 10
    if length & 1:
        out[0] = 48 + value
    return out + length


cdef inline char* put_score(char* out, float value) noexcept nogil:
    cdef int thousandths = 1000 if value >= 1 else <int>(value * 1000.0 + 0.5) if value > 0 else 0
    out[0], out[1] = 48 + thousandths // 1000, b"."
    out[2], out[3], out[4] = 48 + thousandths // 100 % 10, 48 + thousandths // 10 % 10, 48 + thousandths % 10
    return out + 5


cdef inline char* room_for(Buffer* out, Py_ssize_t length) except NULL nogil:
    """The end of the output, with room after it. Whoever writes there calls `ends_at`."""
    reserve(out, length + STRIDE, 1)
    return <char*>out.data + out.size


cdef inline int ends_at(Buffer* out, const char* end) noexcept nogil:
    out.size = end - <char*>out.data
    return 0


cdef inline int write(Buffer* out, const char* text) except -1 nogil:
    cdef Py_ssize_t length = strlen(text)
    return ends_at(out, <char*>memcpy(room_for(out, length), text, length) + length)


cdef inline int write_literal(Buffer* out, const Literal* text) except -1 nogil:
    return ends_at(out, put_literal(room_for(out, text.length), text))


cdef inline int write_text(Buffer* out, Text text, const Escape* escapes) except -1 nogil:
    return ends_at(out, put_text(room_for(out, LONGEST_ESCAPE * text.length), text, escapes))


cdef inline int write_number(Buffer* out, uint64_t value) except -1 nogil:
    return ends_at(out, put_number(room_for(out, LONGEST_NUMBER), value))


cdef inline int write_score(Buffer* out, float value) except -1 nogil:
    return ends_at(out, put_score(room_for(out, 5), value))
