"""A k-NN search whose votes are pooled with the scores that a query already has."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mbsp.errors import SettingsError
from mbsp.learn import pooling
from mbsp.learn.backoff import Floats, Ints
from mbsp.learn.memory import Memory, Settings
from mbsp.modelfile import array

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

    def __post_init__(self) -> None:
        if self.memory.n_classes != len(self.bias) or not np.all(
            np.abs([self.carry, self.weight, *self.bias]) < 1e6
        ):
            raise ValueError("the weights of a k-NN vote are out of range")

    @property
    def n_features(self) -> int:
        return self.memory.statistics.n_features

    def vote(self, values: Ints, rows: Ints, scores: Floats) -> None:
        scores[rows] = self.carry * scores[rows] + self.weight * lifts(self.memory, values) + self.bias

    def state(self) -> dict[str, Any]:
        return vars(self) | {"memory": self.memory.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        memory = Memory.from_state(state["memory"])
        return cls(memory, float(state["carry"]), float(state["weight"]), array(state, "bias", np.float32, 1))


def train_neighbors(
    values: Ints, classes: Ints, learner: dict[str, Any], folds: Ints, scores: Floats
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
    return NeighborVote(store(classes >= 0), float(carry), float(weight), lean * prior)
