"""The main verbs of each verb chunk, each with the negations, modals and hedges that apply to it."""

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memset
from mbsp.kernels.cascade._block cimport Block
from mbsp.kernels.cascade._classes cimport (
    BASE_VERB, COMMA, CONJUNCTION, COPULA, GERUND, INFINITIVE_MARKER, NEGATED_AFTERWARDS, PARTICIPLE,
    PASSIVE_AUXILIARY, PERFECT_AUXILIARY, VERB,
)
from mbsp.kernels.cascade._units cimport (
    ADJECTIVE_CHUNK, ADVERB_CHUNK, BARE_VERB, COORDINATOR, FINITE_VERB, GERUND_VERB, INFINITIVE, LOOSE_AUXILIARY,
    NOUN_CHUNK, OTHER_UNIT, PARTICIPLE_VERB, PAUSE, PNP, QUOTE, STOP, VERBS,
)
from mbsp.kernels.facts._cues cimport (
    AGENT, ALTERNATIVE, CONTRAST, FUTURE, HEARSAY, HEDGE, HELPING, MODAL, MODAL_TAG, NEAR_MISS, NEGATES, NUMBER, PAST,
)
from mbsp.kernels.facts._outline cimport (
    ADV_LINK, MARKER, NOMINAL, NOUN_LINK, NO_LINK, REL_LINK, Node, Outline, cues_of, is_a, is_existential,
    kinds_between, unit_after, unit_before,
)
from mbsp.kernels.text.buffers cimport reserve

STATUSES = ["asserted", "negated", "possible", "reported"]

cdef enum:
    OF_VERBS = NEGATES | NEAR_MISS | MODAL | HEDGE | HEARSAY | ALTERNATIVE | CONTRAST
    FARTHEST_ADVERB = 12  # in units


@cython.final
cdef class Verbs:
    def __init__(self, Block block not None):
        self.outline, self.store = block.shared(Outline), block.buffer()

    cdef int update(self) except -1 nogil:
        """Call this once the outline is up to date."""
        cdef Node* node
        cdef int32_t unit
        self.size = 0
        for unit in range(self.outline.size):
            node = &self.outline.nodes[unit]
            if node.kind & VERBS:
                self.store.size = self.size
                reserve(self.store, node.end - node.start, sizeof(Verb))
                self.rows, node.first_verb = <Verb*>self.store.data, self.size
                self.add_unit(unit)
                node.last_verb = self.size - 1
                self.read_left(&self.rows[node.first_verb])
                self.read_right(&self.rows[node.last_verb])
                if self.outline.units.auxiliary_reach:
                    read_links(self.outline, &self.rows[node.first_verb], &self.rows[node.last_verb])
        return 0

    cdef void add_unit(self, int32_t unit) noexcept nogil:
        cdef const Node* node = &self.outline.nodes[unit]
        cdef const int32_t* tags = self.outline.classes.by_tag
        cdef int32_t token, first = node.start, cues = 0, kind = 0, helper = 0
        cdef bint conjoined = False
        cdef Verb* verb
        for token in range(node.start, node.head + 1):
            cues |= cues_at(self.outline, token)
            if first == token and tags[token] & (CONJUNCTION | COMMA):
                first, conjoined = token + 1, self.size > node.first_verb
            kind = kind or kind_by_tag(tags[token])
            if token < node.head and (not tags[token] & VERB or is_auxiliary(self.outline, token, node.head)):
                helper = self.outline.classes.by_lemma[token] if tags[token] & VERB else helper
                continue
            verb = &self.rows[self.size]
            memset(verb, 0, sizeof(Verb))
            verb.token, verb.unit, verb.first, verb.cues, verb.conjoined = token, unit, first, cues, conjoined
            verb.kind = node.kind if self.size == node.first_verb else kind or FINITE_VERB
            verb.subject_of = verb.understood = verb.complement = -1
            if token == node.head and self.size == node.first_verb and not helper & PASSIVE_AUXILIARY:
                verb.passive = is_passive(self.outline, unit, helper != 0)
            elif conjoined and not helper:
                verb.passive = self.rows[self.size - 1].passive
            elif tags[token] & PARTICIPLE or helper & COPULA and self.outline.cues.by_tag[token] & PAST:
                verb.passive = not helper & PERFECT_AUXILIARY
            if verb.passive and not helper and not conjoined and verb.kind == FINITE_VERB:
                verb.kind = PARTICIPLE_VERB
            if node.link == REL_LINK and node.has_own_subject and self.size == node.first_verb + 1 and first == token:
                if verb.kind & (FINITE_VERB | PARTICIPLE_VERB) and not conjoined and node.subject != node.marker:
                    verb.kind, verb.passive, verb.resumes = FINITE_VERB, False, True
            self.size += 1
            first, cues, kind, helper, conjoined = token + 1, 0, 0, 0, False

    cdef void read_left(self, Verb* verb) noexcept nogil:
        """Add the cues of adverbs before a verb, and of an auxiliary that stands apart from it."""
        cdef const Node* nodes = self.outline.nodes
        cdef const Node* node = &nodes[verb.unit]
        cdef int32_t unit, negations = 0
        cdef bint touching = True
        for unit in range(verb.unit - 1, max(node.low, verb.unit - FARTHEST_ADVERB) - 1, -1):
            if nodes[unit].kind == LOOSE_AUXILIARY or nodes[unit].kind & VERBS and is_stranded(self.outline, unit):
                if verb.kind != FINITE_VERB and verb.kind != INFINITIVE or nodes[unit].kind == LOOSE_AUXILIARY:
                    verb.cues |= negations | cues_in(self.outline, unit) & ~(ALTERNATIVE | CONTRAST)
                    verb.cues |= cues_of(self.outline, unit_before(nodes, unit, PAUSE)) & NEGATES
                    verb.inverted, verb.kind = unit < node.subject < verb.unit, FINITE_VERB
                    verb.passive |= node.kind == PARTICIPLE_VERB and (
                        self.outline.classes.by_lemma[nodes[unit].head] & COPULA != 0
                    )
                return
            if nodes[unit].kind & (VERBS | MARKER | STOP):
                return
            if nodes[unit].kind & COORDINATOR and unit < node.opening:
                verb.cues |= cues_of(self.outline, unit) & (ALTERNATIVE | CONTRAST | (NEGATES if touching else 0))
                return
            if nodes[unit].kind & (ADVERB_CHUNK | OTHER_UNIT | COORDINATOR) or is_all_cue(self.outline, unit):
                verb.cues |= cues_in(self.outline, unit) & (HEDGE | HEARSAY)
                negations |= cues_in(self.outline, unit) & NEGATES
                if touching and not negates_what_precedes(self.outline, unit):
                    verb.cues |= cues_in(self.outline, unit) & (NEGATES | NEAR_MISS)
            elif nodes[unit].kind != QUOTE:
                touching = False
            if nodes[unit].kind & NOMINAL and is_future(self.outline, unit, verb):
                verb.cues |= MODAL

    cdef void read_right(self, Verb* verb) noexcept nogil:
        """Add the negation in "is not ready", and adverbs that follow."""
        cdef const Node* nodes = self.outline.nodes
        cdef const Node* node = &nodes[verb.unit]
        cdef int32_t unit, token, wanted = HEDGE | HEARSAY
        if self.outline.classes.by_lemma[verb.token] & NEGATED_AFTERWARDS:
            wanted |= NEGATES
        for token in range(verb.token + 1, node.end):
            verb.cues |= cues_at(self.outline, token) & wanted
        for unit in range(verb.unit + 1, min(node.high, verb.unit + FARTHEST_ADVERB)):
            if nodes[unit].kind & (VERBS | MARKER | STOP):
                return
            if nodes[unit].kind & (ADVERB_CHUNK | OTHER_UNIT | COORDINATOR) or is_all_cue(self.outline, unit):
                verb.cues |= cues_in(self.outline, unit) & wanted
                continue
            if nodes[unit].kind & (ADJECTIVE_CHUNK | NOUN_CHUNK) and nodes[unit].start < nodes[unit].head:
                verb.cues |= cues_of(self.outline, unit) & wanted
            if nodes[unit].kind & NOMINAL and is_future(self.outline, unit, &self.rows[node.first_verb]):
                self.rows[node.first_verb].cues |= MODAL
            if nodes[unit].kind == PAUSE:
                return
            wanted &= ~NEGATES


cdef bint is_agent(Outline outline, int32_t unit) noexcept nogil:
    """Whether a unit is like "by the firm", and unlike "by 5 points"."""
    cdef int32_t token
    if not cues_of(outline, unit) & AGENT:
        return False
    for token in range(outline.nodes[unit].start, outline.nodes[unit].end):
        if outline.cues.by_tag[token] & NUMBER:
            return False
    return True


cdef bint is_passive(Outline outline, int32_t unit, bint has_auxiliary) noexcept nogil:
    """A past tense and a participle look alike, so a word that stands alone goes by its place in the sentence."""
    cdef const Node* nodes = outline.nodes
    cdef const Node* node = &nodes[unit]
    if has_auxiliary or not (node.passive or outline.cues.by_tag[node.head] & PAST):
        return node.passive
    if not node.passive:
        if node.link == NOUN_LINK and is_agent(outline, unit_after(nodes, unit, 0)):
            return node.object < 0
        return (node.link == NOUN_LINK or node.link == ADV_LINK) and max(node.subject, node.object, node.marker) < 0
    if node.has_own_subject and node.link != NOUN_LINK and (node.object > unit or is_a(nodes, node.marker, MARKER)):
        return False
    if node.link != NO_LINK or node.subject < 0 or is_agent(outline, unit_after(nodes, unit, ADVERB_CHUNK)):
        return True
    return not kinds_between(nodes, unit, node.high) & STOP  # A headline leaves out the auxiliary.


cdef void read_links(Outline outline, Verb* first, Verb* last) noexcept nogil:
    """Where word order is not that of English, a negation belongs to the verb that it is linked to."""
    cdef const Node* nodes = outline.nodes
    cdef const Node* node = &nodes[first.unit]
    cdef int32_t unit, token
    cdef bint claimed = False, linked = False
    for unit in range(max(node.low, first.unit - FARTHEST_ADVERB), min(node.high, first.unit + FARTHEST_ADVERB)):
        if nodes[unit].kind == ADVERB_CHUNK and cues_in(outline, unit) & NEGATES:
            linked |= nodes[unit].anchor == first.unit
            claimed |= unit == first.unit - 1 and nodes[unit].anchor >= 0
    for token in range(node.start, first.token + 1):
        linked |= cues_at(outline, token) & NEGATES != 0
    if linked:
        first.cues |= NEGATES
    elif claimed:  # "ne veut pas [manger]"
        first.cues &= ~NEGATES
    for token in range(last.token + 1, node.end):
        last.cues |= cues_at(outline, token)
    last.passive = node.passive


cdef inline int32_t cues_at(Outline outline, int32_t token) noexcept nogil:
    return outline.cues.by_word[token] & OF_VERBS | (MODAL if outline.cues.by_tag[token] & MODAL_TAG else 0)


cdef int32_t nearest_cue(Outline outline, const Verb* verb, int32_t cues) noexcept nogil:
    """The token nearest to a verb that has one of these cues, or -1."""
    cdef const Node* node = &outline.nodes[verb.unit]
    cdef int32_t low = outline.nodes[node.low].start, high = outline.nodes[node.high - 1].end, distance, side, token
    for distance in range(1, max(verb.token - low + 1, high - verb.token)):
        for side in range(2):
            token = verb.token + (distance if side else -distance)
            if low <= token < high and (outline.cues.by_word[token] | cues_at(outline, token)) & cues:
                return token
    return -1


cdef int32_t cues_in(Outline outline, int32_t unit) noexcept nogil:
    cdef int32_t token, cues = 0
    for token in range(outline.nodes[unit].start, outline.nodes[unit].end):
        cues |= cues_at(outline, token)
    return cues


cdef inline bint is_all_cue(Outline outline, int32_t unit) noexcept nogil:
    """Whether a unit is a set phrase such as "by no means"."""
    return cues_of(outline, unit) & outline.cues.by_word[outline.nodes[unit].end - 1] & (NEGATES | HEDGE) != 0 and (
        outline.nodes[unit].kind == PNP
    )


cdef inline int32_t kind_by_tag(int32_t tag) noexcept nogil:
    if tag & INFINITIVE_MARKER:
        return INFINITIVE
    if not tag & VERB:
        return 0
    if tag & (GERUND | PARTICIPLE):
        return GERUND_VERB if tag & GERUND else PARTICIPLE_VERB
    return BARE_VERB if tag & BASE_VERB else FINITE_VERB


cdef bint is_auxiliary(Outline outline, int32_t token, int32_t head) noexcept nogil:
    """Whether a verb only helps the next one. In "has to go" and "is or was" it does not."""
    cdef const int32_t* tags = outline.classes.by_tag
    cdef int32_t other
    if outline.cues.by_tag[token] & MODAL_TAG:
        return True
    if not outline.cues.by_lemma[token] & HELPING:
        return False
    for other in range(token + 1, head):
        if tags[other] & VERB:
            break
        if tags[other] & (INFINITIVE_MARKER | CONJUNCTION):
            return False
    return True


cdef bint is_stranded(Outline outline, int32_t unit) noexcept nogil:
    """Whether a verb chunk is an auxiliary that was cut off from its verb: "has, in the end, agreed"."""
    cdef const Node* node = &outline.nodes[unit]
    if node.object >= 0 or node.predicate >= 0 or is_existential(outline, unit):
        return False
    return outline.cues.by_lemma[node.head] & HELPING or outline.cues.by_tag[node.head] & MODAL_TAG


cdef bint negates_what_precedes(Outline outline, int32_t unit) noexcept nogil:
    cdef int32_t before = unit_before(outline.nodes, unit, ADVERB_CHUNK)
    return is_a(outline.nodes, before, VERBS) and (
        outline.classes.by_lemma[outline.nodes[before].head] & NEGATED_AFTERWARDS
    )


cdef inline bint is_future(Outline outline, int32_t unit, const Verb* verb) noexcept nogil:
    """Whether a unit puts a verb in the present tense into the future: "opens next year"."""
    return outline.cues.by_word[outline.nodes[unit].head] & FUTURE and verb.kind == FINITE_VERB and (
        not outline.cues.by_tag[verb.first] & PAST
    )
