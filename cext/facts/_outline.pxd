from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block
from mbsp.kernels.cascade._classes cimport CONJUNCTION, EXISTENTIAL, NAME_JOINER, Classes
from mbsp.kernels.cascade._units cimport (
    BRACKET_CLOSES, BRACKET_OPENS, NOUN_CHUNK, PAUSE, PNP, QUOTE, STOP, SUBORDINATOR, WH_ADVERB_CHUNK, WH_CHUNK,
    Units, unit_of_chunk,
)
from mbsp.kernels.facts._cues cimport Cues
from mbsp.kernels.text.buffers cimport Buffer


cdef enum:
    NOMINAL = NOUN_CHUNK | PNP
    MARKER = SUBORDINATOR | WH_ADVERB_CHUNK | WH_CHUNK
    PUNCTUATION = PAUSE | STOP | BRACKET_OPENS | BRACKET_CLOSES | QUOTE

# The types of link, which mbsp/corpus/clauses.py describes.
cdef enum:
    NO_LINK, COMP_LINK, OPEN_LINK, ADV_LINK, SUBJ_LINK, REL_LINK, NOUN_LINK, CONJ_LINK, APPOS_LINK, PRT_LINK


cdef struct Node:
    # A unit, and what the relations say of it. Fields that name a unit are -1 if there is none.
    int32_t kind
    int32_t start, end, head  # tokens
    int32_t noun_start  # the token after any preposition
    int32_t low, high  # the units of its sentence
    int32_t owner  # the first verb that has it as an argument
    int32_t role  # its type of relation to that verb
    int32_t anchor  # what it attaches to, or a relative pronoun's antecedent
    int32_t adverbial_of  # the verb to which it has a function
    int32_t function_row  # that relation's row
    # Of a verb:
    int32_t subject, object, predicate  # the first of each
    int32_t first_relation, end_relation
    int32_t opening  # the first unit of its clause, but for the marker
    int32_t marker  # the subordinator, relative pronoun or preposition that opens its clause
    int32_t previous_verb, next_verb
    int32_t first_verb, last_verb  # rows of `Verbs`
    bint has_own_subject, passive
    int32_t opener  # the unit before it, or before its clause, leaving out adverbs and quotes
    bint quoted
    # The further link:
    int32_t governor, link
    float sureness


cdef class Outline:
    cdef object __weakref__
    cdef Block block
    cdef Classes classes
    cdef Cues cues
    cdef Units units
    cdef Buffer* store
    cdef Node* nodes
    cdef Py_ssize_t size

    cdef int update(self) except -1 nogil
    cdef void describe_units(self) noexcept nogil
    cdef void read_relations(self) noexcept nogil
    cdef void find_clauses(self, int32_t low, int32_t high) noexcept nogil


cdef inline bint is_a(const Node* nodes, int32_t unit, int32_t kinds) noexcept nogil:
    return unit >= 0 and nodes[unit].kind & kinds != 0


cdef inline int32_t unit_before(const Node* nodes, int32_t unit, int32_t skipped) noexcept nogil:
    """The nearest unit to the left in the sentence that is of none of these kinds, or -1."""
    cdef int32_t other = unit - 1
    while other >= nodes[unit].low and nodes[other].kind & skipped:
        other -= 1
    return other if other >= nodes[unit].low else -1


cdef inline int32_t unit_after(const Node* nodes, int32_t unit, int32_t skipped) noexcept nogil:
    cdef int32_t other = unit + 1
    while other < nodes[unit].high and nodes[other].kind & skipped:
        other += 1
    return other if other < nodes[unit].high else -1


cdef inline int32_t kinds_between(const Node* nodes, int32_t one, int32_t other) noexcept nogil:
    cdef int32_t unit, kinds = 0
    for unit in range(min(one, other) + 1, max(one, other)):
        kinds |= nodes[unit].kind
    return kinds


cdef inline int32_t cues_of(Outline outline, int32_t unit) noexcept nogil:
    """The cues of a unit's first word, and of a subordinator's last: "except if"."""
    if unit < 0:
        return 0
    cdef const Node* node = &outline.nodes[unit]
    return outline.cues.by_word[node.start] | (outline.cues.by_word[node.head] if node.kind == SUBORDINATOR else 0)


cdef inline int32_t unit_at(Outline outline, int32_t chunk) noexcept nogil:
    return unit_of_chunk(outline.units, chunk) if chunk >= 0 else -1


cdef inline int32_t clause_start(const Node* nodes, int32_t verb) noexcept nogil:
    return nodes[verb].opening if nodes[verb].marker < 0 else min(nodes[verb].marker, nodes[verb].opening)


cdef inline bint is_existential(Outline outline, int32_t verb) noexcept nogil:
    cdef int32_t subject = outline.nodes[verb].subject
    return subject >= 0 and outline.classes.by_tag[outline.nodes[subject].head] & EXISTENTIAL


cdef inline Py_ssize_t last_joint(Classes classes, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """The last "and" among these tokens, or else `start`."""
    end -= 1
    while end > start and not is_joint(classes, end):
        end -= 1
    return end


cdef inline bint is_joint(Classes classes, Py_ssize_t token) noexcept nogil:
    return classes.by_tag[token] & CONJUNCTION and not classes.by_word[token] & NAME_JOINER


cdef bint is_conjunct(Classes classes, Py_ssize_t token, Py_ssize_t joint, Py_ssize_t head) noexcept nogil
cdef int32_t role_at(Outline outline, Py_ssize_t row) noexcept nogil


cdef inline float unconfirmed() noexcept nogil:
    """The sureness of a link that only word order suggests."""
    return 0.625
