from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, Cells
from mbsp.kernels.text._names cimport Names


cdef class RelationTable:
    cdef object __weakref__
    cdef Block block
    cdef Cells* firsts
    cdef Cells* order
    cdef Cells* moved

    cdef int start(self) except -1 nogil
    cdef int reopen(self) except -1 nogil
    cdef int add(
        self, int32_t verb, int32_t argument, const Names* types, int32_t type, float confidence
    ) except -1 nogil
    cdef int sort(self) except -1 nogil
    cdef const int32_t* index(self) except NULL nogil
