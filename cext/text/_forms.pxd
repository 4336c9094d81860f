from libc.stdint cimport uint32_t
from mbsp.kernels.text.buffers cimport Buffer


cdef class Forms:
    cdef bint plain_words

    # Appends the word's form to `out`, a Buffer of uint32. Only an empty word has an empty form.
    cdef int write(self, const uint32_t* word, Py_ssize_t length, Buffer* out) except -1 nogil
