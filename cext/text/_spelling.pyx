"""Other spellings of a string: in lower case, its shape, its first or last letters, or one of its features."""

import numpy as np

from libc.stdint cimport int32_t
from libc.stdlib cimport free
from libc.string cimport memcpy, strcpy
from mbsp.kernels.text._names cimport address_of
from mbsp.kernels.text.buffers cimport reserve

cdef extern from "Python.h" nogil:
    # Table look-ups, which need no interpreter.
    uint32_t Py_UNICODE_TOLOWER(uint32_t)
    bint Py_UNICODE_ISUPPER(uint32_t)
    bint Py_UNICODE_ISALPHA(uint32_t)
    bint Py_UNICODE_ISDIGIT(uint32_t)

cdef enum:  # Any other step keeps so many letters of the start or, if it is negative, of the end.
    LOWER = 100
    SHAPE = 101
    FIRST_FEATURE = 102

cdef enum:
    LONGEST_SHAPE = 6

# The features of Universal Dependencies that a window can pick out of a word's, as in morph.Case.
FEATURES = """
    Animacy Aspect Case Definite Degree Gender Mood Number Person Polarity Poss PronType Reflex Tense VerbForm Voice
    Possessor
""".split()
cdef char feature_starts[25][16]
for number, name in enumerate(FEATURES):
    strcpy(feature_starts[number], f"{name.replace('Possessor', 'Person[psor]')}=".encode())


cdef Spelling spelling_of(steps) except *:
    """From steps such as ("lower", "suffix3")."""
    cdef Spelling spelling
    if len(steps) > MOST_STEPS:
        raise ValueError(f"a feature may be respelled {MOST_STEPS} times at most")
    spelling.n_steps = len(steps)
    for i, step in enumerate(steps):
        if step in ("lower", "shape"):
            spelling.steps[i] = LOWER if step == "lower" else SHAPE
        elif step in FEATURES:
            spelling.steps[i] = FIRST_FEATURE + FEATURES.index(step)
        else:
            spelling.steps[i] = int(step[6:]) if step.startswith("prefix") else -int(step[6:])
    return spelling


cdef int respell(const Spelling* spelling, Text* text, Buffer* scratch) except -1 nogil:
    """Afterwards the text may lie in `scratch`. It never gets longer."""
    cdef Py_ssize_t step, kept
    cdef int i
    for i in range(spelling.n_steps):
        step = spelling.steps[i]
        if step == LOWER:
            lower_case(text, scratch)
        elif step == SHAPE:
            shape(text, scratch)
        elif step >= FIRST_FEATURE:
            text[0] = feature_value(text[0], feature_starts[step - FIRST_FEATURE])
        else:
            kept = min(step if step > 0 else -step, text.length)
            text[0] = Text(text.chars + (text.length - kept) * (step < 0), kept)
    return 0


cdef Text feature_value(Text features, const char* name) noexcept nogil:
    """The "Acc" of "Case=Acc|Number=Sing" for the name "Case=", or nothing."""
    cdef Py_ssize_t start = 0, end, shared
    while start < features.length:
        end, shared = start, 0
        while end < features.length and features.chars[end] != u"|":
            end += 1
        while start + shared < end and name[shared] and features.chars[start + shared] == <uint32_t>name[shared]:
            shared += 1
        if not name[shared]:
            return Text(features.chars + start + shared, end - start - shared)
        start = end + 1
    return Text(features.chars, 0)


cdef int lower_case(Text* text, Buffer* scratch) except -1 nogil:
    """Each code point is lowered on its own, so that the length stays."""
    reserve(scratch, text.length + 1, sizeof(uint32_t))
    cdef uint32_t* out = <uint32_t*>scratch.data
    cdef uint32_t char
    cdef Py_ssize_t i
    for i in range(text.length):
        char = text.chars[i]
        out[i] = char + 32 * (char - 65 < 26u) if char < 128 else Py_UNICODE_TOLOWER(char)
    text.chars = out
    return 0


cdef inline uint32_t kind_of(uint32_t char) noexcept nogil:
    if char - 97 < 26u:
        return u"x"
    if Py_UNICODE_ISALPHA(char):
        return u"X" if Py_UNICODE_ISUPPER(char) else u"x"
    if Py_UNICODE_ISDIGIT(char):
        return u"0"
    # Arrows, pictures, emoji and the joiner inside emoji all look alike.
    return char if char < 0x2190 and char != 0x200D else 0x263A


cdef int shape(Text* text, Buffer* scratch) except -1 nogil:
    reserve(scratch, text.length + 1, sizeof(uint32_t))
    cdef uint32_t* out = <uint32_t*>scratch.data
    cdef uint32_t kind, before = 0
    cdef Py_ssize_t i, run = 0, length = 0
    for i in range(text.length):
        kind = kind_of(text.chars[i])
        run = run + 1 if kind == before else 1
        before = kind
        if run <= (4 if kind == u"0" else 2 if kind == u"X" else 1) and length < LONGEST_SHAPE:
            out[length] = kind
            length += 1
    text[0] = Text(out, length)
    return 0


def respelled(chars, offsets, steps):
    cdef Spelling spelling = spelling_of(steps)
    cdef Py_ssize_t n = len(offsets) - 1, size = len(chars), i
    new_chars, new_offsets = np.empty(size, np.uint32), np.zeros(n + 1, np.int32)
    cdef const uint32_t* source = <uint32_t*>address_of(chars, np.uint32, size)
    cdef const int32_t* starts = <int32_t*>address_of(offsets, np.int32, n + 1)
    cdef uint32_t* out = <uint32_t*>address_of(new_chars, np.uint32, size)
    cdef int32_t* ends = <int32_t*>address_of(new_offsets, np.int32, n + 1)
    cdef Buffer scratch = Buffer(NULL, 0, 0)
    cdef Text text
    try:
        with nogil:
            for i in range(n):
                if not 0 <= starts[i] <= starts[i + 1] <= size:
                    raise ValueError("a list of strings points outside itself")
                text = Text(source + starts[i], starts[i + 1] - starts[i])
                respell(&spelling, &text, &scratch)
                memcpy(out + ends[i], text.chars, text.length * sizeof(uint32_t))
                ends[i + 1] = ends[i] + text.length
    finally:
        free(scratch.data)
    return new_chars[:ends[n]], new_offsets
