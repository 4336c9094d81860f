from libc.stdint cimport int8_t, uint32_t
from mbsp.kernels.text._names cimport Text
from mbsp.kernels.text.buffers cimport Buffer


cdef enum:
    MOST_STEPS = 15


cdef struct Spelling:
    int8_t n_steps
    int8_t steps[MOST_STEPS]


cdef Spelling spelling_of(steps) except *
cdef int respell(const Spelling* spelling, Text* text, Buffer* scratch) except -1 nogil
cdef int lower_case(Text* text, Buffer* scratch) except -1 nogil
