from libc.stdint cimport int32_t, uint8_t
from mbsp.kernels.cascade._block cimport Block, Cells, Lookup


# These follow the order of the names in mbsp/stages/cues.py, which are the keys of a profile's facts.
cdef enum:
    NEGATES = 1 << 0
    NEGATIVE_DETERMINER = 1 << 1
    NEGATIVE_PRONOUN = 1 << 2
    NEUTRAL = 1 << 3
    NEAR_MISS = 1 << 4
    MODAL = 1 << 5
    HEDGE = 1 << 6
    FUTURE = 1 << 7
    HEARSAY = 1 << 8
    ATTRIBUTION = 1 << 9
    CONDITION = 1 << 10
    OPENS = 1 << 11
    HOLDS = 1 << 12
    DENIES = 1 << 13
    COMPLEMENTIZER = 1 << 14
    GOVERNED = 1 << 15
    SEPARATION = 1 << 16
    OBJECT_CONTROL = 1 << 17
    ALTERNATIVE = 1 << 18
    CONTRAST = 1 << 19
    ANTICIPATION = 1 << 20
    PARTITIVE = 1 << 21
    PAIRING = 1 << 22
    AGENT = 1 << 23
    QUESTION_MARK = 1 << 24
    DEFINITE = 1 << 25
    EMPTY_HEAD = 1 << 26
    LIKE_PARTICLE = 1 << 27
    NAME_SUFFIX = 1 << 28
    TITLE = 1 << 29

cdef enum:
    HELPING = 1 << 0
    LIGHT = 1 << 1
    SUBJECT_CONTROL = 1 << 2
    RECIPROCAL = 1 << 3
    INTRANSITIVE = 1 << 4
    FORESTALLING = 1 << 5
    N_VERB_CLASSES = 6  # The bits above these number a governor.

cdef enum:
    PROPER = 1 << 0
    MODAL_TAG = 1 << 1
    NUMBER = 1 << 2
    DETERMINER = 1 << 3
    PAST = 1 << 4

cdef enum:
    AS_VERB, AS_NOUN, AS_ADJECTIVE, N_GOVERNOR_KINDS

cdef enum:
    THAT_CLAUSE, TO_CLAUSE, OBJECT_TO_CLAUSE, BARE_CLAUSE, ING_CLAUSE, FROM_CLAUSE, PREPOSITION_CLAUSE, N_CLAUSE_KINDS

cdef enum:
    UNLISTED, OPEN, YES, NO, GIVEN, SAID, DENIED


cdef struct Phrasebook:
    Lookup* numbers  # of the words that are in some phrase
    const int32_t* firsts  # by a word's number, the first of the phrases that start with it
    const int32_t* phrases  # rows of a value and the numbers of its words, then zeros
    Py_ssize_t width


cdef class Cues:
    cdef object __weakref__
    cdef Block block
    # Each token's bits, once `update` has run:
    cdef const int32_t* by_word
    cdef const int32_t* by_lemma
    cdef const int32_t* by_tag
    cdef const uint8_t* implications
    cdef Phrasebook words, lemmas, forms_as_lemmas
    cdef Lookup* tags
    cdef Lookup* features  # NULL if the profile lists none
    cdef Cells* bits

    cdef int update(self) except -1 nogil


cdef inline int implied(Cues cues, int32_t token, int kind, int clause, bint negated) noexcept nogil:
    """What the word at `token` implies about a clause under it."""
    cdef Py_ssize_t governor = cues.by_lemma[token] >> N_VERB_CLASSES
    return cues.implications[((governor * N_GOVERNOR_KINDS + kind) * N_CLAUSE_KINDS + clause) * 2 + negated]
