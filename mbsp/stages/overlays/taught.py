"""Lay corrected sentences over the stages of a cascade."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from operator import methodcaller
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mbsp.data import spans
from mbsp.data.corpus import Corpus, Example
from mbsp.data.strings import Column, Ints, Strings, ranges
from mbsp.io.lessons import LABEL_LAYERS, LINK_LAYERS
from mbsp.kernels.cascade._framing import OUTSIDE, Framer
from mbsp.kernels.cascade._passes import values_of
from mbsp.kernels.overlays._recall import Places, sentence_keys
from mbsp.lang.profile import Profile
from mbsp.learn.hashtable import HashTable
from mbsp.learn.labeling.features import Frame, respell, sequence_of
from mbsp.learn.labeling.training import classes_of
from mbsp.learn.labeling.vocabulary import RESERVED, Vocabulary, learn_values
from mbsp.stages.compiled import block_of
from mbsp.stages.learned import LearnedStage, write_back
from mbsp.stages.lemmatizer import Lemmatizer
from mbsp.stages.overlays.recall import Likeness, Names, Reach, Recall, Taught, TaughtLinks, Values
from mbsp.stages.pairs import PairStage
from mbsp.stages.tokens import token_columns

SHAKY = np.log(0.6)  # A taught label that was less likely than this counts as a correction.
COMMON = np.log(100_000)  # The surprise of a word that a text has once in 100,000.
# Sharing a word of the top ten or so says little, and sharing a rare one settles the matter.
COMMONPLACE, RARITY_SLOPE = 4.5, 1.9

CONTEXT = {f"form.lower[{offset}]": 0.8 if abs(offset) == 1 else 0.5 for offset in (-3, -2, -1, 1, 2, 3)}
NAMES = Likeness({"form.lower": 1.0, **CONTEXT}, {"guess": 2.0, "guess[-1]": 1.0, "guess[1]": 1.0}, 14.5)
TOKENS = replace(NAMES, flanks=("guess[-1]", "guess[1]"))
LEMMAS = Likeness({"form.lower": 1.0, **CONTEXT}, {}, 9.0, required=("tag",))
PAIRS = Likeness(
    {"head:form.lower": 1.0, "form.lower": 1.0, "first.lower": 0.5},
    {"symbol[-1]": 1.0, "symbol[1]": 1.0, "head:symbol[-1]": 1.0, "tag": 1.0},
    11.0,
    n_keys=2,
    required=("side", "path", "symbol", "head:symbol", "guess"),
)
# A part of a span holds only beside the word that it was joined to.
JOINED = {"form.lower[-1]": ("I-", "E-"), "form.lower[1]": ("B-", "I-")}
NO_SENTENCES = HashTable.of(np.zeros(0, dtype=np.uint64), np.zeros(0, dtype=np.int32))


def general_words(stages: Iterable[Any]) -> Vocabulary:
    """The lower-cased words that the cascade was trained on, commonest first."""
    for stage in stages:
        if isinstance(stage, LearnedStage):
            for source in ("form.lower", "form"):
                if source in stage.labeler.vocabularies:
                    return stage.labeler.vocabularies[source]
    return learn_values(Column.of([""]), np.zeros(1, dtype=np.int32), 1)


def rarity_of(surprise: Any) -> Any:
    """What sharing a word counts for, from its surprise in general text."""
    return np.maximum(RARITY_SLOPE * (surprise - COMMONPLACE), 1)


def merged(lessons: Iterable[Example]) -> list[Example]:
    """One lesson for each sentence, with the latest of all that it was taught."""
    by_words: dict[tuple[str, ...], Example] = {}
    for lesson in lessons:
        if old := by_words.pop(words := tuple(lesson.words), None):
            labels = {
                layer: [new or was for new, was in zip(values, old.labels.get(layer, values), strict=True)]
                for layer, values in lesson.labels.items()
            }
            lesson = replace(lesson, labels=old.labels | labels, links=old.links | lesson.links)
        by_words[words] = lesson
    return list(by_words.values())


def _gathered(lessons: Iterable[Example]) -> Corpus:
    was_collecting = gc.isenabled()
    gc.disable()  # It would search the lessons' many lists again and again, and they have no cycles.
    try:
        return replace(Corpus.of(merged(lessons)), tokens=[])
    finally:
        if was_collecting:
            gc.enable()


def untaught(stages: Iterable[Any]) -> list[Any]:
    """The stages without their lessons."""
    return [replace(stage, lessons=()) if getattr(stage, "lessons", ()) else stage for stage in stages]


def taught(stages: Sequence[Any], profile: Profile, lessons: Iterable[Example], origin: str) -> Iterator[Any]:
    """Each stage learns what it still gets wrong once the stages before it have learned their part."""
    corpus = _gathered(lessons)
    layers = corpus.annotated.keys() & {*LABEL_LAYERS, *LINK_LAYERS}
    pupils = [s for s in stages if isinstance(s, LearnedStage | Lemmatizer) and s.layer in layers]
    classroom, available = Classroom(corpus, profile, general_words(stages), origin), {"word"}
    for number, stage in enumerate(stages):
        is_awaited = _is_awaited(stage, stages[number + 1 :], pupils)
        if not stage.optional and available.issuperset(stage.requires):
            if stage in pupils:
                stage = classroom.teach(stage, then_run=is_awaited)
            elif is_awaited:
                stage(classroom.batch)
            available.update(stage.provides)
        yield stage


def _is_awaited(stage: Any, later: Sequence[Any], pupils: Sequence[Any]) -> bool:
    """Whether a later stage that has lessons reads what this one provides, directly or through others."""
    needed: set[str] = set()
    for other in reversed(later):
        if other in pupils or needed.intersection(other.provides):
            needed.update(other.requires)
    return not needed.isdisjoint(stage.provides)


class Classroom:
    """The lessons' sentences, parsed as far as the stages have been taught."""

    def __init__(self, corpus: Corpus, profile: Profile, general: Vocabulary, origin: str) -> None:
        self.corpus, self.general, self.origin = corpus, general, origin
        self.batch = replace(corpus.batch(), profile=profile)
        keys = sentence_keys(block_of(self.batch))
        self.sentences = HashTable.of(keys, np.arange(len(keys)))
        self.words_alone = replace(corpus, labels={}, links={})

    def teach(self, stage: LearnedStage | Lemmatizer, *, then_run: bool) -> LearnedStage | Lemmatizer:
        """The stage with its lessons. On request, it then labels their sentences for the later stages."""
        token_columns(self.batch)
        if isinstance(stage, Lemmatizer):
            stage = replace(stage, lessons=(*stage.lessons, self._lemma_lessons(stage)))
            if then_run:
                stage(self.batch)
            return stage
        links = self._links(stage) if isinstance(stage, PairStage) else None
        frame = stage.linked_instances(self.batch, [*stage.taught_links, links] if links else [])
        guesses = stage.guess(self.batch, frame)
        frame = replace(frame, context=None)  # which holds a second copy of the scores
        labels, classes = classes_of(*stage.answers(self.batch, frame, self.corpus), guesses.labels)
        guesses.widen(labels)
        framer = stage.holding(self.batch, frame, guesses)
        corrected = guesses.scores[np.arange(len(frame)), classes] < SHAKY
        likeness = PAIRS if links else NAMES if stage.layer == "entity" else TOKENS
        recall = self._recall(framer, frame, Column(classes, labels), corrected, likeness)
        if likeness is NAMES:
            recall = replace(recall, names=self._names(recall, framer.decisions()))
        recall = replace(_held_back(recall, framer, corrected), links=links)
        if then_run:
            recall.revise(framer, frame, None)
            write_back(framer, self.batch)
        return replace(stage, lessons=(*stage.lessons, recall))

    def _lemma_lessons(self, stage: Lemmatizer) -> Recall:
        stage(self.batch)
        wanted, found = self.corpus.labels["lemma"], self.batch.tokens.labels["lemma"]
        corrected = wanted.names.hashes[wanted.codes] != found.names.hashes[found.codes]
        answers = Column(np.where(wanted.map(bool), wanted.codes, -1), wanted.names)
        framer = Framer(block_of(self.batch))
        framer.make_frame()
        frame = Frame.over(self.batch.tokens.labels, self.batch.sentence_bounds)
        return _held_back(self._recall(framer, frame, answers, corrected, LEMMAS), framer, corrected)

    def _links(self, stage: PairStage) -> TaughtLinks:
        ends, bounds = self.corpus.links[stage.layer].ints, self.batch.sentence_bounds
        lessons = sequence_of(bounds)[ends["head"]]
        firsts = np.searchsorted(lessons, np.arange(len(bounds))).astype(np.int32)
        heads, dependents = (ends[end] - bounds[lessons] for end in ("head", "dependent"))
        return TaughtLinks(self.sentences, firsts, heads, dependents, stage.order[0] == "head")

    def _recall(
        self, framer: Framer, frame: Frame, answers: Column, corrected: NDArray[np.bool_], likeness: Likeness
    ) -> Recall:
        """An answer's code is -1 where the lesson says nothing."""
        places = Places(framer).all()
        by_place = np.argsort(places, kind="stable").astype(np.int32)
        known = Taught(answers.codes, frame.sentences(), places[by_place], by_place)
        values = self._values(frame, likeness)
        reaches = _reaches(framer, likeness, values, answers, corrected)
        return Recall(
            answers.names, self.origin, self.words_alone, self.sentences, likeness, values, known, reaches
        )

    def _values(self, frame: Frame, likeness: Likeness) -> Values:
        sources = (f.names(frame.column(f)) for f in likeness.features if f.column != "guess")
        names = sum(dict.fromkeys(sources), start=Strings.of(RESERVED))
        table = HashTable.of(names.hashes[len(RESERVED) :], np.arange(len(RESERVED), len(names)))
        rarity = rarity_of(self.general.surprise(names))
        rarity[OUTSIDE] = 1
        return Values(names, table, rarity.astype(np.float32))

    def _names(self, recall: Recall, found: Column) -> Names:
        """A word of a taught name goes with that name, and any other with the wrong name that it was in."""
        bounds, forms = self.batch.sentence_bounds, self.batch.tokens.labels["form"]
        right, wrong = (
            spans.span_of_each(spans.read_spans(labels, bounds), len(found))
            for labels in (Column(recall.taught.classes + 1, Strings.of(["O"]) + recall.labels), found)
        )
        in_right, in_wrong = ((owners[1:] == owners[:-1]) & (owners[1:] >= 0) for owners in (right, wrong))
        before, after = np.where(right >= 0, _extents(in_right), _extents(in_right | in_wrong))
        lowered, tokens = respell(forms.names, "lower"), np.arange(len(found))
        # Letter case matters only where common words would match too: Apple, Best Buy.
        rare_before = np.append(0, np.cumsum(self.general.surprise(lowered)[forms.codes] >= COMMON))
        is_common = rare_before[tokens + after + 1] == rare_before[tokens - before]
        capitals = is_common & (lowered.hashes != forms.names.hashes)[forms.codes]
        return Names(before, after, recall.values.table.find(lowered.hashes, 0)[forms.codes], capitals)


def _extents(joined: NDArray[np.bool_]) -> Ints:
    """How many tokens each one's run has before it and after it. `joined[i]` puts i and i + 1 in one run."""
    starts = np.flatnonzero(np.append(True, ~joined))
    bounds = np.append(starts, len(joined) + 1)
    runs, tokens = sequence_of(bounds), np.arange(bounds[-1])
    return np.array([tokens - bounds[runs], bounds[runs + 1] - 1 - tokens], dtype=np.int32)


def _reaches(
    framer: Framer, likeness: Likeness, values: Values, answers: Column, chosen: NDArray[np.bool_]
) -> list[Reach]:
    features, rows = likeness.features, np.flatnonzero(chosen & (answers.codes >= 0)).astype(np.int32)
    matrix = values_of(framer, features, {feature.source: values for feature in features}, {}, rows)
    needed, is_common = np.zeros(len(rows), dtype=np.int32), values.rarity[matrix[0]] < rarity_of(COMMON)
    for number, feature in enumerate(features):
        if feature.text in likeness.required:
            needed |= 1 << number
        elif likeness is TOKENS and feature.text in JOINED:
            needed[answers.take(rows).map(methodcaller("startswith", JOINED[feature.text]))] |= 1 << number
        elif feature.text in likeness.flanks:
            needed[is_common] |= 1 << number
    reaches = []
    for keys in matrix[: likeness.n_keys]:
        order = np.argsort(keys, kind="stable")
        bounds = np.cumsum(np.bincount(keys + 1, minlength=len(values.names) + 1), dtype=np.int32)
        reaches.append(Reach(bounds, rows[order], matrix.take(order, axis=1), needed[order]))
    return reaches


def _held_back(recall: Recall, framer: Framer, corrected: NDArray[np.bool_]) -> Recall:
    """As in IB2, an instance that the corrections would get wrong is kept too, to hold them back."""
    classes = recall.taught.classes
    found = replace(recall, sentences=NO_SENTENCES).compile(framer).search()
    starts, stops, entries, _ = found[found[:, 3] > 0].T
    owners, rows = ranges(starts, stops)
    chosen = corrected.copy()
    chosen[rows[classes[entries[owners] + rows - starts[owners]] != classes[rows]]] = True
    answers = Column(classes, recall.labels)
    return replace(recall, reaches=_reaches(framer, recall.likeness, recall.values, answers, chosen))
