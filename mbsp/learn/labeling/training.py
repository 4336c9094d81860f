"""Train a labeler, and predict each training instance as if it had not been seen."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from mbsp.data.strings import Column, Ints, Strings
from mbsp.errors import InputError, SettingsError
from mbsp.kernels.cascade._votes import MOST_CLASSES
from mbsp.learn.labeling.features import Frame, folds_of
from mbsp.learn.labeling.labeler import Guesses, Labeler, Window
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.learn.labeling.vocabulary import Vocabulary, learn_classes, learn_values
from mbsp.learn.tries.backoff import Backoff
from mbsp.learn.tries.counting import Smoothing, Tries, train_backoff
from mbsp.learn.voting import NeighborVote
from mbsp.learn.voting_training import train_neighbors

FEWEST_DOUBTS = 50  # A pass with fewer instances than this would only add noise.


def classes_of(answers: Column, known: np.ndarray, first: Iterable[str] = ()) -> tuple[Strings, Ints]:
    """The `first` labels and then the others in use, sorted; and each instance's number among them or -1."""
    used = sorted({answers.names[code] for code in np.unique(answers.codes[known])})
    numbers = {label: number for number, label in enumerate(dict.fromkeys([*first, *used]))}
    if not 0 < len(numbers) <= MOST_CLASSES:
        raise InputError(f"a stage needs 1 to {MOST_CLASSES} different labels, not {len(numbers)}")
    return Strings.of(numbers), np.where(
        known, answers.map(lambda label: numbers.get(label, -1), np.int32), -1
    )


def train_labeler(
    settings: LabelerSettings,
    frame: Frame,
    answers: Column,
    known: np.ndarray,
    sources: Ints,
    start: Guesses | None = None,
) -> tuple[Labeler, Guesses]:
    """Learn from the instances that are `known`; `sources` numbers each sentence's corpus.

    Given another labeler's guesses to `start` from, over all the labels, learn to refine those.
    """
    labels, classes = classes_of(answers, known, start.labels if start else ())
    guesses = start or Guesses.blank(len(frame), labels)
    vocabularies: dict[str, Vocabulary] = {}
    window = Window(frame, vocabularies, guesses)
    window.decided = np.maximum(classes, 0, dtype=np.int32)
    sentence_folds = folds_of(len(sources))
    folds = sentence_folds[window.sentences]

    beliefs = window.beliefs()
    for feature in settings.features:
        if feature.column in beliefs:
            continue
        column = frame.column(feature)
        if feature.source in vocabularies:
            continue
        values, own = Column(column.codes, feature.names(column)), feature.column in frame.own
        if not feature.labels:
            column_folds = folds if own else sentence_folds[frame.sequence]
            vocabularies[feature.source] = learn_values(values, column_folds, settings.least_count)
        elif own or np.array_equal(frame.anchors[""], np.arange(len(values))):
            vocabularies[feature.source], ids, codes = learn_classes(
                values, folds, classes, labels, feature.labels
            )
            window.encoded[feature.source] = ids[codes]
        else:
            raise SettingsError(f"{feature.text}: .labels needs a stage that labels every token")

    memories: list[Backoff | NeighborVote] = []
    steps = []
    for step in settings.passes:
        rows = window.reaching(step)
        if np.count_nonzero(known[rows]) < (FEWEST_DOUBTS if step.below < 1 else 1):
            if step.below < 1:
                continue
            step, rows = replace(step, known="", unknown=""), np.arange(len(frame), dtype=np.int32)
        steps.append(step)
        matrix, scores = window.values(step.features, rows), guesses.scores[rows]
        row_sources = sources[window.sentences[rows]]
        if step.descents:
            smoothing = Smoothing(step.smoothing, step.least_gain, step.least_count)
            tries = Tries(matrix, classes[rows], len(labels), step.orders(), smoothing)
            memories.append(
                train_backoff(tries, folds[rows], row_sources, scores, informed=bool(scores.any()))
            )
            del tries
        else:
            memories.append(
                train_neighbors(matrix, classes[rows], step.learner, folds[rows], row_sources, scores)
            )
        guesses.scores[rows] = scores
        guesses.rank(rows)
    return Labeler(replace(settings, passes=tuple(steps)), labels, vocabularies, tuple(memories)), guesses
