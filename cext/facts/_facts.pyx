"""One fact for each verb or apposition, and for each conjunct of its subject and object."""

from mbsp.kernels.facts._outline import LINK_TYPES

cimport cython
from libc.math cimport expf, logf
from libc.stdint cimport int32_t
from libc.stdlib cimport abs
from mbsp.kernels.cascade._block cimport Block, Cells, Lookup, Step, floats, number_at, refresh
from mbsp.kernels.cascade._classes cimport GERUND, NOUN
from mbsp.kernels.cascade._units cimport ADVERB_CHUNK, COORDINATOR, PAUSE, PNP, QUOTE, VERBS
from mbsp.kernels.facts._cues cimport (
    AS_VERB, DEFINITE, DETERMINER, FROM_CLAUSE, GIVEN, GOVERNED, NAME_SUFFIX, NUMBER, PREPOSITION_CLAUSE, PROPER,
    SEPARATION, TITLE, UNLISTED, YES, implied,
)
from mbsp.kernels.facts._expecting cimport expect_links
from mbsp.kernels.facts._extents cimport (
    NO_ENTITY, PERSON_ENTITY, PLACE_ENTITY, Conjuncts, Extents, Phrase, merge, no_phrase,
)
from mbsp.kernels.facts._judging cimport Judge
from mbsp.kernels.facts._outline cimport (
    APPOS_LINK, NOMINAL, NO_LINK, Node, Outline, cues_of, is_a, last_joint, unconfirmed, unit_at, unit_before,
)
from mbsp.kernels.facts._parts cimport Parts
from mbsp.kernels.facts._verbs cimport ASSERTED, Stance, Verb, status_of
from mbsp.kernels.facts._fact_table cimport FactTable

cdef float LEAST_CONFIDENCE = 0.55  # of what is asserted

cdef enum:
    MOST_STEPS = 16


@cython.final
cdef class FactStep(Step):
    cdef Outline outline
    cdef Judge judge
    cdef Extents extents
    cdef Parts parts
    cdef FactTable table
    cdef Node* nodes
    cdef const Cells* governors
    cdef const Cells* sureness
    cdef Lookup* link_types

    def __init__(self, Block block not None):
        Step.__init__(self, block)
        self.outline, self.judge = block.shared(Outline), block.shared(Judge)
        self.extents, self.parts, self.table = block.shared(Extents), Parts(block), FactTable(block)
        self.governors, self.sureness = block.column("chunks ints governor"), block.column("chunks scores link")
        self.link_types = block.lookup(block.column("chunks labels link"), block.language.numbered(LINK_TYPES))

    cdef int run(self) except -1 nogil:
        cdef int32_t unit, row
        self.outline.update()
        self.nodes = self.outline.nodes
        expect_links(self.outline)
        self.read_links()
        self.judge.run()
        self.parts.update()
        self.table.start()
        for unit in range(self.outline.size):
            if self.nodes[unit].kind & VERBS:
                for row in range(self.nodes[unit].first_verb, self.nodes[unit].last_verb + 1):
                    if self.parts.find(&self.judge.verbs.rows[row]):
                        self.add_combinations()
            elif self.nodes[unit].kind & NOMINAL:
                self.add_gerund(unit)
                self.add_title(unit)
                self.add_apposition(unit)
        return 0

    cdef int read_links(self) except -1 nogil:
        """Learned links replace expected ones. Where none was learned, the expected one stays, with a doubt."""
        cdef Node* node
        cdef int32_t unit, chunk, governor
        if not (self.governors.present and self.link_types.column.present and self.sureness.present):
            return 0
        refresh(self.link_types)
        for unit in range(self.outline.size):
            node, chunk = &self.nodes[unit], self.outline.units.last_chunk[unit]
            governor = unit_at(self.outline, self.governors.values[chunk]) if chunk >= 0 else -1
            if node.low <= governor < node.high and governor != unit and number_at(self.link_types, chunk):
                node.sureness = floats(self.sureness)[chunk]
                if node.governor == governor:
                    node.sureness += (1 - node.sureness) / 2
                node.governor, node.link = governor, number_at(self.link_types, chunk)
            elif node.link != NO_LINK:
                node.sureness = unconfirmed()
        for unit in range(self.outline.size):
            node = &self.nodes[unit]
            if node.sureness == unconfirmed() and leads_back(self.nodes, unit):
                node.governor, node.link, node.sureness = -1, NO_LINK, 1
        return 0

    cdef int add_combinations(self) except -1 nogil:
        cdef Phrase nothing = no_phrase()
        cdef const Phrase* subject
        cdef const Phrase* object
        cdef float confidence
        cdef int i, j
        if self.belong_together(&self.parts.subjects):
            merge(&self.parts.subjects)
        if self.belong_together(&self.parts.objects):
            merge(&self.parts.objects)
        for i in range(max(self.parts.subjects.size, 1)):
            subject = &self.parts.subjects.phrases[i] if self.parts.subjects.size else &nothing
            for j in range(max(self.parts.objects.size, 1)):
                object = &self.parts.objects.phrases[j] if self.parts.objects.size else &nothing
                confidence = self.confidence(subject, object)
                if confidence >= LEAST_CONFIDENCE or status_of(&self.parts.statement.stance) != ASSERTED:
                    self.table.add(&self.parts.statement, subject, object, confidence)
        return 0

    cdef bint belong_together(self, const Conjuncts* found) noexcept nogil:
        """Alternatives do, and so do two under one article: "the former excess and surplus insurer"."""
        cdef const int32_t* tags = self.outline.cues.by_tag
        if found.size < 2 or self.parts.statement.stance.negated:
            return False
        return found.are_alternatives or found.size == 2 and tags[found.phrases[0].start] & DETERMINER and not (
            tags[found.phrases[1].start] & (DETERMINER | NUMBER) or tags[found.phrases[1].head] & PROPER
            or found.phrases[1].excepted
        )

    cdef float confidence(self, const Phrase* subject, const Phrase* object) noexcept nogil:
        """The chance that a fact has the right parts. docs/figures/facts.md says how the weights were fitted."""
        cdef const Cells* tags = &self.block.tokens.confidence
        cdef float links = subject.sureness * object.sureness * self.parts.statement.stance.sureness, least_tag = 1
        cdef int32_t token = self.parts.statement.token
        cdef int32_t distance = abs(token - subject.head) if subject.head >= 0 else 0
        if tags.present:
            least_tag = floats(tags)[token]
            least_tag = min(least_tag, floats(tags)[subject.head]) if subject.head >= 0 else least_tag
            least_tag = min(least_tag, floats(tags)[object.head]) if object.head >= 0 else least_tag
        links = min(max(links, 0.001), 0.999)
        return 1 / (1 + expf(0.08 - 0.32 * logf(links / (1 - links)) - 2.14 * least_tag + 0.58 * logf(1 + distance)))

    cdef int add_gerund(self, int32_t unit) except -1 nogil:
        """In "accused of burning forests", the clause was taken for a noun phrase. Its governor shows that."""
        cdef const Node* node = &self.nodes[unit]
        cdef int32_t token = node.noun_start, cues = cues_of(self.outline, unit), above = node.previous_verb
        if not (node.kind == PNP and cues & GOVERNED and self.outline.classes.by_tag[token] & GERUND):
            return 0
        if above < 0 or token >= node.head or unit - 1 != above and unit - 1 != self.nodes[above].object:
            return 0
        cdef const Verb* governor = &self.judge.verbs.rows[self.nodes[above].last_verb]
        cdef int clause = FROM_CLAUSE if cues & SEPARATION else PREPOSITION_CLAUSE
        if implied(self.outline.cues, governor.token, AS_VERB, clause, False) in (UNLISTED, YES, GIVEN):
            return 0  # Nothing is asserted on such weak grounds.
        cdef Stance stance = self.judge.implied_by(governor, clause)
        self.parts.begin(token, &stance)
        self.parts.statement.has_verb = True
        self.parts.statement.relation_start, self.parts.statement.relation_end = token, token + 1
        if unit - 1 == above:
            self.parts.find_subjects(governor)
        else:
            self.extents.add_conjuncts(&self.parts.subjects, unit - 1, unit, 0, 1)
        self.parts.objects.size, self.parts.objects.phrases[0] = 1, self.extents.whole(unit, above, 0)
        self.parts.objects.phrases[0].start, self.parts.objects.phrases[0].sureness = token + 1, unconfirmed()
        return self.add_combinations() if self.parts.subjects.size else 0

    cdef int add_apposition(self, int32_t unit) except -1 nogil:
        """As in "Okoro, the chief executive". The name is the subject, whichever comes first."""
        cdef const Node* node = &self.nodes[unit]
        cdef const int32_t* tags = self.outline.cues.by_tag
        if node.link != APPOS_LINK or not self.nodes[node.governor].kind & NOMINAL or node.governor > unit:
            return 0
        cdef const Node* first = &self.nodes[node.governor]
        cdef int32_t before = unit_before(self.nodes, unit, QUOTE | ADVERB_CHUNK)
        cdef bint first_is_name = tags[first.head] & PROPER
        cdef bint is_name = tags[node.head] & PROPER and not tags[node.start] & DETERMINER
        if (
            self.extents.continues_name(unit)
            or self.extents.opens_list(unit)
            or cues_of(self.outline, node.governor) & NAME_SUFFIX
        ):
            return 0
        if not is_a(self.nodes, before, PAUSE) or (tags[node.head] | tags[first.head]) & NUMBER:
            return 0
        if is_name and first_is_name and not (
            self.extents.entity_type(first.head) == PERSON_ENTITY and self.extents.entity_type(node.head) == NO_ENTITY
        ):
            return 0  # "Paris, Texas" states nothing, while "Okoro, Chief Executive" does.
        if (
            first.kind == PNP
            and not is_a(self.nodes, unit_before(self.nodes, node.governor, 0), ~(PAUSE | COORDINATOR))
        ):
            return 0  # To some extent, Acme ...
        if not (first_is_name or is_name or tags[node.start] & DETERMINER):
            return 0
        if first.kind == PNP and not first_is_name and not is_name and (
            self.outline.cues.by_word[node.start] & DEFINITE
        ):
            return 0  # "the storage of oil, the transport of gas" is more often a list.
        if is_name and last_joint(self.outline.classes, node.start, node.end) > node.start and first.kind == PNP:
            return 0  # in the Textile, Apparel and Footwear group
        if self.extents.entity_type(first.head) == self.extents.entity_type(node.start) == PLACE_ENTITY:
            return 0  # the Rockville, Maryland plant
        cdef Stance stance = self.judge.taken_for_granted(node.governor, False)
        self.parts.begin(node.head, &stance)
        self.parts.subjects.size, self.parts.subjects.phrases[0] = 1, self.extents.whole(node.governor, before, 0)
        self.extents.add_conjuncts(&self.parts.objects, unit, node.governor, 0, node.sureness)
        if is_name and not first_is_name:
            self.parts.subjects, self.parts.objects = self.parts.objects, self.parts.subjects
            merge(&self.parts.subjects)
        return self.add_combinations()

    cdef int add_title(self, int32_t unit) except -1 nogil:
        """As in "chief executive Helen Okoro"."""
        cdef const Node* node = &self.nodes[unit]
        if self.extents.entity_type(node.head) != PERSON_ENTITY:
            return 0
        cdef int32_t name = self.block.entities.start.values[self.extents.entity[node.head]], title = name - 1
        if title < node.noun_start or not self.outline.classes.by_tag[title] & NOUN:
            return 0
        if self.outline.cues.by_tag[title] & PROPER and not self.outline.cues.by_word[title] & TITLE:
            return 0
        cdef Stance stance = self.judge.taken_for_granted(unit, False)
        self.parts.begin(title, &stance)
        self.parts.subjects.size = self.parts.objects.size = 1
        self.parts.subjects.phrases[0] = Phrase(name, node.head + 1, node.head, unit, unconfirmed(), False)
        self.parts.objects.phrases[0] = Phrase(node.noun_start, name, title, unit, 1, False)
        return self.add_combinations()


cdef bint leads_back(const Node* nodes, int32_t unit) noexcept nogil:
    cdef int32_t above = nodes[unit].governor
    for _ in range(MOST_STEPS):
        if above < 0 or above == unit:
            break
        above = nodes[above].governor
    return above == unit
