from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, Cells, Lookup
from mbsp.kernels.facts._outline cimport Node, Outline


cdef enum:
    MOST_CONJUNCTS = 12  # A longer list stays one phrase.

# How far a phrase reaches.
cdef enum:
    WITH_CLAUSES = 1 << 0  # over restrictive clauses
    WITH_CONJUNCTS = 1 << 1
    AS_SUBJECT = 1 << 2  # over whatever follows it closely
    AFTER_VERB = 1 << 3  # Arguments before the verb do not count.


cdef struct Phrase:
    int32_t start, end, head  # tokens, or -1
    int32_t unit
    float sureness
    bint excepted  # as "tea" is in "coffee but not tea"


cdef struct Conjuncts:
    int size
    bint are_alternatives
    Phrase phrases[MOST_CONJUNCTS]


cdef class Extents:
    cdef object __weakref__
    cdef Block block
    cdef Outline outline
    cdef Node* nodes
    cdef Cells* store
    cdef int32_t* parent  # each unit's, or -1
    cdef int32_t* reach  # the last unit that depends on it, however indirectly
    cdef int32_t* entity  # each token's row among the entities, or -1
    cdef Lookup* entity_types

    cdef int update(self) except -1 nogil
    cdef void join_across_comma(self, int32_t unit) noexcept nogil
    cdef bint continues_name(self, int32_t unit) noexcept nogil
    cdef bint follows_name(self, int32_t unit, int32_t verb) noexcept nogil
    cdef bint is_next_conjunct(self, int32_t unit, int32_t previous) noexcept nogil
    cdef int32_t name_for(self, int32_t unit, int32_t verb) noexcept nogil
    cdef bint is_in_list(self, int32_t unit) noexcept nogil
    cdef bint opens_list(self, int32_t unit) noexcept nogil
    cdef Phrase whole(self, int32_t unit, int32_t verb, int how) noexcept nogil
    cdef int32_t joined_to(self, int32_t first, int32_t last, int32_t next, int32_t verb, int how) noexcept nogil
    cdef Phrase clause(self, int32_t verb, int32_t start, int32_t stop) noexcept nogil
    cdef void tidy(self, Phrase* phrase) noexcept nogil
    cdef void add_arguments(self, Conjuncts* found, int32_t of_verb, int role, int32_t verb, int how) noexcept nogil
    cdef void add_conjuncts(self, Conjuncts* found, int32_t unit, int32_t verb, int how, float sureness) noexcept nogil
    cdef void add_parts(self, Conjuncts* found, Phrase phrase) noexcept nogil
    cdef int entity_type(self, int32_t token) noexcept nogil


cdef enum:
    NO_ENTITY, PERSON_ENTITY, PLACE_ENTITY, DATE_ENTITY, OTHER_ENTITY


cdef inline Phrase no_phrase() noexcept nogil:
    return Phrase(-1, -1, -1, -1, 1, False)


cdef void merge(Conjuncts* found) noexcept nogil
