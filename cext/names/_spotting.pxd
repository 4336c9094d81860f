from libc.stdint cimport int32_t, uint64_t
from mbsp.kernels.cascade._block cimport Block, Cells, Lookup, number_at
from mbsp.kernels.text._names cimport Names
from mbsp.kernels.text.buffers cimport Buffer


# These follow the order of the lists in _spotting.pyx.
cdef enum:
    UNTYPED, PERSON, ORG, LOC, MISC, N_TYPES

cdef enum:
    ARTICLE = 1 << 0
    POSSESSIVE = 1 << 1
    TITLE = 1 << 2
    SUFFIX = 1 << 3
    LEGAL_FORM = 1 << 4
    MASCULINE = 1 << 5
    FEMININE = 1 << 6
    PERSONAL_PRONOUN = 1 << 7
    NEUTER_PRONOUN = 1 << 8
    REFLEXIVE = 1 << 9
    COMPANY = 1 << 10
    BODY = 1 << 11
    PUBLIC_BODY = 1 << 12
    CLAUSE_OPENER = 1 << 13
    OPENING_BRACKET = 1 << 14
    CLOSING_BRACKET = 1 << 15
    QUOTATION_MARK = 1 << 16
    COMMA = 1 << 17
    RESTRICTION = 1 << 18
    LOCATING = 1 << 19
    GENDERS = MASCULINE | FEMININE

cdef enum:
    PROPER_TAG = 1 << 0
    PLURAL_TAG = 1 << 1
    COMMON_TAG = 1 << 2


cdef struct Name:
    # In "the late Dr. Agnes Molnar Jr.", these tokens are Dr., Agnes, Jr. and the one after it.
    int32_t start, first, suffix, end
    int32_t row  # among the entities, or -1 for capitalised words that are none
    int32_t type
    int32_t gender  # by its title
    bint has_title, has_legal_form
    bint is_plainly_a_place  # Such a "Boston" is not short for "Boston Scientific Corp."
    bint is_settled  # A lesson or a term list has labelled one of its words.
    float sureness
    uint64_t key  # of the words `first` to `suffix`
    int32_t alias  # the token that a bracket after it defines, or -1


cdef class Spotter:
    cdef object __weakref__
    cdef Block block
    cdef Lookup* words
    cdef Lookup* tags
    cdef Lookup* types
    cdef Lookup* places
    cdef const Cells* settled
    cdef Names* type_names
    cdef Buffer* store
    cdef Name* names
    cdef Py_ssize_t size

    cdef int update(self) except -1 nogil
    cdef int add(self, int32_t start, int32_t end, int32_t row, int32_t low, int32_t high) except -1 nogil
    cdef int32_t alias_after(self, const Name* name, int32_t high) noexcept nogil
    cdef uint64_t key_of(self, int32_t start, int32_t end) noexcept nogil
    cdef uint64_t initials_of(self, const Name* name) noexcept nogil


cdef bint is_capitalised(const Cells* forms, Py_ssize_t token) noexcept nogil
cdef bint is_acronym(const Cells* forms, Py_ssize_t token) noexcept nogil
cdef uint64_t letters_of(const Cells* forms, Py_ssize_t token) noexcept nogil


cdef inline int32_t word_class(Spotter spotter, Py_ssize_t token) noexcept nogil:
    return number_at(spotter.words, token)


cdef inline int32_t tag_class(Spotter spotter, Py_ssize_t token) noexcept nogil:
    return number_at(spotter.tags, token) if spotter.tags.column.present else 0
