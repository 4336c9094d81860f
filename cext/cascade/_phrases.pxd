from mbsp.kernels.cascade._block cimport Step
from mbsp.kernels.cascade._classes cimport Classes


cdef class PhraseFinder(Step):
    cdef Classes classes


cdef bint is_possessed(Classes classes, Py_ssize_t chunk) noexcept nogil
