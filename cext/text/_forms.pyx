"""The canonical form of a word, which is what the models read."""

import unicodedata
from itertools import groupby

import numpy as np

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memcpy
from mbsp.kernels.text.buffers cimport Buffer, reserve


cdef enum:
    CODE_POINTS = 0x110000
    FIRST_MARK = 0x300
    CURLY_APOSTROPHE = 0x2019
    STABLE = 1
    COMPOSABLE = 2

cdef uint8_t stability[CODE_POINTS]  # filled as characters are met


cdef bint may_compose(uint32_t code) except -1 nogil:
    if code < FIRST_MARK or code == CURLY_APOSTROPHE or code >= CODE_POINTS:
        return False
    if not stability[code]:
        with gil:
            character = chr(code)
            joins = unicodedata.category(character)[0] == "M" or 0x1161 <= code <= 0x11C2
            stability[code] = STABLE + (joins or not unicodedata.is_normalized("NFC", character))
    return stability[code] == COMPOSABLE


cdef int compose(Buffer* out, Py_ssize_t start) except -1:
    """Put the end of `out` in NFC. Python would take quadratic time to sort a long run of marks."""
    cdef list parts = []
    cdef Py_ssize_t i
    cdef Py_UCS4 character
    for i in range(start, out.size):
        parts.extend(unicodedata.normalize("NFD", chr(min((<uint32_t*>out.data)[i], CODE_POINTS - 1))))
    ordered = []
    for _, run in groupby(parts, is_combining):
        ordered += sorted(run, key=unicodedata.combining)
    cdef str composed = unicodedata.normalize("NFC", "".join(ordered))
    out.size = start
    reserve(out, len(composed), sizeof(uint32_t))
    for character in composed:
        (<uint32_t*>out.data)[out.size] = character
        out.size += 1
    return 0


def is_combining(character):
    return unicodedata.combining(character) > 0


cdef class Forms:
    def __init__(self, section):
        self.plain_words = bool(section.get("plain_words"))

    cdef int write(self, const uint32_t* word, Py_ssize_t length, Buffer* out) except -1 nogil:
        cdef Py_ssize_t start = out.size, i
        cdef bint composable = False
        reserve(out, length, sizeof(uint32_t))
        cdef uint32_t* form = <uint32_t*>out.data + start
        for i in range(length):
            form[i] = 39 if word[i] == CURLY_APOSTROPHE else word[i]
            if word[i] >= FIRST_MARK:
                composable |= may_compose(word[i])
        out.size += length
        if composable:
            with gil:
                compose(out, start)
        return 0

    @cython.boundscheck(False)  # The arrays may be empty.
    def of(self, const uint32_t[::1] chars, const int32_t[::1] offsets):
        cdef Buffer out = Buffer(NULL, 0, 0)
        cdef Py_ssize_t i
        form_offsets = np.zeros(offsets.shape[0], dtype=np.int32)
        cdef int32_t[::1] ends = form_offsets
        cdef uint32_t[::1] written
        try:
            with nogil:
                for i in range(1, offsets.shape[0]):
                    self.write(&chars[offsets[i - 1]], offsets[i] - offsets[i - 1], &out)
                    ends[i] = out.size
            written = form_chars = np.empty(out.size, dtype=np.uint32)
            if out.size:
                memcpy(&written[0], out.data, out.size * sizeof(uint32_t))
            return form_chars, form_offsets
        finally:
            free(out.data)
