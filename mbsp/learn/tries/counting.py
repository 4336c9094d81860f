"""Count instances into back-off tries, and weigh each level by how well it predicts held-out folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mbsp.errors import SettingsError
from mbsp.kernels.cascade import _backoff, _counting
from mbsp.kernels.text import _hashtable
from mbsp.learn import pooling
from mbsp.learn.hashtable import HashTable
from mbsp.learn.tries.backoff import VOTES_PER_NAT, Backoff, Floats, Ints, encode_counts, levels_of

# Nodes of under 4, under 40 and more instances are weighed apart.
SIZE_BANDS = np.array([4, 40], dtype=np.float32)
N_BANDS = len(SIZE_BANDS) + 1
OFTEN_REACHED = 1 / 2000  # A node with this share of the instances is stored for speed, any other for size.


@dataclass(frozen=True)
class Smoothing:
    strength: float = 3.0  # how many instances a parent's distribution counts for in its child's
    least_gain: float = 0.0  # nodes that tell less than this about their instances (nats) are pruned
    least_count: int = 1


@dataclass(frozen=True)
class Level:
    """The nodes at one level, and their entries: one for each class among a node's instances."""

    parent: int
    row_nodes: Ints  # -1 for a row that stopped higher up
    row_entries: Ints
    first_rows: Ints
    offsets: Ints
    entry_nodes: Ints
    entry_classes: Ints
    entry_parents: Ints
    counts: NDArray[np.int64]


@dataclass(frozen=True)
class Estimate:
    """What one level's nodes say, given some of the instances."""

    lifts: Floats  # per entry
    bands: NDArray[np.int8]  # per entry


def grow(parent: int, nodes: Ints, entries: Ints, values: Ints, classes: Ints, counted: NDArray) -> Level:
    row_nodes, first_rows = _hashtable.number_pairs(nodes, values)
    numbers, entry_rows = _hashtable.number_pairs(row_nodes, classes)
    order = np.argsort(row_nodes[entry_rows], kind="stable")
    renumbered = np.full(len(order) + 1, -1, dtype=np.int32)
    renumbered[order] = np.arange(len(order))
    row_entries, entry_rows = renumbered[numbers], entry_rows[order]
    entry_nodes = row_nodes[entry_rows]
    offsets = np.zeros(len(first_rows) + 1, dtype=np.int32)
    np.cumsum(np.bincount(entry_nodes), out=offsets[1:])
    counts = tally(row_entries[counted], len(order))
    return Level(
        parent, row_nodes, row_entries, first_rows, offsets,
        entry_nodes, classes[entry_rows], entries[entry_rows], counts,
    )  # fmt: skip


def tally(numbers: Ints, size: int) -> NDArray[np.int64]:
    return np.bincount(numbers + 1, minlength=size + 1)[1:]


class Tries:
    """All instances counted at every level. Rows of class -1 are routed through but not counted."""

    def __init__(
        self,
        values: Ints,
        classes: Ints,
        n_classes: int,
        orders: Sequence[Sequence[int]],
        smoothing: Smoothing,
    ) -> None:
        self.values, self.classes, self.n_classes, self.smoothing = values, classes, n_classes, smoothing
        self.parents, self.features = levels_of(orders)
        counted, known = classes >= 0, np.maximum(classes, 0)
        frequencies = tally(classes, n_classes) + 0.5
        self.prior = (frequencies / frequencies.sum()).astype(np.float32)
        self.levels: list[Level] = []
        for parent, feature in zip(self.parents, self.features, strict=True):
            nodes, entries = np.zeros_like(classes), known
            if parent >= 0:
                above = self.levels[parent]
                # A lone instance has nothing to add below the node that isolates it.
                crowded = np.append(np.bincount(above.entry_nodes, above.counts) > 1, False)
                nodes, entries = np.where(crowded[above.row_nodes], above.row_nodes, -1), above.row_entries
            self.levels.append(grow(parent, nodes, entries, values[feature], known, counted))

    def estimates(self, held_out: Ints) -> Iterator[Estimate]:
        held_out = held_out[self.classes[held_out] >= 0]
        strength = np.float32(self.smoothing.strength)
        shares = {-1: self.prior}
        for index, level in enumerate(self.levels):
            counts = (level.counts - tally(level.row_entries[held_out], len(level.counts))).astype(np.float32)
            sizes = np.bincount(level.entry_nodes, counts).astype(np.float32)
            entry_sizes = sizes[level.entry_nodes]
            expected = strength * shares[level.parent][level.entry_parents]
            shares[index] = np.maximum((counts + expected) / (entry_sizes + strength), np.float32(1e-12))
            # log(share / parent's share), less what every class of the node, present or not, loses.
            lifts = np.log(1 + counts / expected)  # several times as fast as log1p
            gains = np.bincount(level.entry_nodes, counts * lifts) - sizes * np.log(1 + sizes / strength)
            useful = (gains >= self.smoothing.least_gain) & (sizes >= self.smoothing.least_count)
            bands = (entry_sizes >= SIZE_BANDS[:, None]).sum(axis=0, dtype=np.int8)
            yield Estimate(lifts * useful.take(level.entry_nodes), bands)

    def add_votes(self, scores: Floats, rows: Ints, held_out: Ints, weights: Floats) -> None:
        for level, estimate, weight in zip(self.levels, self.estimates(held_out), weights, strict=True):
            votes = estimate.lifts * weight.take(estimate.bands)
            _counting.add_lifts(scores, level.row_nodes[rows], level.offsets, level.entry_classes, votes)

    def evidence(self, rows: Ints, held_out: Ints, scores: Floats, start: Floats, out: Floats) -> Floats:
        """Write what the earlier scores, the prior and each band and level say of `rows`.

        `out` is (rows, candidates, weights). Returns the candidates' multiples.
        """
        lifts = np.zeros((len(self.levels), *scores.shape), dtype=np.float32)
        bands = np.empty((len(rows), 1, len(self.levels)), dtype=np.int8)
        for index, (level, estimate) in enumerate(zip(self.levels, self.estimates(held_out), strict=True)):
            nodes = level.row_nodes[rows]
            _counting.add_lifts(lifts[index], nodes, level.offsets, level.entry_classes, estimate.lifts)
            bands[:, 0, index] = np.append(estimate.bands, np.int8(0))[level.row_entries[rows]]
        guess = start[0] * scores + start[1] * np.log(self.prior) + start[-1] * lifts.sum(axis=0)
        chosen, multiples = pooling.candidates(guess, self.classes[rows])
        places = np.arange(len(rows))[:, None] * self.n_classes + chosen
        out[..., 0], out[..., 1] = scores.take(places), np.log(self.prior)[chosen]
        picked = np.moveaxis(lifts.reshape(len(lifts), -1).take(places, axis=1), 0, -1).copy()
        for band, part in enumerate(np.split(out[..., 2:], N_BANDS, axis=-1)):
            np.multiply(picked, bands == band, out=part)
        return multiples

    def freeze(self, carry: float, bias: Floats, weights: Floats, sources: Ints) -> Backoff:
        estimates = list(self.estimates(np.zeros(0, dtype=np.int32)))
        nats = [each.lifts * weight[each.bands] for each, weight in zip(estimates, weights, strict=True)]
        # A vote is one signed byte. Cutting off the large ones would hide the gaps between them.
        largest = max(float(np.abs(level).max(initial=1)) for level in nats)
        votes_per_nat = min(VOTES_PER_NAT, 127 / largest)
        votes = [np.rint(level * votes_per_nat) for level in nats]
        kept = [
            np.bincount(level.entry_nodes, vote != 0) > 0
            for level, vote in zip(self.levels, votes, strict=True)
        ]
        for level, nodes in zip(self.levels[::-1], kept[::-1], strict=True):
            if level.parent >= 0:  # A descent has to pass through a node to reach those below it.
                kept[level.parent][self.levels[level.parent].row_nodes[level.first_rows[nodes]]] = True

        level_keys: list[NDArray[np.uint64]] = []
        keys, places = [], []
        entries = [np.array([_backoff.LAST_ENTRY], dtype=np.uint32)]  # shared by the nodes that do not vote
        for index, level in enumerate(self.levels):
            above = np.zeros(len(level.first_rows), dtype=np.uint64)
            if level.parent >= 0:
                above = level_keys[level.parent][self.levels[level.parent].row_nodes[level.first_rows]]
            values = self.values[self.features[index], level.first_rows]
            level_keys.append(_counting.child_keys(above, index, values))
            packed, starts = pack_entries(level, level_keys[index], votes[index], self.n_classes)
            offsets = np.where(starts < 0, 0, starts + sum(map(len, entries)))
            entries.append(packed)
            keys.append(level_keys[index][kept[index]])
            places.append((offsets | main_sources(level, sources) << _backoff.SOURCE_SHIFT)[kept[index]])
        entries.append(np.full(self.n_classes, _backoff.LAST_ENTRY, dtype=np.uint32))  # No read can overrun.
        if sum(map(len, entries)) >> _backoff.OFFSET_BITS:
            raise SettingsError("the tries hold over 33 million class counts; raise least_gain to prune them")
        table = HashTable.of(np.concatenate(keys), np.concatenate(places))
        return Backoff(
            self.parents,
            self.features,
            table,
            np.concatenate(entries),
            carry,
            bias,
            len(self.values),
            votes_per_nat,
        )


def pack_entries(
    level: Level, keys: NDArray[np.uint64], votes: Floats, n_classes: int
) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """The entries that vote, and where each node's begin among them (-1 if it has none).

    A node with many entries gets one for every class, in order, so that vector code can add them. The
    largest nodes come first, to share the cache, and nothing shows the order of the training text.
    """
    voting = np.flatnonzero(votes)
    voting = voting[np.lexsort((level.entry_classes[voting], level.entry_nodes[voting]))]
    nodes, classes = level.entry_nodes[voting], level.entry_classes[voting]
    lengths = np.bincount(nodes, minlength=len(level.first_rows))
    sizes = np.bincount(level.entry_nodes, level.counts)
    least = np.where(sizes >= OFTEN_REACHED * sizes.sum(), n_classes / 6, n_classes * 2 / 3)
    dense = lengths >= np.maximum(least, min(n_classes, 4))
    ranks = np.where(dense[nodes], classes, np.arange(len(nodes)) - (np.cumsum(lengths) - lengths)[nodes])
    lengths[dense] = n_classes
    order, starts = np.lexsort((keys, -sizes)), np.empty_like(lengths)
    starts[order] = np.cumsum(lengths[order]) - lengths[order]
    packed = np.zeros(lengths.sum(), dtype=np.uint32)
    packed[starts[nodes] + ranks] = (
        votes[voting].astype(np.int8).view(np.uint8)
        | classes.astype(np.uint32) << _backoff.CLASS_SHIFT
        | encode_counts(level.counts[voting]) << _backoff.COUNT_SHIFT
    )
    packed[(starts + lengths - 1)[lengths > 0]] |= _backoff.LAST_ENTRY
    return packed, np.where(lengths > 0, starts + dense * _backoff.DENSE, -1)


def main_sources(level: Level, sources: Ints) -> NDArray[np.int64]:
    numbers, rows = _hashtable.number_pairs(np.where(sources < 0, -1, level.row_nodes), sources)
    best = np.zeros(len(level.first_rows), dtype=np.int64)
    np.maximum.at(best, level.row_nodes[rows], tally(numbers, len(rows)) << 8 | sources[rows])
    return best & 0xFF


def train_backoff(tries: Tries, folds: Ints, sources: Ints, scores: Floats, informed: bool) -> Backoff:
    """Fit the weights, and update `scores` for each row as if its own fold had not been stored.

    `informed` says that the scores come from an earlier classifier, rather than being flat.
    """
    fold_rows = [np.flatnonzero(folds == fold).astype(np.int32) for fold in np.unique(folds)]
    n_orders = len(tries.levels) - len(np.setdiff1d(tries.parents, [-1]))
    start = np.full(2 + N_BANDS * len(tries.levels), (0.5 if informed else 1) / n_orders, dtype=np.float32)
    start[:2] = (0.5, 0) if informed else (0, 1)

    # Enough rows to settle the weights, and few enough that the evidence of one fold fits in memory.
    wanted = min(pooling.MOST_ROWS, 250 * len(start), 2 * 10**8 // (len(tries.levels) * tries.n_classes))
    stride = np.count_nonzero(tries.classes >= 0) // wanted + 1
    samples = [(rows[tries.classes[rows] >= 0][::stride], rows) for rows in fold_rows]
    ends = np.cumsum([len(sample) for sample, _ in samples])
    evidence = np.empty((ends[-1], min(pooling.CANDIDATES, tries.n_classes), len(start)), dtype=np.float32)
    multiples = [
        tries.evidence(sample, rows, scores[sample], start, out)
        for (sample, rows), out in zip(samples, np.split(evidence, ends[:-1]), strict=True)
    ]
    fitted = pooling.fit_weights(np.moveaxis(evidence, -1, 0), np.concatenate(multiples), start)
    del evidence

    carry, bias, weights = (
        float(fitted[0]),
        fitted[1] * np.log(tries.prior),
        fitted[2:].reshape(N_BANDS, -1).T,
    )
    for rows in fold_rows:
        updated = np.float32(carry) * scores[rows] + bias
        tries.add_votes(updated, rows, rows, weights)
        scores[rows] = updated
    return tries.freeze(carry, bias, weights, np.where(tries.classes < 0, -1, sources))
