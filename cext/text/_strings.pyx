"""Interning and hashing of strings held as code points."""

import numpy as np

cimport cython
from mbsp.kernels.text.hashing cimport hash_chars
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcpy


@cython.boundscheck(False)  # The array may be empty.
cdef inline const uint32_t* address(const uint32_t[::1] chars) noexcept nogil:
    return &chars[0]


cdef inline bint same(const uint32_t* one, const uint32_t* other, Py_ssize_t length) noexcept nogil:
    """Words are too short to repay a call of memcmp."""
    cdef Py_ssize_t i
    for i in range(length):
        if one[i] != other[i]:
            return False
    return True


def intern(const uint32_t[::1] chars, const int32_t[::1] starts, const int32_t[::1] ends):
    cdef Py_ssize_t n = starts.shape[0], total = 0, i, slot, length
    if ends.shape[0] != n:
        raise ValueError("starts and ends differ in length")
    with nogil:
        for i in range(n):
            if not 0 <= starts[i] <= ends[i] <= chars.shape[0]:
                with gil:
                    raise ValueError(f"span {i} lies outside the text")
            total += ends[i] - starts[i]
    cdef Py_ssize_t mask = (1 << int(n + n // 2 + 1).bit_length()) - 1
    cdef int32_t[::1] slots = np.zeros(mask + 1, dtype=np.int32)  # code + 1, or 0 when free
    codes_array, offsets_array = np.empty(n, dtype=np.int32), np.empty(n + 1, dtype=np.int32)
    names_array = np.empty(total + 1, dtype=np.uint32)
    cdef int32_t[::1] codes = codes_array, offsets = offsets_array
    cdef uint32_t[::1] names = names_array
    cdef int32_t count = 0, code
    cdef const uint32_t* text = address(chars)
    cdef const uint32_t* span
    offsets[0] = 0
    with nogil:
        for i in range(n):
            span, length = text + starts[i], ends[i] - starts[i]
            slot = hash_chars(span, length) & mask
            while slots[slot]:
                code = slots[slot] - 1
                if offsets[code + 1] - offsets[code] == length and same(&names[offsets[code]], span, length):
                    break
                slot = (slot + 1) & mask
            else:
                code = count
                count += 1
                slots[slot] = count
                memcpy(&names[offsets[code]], span, 4 * length)
                offsets[count] = offsets[code] + length
            codes[i] = code
    return codes_array, names_array[:offsets[count]].copy(), offsets_array[:count + 1].copy()


def hash_strings(const uint32_t[::1] chars, const int32_t[::1] offsets):
    hashes_array = np.empty(offsets.shape[0] - 1, dtype=np.uint64)
    cdef uint64_t[::1] hashes = hashes_array
    cdef const uint32_t* text = address(chars)
    cdef Py_ssize_t i
    with nogil:
        for i in range(hashes.shape[0]):
            hashes[i] = hash_chars(text + offsets[i], offsets[i + 1] - offsets[i])
    return hashes_array
