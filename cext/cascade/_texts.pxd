from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, Cells


cdef class Texts:
    cdef object __weakref__
    cdef Block block
    cdef Cells* bounds
    cdef Cells* openings
    cdef object relay

    cdef int load(self, batch) except -1
    cdef const int32_t* take_over(self, str stage, void* memory, Py_ssize_t size) except NULL nogil
    cdef int hand_on(self, str stage, const void* memory, Py_ssize_t size) except -1 nogil
