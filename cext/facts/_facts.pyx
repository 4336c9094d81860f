"""One fact for each verb or apposition, and for each conjunct of its subject and object."""

from mbsp.kernels.facts._outline import LINK_TYPES

cimport cython
from libc.math cimport expf, logf
from libc.stdint cimport int32_t
from libc.stdlib cimport abs
from mbsp.kernels.cascade._block cimport Block, Cells, Lookup, Step, floats, number_at, refresh
from mbsp.kernels.cascade._classes cimport COPULA, IOBJ, LGS, NOUN, OBJ, PRD, SBJ, WH_ADVERB, WH_PRONOUN
from mbsp.kernels.cascade._units cimport (
    ADJECTIVE_CHUNK, ADVERB_CHUNK, BARE_PREPOSITION, COORDINATOR, FINITE_VERB, GERUND_VERB, INFINITIVE, NOUN_CHUNK,
    PARTICLE, PAUSE, PNP, QUOTE, STOP, VERBS, WH_CHUNK,
)
from mbsp.kernels.facts._cues cimport (
    AGENT, ATTRIBUTION, COMPLEMENTIZER, CONDITION, CONTRAST, DENIES, DETERMINER, GOVERNED, HEARSAY, HEDGE, HELPING,
    INTRANSITIVE, LIGHT, LIKE_PARTICLE, NAME_SUFFIX, NEAR_MISS, NEGATES, NEUTRAL, NUMBER, OPENS, PAIRING, PROPER,
    RECIPROCAL, TITLE,
)
from mbsp.kernels.facts._expecting cimport expect_links
from mbsp.kernels.facts._extents cimport (
    AS_SUBJECT, DATE_ENTITY, NO_ENTITY, PERSON_ENTITY, WITH_CLAUSES, WITH_CONJUNCTS, Conjuncts, Extents, Phrase,
    merge, no_phrase,
)
from mbsp.kernels.facts._judging cimport Judge
from mbsp.kernels.facts._outline cimport (
    ADV_LINK, APPOS_LINK, COMP_LINK, CONJ_LINK, NOMINAL, NOUN_LINK, NO_LINK, OPEN_LINK, PRT_LINK, REL_LINK, SUBJ_LINK,
    Node, Outline, clause_start, cues_of, is_a, is_existential, unit_after, unit_at, unit_before,
)
from mbsp.kernels.facts._verbs cimport ASSERTED, Stance, Verb, is_stranded, status_of
from mbsp.kernels.facts._writing cimport (
    COMPLEMENT_ROLE, CONDITION_ROLE, MANNER_ROLE, MOST_EXTRAS, OTHER_ROLE, REASON_ROLE, RECIPIENT_ROLE, TIME_ROLE,
    Extra, FactTable, Statement,
)

FUNCTIONS = ["TMP", "LOC", "DIR", "MNR", "PRP", "EXT"]  # in the order of the roles of extras

cdef float LEAST_CONFIDENCE = 0.5  # of what is asserted
cdef float UNCONFIRMED = 0.625  # how often a link holds that only word order suggests

cdef enum:
    MOST_STEPS = 16


@cython.final
cdef class FactStep(Step):
    cdef Outline outline
    cdef Judge judge
    cdef Extents extents
    cdef FactTable table
    cdef Node* nodes
    cdef const Cells* governors
    cdef const Cells* sureness
    cdef Lookup* link_types
    cdef Lookup* functions
    # The fact in hand:
    cdef Statement statement
    cdef Conjuncts subjects, objects

    def __init__(self, Block block not None):
        Step.__init__(self, block)
        self.outline, self.judge = block.shared(Outline), block.shared(Judge)
        self.extents, self.table = block.shared(Extents), FactTable(block)
        self.governors, self.sureness = block.column("chunks ints governor"), block.column("chunks scores link")
        self.link_types = block.lookup(block.column("chunks labels link"), block.language.numbered(LINK_TYPES))
        self.functions = block.lookup(&block.relations.type, block.language.numbered(FUNCTIONS))

    cdef int run(self) except -1 nogil:
        cdef int32_t unit, row
        self.outline.update()
        self.nodes = self.outline.nodes
        expect_links(self.outline)
        self.read_links()
        self.judge.run()
        self.extents.update()
        refresh(self.functions)
        self.table.start()
        for unit in range(self.outline.size):
            if self.nodes[unit].kind & VERBS:
                for row in range(self.nodes[unit].first_verb, self.nodes[unit].last_verb + 1):
                    self.add_clause(&self.judge.verbs.rows[row])
            elif self.nodes[unit].kind & NOMINAL:
                self.add_title(unit)
                self.add_apposition(unit)
        return 0

    cdef int read_links(self) except -1 nogil:
        """Learned links replace expected ones. A clause for which none was learned keeps a doubt."""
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
                node.sureness = UNCONFIRMED
        for unit in range(self.outline.size):
            node = &self.nodes[unit]
            if node.sureness == UNCONFIRMED and leads_back(self.nodes, unit):
                node.governor, node.link, node.sureness = -1, NO_LINK, 1
        return 0

    cdef void begin(self, int32_t token, const Stance* stance) noexcept nogil:
        cdef Statement* statement = &self.statement
        cdef int32_t verb
        statement.token, statement.stance, statement.source, statement.n_extras = token, stance[0], no_phrase(), 0
        statement.has_verb = statement.passive = statement.turned = False
        statement.particle = statement.complementizer = -1
        statement.relation_start = statement.relation_end = statement.preposition_start = statement.preposition_end = 0
        self.subjects.size = self.objects.size = 0
        self.subjects.are_alternatives = self.objects.are_alternatives = False
        if stance.reported and stance.source >= 0:
            verb = self.nodes[stance.source].owner
            statement.source = self.extents.whole(stance.source, stance.source if verb < 0 else verb, AS_SUBJECT)

    cdef int add_clause(self, const Verb* verb) except -1 nogil:
        cdef Statement* statement = &self.statement
        cdef const Node* node = &self.nodes[verb.unit]
        cdef const Verb* later = verb + 1
        cdef const Verb* last = &self.judge.verbs.rows[node.last_verb]
        while later <= last and later.conjoined:
            later += 1
        if later <= last and not self.says_more_than_its_clause(verb, later):
            return 0
        self.begin(verb.token, &verb.stance)
        statement.has_verb, statement.passive = True, verb.passive
        self.find_subjects(verb)
        self.find_relation(verb)
        if later <= last:
            self.objects.size, self.objects.phrases[0] = 1, self.extents.clause(verb.unit, verb.unit, node.high)
            self.objects.phrases[0].start = later.first
        else:
            last = self.sharing_object(last)
            self.find_objects(last)
            self.find_extras(last)
        if not self.is_complete(verb):
            return 0
        if self.outline.cues.by_lemma[verb.token] & RECIPROCAL and not (self.objects.size and self.nodes[self.objects.phrases[0].unit].role):
            merge(&self.subjects)
        return self.add_combinations()

    cdef bint is_complete(self, const Verb* verb) noexcept nogil:
        """Whether the fact in hand has the parts that its clause seems to have."""
        if verb.complement > verb.unit > self.nodes[verb.complement].opening:
            return False  # "The town, he said, has fallen" has no stretch that is the object.
        if verb.is_complement and (verb.kind == FINITE_VERB or self.subjects.size):
            return True
        if not self.subjects.size or self.extents.entity[verb.token] >= 0:
            return False
        cdef const Phrase* subject = &self.subjects.phrases[0]
        if self.nodes[subject.unit].kind == WH_CHUNK and not verb.stance.open:
            return False
        if verb.understood >= 0 and self.outline.cues.by_tag[subject.head] & DETERMINER:
            return False  # "that observed in cells" says nothing of "that".
        if is_stranded(self.outline, verb.unit) and not verb.passive:
            return self.objects.size > 0 and self.nodes[self.objects.phrases[0].unit].link != OPEN_LINK
        if self.objects.size or self.statement.n_extras or is_existential(self.outline, verb.unit):
            return True
        cdef int32_t next = unit_after(self.nodes, verb.unit, PARTICLE | ADVERB_CHUNK | QUOTE)
        return not is_a(self.nodes, next, NOMINAL | ADJECTIVE_CHUNK | BARE_PREPOSITION | INFINITIVE) and (
            verb.unit > subject.unit and self.nodes[verb.unit].link != NOUN_LINK
            and not is_a(self.nodes, next, FINITE_VERB)
        )

    cdef bint says_more_than_its_clause(self, const Verb* verb, const Verb* later) noexcept nogil:
        """ "agreed to buy" is a fact in itself. Of "managed to buy" and "has to buy", the status says it all."""
        if verb.is_complement:
            return True
        return later.around.open and not verb.stance.open and not self.outline.cues.by_lemma[verb.token] & LIGHT

    cdef const Verb* sharing_object(self, const Verb* verb) noexcept nogil:
        """For "designs" in "designs and sells bicycles", the verb that has the object; or else the same."""
        cdef int32_t unit = verb.unit, next = unit_after(self.nodes, unit, COORDINATOR | PAUSE)
        if self.outline.cues.by_lemma[verb.token] & (INTRANSITIVE | HELPING) or verb.passive or self.nodes[unit].object >= 0:
            return verb
        while next > unit + 1 and self.nodes[next].link == CONJ_LINK and self.nodes[next].kind & VERBS:
            if self.nodes[next].object > next and self.nodes[next].head == self.nodes[next].start:
                return &self.judge.verbs.rows[self.nodes[next].last_verb]
            unit, next = next, unit_after(self.nodes, next, COORDINATOR | PAUSE)
        return verb

    cdef int add_combinations(self) except -1 nogil:
        cdef Phrase nothing = no_phrase()
        cdef const Phrase* subject
        cdef const Phrase* object
        cdef float confidence
        cdef int i, j
        if self.subjects.are_alternatives and not self.statement.stance.negated:
            merge(&self.subjects)
        if self.objects.are_alternatives and not self.statement.stance.negated:
            merge(&self.objects)
        for i in range(max(self.subjects.size, 1)):
            subject = &self.subjects.phrases[i] if self.subjects.size else &nothing
            for j in range(max(self.objects.size, 1)):
                object = &self.objects.phrases[j] if self.objects.size else &nothing
                confidence = self.confidence(subject, object)
                if confidence >= LEAST_CONFIDENCE or status_of(&self.statement.stance) != ASSERTED:
                    self.table.add(&self.statement, subject, object, confidence)
        return 0

    cdef float confidence(self, const Phrase* subject, const Phrase* object) noexcept nogil:
        """The chance that a fact has the right parts. docs/figures/facts.md says how the weights were fitted."""
        cdef const Cells* tags = &self.block.tokens.confidence
        cdef float links = subject.sureness * object.sureness * self.statement.stance.sureness, least_tag = 1
        cdef int32_t token = self.statement.token, distance = abs(token - subject.head) if subject.head >= 0 else 0
        if tags.present:
            least_tag = floats(tags)[token]
            least_tag = min(least_tag, floats(tags)[subject.head]) if subject.head >= 0 else least_tag
            least_tag = min(least_tag, floats(tags)[object.head]) if object.head >= 0 else least_tag
        links = min(max(links, 0.001), 0.999)
        return 1 / (1 + expf(0.08 - 0.32 * logf(links / (1 - links)) - 2.14 * least_tag + 0.58 * logf(1 + distance)))

    cdef void find_subjects(self, const Verb* verb) noexcept nogil:
        cdef const Node* node = &self.nodes[verb.unit]
        cdef int32_t unit
        if verb.subject_of >= 0:
            self.extents.add_arguments(&self.subjects, verb.subject_of, SBJ, verb.unit, WITH_CLAUSES | AS_SUBJECT)
        elif verb.understood >= 0:
            self.extents.add_conjuncts(&self.subjects, verb.understood, verb.unit, 0, 1)
        if self.subjects.size or verb.kind != FINITE_VERB:
            return
        for unit in range(node.low, verb.unit):
            if self.nodes[unit].link == SUBJ_LINK and self.nodes[unit].governor == verb.unit:
                self.subjects.size = 1
                self.subjects.phrases[0] = self.extents.clause(unit, clause_start(self.nodes, unit), verb.unit)
                self.subjects.phrases[0].sureness = self.nodes[unit].sureness
                return
        for unit in range(max(node.previous_verb + 1, node.marker + 1, node.low), verb.unit):
            if self.nodes[unit].kind == NOUN_CHUNK and self.is_unclaimed(unit, verb.unit):
                self.extents.add_conjuncts(&self.subjects, unit, verb.unit, WITH_CLAUSES | AS_SUBJECT, UNCONFIRMED)
                return

    cdef void find_relation(self, const Verb* verb) noexcept nogil:
        """The verb as written, with any negation that touches it, and its particle."""
        cdef Statement* statement = &self.statement
        cdef const Node* node = &self.nodes[verb.unit]
        cdef const int32_t* cues = self.outline.cues.by_word
        cdef int32_t unit, start = verb.first if verb.conjoined else node.start, end = verb.token + 1
        while start > self.nodes[node.low].start and cues[start - 1] & (NEGATES | HEDGE | HEARSAY | NEAR_MISS):
            start -= 1
        if verb.token == node.head:
            while end < self.nodes[node.high - 1].end and cues[end] & verb.cues & (NEGATES | HEDGE | HEARSAY):
                end += 1
            for unit in range(verb.unit + 1, node.next_verb if node.next_verb >= 0 else node.high):
                if self.is_particle(unit, verb.unit):
                    statement.particle = self.nodes[unit].head
                    break
        statement.relation_start, statement.relation_end = start, end

    cdef bint is_particle(self, int32_t unit, int32_t verb) noexcept nogil:
        cdef const Node* node = &self.nodes[unit]
        if node.link == PRT_LINK:
            return node.governor == verb
        return (
            node.kind & (ADVERB_CHUNK | BARE_PREPOSITION) and node.end == node.start + 1
            and cues_of(self.outline, unit) & LIKE_PARTICLE and (unit - 1 == verb or unit - 1 == self.nodes[verb].object)
            and not self.outline.classes.by_lemma[self.nodes[verb].head] & COPULA
            and (node.kind == ADVERB_CHUNK or not is_a(self.nodes, unit_after(self.nodes, unit, QUOTE), ~(STOP | PAUSE | PNP)))
        )

    cdef void find_objects(self, const Verb* verb) noexcept nogil:
        """The agent of a passive, or else the first that there is of what can complete a verb."""
        cdef const Node* node = &self.nodes[verb.unit]
        cdef int how = WITH_CLAUSES if self.statement.stance.negated else 0
        cdef int32_t unit = self.agent_of(verb.unit) if verb.passive else -1
        if unit >= 0:
            self.statement.turned = True
            self.take_phrase(unit, verb.unit, how)
            return
        self.extents.add_arguments(&self.objects, verb.unit, OBJ, verb.unit, how)
        if self.objects.size and verb.passive:
            self.statement.stance.sureness *= UNCONFIRMED  # Few passives have an object.
        if not self.objects.size:
            self.extents.add_arguments(&self.objects, verb.unit, PRD, verb.unit, how)
        if not self.objects.size and verb.complement >= 0:
            self.take_clause(verb.complement, verb.unit)
        if self.objects.size:
            return
        unit = unit_after(self.nodes, verb.unit, PARTICLE | ADVERB_CHUNK | QUOTE)
        if is_a(self.nodes, unit, PNP) and not cues_of(self.outline, unit) & (ATTRIBUTION | NEGATES | OPENS | DENIES) and (
            verb.passive or self.role_of(unit, verb.unit) != TIME_ROLE
        ):
            self.take_phrase(unit, verb.unit, how)
        elif self.is_unclaimed(unit, verb.unit):
            self.extents.add_conjuncts(&self.objects, unit, verb.unit, how, UNCONFIRMED)
        elif is_a(self.nodes, unit, BARE_PREPOSITION) and is_a(self.nodes, unit_after(self.nodes, unit, 0), ADJECTIVE_CHUNK):
            self.take_preposition(unit)  # classed as severe
            self.extents.add_conjuncts(&self.objects, unit + 1, verb.unit, how, 1)
        elif is_a(self.nodes, unit, BARE_PREPOSITION) and node.next_verb >= 0 and self.nodes[node.next_verb].marker == unit and (
            cues_of(self.outline, unit) & (GOVERNED | DENIES | AGENT) == GOVERNED
        ):
            self.take_clause(node.next_verb, verb.unit)  # voted against closing it
        elif node.link == REL_LINK and node.has_own_subject and not verb.passive and self.nodes[node.subject].kind != WH_CHUNK and (
            self.nodes[node.governor].kind & NOMINAL and (node.marker < 0 or self.nodes[node.marker].kind == WH_CHUNK)
        ):
            self.extents.add_conjuncts(&self.objects, node.governor, verb.unit, 0, node.sureness)  # the firm she founded

    cdef bint is_unclaimed(self, int32_t unit, int32_t verb) noexcept nogil:
        """Whether a phrase has no part in any other clause, nor in this one so far."""
        if not is_a(self.nodes, unit, NOUN_CHUNK | ADJECTIVE_CHUNK) or self.nodes[unit].link != NO_LINK:
            return False
        if self.nodes[unit].owner == verb:
            return self.subjects.size and not is_within(self.nodes[unit].head, &self.subjects)
        return self.nodes[unit].owner < 0 and self.nodes[unit].anchor < 0 and (
            self.extents.entity_type(self.nodes[unit].head) != DATE_ENTITY
        )

    cdef int32_t agent_of(self, int32_t verb) noexcept nogil:
        cdef const Node* node = &self.nodes[verb]
        cdef int32_t unit
        for unit in range(verb + 1, node.next_verb if node.next_verb >= 0 else node.high):
            if self.nodes[unit].kind != PNP:
                continue
            if self.nodes[unit].adverbial_of == verb:
                if number_at(self.outline.classes.relation_types, self.nodes[unit].function_row) == LGS:
                    return unit
            elif self.nodes[unit].anchor == verb and cues_of(self.outline, unit) & AGENT and (
                not self.outline.cues.by_tag[self.nodes[unit].head] & NUMBER
            ):
                return unit
        return -1

    cdef void take_preposition(self, int32_t unit) noexcept nogil:
        cdef const Node* node = &self.nodes[unit]
        self.statement.preposition_start = node.start
        self.statement.preposition_end = node.noun_start if node.kind == PNP else node.end

    cdef void take_phrase(self, int32_t unit, int32_t verb, int how) noexcept nogil:
        """Make a PNP's noun the object, and its preposition part of the relation."""
        self.take_preposition(unit)
        self.extents.add_conjuncts(&self.objects, unit, verb, how, 1)
        if cues_of(self.outline, unit) & PAIRING:
            merge(&self.objects)

    cdef void take_clause(self, int32_t clause, int32_t verb) noexcept nogil:
        cdef const Node* node = &self.nodes[clause]
        cdef int32_t start = clause_start(self.nodes, clause)
        if clause < verb and node.marker < 0:
            while start > node.low and self.extents.parent[start - 1] != verb and not self.nodes[start - 1].kind & (VERBS | STOP | QUOTE):
                start -= 1
        elif start == node.marker and self.nodes[start].kind == BARE_PREPOSITION:
            self.take_preposition(start)
            start += 1
        elif start == node.marker and cues_of(self.outline, start) & COMPLEMENTIZER and start != node.opening:
            self.statement.complementizer = self.nodes[start].start
            start += 1
        self.objects.size = 1
        self.objects.phrases[0] = self.extents.clause(clause, start, self.nodes[verb].opening if clause < verb else node.high)
        self.objects.phrases[0].sureness = node.sureness

    cdef void find_extras(self, const Verb* verb) noexcept nogil:
        cdef const Node* node
        cdef int32_t unit, role, covered = 0
        cdef Phrase phrase
        for unit in range(self.nodes[verb.unit].low, self.nodes[verb.unit].high):
            node = &self.nodes[unit]
            if node.start < covered or node.head == self.statement.particle or self.extents.continues_name(unit) or not (
                verb.unit == node.governor or verb.unit == node.anchor or verb.unit == node.adverbial_of or verb.unit == node.owner
                or node.kind == PNP and unit > node.low and self.extents.follows_name(unit, verb.unit)
                or unit == verb.unit + 1 and node.owner < 0 and self.extents.entity_type(node.head) == DATE_ENTITY
            ):
                continue
            role = self.role_of(unit, verb.unit)
            if role < 0 or is_within(node.head, &self.subjects) or is_within(node.head, &self.objects):
                continue
            if node.kind & VERBS:
                phrase = self.extents.clause(unit, clause_start(self.nodes, unit), self.nodes[verb.unit].opening if unit < verb.unit else node.high)
            else:
                phrase = self.extents.whole(unit, verb.unit, WITH_CONJUNCTS)
                phrase.start = min(phrase.start, node.start)
            if self.statement.n_extras < MOST_EXTRAS and phrase.start >= covered:
                self.statement.extras[self.statement.n_extras] = Extra(phrase.start, phrase.end, role)
                self.statement.n_extras, covered = self.statement.n_extras + 1, phrase.end

    cdef int32_t role_of(self, int32_t unit, int32_t verb) noexcept nogil:
        """What a unit tells of a verb that it depends on, or -1 if it is no extra."""
        cdef const Node* node = &self.nodes[unit]
        cdef int32_t role = number_at(self.functions, node.function_row) if node.adverbial_of == verb else OTHER_ROLE
        if node.kind & VERBS:
            if node.link == COMP_LINK or node.link == OPEN_LINK:
                return COMPLEMENT_ROLE
            if node.link != ADV_LINK:
                return -1
            if node.marker < 0 and node.kind == GERUND_VERB and unit > verb and not is_a(self.nodes, node.opener, PAUSE):
                return MANNER_ROLE
            if node.marker < 0:
                return REASON_ROLE if node.kind == INFINITIVE else -1
            if cues_of(self.outline, node.marker) & CONTRAST:
                return -1
            if cues_of(self.outline, node.marker) & CONDITION:
                return CONDITION_ROLE
            return self.role_of(node.marker, verb) if self.nodes[node.marker].adverbial_of == verb else OTHER_ROLE
        if node.owner == verb:
            return RECIPIENT_ROLE if node.role == IOBJ else COMPLEMENT_ROLE if node.role == PRD else -1
        if cues_of(self.outline, unit) & (ATTRIBUTION | NEGATES | HEDGE | HEARSAY | NEUTRAL | OPENS):
            return -1
        if self.outline.classes.by_tag[node.head] & (WH_PRONOUN | WH_ADVERB):
            return -1
        if node.kind & NOMINAL:
            return TIME_ROLE if self.extents.entity_type(node.head) == DATE_ENTITY else role
        return role if node.kind == ADVERB_CHUNK and (role != OTHER_ROLE or unit > verb and not self.objects.size) else -1

    cdef int add_apposition(self, int32_t unit) except -1 nogil:
        """ "Okoro, the chief executive". The name is the subject, whichever comes first."""
        cdef const Node* node = &self.nodes[unit]
        cdef const int32_t* tags = self.outline.cues.by_tag
        if node.link != APPOS_LINK or not self.nodes[node.governor].kind & NOMINAL or node.governor > unit:
            return 0
        cdef const Node* first = &self.nodes[node.governor]
        cdef int32_t before = unit_before(self.nodes, unit, QUOTE | ADVERB_CHUNK)
        cdef bint first_is_name = tags[first.head] & PROPER, is_name = tags[node.head] & PROPER and not tags[node.start] & DETERMINER
        if self.extents.continues_name(unit) or self.extents.opens_list(unit) or cues_of(self.outline, node.governor) & NAME_SUFFIX:
            return 0
        if not is_a(self.nodes, before, PAUSE) or (tags[node.head] | tags[first.head]) & NUMBER:
            return 0
        if is_name and first_is_name and (self.extents.entity_type(node.head) != NO_ENTITY or self.extents.entity_type(first.head) != PERSON_ENTITY):
            return 0
        if not (first_is_name or is_name or tags[node.start] & DETERMINER):
            return 0
        cdef Stance stance = self.judge.taken_for_granted(node.governor, False)
        self.begin(node.head, &stance)
        self.subjects.size, self.subjects.phrases[0] = 1, self.extents.whole(node.governor, before, 0)
        self.extents.add_conjuncts(&self.objects, unit, node.governor, 0, node.sureness)
        if is_name and not first_is_name:
            self.subjects, self.objects = self.objects, self.subjects
            merge(&self.subjects)
        return self.add_combinations()

    cdef int add_title(self, int32_t unit) except -1 nogil:
        """ "chief executive Helen Okoro" """
        cdef const Node* node = &self.nodes[unit]
        if self.extents.entity_type(node.head) != PERSON_ENTITY:
            return 0
        cdef int32_t name = self.block.entities.start.values[self.extents.entity[node.head]], title = name - 1
        if title < node.noun_start or not self.outline.classes.by_tag[title] & NOUN:
            return 0
        if self.outline.cues.by_tag[title] & PROPER and not self.outline.cues.by_word[title] & TITLE:
            return 0
        cdef Stance stance = self.judge.taken_for_granted(unit, False)
        self.begin(title, &stance)
        self.subjects.size, self.subjects.phrases[0] = 1, Phrase(name, node.head + 1, node.head, unit, UNCONFIRMED, False)
        self.objects.size, self.objects.phrases[0] = 1, Phrase(node.noun_start, name, title, unit, 1, False)
        return self.add_combinations()


cdef bint leads_back(const Node* nodes, int32_t unit) noexcept nogil:
    cdef int32_t above = nodes[unit].governor
    for _ in range(MOST_STEPS):
        if above < 0 or above == unit:
            break
        above = nodes[above].governor
    return above == unit


cdef inline bint is_within(int32_t token, const Conjuncts* found) noexcept nogil:
    return found.size > 0 and found.phrases[0].start <= token < found.phrases[found.size - 1].end
