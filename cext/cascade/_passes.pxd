from cpython.ref cimport PyObject
from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Cells
from mbsp.kernels.cascade._framing cimport Framer, Reader


cdef struct Pass:
    float below
    Reader* gate  # or NULL
    bint wants_rare  # of the gate
    Reader* readers
    int n_readers
    bint reads_beliefs, reads_certainty
    PyObject* voter


cdef class Passes:
    cdef Framer framer
    cdef Pass* passes
    cdef int n_passes
    cdef bint in_turns, starts_blank
    cdef int32_t* values
    cdef Cells* rows
    cdef Cells* turn
    cdef Cells* cursors
    cdef Cells* ranks
    cdef list voters
    cdef object listener

    cdef int guess(self) except -1 nogil
    cdef int refine(self, const int32_t* among, Py_ssize_t n) except -1 nogil
    cdef int consult(self, int number, const int32_t* among, Py_ssize_t n) except -1 nogil


cdef int prepare(const Reader* reader, Framer framer) except -1 nogil
cdef void gather(const Reader* reader, const int32_t* rows, Py_ssize_t n, int32_t* out) noexcept nogil
