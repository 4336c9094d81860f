"""Signs that a fact or an extra rests on a wrong tag or link, and is better left out."""

from libc.stdint cimport int32_t
from mbsp.kernels.cascade._classes cimport POSSESSIVE_ENDING, SBJ
from mbsp.kernels.cascade._units cimport (
    COORDINATOR, FINITE_VERB, GERUND_VERB, NOUN_CHUNK, PARTICIPLE_VERB, PAUSE, PNP, STOP, VERBS, WH_CHUNK,
)
from mbsp.kernels.facts._cues cimport DEFINITE, DENIES, INTRANSITIVE, NAME_SUFFIX, OPENS, PARTITIVE
from mbsp.kernels.facts._extents cimport DATE_ENTITY, Conjuncts, Extents, Phrase
from mbsp.kernels.facts._outline cimport (
    ADV_LINK, APPOS_LINK, CONJ_LINK, NOMINAL, NOUN_LINK, REL_LINK, Node, Outline, cues_of, is_a, kinds_between,
)
from mbsp.kernels.facts._verbs cimport Verb, Verbs

cdef float SURE_OF_NOUN = 0.8
cdef float SURE_OF_ADJUNCT = 0.6


cdef bint has_rival_noun(const Node* nodes, const Verb* verb) noexcept nogil:
    """Whether a clause may as well be about an earlier noun: "tests of blood taken in May"."""
    cdef const Node* node = &nodes[verb.unit]
    if node.link != NOUN_LINK and node.link != REL_LINK or node.sureness > SURE_OF_NOUN and node.link == REL_LINK:
        return False
    return nodes[node.governor].kind == PNP and is_a(nodes, nodes[node.governor].anchor, NOMINAL)


cdef bint is_misread(Extents extents, Verbs verbs, const Verb* verb, const Conjuncts* objects) noexcept nogil:
    """Whether the words around a verb or its object show that a tag or a link is probably wrong."""
    cdef const Node* nodes = extents.outline.nodes
    cdef const Node* node = &nodes[verb.unit]
    cdef int32_t next = node.next_verb
    if node.link == CONJ_LINK and not nodes[node.governor].kind & VERBS and not node.has_own_subject:
        return True  # A verb is no conjunct of a noun.
    if node.link == CONJ_LINK and verb.kind != FINITE_VERB and nodes[node.governor].link == NOUN_LINK:
        if is_a(nodes, node.opener, PAUSE) or has_rival_noun(nodes, &verbs.rows[nodes[node.governor].first_verb]):
            return True
    if node.link == NOUN_LINK and nodes[node.governor].role == SBJ and next == nodes[node.governor].owner:
        if is_a(nodes, nodes[next].opener, COORDINATOR):
            return True  # "presented" is no participle in "The children presented with it and recovered".
    if node.link == ADV_LINK and verb.kind == GERUND_VERB and is_a(nodes, node.governor, VERBS):
        if nodes[node.governor].passive and node.governor < verb.unit and not node.has_own_subject:
            return True  # In "cash used in investing", the cash does not invest.
    if not objects.size and not verb.passive and next >= 0 and nodes[next].opener == verb.unit + 1:
        if nodes[verb.unit + 1].kind == PAUSE and nodes[next].link == CONJ_LINK and not nodes[next].has_own_subject:
            return not extents.outline.cues.by_lemma[verb.token] & INTRANSITIVE  # It shares an object that was missed.
    if node.link == REL_LINK and (not node.has_own_subject or node.subject == node.marker):
        if nodes[node.governor].kind == PNP and extents.entity_type(nodes[node.governor].head) == DATE_ENTITY:
            return True  # The clause is about what happened then.
    if objects.size and is_cut_off(extents.outline, &objects.phrases[objects.size - 1]):
        return True
    if verb.complement > verb.unit and nodes[verb.complement].kind == FINITE_VERB and verb.kind != FINITE_VERB:
        if is_a(nodes, nodes[verb.complement].opener, PAUSE) and nodes[verb.complement].opener > verb.unit + 1:
            return True  # With sales booming, prices rise.
    return False


cdef bint has_doubtful_subject(
    Extents extents, const Verb* verb, const Conjuncts* subjects, const Conjuncts* objects
) noexcept nogil:
    """Whether the subject of the fact in hand is probably a scrap of the true one, or names nothing."""
    cdef const Node* nodes = extents.outline.nodes
    cdef const Node* node = &nodes[verb.unit]
    cdef int32_t subject = subjects.phrases[0].unit if subjects.size else -1
    if not is_a(nodes, subject, NOMINAL) or subject > verb.unit:
        return False
    if cues_of(extents.outline, subject) & NAME_SUFFIX and subjects.phrases[0].start == nodes[subject].head:
        return True
    if 0 <= nodes[subject].adverbial_of < subject:
        if extents.entity_type(nodes[subject].head) == DATE_ENTITY:
            return True  # Costs for the year ended [May 31] rose.
    if not (objects.size or verb.passive) and nodes[verb.unit - 1].kind == PAUSE:
        if subjects.phrases[subjects.size - 1].end == nodes[verb.unit - 1].start:
            return True  # One comma does not part a subject from its verb: "the lease, dated May 3".
    if extents.outline.classes.by_tag[nodes[subject].head] & POSSESSIVE_ENDING:
        return True
    if subject > node.low and cues_of(extents.outline, subject - 1) & (OPENS | DENIES) and node.marker != subject - 1:
        return True  # "a, rather than b, is" says nothing of b.
    return (
        nodes[subject].end == subjects.phrases[0].end == subjects.phrases[0].start + 1
        and cues_of(extents.outline, subject) & DEFINITE and nodes[subject].kind == NOUN_CHUNK
    )  # A bare "this" is never resolved.


cdef bint is_cut_off(Outline outline, const Phrase* phrase) noexcept nogil:
    """Whether a phrase stops short of its "of"."""
    cdef const Node* node = &outline.nodes[phrase.unit]
    return phrase.end < outline.nodes[node.high - 1].end and outline.cues.by_word[phrase.end] & PARTITIVE


cdef bint is_unfinished(const Node* nodes, const Phrase* phrase) noexcept nogil:
    """Whether what follows an extra seems to continue it: "with [harvest] ending", "for [tea], jam and bread"."""
    cdef int32_t next = phrase.unit, high = nodes[next].high
    while next < high and nodes[next].start < phrase.end:
        next += 1
    if next + 1 >= high:
        return False
    if nodes[next].kind & (GERUND_VERB | PARTICIPLE_VERB):
        return True
    if nodes[next].kind & (COORDINATOR | PAUSE) and nodes[next + 1].kind == NOUN_CHUNK:
        return nodes[next + 1].role != SBJ and nodes[next + 1].link != APPOS_LINK
    return False


cdef bint is_doubtful_extra(const Node* nodes, int32_t unit, int32_t verb) noexcept nogil:
    """Whether an extra may well belong to another verb or to a noun."""
    cdef int32_t other
    if nodes[unit].kind & VERBS:
        if is_a(nodes, nodes[unit].marker, WH_CHUNK) and is_a(nodes, nodes[unit].marker - 1, PAUSE):
            return True
        return nodes[unit].link == ADV_LINK and nodes[unit].sureness < SURE_OF_ADJUNCT
    if nodes[verb].opening < unit < verb and kinds_between(nodes, nodes[verb].opening, unit) & VERBS:
        return True
    for other in range(verb + 1, unit):
        if nodes[other].kind & (STOP | FINITE_VERB):
            return True
    return False
