from libc.stdint cimport int32_t, uint32_t, uint64_t
from mbsp.kernels.text._deciding cimport LONGEST_WORD, Decider
from mbsp.kernels.text._splitter cimport Split
from mbsp.kernels.text.hashing cimport PerfectHash


cdef enum:
    MOST_CANDIDATES = 16


cdef struct Rule:
    int32_t first_word, n_words
    int32_t stem  # which of its words starts with the token's middle, or -1 if the token has no middle
    int32_t exact  # whether the words, run together, are the token
    int32_t has_twin  # whether the next rule has the same affixes
    int32_t family  # the same for rules whose words have the same lemmas


cdef struct Candidate:
    int32_t rule, family, stem_start, stem_end


cdef struct Place:
    const uint32_t* chars
    const int32_t* starts
    const int32_t* ends
    const PerfectHash* usage
    int32_t first, stop, token  # the sentence's tokens, and the one in question
    int32_t length
    uint32_t lowered[LONGEST_WORD]
    int n_candidates
    Candidate candidates[MOST_CANDIDATES]
    Candidate* candidate


cdef class Expander:
    cdef PerfectHash affixes, usage
    cdef const Rule* rules
    cdef const uint32_t* word_chars
    cdef const int32_t* word_offsets
    cdef Decider decider
    cdef object kept

    cdef int affix_keys(self, const Place* place, bint from_end, uint64_t* keys) noexcept nogil
    cdef void find_candidates(self, Place* place) noexcept nogil
    cdef Candidate* best_candidate(self, Place* place) noexcept nogil
    cdef int add_words(self, const Place* place, const Candidate* chosen, Split* out) except -1 nogil
    cdef int expand(self, const uint32_t* chars, Split* out) except -1 nogil
