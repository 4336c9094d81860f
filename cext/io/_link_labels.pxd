from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Cells, Step
from mbsp.kernels.text._names cimport Text


cdef class LinkLabels(Step):
    # Each token's labels in the classic MBSP columns, once `run` has been called. "" is none.
    cdef Cells* pnp
    cdef Cells* relation
    cdef Cells* anchor
    cdef Cells* spelled
    cdef Cells* numbers
    cdef Cells* chains

    cdef int add(self, Text text) except -1 nogil
    cdef int add_number(self, int32_t number) except -1 nogil
    cdef int label_chunk(self, Cells* column, Py_ssize_t chunk) except -1 nogil
    cdef const int32_t* chained(self, const Cells* targets) except NULL nogil
    cdef int label_phrases(self) except -1 nogil
    cdef int label_relations(self) except -1 nogil
    cdef int label_anchors(self) except -1 nogil
