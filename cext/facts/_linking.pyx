"""The learned stage that gives each clause, conjunct, apposition and particle the unit that governs it."""

from mbsp.kernels.facts._outline import LINK_TYPES

cimport cython
from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, Cells, fill, floats, own_code, resize
from mbsp.kernels.cascade._framing cimport Framer, is_blank
from mbsp.kernels.cascade._pairs cimport Contest, PairFramer
from mbsp.kernels.cascade._units cimport (
    ADJECTIVE_CHUNK, BARE_PREPOSITION, BARE_VERB, BRACKET_OPENS, COORDINATOR, FINITE_VERB, NOUN_CHUNK, PARTICLE,
    PAUSE, PNP, STOP, SUBORDINATOR, VERBS,
)
from mbsp.kernels.cascade._words cimport forget_if_full
from mbsp.kernels.facts._expecting cimport expect_links
from mbsp.kernels.facts._outline cimport MARKER, NOMINAL, PRT_LINK, Node, Outline, clause_start, is_a

cdef float LEAST_STRENGTH = 0.3

cdef enum:
    VERBS_LEFT = 4
    VERBS_RIGHT = 3
    PHRASES_LEFT = 4
    FUNCTION_WORDS = MARKER | BARE_PREPOSITION | COORDINATOR | PAUSE | STOP | BRACKET_OPENS

ROLES = [
    "", "SBJ", "OBJ", "IOBJ", "PRD", "on a verb", "on a noun",
    *[f"{subject} subject, {rest}" for subject in ("no", "shared", "own") for rest in ("alone", "object", "predicate")],
]
TIES = ["", "tag", "subject", "antecedent", "argument", "role"]

cdef enum:
    ON_VERB = 5, ON_NOUN, FIRST_VERB_ROLE

cdef enum:
    NO_TIE, SAME_TAG, SAME_SUBJECT, ANTECEDENT, ARGUMENT, SAME_ROLE


@cython.final
cdef class LinkFramer(PairFramer):
    cdef Outline outline
    cdef Cells* openers[2]  # of the focus, and of the head
    cdef Cells* markers[2]
    cdef Cells* roles[2]
    cdef Cells* tie
    cdef Cells* expected
    cdef Cells* governors
    cdef Cells* links
    cdef Cells* sureness

    def __init__(self, Block block not None):
        cdef int end
        PairFramer.__init__(self, block)
        self.outline = block.shared(Outline)
        for end, prefix in enumerate(["", "head_"]):
            self.openers[end], self.markers[end] = self.add_own(prefix + "opener"), self.add_own(prefix + "marker")
            self.roles[end] = self.add_own(prefix + "role", ROLES)
        self.tie, self.expected = self.add_own("tie", TIES), self.add_own("expected", ["", *LINK_TYPES, "another"])
        self.governors, self.links = block.column("chunks ints governor"), block.column("chunks labels link")
        self.sureness = block.column("chunks scores link")

    cdef int choose(self) except -1 nogil:
        cdef int32_t focus, kind
        self.start_pairs()
        self.outline.update()
        expect_links(self.outline)
        for focus in range(self.outline.size):
            kind = self.outline.nodes[focus].kind
            if kind & VERBS:
                self.pair_clause(focus)
            elif kind & (NOUN_CHUNK | ADJECTIVE_CHUNK):
                self.pair_phrase(focus)
            elif kind == PARTICLE and self.outline.nodes[focus].previous_verb >= 0:
                self.add_pair(self.outline.nodes[focus].previous_verb, focus)
        return 0

    cdef int pair_clause(self, int32_t verb) except -1 nogil:
        """With the verbs around it, and the phrases just before it."""
        cdef const Node* nodes = self.outline.nodes
        cdef int32_t head = nodes[verb].previous_verb, n = 0
        while head >= 0 and n < VERBS_LEFT:
            self.add_pair(head, verb)
            head, n = nodes[head].previous_verb, n + 1
        self.pair_leftwards(verb, clause_start(nodes, verb), NOMINAL | ADJECTIVE_CHUNK, COORDINATOR)
        head, n = nodes[verb].next_verb, 0
        while head >= 0 and n < VERBS_RIGHT:
            if nodes[head].kind & (FINITE_VERB | BARE_VERB):
                self.add_pair(head, verb)
                n += 1
            head = nodes[head].next_verb
        return 0

    cdef int pair_phrase(self, int32_t phrase) except -1 nogil:
        cdef const Node* node = &self.outline.nodes[phrase]
        if is_a(self.outline.nodes, node.opener, PAUSE | COORDINATOR | BRACKET_OPENS | STOP | NOUN_CHUNK) or (
            is_a(self.outline.nodes, node.opener, PNP) and node.owner < 0
        ):
            self.pair_leftwards(phrase, phrase, NOUN_CHUNK | (PNP if node.kind == NOUN_CHUNK else ADJECTIVE_CHUNK), 0)
        return 0

    cdef int pair_leftwards(self, int32_t focus, int32_t start, int32_t kinds, int32_t barriers) except -1 nogil:
        cdef const Node* nodes = self.outline.nodes
        cdef int32_t head = start - 1, n = 0
        while (
            head >= nodes[focus].low and n < PHRASES_LEFT and not nodes[head].kind & (VERBS | SUBORDINATOR | barriers)
        ):
            if nodes[head].kind & kinds:
                self.add_pair(head, focus)
                n += 1
            head -= 1
        return 0

    cdef int describe(self) except -1 nogil:
        cdef int32_t* ties = resize(self.tie, self.size)
        cdef int32_t* expected = resize(self.expected, self.size)
        cdef const Node* focus
        cdef Py_ssize_t pair
        self.describe_end(self.focus.values, 0)
        self.describe_end(self.head.values, 1)
        for pair in range(self.size):
            focus = &self.outline.nodes[self.focus.values[pair]]
            ties[pair] = tie_of(self.outline, self.head.values[pair], self.focus.values[pair])
            expected[pair] = focus.link if focus.governor == self.head.values[pair] or not focus.link else PRT_LINK + 1
        return PairFramer.describe(self)

    cdef int describe_end(self, const int32_t* units, int end) except -1 nogil:
        cdef int32_t* openers = resize(self.openers[end], self.size)
        cdef int32_t* markers = resize(self.markers[end], self.size)
        cdef int32_t* roles = resize(self.roles[end], self.size)
        cdef const Node* node
        cdef Py_ssize_t pair
        forget_if_full(self.openers[end].names)
        forget_if_full(self.markers[end].names)
        for pair in range(self.size):
            if pair and units[pair] == units[pair - 1]:
                openers[pair], markers[pair], roles[pair] = openers[pair - 1], markers[pair - 1], roles[pair - 1]
                continue
            node = &self.outline.nodes[units[pair]]
            openers[pair] = self.word_or_symbol(self.openers[end], node.opener)
            markers[pair] = self.word_or_symbol(self.markers[end], node.marker)
            roles[pair] = role_of(self.outline.nodes, node)
        return 0

    cdef int32_t word_or_symbol(self, Cells* column, int32_t unit) except -1 nogil:
        if is_a(self.outline.nodes, unit, FUNCTION_WORDS):
            return own_code(column, self.block.tokens.form.names, self.block.tokens.form.values[self.units.head[unit]])
        return own_code(column, self.units.symbols.names, self.units.symbols.values[unit] if unit >= 0 else -1)

    cdef int decide(self) except -1 nogil:
        """Each focus takes its strongest head, if that is plausible."""
        cdef const float* strength = self.strengths()
        cdef const Contest* contests = self.hold_contests(strength)
        cdef int32_t label, other
        cdef Py_ssize_t pair
        Framer.decide(self)
        for pair in range(self.size):
            label = self.likeliest_link(pair)
            if contests[3 * self.focus.values[pair]].first != pair or strength[pair] < LEAST_STRENGTH:
                label = 0
            self.choice.values[pair], floats(self.chance)[pair] = label, strength[pair]
            other = contests[3 * self.focus.values[pair]].second
            if label and other >= 0 and strength[other] > 0.1 and label == self.likeliest_link(other):
                # Two heads that compete for the same link agree at least on its type.
                floats(self.chance)[pair] += (1 - strength[pair]) * strength[other]
        return 0

    cdef inline int32_t likeliest_link(self, Py_ssize_t pair) noexcept nogil:
        return self.second.values[pair] if is_blank(self.labels, self.best.values[pair]) else self.best.values[pair]

    cdef int apply(self) except -1 nogil:
        cdef Py_ssize_t n = self.block.chunks.start.size, pair
        cdef int32_t* governors = fill(self.governors, n, -1)
        cdef int32_t* links = fill(self.links, n, 0)
        cdef float* sureness = <float*>fill(self.sureness, n, 0)
        cdef int32_t chunk, governor
        self.links.names = self.labels
        for pair in range(self.size):
            chunk = self.units.last_chunk[self.focus.values[pair]]
            governor = self.units.last_chunk[self.head.values[pair]]
            if not is_blank(self.labels, self.choice.values[pair]) and chunk >= 0 and governor >= 0:
                governors[chunk], links[chunk] = governor, self.choice.values[pair]
                sureness[chunk] = floats(self.chance)[pair]
        return 0


cdef int32_t role_of(const Node* nodes, const Node* node) noexcept nogil:
    """A place in ROLES."""
    cdef int32_t subject
    if node.kind & VERBS:
        subject = (node.subject >= 0) + node.has_own_subject
        return FIRST_VERB_ROLE + 3 * subject + (1 if node.object >= 0 else 2 * (node.predicate >= 0))
    if node.kind == PNP and node.anchor >= 0:
        return ON_VERB if nodes[node.anchor].kind & VERBS else ON_NOUN
    return node.role


cdef int32_t tie_of(Outline outline, int32_t head, int32_t focus) noexcept nogil:
    """A place in TIES: what two units have in common."""
    cdef const Node* above = &outline.nodes[head]
    cdef const Node* node = &outline.nodes[focus]
    cdef const int32_t* tags = outline.block.tokens.tag.values
    if not node.kind & VERBS:
        if node.owner >= 0 and node.owner == above.owner and node.role == above.role:
            return SAME_ROLE
        return SAME_TAG if tags[node.head] == tags[above.head] else NO_TIE
    if node.subject >= 0 and node.subject == above.subject:
        return SAME_SUBJECT
    if node.marker >= 0 and outline.nodes[node.marker].anchor == head:
        return ANTECEDENT
    return ARGUMENT if above.owner == focus else SAME_TAG if tags[node.start] == tags[above.start] else NO_TIE
