"""Instances that are pairs of units, a focus and the head that it may depend on."""

from functools import partial
from itertools import product

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Table
from mbsp.data.strings import Column, Floats, Ints, Strings, ranges
from mbsp.learn.labeling.features import Frame
from mbsp.learn.labeling.labeler import Guesses
from mbsp.stages.units import VERBS, Units

FARTHEST = 9
DISTANCES = Strings.of(f"{distance:+}" for distance in range(-FARTHEST, FARTHEST + 1))
SIDES = Strings.of(["left", "right"])
# Three views of what lies between the two units, from fine to coarse.
PATHS = {"path": 'NWPpSAwJr&,:()x"' + VERBS, "core": "NWpSwJ&,:()x" + VERBS, "clauses": "WSw&:" + VERBS}
HEAD_TAGS = tuple("none other EX PRP DT WP WDT WRB NN NNS NNP CD JJ RB".split())
OPPOSITES = Strings.of(HEAD_TAGS)
STRENGTH_EDGES = (0.1, 0.5, 0.9)
LEFTOVERS = Strings.of(f"{n} nouns, {v} of {finite} verbs" for n, v, finite in product(range(3), repeat=3))
RIVALS = Strings.of(
    ["none", *(f"{s} {p}" for s in ("weak", "fair", "strong") for p in ("nearer", "farther"))]
)


def around(units: Units, centres: Ints, symbols: str, left: int, right: int) -> tuple[Ints, Ints]:
    """Pair each centre with up to so many units of these kinds on either side, within its sentence."""
    before, sentences = units.before(symbols), units.sequence[centres]
    firsts = np.maximum(before[centres] - left, before[units.bounds[sentences]])
    stops = np.minimum(before[centres + 1] + right, before[units.bounds[sentences + 1]])
    owners, numbers = ranges(firsts, stops)
    centres, others = centres[owners], np.flatnonzero(units.are(symbols)).astype(np.int32)[numbers]
    return centres[centres != others], others[centres != others]


def count_between(units: Units, symbols: str, one: Ints, other: Ints) -> Ints:
    before = units.before(symbols)
    return before[np.maximum(one, other)] - before[np.minimum(one, other) + 1]


def pair_frame(units: Units, heads: Ints, focuses: Ints) -> Frame:
    own = {
        "distance": Column(np.clip(focuses - heads, -FARTHEST, FARTHEST) + FARTHEST, DISTANCES),
        "side": Column((focuses > heads).astype(np.int32), SIDES),
    }
    lefts, rights = np.minimum(heads, focuses) + 1, np.maximum(heads, focuses)
    for name, symbols in PATHS.items():
        before = units.before(symbols)
        own[name] = Column.of_spans(units.symbols[units.are(symbols)], before[lefts], before[rights])
    anchors = {"": focuses, "head": heads}
    return Frame(units, units.sequence, anchors, own, partial(competition, units, heads, focuses))


def strengths(guesses: Guesses) -> Floats:
    """The probability that each pair is linked at all. The label "" sorts first."""
    if guesses.labels[0]:
        return np.ones_like(guesses.confidence)
    return 1 - np.exp(guesses.scores[:, 0])


def strongest(groups: Ints, strength: Floats, among: NDArray[np.bool_] | None = None) -> Ints:
    """For each row, the strongest row of its group, the later among equals; -1 if `among` leaves none."""
    ranks = (np.maximum(strength, 0).view(np.int32).astype(np.int64) << 32) | np.arange(len(groups))
    best = np.full(groups.max(initial=0) + 1, -1, dtype=np.int64)
    np.maximum.at(best, groups, ranks if among is None else np.where(among, ranks, -1))
    return best.astype(np.int32)[groups]


def competition(units: Units, heads: Ints, focuses: Ints, guesses: Guesses) -> dict[str, Column]:
    """How strongly another head claims the focus (`rival`), and another focus the head's side (`mate`).

    `opposite` is the tag of what is linked on the head's other side: "there is X" has X for its subject.
    """
    strength, reach = strengths(guesses), np.abs(heads - focuses)
    columns, sides = {}, 2 * heads + (focuses > heads)
    for name, groups in (("rival", focuses), ("mate", sides)):
        best = strongest(groups, strength)
        leading = best == np.arange(len(best))
        other = np.where(leading, strongest(groups, strength, ~leading), best)
        band = sum((strength[other] > edge).astype(np.int32) for edge in STRENGTH_EDGES) * (other >= 0)
        columns[name] = Column(np.maximum(2 * band - 1 + (reach[other] > reach), 0), RIVALS)
        columns[f"{name}_guess"] = Column(guesses.best[other] * (band > 0), guesses.labels)
    # The loop ends with `best` as the strongest pair on each side of each head.
    leaders = np.full(2 * len(units.symbols), -1, dtype=np.int32)
    leaders[sides] = np.where(strength[best] > 0.5, best, -1)
    across = leaders[sides ^ 1]
    kinds = units["tag"].map(lambda tag: HEAD_TAGS.index(tag) if tag in HEAD_TAGS else 1, np.int32)
    columns["opposite"] = Column(kinds[focuses[across]] * (across >= 0), OPPOSITES)
    columns["opposite_guess"] = Column(guesses.best[across] * (across >= 0), guesses.labels)
    return columns | {"unclaimed": unclaimed(units, heads, focuses, strength)}


def unclaimed(units: Units, heads: Ints, focuses: Ints, strength: Floats) -> Column:
    """Count what is left between a pair once the likely links are made: nouns, and verbs with no subject."""
    likely = (strength > 0.5) & units.are("NW")[focuses]
    nouns, verbs = units.are("NW"), units.are("VB")
    nouns[focuses[likely]] = verbs[heads[likely & (focuses < heads)]] = False
    lefts, rights = np.minimum(heads, focuses), np.maximum(heads, focuses) - 1
    totals = (np.cumsum(marks, dtype=np.int32) for marks in (nouns, verbs, units.are("V")))
    counts = [np.minimum(total.take(rights) - total.take(lefts), 2) for total in totals]
    return Column(9 * counts[0] + 3 * counts[1] + counts[2], LEFTOVERS)


def linked(units: Units, frame: Frame, links: Table) -> Column:
    """The type of the link between each instance's two units, or ""."""
    size = np.int64(len(units.symbols))
    keys = units.of_token[links.ints["head"]] * size + units.of_token[links.ints["dependent"]]
    keys, firsts = np.unique(np.append(keys, size * size), return_index=True)
    wanted = frame.anchors["head"] * size + frame.anchors[""]
    places, types = np.searchsorted(keys, wanted), links.labels["type"]
    codes = np.append(types.codes + 1, 0)[firsts[places]] * (keys[places] == wanted)
    return Column(codes.astype(np.int32), Strings.of(["", *types.names]))
