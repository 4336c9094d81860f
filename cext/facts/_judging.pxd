from libc.stdint cimport int32_t
from mbsp.kernels.facts._outline cimport Node, Outline
from mbsp.kernels.facts._verbs cimport Stance, Verb, Verbs


cdef class Judge:
    cdef object __weakref__
    cdef Outline outline
    cdef Verbs verbs
    cdef Node* nodes
    # What holds for the whole of the sentence in hand:
    cdef bint is_question, opens_with_condition
    cdef int32_t attribution  # the unit of "according to ...", or -1
    cdef int32_t speaker  # the unit of a verb like "said" that no clause was linked to, or -1

    cdef int run(self) except -1 nogil
    cdef void survey(self, int32_t low, int32_t high) noexcept nogil
    cdef void mark_quotations(self, int32_t low, int32_t high) noexcept nogil
    cdef void note_condition(self, int32_t marker) noexcept nogil
    cdef void tell_governor(self, int32_t unit) noexcept nogil
    cdef Verb* judged(self, int32_t row) noexcept nogil
    cdef void place(self, Verb* verb) noexcept nogil
    cdef void place_at_top(self, Verb* verb) noexcept nogil
    cdef void place_beside(self, Verb* verb, const Verb* first) noexcept nogil
    cdef void place_under_verb(self, Verb* verb, Verb* governor) noexcept nogil
    cdef void place_as_adjunct(self, Verb* verb, const Verb* governor) noexcept nogil
    cdef void place_under_phrase(self, Verb* verb, int32_t phrase) noexcept nogil
    cdef Stance implied_by(self, const Verb* governor, int clause) noexcept nogil
    cdef Verb* host_of(self, int32_t phrase) noexcept nogil
    cdef Stance taken_for_granted(self, int32_t phrase, bint restrictive) noexcept nogil
    cdef void add_own_cues(self, Verb* verb) noexcept nogil
    cdef bint is_negative(self, int32_t phrase) noexcept nogil
    cdef int32_t who(self, const Verb* verb) noexcept nogil
