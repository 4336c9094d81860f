"""A decision with its reasons, as an object, as text and as JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mbsp.io.escaping import printable
from mbsp.learn.labeling.evidence import Neighbor

EXAMPLES = "examples"  # what decides unless something overrules them
MOST_FOR, MOST_AGAINST = 3, 2


class Place(NamedTuple):
    """One word of a neighbour's window, beside the text's."""

    place: str
    here: str
    remembered: str
    differs: bool


class Reason(NamedTuple):
    """A sentence about some remembered instances. Its weight is in log odds: negative if it is against."""

    text: str
    weight: float
    because: tuple[str, ...] = ()  # the reasons for the earlier guesses that it builds on
    window: tuple[Place, ...] = ()  # of the nearest neighbour


@dataclass(frozen=True)
class Decision:
    """One label. Its log odds against another are the difference of their votes, the prior's included.

    stage, label, confidence  what was decided, and the probability that it is right
    focus, start, end, head   the words that it is about, their offsets, and a link's verb or anchor
    alternatives              the likeliest other labels
    summary, notes, reasons   the decision in a sentence, what overruled the examples, and the evidence
    decided_by                examples, lesson, term list, lexicon, adaptation, earlier name, sequence,
                              or rules
    neighbors, prior          the stored examples, most favourable first, and the votes that any case gets
    """

    stage: str
    focus: str
    start: int
    end: int
    head: str | None
    label: str
    confidence: float
    alternatives: dict[str, float] = field(default_factory=dict)
    neighbors: list[Neighbor] = field(default_factory=list)
    prior: dict[str, float] = field(default_factory=dict)
    summary: str = ""
    decided_by: str = EXAMPLES
    notes: list[str] = field(default_factory=list)
    reasons: list[Reason] = field(default_factory=list)  # the strongest first, for or against

    def lead(self, neighbor: Neighbor) -> float:
        """How much more a neighbour votes for the label than for the first alternative."""
        rival = next(iter(self.alternatives), None)
        return neighbor.votes.get(self.label, 0) - (0 if rival is None else neighbor.votes.get(rival, 0))

    def strongest(self, most: int = MOST_FOR) -> list[Reason]:
        """So many reasons for the label and a few against it, with room kept for a nearest neighbour."""
        chosen: list[Reason] = []
        for is_for, count in ((True, most), (False, min(most, MOST_AGAINST))):
            side = [reason for reason in self.reasons if (reason.weight >= 0) == is_for]
            drawn = [reason for reason in side[count:] if reason.window][: count > 1]
            chosen += side[: count - len(drawn)] + drawn
        return chosen

    def to_dict(self) -> dict[str, Any]:
        """What `mbsp explain --json` prints: the strongest reasons, and all the neighbours."""
        neighbors = [
            {
                "features": [match._asdict() | {"matches": match.matches} for match in neighbor.features],
                "distance": round(neighbor.distance, 4),
                "counts": neighbor.counts,
                "votes": _rounded(neighbor.votes),
                "source": neighbor.source,
                "pass": neighbor.found_by,
            }
            for neighbor in self.neighbors
        ]
        reasons = [
            {
                "text": reason.text,
                "weight": round(reason.weight, 4),
                "because": list(reason.because),
                "window": [place._asdict() for place in reason.window],
            }
            for reason in self.strongest()
        ]
        numbers = {"alternatives": _rounded(self.alternatives), "prior": _rounded(self.prior)}
        details = {"confidence": round(self.confidence, 4), "neighbors": neighbors, "reasons": reasons}
        return vars(self) | numbers | details

    def describe(self, most: int = MOST_FOR) -> str:
        """The decision in sentences: what overruled the examples, and then their strongest reasons."""
        lines = [f"{self.stage}: {self.summary}", *(f"  {note}" for note in self.notes)]
        for reason in self.strongest(most):
            side = "for" if reason.weight >= 0 else "against"
            lines += [
                f"  {side:7} {reason.weight:+5.1f}  {reason.text}",
                *map(_indented, _drawn(reason.window)),
            ]
            lines += [line for line in map(_indented, reason.because) if line not in lines]
        return "\n".join(map(printable, lines))

    __str__ = describe


def _indented(line: str) -> str:
    return f"{'':19}{line}"


def _drawn(window: Sequence[Place]) -> Iterator[str]:
    """The two windows, one above the other, with stars round each word that differs."""
    cells = [(place.here, f"*{place.remembered}*" if place.differs else place.remembered) for place in window]
    for row, title in enumerate(("here:", "remembered:") if window else ()):
        yield "  ".join([f"{title:11}", *(pair[row].ljust(max(map(len, pair))) for pair in cells)]).rstrip()


def _rounded(numbers: dict[str, float]) -> dict[str, float]:
    return {label: round(number, 4) for label, number in numbers.items()}
