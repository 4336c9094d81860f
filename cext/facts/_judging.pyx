"""Whether each clause holds, and whose it is, found by walking down from the verbs that govern it.

What a governor implies comes from the language profile. One that is not listed leaves its clause open.
"""

cimport cython
from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, Cells, number_at
from mbsp.kernels.cascade._classes cimport LGS, OPENING_QUOTE, QUOTATION_MARK, SBJ, WH_ADVERB
from mbsp.kernels.cascade._units cimport (
    ADVERB_CHUNK, BARE_PREPOSITION, BARE_VERB, BRACKET_OPENS, COORDINATOR, FINITE_VERB, GERUND_VERB, INFINITIVE,
    OTHER_UNIT, PARTICIPLE_VERB, PAUSE, PNP, QUOTE, STOP, SUBORDINATOR, VERBS, WH_CHUNK,
)
from mbsp.kernels.facts._cues cimport (
    AGENT, ALTERNATIVE, ANTICIPATION, AS_VERB, ATTRIBUTION, BARE_CLAUSE, CONDITION, CONTRAST, DEFINITE, DENIED,
    DENIES, DETERMINER, FORESTALLING, FUTURE, GIVEN, HEARSAY, HEDGE, HOLDS, ING_CLAUSE, MODAL, NEAR_MISS, NEGATES,
    NEGATIVE_DETERMINER, NEGATIVE_PRONOUN, NO, NUMBER, OBJECT_CONTROL, OPEN, OPENS, PAST, PROPER, QUESTION_MARK, SAID,
    SUBJECT_CONTROL, THAT_CLAUSE, TO_CLAUSE, UNLISTED, implied,
)
from mbsp.kernels.facts._expecting cimport amend_link, clause_kind, governor_kind, takes_clause
from mbsp.kernels.facts._outline cimport (
    ADV_LINK, COMP_LINK, CONJ_LINK, NOMINAL, NO_LINK, OPEN_LINK, REL_LINK, SUBJ_LINK, Node, Outline, clause_start,
    cues_of, is_a, is_existential, kinds_between, role_at, unit_after, unit_at, unit_before,
)
from mbsp.kernels.facts._verbs cimport Stance, Verb, Verbs, nearest_cue, status_of

cdef enum:
    MOST_STEPS = 8  # from a phrase up to its verb
    LONGEST_QUOTATION = 400  # in tokens, beyond the sentence that opens it


cdef inline Stance plain() noexcept nogil:
    return Stance(False, False, False, False, -1, -1, -1, 1)


@cython.final
cdef class Judge:
    def __init__(self, Block block not None):
        self.outline, self.verbs = block.shared(Outline), block.shared(Verbs)

    cdef int run(self) except -1 nogil:
        """Call this once the outline has its links."""
        cdef int32_t row, low = -1
        self.verbs.update()
        self.nodes = self.outline.nodes
        for row in range(self.verbs.size):
            if self.nodes[self.verbs.rows[row].unit].low != low:
                low = self.nodes[self.verbs.rows[row].unit].low
                self.survey(low, self.nodes[low].high)
            self.judged(row)
        return 0

    cdef void survey(self, int32_t low, int32_t high) noexcept nogil:
        cdef Node* node
        cdef int32_t unit, cues
        self.is_question = self.opens_with_condition = False
        self.attribution = self.speaker = -1
        self.mark_quotations(low, high)
        for unit in range(low, high):
            node, cues = &self.nodes[unit], cues_of(self.outline, unit)
            self.is_question |= cues & QUESTION_MARK != 0
            if node.kind & VERBS:
                amend_link(self.outline, unit)
                self.tell_governor(unit)
            elif cues & ATTRIBUTION and node.kind == PNP:
                self.attribution = unit
        for unit in range(low, high):
            node = &self.nodes[unit]
            if (
                cues_of(self.outline, unit) & CONDITION
                and not cues_of(self.outline, unit_after(self.nodes, unit, 0)) & CONDITION
            ):
                self.note_condition(unit)
            elif node.kind == FINITE_VERB and is_lone_speaker(self.outline, &self.verbs.rows[node.last_verb]):
                self.speaker = unit

    cdef void mark_quotations(self, int32_t low, int32_t high) noexcept nogil:
        """A quotation may have begun in an earlier sentence, or go on in the next."""
        cdef int32_t unit, token, earlier
        cdef bint inside = self.nodes[low].quoted, is_first = True
        for unit in range(low, high):
            self.nodes[unit].quoted = inside
            for token in range(self.nodes[unit].start, self.nodes[unit].end):
                if self.outline.classes.by_tag[token] & QUOTATION_MARK:
                    inside = self.outline.classes.by_word[token] & OPENING_QUOTE
                    for earlier in range(low, unit if is_first and not inside else low):
                        self.nodes[earlier].quoted = True
                    is_first = False
        if inside and not is_first:
            for unit in range(high, closing_sentence(self.outline, high)):
                self.nodes[unit].quoted = True

    cdef void tell_governor(self, int32_t unit) noexcept nogil:
        """Let a verb know of the clause that completes it, or that is an alternative to it."""
        cdef const Node* node = &self.nodes[unit]
        if not is_a(self.nodes, node.governor, VERBS):
            return
        cdef Verb* above = &self.verbs.rows[governing_verb(self.verbs, node, &self.verbs.rows[node.first_verb])]
        if node.link == CONJ_LINK and cues_of(self.outline, node.opener) & (ALTERNATIVE | NEGATES) == ALTERNATIVE:
            above.cues |= ALTERNATIVE
        elif (node.link == COMP_LINK or node.link == OPEN_LINK) and above.complement < 0:
            above.complement = unit

    cdef void note_condition(self, int32_t marker) noexcept nogil:
        """Find the main clause of a condition. That of "asked if it rained" is not in doubt."""
        cdef int32_t unit, main = self.nodes[marker].previous_verb
        self.opens_with_condition |= main < 0
        for unit in range(marker + 1, self.nodes[marker].high):
            if self.nodes[unit].marker == marker and self.nodes[unit].link != NO_LINK:
                main = self.nodes[unit].governor if self.nodes[unit].link == ADV_LINK else -1
                break
        for _ in range(MOST_STEPS):
            if not is_a(self.nodes, main, VERBS):
                return
            self.verbs.rows[self.nodes[main].first_verb].conditional = True
            if self.nodes[main].has_own_subject and self.nodes[main].link != REL_LINK:
                return
            main = self.nodes[main].governor

    cdef Verb* judged(self, int32_t row) noexcept nogil:
        """The verb with its stance; or NULL if links lead from it back to itself."""
        cdef Verb* verb = &self.verbs.rows[row]
        if verb.judging:
            return NULL
        if not verb.judged:
            verb.judging, verb.around = True, plain()
            self.place(verb)
            self.add_own_cues(verb)
            verb.judging, verb.judged = False, True
        return verb

    cdef void place(self, Verb* verb) noexcept nogil:
        cdef const Node* node = &self.nodes[verb.unit]
        cdef int32_t row = verb - self.verbs.rows, cues = cues_of(self.outline, node.marker)
        cdef Verb* governor
        if row > node.first_verb:
            governor = self.judged(row - 1)
        elif is_a(self.nodes, node.governor, VERBS):
            governor = self.judged(governing_verb(self.verbs, node, verb))
        else:
            governor = NULL
        if row == node.first_verb and node.subject >= 0:
            verb.subject_of = verb.unit
        if verb.resumes:
            verb.understood = node.governor
            self.place_at_top(verb)
        elif governor != NULL and (verb.conjoined or row == node.first_verb and node.link == CONJ_LINK):
            self.place_beside(verb, governor)
        elif governor != NULL:
            self.place_under_verb(verb, governor)
        elif row > node.first_verb or is_a(self.nodes, node.governor, VERBS):
            verb.around.open = True
        elif node.link != NO_LINK and node.link != CONJ_LINK:
            self.place_under_phrase(verb, node.governor)
        else:
            self.place_at_top(verb)
        if row == node.first_verb:
            verb.around.sureness *= node.sureness
            if node.quoted and node.has_own_subject and self.nodes[node.opening].quoted and not verb.around.reported:
                verb.around.reported = True
                if governor != NULL and not self.nodes[governor.unit].quoted:
                    verb.around.source, verb.around.cue = self.who(governor), governor.token
            verb.around.supposed |= verb.conditional or cues & CONDITION != 0
            verb.around.open |= verb.around.supposed or cues & OPENS != 0
            if verb.conditional or cues & (CONDITION | OPENS):
                verb.around.cue = nearest_cue(self.outline, verb, CONDITION | cues & OPENS)
            if (cues | cues_of(self.outline, node.opener)) & DENIES:
                verb.around.negated, verb.around.negator = True, nearest_cue(self.outline, verb, DENIES)

    cdef void place_at_top(self, Verb* verb) noexcept nogil:
        cdef const Node* node = &self.nodes[verb.unit]
        cdef Stance* around = &verb.around
        cdef Verb* speaker
        around.supposed = self.opens_with_condition
        around.open = self.is_question or verb.kind == INFINITIVE or verb.kind != FINITE_VERB and node.subject < 0 or (
            node.marker >= 0 and not verb.resumes and not cues_of(self.outline, node.marker) & HOLDS
        )
        if self.is_question or around.supposed:
            around.cue = nearest_cue(self.outline, verb, QUESTION_MARK | CONDITION)
        if self.attribution >= 0:
            around.reported, around.source, around.cue = True, self.attribution, self.nodes[self.attribution].start
        elif self.speaker >= 0 and self.speaker != verb.unit:
            speaker = self.judged(self.nodes[self.speaker].last_verb)
            around.reported, around.source = True, -1 if speaker == NULL else self.who(speaker)
            around.cue = self.nodes[self.speaker].head

    cdef void place_beside(self, Verb* verb, const Verb* first) noexcept nogil:
        """A conjunct without a tense of its own also shares the auxiliaries of the first."""
        cdef bint shares = verb.kind != FINITE_VERB or verb.conjoined and verb.first == verb.token
        verb.around, verb.is_complement = first.around, first.is_complement
        if verb.subject_of < 0:
            verb.subject_of, verb.understood = first.subject_of, first.understood
        if verb.kind == PARTICIPLE_VERB and not verb.conjoined:
            verb.passive = first.passive
        if not self.nodes[verb.unit].has_own_subject or verb.conjoined:
            verb.cues |= first.cues & (HEARSAY | HEDGE)
            verb.inverted |= first.inverted
            if (
                shares
                or first.cues & MODAL and not self.outline.cues.by_tag[verb.first] & PAST and verb.first == verb.token
            ):
                verb.cues |= first.cues & MODAL
            if verb.cues & ALTERNATIVE and verb.first == verb.token:
                shares = True  # never calls or writes
            if shares and first.cues & NEGATES and not verb.cues & CONTRAST:
                verb.cues |= NEGATES if verb.cues & ALTERNATIVE or not verb.conjoined and not is_a(
                    self.nodes, self.nodes[verb.unit].opener, COORDINATOR
                ) else HEDGE

    cdef void place_under_verb(self, Verb* verb, Verb* governor) noexcept nogil:
        cdef const Node* node = &self.nodes[verb.unit]
        cdef const Node* above = &self.nodes[governor.unit]
        cdef bint chained = governor.unit == verb.unit
        cdef int32_t cues = cues_of(self.outline, node.marker)
        cdef int clause, outcome
        if chained:
            clause = TO_CLAUSE if verb.kind == INFINITIVE else ING_CLAUSE if verb.kind == GERUND_VERB else BARE_CLAUSE
        elif node.link == COMP_LINK or node.link == OPEN_LINK:
            clause = THAT_CLAUSE if verb.kind == FINITE_VERB else clause_kind(self.outline, verb.unit, governor.unit)
        else:
            self.place_as_adjunct(verb, governor)
            return
        outcome = implied(self.outline.cues, governor.token, AS_VERB, clause, governor.stance.negated)
        if outcome == UNLISTED and verb.kind == FINITE_VERB and verb.unit < governor.unit and node.marker < 0:
            if above.object >= 0 or above.predicate >= 0 or verb.complement == governor.unit:
                self.place_at_top(verb)  # Two sentences are joined by a comma.
                return
            outcome = SAID
        verb.is_complement, verb.around = True, under(&governor.stance, governor.token, outcome, self.who(governor))
        if not chained and cues_of(self.outline, node.opener) & OPENS:
            verb.around.open = True
        if verb.subject_of >= 0 or verb.kind == FINITE_VERB and not chained:
            return
        if not chained and above.object >= 0 and not self.outline.cues.by_lemma[governor.token] & SUBJECT_CONTROL and (
            node.marker < 0 or cues & OBJECT_CONTROL or not is_a(self.nodes, node.marker, BARE_PREPOSITION)
        ):
            verb.understood = above.object
        else:
            verb.subject_of, verb.understood = governor.subject_of, governor.understood

    cdef void place_as_adjunct(self, Verb* verb, const Verb* governor) noexcept nogil:
        cdef const Node* node = &self.nodes[verb.unit]
        cdef int32_t cues = cues_of(self.outline, node.marker)
        cdef Stance* around = &verb.around
        cdef bint follows_closely = governor.unit < verb.unit and not (
            kinds_between(self.nodes, governor.unit, clause_start(self.nodes, verb.unit)) & PAUSE
        )
        verb.around = governor.stance
        around.negated = False
        if verb.kind == FINITE_VERB and self.outline.cues.by_tag[verb.first] & PAST:
            around.open = around.supposed  # "will close because sales fell"
        if node.link == SUBJ_LINK or verb.kind & (INFINITIVE | BARE_VERB):
            around.open |= not (cues | cues_of(self.outline, node.opener)) & DENIES
        elif node.marker >= 0 and not cues & (HOLDS | DENIES):
            around.open = True
        elif node.marker >= 0 and self.outline.classes.by_tag[self.nodes[node.marker].head] & WH_ADVERB and not (
            (self.outline.cues.by_tag[verb.first] | self.outline.cues.by_tag[governor.first]) & PAST
        ):
            around.open = True  # "when it rains" does not say that it does.
        elif governor.stance.negated and follows_closely and (verb.kind != FINITE_VERB or cues & ANTICIPATION):
            around.open = True  # "did not win by cheating"
        elif cues & ANTICIPATION and self.outline.cues.by_lemma[governor.token] & FORESTALLING:
            around.open = True
        if verb.subject_of >= 0 or verb.kind == FINITE_VERB or node.link == SUBJ_LINK:
            return
        if cues & OBJECT_CONTROL and not cues & (HOLDS | DENIES) and self.nodes[governor.unit].object >= 0:
            verb.understood = self.nodes[governor.unit].object
        elif verb.passive or not governor.passive or not (cues & AGENT or node.marker < 0 and follows_closely):
            verb.subject_of, verb.understood = governor.subject_of, governor.understood

    cdef void place_under_phrase(self, Verb* verb, int32_t phrase) noexcept nogil:
        """A clause under a noun or an adjective."""
        cdef const Node* node = &self.nodes[verb.unit]
        cdef int32_t start = clause_start(self.nodes, verb.unit)
        cdef bint restrictive = not kinds_between(self.nodes, phrase, start) & (PAUSE | STOP | BRACKET_OPENS)
        cdef bint is_noun = self.nodes[phrase].kind & NOMINAL != 0
        cdef Verb* host = self.host_of(phrase)
        cdef bint in_predicate = (
            host != NULL and self.nodes[phrase].owner == host.unit and self.nodes[phrase].role != SBJ
        )
        cdef int outcome
        cdef Stance stance
        if takes_clause(self.outline, phrase, verb.unit):
            stance = host.stance if in_predicate else self.taken_for_granted(phrase, True)
            stance.negated |= self.is_negative(phrase)
            outcome = implied(self.outline.cues, self.nodes[phrase].head, governor_kind(self.outline, phrase),
                              clause_kind(self.outline, verb.unit, phrase), stance.negated)
            verb.is_complement = True
            verb.around = under(
                &stance, self.nodes[phrase].head, outcome, self.who(host) if in_predicate and not is_noun else -1
            )
            if in_predicate and verb.subject_of < 0 and verb.kind != FINITE_VERB:
                verb.subject_of, verb.understood = host.subject_of, host.understood
            return
        verb.around = self.taken_for_granted(phrase, restrictive)
        if restrictive and verb.kind == FINITE_VERB and is_generic(self.outline, phrase, verb):
            verb.around.open = True
        if (
            not is_noun
            or verb.kind & (INFINITIVE | BARE_VERB)
            or is_a(self.nodes, node.marker, BARE_PREPOSITION | SUBORDINATOR)
            and not (node.link == REL_LINK and verb.kind == FINITE_VERB)
        ):
            verb.around.open = True
        if verb.subject_of < 0 and is_noun and not is_a(self.nodes, node.marker, BARE_PREPOSITION) and (
            verb.kind != INFINITIVE or node.link == REL_LINK and (node.object >= 0 or verb.passive)
        ):
            verb.understood = phrase

    cdef Stance implied_by(self, const Verb* governor, int clause) noexcept nogil:
        cdef int outcome = implied(self.outline.cues, governor.token, AS_VERB, clause, governor.stance.negated)
        return under(&governor.stance, governor.token, outcome, self.who(governor))

    cdef Verb* host_of(self, int32_t phrase) noexcept nogil:
        """The verb of the clause that a phrase is in, or NULL."""
        cdef const Node* node
        for _ in range(MOST_STEPS):
            node = &self.nodes[phrase]
            if node.kind & VERBS:
                return self.judged(node.last_verb)
            phrase = node.owner if node.owner >= 0 else node.anchor if node.anchor >= 0 else node.governor
            if phrase < 0:
                break
        return NULL

    cdef Stance taken_for_granted(self, int32_t phrase, bint restrictive) noexcept nogil:
        """The stance of what is said of a noun in passing. "a car that flies" need not exist."""
        cdef const Node* node = &self.nodes[phrase]
        cdef const Verb* host = self.host_of(phrase)
        cdef Stance stance = plain()
        cdef bint definite = self.outline.cues.by_word[node.noun_start] & DEFINITE or (
            self.outline.cues.by_tag[node.head] & PROPER
        )
        if restrictive and host != NULL:
            stance.reported, stance.source = host.around.reported, host.around.source
            stance.open = not definite and (host.stance.open or host.stance.negated)
        stance.open |= restrictive and self.is_negative(phrase)
        if node.quoted and not stance.reported and host != NULL:
            stance.reported, stance.source = host.around.reported, host.around.source
        return stance

    cdef void add_own_cues(self, Verb* verb) noexcept nogil:
        cdef const Node* node = &self.nodes[verb.unit]
        cdef Stance* stance = &verb.stance
        cdef bint is_first = verb == &self.verbs.rows[node.first_verb] or verb.conjoined
        cdef bint is_last = verb == &self.verbs.rows[node.last_verb]
        cdef bint negated = verb.cues & (NEGATES | NEAR_MISS) != 0
        cdef int32_t subject = self.nodes[verb.subject_of].subject if verb.subject_of >= 0 else -1
        verb.stance = verb.around
        if is_first and (node.has_own_subject or node.link == CONJ_LINK) and self.is_negative(subject):
            stance.open |= negated and not cues_of(self.outline, subject) & NEGATES  # Nobody did not come.
            negated = True
        if is_last and is_existential(self.outline, verb.unit):
            negated |= self.is_negative(unit_after(self.nodes, verb.unit, ADVERB_CHUNK))
        if is_last and (self.is_negative(node.object) or self.is_negative(node.predicate)):
            negated = True
        stance.open |= verb.cues & (MODAL | HEDGE) != 0 or verb.inverted and not negated
        stance.open |= verb.cues & NEAR_MISS and verb.cues & NEGATES
        stance.reported |= verb.cues & HEARSAY != 0
        stance.negated ^= negated
        if verb.cues & (MODAL | HEDGE) or verb.cues & HEARSAY and not stance.open:
            stance.cue = nearest_cue(
                self.outline, verb, MODAL | HEDGE | FUTURE if verb.cues & (MODAL | HEDGE) else HEARSAY
            )
        if negated:
            stance.negator = nearest_cue(
                self.outline, verb, NEGATES | NEAR_MISS | NEGATIVE_DETERMINER | NEGATIVE_PRONOUN
            )
        stance.open |= verb.cues & ALTERNATIVE != 0 and not stance.negated

    cdef bint is_negative(self, int32_t phrase) noexcept nogil:
        """Whether a noun phrase starts with a word like "no", or follows "neither"."""
        if phrase < 0:
            return False
        cdef int32_t before = unit_before(self.nodes, phrase, 0)
        cdef int32_t cues = self.outline.cues.by_word[self.nodes[phrase].noun_start]
        if is_a(self.nodes, before, COORDINATOR | OTHER_UNIT):
            cues |= cues_of(self.outline, before) & NEGATIVE_DETERMINER
            if self.nodes[phrase].role == SBJ and self.nodes[before].previous_verb < 0:
                cues |= cues_of(self.outline, before) & NEGATES
        return cues & (NEGATIVE_DETERMINER | NEGATIVE_PRONOUN | (NEGATES if self.nodes[phrase].role == SBJ else 0)) != 0

    cdef int32_t who(self, const Verb* verb) noexcept nogil:
        """The unit of the one who does what a verb says, or -1."""
        cdef const Node* node = &self.nodes[verb.unit]
        cdef int32_t row, unit = verb.understood
        if verb.passive:
            for row in range(node.first_relation, node.end_relation):
                if number_at(self.outline.classes.relation_types, row) == LGS and role_at(self.outline, row):
                    return unit_at(self.outline, self.outline.block.relations.argument.values[row])
            return -1
        if verb.subject_of >= 0:
            unit = self.nodes[verb.subject_of].subject
        elif unit < 0 and verb.complement < verb.unit:
            unit = node.object  # "..., said the mayor"
        return self.nodes[unit].anchor if is_a(self.nodes, unit, WH_CHUNK) else unit


cdef int32_t closing_sentence(Outline outline, int32_t first) noexcept nogil:
    """The first unit of the sentence that closes a quotation which is open at the unit `first`, or -1."""
    cdef const Cells* offsets = &outline.block.tokens.start
    cdef int32_t unit, token
    for unit in range(first, outline.size):
        for token in range(outline.nodes[unit].start, outline.nodes[unit].end):
            if token - outline.nodes[first].start > LONGEST_QUOTATION:
                return -1
            if offsets.present and offsets.values[token] < offsets.values[token - 1]:
                return -1  # Another document begins.
            if outline.classes.by_tag[token] & QUOTATION_MARK:
                return -1 if outline.classes.by_word[token] & OPENING_QUOTE else outline.nodes[unit].low
    return -1


cdef Stance under(const Stance* governor, int32_t token, int outcome, int32_t speaker) noexcept nogil:
    cdef Stance stance = governor[0]
    stance.negated = outcome == NO or outcome == DENIED
    if outcome == GIVEN:
        stance.open = governor.supposed
    elif outcome == SAID or outcome == DENIED:
        stance.reported, stance.source = True, speaker
    elif outcome == OPEN or outcome == UNLISTED:
        stance.open = True
    stance.negator = token if stance.negated else -1
    if (
        status_of(&stance) != status_of(governor) and (stance.open or stance.reported)
        or outcome == SAID and not stance.open
    ):
        stance.cue = token
    return stance


cdef int32_t governing_verb(Verbs verbs, const Node* node, const Verb* verb) noexcept nogil:
    """Which main verb of its governor's chunk a clause is linked to. A conjunct has the form of its mate."""
    cdef const Node* above = &verbs.outline.nodes[node.governor]
    if node.link == CONJ_LINK and verb.kind & (FINITE_VERB | PARTICIPLE_VERB) and not (
        verb.kind == PARTICIPLE_VERB and verbs.rows[above.last_verb].passive
    ):
        return above.first_verb
    return (
        above.first_verb if node.link == ADV_LINK and (verb.unit < node.governor or verb.kind == FINITE_VERB)
        else above.last_verb
    )


cdef bint is_generic(Outline outline, int32_t phrase, const Verb* verb) noexcept nogil:
    """Whether a clause only picks out a kind. "Women who smoke are at risk" does not say that women smoke."""
    cdef const Node* node = &outline.nodes[phrase]
    cdef const int32_t* tags = outline.cues.by_tag
    return node.role == SBJ and not (
        tags[verb.first] & PAST or tags[node.head] & PROPER or tags[node.start] & (DETERMINER | NUMBER)
    )


cdef bint is_lone_speaker(Outline outline, const Verb* verb) noexcept nogil:
    """Whether this is "said" in "..., he said." and yet has no clause."""
    cdef const Node* node = &outline.nodes[verb.unit]
    cdef int32_t before = unit_before(outline.nodes, node.opening, 0)
    return (
        verb.complement < 0 and node.marker < 0 and node.link != CONJ_LINK and node.link != REL_LINK
        and is_a(outline.nodes, before, PAUSE | QUOTE) and (node.has_own_subject or node.subject < 0)
        and implied(outline.cues, verb.token, AS_VERB, THAT_CLAUSE, False) == SAID
    )
