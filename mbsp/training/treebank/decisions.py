"""Train the passes of a decision whose features are numbers that a kernel of the tokenizer gives."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mbsp.data.strings import Ints
from mbsp.errors import SettingsError
from mbsp.learn.labeling.settings import LabelerSettings, Pass
from mbsp.learn.labeling.training import FEWEST_DOUBTS
from mbsp.learn.tries.counting import Smoothing, Tries, train_backoff
from mbsp.tokenizer.learned import Decisions, margin_of, places_of

Places = list[tuple[str, int]]


def train_decisions(
    settings: LabelerSettings,
    values_of: Callable[[Places], Ints],
    outcomes: Ints,
    n_outcomes: int,
    folds: Ints,
) -> Decisions:
    """`values_of` gives the (n_features, n_instances) values of a pass's features."""
    steps: list[Pass] = []
    memories = []
    scores = np.zeros((len(outcomes), n_outcomes), dtype=np.float32)
    for step in settings.passes:
        if not step.descents or step.known or step.unknown:
            raise SettingsError("its passes take `descents`, and not `neighbors`, `known` or `unknown`")
        ranked = np.sort(scores, axis=1)
        rows = np.flatnonzero(ranked[:, -1] - ranked[:, -2] < margin_of(step))
        if steps and len(rows) < FEWEST_DOUBTS:
            continue
        try:
            values = values_of(places_of(step)).take(rows, axis=1)
        except ValueError as error:
            raise SettingsError(str(error)) from None
        smoothing, own_scores = Smoothing(step.smoothing, step.least_gain, step.least_count), scores[rows]
        tries = Tries(values, outcomes[rows], n_outcomes, step.orders(), smoothing)
        sources = np.zeros(len(rows), dtype=np.int32)
        memories.append(train_backoff(tries, folds[rows], sources, own_scores, informed=bool(steps)))
        steps.append(step)
        scores[rows] = own_scores
    return Decisions(replace(settings, passes=tuple(steps)), tuple(memories))
