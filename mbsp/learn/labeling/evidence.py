"""What a stage consulted, kept on request so that its decisions can be explained."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from mbsp.data.strings import Ints
from mbsp.learn.labeling.vocabulary import UNNAMED

NAMELESS = (UNNAMED, "<hidden>")  # what stands for a value that a model holds only as a hash
# The words in a neighbour's `found_by`.
K_NN, LESSON, TERM_LIST, LEXICON, ADAPTATION = "k-NN", "lesson", "term list", "lexicon", "adaptation"


class Match(NamedTuple):
    """One feature of a stored instance, beside the query's."""

    name: str
    value: str
    query: str

    @property
    def matches(self) -> bool:
        """Whether the two values are the same."""
        return self.value == self.query


@dataclass(frozen=True)
class Neighbor:
    """Stored instances that share these feature values.

    features            each has a `name`, the stored `value`, the text's `query`, and whether it `matches`
    distance, found_by  how far they are from the text, and which search found them
    counts, votes       how many of them have each label, and what they add to its log odds
    source              the corpus that most of them came from
    """

    features: tuple[Match, ...]
    distance: float
    counts: dict[str, int]
    votes: dict[str, float]
    source: str
    found_by: str


class Ruling(NamedTuple):
    """A lesson or an entry of a list that has something to say about a run of instances."""

    kind: str
    source: str
    sentence: str  # a lesson's own
    rows: range
    stands: bool  # False if it gave way to a longer name


class Consultation(NamedTuple):
    """One look into an instance base, for many instances."""

    rows: Ints  # the instances, in order
    carry: float  # what earlier votes count for afterwards
    neighbors: Callable[[int], Iterable[Neighbor]]  # by place in `rows`


@dataclass
class Trace:
    """All that one stage consulted, in order."""

    consultations: list[Consultation] = field(default_factory=list)
    rulings: dict[int, list[Ruling]] = field(default_factory=dict)  # by instance
    own_best: Ints = field(
        default_factory=lambda: np.zeros(0, dtype=np.int32)
    )  # the labeler's guesses, before any overlay

    def add(self, rows: Ints, carry: float, neighbors: Callable[[int], Iterable[Neighbor]]) -> None:
        """Note a consultation."""
        self.consultations.append(Consultation(rows, carry, neighbors))

    def add_part(self, other: "Trace", kept: Ints) -> None:
        """Take over another trace's consultations, for these instances only."""
        for rows, carry, neighbors in other.consultations:
            places = np.flatnonzero(np.isin(rows, kept))
            self.add(rows[places], carry, partial(_at, neighbors, places))

    def add_rulings(self, rulings: Iterable[Ruling]) -> None:
        """Note these under each of their instances."""
        for ruling in rulings:
            for row in ruling.rows:
                self.rulings.setdefault(row, []).append(ruling)

    def neighbors(self, row: int) -> Iterator[Neighbor]:
        """All that had a say on one instance, with their votes as they counted in the end."""
        weight = 1.0
        for rows, carry, neighbors in reversed(self.consultations):
            place = int(np.searchsorted(rows, row))
            if weight and place < len(rows) and rows[place] == row:
                for neighbor in neighbors(place):
                    yield replace(neighbor, votes={k: weight * vote for k, vote in neighbor.votes.items()})
                weight *= carry


def _at(neighbors: Callable[[int], Iterable[Neighbor]], places: np.ndarray, place: int) -> Iterable[Neighbor]:
    return neighbors(places[place])
