"""How a feature's strings become the integers that the learners see."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from mbsp.data.strings import Bytes, Column, Floats, Ints, Strings, pack_names, unpack_names
from mbsp.io.modelfile import array
from mbsp.kernels.cascade._framing import RARE
from mbsp.kernels.text import _hashtable
from mbsp.learn.hashtable import HashTable
from mbsp.learn.labeling.features import N_FOLDS, OUTSIDE_VALUE, RARE_VALUE

RESERVED = (RARE_VALUE, OUTSIDE_VALUE)
UNNAMED = "<unnamed>"  # stands for a value that is stored only as a hash
LEAST_NAMED = 20  # occurrences, in several folds, for a value to be stored as text
LEAST_SHARE = 0.07  # of a value's occurrences, for a label to be part of its ambiguity class
SELDOM = 2  # The class of a value seen this seldom is marked "?".
ZIPF = 10  # The word of rank r makes up about 1 / (ZIPF r) of a text.
UNSEEN_RANK = 4  # times the size of the vocabulary


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Frozen, so that memory does not grow with the text: a string it lacks is RARE."""

    table: HashTable
    packed_names: Bytes

    @cached_property
    def names(self) -> list[str]:
        names = [*RESERVED, *unpack_names(self.packed_names)]
        return names + [UNNAMED] * (self.table.largest() + 1 - len(names))

    def ids(self, strings: Strings) -> Ints:
        return self.table.find(strings.hashes, RARE)

    def surprise(self, strings: Strings) -> Floats:
        """Each string's negative log probability, estimated from its rank by Zipf's law."""
        ids = self.ids(strings)
        ranks = np.where(ids == RARE, UNSEEN_RANK * (self.table.largest() + 100), ids)
        return np.log(ZIPF * ranks, dtype=np.float32)

    def state(self) -> dict[str, Any]:
        return {"table": self.table.state(), "names": self.packed_names}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(HashTable.from_state(state["table"]), array(state, "names", np.uint8, 1))


def distinct(column: Column) -> Column:
    names = column.names
    return Column.of_spans(names.chars, names.offsets[:-1], names.offsets[1:]).take(column.codes)


def learn_values(column: Column, folds: Ints, least_count: int) -> Vocabulary:
    """Keep the values that occur in several folds. The rest teach the model what a new value is like.

    So that a model does not give its text away, rare values are kept as hashes, and none in their order.
    """
    column = distinct(column)
    n_names = len(column.names)
    _, firsts = _hashtable.number_pairs(column.codes, folds)
    spread = np.bincount(column.codes[firsts], minlength=n_names)
    counts = np.bincount(column.codes, minlength=n_names)
    kept = np.flatnonzero((spread >= min(2, least_count, spread.max(initial=1))) & (counts >= least_count))
    kept = kept[np.lexsort((column.names.hashes[kept], -counts[kept]))]
    table = HashTable.of(column.names.hashes[kept], np.arange(len(kept)) + len(RESERVED))
    named = (counts >= LEAST_NAMED) & (spread > N_FOLDS // 2)
    shown = kept[: np.max(np.flatnonzero(named[kept]) + 1, initial=0)]
    return Vocabulary(table, pack_names(column.names[code] if named[code] else UNNAMED for code in shown))


def learn_classes(
    column: Column, folds: Ints, answers: Ints, labels: Strings, size: int
) -> tuple[Vocabulary, Ints, Ints]:
    """Map each value to its ambiguity class: its `size` commonest labels, like NN|VB.

    Also returns `ids` and `codes` such that `ids[codes[row]]` is the class learned without the row's fold.
    """
    column = distinct(column)
    n_names, n_folds, base = len(column.names), int(folds.max()) + 1, len(labels) + 1
    pairs, firsts = _hashtable.number_pairs(np.where(answers < 0, -1, column.codes), answers)
    values, pair_labels = column.codes[firsts], answers[firsts]
    by_fold = np.bincount((pairs + 1) * np.int64(n_folds) + folds, minlength=(len(firsts) + 1) * n_folds)
    by_fold = by_fold.reshape(-1, n_folds)[1:]
    totals = by_fold.sum(axis=1)

    def classes(counts: np.ndarray) -> np.ndarray:
        """Each value's class as a number in base `base`, doubled, plus one if it is seldom seen."""
        seen = np.bincount(values, counts, minlength=n_names)
        common = np.flatnonzero((counts > 0) & (counts >= LEAST_SHARE * seen[values]))
        common = common[np.lexsort((pair_labels[common], -counts[common], values[common]))]
        places = np.arange(len(common)) - np.searchsorted(values[common], values[common])
        common, places = common[places < size], places[places < size]
        numbers = np.zeros(n_names, dtype=np.int64)
        np.add.at(numbers, values[common], (pair_labels[common] + 1) * base**places)
        return 2 * numbers + ((seen <= SELDOM) & (numbers > 0))

    def name(number: int) -> str:
        digits = (number // 2 // base**place % base for place in range(size))
        return "|".join(labels[digit - 1] for digit in digits if digit) + "?" * (number % 2)

    numbers = np.concatenate([[0], *(classes(totals - counts) for counts in by_fold.T), classes(totals)])
    found, ranks = np.unique(numbers, return_inverse=True)
    ids = np.where(ranks == 0, RARE, ranks + len(RESERVED) - 1).astype(np.int32)[1:]
    final = ids[n_folds * n_names :]
    known = np.flatnonzero(final != RARE)
    vocabulary = Vocabulary(
        HashTable.of(column.names.hashes[known], final[known]), pack_names(map(name, found[1:].tolist()))
    )
    return vocabulary, ids, (folds * n_names + column.codes).astype(np.int32)
