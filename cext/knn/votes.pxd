"""Add up votes per class and pick the winner by TiMBL's rules."""

from mbsp.kernels.text.hashing cimport mix
from mbsp.kernels.knn.base cimport EXPONENTIAL, INVERSE_DISTANCE, INVERSE_LINEAR, Decay, epsilon
from libc.math cimport exp, fabs, pow
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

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


cdef inline int64_t standing(const TieRule* rule, int32_t class_id) noexcept nogil:
    if rule.draw:
        return mix(mix(rule.draw, class_id), 0) >> 1
    return rule.class_counts[class_id] - (class_id == rule.left_out)


cdef inline Verdict pick(const Tally* tally, const TieRule* rule) noexcept nogil:
    """The highest vote wins, then the most frequent class, then the first."""
    cdef Verdict verdict = Verdict(-1, False)
    cdef double top = 0, vote
    cdef int32_t i, class_id
    cdef int64_t lead
    for i in range(tally.size):
        class_id = tally.classes[i]
        vote = tally.votes[class_id]
        if i == 0 or vote > top or vote == top and class_id < verdict.winner:
            verdict.winner, top = class_id, vote
    # TiMBL scans in class order, so a vote just under the top ties only if its class comes later.
    cdef int32_t first = verdict.winner
    for i in range(tally.size):
        class_id = tally.classes[i]
        if class_id > first and fabs(tally.votes[class_id] - top) < epsilon():
            verdict.tied = True
            lead = standing(rule, class_id) - standing(rule, verdict.winner)
            if lead > 0 or lead == 0 and class_id < verdict.winner:
                verdict.winner = class_id
    return verdict


cdef inline double decayed(Decay decay, double alpha, double beta, double distance, double first,
                           double last) noexcept nogil:
    cdef double weight
    if decay == INVERSE_DISTANCE:
        return 1 / (distance + epsilon())
    if decay == INVERSE_LINEAR and distance != first:
        return (last - distance) / (last - first)
    if decay == EXPONENTIAL:
        weight = exp(-alpha * (distance if beta == 1 else pow(distance, beta)))
        return weight if weight > 0 else epsilon()
    return 1
