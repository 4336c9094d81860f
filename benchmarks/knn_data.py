"""The data sets of the k-NN benchmarks, written as TiMBL instance files."""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Row = list[str]


def write(path: Path, rows: Iterable[Row]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(" ".join(row) + "\n" for row in rows)
    return path


def chunk_windows(path: Path) -> Iterator[Row]:
    """Words and tags from two left to two right, and the chunk tag."""
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for sentence in file.read().strip().split("\n\n"):
            tokens = [line.split() for line in sentence.splitlines()]
            padded = [["_", "_"]] * 2 + tokens + [["_", "_"]] * 2
            for i, token in enumerate(tokens):
                window = padded[i : i + 5]
                yield [*(other[0] for other in window), *(other[1] for other in window), token[2]]


def resampled_windows(rows: list[Row], n: int) -> Iterator[Row]:
    """More windows than the corpus has: each gets, for half its words, other words with the same tag."""
    rng = np.random.default_rng(0)
    words: dict[str, list[str]] = {}
    for row in rows:
        words.setdefault(row[7], []).append(row[2])
    for number in rng.integers(len(rows), size=n).tolist():
        row = list(rows[number])
        for place, draw in enumerate(rng.random(5).tolist()):
            if draw < 0.5 and (choices := words.get(row[5 + place])):
                row[place] = choices[int(2 * draw * len(choices))]
        yield row


def wide_table(n: int) -> list[Row]:
    """100 symbolic features of 2 to 12 values. Each row is a noisy copy of one of 200 prototypes."""
    rng = np.random.default_rng(1)
    sizes, noise = rng.integers(2, 13, size=100), rng.uniform(0.3, 1, size=100)
    prototypes, chosen = rng.integers(sizes, size=(200, 100)), rng.integers(200, size=n)
    values = np.where(rng.random((n, 100)) < noise, rng.integers(sizes, size=(n, 100)), prototypes[chosen])
    return _rows(np.char.add("v", values.astype(str)), chosen % 10)


def numeric_table(n: int) -> list[Row]:
    """16 numeric features. Each row is drawn from one of 50 overlapping Gaussian clouds."""
    rng = np.random.default_rng(2)
    centres, chosen = rng.normal(size=(50, 16)) * rng.uniform(0.3, 1.5, size=16), rng.integers(50, size=n)
    return _rows(np.char.mod("%.3f", centres[chosen] + rng.normal(size=(n, 16))), chosen % 10)


def _rows(values: NDArray[np.str_], classes: NDArray[np.int64]) -> list[Row]:
    return [[*row, f"c{label}"] for row, label in zip(values.tolist(), classes.tolist(), strict=True)]
