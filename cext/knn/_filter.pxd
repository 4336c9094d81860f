from libc.stdint cimport int32_t, uint8_t, uint32_t
from mbsp.kernels.knn._metrics cimport Probe
from mbsp.kernels.knn.base cimport GROUPS, Base

cdef enum Vectors:  # the instructions that may be used
    PORTABLE, AVX2, AVX512

cdef enum:
    TILE = 256  # rows that `score_all` scores at once
    FULL = 255  # the score at which its sums stop

cdef extern from *:
    """
    /* A cost for each of `graded` codes; or, if that is 0, 32 copies of the query's code and 32 of a
       mismatch's cost. */
    typedef struct { uint8_t bytes[64]; int graded; int padding[15]; } Costs;
    """
    ctypedef struct Costs:
        uint8_t bytes[GROUPS]
        int graded


cdef Vectors best_vectors() noexcept nogil
cdef void fill_costs(const Base* base, const Probe* probes, int first_level, double scale,
                     Costs* levels) noexcept nogil
cdef int filter_rows(Vectors vectors, const Base* base, const Costs* levels, int first_level, int32_t low,
                     int32_t high, int limit, uint32_t* kept) noexcept nogil
cdef int score_all(const Base* base, const Costs* levels, int wanted, uint8_t* scores) noexcept nogil
cdef int rows_within(const uint8_t* scores, int32_t n_rows, int low, int high, uint32_t* rows) noexcept nogil
