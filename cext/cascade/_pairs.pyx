"""Instances that are pairs of units, a focus and the head that it may depend on."""

from itertools import product

from mbsp.data.strings import Strings

from libc.math cimport expf
from libc.stdint cimport uint32_t
from libc.stdlib cimport abs
from mbsp.kernels.cascade._block cimport Block, fill, number_at, push, refresh, resize
from mbsp.kernels.cascade._framing cimport Reader, is_blank, scores_of
from mbsp.kernels.cascade._units cimport (
    ADVERB_CHUNK, BARE_VERB, COORDINATOR, FINITE_VERB, NOUNS, OTHER_UNIT, PARTICLE, PNP, QUOTE, STOP, SUBORDINATOR,
    VERBS, WH_ADVERB_CHUNK, WH_CHUNK, sentence_start, sentence_stop,
)
from mbsp.kernels.text._names cimport Text, clear_names, intern

cdef enum:
    FARTHEST = 9
    MOST_PATHS = 4000  # that are remembered from earlier texts

# Three views of what lies between the two units, from fine to coarse.
PATHS = ("path", "core", "clauses")
cdef int32_t PATH_KINDS[N_PATHS]
PATH_KINDS[0] = ~OTHER_UNIT
PATH_KINDS[1] = ~(OTHER_UNIT | PNP | ADVERB_CHUNK | PARTICLE | QUOTE)
PATH_KINDS[2] = WH_CHUNK | SUBORDINATOR | WH_ADVERB_CHUNK | COORDINATOR | STOP | VERBS

DISTANCES = Strings.of([f"{distance:+}" for distance in range(-FARTHEST, FARTHEST + 1)])
SIDES = Strings.of(["left", "right"])
LEFTOVERS = Strings.of([f"{n} nouns, {v} of {finite} verbs" for n, v, finite in product(range(3), repeat=3)])
RIVALS = Strings.of(["none", *[f"{s} {p}" for s in ("weak", "fair", "strong") for p in ("nearer", "farther")]])


cdef Py_ssize_t reach_left(Units units, Py_ssize_t centre, int32_t kinds, int count) noexcept nogil:
    """The first unit of the stretch before `centre` that has so many of these kinds, within its sentence."""
    cdef Py_ssize_t unit = centre, start = sentence_start(units, centre)
    while unit > start and count > 0:
        unit -= 1
        count -= units.kind[unit] & kinds != 0
    return unit


cdef Py_ssize_t reach_right(Units units, Py_ssize_t centre, int32_t kinds, int count) noexcept nogil:
    """The unit after the like stretch on the right."""
    cdef Py_ssize_t unit = centre + 1, stop = sentence_stop(units, centre)
    while unit < stop and count > 0:
        count -= units.kind[unit] & kinds != 0
        unit += 1
    return unit


cdef inline void enter(Contest* contest, int32_t pair, const float* strength) noexcept nogil:
    """Of equally strong pairs, the later wins."""
    if contest.first < 0 or strength[pair] >= strength[contest.first]:
        contest.first, contest.second = pair, contest.first
    elif contest.second < 0 or strength[pair] >= strength[contest.second]:
        contest.second = pair


cdef inline void write_rival(
    PairFramer framer, int32_t pair, Contest contest, const float* strength, int32_t* rival, int32_t* guess
) noexcept nogil:
    """How strong the strongest other pair of the group is, whether it spans more, and its label."""
    cdef const int32_t* heads = framer.head.values
    cdef const int32_t* focuses = framer.focus.values
    cdef int32_t other = contest.second if contest.first == pair else contest.first
    cdef bint counts = other >= 0
    other = max(other, 0)
    counts &= strength[other] > <float>0.1
    cdef int32_t band = 1 + (strength[other] > <float>0.5) + (strength[other] > <float>0.9)
    cdef bint farther = abs(heads[other] - focuses[other]) > abs(heads[pair] - focuses[pair])
    rival[pair], guess[pair] = counts * (2 * band - 1 + farther), counts * framer.best.values[other]


cdef class PairFramer(Framer):
    def __init__(self, Block block not None):
        cdef int number
        Framer.__init__(self, block)
        self.units = block.shared(Units)
        self.sequence, self.head = self.units.sentence_cells, self.add_anchor("head")
        self.distance, self.side = self.add_own("distance", DISTANCES), self.add_own("side", SIDES)
        for number in range(N_PATHS):
            self.paths[number] = self.add_own(PATHS[number])
        self.rival, self.rival_guess = self.add_belief("rival", RIVALS), self.add_belief("rival_guess")
        self.mate, self.mate_guess = self.add_belief("mate", RIVALS), self.add_belief("mate_guess")
        tags = block.language.listed("grammar.links.opposite_tags")
        self.opposite_tags = block.lookup(&block.tokens.tag, block.language.numbered(tags))
        self.opposite = self.add_belief("opposite", ["none", "other", *tags])
        self.opposite_guess, self.unclaimed = self.add_belief("opposite_guess"), self.add_belief("unclaimed", LEFTOVERS)
        self.strength, self.contests = block.scratch(), block.scratch()
        self.leftovers, self.path_scratch = block.scratch(), block.scratch()

    cdef int read_table(self, feature, Reader* reader) except -1:
        """Any column of the tokens is that of a unit's head word."""
        if feature.column in ("symbol", "voice"):
            reader.column = self.units.symbols if feature.column == "symbol" else self.units.voices
        elif feature.column in ("first", "first_tag"):
            reader.column = &self.block.tokens.form if feature.column == "first" else &self.block.tokens.tag
            reader.via = self.units.start_cells
        elif feature.column == "last":
            reader.column, reader.via = &self.block.tokens.form, self.units.last_cells
        else:
            Framer.read_table(self, feature, reader)
            reader.via = self.units.head_cells
        return 0

    cdef int start_pairs(self) except -1 nogil:
        """A subclass's `choose` calls this, and then `add_pair` for each instance."""
        resize(self.head, 0)
        resize(self.focus, 0)
        return self.units.update()

    cdef int add_pair(self, Py_ssize_t head, Py_ssize_t focus) except -1 nogil:
        push(self.head, head)
        return push(self.focus, focus)

    cdef int describe(self) except -1 nogil:
        cdef int32_t* distance = resize(self.distance, self.size)
        cdef int32_t* side = resize(self.side, self.size)
        cdef Py_ssize_t pair
        cdef int32_t offset
        cdef int number
        for pair in range(self.size):
            offset = self.focus.values[pair] - self.head.values[pair]
            distance[pair], side[pair] = min(max(offset, -FARTHEST), FARTHEST) + FARTHEST, offset > 0
        for number in range(N_PATHS):
            if not self.paths[number].unread:
                self.write_path(self.paths[number], PATH_KINDS[number])
        return 0

    cdef int write_path(self, Cells* path, int32_t kinds) except -1 nogil:
        """The symbols of the units of these kinds that lie between the two of each pair."""
        cdef Py_ssize_t n = self.units.size, unit, pair, left, right
        cdef int32_t* before = resize(self.path_scratch, 2 * n + 2)
        cdef uint32_t* symbols = <uint32_t*>before + n + 1
        cdef int32_t* codes = resize(path, self.size)
        before[0] = 0
        for unit in range(n):
            symbols[before[unit]] = self.units.symbols.values[unit]
            before[unit + 1] = before[unit] + (self.units.kind[unit] & kinds != 0)
        if path.names.size > MOST_PATHS:
            clear_names(path.names)
        for pair in range(self.size):
            left = before[min(self.head.values[pair], self.focus.values[pair]) + 1]
            right = before[max(self.head.values[pair], self.focus.values[pair])]
            codes[pair] = intern(path.names, Text(symbols + left, max(right - left, 0)))
        return 0

    cdef const float* strengths(self) except NULL nogil:
        """The probability that each pair is linked at all. The label "" sorts first."""
        cdef float* strength = <float*>resize(self.strength, self.size)
        cdef bint always = not is_blank(self.labels, 0)
        cdef Py_ssize_t pair
        for pair in range(self.size):
            strength[pair] = 1 if always else max(<float>1 - expf(scores_of(self, pair)[0]), <float>0)
        return strength

    cdef const Contest* hold_contests(self, const float* strength) except NULL nogil:
        """Three for each unit: among its heads, its dependents on the left, and those on the right."""
        cdef Contest* contests = <Contest*>fill(self.contests, 6 * self.units.size, -1)
        cdef Py_ssize_t pair
        for pair in range(self.size):
            enter(&contests[3 * self.focus.values[pair]], pair, strength)
            enter(&contests[3 * self.head.values[pair] + 1 + self.side.values[pair]], pair, strength)
        return contests

    cdef int believe(self) except -1 nogil:
        """How strongly another head claims the focus (`rival`), and another focus the head's side (`mate`).

        `opposite` is the tag of what is linked on the head's other side: "there is X" has X for its subject.
        """
        cdef const float* strength = self.strengths()
        cdef const Contest* contests = self.hold_contests(strength)
        cdef const Contest* sides
        cdef int32_t* rival = resize(self.rival, self.size)
        cdef int32_t* rival_guess = resize(self.rival_guess, self.size)
        cdef int32_t* mate = resize(self.mate, self.size)
        cdef int32_t* mate_guess = resize(self.mate_guess, self.size)
        cdef int32_t* opposite = fill(self.opposite, self.size, 0)
        cdef int32_t* opposite_guess = fill(self.opposite_guess, self.size, 0)
        cdef int32_t pair, side, across
        refresh(self.opposite_tags)
        for pair in range(self.size):
            sides, side = &contests[3 * self.head.values[pair] + 1], self.side.values[pair]
            write_rival(self, pair, contests[3 * self.focus.values[pair]], strength, rival, rival_guess)
            write_rival(self, pair, sides[side], strength, mate, mate_guess)
            across = sides[1 - side].first
            if across >= 0 and strength[across] > <float>0.5:
                opposite[pair] = 1 + number_at(self.opposite_tags, self.units.head[self.focus.values[across]])
                opposite_guess[pair] = self.best.values[across]
        return self.count_unclaimed(strength)

    cdef int count_unclaimed(self, const float* strength) except -1 nogil:
        """Count what is left between a pair once the likely links are made: nouns, and verbs with no subject."""
        cdef Py_ssize_t n = self.units.size, pair, unit, left, right
        cdef int32_t* claimed = fill(self.leftovers, 4 * n + 3, 0)
        cdef int32_t* nouns = claimed + n  # These three count the units before each.
        cdef int32_t* verbs = nouns + n + 1
        cdef int32_t* finite = verbs + n + 1
        cdef int32_t* codes = resize(self.unclaimed, self.size)
        cdef const int32_t* kind = self.units.kind
        cdef int32_t head, focus
        cdef bint likely
        for pair in range(self.size):
            head, focus = self.head.values[pair], self.focus.values[pair]
            likely = (strength[pair] > <float>0.5) & (kind[focus] & NOUNS != 0)
            claimed[focus] |= NOUNS * likely
            claimed[head] |= VERBS * (likely & (focus < head))
        for unit in range(n):
            nouns[unit + 1] = nouns[unit] + (kind[unit] & ~claimed[unit] & NOUNS != 0)
            verbs[unit + 1] = verbs[unit] + (kind[unit] & ~claimed[unit] & (FINITE_VERB | BARE_VERB) != 0)
            finite[unit + 1] = finite[unit] + (kind[unit] == FINITE_VERB)
        for pair in range(self.size):
            right = max(self.head.values[pair], self.focus.values[pair])
            left = min(min(self.head.values[pair], self.focus.values[pair]) + 1, right)
            codes[pair] = (9 * min(nouns[right] - nouns[left], 2) + 3 * min(verbs[right] - verbs[left], 2)
                           + min(finite[right] - finite[left], 2))
        return 0
