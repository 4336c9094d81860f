from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Lookup
from mbsp.kernels.facts._extents cimport Conjuncts, Extents
from mbsp.kernels.facts._outline cimport Node, Outline
from mbsp.kernels.facts._verbs cimport Stance, Verb, Verbs
from mbsp.kernels.facts._fact_table cimport Statement


cdef class Parts:
    cdef Outline outline
    cdef Verbs verbs
    cdef Extents extents
    cdef Node* nodes
    cdef Lookup* functions
    # The fact in hand:
    cdef Statement statement
    cdef Conjuncts subjects, objects

    cdef int update(self) except -1 nogil
    cdef void begin(self, int32_t token, const Stance* stance) noexcept nogil
    cdef bint find(self, const Verb* verb) noexcept nogil
    cdef bint has_long_conjuncts(self, const Conjuncts* found) noexcept nogil
    cdef bint is_paired(self, int32_t verb) noexcept nogil
    cdef float sureness_of_form(self, const Verb* verb) noexcept nogil
    cdef bint has_gap(self, int32_t verb) noexcept nogil
    cdef bint is_complete(self, const Verb* verb) noexcept nogil
    cdef bint says_more_than_its_clause(self, const Verb* verb, const Verb* later) noexcept nogil
    cdef const Verb* sharing_object(self, const Verb* verb) noexcept nogil
    cdef void find_subjects(self, const Verb* verb) noexcept nogil
    cdef void find_relation(self, const Verb* verb) noexcept nogil
    cdef bint is_particle(self, int32_t unit, int32_t verb) noexcept nogil
    cdef void find_objects(self, const Verb* verb) noexcept nogil
    cdef bint is_unclaimed(self, int32_t unit, int32_t verb) noexcept nogil
    cdef int32_t agent_of(self, int32_t verb) noexcept nogil
    cdef void take_preposition(self, int32_t unit) noexcept nogil
    cdef void take_phrase(self, int32_t unit, int32_t verb, int how) noexcept nogil
    cdef void take_clause(self, int32_t clause, int32_t verb) noexcept nogil
    cdef void find_extras(self, const Verb* verb) noexcept nogil
    cdef bint depends_on(self, int32_t unit, int32_t verb) noexcept nogil
    cdef int32_t role_of(self, int32_t unit, int32_t verb) noexcept nogil
