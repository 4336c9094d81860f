"""The link that word order alone suggests for each clause, and the links that certain words rule out.

The learned stage reads the first as a feature. Triples, which do not wait for that stage, go by it.
"""

from libc.stdint cimport int32_t
from mbsp.kernels.cascade._classes cimport OBJ, WH_PRONOUN
from mbsp.kernels.cascade._units cimport (
    ADJECTIVE_CHUNK, ADVERB_CHUNK, BARE_PREPOSITION, BARE_VERB, COORDINATOR, FINITE_VERB, GERUND_VERB, INFINITIVE,
    LOOSE_AUXILIARY, NOUN_CHUNK, OTHER_UNIT, PARTICIPLE_VERB, PARTICLE, PAUSE, PNP, QUOTE, STOP, SUBORDINATOR, VERBS,
    WH_ADVERB_CHUNK, WH_CHUNK,
)
from mbsp.kernels.facts._cues cimport (
    AS_ADJECTIVE, AS_NOUN, AS_VERB, BARE_CLAUSE, COMPLEMENTIZER, CONDITION, DENIES, FROM_CLAUSE, GOVERNED, HOLDS,
    ING_CLAUSE, OBJECT_TO_CLAUSE, OPENS, PREPOSITION_CLAUSE, SAID, SEPARATION, THAT_CLAUSE, TO_CLAUSE, UNLISTED,
    implied,
)
from mbsp.kernels.facts._outline cimport (
    ADV_LINK, COMP_LINK, CONJ_LINK, NOMINAL, NOUN_LINK, NO_LINK, OPEN_LINK, PRT_LINK, REL_LINK, Node, Outline,
    clause_start, cues_of, is_a, kinds_between, last_joint, unit_after, unit_before,
)

cdef enum:
    MOST_STEPS = 4  # verbs that are looked at on the way to a governor


cdef void expect_links(Outline outline) noexcept nogil:
    cdef Node* nodes = outline.nodes
    cdef int32_t unit
    for unit in range(outline.size):
        if nodes[unit].kind & VERBS:
            expect_link(outline, unit)
        elif nodes[unit].kind == PARTICLE:
            link(nodes, unit, nodes[unit].previous_verb, PRT_LINK)


cdef inline void link(Node* nodes, int32_t unit, int32_t governor, int32_t kind) noexcept nogil:
    if governor >= 0:
        nodes[unit].governor, nodes[unit].link = governor, kind


cdef void expect_link(Outline outline, int32_t verb) noexcept nogil:
    cdef Node* nodes = outline.nodes
    cdef Node* node = &nodes[verb]
    cdef int32_t start = clause_start(nodes, verb), cues = cues_of(outline, node.marker)
    cdef int32_t before = unit_before(nodes, start, ADVERB_CHUNK | QUOTE | OTHER_UNIT | PARTICLE)
    cdef int32_t earlier = nodes[start].previous_verb
    cdef int32_t complement = COMP_LINK if node.has_own_subject or node.kind == FINITE_VERB else OPEN_LINK
    cdef bint after_noun = is_a(nodes, before, NOMINAL)
    if node.marker < 0 and earlier >= 0 and (
        is_a(nodes, before, COORDINATOR) or is_a(nodes, before, PAUSE) and is_listed_with(nodes, verb, earlier)
    ):
        link(nodes, verb, like_verb(nodes, verb, earlier), CONJ_LINK)
    elif is_a(nodes, node.marker, WH_CHUNK) and nodes[node.marker].anchor >= 0:
        link(nodes, verb, nodes[node.marker].anchor, REL_LINK)
    elif is_a(nodes, before, NOMINAL | ADJECTIVE_CHUNK) and takes_clause(outline, before, verb):
        link(nodes, verb, before, NOUN_LINK if after_noun else complement)
    elif node.marker >= 0 and not cues & COMPLEMENTIZER and not is_a(nodes, node.marker, WH_CHUNK):
        if before == earlier and not (cues & HOLDS and not is_a(nodes, node.marker, WH_ADVERB_CHUNK)):
            link(nodes, verb, earlier, complement if nodes[node.marker].kind != BARE_PREPOSITION else ADV_LINK)
        else:
            link(nodes, verb, earlier if earlier >= 0 else main_verb_after(nodes, verb), ADV_LINK)
    elif node.marker >= 0:
        link(nodes, verb, earlier, COMP_LINK)
    elif node.kind & (GERUND_VERB | PARTICIPLE_VERB) and after_noun and not (
        earlier >= 0 and takes_clause(outline, earlier, verb)
    ):
        link(nodes, verb, before, NOUN_LINK)
    elif earlier < 0:
        if node.kind & (INFINITIVE | GERUND_VERB | PARTICIPLE_VERB) and not node.has_own_subject:
            link(nodes, verb, before if after_noun else main_verb_after(nodes, verb),
                 NOUN_LINK if after_noun else ADV_LINK)
    elif node.kind != FINITE_VERB:
        link(nodes, verb, earlier, ADV_LINK if kinds_between(nodes, earlier, start) & PAUSE else complement)
    elif node.has_own_subject and (
        not kinds_between(nodes, earlier, start) & (PAUSE | STOP)
        or takes_clause(outline, earlier, verb) and nodes[earlier].object < 0 and not nodes[earlier].passive
    ):
        link(nodes, verb, earlier, COMP_LINK)
    elif node.subject >= 0 and not node.has_own_subject and nodes[earlier].subject == node.subject:
        if nodes[earlier].kind == FINITE_VERB and nodes[earlier].marker < 0:
            link(nodes, verb, earlier, CONJ_LINK)


cdef inline bint is_listed_with(const Node* nodes, int32_t verb, int32_t earlier) noexcept nogil:
    """Whether a verb after a comma continues a list: "to buy it, close it and sell it"."""
    if nodes[verb].has_own_subject:
        return False
    return nodes[verb].kind == BARE_VERB or nodes[verb].kind == nodes[earlier].kind != FINITE_VERB


cdef int32_t like_verb(const Node* nodes, int32_t verb, int32_t earlier) noexcept nogil:
    """The nearest earlier verb that has the same subject or form."""
    cdef int32_t other = earlier
    for _ in range(MOST_STEPS):
        if other < 0 or nodes[verb].kind & (BARE_VERB | PARTICIPLE_VERB):
            break
        if nodes[verb].subject >= 0 and not nodes[verb].has_own_subject:
            if nodes[other].subject == nodes[verb].subject:
                return other
        elif nodes[other].kind == nodes[verb].kind:
            return other
        other = nodes[other].previous_verb
    return earlier


cdef int32_t main_verb_after(const Node* nodes, int32_t verb) noexcept nogil:
    cdef int32_t other = nodes[verb].next_verb
    for _ in range(MOST_STEPS):
        if other < 0:
            break
        if nodes[other].kind & (FINITE_VERB | BARE_VERB) and nodes[other].marker < 0 and (
            kinds_between(nodes, verb, other) & PAUSE and not is_a(nodes, nodes[other].opener, COORDINATOR)
        ):
            return other
        other = nodes[other].next_verb
    return nodes[verb].next_verb


cdef bint reports_list(Outline outline, int32_t verb) noexcept nogil:
    """Whether the first of a list of subjects was taken for the object, as in "says wheat, rye and oats are dear"."""
    cdef const Node* nodes = outline.nodes
    cdef int32_t next = nodes[verb].next_verb
    if next < 0 or nodes[verb].object != verb + 1 or nodes[verb].marker >= 0 or nodes[next].marker >= 0:
        return False
    if nodes[next].kind != FINITE_VERB or not nodes[next].has_own_subject or nodes[next].opening <= verb + 1:
        return False
    cdef const Node* subject = &nodes[nodes[next].opening]
    return (
        implied(outline.cues, nodes[verb].head, AS_VERB, THAT_CLAUSE, False) == SAID
        and kinds_between(nodes, verb + 1, nodes[next].opening) & ~PNP == PAUSE
        and (
            kinds_between(nodes, nodes[next].opening, next) & COORDINATOR
            or last_joint(outline.classes, subject.start, subject.end) > subject.start
        )
    )


cdef void amend_link(Outline outline, int32_t verb) noexcept nogil:
    """Where the words leave no doubt about what governs a clause, they overrule its link."""
    cdef Node* nodes = outline.nodes
    cdef Node* node = &nodes[verb]
    cdef int32_t before, cues = cues_of(outline, node.opener)
    if reports_list(outline, verb):
        if node.governor == node.next_verb:
            node.governor, node.link, node.sureness = -1, NO_LINK, 1
        node.object, nodes[verb + 1].owner, nodes[verb + 1].role = -1, -1, 0
        link(nodes, node.next_verb, verb, COMP_LINK)
        link(nodes, nodes[node.next_verb].opening, verb + 1, CONJ_LINK)
    if is_a(nodes, node.opener, PNP) and outline.classes.by_tag[nodes[node.opener].head] & WH_PRONOUN:
        before = unit_before(nodes, node.opener, PAUSE)
        if is_a(nodes, before, NOMINAL):
            link(nodes, verb, before, REL_LINK)  # the deal under which
            return
    if cues & DENIES and node.link != ADV_LINK or cues & OPENS and node.opener == node.governor:
        link(nodes, verb, node.previous_verb, ADV_LINK)  # rather than sign, in order to sign
    if is_a(nodes, node.opener, LOOSE_AUXILIARY) and node.link == COMP_LINK and node.governor > verb:
        # Had he known
        node.link = COMP_LINK if kinds_between(nodes, verb, node.governor) & (QUOTE | STOP) else ADV_LINK
    if node.link == NO_LINK or node.link == CONJ_LINK:
        return
    cdef const Node* above = &nodes[node.governor]
    if node.kind != FINITE_VERB and above.role == OBJ and above.owner < verb:
        if not takes_clause(outline, node.governor, verb) and takes_clause(outline, above.owner, verb):
            link(nodes, verb, above.owner, OPEN_LINK)  # accused the firm of lying
    cdef bint under_verb = nodes[node.governor].kind & VERBS
    cdef bint is_taken = under_verb and takes_clause(outline, node.governor, verb)
    before = unit_before(nodes, clause_start(nodes, verb), ADVERB_CHUNK | OTHER_UNIT | QUOTE)
    if not is_taken and is_a(nodes, before, NOMINAL | ADJECTIVE_CHUNK) and takes_clause(outline, before, verb):
        link(nodes, verb, before, NOUN_LINK if nodes[before].kind & NOMINAL else OPEN_LINK)  # is unable to pay
    elif under_verb and cues_of(outline, node.marker) & COMPLEMENTIZER and not cues & (CONDITION | OPENS):
        node.link = COMP_LINK
    elif is_taken and node.link == ADV_LINK and node.kind != FINITE_VERB:
        if before == node.governor or is_a(nodes, node.marker, BARE_PREPOSITION):
            node.link = OPEN_LINK


cdef int clause_kind(Outline outline, int32_t verb, int32_t governor) noexcept nogil:
    """Which of the profile's kinds of clause a verb's is, under this unit."""
    cdef const Node* node = &outline.nodes[verb]
    cdef bint after_object = outline.nodes[governor].object >= 0 or node.has_own_subject
    if node.kind == FINITE_VERB or cues_of(outline, node.marker) & COMPLEMENTIZER:
        return THAT_CLAUSE
    if node.kind == INFINITIVE:
        return OBJECT_TO_CLAUSE if after_object else TO_CLAUSE
    if node.marker >= 0:
        return FROM_CLAUSE if cues_of(outline, node.marker) & SEPARATION else PREPOSITION_CLAUSE
    return ING_CLAUSE if node.kind == GERUND_VERB and not after_object else BARE_CLAUSE


cdef int governor_kind(Outline outline, int32_t governor) noexcept nogil:
    cdef int32_t kind = outline.nodes[governor].kind
    return AS_VERB if kind & VERBS else AS_NOUN if kind & NOMINAL else AS_ADJECTIVE


cdef bint takes_clause(Outline outline, int32_t governor, int32_t verb) noexcept nogil:
    """Whether the profile lists a unit's head as a governor of such a clause as the verb's."""
    cdef const Node* node = &outline.nodes[verb]
    cdef int32_t marker = node.marker, cues = cues_of(outline, marker)
    cdef int kind = governor_kind(outline, governor)
    if marker >= 0 and not cues & (COMPLEMENTIZER | GOVERNED) or cues & CONDITION:
        return False
    if kind == AS_NOUN and node.kind == FINITE_VERB and not is_a(outline.nodes, marker, SUBORDINATOR):
        # "the claim that he made" lacks an object, and "the claim that he made it" does not.
        if not node.has_own_subject or node.subject == marker or marker < 0 and max(node.object, node.predicate) < verb:
            return False
        if (
            marker >= 0 and not node.passive
            and not is_a(outline.nodes, unit_after(outline.nodes, verb, ADVERB_CHUNK), NOUN_CHUNK | ADJECTIVE_CHUNK)
        ):
            return False
    return implied(
        outline.cues, outline.nodes[governor].head, kind, clause_kind(outline, verb, governor), False
    ) != UNLISTED
