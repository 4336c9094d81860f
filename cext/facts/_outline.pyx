"""Each sentence as a row of nodes: its units, their relations, and where each verb's clause begins."""

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memset
from mbsp.kernels.cascade._block cimport Block, Cells, number_at, text_at
from mbsp.kernels.cascade._classes cimport (
    ADV, COMMA, IOBJ, NOUN, OBJ, POSSESSIVE_PRONOUN, PP, PRD, PRONOUN, SBJ, SINGULAR_NOUN, VERB, Classes,
)
from mbsp.kernels.cascade._units cimport (
    ADVERB_CHUNK, BARE_PREPOSITION, OTHER_UNIT, PNP, QUOTE, VERBS, WH_CHUNK, Units, sentence_start, sentence_stop,
)
from mbsp.kernels.facts._cues cimport NEGATES, Cues
from mbsp.kernels.text.buffers cimport reserve

LINK_TYPES = ["COMP", "OPEN", "ADV", "SUBJ", "REL", "NOUN", "CONJ", "APPOS", "PRT"]

cdef enum:
    MOST_MARKERS = 8  # that wait for their verbs at one time


@cython.final
cdef class Outline:
    def __init__(self, Block block not None):
        self.block, self.store = block, block.buffer()
        self.classes, self.cues, self.units = block.shared(Classes), block.shared(Cues), block.shared(Units)

    cdef int update(self) except -1 nogil:
        cdef const int32_t* bounds
        cdef Py_ssize_t sentence
        self.units.update()
        self.classes.update()
        self.cues.update()
        self.size, bounds = self.units.size, self.units.bounds
        reserve(self.store, self.size + 1, sizeof(Node))
        self.nodes = <Node*>self.store.data
        self.describe_units()
        self.read_relations()
        for sentence in range(self.block.n_sentences):
            self.find_clauses(bounds[sentence], bounds[sentence + 1])
        return 0

    cdef void describe_units(self) noexcept nogil:
        cdef const Cells* pointers
        cdef Node* node
        cdef int32_t unit, chunk
        memset(self.nodes, -1, self.size * sizeof(Node))
        for unit in range(self.size):
            node, chunk = &self.nodes[unit], self.units.first_chunk[unit]
            node.kind = self.units.kind[unit]
            node.start, node.head = self.units.start[unit], self.units.head[unit]
            node.end = self.units.start[unit + 1]
            node.low, node.high = sentence_start(self.units, unit), sentence_stop(self.units, unit)
            node.noun_start, node.passive = node.start, self.units.passive[unit]
            node.role, node.link, node.sureness, node.has_own_subject = 0, NO_LINK, 1, False
            node.first_relation, node.end_relation, node.quoted = 0, 0, False
            pointers = &self.block.chunks.anchor if node.kind == PNP else &self.block.chunks.antecedent
            if node.kind & (PNP | WH_CHUNK) and pointers.present:
                node.anchor = unit_at(self, pointers.values[chunk])
            elif chunk >= 0 and self.block.chunks.modifies.present:
                node.anchor = unit_at(self, self.block.chunks.modifies.values[chunk])
            if not node.low <= node.anchor < node.high or node.anchor == unit:
                node.anchor = -1
            while node.kind == PNP and chunk < self.units.last_chunk[unit] and (
                number_at(self.classes.chunk_types, chunk) == PP
            ):
                node.noun_start = self.block.chunks.end.values[chunk]
                chunk += 1

    cdef void read_relations(self) noexcept nogil:
        cdef Node* verb
        cdef Node* argument
        cdef int32_t row, role, verb_unit, unit
        for row in range(self.block.relations.verb.size):
            verb_unit = unit_at(self, self.block.relations.verb.values[row])
            unit = unit_at(self, self.block.relations.argument.values[row])
            verb, argument, role = &self.nodes[verb_unit], &self.nodes[unit], role_at(self, row)
            if not verb.end_relation:
                verb.first_relation = row
            verb.end_relation = row + 1
            if role == ADV:
                argument.adverbial_of, argument.function_row = verb_unit, row
            elif role and argument.owner < 0:
                argument.owner, argument.role = verb_unit, role
            if role == SBJ and verb.subject < 0:
                verb.subject, verb.has_own_subject = unit, argument.owner == verb_unit
            elif (role == OBJ or role == IOBJ) and verb.object < 0:
                verb.object = unit
            elif role == PRD and verb.predicate < 0:
                verb.predicate = unit

    cdef void find_clauses(self, int32_t low, int32_t high) noexcept nogil:
        """A marker belongs to the next verb that has a subject of its own, or that follows it directly."""
        cdef int32_t waiting[MOST_MARKERS]
        cdef int32_t unit, before, n_waiting = 0, previous_verb = -1
        cdef Node* node
        for unit in range(low, high):
            node = &self.nodes[unit]
            node.opening = min(unit, node.subject) if node.has_own_subject else unit
            before = node.opening - (node.opening == unit or self.nodes[node.opening].kind != WH_CHUNK)
            while before >= low and (
                self.nodes[before].kind & (ADVERB_CHUNK | QUOTE)
                or self.nodes[before].kind == OTHER_UNIT and cues_of(self, before) & NEGATES
            ):
                before -= 1
            node.opener, node.previous_verb = before if before >= low else -1, previous_verb
            if node.kind & MARKER and n_waiting < MOST_MARKERS:
                waiting[n_waiting] = unit
                n_waiting += 1
            elif node.kind & VERBS:
                if is_a(self.nodes, node.opener, BARE_PREPOSITION):
                    node.marker = node.opener
                elif n_waiting and (node.has_own_subject or waiting[n_waiting - 1] == node.opener):
                    n_waiting -= 1
                    node.marker = waiting[n_waiting]
                if previous_verb >= 0:
                    self.nodes[previous_verb].next_verb = unit
                previous_verb = unit


cdef int32_t role_at(Outline outline, Py_ssize_t row) noexcept nogil:
    """A relation's type if that is SBJ, OBJ, IOBJ or PRD, and ADV for any other; 0 if it is of no use."""
    cdef int32_t verb = unit_at(outline, outline.block.relations.verb.values[row])
    cdef int32_t unit = unit_at(outline, outline.block.relations.argument.values[row])
    cdef int32_t role = number_at(outline.classes.relation_types, row)
    if unit == verb or outline.nodes[unit].low != outline.nodes[verb].low:
        return 0
    if role == SBJ or role == OBJ or role == IOBJ or role == PRD:
        return role
    return ADV if text_at(&outline.block.relations.type, row).length else 0


cdef inline bint is_nominal(Classes classes, Py_ssize_t token) noexcept nogil:
    return classes.by_tag[token] & (NOUN | PRONOUN) and not classes.by_tag[token] & POSSESSIVE_PRONOUN


cdef bint is_conjunct(Classes classes, Py_ssize_t token, Py_ssize_t joint, Py_ssize_t head) noexcept nogil:
    """Whether a word before the last "and" of its chunk is on a par with the head."""
    if not (is_joint(classes, token + 1) or classes.by_tag[token + 1] & COMMA):
        return False
    if classes.by_tag[token] & classes.by_tag[head] & VERB:
        return True
    # In "research and development costs" the two nouns only modify the head.
    if head > joint + 1 and classes.by_tag[token] & SINGULAR_NOUN and is_nominal(classes, joint + 1):
        return False
    return is_nominal(classes, token) and is_nominal(classes, head)
