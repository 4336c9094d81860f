from cpython.ref cimport PyObject
from mbsp.kernels.cascade._block cimport Block, Cells
from mbsp.kernels.text._names cimport Names
from mbsp.kernels.text.buffers cimport Buffer


cdef enum:
    ABSENT
    BORROWED  # from the Batch that the block was loaded with, and so not copied
    WRITTEN


cdef struct Copy:
    int state
    Py_ssize_t start, size  # of its values among the cells
    Py_ssize_t offsets, chars, n_names  # of its names, if it has any and no `lender`
    PyObject* lender


cdef class Snapshot:
    cdef Buffer cells, copies
    cdef object language
    cdef list keys
    cdef dict numbers, lenders

    cdef int take(self, Block block, Cells* new_codes) except -1 nogil
    cdef int append(self, const void* values, Py_ssize_t size) except -1 nogil
    cdef int take_used_names(self, const Names* names, Copy* copy, Cells* new_codes) except -1 nogil
    cdef int keep_lenders(self) except -1
