from libc.stdint cimport uint32_t
from mbsp.kernels.text.buffers cimport Buffer


cdef enum:
    SCRATCH_BUFFERS = 4


# Start with all zeros, use it for any number of texts, and end with `free_split`.
cdef struct Split:
    Buffer starts, ends  # int32, one for each token
    Buffer bounds  # int32: each sentence's first token, and then the number of tokens
    int closed  # how many sentences lie before a break that no further text can undo
    Buffer scratch[SCRATCH_BUFFERS]  # the splitter's own, counted in bytes


cdef void free_split(Split* split) noexcept nogil


cdef class Splitter:
    # Replaces what `out` holds. `length` is below 2**30.
    cdef int split(
        self, const uint32_t* chars, Py_ssize_t length, bint tokenized, bint resumed, Split* out
    ) except -1 nogil
