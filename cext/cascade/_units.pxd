from libc.stdint cimport int32_t, uint64_t
from mbsp.kernels.cascade._block cimport Block, Cells
from mbsp.kernels.cascade._classes cimport Classes


# The kinds of unit, in the order of their symbols in _units.pyx.
cdef enum:
    NOUN_CHUNK = 1 << 0
    WH_CHUNK = 1 << 1  # who, which
    PNP = 1 << 2
    BARE_PREPOSITION = 1 << 3
    SUBORDINATOR = 1 << 4
    ADVERB_CHUNK = 1 << 5
    WH_ADVERB_CHUNK = 1 << 6  # where, why
    ADJECTIVE_CHUNK = 1 << 7
    PARTICLE = 1 << 8
    COORDINATOR = 1 << 9
    PAUSE = 1 << 10  # a comma
    STOP = 1 << 11  # a colon, a dash or a full stop
    BRACKET_OPENS = 1 << 12
    BRACKET_CLOSES = 1 << 13
    LOOSE_AUXILIARY = 1 << 14
    QUOTE = 1 << 15
    FINITE_VERB = 1 << 16
    INFINITIVE = 1 << 17  # with "to"
    GERUND_VERB = 1 << 18
    PARTICIPLE_VERB = 1 << 19
    BARE_VERB = 1 << 20
    OTHER_UNIT = 1 << 21
    VERBS = FINITE_VERB | INFINITIVE | GERUND_VERB | PARTICIPLE_VERB | BARE_VERB
    NOUNS = NOUN_CHUNK | WH_CHUNK


cdef class Units:
    cdef object __weakref__
    cdef Block block
    cdef Classes classes
    cdef uint64_t edition
    cdef Py_ssize_t size
    cdef Cells* table  # The pointers below are the values of its columns.
    # Of each unit:
    cdef int32_t* kind
    cdef int32_t* start  # its first token; after the last unit, the number of tokens
    cdef int32_t* head  # a token; a PNP's is its noun's
    cdef int32_t* first_chunk  # -1 for a token outside the chunks
    cdef int32_t* last_chunk
    cdef int32_t* sentence
    cdef int32_t* passive
    cdef int32_t* verbs_before  # in the block; also after the last unit
    # And:
    cdef int32_t* bounds  # each sentence's first unit, and the number of units
    cdef int32_t* of_token
    cdef Cells* start_cells
    cdef Cells* head_cells
    cdef Cells* last_cells  # each unit's last token
    cdef Cells* sentence_cells
    cdef Cells* symbols
    cdef Cells* voices
    cdef bint has_passive_forms, has_participles
    cdef int auxiliary_reach  # in units; 0 if an auxiliary stands where it does in English

    cdef int update(self) except -1 nogil
    cdef void find_starts(self) noexcept nogil
    cdef int32_t kind_of(self, Py_ssize_t unit) noexcept nogil
    cdef bint has_passive_auxiliary(self, Py_ssize_t unit) noexcept nogil
    cdef bint is_passive(self, Py_ssize_t unit) noexcept nogil


cdef inline Py_ssize_t sentence_start(Units units, Py_ssize_t unit) noexcept nogil:
    return units.bounds[units.sentence[unit]]


cdef inline Py_ssize_t sentence_stop(Units units, Py_ssize_t unit) noexcept nogil:
    return units.bounds[units.sentence[unit] + 1]


cdef inline int32_t kind_near(Units units, Py_ssize_t unit, Py_ssize_t offset) noexcept nogil:
    """The kind of the unit so far off, or 0 beyond the sentence."""
    return units.kind[unit + offset] if sentence_start(units, unit) <= unit + offset < sentence_stop(units, unit) else 0


cdef inline int32_t unit_of_chunk(Units units, Py_ssize_t chunk) noexcept nogil:
    return units.of_token[units.block.chunks.head.values[chunk]]


cdef inline int32_t verbs_between(Units units, Py_ssize_t one, Py_ssize_t other) noexcept nogil:
    return units.verbs_before[max(one, other)] - units.verbs_before[min(one, other) + 1]
