from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, Cells, Lookup
from mbsp.kernels.cascade._classes cimport Classes
from mbsp.kernels.names._spotting cimport Name, Spotter


# These follow the order of VERB_CLASSES in _places.pyx.
cdef enum:
    IMPERSONAL = 1 << 0
    ACTING = 1 << 1
    DEALING = 1 << 2


cdef struct Place:
    # Where a mention stands in its clause.
    int32_t role  # a type of relation, or 0
    int32_t verb  # a chunk, or -1
    int32_t verb_class
    int32_t chunk  # its noun chunk, or -1


cdef class Places:
    cdef Block block
    cdef Classes classes
    cdef Spotter spotter
    cdef Lookup* verbs
    cdef Cells* store
    cdef int32_t* chunk_of  # each token's noun chunk, or -1
    # Of each chunk:
    cdef int32_t* role
    cdef int32_t* verb

    cdef int update(self) except -1 nogil
    cdef Place of(self, int32_t start, int32_t end) noexcept nogil
    cdef bint has_copula(self, int32_t verb) noexcept nogil
    cdef bint is_head(self, int32_t token) noexcept nogil
    cdef bint is_conjunct(self, const Name* name) noexcept nogil
    cdef bint is_impersonal(self, const Place* place) noexcept nogil
