from libc.stdint cimport int32_t
from mbsp.kernels.facts._outline cimport Outline
from mbsp.kernels.text.buffers cimport Buffer


cdef enum:
    ASSERTED, NEGATED, POSSIBLE, REPORTED


cdef struct Stance:
    # What the text makes of a clause.
    bint open  # it may or may not be so
    bint supposed  # it is open because of a condition, and so is all that it takes for granted
    bint reported
    bint negated
    int32_t source  # the unit that names who says so, or -1
    int32_t cue  # the token that leaves it open or makes it a report, or -1
    int32_t negator  # the token that last turned its polarity, or -1
    float sureness  # of the links that this rests on


cdef struct Verb:
    # A main verb. "failed to buy" is one unit with two of them.
    int32_t token, unit
    int32_t first  # the first token of its auxiliaries
    int32_t kind  # FINITE_VERB, INFINITIVE ...
    int32_t cues  # of those tokens, and of the adverbs around it
    bint passive, inverted
    bint conjoined  # with the verb before it in its unit
    bint resumes  # the clause that a relative one broke off, as "won" does in "The book she wrote won"
    bint conditional  # a condition hangs on it
    # What `Judge` finds:
    int32_t subject_of  # the unit of the verb whose subjects it has ...
    int32_t understood  # ... or else the unit that stands for its subject, or -1
    int32_t complement  # the verb unit of the clause that completes it, or -1
    bint is_complement, judged, judging
    Stance around  # what its governor implies
    Stance stance  # the same with its own negation and modals


cdef class Verbs:
    cdef object __weakref__
    cdef Outline outline
    cdef Buffer* store
    cdef Verb* rows
    cdef Py_ssize_t size

    cdef int update(self) except -1 nogil
    cdef void add_unit(self, int32_t unit) noexcept nogil
    cdef void read_left(self, Verb* verb) noexcept nogil
    cdef void read_right(self, Verb* verb) noexcept nogil


cdef inline int status_of(const Stance* stance) noexcept nogil:
    if stance.open:
        return POSSIBLE
    return REPORTED if stance.reported else NEGATED if stance.negated else ASSERTED


cdef int32_t nearest_cue(Outline outline, const Verb* verb, int32_t cues) noexcept nogil
cdef bint is_stranded(Outline outline, int32_t unit) noexcept nogil
