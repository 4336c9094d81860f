from libc.stdint cimport int32_t
from mbsp.kernels.facts._extents cimport Conjuncts, Extents, Phrase
from mbsp.kernels.facts._outline cimport Node
from mbsp.kernels.facts._verbs cimport Verb, Verbs


cdef bint has_rival_noun(const Node* nodes, const Verb* verb) noexcept nogil
cdef bint is_misread(Extents extents, Verbs verbs, const Verb* verb, const Conjuncts* objects) noexcept nogil
cdef bint has_doubtful_subject(
    Extents extents, const Verb* verb, const Conjuncts* subjects, const Conjuncts* objects
) noexcept nogil
cdef bint is_unfinished(const Node* nodes, const Phrase* phrase) noexcept nogil
cdef bint is_doubtful_extra(const Node* nodes, int32_t unit, int32_t verb) noexcept nogil
