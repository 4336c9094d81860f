from libc.stdint cimport int8_t, int32_t, uint8_t, uint32_t
from mbsp.kernels.text.hashing cimport PerfectHash


cdef enum:
    MOST_FEATURES = 64
    MOST_LEVELS = 255
    MOST_PASSES = 4
    MOST_OUTCOMES = 3
    LONGEST_WORD = 40  # characters; a longer one is in no list


# Gives the value of a column, so far from where `place` stands.
ctypedef int32_t (*ValueReader)(void* place, int column, int offset) noexcept nogil


cdef struct Features:
    int size
    uint8_t columns[MOST_FEATURES]
    int8_t offsets[MOST_FEATURES]


cdef struct Pass:
    Features features
    float margin  # It is asked if the best outcome leads by less than this.
    float carry, nats_per_vote
    const float* bias
    PerfectHash nodes
    const uint32_t* entries
    const int32_t* parents
    const int32_t* level_features
    int n_levels


cdef class Decider:
    cdef Pass passes[MOST_PASSES]
    cdef int n_passes, n_outcomes
    cdef object kept

    cdef void score(self, ValueReader read, void* place, float* scores) noexcept nogil


cdef PerfectHash view_of(table) except *
cdef Features features_of(places, dict reaches) except *
cdef int best_of(const float* scores, int n_outcomes, float* margin) noexcept nogil
cdef int lower_word(const uint32_t* word, int length, uint32_t* lowered) noexcept nogil
