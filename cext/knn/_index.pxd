cimport cython
from libc.stdint cimport int32_t
from mbsp.kernels.knn._decisions cimport Rules
from mbsp.kernels.knn._votes cimport Tally
from mbsp.kernels.knn.base cimport Base, Feature
from mbsp.kernels.text.buffers cimport Buffer


@cython.final
cdef class Arena:
    cdef Buffer blocks
    cdef list arrays

    cdef void* zeros(self, size_t count, size_t item_size) except NULL
    cdef const void* borrow(self, array, dtype, tuple shape, str name) except? NULL
    cdef const int32_t* borrow_offsets(self, array, Py_ssize_t count, Py_ssize_t end, str name) except NULL
    cdef int make_tally(self, Tally* tally, int32_t n_classes) except -1


@cython.final
cdef class SearchIndex:
    cdef Arena arena
    cdef Base base
    cdef Buffer branches, nodes, node_counts
    cdef Rules rules
    cdef Py_ssize_t n_columns, n_labels
    cdef bint rooted, needs_numbers, needs_texts

    cdef int read_feature(self, Feature* feature, level) except -1
    cdef int read_class_counts(self, Feature* feature, table) except -1
    cdef int read_rows(self, rows) except -1
    cdef int lay_tiles(self) except -1


cdef int require(bint condition, str problem) except -1
cdef void* address(array) except? NULL
