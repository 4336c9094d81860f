"""Lessons as a small instance base: corrected instances decide for their own sentence and for near ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mbsp.data.corpus import Corpus
from mbsp.data.strings import Floats, Ints, Strings
from mbsp.kernels.cascade._block import Block, Step
from mbsp.kernels.cascade._framing import Framer
from mbsp.kernels.cascade._votes import FLOOR
from mbsp.kernels.overlays._overlay import Chooser
from mbsp.kernels.overlays._recall import LinkChooser, RecallOverlay, TaughtLemmaStep
from mbsp.learn.hashtable import HashTable
from mbsp.learn.labeling.evidence import LESSON, Match, Neighbor
from mbsp.learn.labeling.features import Feature, Frame
from mbsp.stages.overlays.overlay import Overlay


@dataclass(frozen=True, eq=False)
class Likeness:
    """When an instance is like a corrected one: the evidence of what they share must reach `enough`."""

    words: Mapping[str, float]  # A shared word counts for its rarity times this weight,
    others: Mapping[str, float]  # and any other shared value for its weight.
    enough: float
    n_keys: int = 1  # They must share one of the first so many words,
    required: tuple[str, ...] = ()  # and all of these.
    flanks: tuple[str, ...] = ()  # A common word has many uses, so it must share these of the others too.

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """The words, the others, and those required."""
        return tuple(map(Feature.parse, (*self.words, *self.others, *self.required)))

    @cached_property
    def weights(self) -> Floats:
        """One for each feature."""
        return np.array([*self.words.values(), *self.others.values(), *[0] * len(self.required)], np.float32)


@dataclass(frozen=True, eq=False)
class Values:
    """The strings that the lessons' windows hold, numbered. It serves as every feature's vocabulary."""

    names: Strings
    table: HashTable
    rarity: Floats  # what sharing each counts for, if it is a word


class Taught(NamedTuple):
    """Every instance of the lessons' sentences."""

    classes: Ints  # -1 where a lesson says nothing
    lessons: Ints
    places: NDArray[np.int64]  # as `Places` gives them, sorted
    by_place: Ints  # the instance at each of those


class Reach(NamedTuple):
    """The instances that speak for other sentences too, in the order of their values for one feature."""

    bounds: Ints  # where those with each value start
    instances: Ints
    values: Ints  # (features, instances)
    needed: Ints  # Bit f is set if feature f must be shared.


class Names(NamedTuple):
    """For each token of the lessons, the words that another sentence must have too: its whole name."""

    before: Ints  # how many they are on either side
    after: Ints
    words: Ints
    capitals: NDArray[np.bool_]  # whether the word in lower case would be another


@dataclass(frozen=True, eq=False)
class TaughtLinks:
    """Pairs of tokens that a stage is to ask about, even where its own rules would not."""

    sentences: HashTable  # a sentence's words -> its lesson
    bounds: Ints  # each lesson's first link
    heads: Ints  # counted within the sentence
    dependents: Ints
    by_head: bool  # whether the stage's instances are in the order of their heads

    def compile(self, block: Block, earlier: Chooser) -> Chooser:
        """A kernel that adds these pairs to the ones that another chooses."""
        return LinkChooser(block, self, earlier)


@dataclass(frozen=True, eq=False)
class Recall(Overlay):
    """What one stage has been taught. mbsp.stages.overlays.taught makes it."""

    labels: Strings
    origin: str  # what reports call the lessons
    corpus: Corpus  # their words and names
    sentences: HashTable  # a sentence's words -> its lesson
    likeness: Likeness
    values: Values
    taught: Taught
    reaches: Sequence[Reach]  # one for each key
    names: Names | None = None  # for the entity tagger
    links: TaughtLinks | None = None

    kind = title = LESSON

    def compile(self, framer: Framer) -> RecallOverlay:
        return RecallOverlay(framer, self)

    def after_lemmatizer(self, lemmatizer: Step) -> Step:
        """A step that finds lemmas and then puts the taught ones in their place."""
        return TaughtLemmaStep(lemmatizer, self)

    def source_of(self, entry: int) -> tuple[str, str]:
        lesson = self.taught.lessons[entry]
        words = self.corpus.words.take(np.arange(*self.corpus.sentence_bounds[lesson : lesson + 2]))
        return self.corpus.sources[lesson], " ".join(words.tolist())

    def cite(self, frame: Frame, row: int, rows: range, entry: int) -> list[Neighbor]:
        instance = entry + row - rows.start
        if self.taught.classes[instance] < 0:
            return []
        words = self.likeness.features[: len(self.likeness.words)]
        here = [frame.value(row, feature) for feature in words]
        stored = self.reaches[0].values.T[self.reaches[0].instances == instance, : len(words)]
        there = [self.values.names[value] for value in stored[0]] if len(stored) else here
        features = tuple(map(Match, (feature.text for feature in words), there, here))
        weights, label = self.likeness.weights[: len(words)], self.labels[self.taught.classes[instance]]
        distance = float(weights[[not match.matches for match in features]].sum() / weights.sum())
        source = self.corpus.sources[self.taught.lessons[instance]]
        return [Neighbor(features, distance, {label: 1}, {label: -float(FLOOR)}, source, self.title)]
