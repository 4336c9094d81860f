"""Train one stage of the cascade many times on the same sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus, Example
from mbsp.errors import InputError, SettingsError
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.learn.labeling.training import classes_of
from mbsp.optimize.problem import Outcomes, soft_errors
from mbsp.pipeline import Pipeline
from mbsp.stages import STAGES
from mbsp.stages.learned import LearnedStage
from mbsp.training.cascade import train_stages
from mbsp.training.evaluation.scores import agreement
from mbsp.training.settings import StageSettings

TUNABLE = {stage.kind: stage for stage in STAGES if issubclass(stage, LearnedStage)}
CLOSE_VOTE = 0.5


def stage_type_of(kind: str) -> Any:
    if kind not in TUNABLE:
        raise SettingsError(f"there is no stage {kind!r} with settings. Choose from {', '.join(TUNABLE)}.")
    return TUNABLE[kind]


@dataclass
class _Tap:
    """Stands in the stage's place in training, to receive what the stage would learn from."""

    kind: str
    batch: Batch
    provides: tuple[str, ...] = ()

    def __call__(self, batch: Batch) -> None:
        self.batch = batch


class Workbench:
    """The earlier stages come from `base`, or else are trained once, as `mbsp train` trains them."""

    def __init__(
        self, kind: str, examples: Sequence[Example], settings: StageSettings, base: Pipeline | None
    ) -> None:
        self.stage_type, self.corpus = stage_type_of(kind), Corpus.of(examples)
        given, ready = {stage.name: stage for stage in (base.active if base else ())}, []
        kinds, windows, available = [], {}, {"word"}
        for earlier in STAGES[: STAGES.index(self.stage_type)]:
            if earlier.kind in given:
                ready.append(given[earlier.kind])
                available.update(given[earlier.kind].provides)
            elif getattr(earlier, "layer", None) in self.corpus.annotated:
                kinds.append(earlier.kind)
                if earlier.kind in settings.by_stage:
                    windows[earlier.kind] = settings.fitted(earlier.kind, available)
                available.update(earlier.provides)
        tap = _Tap(kind, self.corpus.batch())
        *self.earlier, _ = train_stages(self.corpus, windows, [*ready, tap], kinds=kinds)
        self.columns = {"word", *(column for stage in self.earlier for column in stage.provides)}
        lacking = {self.stage_type.layer} - self.corpus.annotated.keys() or {
            *self.stage_type.needs
        } - self.columns
        if lacking:
            raise InputError(
                f"the stage {kind!r} needs a corpus with {min(lacking)!r}, "
                f"and this one has {', '.join(self.corpus.annotated) or 'only words'}."
            )
        self._batch, self.frame = tap.batch, self.stage_type.frame(tap.batch)
        self.answers, self._known = self.stage_type.answers(self._batch, self.frame, self.corpus)

    def train(self, settings: LabelerSettings) -> tuple[LearnedStage, float]:
        """The stage, and its errors in the cross-validation that is part of its training."""
        stage, guesses = self.stage_type.learn(self._batch, self.frame, self.corpus, settings)
        classes = classes_of(self.answers, self._known)[1]
        soft = soft_errors(np.exp(guesses.scores[self._known]), classes[self._known], CLOSE_VOTE)
        right = agreement(self.answers, stage.decisions(self._batch, self.frame, guesses))
        return stage, (soft + int((self._known & ~right).sum())) / 2

    def outcomes(self, stage: LearnedStage, examples: Sequence[Example]) -> Outcomes:
        """Whether each of the stage's decisions about these sentences is right."""
        corpus = Corpus.of(examples)
        if stage.layer not in corpus.annotated:
            raise InputError(f"the held-out sentences have no {stage.layer!r} to score the stage by.")
        batch = corpus.batch()
        for earlier in self.earlier:
            earlier(batch)
        frame = stage.instances(batch)
        answers, known = stage.answers(batch, frame, corpus)
        return agreement(answers, stage.decisions(batch, frame, stage.guess(batch, frame)))[known]
