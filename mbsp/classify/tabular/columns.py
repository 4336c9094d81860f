"""Turn a column's values into the ids that a memory works with."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.learn.knn.counts import Doubles, Integers

# A column is an array of floats, in which NaN is missing, or an array of str objects, in which "" is.
Cells = NDArray[Any]


def holds_numbers(column: Cells) -> bool:
    return column.dtype.kind == "f"


def as_texts(column: Cells) -> Cells:
    """Spell numbers so that 1 and 1.0 are one symbol."""
    if not holds_numbers(column):
        return column
    numbers, inverse = np.unique(column + 0.0, return_inverse=True)
    texts = ["" if number != number else repr(number).removesuffix(".0") for number in numbers.tolist()]
    return np.array(texts, dtype=object)[inverse]


@dataclass(frozen=True, eq=False)
class Symbols:
    """Numbers texts by first appearance."""

    values: list[str]

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {value: number for number, value in enumerate(self.values)}

    def extended(self, column: Cells) -> Self:
        return type(self)(list(dict.fromkeys(chain(self.values, as_texts(column)))))

    def ids(self, column: Cells) -> Integers:
        """Unseen values get -1."""
        return np.fromiter(map(self._ids.get, as_texts(column), repeat(-1)), np.int32, len(column))

    def column(self, ids: Integers) -> Cells:
        return np.array(self.values, dtype=object)[ids]


@dataclass(frozen=True, eq=False)
class Numbers:
    values: Doubles

    @cached_property
    def _sorted(self) -> tuple[Integers, Doubles]:
        order = np.argsort(self.values, kind="stable")
        return order, self.values[order]

    def extended(self, column: Cells) -> Self:
        distinct = np.unique(column)
        new = distinct[self.ids(distinct) < 0] if len(self.values) else distinct
        return type(self)(np.concatenate([self.values, new]))

    def ids(self, column: Cells) -> Integers:
        order, ordered = self._sorted
        places = np.minimum(np.searchsorted(ordered, column), len(order) - 1)
        same = (ordered[places] == column) | (np.isnan(ordered[places]) & np.isnan(column))
        return np.where(same, order[places], -1)

    def column(self, ids: Integers) -> Cells:
        return self.values[ids]
