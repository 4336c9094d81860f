"""Instance bases that are consulted in passes: each takes up only the instances that are still in doubt."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property, partial
from typing import Any, Self

import numpy as np

from mbsp.data.strings import Column, Floats, Ints, Strings
from mbsp.kernels.cascade import _passes, _votes
from mbsp.kernels.cascade._framing import GivenFrame
from mbsp.learn.labeling.evidence import K_NN, NAMELESS, Match, Neighbor, Trace
from mbsp.learn.labeling.features import Feature, Frame
from mbsp.learn.labeling.settings import LabelerSettings, Pass
from mbsp.learn.labeling.vocabulary import RESERVED, Vocabulary
from mbsp.learn.tries.backoff import Backoff
from mbsp.learn.voting import NeighborVote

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
        self.best[rows], self.second[rows], self.confidence[rows] = _votes.rank(self.scores, rows)

    def column(self) -> Column:
        return Column(self.best, self.labels)

    def widen(self, labels: Strings) -> None:
        """Take on labels that continue the present ones. The new ones start out ruled out."""
        if more := len(labels) - len(self.labels):
            self.scores = np.pad(self.scores, ((0, 0), (0, more)), constant_values=_votes.FLOOR)
            self.labels = labels


class Window:
    """The feature values of a frame's instances as arrays, read by the kernel that parses."""

    def __init__(self, frame: Frame, vocabularies: Mapping[str, Vocabulary], guesses: Guesses) -> None:
        self.frame, self.vocabularies, self.guesses = frame, vocabularies, guesses
        self.framer = GivenFrame(frame, guesses)
        self.encoded: dict[str, Ints] = {}  # a source's ids for each row, in the place of its vocabulary's
        self.decided: Ints | None = None  # the column `label`, if that is not the best guesses

    @cached_property
    def sentences(self) -> Ints:
        return self.frame.sentences()

    def holding(self) -> GivenFrame:
        self.framer.hold(self.guesses, self.decided)
        return self.framer

    def reaching(self, step: Pass) -> Ints:
        """The instances that a pass takes up."""
        return _passes.rows_reaching(self.holding(), step, self.vocabularies, self.encoded)

    def values(self, features: tuple[Feature, ...], rows: Ints) -> Ints:
        """The (n_features, len(rows)) matrix of these instances."""
        return _passes.values_of(self.holding(), features, self.vocabularies, self.encoded, rows)

    def beliefs(self) -> dict[str, Strings]:
        """The columns that change from pass to pass, each with its names."""
        return self.holding().belief_names()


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
        """Send a frame's instances through the passes. `sources` names the corpora in the trace."""
        guesses = Guesses.blank(len(frame), self.labels)
        framer = Window(frame, self.vocabularies, guesses).holding()
        listener = None if trace is None else self.listener(trace, frame, framer.belief_names(), sources)
        _passes.Passes(framer, self).run(None, listener)
        return guesses

    def listener(
        self,
        trace: Trace,
        frame: Frame,
        beliefs: Mapping[str, Strings],
        sources: Sequence[str],
        title: str = "",
    ) -> Callable[[int, Ints, Ints], None]:
        """What the kernel is to tell of each pass, so that the trace can look its neighbours up later."""

        @cache
        def names_of(feature: Feature) -> list[str]:
            if feature.column in beliefs:
                return [*RESERVED, *beliefs[feature.column]]
            return self.vocabularies[feature.source].names

        def match(feature: Feature, row: int, stored: int, asked: int) -> Match:
            """A value that the model holds only as a hash is known where the text has it."""
            query = names_of(feature)[asked]
            query = frame.value(row, feature) if query in NAMELESS else query
            return Match(feature.text, query if stored == asked else names_of(feature)[stored], query)

        def neighbors(number: int, rows: Ints, values: Ints, place: int) -> Iterator[Neighbor]:
            (step, memory), query = self.passes()[number], values[:, place].copy()
            for node in memory.reached(query):
                yield Neighbor(
                    tuple(match(step.features[f], rows[place], value, query[f]) for f, value in node.values),
                    node.distance,
                    {self.labels[label]: count for label, count in node.counts.items()},
                    {self.labels[label]: vote for label, vote in node.votes.items()},
                    sources[node.source] if node.source < len(sources) else "",
                    f"{title}pass {number + 1}, {'trie' if step.descents else K_NN}",
                )

        def listen(number: int, rows: Ints, values: Ints) -> None:
            trace.add(rows, self.memories[number].carry, partial(neighbors, number, rows, values))

        return listen

    def fast(self) -> Self:
        """Take fewer instances past the first passes, and search for no second opinion."""
        has_tries = any(step.descents for step in self.settings.passes)
        kept = [(s, memory) for s, memory in self.passes() if s.descents or s.below == 1 or not has_tries]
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
