"""The paper's three ways to score each label for each token, as arrays that NumPy alone can run."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.strings import Floats, Ints
from mbsp.extract.representation import Representation
from mbsp.extract.terms import TermTable, finite
from mbsp.learn.labeling.features import sequence_of

BLOCK = 2048  # rows at a time, so that what lies between the layers stays in the cache


def blocks(count: int) -> Iterator[slice]:
    return (slice(first, first + BLOCK) for first in range(0, count, BLOCK))


class Windows:
    """Each token's vector beside those of `reach` tokens on either side, with zeros outside its text."""

    def __init__(self, vectors: Floats, bounds: Ints, reach: int) -> None:
        self.vectors, self.texts = vectors, sequence_of(bounds)
        self.bounds, self.offsets = bounds, np.arange(-reach, reach + 1, dtype=np.int32)

    def __getitem__(self, rows: Ints) -> Floats:
        places, texts = rows[:, None] + self.offsets, self.texts[rows][:, None]
        windows = self.vectors.take(places, axis=0, mode="clip")
        windows[(places < self.bounds[texts]) | (places >= self.bounds[texts + 1])] = 0
        return windows.reshape(len(rows), -1)


@dataclass(frozen=True, eq=False)
class Mixtures:
    """log P(vector | label), from Gaussians with diagonal covariance: a quadratic form for each."""

    weights: Floats  # [component, label, squares and then values]
    biases: Floats  # [component, label]

    reach = 0

    def __post_init__(self) -> None:
        if self.weights.shape[:2] != self.biases.shape or self.weights.shape[2] % 2 or not self.biases.size:
            raise ValueError("the mixtures do not fit together")

    @property
    def shape(self) -> tuple[int, int]:
        return self.weights.shape[2] // 2, self.weights.shape[1]

    def __call__(self, inputs: Floats) -> Floats:
        terms = self.weights.reshape(self.biases.size, -1) @ np.hstack([inputs * inputs, inputs]).T
        terms = terms.reshape(*self.biases.shape, -1) + self.biases[:, :, None]
        top = terms.max(axis=0)
        return (top + np.log(np.exp(np.maximum(terms - top, -30)).sum(axis=0))).T

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(finite(state, "weights", 3), finite(state, "biases", 2))


@dataclass(frozen=True, eq=False)
class Network:
    """log P(label | window), up to a constant, from one hidden layer of rectifiers."""

    hidden: Floats
    hidden_biases: Floats
    output: Floats
    biases: Floats
    reach: int

    def __post_init__(self) -> None:
        sizes = self.hidden.shape[1:] + self.biases.shape, self.hidden_biases.shape + self.biases.shape
        if set(sizes) != {self.output.shape} or self.reach < 0 or len(self.hidden) % (2 * self.reach + 1):
            raise ValueError("the layers do not fit together")

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.hidden) // (2 * self.reach + 1), len(self.biases)

    def __call__(self, inputs: Floats) -> Floats:
        return np.maximum(inputs @ self.hidden + self.hidden_biases, 0) @ self.output + self.biases

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        ranks = {"hidden": 2, "hidden_biases": 1, "output": 2, "biases": 1}
        return cls(
            **{key: finite(state, key, ndim) for key, ndim in ranks.items()}, reach=int(state["reach"])
        )


def apply(model: Mixtures | Network, windows: Windows, rows: Ints) -> Floats:
    scores = np.empty((len(rows), model.shape[1]), dtype=np.float32)
    for block in blocks(len(rows)):
        scores[block] = model(windows[rows[block]])
    return scores


@dataclass(frozen=True, eq=False)
class VectorScorer:
    """U-HMM (eq. 10) and U-MLP (eq. 11)."""

    representation: Representation
    model: Mixtures | Network

    def __post_init__(self) -> None:
        if self.representation.width != self.model.shape[0]:
            raise ValueError("the model does not fit its variables")

    @property
    def requires(self) -> tuple[str, ...]:
        return self.representation.requires

    @property
    def n_labels(self) -> int:
        return self.model.shape[1]

    def __call__(self, batch: Batch, bounds: Ints) -> Floats:
        windows = Windows(self.representation(batch), bounds, self.model.reach)
        return apply(self.model, windows, np.arange(len(batch), dtype=np.int32))

    def state(self) -> dict[str, Any]:
        method = "u-mlp" if isinstance(self.model, Network) else "u-hmm"
        return {"method": method, "representation": self.representation.state(), "model": vars(self.model)}


@dataclass(frozen=True, eq=False)
class WordScorer:
    """W-HMM: log P(stem | label). A stop word scores alike for all labels, as if it were not there."""

    table: TermTable

    requires = ()

    def __post_init__(self) -> None:
        if self.table.source != "stem":
            raise ValueError("a W-HMM reads stems")

    @property
    def n_labels(self) -> int:
        return self.table.rows.shape[1]

    def __call__(self, batch: Batch, bounds: Ints) -> Floats:
        return self.table(batch)

    def state(self) -> dict[str, Any]:
        return {"method": "w-hmm", "table": self.table.state()}


Scorer = VectorScorer | WordScorer


def scorer_from(state: dict[str, Any]) -> Scorer:
    if state["method"] == "w-hmm":
        return WordScorer(TermTable.from_state(state["table"]))
    read = Network.from_state if state["method"] == "u-mlp" else Mixtures.from_state
    return VectorScorer(Representation.from_state(state["representation"]), read(state["model"]))
