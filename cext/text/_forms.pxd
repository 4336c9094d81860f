from libc.stdint cimport uint32_t
from mbsp.kernels.text.buffers cimport Buffer


cdef enum:
    MOST_RESPELLINGS = 64
    LONGEST_RESPELLING = 4


cdef struct Respelling:
    uint32_t code
    int length
    uint32_t spelling[LONGEST_RESPELLING]


cdef class Forms:
    cdef Respelling respellings[MOST_RESPELLINGS]
    cdef int count
    cdef list word_lists  # owns the bytes of the next two
    cdef const char* compound_starts
    cdef const char* compound_ends

    # Appends the word's form to `out`, a Buffer of uint32. Only an empty word has an empty form.
    cdef int write(self, const uint32_t* word, Py_ssize_t length, Buffer* out) except -1 nogil

    cdef int respell(self, const uint32_t* word, Py_ssize_t length, Buffer* out) except -1 nogil
    cdef int append(self, uint32_t code, Buffer* out) except -1 nogil
    cdef bint is_compound(
        self, const uint32_t* word, Py_ssize_t length, Py_ssize_t hyphen, Py_ssize_t rest
    ) noexcept nogil
