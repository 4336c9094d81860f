"""Pick the winner of a vote by TiMBL's rules."""

from libc.math cimport exp, fabs, pow
from libc.stdint cimport int32_t, int64_t
from mbsp.kernels.knn.base cimport EXPONENTIAL, INVERSE_DISTANCE, INVERSE_LINEAR, Decay, epsilon
from mbsp.kernels.text.hashing cimport mix


cdef inline int64_t standing(const TieRule* rule, int32_t class_id) noexcept nogil:
    if rule.draw:
        return mix(mix(rule.draw, class_id), 0) >> 1
    return rule.class_counts[class_id] - (class_id == rule.left_out)


cdef Verdict pick(const Tally* tally, const TieRule* rule) noexcept nogil:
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


cdef double decayed(Decay decay, double alpha, double beta, double distance, double first,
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
