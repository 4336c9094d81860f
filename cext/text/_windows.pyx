"""Windows over columns, and the spelling features that columns are made from."""

import numpy as np

from libc.stdint cimport int32_t, uint32_t

cdef extern from "Python.h" nogil:
    # Table look-ups, which need no interpreter.
    uint32_t Py_UNICODE_TOLOWER(uint32_t)
    bint Py_UNICODE_ISUPPER(uint32_t)
    bint Py_UNICODE_ISALPHA(uint32_t)
    bint Py_UNICODE_ISDIGIT(uint32_t)

cpdef enum:
    RARE = 0
    OUTSIDE = 1


def gather(
    const int32_t[::1] ids, const int32_t[::1] codes, const int32_t[::1] sequence,
    const int32_t[::1] positions, int offset, int32_t[::1] out,
):
    cdef Py_ssize_t i, at, n = codes.shape[0]
    if out.shape[0] != positions.shape[0] or (offset and sequence.shape[0] != n):
        raise ValueError("the window does not fit its column")
    with nogil:
        for i in range(positions.shape[0]):
            at = positions[i] + offset
            if positions[i] < 0 or not 0 <= at < n or (offset and sequence[at] != sequence[positions[i]]):
                out[i] = OUTSIDE
            else:
                out[i] = ids[codes[at]]


def lower(const uint32_t[::1] chars):
    lowered_array = np.empty(chars.shape[0], dtype=np.uint32)
    cdef uint32_t[::1] lowered = lowered_array
    cdef Py_ssize_t i
    with nogil:
        for i in range(chars.shape[0]):
            if chars[i] < 128:
                lowered[i] = chars[i] + 32 * (chars[i] - 65 < 26u)
            else:
                lowered[i] = Py_UNICODE_TOLOWER(chars[i])
    return lowered_array


def affixes(const uint32_t[::1] chars, const int32_t[::1] offsets, int size, bint from_end):
    cdef Py_ssize_t n = offsets.shape[0] - 1, i, j, length, start, used = 0
    out_array, ends_array = np.empty(chars.shape[0], dtype=np.uint32), np.zeros(n + 1, dtype=np.int32)
    cdef uint32_t[::1] out = out_array
    cdef int32_t[::1] ends = ends_array
    with nogil:
        for i in range(n):
            length = min(size, offsets[i + 1] - offsets[i])
            start = offsets[i + 1] - length if from_end else offsets[i]
            for j in range(length):
                out[used + j] = chars[start + j]
            used += length
            ends[i + 1] = used
    return out_array[:used], ends_array


cdef inline uint32_t kind_of(uint32_t char) noexcept nogil:
    if char - 97 < 26u:
        return u"x"
    if Py_UNICODE_ISALPHA(char):
        return u"X" if Py_UNICODE_ISUPPER(char) else u"x"
    if Py_UNICODE_ISDIGIT(char):
        return u"0"
    # Arrows, pictures, emoji and the joiner inside emoji all look alike.
    return char if char < 0x2190 and char != 0x200D else 0x263A


def shapes(const uint32_t[::1] chars, const int32_t[::1] offsets):
    cdef Py_ssize_t n = offsets.shape[0] - 1, i, j, run, used = 0
    out_array, ends_array = np.empty(chars.shape[0], dtype=np.uint32), np.zeros(n + 1, dtype=np.int32)
    cdef uint32_t[::1] out = out_array
    cdef int32_t[::1] ends = ends_array
    cdef uint32_t kind, before
    with nogil:
        for i in range(n):
            before, run = 0, 0
            for j in range(offsets[i], offsets[i + 1]):
                kind = kind_of(chars[j])
                run = run + 1 if kind == before else 1
                before = kind
                if run <= (4 if kind == u"0" else 2 if kind == u"X" else 1) and used - ends[i] < 6:
                    out[used] = kind
                    used += 1
            ends[i + 1] = used
    return out_array[:used], ends_array
