from libc.stdint cimport int32_t, uint64_t
from mbsp.kernels.knn._decisions cimport Answer
from mbsp.kernels.knn._search cimport Search
from mbsp.kernels.knn._votes cimport Tally

cdef enum:
    SLOTS_PER_REPEAT = 4
    KEPT_VOTES = 8  # An answer with votes for more classes is not kept.

cdef struct Repeat:  # a query that may come again
    uint64_t vector_hash
    Answer answer
    int32_t n_votes
    int32_t classes[KEPT_VOTES]
    double votes[KEPT_VOTES]

cdef struct Repeats:  # the latest queries, in a ring
    Repeat* ring
    int32_t* values  # (size, levels)
    int32_t* slots  # by hash, a place in the ring plus 1, or 0
    int32_t size, next


cdef bint recall(const Repeats* repeats, const Search* search, Answer* answer, Tally* votes) noexcept nogil
cdef void keep(Repeats* repeats, const Search* search, const Answer* answer,
               const Tally* votes) noexcept nogil
