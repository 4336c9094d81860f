from libc.stdint cimport int32_t, uint64_t
from mbsp.kernels.cascade._block cimport Block, Cells, Lookup


# These follow the order of the names in _classes.pyx, which are the keys of a profile's grammar.
cdef enum:
    VERB = 1 << 0
    NOUN = 1 << 1
    SINGULAR_NOUN = 1 << 2
    PRONOUN = 1 << 3
    POSSESSIVE_PRONOUN = 1 << 4
    POSSESSIVE_ENDING = 1 << 5
    EXISTENTIAL = 1 << 6
    WH_PRONOUN = 1 << 7
    WH_ADVERB = 1 << 8
    NEVER_HEAD = 1 << 9
    INFINITIVE_MARKER = 1 << 10
    GERUND = 1 << 11
    PARTICIPLE = 1 << 12
    BASE_VERB = 1 << 13
    AUXILIARY = 1 << 14
    CONJUNCTION = 1 << 15
    COMMA = 1 << 16
    WEAK_BREAK = 1 << 17
    STRONG_BREAK = 1 << 18
    OPENING_BRACKET = 1 << 19
    CLOSING_BRACKET = 1 << 20
    QUOTATION_MARK = 1 << 21
    HELPING_VERB = 1 << 22  # by its tag alone, wherever it stands
    PASSIVE_FORM = 1 << 23

cdef enum:
    OPENING_QUOTE = 1 << 0
    NAME_JOINER = 1 << 1
    NEGATION = 1 << 2
    NEGATIVE_OPENER = 1 << 3
    CANCELS_NEGATION = 1 << 4
    GENITIVE_PREPOSITION = 1 << 5

cdef enum:
    COPULA = 1 << 0
    PERFECT_AUXILIARY = 1 << 1
    PASSIVE_AUXILIARY = 1 << 2
    NEGATED_AFTERWARDS = 1 << 3

# The types of chunk and of relation are mbsp's own, in any language.
cdef enum:
    OTHER_CHUNK, NP, VP, PP, SBAR, ADVP, ADJP, PRT, CONJP

cdef enum:
    OTHER_RELATION, SBJ, OBJ, IOBJ, PRD, ADV, LGS, TMP, LOC


cdef class Classes:
    cdef object __weakref__
    cdef Block block
    cdef uint64_t edition
    # Each token's bits, once `update` has run:
    cdef const int32_t* by_tag
    cdef const int32_t* by_word
    cdef const int32_t* by_lemma
    cdef Lookup* chunk_types
    cdef Lookup* relation_types
    cdef Lookup* tags
    cdef Lookup* tags_by_form  # NULL if the profile has no such lists, as is the next
    cdef Lookup* tags_by_features
    cdef Lookup* words
    cdef Lookup* lemmas
    cdef Lookup* forms_as_lemmas
    cdef Cells* bits

    cdef int update(self) except -1 nogil
    cdef Lookup* tag_lookup(self, const Cells* column) except NULL
    cdef Lookup* relation_lookup(self, const Cells* column) except NULL
