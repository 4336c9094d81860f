"""How far each phrase and clause reaches, and the conjuncts that it consists of."""

cimport cython
from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, fill, floats, number_at, refresh
from mbsp.kernels.cascade._classes cimport (
    CLOSING_BRACKET, COMMA, CONJUNCTION, EXISTENTIAL, OPENING_BRACKET, OPENING_QUOTE, POSSESSIVE_ENDING,
    QUOTATION_MARK, SBJ, STRONG_BREAK, WEAK_BREAK, WH_PRONOUN,
)
from mbsp.kernels.cascade._units cimport (
    ADJECTIVE_CHUNK, ADVERB_CHUNK, BARE_PREPOSITION, BRACKET_CLOSES, BRACKET_OPENS, COORDINATOR, FINITE_VERB,
    GERUND_VERB, NOUN_CHUNK, PARTICIPLE_VERB, PARTICLE, PAUSE, PNP, STOP, VERBS, WH_CHUNK, unit_of_chunk,
)
from mbsp.kernels.facts._cues cimport (
    ALTERNATIVE, ATTRIBUTION, DETERMINER, EMPTY_HEAD, HEARSAY, HEDGE, LIKE_PARTICLE, NAME_SUFFIX, NEGATES, NUMBER,
    PARTITIVE, PROPER,
)
from mbsp.kernels.facts._outline cimport (
    APPOS_LINK, CONJ_LINK, MARKER, NOMINAL, REL_LINK, Node, Outline, clause_start, cues_of, is_a, is_conjunct,
    kinds_between, last_joint, role_at, unit_after, unit_before,
)

cdef enum:
    MOST_STEPS = 8  # from a unit up to the phrase that it is part of
    CONTENT = NOMINAL | ADJECTIVE_CHUNK | VERBS
    BREAKS = PAUSE | STOP | BRACKET_OPENS | BRACKET_CLOSES
    LOOSE_ENDS = WEAK_BREAK | STRONG_BREAK | CONJUNCTION


@cython.final
cdef class Extents:
    def __init__(self, Block block not None):
        self.block, self.outline, self.store = block, block.shared(Outline), block.scratch()
        types = block.language.numbered(["PERSON", "LOC", "DATE"])
        self.entity_types = block.lookup(&block.entities.type, types, OTHER_ENTITY)

    cdef int update(self) except -1 nogil:
        """Call this once the outline has its links."""
        cdef Py_ssize_t n = self.outline.size, row, token
        cdef int32_t unit, parent
        self.nodes, self.parent = self.outline.nodes, fill(self.store, 2 * n + self.block.n_tokens, -1)
        self.reach, self.entity = self.parent + n, self.parent + 2 * n
        refresh(self.entity_types)
        for row in range(self.block.entities.start.size if self.block.entities.type.present else 0):
            for token in range(self.block.entities.start.values[row], self.block.entities.end.values[row]):
                self.entity[token] = row
        for unit in range(n):
            if unit > self.nodes[unit].low + 1 and self.nodes[unit - 1].kind == PAUSE:
                self.join_across_comma(unit)
        for unit in range(n):
            self.parent[unit], self.reach[unit] = parent_of(self.nodes, unit), unit
            if self.continues_name(unit) and self.parent[unit] < unit:
                self.parent[unit] = unit - 1
        for unit in range(n - 1, -1, -1):
            parent = self.parent[unit]
            if 0 <= parent < unit:
                self.reach[parent] = max(self.reach[parent], self.reach[unit])
        return 0

    cdef void join_across_comma(self, int32_t unit) noexcept nogil:
        """Make one entity of "Acme, Inc." and of "Tuesday, 4 June", where they were taken for two."""
        cdef const Node* node = &self.nodes[unit]
        cdef int32_t token, earlier = self.entity[node.start - 2], end = node.start
        if self.outline.cues.by_word[node.start] & NAME_SUFFIX:
            end += 1
        elif self.entity_type(node.start - 2) == DATE_ENTITY and node.kind == NOUN_CHUNK and node.owner < 0:
            if self.entity_type(node.start) == self.entity_type(node.head) == DATE_ENTITY and node.link != CONJ_LINK:
                end = node.end
        for token in range(node.start - 1, end if earlier >= 0 and end > node.start else 0):
            self.entity[token] = earlier

    cdef int entity_type(self, int32_t token) noexcept nogil:
        return number_at(self.entity_types, self.entity[token]) if self.entity[token] >= 0 else NO_ENTITY

    cdef bint continues_name(self, int32_t unit) noexcept nogil:
        """Whether a unit starts within a name, a date or an amount."""
        cdef int32_t token = self.nodes[unit].start
        if unit == self.nodes[unit].low or (self.nodes[unit].kind | self.nodes[unit - 1].kind) & VERBS:
            return False
        return self.entity[token] >= 0 and self.entity[token] == self.entity[token - 1]

    cdef Phrase whole(self, int32_t unit, int32_t verb, int how) noexcept nogil:
        """A unit's noun with all that follows and belongs to it, short of the verb that it is an argument of."""
        cdef const Node* nodes = self.nodes
        cdef int32_t stop = clause_start(nodes, verb) if unit < clause_start(nodes, verb) else verb
        cdef int32_t last = unit, next = unit + 1, head = nodes[unit].head, passed = unit, joined
        if unit >= stop:
            stop = nodes[unit].high
        while self.continues_name(unit) or is_owned(self.outline, unit):
            unit -= 1
        while next < stop:
            if next == last + 1 and self.continues_name(next):
                last = passed = next
            elif nodes[next].kind == BRACKET_OPENS and next == passed + 1:
                next = passed = bracket_end(nodes, next, stop)
            elif nodes[next].kind & CONTENT:
                joined = self.joined_to(unit, passed, next, verb, how)
                if not next <= joined < stop:
                    break
                last = passed = next = joined
            next += 1
        cdef Phrase phrase = Phrase(nodes[unit].noun_start, nodes[last].end, head, unit, 1, False)
        if unit == verb + 2 and nodes[unit - 1].kind == ADVERB_CHUNK and nodes[unit].kind == NOUN_CHUNK and (
            self.outline.cues.by_tag[head] & DETERMINER or self.outline.cues.by_tag[phrase.start] & NUMBER
        ) and not cues_of(self.outline, unit - 1) & (NEGATES | HEDGE | HEARSAY | LIKE_PARTICLE):
            phrase.start = nodes[unit - 1].start  # nearly all
        self.tidy(&phrase)
        return phrase

    cdef int32_t joined_to(self, int32_t first, int32_t last, int32_t next, int32_t verb, int how) noexcept nogil:
        """The last unit of what `next` begins, if that continues the phrase `first` to `last`; or else -1."""
        cdef const Node* nodes = self.nodes
        cdef int32_t between = kinds_between(nodes, last, next), top = next
        cdef bint close = not between & BREAKS
        if nodes[next].kind == PNP:
            if self.outline.classes.by_tag[nodes[next].head] & WH_PRONOUN:
                return -1
            if next == last + 1 and cues_of(self.outline, next) & PARTITIVE:
                return next
            if close and how & AS_SUBJECT and next < verb and not between & MARKER and (
                not between & COORDINATOR or nodes[last].kind == PNP
            ):
                return next
            if last == first and self.follows_name(next, verb):
                return -1
            if nodes[next].adverbial_of == verb or cues_of(self.outline, next) & ATTRIBUTION:
                return -1
            if first <= nodes[next].anchor <= last:
                return next if close else -1
        for _ in range(MOST_STEPS):
            if self.parent[top] <= last:
                break
            top = self.parent[top]
        if not first <= self.parent[top] <= last or top == verb:
            return -1
        if nodes[top].kind & VERBS:
            if nodes[top].link == CONJ_LINK or not close:
                return -1
            if how & WITH_CLAUSES or not stands_alone(self.outline, top, self.parent[top]):
                return self.reach[top]
            return -1
        if nodes[top].link == CONJ_LINK:
            if not self.is_in_list(top):
                return -1
            return top if how & WITH_CONJUNCTS or self.parent[top] != first else -1
        if not close and between == PAUSE and (
            self.entity_type(nodes[last].head) == self.entity_type(nodes[top].head) == PLACE_ENTITY
        ):
            return top  # Paris, Texas
        return top if close else -1

    cdef bint follows_name(self, int32_t unit, int32_t verb) noexcept nogil:
        """Whether a PNP hangs on a name that is the verb's object. A name needs none: "bought Acme for $5"."""
        cdef const Node* before = &self.nodes[unit - 1]
        return self.nodes[unit].anchor == unit - 1 > verb and before.owner == verb and (
            self.outline.cues.by_tag[before.head] & PROPER and self.entity[before.head] >= 0
            and not cues_of(self.outline, unit) & PARTITIVE and not self.continues_name(unit)
        )

    cdef Phrase clause(self, int32_t verb, int32_t start, int32_t stop) noexcept nogil:
        """From the unit `start` to the end of a verb's clause, which is before the unit `stop`."""
        cdef int32_t last = max(min(self.reach[verb], stop - 1), verb)
        cdef Phrase phrase = Phrase(
            self.nodes[start].start, self.nodes[last].end, self.nodes[verb].head, verb, 1, False
        )
        self.tidy(&phrase)
        return phrase

    cdef void tidy(self, Phrase* phrase) noexcept nogil:
        """Drop loose punctuation, and take in the quote or bracket that matches one inside."""
        cdef const int32_t* tags = self.outline.classes.by_tag
        cdef const Node* node = &self.nodes[phrase.unit]
        cdef int32_t low = self.nodes[node.low].start, high = self.nodes[node.high - 1].end
        cdef int32_t token, quotes = 0, brackets = 0
        while phrase.end - 1 > phrase.head and tags[phrase.end - 1] & (LOOSE_ENDS | OPENING_BRACKET):
            phrase.end -= 1
        while phrase.start < phrase.head and tags[phrase.start] & COMMA:
            phrase.start += 1
        for token in range(phrase.start, phrase.end):
            if tags[token] & QUOTATION_MARK:
                quotes += 1 if self.outline.classes.by_word[token] & OPENING_QUOTE else -1
            brackets += (tags[token] & OPENING_BRACKET != 0) - (tags[token] & CLOSING_BRACKET != 0)
        if phrase.end < high and (
            quotes > 0 and tags[phrase.end] & QUOTATION_MARK or brackets > 0 and tags[phrase.end] & CLOSING_BRACKET
        ):
            phrase.end += 1
        elif quotes > 0 and tags[phrase.start] & QUOTATION_MARK and phrase.start < phrase.head:
            phrase.start += 1
        elif quotes < 0 and phrase.start > low and tags[phrase.start - 1] & QUOTATION_MARK:
            phrase.start -= 1
        if brackets < 0:
            phrase.sureness *= 0.01  # It begins within a bracket.

    cdef void add_arguments(self, Conjuncts* found, int32_t of_verb, int role, int32_t verb, int how) noexcept nogil:
        """The arguments of one verb that have this role, as parts of the fact of another or the same."""
        cdef const Node* node = &self.nodes[of_verb]
        cdef const Phrase* previous
        cdef int32_t row, unit
        cdef float sureness
        for row in range(node.first_relation, node.end_relation):
            unit = unit_of_chunk(self.outline.units, self.block.relations.argument.values[row])
            if role_at(self.outline, row) != role or self.outline.classes.by_tag[self.nodes[unit].head] & EXISTENTIAL:
                continue
            if how & AFTER_VERB and unit < verb:
                continue
            sureness = floats(&self.block.relations.confidence)[row] if self.block.relations.confidence.present else 1
            if not found.size and role == SBJ and unit < of_verb and self.nodes[unit].link == CONJ_LINK:
                unit = start_of_subject(self.nodes, unit, of_verb)
            if found.size:
                previous = &found.phrases[found.size - 1]
                if self.nodes[unit].start < previous.end or self.nodes[unit].link == APPOS_LINK:
                    continue
                if not is_coordinated(self.nodes, previous.unit, unit):  # The two are rivals.
                    if sureness <= previous.sureness or previous.unit < of_verb < unit:
                        continue
                    found.size = 0
            self.add_conjuncts(found, unit, of_verb if unit < of_verb else verb, how, sureness)

    cdef void add_conjuncts(self, Conjuncts* found, int32_t unit, int32_t verb, int how, float sureness) noexcept nogil:
        cdef const Node* nodes = self.nodes
        cdef int32_t other, before
        cdef Phrase phrase
        if nodes[unit].kind == WH_CHUNK and nodes[unit].end - nodes[unit].start == 1:
            other = nodes[verb].governor if nodes[verb].link == REL_LINK else nodes[unit].anchor
            unit = other if is_a(nodes, other, NOMINAL) else unit
        if how & AS_SUBJECT:
            unit = self.name_for(unit, verb)
        for other in range(unit, nodes[unit].high):
            if other > unit and (other == verb or nodes[other].kind & MARKER and unit < verb):
                break
            if other > unit and not self.is_next_conjunct(other, unit):
                continue
            if found.size and nodes[other].start < found.phrases[found.size - 1].end:
                continue
            if other > unit and nodes[other].role == SBJ and nodes[other].owner != nodes[unit].owner and other > verb:
                break
            phrase, before = self.whole(other, verb, how), unit_before(nodes, other, 0)
            phrase.sureness *= sureness * (nodes[other].sureness if other > unit else 1)
            if found.size:
                phrase.excepted = (
                    cues_of(self.outline, before) & NEGATES and not cues_of(self.outline, before) & ALTERNATIVE
                )
                found.are_alternatives |= cues_of(self.outline, nodes[other].opener) & ALTERNATIVE != 0
            self.add_parts(found, phrase)
            unit = other

    cdef int32_t name_for(self, int32_t unit, int32_t verb) noexcept nogil:
        """For "founder" in "Its founder, Jon Berg, owns ...", the unit of the name; or else the same."""
        cdef const int32_t* tags = self.outline.cues.by_tag
        cdef const Node* node
        cdef int32_t other
        for other in range(unit + 2, verb if not tags[self.nodes[unit].head] & PROPER else 0):
            node = &self.nodes[other]
            if node.link == APPOS_LINK and node.governor == unit and node.sureness > 0.7 and not self.opens_list(other):
                if self.nodes[other - 1].kind == PAUSE and self.entity_type(node.head) == PERSON_ENTITY:
                    return other
        return unit

    cdef bint is_next_conjunct(self, int32_t unit, int32_t previous) noexcept nogil:
        """The second member of a list is often taken for an apposition, until a third shows what it is."""
        cdef const Node* node = &self.nodes[unit]
        if node.governor != previous or self.continues_name(unit):
            return False
        return node.link == CONJ_LINK and self.is_in_list(unit) or self.opens_list(unit)

    cdef bint is_in_list(self, int32_t unit) noexcept nogil:
        """Whether a conjunction comes before a conjunct, within it or soon after it."""
        cdef const Node* node = &self.nodes[unit]
        cdef int32_t other
        if kinds_between(self.nodes, node.governor, unit) & COORDINATOR or not is_a(self.nodes, node.opener, PAUSE):
            return True
        for other in range(unit, node.high):
            node = &self.nodes[other]
            if node.kind == COORDINATOR or last_joint(self.outline.classes, node.start, node.end) > node.start:
                return True
            if node.kind & (FINITE_VERB | WH_CHUNK | STOP):
                break
        return False

    cdef bint opens_list(self, int32_t unit) noexcept nogil:
        cdef const Node* node = &self.nodes[unit]
        cdef const int32_t* tags = self.outline.cues.by_tag
        if node.link != APPOS_LINK or not is_a(self.nodes, node.opener, PAUSE):
            return False
        if tags[self.nodes[node.governor].head] & PROPER and self.entity_type(node.head) == NO_ENTITY:
            return False  # Okoro, founder and chairman
        cdef int32_t next = unit_after(self.nodes, unit, PAUSE | PNP | COORDINATOR)
        return (
            last_joint(self.outline.classes, node.start, node.end) > node.start and not tags[node.start] & DETERMINER
            or (
                next >= 0 and self.nodes[next].link == CONJ_LINK and self.nodes[next].governor == unit
                and (tags[node.head] ^ tags[self.nodes[node.governor].head]) & PROPER == 0
            )
        )

    cdef void add_parts(self, Conjuncts* found, Phrase phrase) noexcept nogil:
        """Add a phrase, or each conjunct within its chunk: [Peru and Chile]."""
        cdef const Node* node = &self.nodes[phrase.unit]
        cdef int32_t token, joint = last_joint(self.outline.classes, node.noun_start, node.end)
        cdef bint shares_complement = phrase.end > node.end + 1 and cues_of(self.outline, phrase.unit + 1) & PARTITIVE
        # In "meat producers and processors", the modifier may belong to both.
        cdef bint shares_modifier = joint + 1 == node.head and joint - 2 >= node.noun_start and not (
            self.outline.cues.by_tag[node.head] & PROPER or self.outline.cues.by_tag[joint - 2] & DETERMINER
            or (self.outline.classes.by_tag[joint - 1] | self.outline.classes.by_tag[joint - 2]) & COMMA
        )
        cdef bint is_split = joint < node.head and not (shares_complement or shares_modifier)
        for token in range(node.noun_start, joint if is_split else 0):
            if token >= phrase.start and is_conjunct(self.outline.classes, token, joint, node.head) and (
                self.entity[token] < 0 or self.entity[token] != self.entity[token + 1]
            ):
                add(found, Phrase(phrase.start, token + 1, token, phrase.unit, phrase.sureness, phrase.excepted))
                phrase.start = joint + 1 if token + 2 >= joint else token + 2
                found.are_alternatives |= self.outline.cues.by_word[joint] & ALTERNATIVE != 0
        add(found, phrase)


cdef void add(Conjuncts* found, Phrase phrase) noexcept nogil:
    if found.size == MOST_CONJUNCTS:
        found.phrases[found.size - 1].end = phrase.end
    else:
        found.phrases[found.size] = phrase
        found.size += 1


cdef void merge(Conjuncts* found) noexcept nogil:
    """Make one phrase of them all."""
    if found.size > 1:
        found.phrases[0].end, found.size = max(found.phrases[0].end, found.phrases[found.size - 1].end), 1


cdef inline bint is_owned(Outline outline, int32_t unit) noexcept nogil:
    """Whether a unit starts with a possessive ending, whose word the chunks have left behind."""
    return (
        unit > outline.nodes[unit].low and outline.classes.by_tag[outline.nodes[unit].start] & POSSESSIVE_ENDING
        and not outline.nodes[unit - 1].kind & VERBS
    )


cdef int32_t bracket_end(const Node* nodes, int32_t opening, int32_t stop) noexcept nogil:
    """The unit that closes a bracket, or else the last before `stop`."""
    cdef int32_t unit, depth = 0
    for unit in range(opening, stop):
        depth += (nodes[unit].kind == BRACKET_OPENS) - (nodes[unit].kind == BRACKET_CLOSES)
        if depth == 0:
            return unit
    return stop - 1


cdef int32_t start_of_subject(const Node* nodes, int32_t unit, int32_t verb) noexcept nogil:
    """For "Brazil" in "the game between Peru and Brazil draws near", the unit of "game"; or else the same."""
    cdef int32_t top = unit, above
    for _ in range(MOST_CONJUNCTS):
        above = nodes[top].governor if nodes[top].link == CONJ_LINK else nodes[top].anchor
        if not is_a(nodes, above, NOMINAL) or above >= top:
            break
        top = above
    if nodes[top].kind != NOUN_CHUNK or nodes[top].previous_verb != nodes[unit].previous_verb:
        return unit
    return top if nodes[top].owner < 0 and nodes[top].anchor < 0 or nodes[top].owner == verb else unit


cdef int32_t parent_of(const Node* nodes, int32_t unit) noexcept nogil:
    cdef const Node* node = &nodes[unit]
    cdef bint opens_clause = node.role == SBJ and node.owner > unit and node.link == CONJ_LINK
    if node.governor >= 0 and not (opens_clause and start_of_subject(nodes, unit, node.owner) == unit):
        return node.governor
    if node.owner >= 0 or node.kind & VERBS:
        return node.owner
    if node.anchor >= 0:
        return node.anchor
    if (
        node.kind & (CONTENT | ADVERB_CHUNK) and unit > node.low
        and nodes[unit - 1].kind & (CONTENT | BARE_PREPOSITION | ADVERB_CHUNK | PARTICLE)
    ):
        return unit - 1  # What nothing claims goes with what it follows.
    return -1


cdef bint is_coordinated(const Node* nodes, int32_t one, int32_t other) noexcept nogil:
    cdef int32_t between = kinds_between(nodes, one, other), unit
    if between & (VERBS | MARKER) or not between & (COORDINATOR | PAUSE):
        return False
    for unit in range(one, nodes[one].high):
        if nodes[unit].kind & (COORDINATOR | VERBS):
            return nodes[unit].kind == COORDINATOR
    return nodes[other].link == CONJ_LINK


cdef bint stands_alone(Outline outline, int32_t verb, int32_t noun) noexcept nogil:
    """Whether a noun still says something without the clause under it, which has a fact of its own."""
    cdef const Node* node = &outline.nodes[verb]
    return (
        outline.nodes[noun].kind & NOMINAL and not outline.cues.by_word[outline.nodes[noun].head] & EMPTY_HEAD
        and (
            is_a(outline.nodes, node.marker, WH_CHUNK)
            or node.marker < 0 and node.kind & (GERUND_VERB | PARTICIPLE_VERB)
        )
    )
