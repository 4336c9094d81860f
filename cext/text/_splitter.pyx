"""What all tokenizers have in common, so that other kernels can call any of them without the GIL."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset
from mbsp.kernels.text.buffers cimport Buffer
from mbsp.kernels.text.token_text cimport LOOKAHEAD


cdef void free_split(Split* split) noexcept nogil:
    cdef int i
    free(split.starts.data)
    free(split.ends.data)
    free(split.bounds.data)
    free(split.parts.data)
    free(split.spelled.data)
    for i in range(SCRATCH_BUFFERS):
        free(split.scratch[i].data)
    memset(split, 0, sizeof(Split))


cdef int certain_sentences(const Split* split) noexcept nogil:
    """How many sentences no further text can change, such that white space follows the last of them."""
    cdef const int32_t* starts = <const int32_t*>split.starts.data
    cdef const int32_t* ends = <const int32_t*>split.ends.data
    cdef const int32_t* bounds = <const int32_t*>split.bounds.data
    cdef Py_ssize_t spaced = split.starts.size - 1, sentence, first
    while spaced > 0 and starts[spaced] == ends[spaced - 1]:
        spaced -= 1
    for sentence in range(split.bounds.size - 2, split.closed, -1):
        first = bounds[sentence]
        if first < spaced - LOOKAHEAD and starts[first] > ends[first - 1]:
            return sentence
    return split.closed


cdef object array_of(const Buffer* buffer, size_t item_size=sizeof(int32_t)):
    array = np.empty(buffer.size * item_size // sizeof(int32_t), dtype=np.int32)
    cdef int32_t[::1] items = array
    if buffer.size:
        memcpy(&items[0], buffer.data, buffer.size * item_size)
    return array


cdef class Splitter:
    cdef int split(
        self, const uint32_t* chars, Py_ssize_t length, bint tokenized, bint resumed, Split* out
    ) except -1 nogil:
        with gil:
            raise NotImplementedError

    @cython.boundscheck(False)  # The text may be empty.
    def spans(self, const uint32_t[::1] chars, bint tokenized, bint resumed):
        cdef Split out
        memset(&out, 0, sizeof(Split))
        try:
            with nogil:
                self.split(&chars[0], chars.shape[0], tokenized, resumed, &out)
            multiwords = None
            if self.has_multiwords:
                multiwords = array_of(&out.parts, sizeof(Part)).reshape(-1, 6), array_of(&out.spelled).view(np.uint32)
            certain = certain_sentences(&out)
            return array_of(&out.starts), array_of(&out.ends), array_of(&out.bounds), certain, multiwords
        finally:
            free_split(&out)
