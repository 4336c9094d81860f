from libc.stdint cimport int32_t, uint32_t
from mbsp.kernels.text.buffers cimport Buffer, reserve


cdef enum:
    SCRATCH_BUFFERS = 4


cdef struct Part:  # a word of a multiword token, such as the "le" of French "du"
    int32_t row
    int32_t joined  # whether it continues the token of the word before
    int32_t token_start, token_end  # in the text
    int32_t word_start, word_end  # in `spelled`


# Start with all zeros, use it for any number of texts, and end with `free_split`.
cdef struct Split:
    Buffer starts, ends  # int32, one for each token
    Buffer bounds  # int32: each sentence's first token, and then the number of tokens
    int closed  # how many sentences lie before a break that no further text can undo
    Buffer parts, spelled  # of Part and of code points; empty unless the splitter `has_multiwords`
    Buffer scratch[SCRATCH_BUFFERS]  # the splitter's own, counted in bytes


cdef void free_split(Split* split) noexcept nogil


cdef inline int add_number(Buffer* numbers, int32_t number) except -1 nogil:
    reserve(numbers, 1, sizeof(int32_t))
    (<int32_t*>numbers.data)[numbers.size] = number
    numbers.size += 1
    return 0


cdef class Splitter:
    cdef readonly bint has_multiwords

    # Replaces what `out` holds. `length` is below 2**30.
    cdef int split(
        self, const uint32_t* chars, Py_ssize_t length, bint tokenized, bint resumed, Split* out
    ) except -1 nogil
