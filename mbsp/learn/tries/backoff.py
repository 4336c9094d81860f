"""Back-off tries: several IGTree descents through one instance base, whose votes are pooled.

A node stands for all stored instances that share the values on its path, and holds their class
counts. It votes for a class by how much likelier those instances make it than its parent's do.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.io.modelfile import array
from mbsp.kernels.cascade import _backoff
from mbsp.kernels.cascade._votes import MOST_CLASSES
from mbsp.kernels.text._hashtable import largest_of
from mbsp.learn.hashtable import HashTable

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]

EXACT_COUNTS = 1024  # Larger counts are kept to within half a percent.
COUNT_STEP = 1.01
NO_SOURCE = 255
VOTES_PER_NAT = 16.0  # at most


def encode_counts(counts: NDArray[np.integer]) -> NDArray[np.uint32]:
    steps = np.rint(np.log(np.maximum(counts / EXACT_COUNTS, 1)) / np.log(COUNT_STEP))
    return (np.minimum(counts, EXACT_COUNTS) + np.minimum(steps, EXACT_COUNTS - 1)).astype(np.uint32)


def decode_count(code: int) -> int:
    return code if code <= EXACT_COUNTS else round(EXACT_COUNTS * COUNT_STEP ** (code - EXACT_COUNTS))


def levels_of(orders: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    """Merge feature orders into one tree of levels; return each level's parent and feature."""
    levels: dict[tuple[int, int], int] = {}
    for order in orders:
        parent = -1
        for feature in order:
            parent = levels.setdefault((parent, feature), len(levels))
    parents, features = np.array(list(levels), dtype=np.int32).reshape(-1, 2).T
    return parents.copy(), features.copy()


class Node(NamedTuple):
    """The stored instances that have these values, and their say on a query."""

    values: tuple[tuple[int, int], ...]  # (feature, value)
    distance: float
    counts: dict[int, int]
    votes: dict[int, float]
    source: int  # where most of them came from


@dataclass(frozen=True, eq=False)
class Backoff:
    parents: Ints
    features: Ints
    nodes: HashTable
    entries: NDArray[np.uint32]
    carry: float  # the weight of the scores that a query arrives with
    bias: Floats
    n_features: int
    votes_per_nat: float = VOTES_PER_NAT

    def __post_init__(self) -> None:
        classes = MOST_CLASSES - 1 << _backoff.CLASS_SHIFT
        if not (
            self.parents.shape == self.features.shape
            and np.all((self.parents >= -1) & (self.parents < np.arange(len(self.parents))))
            and np.all((self.features >= 0) & (self.features < self.n_features))
            and self.nodes.largest(_backoff.OFFSET_BITS) + len(self.bias) <= len(self.entries)
            and len(self.bias)
            and self.votes_per_nat > 1e-3
            and self.entries[-1] & _backoff.LAST_ENTRY
            and largest_of(self.entries, classes, classes) >> _backoff.CLASS_SHIFT < len(self.bias)
            and np.all(np.abs([self.carry, *self.bias]) < 1e6)
        ):
            raise ValueError("a back-off trie points outside itself")

    @cached_property
    def entry_votes(self) -> NDArray[np.int8]:
        """The entries' votes alone, in a quarter of the cache, with room for a vector to run over."""
        votes = np.zeros(len(self.entries) + 16, dtype=np.int8)
        votes[: len(self.entries)] = self.entries.view(np.int32)
        return votes

    def voter(self) -> _backoff.TrieVoter:
        """The kernel that consults these tries. Each thread needs its own."""
        return _backoff.TrieVoter(self)

    def reached(self, query: Ints) -> Iterator[Node]:
        """The prior and the nodes that vote on a query. Distance is the share of features left open."""
        yield Node((), 1.0, {}, dict(enumerate(self.bias.tolist())), NO_SOURCE)
        paths: dict[int, tuple[tuple[int, int], ...]] = {-1: ()}
        for level, found in self.voter().reached(query):
            feature = int(self.features[level])
            paths[level] = (*paths[self.parents[level]], (feature, int(query[feature])))
            if (node := self._node(paths[level], found)).votes:
                yield node

    def _node(self, values: tuple[tuple[int, int], ...], found: int) -> Node:
        source, offset = found >> _backoff.SOURCE_SHIFT, found % (1 << _backoff.OFFSET_BITS)
        node = Node(values, 1 - len(values) / self.n_features, {}, {}, source)
        for entry in self.entries[offset : offset + len(self.bias)].tolist():
            label = entry >> _backoff.CLASS_SHIFT & MOST_CLASSES - 1
            if count := decode_count(entry >> _backoff.COUNT_SHIFT):
                node.counts[label] = count
                node.votes[label] = ((entry & 0xFF ^ 0x80) - 0x80) / self.votes_per_nat
            if entry & _backoff.LAST_ENTRY:
                break
        return node

    def state(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self)} | {"nodes": self.nodes.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(
            array(state, "parents", np.int32, 1),
            array(state, "features", np.int32, 1),
            HashTable.from_state(state["nodes"]),
            array(state, "entries", np.uint32, 1),
            float(state["carry"]),
            array(state, "bias", np.float32, 1),
            int(state["n_features"]),
            float(state.get("votes_per_nat", VOTES_PER_NAT)),
        )
