"""How often each value of a feature occurs with each label."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer]
Doubles = NDArray[np.float64]


def narrowed(array: Integers) -> Integers:
    """The same numbers, which are not negative, in the smallest type that holds them."""
    top = int(array.max(initial=0))
    return array.astype(np.uint8 if top < 2**8 else np.uint16 if top < 2**16 else np.int32, copy=False)


@dataclass(frozen=True, eq=False)
class ValueCounts:
    """Value v has the labels `labels[starts[v]:starts[v + 1]]`, rising, each with a count above 0."""

    starts: NDArray[np.int32]
    labels: NDArray[np.int32]
    counts: NDArray[np.int32]

    @classmethod
    def of(
        cls, values: Integers, labels: Integers, counts: Integers | None, size: int, n_labels: int
    ) -> Self:
        cells = values.astype(np.int64) * n_labels + labels
        if size * n_labels <= 8 * len(cells):
            totals = np.bincount(cells, counts)
            cells = np.flatnonzero(totals)
            totals = totals[cells]
        elif counts is None:
            cells, totals = np.unique(cells, return_counts=True)
        else:
            cells, inverse = np.unique(cells[counts > 0], return_inverse=True)
            totals = np.bincount(inverse, counts[counts > 0])
        starts = np.searchsorted(cells, np.arange(size + 1) * n_labels)
        return cls(starts.astype(np.int32), (cells % n_labels).astype(np.int32), totals.astype(np.int32))

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    def values(self) -> Integers:
        """The value of each cell."""
        return np.repeat(np.arange(self.size), np.diff(self.starts))

    def totals(self) -> Doubles:
        return np.bincount(self.values(), self.counts, self.size).astype(np.float64, copy=False)

    def cells_of(self, values: Integers, labels: Integers) -> Integers:
        """Where these pairs, which all occur, stand in `counts`."""
        n_labels = int(self.labels.max()) + 1
        return np.searchsorted(
            self.values() * n_labels + self.labels, values.astype(np.int64) * n_labels + labels
        )


def equal_bins(numbers: Doubles, totals: Doubles, n_bins: int) -> Integers:
    """Cut the numbers that occur, in order, into bins of equally many; the first take the remainder."""
    present = np.flatnonzero(totals)
    n_bins = min(n_bins, len(present))
    sizes = len(present) // n_bins + (np.arange(n_bins) < len(present) % n_bins)
    bins = np.zeros(len(numbers), dtype=np.int32)
    bins[present[np.argsort(numbers[present], kind="stable")]] = np.repeat(np.arange(n_bins), sizes)
    return bins


def entropy(counts: Integers) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(abs((shares * np.log2(shares)).sum()))
