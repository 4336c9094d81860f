from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, Cells, Lookup
from mbsp.kernels.cascade._framing cimport Framer
from mbsp.kernels.cascade._spans cimport SpanReader
from mbsp.kernels.text.buffers cimport Buffer


cdef struct Finding:
    int32_t start, stop  # instances
    int32_t entry  # of the overlay, for the first of them
    int32_t stands  # 0 if it gave way to a longer name


cdef class Chooser:
    cdef int choose(self, Framer framer) except -1 nogil


cdef class Overlay:
    cdef Framer framer
    cdef Block block
    cdef Buffer* findings

    cdef int revise(self) except -1 nogil
    cdef int apply(self) except -1 nogil
    cdef int note(self, Py_ssize_t start, Py_ssize_t stop, int32_t entry, bint stands) except -1 nogil
    cdef int settle(self, Cells* settled) except -1 nogil
    cdef void rank(self, int32_t row) noexcept nogil
    cdef void impose(self, int32_t row, int32_t label) noexcept nogil


cdef class NameMap:
    cdef Framer framer
    cdef SpanReader reader
    cdef Lookup* determiners
    cdef Lookup* never_heads
    # Of each name:
    cdef Cells* starts
    cdef Cells* stops
    cdef Cells* types
    cdef Cells* name_of  # each token's, or -1

    cdef int read(self) except -1 nogil
    cdef bint has_longer(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil
    cdef bint is_harmed_by(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil


cdef inline const Finding* finding_at(Overlay overlay, Py_ssize_t number) noexcept nogil:
    return <Finding*>overlay.findings.data + number
