"""Split instances for cross-validation."""

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]


def stratified_folds(
    rows: Rows, classes: NDArray[np.integer], n_folds: int, chance: np.random.Generator
) -> list[Rows]:
    """Random folds, each in random order and with its share of every class."""
    shuffled = chance.permutation(rows)
    by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
    return [chance.permutation(by_class[fold::n_folds]) for fold in range(n_folds)]


def all_but(folds: list[Rows], number: int) -> Rows:
    """The rows to train on when this fold is tested."""
    return np.concatenate(folds[:number] + folds[number + 1 :])
