"""Instances as the kernel stores them: distinct (vector, class) pairs, sorted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.learn.knn.counts import Doubles, Integers, narrowed
from mbsp.learn.knn.statistics import Level


@dataclass(frozen=True, eq=False)
class Rows:
    cells: Integers  # (rows, levels)
    classes: NDArray[np.int32]
    counts: NDArray[np.int32]
    weights: Doubles | None = None  # exemplar weights

    @classmethod
    def of(
        cls,
        levels: Sequence[Level],
        features: Integers,
        classes: Integers,
        counts: Integers | None = None,
        weights: Doubles | None = None,
    ) -> tuple[Self, Integers]:
        """Merge equal instances, which keep the first one's weight. Also return each instance's row."""
        keys = list(_packed(_ranks(levels, features, classes), len(classes)))
        order = np.lexsort(keys[::-1])
        is_first = np.zeros(len(order), dtype=bool)
        is_first[0] = True
        while keys:
            key = keys.pop()[order]
            is_first[1:] |= key[1:] != key[:-1]
        row_of = np.empty(len(order), dtype=np.int32)
        row_of[order] = np.cumsum(is_first, dtype=np.int32) - 1
        firsts = order[is_first]

        wide = any(len(level.codes) > 2**16 for level in levels)
        cells = np.empty((len(firsts), len(levels)), dtype=np.int32 if wide else np.uint16)
        columns, step = [level.column for level in levels], 2**18 // features.shape[1] + 1
        for start in range(0, len(firsts), step):
            cells[start : start + step] = features[firsts[start : start + step]][:, columns]
        totals = np.bincount(row_of, counts).astype(np.int32)
        kept_weights = None if weights is None else weights[firsts]
        return cls(cells, classes[firsts].astype(np.int32), totals, kept_weights), row_of

    def select(self, chosen: NDArray[np.bool_]) -> Self:
        weights = None if self.weights is None else self.weights[chosen]
        return type(self)(self.cells[chosen], self.classes[chosen], self.counts[chosen], weights)

    def state(self) -> dict[str, Any]:
        state = {"cells": self.cells, "classes": narrowed(self.classes), "counts": narrowed(self.counts)}
        return state if self.weights is None else {**state, "weights": self.weights}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        classes, counts = (state[name].astype(np.int32) for name in ("classes", "counts"))
        return cls(state["cells"], classes, counts, state.get("weights"))


def joined_weights(old: Doubles | None, n_old: int, new: Doubles | None, n_new: int) -> Doubles | None:
    """Concatenate exemplar weights, where having none means that all are 1."""
    if old is None and new is None:
        return None
    return np.concatenate([np.ones(n_old) if old is None else old, np.ones(n_new) if new is None else new])


def _ranks(levels: Sequence[Level], features: Integers, classes: Integers) -> Iterator[tuple[Integers, int]]:
    """Yield each sort key with its number of bits. Values sort by code, then by id."""
    for level in levels:
        ranks = np.empty(len(level.codes), dtype=np.uint32)
        ranks[np.argsort(level.codes, kind="stable")] = np.arange(len(ranks))
        yield ranks[features[:, level.column]], (len(ranks) - 1).bit_length()
    yield classes.astype(np.uint32), int(classes.max()).bit_length()


def _packed(ranks: Iterator[tuple[Integers, int]], n: int) -> Iterator[NDArray[np.uint64]]:
    """Join sort keys into as few 64-bit words as will hold them."""
    word, used = np.zeros(n, dtype=np.uint64), 0
    for key, bits in ranks:
        if used + bits > 64:
            yield word
            word, used = np.zeros(n, dtype=np.uint64), 0
        word <<= np.uint64(bits)
        word |= key
        used += bits
    yield word
