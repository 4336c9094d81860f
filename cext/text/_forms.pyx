"""The canonical form of a word, which is what the models read."""

import unicodedata
from itertools import groupby

import numpy as np

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memcpy, strstr
from mbsp.kernels.text.buffers cimport Buffer, reserve


cdef enum:
    CODE_POINTS = 0x110000
    FIRST_MARK = 0x300
    STABLE = 1
    COMPOSABLE = 2
    SOFT_HYPHEN = 0xAD
    LONGEST_PART = 20

cdef uint8_t stability[CODE_POINTS]  # filled as characters are met


cdef bint may_compose(uint32_t code) except -1 nogil:
    if code < FIRST_MARK or code >= CODE_POINTS:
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


cdef inline bint is_line_end(uint32_t code) noexcept nogil:
    return 10 <= code <= 13 or code == 0x85 or code == 0x2028


cdef inline bint is_blank(uint32_t code) noexcept nogil:
    return code <= 32 or code == 0xA0 or 0x2000 <= code <= 0x200B or code == 0x202F or is_line_end(code)


cdef inline bint is_lower(uint32_t code) noexcept nogil:
    return ord("a") <= code <= ord("z") or code >= 0xDF


cdef inline bint is_upper(uint32_t code) noexcept nogil:
    return ord("A") <= code <= ord("Z")


cdef bint is_listed(const char* words, const uint32_t* part, Py_ssize_t length) noexcept nogil:
    """Is this part of a word among `words`, which have a space on each side?"""
    cdef char spaced[LONGEST_PART + 3]
    cdef Py_ssize_t i
    if length > LONGEST_PART:
        return False
    for i in range(length):
        spaced[i + 1] = min(part[i], <uint32_t>127) | 32
    spaced[0] = spaced[length + 1] = 32
    spaced[length + 2] = 0
    return strstr(words, spaced) != NULL


cdef class Forms:
    def __cinit__(self, section):
        respellings = {"’": "'", **section.get("respellings", {})}
        if len(respellings) > MOST_RESPELLINGS or max(map(len, respellings.values())) > LONGEST_RESPELLING:
            raise ValueError(
                f"a profile may respell {MOST_RESPELLINGS} characters, each with up to {LONGEST_RESPELLING}"
            )
        for character, spelling in respellings.items():
            self.respellings[self.count].code = ord(character)
            self.respellings[self.count].length = len(spelling)
            for i, code in enumerate(map(ord, spelling)):
                self.respellings[self.count].spelling[i] = code
            self.count += 1
        self.word_lists = [
            " ".join(["", *section.get(name, "").split(), ""]).encode()
            for name in ("compound_starts", "compound_ends")
        ]
        self.compound_starts, self.compound_ends = self.word_lists[0], self.word_lists[1]

    cdef int write(self, const uint32_t* word, Py_ssize_t length, Buffer* out) except -1 nogil:
        cdef Py_ssize_t start = out.size, i
        cdef bint plain = True, composable = False
        reserve(out, length, sizeof(uint32_t))
        cdef uint32_t* form = <uint32_t*>out.data + start
        for i in range(length):
            form[i] = word[i]
            plain &= 32 <= word[i] < 127
        if plain:
            out.size += length
            return 0
        self.respell(word, length, out)
        if out.size == start:  # It was all soft hyphens or the like.
            memcpy(<uint32_t*>out.data + start, word, length * sizeof(uint32_t))
            out.size += length
        for i in range(start, out.size):
            composable |= may_compose((<uint32_t*>out.data)[i])
        if composable:
            with gil:
                compose(out, start)
        return 0

    cdef int respell(self, const uint32_t* word, Py_ssize_t length, Buffer* out) except -1 nogil:
        """Append the word with its characters respelled and its line ends taken out."""
        cdef Py_ssize_t at = 0, rest
        cdef bint broken
        while at < length:
            rest, broken = at + 1, False
            if at and (word[at] == ord("-") or word[at] == SOFT_HYPHEN or 0x2010 <= word[at] <= 0x2011):
                while rest < length and is_blank(word[rest]):
                    broken |= is_line_end(word[rest])
                    rest += 1
            if not broken or rest == length:
                self.append(word[at], out)
                at += 1
                continue
            if word[at] != SOFT_HYPHEN and self.is_compound(word, length, at, rest):
                self.append(ord("-"), out)
            at = rest
        return 0

    cdef int append(self, uint32_t code, Buffer* out) except -1 nogil:
        cdef const uint32_t* spelling = &code
        cdef int i, length = 1
        for i in range(self.count if code > 127 else 0):
            if self.respellings[i].code == code:
                spelling, length = self.respellings[i].spelling, self.respellings[i].length
        reserve(out, length, sizeof(uint32_t))
        memcpy(<uint32_t*>out.data + out.size, spelling, length * sizeof(uint32_t))
        out.size += length
        return 0

    cdef bint is_compound(
        self, const uint32_t* word, Py_ssize_t length, Py_ssize_t hyphen, Py_ssize_t rest
    ) noexcept nogil:
        """Would the word have this hyphen even if no line ended there?"""
        cdef Py_ssize_t i
        if not (is_lower(word[rest]) or (is_upper(word[rest]) and is_upper(word[hyphen - 1]))):
            return True  # "Anglo-Saxon", "COVID-19"
        if is_upper(word[hyphen - 1]) and is_lower(word[rest]):
            return True  # "DNA-binding"
        for i in range(max(1, hyphen - 4), min(length - 1, rest + 4)):
            if word[i] == ord("-") and i != hyphen and not is_blank(word[i + 1]):
                return True  # "state-of-the-art", with its short parts
        return is_listed(self.compound_starts, word, hyphen) or (
            hyphen > 3 and is_listed(self.compound_ends, word + rest, length - rest)
        )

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
