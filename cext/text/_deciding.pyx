"""Back-off tries asked about one instance at a time, for decisions that depend on the one before.

Unlike a `TrieVoter`, a `Decider` has no scratch memory, so that threads can share a tokenizer.
"""

import numpy as np

from mbsp.kernels.cascade import _backoff, _votes

cimport cython
from libc.stdint cimport uint16_t, uint64_t
from mbsp.kernels.text._names cimport address_of
from mbsp.kernels.text.hashing cimport child_key, fingerprint, place_of

cdef extern from "Python.h" nogil:
    uint32_t Py_UNICODE_TOLOWER(uint32_t)

cdef uint32_t OFFSET_MASK = (1 << _backoff.OFFSET_BITS) - 1, LAST_ENTRY = _backoff.LAST_ENTRY
cdef uint32_t CLASS_SHIFT = _backoff.CLASS_SHIFT, CLASS_MASK = _votes.MOST_CLASSES - 1


cdef PerfectHash view_of(table) except *:
    """Of a `HashTable`, which the caller keeps alive."""
    return PerfectHash(
        <uint16_t*>address_of(table.pilots, np.uint16, len(table.pilots)),
        <uint64_t*>address_of(table.slots, np.uint64, len(table.slots)), len(table.pilots), len(table.slots),
    )


cdef Features features_of(places, dict reaches) except *:
    """From (column, offset) pairs. `reaches` has the columns in order, each with the offsets that it allows."""
    cdef Features features
    if len(places) > MOST_FEATURES:
        raise ValueError(f"a pass reads {MOST_FEATURES} features at most")
    features.size = len(places)
    for number, (name, offset) in enumerate(places):
        if offset not in reaches.get(name, ()):
            raise ValueError(f"there is no feature {name}[{offset}]. The columns are {', '.join(reaches)}")
        features.columns[number], features.offsets[number] = list(reaches).index(name), offset
    return features


cdef int best_of(const float* scores, int n_outcomes, float* margin) noexcept nogil:
    """The best outcome. `margin` gets its lead over the next."""
    cdef int best = 0, outcome
    cdef float second = -1e30
    for outcome in range(1, n_outcomes):
        second = max(second, min(scores[outcome], scores[best]))
        if scores[outcome] > scores[best]:
            best = outcome
    margin[0] = scores[best] - second
    return best


cdef int lower_word(const uint32_t* word, int length, uint32_t* lowered) noexcept nogil:
    """Write at most LONGEST_WORD small letters, and return their number."""
    cdef int i
    length = min(length, LONGEST_WORD)
    for i in range(length):
        lowered[i] = word[i] + 32 * (word[i] - 65 < 26u) if word[i] < 128 else Py_UNICODE_TOLOWER(word[i])
    return length


cdef void vote(const Pass* step, const int32_t* values, int n_outcomes, float* scores) noexcept nogil:
    cdef uint64_t keys[MOST_LEVELS + 1]
    cdef bint found[MOST_LEVELS + 1]
    cdef int32_t votes[MOST_OUTCOMES]
    cdef const uint32_t* entry
    cdef uint64_t slot
    cdef int level, parent, outcome
    keys[0], found[0], votes[0], votes[1], votes[2] = 0, True, 0, 0, 0
    for level in range(step.n_levels):
        parent = step.parents[level] + 1
        found[level + 1] = found[parent]
        if not found[parent]:
            continue
        keys[level + 1] = child_key(keys[parent], level, values[step.level_features[level]])
        slot = place_of(&step.nodes, keys[level + 1])[0]
        found[level + 1] = slot >> 32 == fingerprint(keys[level + 1])
        entry = step.entries + (slot & OFFSET_MASK)
        while found[level + 1]:
            votes[entry[0] >> CLASS_SHIFT & CLASS_MASK] += <int8_t>entry[0]
            if entry[0] & LAST_ENTRY:
                break
            entry += 1
    for outcome in range(n_outcomes):
        scores[outcome] = step.carry * scores[outcome] + step.bias[outcome] + votes[outcome] * step.nats_per_vote


@cython.final
cdef class Decider:
    def __init__(self, passes, dict reaches, int n_outcomes):
        cdef Pass* step
        if not (0 < len(passes) <= MOST_PASSES and 1 < n_outcomes <= MOST_OUTCOMES):
            raise ValueError(f"there must be 1 to {MOST_PASSES} passes")
        self.kept, self.n_passes, self.n_outcomes = passes, len(passes), n_outcomes
        for number, (places, margin, tries) in enumerate(passes):
            if len(tries.parents) > MOST_LEVELS or tries.n_features != len(places):
                raise ValueError(f"a pass must fit its window and have {MOST_LEVELS} levels at most")
            step = &self.passes[number]
            step.features, step.margin, step.nodes = features_of(places, reaches), margin, view_of(tries.nodes)
            step.carry, step.n_levels = tries.carry, len(tries.parents)
            step.nats_per_vote = 1.0 / getattr(tries, "votes_per_nat", 16)
            step.bias = <float*>address_of(tries.bias, np.float32, n_outcomes)
            step.entries = <uint32_t*>address_of(tries.entries, np.uint32, len(tries.entries))
            step.parents = <int32_t*>address_of(tries.parents, np.int32, step.n_levels)
            step.level_features = <int32_t*>address_of(tries.features, np.int32, step.n_levels)

    cdef void score(self, ValueReader read, void* place, float* scores) noexcept nogil:
        """Write each outcome's log probability, but for a constant."""
        cdef int32_t values[MOST_FEATURES]
        cdef const Pass* step
        cdef float margin = 0
        cdef int number, i
        for i in range(self.n_outcomes):
            scores[i] = 0
        for number in range(self.n_passes):
            step = &self.passes[number]
            if margin < step.margin:
                for i in range(step.features.size):
                    values[i] = read(place, step.features.columns[i], step.features.offsets[i])
                vote(step, values, self.n_outcomes, scores)
                best_of(scores, self.n_outcomes, &margin)
