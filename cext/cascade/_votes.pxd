from libc.stdint cimport int32_t


cpdef enum:
    MOST_CLASSES = 1 << 12
    FLOOR = -14  # no class falls below this log probability, so that later evidence can raise it

cdef enum:
    LANES = 16  # of the widest vectors
    SLICE = 64  # queries that are asked together, so that their cache misses overlap


cdef class Voter:
    cdef readonly int n_features, n_classes
    # Query i of at most SLICE has feature f at values[f * SLICE + i], and row rows[i] of the scores.
    cdef int vote(self, const int32_t* values, const int32_t* rows, int n, float* scores) except -1 nogil


cdef inline int padded(int n_classes) noexcept nogil:
    return (n_classes + LANES - 1) & -LANES


cdef bint uses_wide_vectors() noexcept nogil
cdef void rank_rows(
    float* scores, int n_classes, const int32_t* rows, Py_ssize_t n, int32_t* best, int32_t* second,
    float* confidence,
) noexcept nogil
