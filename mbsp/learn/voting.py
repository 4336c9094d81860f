"""A k-NN search whose votes are pooled with the scores that a query already has."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.errors import SettingsError
from mbsp.io.modelfile import array
from mbsp.kernels.cascade import _backoff
from mbsp.learn import pooling
from mbsp.learn.memory import Memory, Settings
from mbsp.learn.tries.backoff import NO_SOURCE, Floats, Ints, Node

UNSEEN_SHARE = 0.05  # what a class is credited with when no neighbour has it


def lifts(memory: Memory, values: Ints) -> Floats:
    votes = memory.votes(values.T)
    return np.log1p(votes / (UNSEEN_SHARE * votes.sum(axis=1, keepdims=True)), dtype=np.float32)


@dataclass(frozen=True, eq=False)
class NeighborVote:
    memory: Memory
    carry: float
    weight: float
    bias: Floats
    sources: NDArray[np.uint8]  # of each stored row

    def __post_init__(self) -> None:
        if len(self.sources) != len(self.memory.rows.classes):
            raise ValueError("a k-NN vote lacks the sources of its instances")
        if self.memory.n_classes != len(self.bias) or not np.all(
            np.abs([self.carry, self.weight, *self.bias]) < 1e6
        ):
            raise ValueError("the weights of a k-NN vote are out of range")

    @property
    def n_features(self) -> int:
        return self.memory.statistics.n_features

    def vote(self, values: Ints, rows: Ints, scores: Floats) -> None:
        scores[rows] = self.carry * scores[rows] + self.weight * lifts(self.memory, values) + self.bias

    def reached(self, query: Ints) -> Iterator[Node]:
        """The neighbours of one query. Those of a class share its lift in proportion to their votes."""
        yield Node((), 1.0, {}, dict(enumerate(self.bias.tolist())), NO_SOURCE)
        answers = self.memory.classify(query[None], votes=True, neighbors=True)
        votes, lift = answers.votes[0], self.weight * lifts(self.memory, query[:, None])[0]
        if not len(found := answers.neighbors[answers.neighbors["vote"] > 0]):  # A tree has decided.
            values = tuple((f, int(query[f])) for f in self.memory.statistics.order[: answers.depths[0]])
            present = np.flatnonzero(votes).tolist()
            counts, shares = {c: round(votes[c]) for c in present}, {c: float(lift[c]) for c in present}
            yield Node(values, 1 - len(values) / len(query), counts, shares, NO_SOURCE)
        for item, vector in zip(found, self.memory.vectors(found["row"]).tolist(), strict=True):
            label = int(self.memory.rows.classes[item["row"]])
            yield Node(
                tuple((feature, value) for feature, value in enumerate(vector) if value >= 0),
                float(item["distance"]),
                {label: int(item["count"])},
                {label: float(lift[label] * item["vote"] / votes[label])},
                int(self.sources[item["row"]]),
            )

    def state(self) -> dict[str, Any]:
        return vars(self) | {"memory": self.memory.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        memory = Memory.from_state(state["memory"])
        arrays = array(state, "bias", np.float32, 1), array(state, "sources", np.uint8, 1)
        return cls(memory, float(state["carry"]), float(state["weight"]), *arrays)


def stored_sources(memory: Memory, values: Ints, classes: Ints, sources: Ints) -> NDArray[np.uint8]:
    """For each stored row, the source of the first training instance that equals it."""

    def keys_of(columns: Ints, labels: Ints) -> NDArray[np.uint64]:
        keys = labels.astype(np.uint64)
        for feature in memory.statistics.order:
            keys = _backoff.child_keys(keys, feature, np.ascontiguousarray(columns[feature]))
        return keys

    keys, firsts = np.unique(keys_of(values, classes), return_index=True)
    stored = keys_of(memory.vectors().T, memory.rows.classes)
    return sources[firsts[np.searchsorted(keys, stored)]].astype(np.uint8)


def train_neighbors(
    values: Ints, classes: Ints, learner: dict[str, Any], folds: Ints, sources: Ints, scores: Floats
) -> NeighborVote:
    """Store the instances of class >= 0, and update `scores` for each row from the other folds' instances."""
    try:
        settings = Settings(**learner)
    except TypeError as error:
        raise SettingsError(f"a learner has the settings {', '.join(vars(Settings()))}: {error}") from error

    def store(rows: np.ndarray) -> Memory:
        return Memory.build(values.T[rows], classes[rows], settings, n_classes=scores.shape[1])

    held_out = np.zeros_like(scores)
    for fold in np.unique(folds):
        if (others := (folds != fold) & (classes >= 0)).any():
            held_out[folds == fold] = lifts(store(others), values[:, folds == fold])

    known = np.flatnonzero(classes >= 0)
    sample = known[:: len(known) // pooling.MOST_ROWS + 1]
    prior = np.log(np.bincount(classes[known], minlength=scores.shape[1]) + 0.5, dtype=np.float32)
    chosen, multiples = pooling.candidates(scores[sample] + held_out[sample], classes[sample])
    evidence = np.array([scores[sample[:, None], chosen], held_out[sample[:, None], chosen], prior[chosen]])
    carry, weight, lean = pooling.fit_weights(evidence, multiples, np.array([1, 1, 0], dtype=np.float32))
    if not scores.any():  # On its own, the search decides as TiMBL would.
        lean = np.float32(0)
    scores[:] = carry * scores + weight * held_out + lean * prior
    memory = store(classes >= 0)
    origins = stored_sources(memory, values, classes, sources)
    return NeighborVote(memory, float(carry), float(weight), lean * prior, origins)
