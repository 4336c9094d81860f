"""Lessons as a small instance base: corrected instances decide for their own sentence and for near ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import methodcaller
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch, Table
from mbsp.data.strings import Column, Floats, Ints, Strings, ranges
from mbsp.kernels.cascade._framing import OUTSIDE
from mbsp.kernels.cascade._votes import FLOOR
from mbsp.learn.hashtable import HashTable, chained
from mbsp.learn.labeling.evidence import Match, Neighbor, Trace
from mbsp.learn.labeling.features import Feature, Frame, sequence_of
from mbsp.learn.labeling.labeler import Guesses, Window
from mbsp.learn.labeling.vocabulary import Vocabulary, learn_values

Keys = NDArray[np.uint64]

# Sharing a word of the top ten or so says little, and sharing a rare one settles the matter.
COMMONPLACE, RARITY_SLOPE = 4.5, 1.9


class Likeness(NamedTuple):
    """When an instance is like a corrected one: the evidence of what they share must reach `enough`."""

    keys: tuple[str, ...]  # It shares one of these,
    required: tuple[str, ...]  # and all of these.
    words: Mapping[str, float]  # A shared word counts for its rarity times this weight,
    others: Mapping[str, float]  # and any other shared value for its weight.
    enough: float

    @property
    def features(self) -> tuple[Feature, ...]:
        return tuple(map(Feature.parse, (*self.words, *self.others, *self.required)))


def equal_pairs(wanted: Ints, ordered: Ints) -> tuple[Ints, Ints]:
    """Every (i, j) with wanted[i] == ordered[j]."""
    firsts, stops = np.searchsorted(ordered, wanted), np.searchsorted(ordered, wanted, "right")
    return ranges(firsts.astype(np.int32), stops.astype(np.int32))


def sentence_keys(batch: Batch) -> Keys:
    words, bounds = batch.tokens.labels["word"], batch.sentence_bounds
    positions = np.arange(len(batch)) - np.repeat(bounds[:-1], np.diff(bounds))
    return np.add.reduceat(
        chained(words.names.hashes.take(words.codes), positions.astype(np.uint64)), bounds[:-1]
    )


def instance_keys(frame: Frame, rows: Ints, lessons: Ints) -> Keys:
    """An instance's lesson, and the place of each of its anchors in its sentence."""
    keys = chained(lessons.astype(np.uint64), np.zeros(len(rows), dtype=np.uint64))
    for places in (anchor[rows] for anchor in frame.anchors.values()):
        keys = chained(
            keys, (places - np.searchsorted(frame.sequence, frame.sequence[places])).astype(np.uint64)
        )
    return keys


def all_values(frame: Frame, features: Sequence[Feature]) -> dict[str, Vocabulary]:
    vocabularies = {}
    for feature in (feature for feature in features if feature.column != "guess"):
        column = frame.column(feature)
        values = Column(column.codes, feature.names(column))
        vocabularies[feature.source] = learn_values(values, np.zeros_like(column.codes), 1, all_named=True)
    return vocabularies


def spelled(window: Window, features: tuple[Feature, ...], values: Ints) -> Callable[[int], list[str]]:
    """From a column of `values` to its strings."""
    names = window.names(features)
    return lambda place: [strings[value] for strings, value in zip(names, values[:, place], strict=True)]


@dataclass(frozen=True, eq=False)
class Recall:
    labels: Strings
    sources: Sequence[str]  # each lesson's name
    sentences: HashTable  # a sentence's words -> its lesson
    instances: HashTable  # `instance_keys` -> a taught instance
    links: Table  # the head, dependent and lesson of each taught link, counted within its sentence
    likeness: Likeness
    vocabularies: Mapping[str, Vocabulary]
    # Of each taught instance:
    lessons: Ints
    classes: Ints
    values: Ints  # (features, instances)
    evidence: Floats  # (features, instances) what sharing each value counts for
    needed: NDArray[np.bool_]  # (features, instances) the values that must be shared
    reaching: Ints  # the instances that speak for other sentences too

    origin = "lessons"

    @classmethod
    def of(
        cls,
        batch: Batch,
        frame: Frame,
        guesses: Guesses,
        classes: Ints,
        *,
        corrected: NDArray[np.bool_],
        likeness: Likeness,
        general: Vocabulary,
        sources: Sequence[str],
        links: Table | None = None,
    ) -> Self:
        """Store a frame's instances of class >= 0. `general` says how surprising each word is."""
        rows, features = np.flatnonzero(classes >= 0).astype(np.int32), likeness.features
        vocabularies = all_values(frame, features)
        values = Window(frame, vocabularies, guesses).values(features, rows)

        weights = [*likeness.words.values(), *likeness.others.values(), *(0 for _ in likeness.required)]
        evidence = np.repeat(np.array(weights, dtype=np.float32)[:, None], len(rows), axis=1)
        for number, feature in enumerate(features[: len(likeness.words)]):
            surprise = general.surprise(Strings.of(vocabularies[feature.source].names))
            rarity = np.maximum(RARITY_SLOPE * (surprise - COMMONPLACE), 1)
            rarity[OUTSIDE] = 1
            evidence[number] *= rarity[values[number]]
        needed = np.zeros(values.shape, dtype=np.bool_)
        needed[len(features) - len(likeness.required) :] = True
        taught = Column(classes[rows], guesses.labels)
        for number, feature in enumerate(features[: len(likeness.words)]):
            # A part of a span holds only beside the word that it was joined to.
            joined = {-1: ("I-", "E-"), 1: ("B-", "I-")}.get(feature.offset, ())
            needed[number] = taught.map(methodcaller("startswith", joined))

        lessons, numbers = frame.sentences()[rows], np.arange(len(rows), dtype=np.int32)
        present = np.unique(lessons)
        recall = cls(
            guesses.labels, sources, HashTable.of(sentence_keys(batch)[present], present),
            HashTable.of(instance_keys(frame, rows, lessons), numbers), within_sentences(batch, links),
            likeness, vocabularies, lessons, classes[rows], values, evidence, needed,
            numbers[corrected[rows]],
        )  # fmt: skip
        # As in IB2, an instance that the corrections would get wrong is kept to hold them back.
        queries, nearest = recall.nearest(values)
        misled = queries[recall.classes[nearest] != recall.classes[queries]]
        return replace(recall, reaching=np.union1d(recall.reaching, misled).astype(np.int32))

    def links_in(self, batch: Batch) -> tuple[Ints, Ints]:
        """The heads and dependents of the taught links, wherever their sentences stand in a batch."""
        lessons, links = self.sentences.find(sentence_keys(batch), -1), self.links.ints
        owners, rows = equal_pairs(lessons, links["lesson"])
        starts = batch.sentence_bounds[owners]
        return links["head"][rows] + starts, links["dependent"][rows] + starts

    def nearest(self, values: Ints) -> tuple[Ints, Ints]:
        """The queries that are like a reaching instance, and for each the likest; of equals, the latest."""
        pairs = []
        for number in (list(self.likeness.words).index(key) for key in self.likeness.keys):
            order = self.reaching[np.argsort(self.values[number, self.reaching])]
            queries, places = equal_pairs(values[number], self.values[number, order])
            pairs.append((queries, order[places]))
        queries, stored = (np.concatenate(part) for part in zip(*pairs, strict=True))
        shared = values[:, queries] == self.values[:, stored]
        evidence = (self.evidence[:, stored] * shared).sum(axis=0)
        # A lesson made of the commonest words holds where all of its window is shared.
        like = (evidence >= self.likeness.enough) | shared.all(axis=0)
        like &= (shared >= self.needed[:, stored]).all(axis=0)
        ranked = np.lexsort((stored[like], evidence[like], queries[like]))
        queries, stored = queries[like][ranked], stored[like][ranked]
        last = np.diff(queries, append=-1) != 0
        return queries[last], stored[last]

    def find(
        self, batch: Batch, frame: Frame, guesses: Guesses, trace: Trace | None = None
    ) -> tuple[Ints, Ints]:
        """The instances that a lesson decides, and their classes."""
        window, features = Window(frame, self.vocabularies, guesses), self.likeness.features
        decided = np.full(len(frame), -1, dtype=np.int32)
        keys = tuple(map(Feature.parse, self.likeness.keys))
        hopeful = np.zeros(len(frame), dtype=np.bool_)
        for key, ids in zip(keys, window.values(keys, np.arange(len(frame), dtype=np.int32)), strict=True):
            hopeful |= np.isin(ids, self.values[features.index(key), self.reaching], kind="table")
        rows = np.flatnonzero(hopeful).astype(np.int32)
        queries, stored = self.nearest(window.values(features, rows))
        decided[rows[queries]] = stored

        lessons = self.sentences.find(sentence_keys(batch), -1)[window.sentences]
        rows = np.flatnonzero(lessons >= 0).astype(np.int32)
        decided[rows] = self.instances.find(instance_keys(frame, rows, lessons[rows]), -1)
        rows = np.flatnonzero(decided >= 0).astype(np.int32)
        if trace is not None:
            full = Window(frame, all_values(frame, features), guesses)
            asked, known = (
                spelled(full, features, full.values(features, rows)),
                spelled(window, features, self.values),
            )
            taught = decided[rows]
            trace.add(
                rows, 0.0, lambda place: [self.neighbor(taught[place], known(taught[place]), asked(place))]
            )
        return rows, self.classes[decided[rows]]

    def revise(self, batch: Batch, frame: Frame, guesses: Guesses, trace: Trace | None) -> None:
        guesses.widen(self.labels)
        guesses.impose(*self.find(batch, frame, guesses, trace))

    def neighbor(self, stored: int, values: list[str], query: list[str]) -> Neighbor:
        evidence, label = self.evidence[:, stored], self.labels[self.classes[stored]]
        features = tuple(map(Match, (feature.text for feature in self.likeness.features), values, query))
        distance = float(evidence[[not match.matches for match in features]].sum() / evidence.sum())
        return Neighbor(
            features, distance, {label: 1}, {label: -FLOOR}, self.sources[self.lessons[stored]], "lesson"
        )


def within_sentences(batch: Batch, links: Table | None) -> Table:
    ends = links.ints if links else dict.fromkeys(("head", "dependent"), np.zeros(0, dtype=np.int32))
    lessons = sequence_of(batch.sentence_bounds)[ends["head"]]
    return Table(
        {"lesson": lessons} | {end: tokens - batch.sentence_bounds[lessons] for end, tokens in ends.items()}
    )
