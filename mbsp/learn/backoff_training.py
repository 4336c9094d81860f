"""Count instances into back-off tries, and weigh each level by how well it predicts held-out folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mbsp import _backoff, _hashtable
from mbsp.errors import SettingsError
from mbsp.learn import pooling
from mbsp.learn.backoff import Backoff, Floats, Ints, encode_counts, levels_of
from mbsp.learn.hashtable import HashTable

SIZE_BANDS = np.array([4, 40])  # Nodes of under 4, under 40 and more instances are weighed apart.
N_BANDS = len(SIZE_BANDS) + 1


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
    bands: NDArray[np.intp]  # per entry
    useful: NDArray[np.bool_]  # per node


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
            lifts = np.log1p(counts / expected)
            gains = np.bincount(level.entry_nodes, counts * lifts) - sizes * np.log1p(sizes / strength)
            useful = (gains >= self.smoothing.least_gain) & (sizes >= self.smoothing.least_count)
            bands = sum((entry_sizes >= edge).astype(np.intp) for edge in SIZE_BANDS)
            yield Estimate(lifts * useful[level.entry_nodes], bands, useful)

    def add_votes(self, scores: Floats, rows: Ints, held_out: Ints, weights: Floats) -> None:
        for level, estimate, weight in zip(self.levels, self.estimates(held_out), weights, strict=True):
            votes = estimate.lifts * weight[estimate.bands]
            _backoff.add_lifts(scores, level.row_nodes[rows], level.offsets, level.entry_classes, votes)

    def evidence(self, rows: Ints, held_out: Ints, scores: Floats, start: Floats) -> tuple[Floats, Floats]:
        """For `fit_weights`: what the earlier scores, the prior and each level and band say of `rows`."""
        estimates = list(self.estimates(held_out))
        lifts = np.zeros((len(self.levels), *scores.shape), dtype=np.float32)
        for level, estimate, out in zip(self.levels, estimates, lifts, strict=True):
            _backoff.add_lifts(out, level.row_nodes[rows], level.offsets, level.entry_classes, estimate.lifts)
        guess = start[0] * scores + start[1] * np.log(self.prior) + start[-1] * lifts.sum(axis=0)
        chosen, multiples = pooling.candidates(guess, self.classes[rows])
        each = np.arange(len(rows))
        evidence = np.zeros((len(start), *chosen.shape), dtype=np.float32)
        evidence[0], evidence[1] = scores[each[:, None], chosen], np.log(self.prior)[chosen]
        for index, (level, estimate) in enumerate(zip(self.levels, estimates, strict=True)):
            bands = np.append(estimate.bands, 0)[level.row_entries[rows]]
            evidence[2 + N_BANDS * index + bands, each] = lifts[index][each[:, None], chosen]
        return evidence, multiples

    def freeze(self, carry: float, bias: Floats, weights: Floats, sources: Ints) -> Backoff:
        estimates = list(self.estimates(np.zeros(0, dtype=np.int32)))
        votes = [
            np.clip(np.rint(estimate.lifts * weight[estimate.bands] * _backoff.VOTES_PER_NAT), -128, 127)
            for estimate, weight in zip(estimates, weights, strict=True)
        ]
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
            level_keys.append(_backoff.child_keys(above, index, values))
            packed, starts = pack_entries(level, votes[index], self.n_classes)
            offsets = np.where(starts < 0, 0, starts + sum(map(len, entries)))
            entries.append(packed)
            keys.append(level_keys[index][kept[index]])
            places.append((offsets | main_sources(level, sources) << _backoff.SOURCE_SHIFT)[kept[index]])
        entries.append(np.full(self.n_classes, _backoff.LAST_ENTRY, dtype=np.uint32))  # No read can overrun.
        if sum(map(len, entries)) >> _backoff.OFFSET_BITS:
            raise SettingsError("the tries hold over 33 million class counts; raise least_gain to prune them")
        nodes = HashTable.of(np.concatenate(keys), np.concatenate(places))
        return Backoff(
            self.parents, self.features, nodes, np.concatenate(entries), carry, bias, len(self.values)
        )


def pack_entries(level: Level, votes: Floats, n_classes: int) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """The entries that vote, and where each node's begin among them (-1 if it has none).

    A node with many entries gets one for every class, in order, so that vector code can add them.
    """
    voting = np.flatnonzero(votes)
    nodes, classes = level.entry_nodes[voting], level.entry_classes[voting]
    lengths = np.bincount(nodes, minlength=len(level.first_rows))
    dense = lengths >= max(n_classes / 6, min(n_classes, 4))
    ranks = np.where(dense[nodes], classes, np.arange(len(nodes)) - (np.cumsum(lengths) - lengths)[nodes])
    lengths[dense] = n_classes
    starts = np.cumsum(lengths) - lengths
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
    stride = max(1, np.count_nonzero(tries.classes >= 0) // wanted)
    samples = [(rows[tries.classes[rows] >= 0][::stride], rows) for rows in fold_rows]
    parts = [tries.evidence(sample, rows, scores[sample], start) for sample, rows in samples]
    evidence, multiples = zip(*parts, strict=True)
    fitted = pooling.fit_weights(np.concatenate(evidence, axis=1), np.concatenate(multiples), start)

    carry, bias, weights = float(fitted[0]), fitted[1] * np.log(tries.prior), fitted[2:].reshape(-1, N_BANDS)
    for rows in fold_rows:
        updated = np.float32(carry) * scores[rows] + bias
        tries.add_votes(updated, rows, rows, weights)
        scores[rows] = updated
    return tries.freeze(carry, bias, weights, np.where(tries.classes < 0, -1, sources))
