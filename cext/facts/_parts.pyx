"""The parts of the fact that a verb states: its subjects, its relation, its objects and its extras."""

cimport cython
from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, number_at, refresh
from mbsp.kernels.cascade._classes cimport COPULA, IOBJ, LGS, OBJ, PRD, SBJ, WH_ADVERB, WH_PRONOUN
from mbsp.kernels.cascade._units cimport (
    ADJECTIVE_CHUNK, ADVERB_CHUNK, BARE_PREPOSITION, BARE_VERB, BRACKET_CLOSES, COORDINATOR, FINITE_VERB, GERUND_VERB,
    INFINITIVE, NOUN_CHUNK, PARTICIPLE_VERB, PARTICLE, PAUSE, PNP, QUOTE, STOP, VERBS, WH_CHUNK,
)
from mbsp.kernels.facts._cues cimport (
    AGENT, AS_VERB, ATTRIBUTION, COMPLEMENTIZER, CONDITION, CONTRAST, DENIES, DETERMINER, EMPTY_HEAD, GOVERNED, HEARSAY,
    HEDGE, HELPING, INTRANSITIVE, LIGHT, LIKE_PARTICLE, NEAR_MISS, NEGATES, NEUTRAL, NUMBER, OPENS, PAIRING, PROPER,
    RECIPROCAL, SAID, THAT_CLAUSE, implied,
)
from mbsp.kernels.facts._doubts cimport (
    has_doubtful_subject, has_rival_noun, is_doubtful_extra, is_misread, is_unfinished,
)
from mbsp.kernels.facts._expecting cimport takes_clause
from mbsp.kernels.facts._extents cimport (
    AFTER_VERB, AS_SUBJECT, DATE_ENTITY, WITH_CLAUSES, WITH_CONJUNCTS, Conjuncts, Extents, Phrase, merge, no_phrase,
)
from mbsp.kernels.facts._fact_table cimport (
    COMPLEMENT_ROLE, CONDITION_ROLE, MANNER_ROLE, MOST_EXTRAS, OTHER_ROLE, REASON_ROLE, RECIPIENT_ROLE, TIME_ROLE,
    Extra, Statement,
)
from mbsp.kernels.facts._outline cimport (
    ADV_LINK, COMP_LINK, CONJ_LINK, NOMINAL, NOUN_LINK, NO_LINK, OPEN_LINK, PRT_LINK, REL_LINK, SUBJ_LINK, Node,
    Outline, clause_start, cues_of, is_a, is_existential, kinds_between, unconfirmed, unit_after,
)
from mbsp.kernels.facts._verbs cimport ASSERTED, Stance, Verb, Verbs, is_stranded, status_of

FUNCTIONS = ["TMP", "LOC", "DIR", "MNR", "PRP", "EXT"]  # in the order of the roles of extras


@cython.final
cdef class Parts:
    def __init__(self, Block block not None):
        self.outline, self.verbs, self.extents = block.shared(Outline), block.shared(Verbs), block.shared(Extents)
        self.functions = block.lookup(&block.relations.type, block.language.numbered(FUNCTIONS))

    cdef int update(self) except -1 nogil:
        """Call this once the verbs have been judged."""
        self.nodes = self.outline.nodes
        refresh(self.functions)
        return self.extents.update()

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

    cdef bint find(self, const Verb* verb) noexcept nogil:
        """Find the parts of a verb's fact, if it has one."""
        cdef Statement* statement = &self.statement
        cdef const Node* node = &self.nodes[verb.unit]
        cdef const Verb* later = verb + 1
        cdef const Verb* last = &self.verbs.rows[node.last_verb]
        while later <= last and later.conjoined:
            later += 1
        if later <= last and not later.resumes and not self.says_more_than_its_clause(verb, later):
            return False
        self.begin(verb.token, &verb.stance)
        statement.has_verb, statement.passive = True, verb.passive
        self.find_subjects(verb)
        self.find_relation(verb)
        if later <= last and later.resumes:
            self.extents.add_conjuncts(&self.objects, node.governor, verb.unit, 0, node.sureness)
        elif later <= last:
            self.objects.size, self.objects.phrases[0] = 1, self.extents.clause(
                verb.unit, verb.unit, next_statement(self.nodes, verb.unit)
            )
            self.objects.phrases[0].start = later.first
        else:
            last = self.sharing_object(last)
            self.find_objects(last)
            complete_object(self, last)
            self.find_extras(last)
        if (
            self.outline.cues.by_lemma[verb.token] & RECIPROCAL
            and not (self.objects.size and self.nodes[self.objects.phrases[0].unit].role)
        ):
            merge(&self.subjects)
        if self.subjects.size > 1 and not statement.stance.negated and self.has_long_conjuncts(&self.subjects):
            merge(&self.subjects)
        if self.is_paired(verb.unit):
            merge(&self.subjects)
            merge(&self.objects)
        statement.stance.sureness *= self.sureness_of_form(verb)
        if status_of(&verb.stance) == ASSERTED and (
            is_misread(self.extents, self.verbs, verb, &self.objects)
            or has_doubtful_subject(self.extents, verb, &self.subjects, &self.objects)
        ):
            return False
        return self.is_complete(verb)

    cdef bint has_long_conjuncts(self, const Conjuncts* found) noexcept nogil:
        """In "the analysis of A and the test of B", where one ends is too doubtful to take them apart."""
        cdef const Phrase* phrase
        cdef int i
        for i in range(found.size):
            phrase = &found.phrases[i]
            if phrase.end > self.nodes[phrase.unit].end and not self.outline.cues.by_tag[phrase.head] & PROPER:
                return True
        return False

    cdef bint is_paired(self, int32_t verb) noexcept nogil:
        """Whether "respectively" follows, so that not every subject goes with every object."""
        cdef int32_t unit
        for unit in range(verb + 1, self.nodes[verb].high if self.subjects.size + self.objects.size > 2 else 0):
            if self.nodes[unit].kind == ADVERB_CHUNK and cues_of(self.outline, unit) & PAIRING:
                return True
        return False

    cdef float sureness_of_form(self, const Verb* verb) noexcept nogil:
        """A participle on its own leaves doubt about its voice, and about its subject unless that is next to it."""
        cdef const Node* node = &self.nodes[verb.unit]
        if not node.kind & (GERUND_VERB | PARTICIPLE_VERB) or verb.is_complement or node.marker >= 0:
            return 1
        if node.link == NO_LINK and node.kind == PARTICIPLE_VERB and verb.kind != FINITE_VERB and node.object < 0:
            return 0.3
        return unconfirmed() if node.link == ADV_LINK and node.governor < verb.unit and verb.passive else 1

    cdef bint is_complete(self, const Verb* verb) noexcept nogil:
        """Whether the fact in hand has the parts that its clause seems to have."""
        if verb.complement > verb.unit > self.nodes[verb.complement].opening:
            return False  # "The town, he said, has fallen" has no stretch that is the object.
        if verb.is_complement and (verb.kind == FINITE_VERB or self.subjects.size):
            return True
        if not self.subjects.size or self.extents.entity[verb.token] >= 0 or has_rival_noun(self.nodes, verb):
            return False
        cdef const Phrase* subject = &self.subjects.phrases[0]
        if self.nodes[subject.unit].kind == WH_CHUNK and not verb.stance.open:
            return False
        if subject.unit + 1 < verb.unit and self.nodes[subject.unit + 1].kind == BRACKET_CLOSES:
            return False
        if verb.understood >= 0 and self.outline.cues.by_tag[subject.head] & DETERMINER:
            return False  # "that observed in cells" says nothing of "that".
        if is_stranded(self.outline, verb.unit) and not verb.passive:
            return self.objects.size > 0 and self.nodes[self.objects.phrases[0].unit].link != OPEN_LINK
        if self.objects.size or self.statement.n_extras or is_existential(self.outline, verb.unit):
            return True
        if implied(self.outline.cues, verb.token, AS_VERB, THAT_CLAUSE, False) == SAID and not verb.passive:
            return False
        if (
            self.nodes[verb.unit].link == ADV_LINK and (verb.kind != FINITE_VERB or verb.passive)
            and not verb.stance.negated
        ):
            return False  # "when found"
        cdef int32_t next = unit_after(self.nodes, verb.unit, PARTICLE | ADVERB_CHUNK | QUOTE)
        return not is_a(self.nodes, next, NOMINAL | ADJECTIVE_CHUNK | BARE_PREPOSITION | INFINITIVE) and (
            verb.unit > subject.unit and self.nodes[verb.unit].link != NOUN_LINK
            and not is_a(self.nodes, next, FINITE_VERB)
        )

    cdef bint says_more_than_its_clause(self, const Verb* verb, const Verb* later) noexcept nogil:
        """Thus "agreed to buy" does. Of "managed to buy" and "has to buy", the status says it all."""
        if not later.kind & (INFINITIVE | GERUND_VERB | BARE_VERB):
            return False
        if verb.is_complement:
            return True
        return later.around.open and not verb.stance.open and not self.outline.cues.by_lemma[verb.token] & LIGHT

    cdef const Verb* sharing_object(self, const Verb* verb) noexcept nogil:
        """For "designs" in "designs and sells bicycles", the verb that has the object; or else the same."""
        cdef int32_t unit = verb.unit, next = unit_after(self.nodes, unit, COORDINATOR | PAUSE)
        if (
            self.outline.cues.by_lemma[verb.token] & (INTRANSITIVE | HELPING)
            or verb.passive
            or self.nodes[unit].object >= 0
        ):
            return verb
        while next > unit + 1 and self.nodes[next].link == CONJ_LINK and self.nodes[next].kind & VERBS:
            if self.nodes[next].object > next and self.nodes[next].head == self.nodes[next].start:
                return &self.verbs.rows[self.nodes[next].last_verb]
            unit, next = next, unit_after(self.nodes, next, COORDINATOR | PAUSE)
        return verb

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
                self.extents.add_conjuncts(&self.subjects, unit, verb.unit, WITH_CLAUSES | AS_SUBJECT, unconfirmed())
                return

    cdef void find_relation(self, const Verb* verb) noexcept nogil:
        """The verb as written, with any negation that touches it, and its particle."""
        cdef Statement* statement = &self.statement
        cdef const Node* node = &self.nodes[verb.unit]
        cdef const int32_t* cues = self.outline.cues.by_word
        cdef int32_t unit, start = verb.first if verb.conjoined or verb.resumes else node.start, end = verb.token + 1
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
            and cues_of(self.outline, unit) & LIKE_PARTICLE
            and (unit - 1 == verb or unit - 1 == self.nodes[verb].object)
            and not self.outline.classes.by_lemma[self.nodes[verb].head] & COPULA
            and (
                node.kind == ADVERB_CHUNK
                or not is_a(self.nodes, unit_after(self.nodes, unit, QUOTE), ~(STOP | PAUSE | PNP))
            )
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
        if node.object >= 0:
            self.extents.add_arguments(
                &self.objects, verb.unit, OBJ, verb.unit, how | (AFTER_VERB if verb.resumes else 0)
            )
        if self.objects.size and verb.passive:
            self.statement.stance.sureness *= unconfirmed()  # Few passives have an object.
        if not self.objects.size:
            self.extents.add_arguments(&self.objects, verb.unit, PRD, verb.unit, how)
        if not self.objects.size and verb.complement >= 0:
            self.take_clause(verb.complement, verb.unit)
        if not self.objects.size and not verb.passive and self.has_gap(verb.unit):
            self.extents.add_conjuncts(&self.objects, node.governor, verb.unit, 0, node.sureness)
        if self.objects.size:
            return
        unit = unit_after(self.nodes, verb.unit, PARTICLE | ADVERB_CHUNK | QUOTE)
        if (
            is_a(self.nodes, unit, PNP) and not cues_of(self.outline, unit) & (ATTRIBUTION | NEGATES | OPENS | DENIES)
            and (verb.passive or self.role_of(unit, verb.unit) != TIME_ROLE)
        ):
            self.take_phrase(unit, verb.unit, how)
        elif self.is_unclaimed(unit, verb.unit):
            self.extents.add_conjuncts(&self.objects, unit, verb.unit, how, unconfirmed())
        elif (
            is_a(self.nodes, unit, BARE_PREPOSITION)
            and is_a(self.nodes, unit_after(self.nodes, unit, 0), ADJECTIVE_CHUNK)
        ):
            self.take_preposition(unit)  # classed as severe
            self.extents.add_conjuncts(&self.objects, unit + 1, verb.unit, how, 1)
        elif (
            is_a(self.nodes, unit, BARE_PREPOSITION) and node.next_verb >= 0
            and self.nodes[node.next_verb].marker == unit
            and (cues_of(self.outline, unit) & (GOVERNED | DENIES | AGENT) == GOVERNED)
        ):
            self.take_clause(node.next_verb, verb.unit)  # voted against closing it

    cdef bint has_gap(self, int32_t verb) noexcept nogil:
        """Whether a relative clause has its noun for an object, as in "the firm she founded"."""
        cdef const Node* node = &self.nodes[verb]
        if node.link != REL_LINK or not node.has_own_subject or is_a(self.nodes, node.opener, PNP):
            return False
        if self.nodes[node.subject].kind == WH_CHUNK or not self.nodes[node.governor].kind & NOMINAL:
            return False
        cdef int32_t noun = self.nodes[node.governor].head
        if self.outline.cues.by_lemma[node.head] & INTRANSITIVE or self.extents.entity_type(noun) == DATE_ENTITY:
            return False
        if self.outline.cues.by_word[noun] & EMPTY_HEAD and node.marker < 0:
            return False  # the way she works
        return node.marker < 0 or self.nodes[node.marker].kind == WH_CHUNK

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
            while (
                start > node.low and self.extents.parent[start - 1] != verb
                and not self.nodes[start - 1].kind & (VERBS | STOP | QUOTE)
            ):
                start -= 1
        elif start == node.marker and self.nodes[start].kind == BARE_PREPOSITION:
            self.take_preposition(start)
            start += 1
        elif start == node.marker and cues_of(self.outline, start) & COMPLEMENTIZER and start != node.opening:
            self.statement.complementizer = self.nodes[start].start
            start += 1
        elif node.marker < 0 and self.nodes[verb + 1].kind == NOUN_CHUNK and self.nodes[verb + 1].owner < 0:
            if self.nodes[verb + 1].adverbial_of != verb:
                start = verb + 1  # The subject begins earlier than its relation shows.
        self.objects.size = 1
        self.objects.phrases[0] = self.extents.clause(
            clause, start, self.nodes[verb].opening if clause < verb else node.high
        )
        self.objects.phrases[0].sureness = node.sureness
        if clause < verb and node.marker < 0:
            take_in_quotation(self, verb)

    cdef void find_extras(self, const Verb* verb) noexcept nogil:
        cdef const Node* node
        cdef int32_t unit, role, covered = 0
        cdef Phrase phrase
        for unit in range(self.nodes[verb.unit].low, self.nodes[verb.unit].high):
            node = &self.nodes[unit]
            if node.start < covered or node.head == self.statement.particle or not self.depends_on(unit, verb.unit):
                continue
            role = self.role_of(unit, verb.unit)
            if role < 0 or is_within(node.head, &self.subjects) or is_within(node.head, &self.objects):
                continue
            if is_doubtful_extra(self.nodes, unit, verb.unit):
                continue
            if node.kind & VERBS:
                phrase = self.extents.clause(
                    unit, clause_start(self.nodes, unit),
                    self.nodes[verb.unit].opening if unit < verb.unit else node.high
                )
            else:
                phrase = self.extents.whole(unit, verb.unit, WITH_CONJUNCTS | (WITH_CLAUSES if node.kind == PNP else 0))
                phrase.start = min(phrase.start, node.start)
                if node.kind == PNP and unit > verb.unit and is_unfinished(self.nodes, &phrase):
                    continue
            if self.statement.n_extras < MOST_EXTRAS and phrase.start >= covered:
                self.statement.extras[self.statement.n_extras] = Extra(phrase.start, phrase.end, role)
                self.statement.n_extras, covered = self.statement.n_extras + 1, phrase.end

    cdef bint depends_on(self, int32_t unit, int32_t verb) noexcept nogil:
        cdef const Node* node = &self.nodes[unit]
        if verb == node.governor or verb == node.anchor or verb == node.adverbial_of or verb == node.owner:
            return not self.extents.continues_name(unit)
        if node.kind == PNP:
            return unit > node.low and self.extents.follows_name(unit, verb)
        return unit == verb + 1 and node.owner < 0 and self.extents.entity_type(node.head) == DATE_ENTITY

    cdef int32_t role_of(self, int32_t unit, int32_t verb) noexcept nogil:
        """What a unit tells of a verb that it depends on, or -1 if it is no extra."""
        cdef const Node* node = &self.nodes[unit]
        cdef const int32_t* tags = self.outline.classes.by_tag
        cdef bint is_joined  # as a second sentence is
        cdef int32_t role = number_at(self.functions, node.function_row) if node.adverbial_of == verb else OTHER_ROLE
        if node.kind & VERBS:
            if node.link == COMP_LINK or node.link == OPEN_LINK:
                is_joined = node.kind == FINITE_VERB and node.marker < 0 and not takes_clause(self.outline, verb, unit)
                return -1 if is_joined else COMPLEMENT_ROLE
            if node.link != ADV_LINK:
                return -1
            if (
                node.marker < 0 and node.kind == GERUND_VERB and unit > verb
                and not is_a(self.nodes, node.opener, PAUSE)
            ):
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
        if (tags[node.head] | tags[min(node.noun_start, node.head)]) & (WH_PRONOUN | WH_ADVERB):
            return -1
        if unit > verb + 2 and cues_of(self.outline, unit - 1) & (NEGATES | HEDGE) and self.nodes[unit - 1].kind != PNP:
            return -1  # in Paris, but not in Rome
        if node.kind & NOMINAL:
            return TIME_ROLE if self.extents.entity_type(node.head) == DATE_ENTITY else role
        if node.kind != ADVERB_CHUNK or unit < verb and role != TIME_ROLE:
            return -1
        return role if role != OTHER_ROLE or not self.objects.size else -1


cdef int32_t next_statement(const Node* nodes, int32_t verb) noexcept nogil:
    """Where a clause with a subject of its own is joined to a verb's, or else the end of the sentence."""
    cdef int32_t other = nodes[verb].next_verb
    while other >= 0:
        if nodes[other].link == CONJ_LINK and nodes[other].governor == verb and nodes[other].kind == FINITE_VERB:
            return max(nodes[other].opener, verb + 1)
        other = nodes[other].next_verb
    return nodes[verb].high


cdef void take_in_quotation(Parts parts, int32_t verb) noexcept nogil:
    """In "..., she said", all that comes before is what she said."""
    cdef const Node* nodes = parts.nodes
    cdef Phrase* said = &parts.objects.phrases[0]
    cdef int32_t first = said.unit, last = nodes[verb].opening - 1
    if last <= first or not nodes[last].kind & (PAUSE | QUOTE):
        return
    while last > first and nodes[last].kind & (PAUSE | QUOTE):
        last -= 1
    while first > nodes[verb].low and nodes[first - 1].quoted and nodes[first - 1].kind != QUOTE:
        first -= 1
    said.start, said.end = min(said.start, nodes[first].start), max(said.end, nodes[last].end)
    parts.extents.tidy(said)


cdef void complete_object(Parts parts, const Verb* verb) noexcept nogil:
    """Give the object what it would be wrong without."""
    cdef const Node* nodes = parts.nodes
    cdef Conjuncts* objects = &parts.objects
    if not objects.size or objects.phrases[0].unit < verb.unit or nodes[objects.phrases[0].unit].kind & VERBS:
        return
    cdef Phrase* first = &objects.phrases[0]
    cdef Phrase* last = &objects.phrases[objects.size - 1]
    cdef int32_t clause = nodes[verb.unit].next_verb
    cdef const int32_t* cues = parts.outline.cues.by_word
    if first.start < first.head and cues[first.start] & cues[first.start - 1] & NEUTRAL:
        first.start += 1  # is not [just the main event]
    if clause > last.unit and nodes[clause].start == last.end and continues_object(parts, verb, clause):
        last.end = parts.extents.clause(clause, clause, nodes[clause].high).end
    elif clause > last.unit and nodes[clause].link == REL_LINK and nodes[clause].marker >= 0:
        if nodes[nodes[clause].marker].start == last.end and nodes[clause].governor == last.unit and not (
            (parts.outline.cues.by_tag[last.start] | parts.outline.cues.by_tag[last.head]) & (PROPER | NUMBER)
        ):
            last.end = parts.extents.clause(clause, clause, nodes[clause].high).end  # had signs that fit the disease
    if nodes[first.unit].role != PRD or nodes[first.unit].owner != verb.unit:
        return
    if first.unit == verb.unit + 2 and nodes[verb.unit + 1].kind == NOUN_CHUNK and nodes[verb.unit + 1].owner < 0:
        first.start = nodes[verb.unit + 1].start  # is age dependent
    if objects.size > 2 or objects.size == 2 and not kinds_between(nodes, first.unit, last.unit) & COORDINATOR and (
        first.unit != last.unit
    ):
        merge(objects)  # The signs are a, b and c, and not any one of them.


cdef bint continues_object(Parts parts, const Verb* verb, int32_t clause) noexcept nogil:
    """Whether the verb right after an object belongs to it: "stops seeds being traded", "found 2% had it"."""
    cdef const Node* node = &parts.nodes[clause]
    cdef const Phrase* last = &parts.objects.phrases[parts.objects.size - 1]
    if node.marker >= 0:
        return False
    if node.link == NOUN_LINK and node.kind & (GERUND_VERB | PARTICIPLE_VERB):
        return node.governor > verb.unit and not parts.outline.cues.by_tag[last.head] & PROPER
    if node.kind == FINITE_VERB and parts.nodes[verb.unit].link == NO_LINK and parts.nodes[verb.unit].marker < 0:
        if takes_clause(parts.outline, verb.unit, clause):
            return True
    return node.subject == last.unit and node.link == NO_LINK


cdef inline bint is_within(int32_t token, const Conjuncts* found) noexcept nogil:
    return found.size > 0 and found.phrases[0].start <= token < found.phrases[found.size - 1].end
