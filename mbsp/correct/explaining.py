"""The stored instances behind each decision."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.strings import Ints
from mbsp.errors import InputError, SettingsError
from mbsp.io.files import FilePath
from mbsp.learn.labeling.evidence import Neighbor, Trace
from mbsp.pipeline import Pipeline, as_pipeline
from mbsp.stages.learned import LearnedStage
from mbsp.stages.units import Units
from mbsp.tokenizer import tokenize

MOST_CHARACTERS = 1_000_000
MOST_ALTERNATIVES = 3
UNLIKELY, RULED_OUT = 1e-3, 1e-6
NO_LABEL = "none"


@dataclass(frozen=True)
class Decision:
    """One label. Its log odds against another are the difference of their votes, the prior's included."""

    stage: str
    focus: str
    start: int
    end: int
    head: str | None  # of a link: the verb or anchor
    label: str
    confidence: float
    alternatives: dict[str, float]  # the likeliest other labels
    neighbors: list[Neighbor]  # those that favour the label most come first
    prior: dict[str, float]  # the votes that any instance gets

    def lead(self, neighbor: Neighbor) -> float:
        """How much more a neighbour votes for the label than for the first alternative."""
        rival = next(iter(self.alternatives), None)
        return neighbor.votes.get(self.label, 0) - (0 if rival is None else neighbor.votes.get(rival, 0))

    def to_dict(self) -> dict[str, Any]:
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
        numbers = {"alternatives": _rounded(self.alternatives), "prior": _rounded(self.prior)}
        return vars(self) | numbers | {"confidence": round(self.confidence, 4), "neighbors": neighbors}

    def describe(self, most: int = 3) -> str:
        """The decision, and the neighbours that moved it most, for or against."""
        subject = self.focus if self.head is None else f"{self.head} -> {self.focus}"
        odds = [
            f"{label or NO_LABEL} {p:.1%}"
            for label, p in {self.label: self.confidence, **self.alternatives}.items()
        ]
        lines = [f"{self.stage}: {subject} = {', '.join(odds)}"]
        for neighbor in sorted(self.neighbors, key=lambda neighbor: -abs(self.lead(neighbor)))[:most]:
            counts = ", ".join(
                f"{label or NO_LABEL} {n:,}" for label, n in Counter(neighbor.counts).most_common(3)
            )
            origin = ", ".join(
                filter(None, [f"distance {neighbor.distance:.2f}", neighbor.found_by, neighbor.source])
            )
            values = (
                f"{m.name}={m.value}" + ("" if m.matches else f" (here {m.query})") for m in neighbor.features
            )
            lines += [
                f"  {self.lead(neighbor):+6.2f}  {counts}  [{origin}]",
                f"          {'  '.join(values)}",
            ]
        return "\n".join(lines)

    __str__ = describe


def explain(
    text: str,
    model: Pipeline | FilePath | None = None,
    *,
    stages: str | Iterable[str] = (),
    word: str | None = None,
    at: int | None = None,
    tokenized: bool = False,
) -> list[Decision]:
    """Every label found in a text, or all that was decided about one `word` or the word `at` an offset."""
    return list(decisions(text, as_pipeline(model), stages, word, at, tokenized))


def decisions(
    text: str,
    pipeline: Pipeline,
    stages: str | Iterable[str],
    word: str | None,
    at: int | None,
    tokenized: bool,
) -> Iterator[Decision]:
    """In the order of the text, and for each word in that of the cascade."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"a text to explain may have {MOST_CHARACTERS:,} characters at most.")
    wanted, batch = _stage_names(pipeline, stages), tokenize(text, tokenized=tokenized)
    chosen = _chosen_tokens(batch, word, at)
    found: list[tuple[int, int, _Record, int]] = []
    for number, stage in enumerate(pipeline.active if len(batch) else ()):
        if isinstance(stage, LearnedStage) and stage.name in wanted:
            record = _Record(stage, batch)
            found += [(record.firsts[row], number, record, row) for row in record.rows(chosen)]
        else:
            stage(batch)
    return (record.decision(row, text) for *_, record, row in sorted(found, key=lambda item: item[:2]))


def _stage_names(pipeline: Pipeline, stages: str | Iterable[str]) -> Collection[str]:
    known = [stage.name for stage in pipeline.active if isinstance(stage, LearnedStage)]
    names = stages.replace(",", " ").split() if isinstance(stages, str) else list(stages)
    if unknown := [name for name in names if name not in known]:
        raise SettingsError(f"there is no stage {unknown[0]!r} to explain. Choose from {', '.join(known)}.")
    return names or known


def _chosen_tokens(batch: Batch, word: str | None, at: int | None) -> np.ndarray | None:
    if word is not None:
        chosen = batch.tokens.labels["word"].map(lambda name: name.casefold() == word.casefold())
        if not chosen.any():
            raise InputError(f"the text has no word {word!r}.")
        return chosen
    return None if at is None else (batch.tokens.ints["start"] <= at) & (at < batch.tokens.ints["end"])


class _Record:
    """Runs a stage, and keeps what it consulted."""

    def __init__(self, stage: LearnedStage, batch: Batch) -> None:
        self.name, self.batch, self.trace = stage.name, batch, Trace()
        self.frame = stage.instances(batch)
        self.guesses = stage.guess(batch, self.frame, self.trace)
        self.labels = stage.decisions(batch, self.frame, self.guesses)
        stage.apply(batch, self.frame, self.guesses)
        self.firsts, self.stops = self.tokens("")
        self.heads = self.tokens("head") if "head" in self.frame.anchors else None

    def tokens(self, anchor: str) -> tuple[Ints, Ints]:
        places, units = self.frame.anchors[anchor], self.frame.columns
        if isinstance(units, Units):
            return units.starts[places], np.append(units.starts, np.int32(len(self.batch)))[places + 1]
        return places, places + 1

    def rows(self, chosen: np.ndarray | None) -> list[int]:
        """On request an absent label is explained too; an absent link, only if its focus has no other."""
        found = self.labels.map(lambda label: label not in ("", "O"))
        if chosen is None:
            return np.flatnonzero(found).tolist()
        before = np.append(0, np.cumsum(chosen))
        asked = before[self.stops] > before[self.firsts]
        if self.heads is None:
            return np.flatnonzero(asked).tolist()
        linked = found & (asked | (before[self.heads[1]] > before[self.heads[0]]))
        return np.flatnonzero(linked | (asked & ~np.isin(self.firsts, self.firsts[found]))).tolist()

    def decision(self, row: int, text: str) -> Decision:
        starts, ends = self.batch.tokens.ints["start"], self.batch.tokens.ints["end"]
        start, end = int(starts[self.firsts[row]]), int(ends[self.stops[row] - 1])
        head = self.heads and text[starts[self.heads[0][row]] : ends[self.heads[1][row] - 1]]
        chances = dict(zip(self.guesses.labels, np.exp(self.guesses.scores[row]).tolist(), strict=True))
        label = self.labels[row]
        confidence = chances.pop(label, 0.0)
        ranked = enumerate(sorted(chances.items(), key=lambda item: -item[1])[:MOST_ALTERNATIVES])
        alternatives = {other: p for rank, (other, p) in ranked if p > (UNLIKELY if rank else RULED_OUT)}
        decision = Decision(
            self.name, text[start:end], start, end, head, label, confidence, alternatives, [], {}
        )
        for neighbor in sorted(self.trace.neighbors(row), key=decision.lead, reverse=True):
            if neighbor.counts:
                decision.neighbors.append(neighbor)
                continue
            for name in (label, *alternatives):
                decision.prior[name] = decision.prior.get(name, 0) + neighbor.votes.get(name, 0)
        return decision


def _rounded(numbers: dict[str, float]) -> dict[str, float]:
    return {label: round(number, 4) for label, number in numbers.items()}
