"""Lay corrected sentences over the stages of a cascade."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus, Example
from mbsp.data.strings import Column
from mbsp.learn.labeling.features import Frame
from mbsp.learn.labeling.labeler import Guesses
from mbsp.learn.labeling.training import classes_of
from mbsp.learn.labeling.vocabulary import Vocabulary, learn_values
from mbsp.stages.learned import LearnedStage
from mbsp.stages.lemmatizer import Lemmatizer
from mbsp.stages.overlays.recall import Likeness, Recall
from mbsp.stages.pairs import PairStage
from mbsp.stages.tokens import token_columns

SHAKY = np.log(0.6)  # A taught label that was less likely than this counts as a correction.
CONTEXT = {f"form.lower[{offset}]": 0.8 if abs(offset) == 1 else 0.5 for offset in (-3, -2, -1, 1, 2, 3)}
TOKENS = Likeness(
    ("form.lower",),
    (),
    {"form.lower": 1.0, **CONTEXT},
    {"guess": 2.0, "guess[-1]": 1.0, "guess[1]": 1.0},
    14.5,
)
LEMMAS = Likeness(("form.lower",), ("tag",), {"form.lower": 1.0, **CONTEXT}, {}, 9.0)
PAIRS = Likeness(
    ("head:form.lower", "form.lower"),
    ("side", "path", "symbol", "head:symbol", "guess"),
    {"head:form.lower": 1.0, "form.lower": 1.0, "first.lower": 0.5},
    {"symbol[-1]": 1.0, "symbol[1]": 1.0, "head:symbol[-1]": 1.0, "tag": 1.0},
    11.0,
)


def general_words(stages: Iterable[Any]) -> Vocabulary:
    """The lower-cased words that the cascade was trained on, commonest first."""
    for stage in stages:
        if isinstance(stage, LearnedStage):
            for source in ("form.lower", "form"):
                if source in stage.labeler.vocabularies:
                    return stage.labeler.vocabularies[source]
    return learn_values(Column.of([""]), np.zeros(1, dtype=np.int32), 1)


def merged(lessons: Iterable[Example]) -> list[Example]:
    """One lesson for each sentence, with the latest of all that it was taught."""
    by_words: dict[tuple[str, ...], Example] = {}
    for lesson in lessons:
        old = by_words.pop(tuple(lesson.words), lesson)
        labels = {
            layer: [new or before for new, before in zip(values, old.labels.get(layer, values), strict=True)]
            for layer, values in lesson.labels.items()
        }
        by_words[tuple(lesson.words)] = replace(
            lesson, labels=old.labels | labels, links=old.links | lesson.links
        )
    return list(by_words.values())


def taught(stages: Sequence[Any], profile: Any, lessons: Iterable[Example], origin: str) -> Iterator[Any]:
    """Each stage learns what it still gets wrong once the stages before it have learned their part."""
    corpus, general = Corpus.of(merged(lessons)), general_words(stages)
    batch, available = corpus.batch(), {"word"}
    for stage in stages:
        stage = replace(stage, lessons=None) if getattr(stage, "lessons", None) else stage
        if len(batch) and not stage.optional and available.issuperset(stage.requires):
            if isinstance(stage, Lemmatizer) and stage.layer in corpus.annotated:
                stage = _with_lemmas(stage, batch, corpus, general)
            elif isinstance(stage, LearnedStage) and stage.layer in corpus.annotated:
                stage = _with_labels(stage, batch, corpus, general)
            stage(batch)
            available.update(stage.provides)
        yield stage


def _with_labels(stage: LearnedStage, batch: Batch, corpus: Corpus, general: Vocabulary) -> LearnedStage:
    frame, links = stage.instances(batch), corpus.links.get(stage.layer)
    if isinstance(stage, PairStage) and links:
        frame = stage.with_links(batch, frame, links.ints["head"], links.ints["dependent"])
    guesses = stage.guess(batch, frame)
    labels, classes = classes_of(*stage.answers(batch, frame, corpus), guesses.labels)
    guesses.widen(labels)
    recall = Recall.of(
        batch, frame, guesses, classes, corrected=guesses.scores[np.arange(len(frame)), classes] < SHAKY,
        likeness=PAIRS if links else TOKENS, general=general, sources=corpus.sources.tolist(), links=links,
    )  # fmt: skip
    return replace(stage, lessons=recall)


def _with_lemmas(stage: Lemmatizer, batch: Batch, corpus: Corpus, general: Vocabulary) -> Lemmatizer:
    stage(batch)
    wanted, frame = corpus.labels["lemma"], Frame.over(token_columns(batch), batch.sentence_bounds)
    corrected = np.array(wanted.tolist()) != np.array(batch.tokens.labels["lemma"].tolist())
    recall = Recall.of(
        batch, frame, Guesses.blank(len(frame), wanted.names), np.where(wanted.map(bool), wanted.codes, -1),
        corrected=corrected, likeness=LEMMAS, general=general, sources=corpus.sources.tolist(),
    )  # fmt: skip
    return replace(stage, lessons=recall)
