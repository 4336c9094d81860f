"""What a stage consulted, kept on request so that its decisions can be explained."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from mbsp.data.strings import Ints


class Match(NamedTuple):
    """One feature of a stored instance, beside the query's."""

    name: str
    value: str
    query: str

    @property
    def matches(self) -> bool:
        return self.value == self.query


@dataclass(frozen=True)
class Neighbor:
    """Stored instances that share these feature values."""

    features: tuple[Match, ...]
    distance: float
    counts: dict[str, int]  # how many of them have each label
    votes: dict[str, float]  # what they add to each label's log odds
    source: str  # the corpus that most of them came from
    found_by: str


class Consultation(NamedTuple):
    rows: Ints  # the instances, in order
    carry: float  # what earlier votes count for afterwards
    neighbors: Callable[[int], Iterable[Neighbor]]  # by place in `rows`


@dataclass
class Trace:
    consultations: list[Consultation] = field(default_factory=list)

    def add(self, rows: Ints, carry: float, neighbors: Callable[[int], Iterable[Neighbor]]) -> None:
        self.consultations.append(Consultation(rows, carry, neighbors))

    def neighbors(self, row: int) -> Iterator[Neighbor]:
        """All that had a say on one instance, with their votes as they counted in the end."""
        weight = 1.0
        for rows, carry, neighbors in reversed(self.consultations):
            place = int(np.searchsorted(rows, row))
            if weight and place < len(rows) and rows[place] == row:
                for neighbor in neighbors(place):
                    yield replace(neighbor, votes={k: weight * vote for k, vote in neighbor.votes.items()})
                weight *= carry
