"""A sieve of instance bases: each pass takes up only the instances that are still in doubt."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from mbsp.data.strings import Column, Floats, Ints, Strings
from mbsp.errors import ModelError
from mbsp.kernels.cascade import _backoff
from mbsp.kernels.text import _windows
from mbsp.learn.labeling.evidence import Match, Neighbor, Trace
from mbsp.learn.labeling.features import Feature, Frame
from mbsp.learn.labeling.settings import LabelerSettings, Pass
from mbsp.learn.labeling.vocabulary import RESERVED, Vocabulary
from mbsp.learn.tries.backoff import Backoff
from mbsp.learn.voting import NeighborVote

CERTAINTY_EDGES = np.array([0.6, 0.8, 0.95], dtype=np.float32)
CERTAINTIES = Strings.of(["doubtful", "leaning", "likely", "sure"])
FAST_BELOW = 0.9


@dataclass
class Guesses:
    """What is believed of each instance so far."""

    labels: Strings
    scores: Floats  # (n_instances, n_labels) log probabilities
    best: Ints
    second: Ints
    confidence: Floats

    @classmethod
    def blank(cls, size: int, labels: Strings) -> Self:
        best, second = np.zeros((2, size), dtype=np.int32)
        return cls(
            labels, np.zeros((size, len(labels)), np.float32), best, second, np.zeros(size, np.float32)
        )

    def rank(self, rows: Ints) -> None:
        _backoff.rank(self.scores, rows, self.best, self.second, self.confidence)

    def column(self) -> Column:
        return Column(self.best, self.labels)

    def widen(self, labels: Strings) -> None:
        """Take on labels that continue the present ones. The new ones start out ruled out."""
        if more := len(labels) - len(self.labels):
            self.scores = np.pad(self.scores, ((0, 0), (0, more)), constant_values=_backoff.FLOOR)
            self.labels = labels

    def impose(self, rows: Ints, classes: Ints) -> None:
        self.scores[rows] = _backoff.FLOOR
        self.scores[rows, classes] = 0
        self.rank(rows)


class Window:
    """Reads the feature values of a frame's instances, alike for training and for parsing."""

    def __init__(self, frame: Frame, vocabularies: Mapping[str, Vocabulary], guesses: Guesses) -> None:
        self.frame, self.vocabularies, self.guesses = frame, vocabularies, guesses
        self.encoded: dict[str, tuple[Ints, Ints]] = {}  # source -> (ids, codes)
        self.decided = guesses.best  # the column `label`: decisions to the left

    @cached_property
    def sentences(self) -> Ints:
        return self.frame.sentences()

    def reaching(self, step: Pass, among: Ints | None = None) -> Ints:
        """The instances that a pass takes up."""
        confidence, below = self.guesses.confidence, step.below if step.below < 1 else np.inf
        rows = (
            np.flatnonzero(confidence < below).astype(np.int32)
            if among is None
            else among[confidence[among] < below]
        )
        if gate := step.known or step.unknown:
            rare = self.values((Feature.parse(gate),), rows)[0] == _windows.RARE
            return rows[rare if step.unknown else ~rare]
        return rows

    def beliefs(self, features: tuple[Feature, ...]) -> dict[str, Column]:
        """The columns that change from pass to pass."""
        guesses, wanted = self.guesses, {feature.column for feature in features}
        columns = {
            "guess": guesses.column(),
            "second": Column(guesses.second, guesses.labels),
            "label": Column(self.decided, guesses.labels),
        }
        if "certainty" in wanted:
            bands = sum((guesses.confidence > edge).astype(np.int32) for edge in CERTAINTY_EDGES)
            columns["certainty"] = Column(np.asarray(bands), CERTAINTIES)
        if self.frame.context and wanted - {*columns, *self.frame.columns, *self.frame.own}:
            columns |= self.frame.context(guesses)
        return columns

    def values(self, features: tuple[Feature, ...], rows: Ints) -> Ints:
        """The (n_features, len(rows)) matrix of these instances."""
        frame, beliefs = self.frame, self.beliefs(features)
        places = {anchor: places.take(rows) for anchor, places in frame.anchors.items()}
        values = np.empty((len(features), len(rows)), dtype=np.int32)
        for feature, out in zip(features, values, strict=True):
            if (belief := beliefs.get(feature.column)) is not None:
                ids = np.arange(len(RESERVED), len(RESERVED) + len(belief.names), dtype=np.int32)
                _windows.gather(ids, belief.codes, self.sentences, rows, feature.offset, out)
                continue
            if feature.source not in self.encoded:
                column = frame.column(feature)
                if feature.source not in self.vocabularies:
                    raise ModelError(f"the model is malformed: it has no vocabulary for {feature.source}.")
                self.encoded[feature.source] = (
                    self.vocabularies[feature.source].ids(feature.names(column)),
                    column.codes,
                )
            positions = rows if feature.column in frame.own else places[feature.anchor]
            _windows.gather(*self.encoded[feature.source], frame.sequence, positions, feature.offset, out)
        return values

    def names(self, features: tuple[Feature, ...]) -> list[list[str]]:
        """For each feature, the string that each of its values stands for."""
        beliefs = self.beliefs(features)
        return [
            [*RESERVED, *beliefs[f.column].names]
            if f.column in beliefs
            else self.vocabularies[f.source].names
            for f in features
        ]


@dataclass(frozen=True, eq=False)
class Labeler:
    settings: LabelerSettings
    labels: Strings
    vocabularies: Mapping[str, Vocabulary]
    memories: tuple[Backoff | NeighborVote, ...]  # one a pass

    def __post_init__(self) -> None:
        for step, memory in self.passes():
            if len(memory.bias) != len(self.labels) or memory.n_features != len(step.features):
                raise ValueError("an instance base does not fit its window")

    def passes(self) -> list[tuple[Pass, Backoff | NeighborVote]]:
        return list(zip(self.settings.passes, self.memories, strict=True))

    def __call__(self, frame: Frame, trace: Trace | None = None, sources: Sequence[str] = ()) -> Guesses:
        guesses = Guesses.blank(len(frame), self.labels)
        self.refine(frame, guesses, None, trace, sources)
        return guesses

    def refine(
        self, frame: Frame, guesses: Guesses, among: Ints | None, trace: Trace | None, sources: Sequence[str]
    ) -> None:
        """Send all instances, or those `among`, through the passes. `sources` names corpora in the trace."""
        window = Window(frame, self.vocabularies, guesses)
        for turn in self.turns(window, among):
            for number, (step, memory) in enumerate(self.passes()):
                if len(rows := window.reaching(step, turn)):
                    values = window.values(step.features, rows)
                    memory.vote(values, rows, guesses.scores)
                    guesses.rank(rows)
                    if trace is not None:
                        names = window.names(step.features)
                        trace.add(rows, memory.carry, partial(self.neighbors, number, names, sources, values))

    def turns(self, window: Window, among: Ints | None) -> list[Ints] | list[Ints | None]:
        """All instances at once; or, if they read decisions to their left, the n-th of each sentence."""
        if all(feature.column != "label" for feature in self.settings.features):
            return [among]
        rows = np.arange(len(window.frame), dtype=np.int32) if among is None else among
        sentences = window.sentences[rows]
        positions = np.arange(len(sentences)) - np.searchsorted(sentences, sentences)
        return np.split(rows[np.argsort(positions, kind="stable")], np.cumsum(np.bincount(positions))[:-1])

    def neighbors(
        self, number: int, names: list[list[str]], sources: Sequence[str], values: Ints, place: int
    ) -> Iterator[Neighbor]:
        (step, memory), query = self.passes()[number], values[:, place].copy()
        for node in memory.reached(query):
            yield Neighbor(
                tuple(Match(step.features[f].text, names[f][v], names[f][query[f]]) for f, v in node.values),
                node.distance,
                {self.labels[label]: count for label, count in node.counts.items()},
                {self.labels[label]: vote for label, vote in node.votes.items()},
                sources[node.source] if node.source < len(sources) else "",
                f"pass {number + 1}, {'trie' if step.descents else 'k-NN'}",
            )

    def fast(self) -> Self:
        """Take fewer instances past the first passes, and search for no second opinion."""
        kept = [(step, memory) for step, memory in self.passes() if step.descents or step.below == 1]
        steps = tuple(s if s.below == 1 else replace(s, below=min(s.below, FAST_BELOW)) for s, _ in kept)
        return replace(
            self, settings=replace(self.settings, passes=steps), memories=tuple(m for _, m in kept)
        )

    def state(self) -> dict[str, Any]:
        return {
            "settings": asdict(self.settings),
            "labels": self.labels.items,
            "vocabularies": {source: vocabulary.state() for source, vocabulary in self.vocabularies.items()},
            "memories": [memory.state() for memory in self.memories],
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        settings = LabelerSettings.read(state["settings"], "the saved settings")
        return cls(
            settings,
            Strings.of(state["labels"]),
            {source: Vocabulary.from_state(item) for source, item in state["vocabularies"].items()},
            tuple(
                (Backoff if step.descents else NeighborVote).from_state(item)
                for step, item in zip(settings.passes, state["memories"], strict=True)
            ),
        )
