"""What all tokenizers have in common, so that other kernels can call any of them without the GIL."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset
from mbsp.kernels.text.buffers cimport Buffer


cdef void free_split(Split* split) noexcept nogil:
    cdef int i
    free(split.starts.data)
    free(split.ends.data)
    free(split.bounds.data)
    for i in range(SCRATCH_BUFFERS):
        free(split.scratch[i].data)
    memset(split, 0, sizeof(Split))


cdef object array_of(const Buffer* buffer):
    array = np.empty(buffer.size, dtype=np.int32)
    cdef int32_t[::1] items = array
    if buffer.size:
        memcpy(&items[0], buffer.data, buffer.size * sizeof(int32_t))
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
            return array_of(&out.starts), array_of(&out.ends), array_of(&out.bounds), out.closed
        finally:
            free_split(&out)
