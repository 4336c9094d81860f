from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, Cells
from mbsp.kernels.text._names cimport Names


cdef struct SpanLabel:
    int32_t type  # -1 for a label outside the spans
    bint continues, leaves_open


cdef class SpanReader:
    cdef SpanLabel* labels
    cdef Names* types
    cdef Names* iob_tags

    cdef int read(self, Block block, const int32_t* labels, Cells* starts, Cells* ends, Cells* types) except -1 nogil
    cdef int write_tags(
        self, Block block, const Cells* starts, const Cells* ends, const Cells* types, Cells* tags
    ) except -1 nogil
