"""A k-NN search whose votes are pooled with the scores that a query already has."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.io.modelfile import array
from mbsp.kernels.cascade._votes import NeighborVoter
from mbsp.learn.knn.counts import narrowed
from mbsp.learn.memory import Memory
from mbsp.learn.tries.backoff import NO_SOURCE, Floats, Ints, Node

# The share of the votes that a class is credited with when no neighbour has it. A search that decides alone
# gets less, so that its confidence tells a unanimous vote from a mere majority.
UNSEEN_SHARE, UNSEEN_SHARE_ALONE = 0.05, 0.002


def lifts(memory: Memory, values: Ints, unseen_share: float) -> Floats:
    """What the neighbours of each column of `values` say for each class, before that is weighed."""
    scores = np.zeros((values.shape[1], memory.n_classes), dtype=np.float32)
    no_bias = np.zeros(memory.n_classes, dtype=np.float32)
    NeighborVoter(memory, 0, 1, no_bias, unseen_share).add_votes(values, scores)
    return scores


@dataclass(frozen=True, eq=False)
class NeighborVote:
    memory: Memory
    carry: float
    weight: float
    bias: Floats
    sources: NDArray[np.uint8]  # of each stored row
    unseen_share: float = UNSEEN_SHARE

    def __post_init__(self) -> None:
        if len(self.sources) != len(self.memory.rows.classes):
            raise ValueError("a k-NN vote lacks the sources of its instances")
        if self.memory.n_classes != len(self.bias) or not np.all(
            np.abs([self.carry, self.weight, *self.bias]) < 1e6
        ):
            raise ValueError("the weights of a k-NN vote are out of range")
        if not 1e-6 <= self.unseen_share <= 1:
            raise ValueError("the unseen share of a k-NN vote is out of range")

    @property
    def n_features(self) -> int:
        return self.memory.statistics.n_features

    def voter(self) -> NeighborVoter:
        """The kernel that searches this base. Each thread needs its own."""
        return NeighborVoter(self.memory, self.carry, self.weight, self.bias, self.unseen_share)

    def reached(self, query: Ints) -> Iterator[Node]:
        """The neighbours of one query. Those of a class share its lift in proportion to their votes."""
        yield Node((), 1.0, {}, dict(enumerate(self.bias.tolist())), NO_SOURCE)
        answers = self.memory.classify(query[None], votes=True, neighbors=True)
        votes, lift = answers.votes[0], self.weight * lifts(self.memory, query[:, None], self.unseen_share)[0]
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
        memory = self.memory.state()
        # Apart, most features fit in a byte, and their sorted values compress well.
        memory["rows"]["cells"] = [narrowed(column) for column in self.memory.rows.cells.T]
        return vars(self) | {"memory": memory}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        rows = state["memory"]["rows"]
        if isinstance(columns := rows["cells"], list):
            is_wide = any(column.itemsize > 2 for column in columns)
            rows = rows | {"cells": np.stack(columns, axis=1, dtype=np.int32 if is_wide else np.uint16)}
        memory = Memory.from_state(state["memory"] | {"rows": rows}, deferred=True)
        arrays = array(state, "bias", np.float32, 1), array(state, "sources", np.uint8, 1)
        unseen_share = float(state.get("unseen_share", UNSEEN_SHARE))
        return cls(memory, float(state["carry"]), float(state["weight"]), *arrays, unseen_share)
