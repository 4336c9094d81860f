from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from mbsp.kernels.knn.base cimport Decay

cdef struct Tally:
    double* votes  # per class
    uint8_t* present
    int32_t* classes  # those present
    int32_t size

cdef struct TieRule:
    const int64_t* class_counts
    int32_t left_out  # a class whose count is one too high, or -1
    uint64_t draw  # if not 0, ties are settled by lot

cdef struct Verdict:
    int32_t winner
    bint tied


cdef Verdict pick(const Tally* tally, const TieRule* rule) noexcept nogil
cdef double decayed(Decay decay, double alpha, double beta, double distance, double first,
                    double last) noexcept nogil


cdef inline void clear(Tally* tally) noexcept nogil:
    cdef int32_t i
    for i in range(tally.size):
        tally.votes[tally.classes[i]] = 0
        tally.present[tally.classes[i]] = False
    tally.size = 0


cdef inline void add_vote(Tally* tally, int32_t class_id, double vote) noexcept nogil:
    tally.classes[tally.size] = class_id  # has one spare slot, which saves a branch
    tally.size += not tally.present[class_id]
    tally.present[class_id] = True
    tally.votes[class_id] += vote
