"""The stages that link chunks: grammatical relations, attachment, and the functions of adverbials."""

cimport cython
from libc.math cimport expf, log
from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, Cells, Chunks, Lookup, fill, floats, number_at, refresh, resize
from mbsp.kernels.cascade._classes cimport ADV, GENITIVE_PREPOSITION, LGS
from mbsp.kernels.cascade._framing cimport Framer, is_blank, scores_of
from mbsp.kernels.cascade._pairs cimport Contest, PairFramer, reach_left, reach_right
from mbsp.kernels.cascade._relations cimport RelationTable
from mbsp.kernels.cascade._units cimport (
    ADJECTIVE_CHUNK, ADVERB_CHUNK, BARE_VERB, FINITE_VERB, GERUND_VERB, NOUN_CHUNK, NOUNS, PARTICIPLE_VERB, PARTICLE,
    PNP, SUBORDINATOR, VERBS, WH_ADVERB_CHUNK, WH_CHUNK, Units, kind_near, sentence_stop, unit_of_chunk,
    verbs_between,
)
from mbsp.kernels.text._names cimport Names

cdef enum:
    ARGUMENTS = NOUNS | ADJECTIVE_CHUNK | ADVERB_CHUNK | WH_ADVERB_CHUNK
    NOMINALIZED = GERUND_VERB | PARTICIPLE_VERB
    ANCHORS = NOUN_CHUNK | PNP | ADJECTIVE_CHUNK | VERBS

cdef enum:
    UNATTACHED, ATTACHED_PHRASE, ATTACHED_PRONOUN


@cython.final
cdef class RelationFramer(PairFramer):
    cdef RelationTable table
    cdef Lookup* chosen_types
    cdef int left, right, across_left, across_left_of_infinitive, across_right
    cdef bint left_adjectives
    cdef int32_t arguments  # the kinds of unit that can be one
    cdef double least_score

    def __init__(self, Block block not None):
        PairFramer.__init__(self, block)
        self.table, self.chosen_types = block.shared(RelationTable), self.units.classes.relation_lookup(self.choice)
        self.left, self.right = block.language.reach("relations_left"), block.language.reach("relations_right")
        self.across_left = block.language.reach("relations_across_left")
        self.across_left_of_infinitive = block.language.reach("relations_across_left_of_infinitive")
        self.across_right = block.language.reach("relations_across_right")
        self.least_score = log(block.language.reach("relations_least_percent") / 100.0)
        self.arguments = ARGUMENTS | (NOMINALIZED if block.language.reach("relations_verbal_nouns") else 0)
        self.left_adjectives = block.language.reach("relations_left_adjectives")

    cdef int choose(self) except -1 nogil:
        cdef Py_ssize_t verb, focus
        self.start_pairs()
        for verb in range(self.units.size):
            if self.units.kind[verb] & VERBS:
                for focus in range(reach_left(self.units, verb, ARGUMENTS, self.left),
                                   reach_right(self.units, verb, ARGUMENTS, self.right)):
                    if self.units.kind[focus] & self.arguments and focus != verb and self.may_link(verb, focus):
                        self.add_pair(verb, focus)
        return 0

    cdef inline bint may_link(self, Py_ssize_t verb, Py_ssize_t focus) noexcept nogil:
        """Only a subject or a fronted object lies beyond another verb, and never far from an infinitive."""
        cdef int32_t crossed = verbs_between(self.units, verb, focus)
        if not self.units.kind[focus] & NOUNS:
            return crossed == 0 and (focus > verb or self.left_adjectives or self.units.kind[focus] != ADJECTIVE_CHUNK)
        if focus > verb:
            return crossed <= self.across_right
        if self.units.kind[verb] & (FINITE_VERB | BARE_VERB | PARTICIPLE_VERB):
            return crossed <= self.across_left
        return crossed <= self.across_left_of_infinitive

    cdef int decide(self) except -1 nogil:
        """A close second counts when the best guess is no link at all."""
        cdef Py_ssize_t pair
        Framer.decide(self)
        for pair in range(self.size):
            if is_blank(self.labels, self.best.values[pair]):
                if scores_of(self, pair)[self.second.values[pair]] > self.least_score:
                    self.choice.values[pair] = self.second.values[pair]
        return 0

    cdef int apply(self) except -1 nogil:
        cdef int32_t* modifies = fill(&self.block.chunks.modifies, self.block.chunks.start.size, -1)
        cdef int32_t label, verb, argument
        cdef Py_ssize_t pair
        refresh(self.chosen_types)
        self.table.start()
        for pair in range(self.size):
            label = self.choice.values[pair]
            verb = self.units.last_chunk[self.head.values[pair]]
            argument = self.units.last_chunk[self.focus.values[pair]]
            if is_blank(self.labels, label) or verb < 0 or argument < 0:
                continue
            if number_at(self.chosen_types, pair) == ADV:
                modifies[argument] = verb
            else:
                self.table.add(verb, argument, self.labels, label, expf(scores_of(self, pair)[label]))
        return 0


@cython.final
cdef class AttachmentFramer(PairFramer):
    cdef Names* outcomes
    cdef int left, right
    cdef bint ahead  # whether verbs come last, so that any phrase may wait for its own

    def __init__(self, Block block not None):
        PairFramer.__init__(self, block)
        self.outcomes = block.constant(["", "PP", "REL"])
        self.left, self.right = block.language.reach("attachment_left"), block.language.reach("attachment_right")
        self.ahead = block.language.reach("attachment_ahead")

    cdef int choose(self) except -1 nogil:
        cdef Py_ssize_t head, focus
        self.start_pairs()
        for focus in range(self.units.size):
            if self.units.kind[focus] & (PNP | WH_CHUNK):
                for head in range(reach_left(self.units, focus, ANCHORS, self.left),
                                  reach_right(self.units, focus, ANCHORS, self.right)):
                    if head != focus and self.units.kind[head] & ANCHORS and self.may_attach(head, focus):
                        self.add_pair(head, focus)
        return 0

    cdef inline bint may_attach(self, Py_ssize_t head, Py_ssize_t focus) noexcept nogil:
        cdef bint to_verb = self.units.kind[head] & VERBS != 0, is_phrase = self.units.kind[focus] == PNP
        cdef int32_t crossed = verbs_between(self.units, head, focus)
        if head < focus:
            return crossed <= to_verb and (is_phrase or not to_verb)
        if self.ahead:
            return is_phrase and to_verb and crossed <= 1
        # Only a phrase that opens its clause looks ahead, and only for a verb.
        return is_phrase and to_verb and crossed <= 1 and not kind_near(self.units, focus, -1) & (ANCHORS | PARTICLE)

    cdef int decide(self) except -1 nogil:
        """Each focus takes its strongest head: a PNP unless it is ruled out, a pronoun if plausible."""
        cdef const float* strength = self.strengths()
        cdef const Contest* contests = self.hold_contests(strength)
        cdef int32_t* choice = fill(self.choice, self.size, UNATTACHED)
        cdef Py_ssize_t pair
        cdef bint is_phrase
        self.choice.names = self.outcomes
        for pair in range(self.size):
            is_phrase = self.units.kind[self.focus.values[pair]] == PNP
            if contests[3 * self.focus.values[pair]].first == pair and strength[pair] > (1e-4 if is_phrase else 0.3):
                choice[pair] = ATTACHED_PHRASE if is_phrase else ATTACHED_PRONOUN
        return 0

    cdef int apply(self) except -1 nogil:
        cdef int32_t* anchors = fill(&self.block.chunks.anchor, self.block.chunks.start.size, -1)
        cdef int32_t* antecedents = fill(&self.block.chunks.antecedent, self.block.chunks.start.size, -1)
        cdef int32_t* pointers
        cdef Py_ssize_t pair, chunk
        for pair in range(self.size):
            chunk = self.units.first_chunk[self.focus.values[pair]]
            if self.choice.values[pair] != UNATTACHED and chunk >= 0:
                pointers = anchors if self.choice.values[pair] == ATTACHED_PHRASE else antecedents
                pointers[chunk] = self.units.last_chunk[self.head.values[pair]]
        return 0


cdef Py_ssize_t verb_before(Units units, Py_ssize_t unit) noexcept nogil:
    """The nearest in the sentence, or -1."""
    cdef Py_ssize_t verb = reach_left(units, unit, VERBS, 1)
    return verb if units.kind[verb] & VERBS and verb < unit else -1


cdef bint is_nominal(Units units, Py_ssize_t unit) noexcept nogil:
    """Whether a unit is a PNP that is attached to something other than a verb."""
    cdef int32_t chunk = units.first_chunk[unit]
    cdef int32_t anchor = units.block.chunks.anchor.values[chunk] if chunk >= 0 else -1
    return anchor >= 0 and not units.kind[unit_of_chunk(units, anchor)] & VERBS


@cython.final
cdef class FunctionFramer(PairFramer):
    cdef RelationTable table
    cdef Lookup* chosen_types
    cdef Cells* bond
    cdef Names* functions

    def __init__(self, Block block not None):
        PairFramer.__init__(self, block)
        self.table, self.chosen_types = block.shared(RelationTable), self.units.classes.relation_lookup(self.choice)
        self.bond = self.add_own("bond", ["adverbial", "nominal"])

    cdef int set_labels(self, strings) except -1:
        self.functions = self.block.constant(["", *strings])
        return PairFramer.set_labels(self, strings)

    cdef int choose(self) except -1 nogil:
        self.start_pairs()
        self.block.require(&self.block.chunks.anchor)
        self.add_attached_adverbials()
        self.add_subordinate_clauses()
        return self.add_nominal_phrases()

    cdef int add_attached_adverbials(self) except -1 nogil:
        """Pair each PNP or bare adverbial that depends on a verb with that verb."""
        cdef const Chunks* chunks = &self.block.chunks
        cdef Py_ssize_t chunk, governor
        for chunk in range(chunks.start.size):
            governor = chunks.modifies.values[chunk] if chunks.modifies.present else -1
            governor = max(chunks.anchor.values[chunk], governor)
            if governor >= 0 and self.units.kind[unit_of_chunk(self.units, governor)] & VERBS:
                self.add_pair(unit_of_chunk(self.units, governor), unit_of_chunk(self.units, chunk))
        return 0

    cdef int add_subordinate_clauses(self) except -1 nogil:
        """Pair each subordinator with the verb before it or, if it has none, the verb after its own clause's."""
        cdef Py_ssize_t unit, verb
        for unit in range(self.units.size):
            if self.units.kind[unit] != SUBORDINATOR:
                continue
            verb = verb_before(self.units, unit)
            if verb >= 0:
                self.add_pair(verb, unit)
            elif verbs_between(self.units, unit, sentence_stop(self.units, unit)) >= 2:
                self.add_pair(reach_right(self.units, unit, VERBS, 2) - 1, unit)
        return 0

    cdef int add_nominal_phrases(self) except -1 nogil:
        """Pair each PNP that is attached to a noun with the verb before it, of which it may tell as well."""
        cdef Py_ssize_t unit
        for unit in range(self.units.size):
            if self.units.kind[unit] == PNP and is_nominal(self.units, unit):
                if not self.units.classes.by_word[self.units.start[unit]] & GENITIVE_PREPOSITION:
                    if verb_before(self.units, unit) >= 0:
                        self.add_pair(verb_before(self.units, unit), unit)
        return 0

    cdef int describe(self) except -1 nogil:
        cdef int32_t* bonds = resize(self.bond, self.size)
        cdef Py_ssize_t pair
        for pair in range(self.size):
            bonds[pair] = is_nominal(self.units, self.focus.values[pair])
        return PairFramer.describe(self)

    cdef int apply(self) except -1 nogil:
        cdef int32_t* functions = fill(&self.block.chunks.function, self.block.chunks.start.size, 0)
        cdef int32_t label, focus, verb, argument
        cdef Py_ssize_t pair
        self.block.chunks.function.names = self.functions
        refresh(self.chosen_types)
        self.table.reopen()
        for pair in range(self.size):
            label, focus = self.choice.values[pair], self.focus.values[pair]
            verb, argument = self.units.last_chunk[self.head.values[pair]], self.units.first_chunk[focus]
            if is_blank(self.labels, label) or verb < 0 or argument < 0:
                continue
            # As in the Treebank, the agent is the noun phrase, and any other function the whole PNP.
            if number_at(self.chosen_types, pair) == LGS:
                argument = self.units.last_chunk[focus]
            functions[argument] = label + 1
            self.table.add(verb, argument, self.labels, label, floats(self.chance)[pair])
        return self.table.sort()
