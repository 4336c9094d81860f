"""The memory-based extractor: passes of instance bases over the cascade, the lines and the document."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import resources
from typing import Any, Self

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Floats, Strings
from mbsp.errors import SettingsError
from mbsp.extract import columns
from mbsp.extract.automaton import MARKED
from mbsp.extract.decoding import FLOOR, Decoder, label_names, set_entities
from mbsp.extract.examples import TrainingSet
from mbsp.extract.layout import TEXT, bounds_at
from mbsp.learn.labeling.features import Feature, Frame, sequence_of
from mbsp.learn.labeling.labeler import Guesses, Labeler
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.learn.labeling.training import train_labeler
from mbsp.stages.learned import PROVIDED_COLUMNS, Answers, LearnedStage


@dataclass(frozen=True, eq=False)
class MemoryExtractor(LearnedStage):
    decoder: Decoder = field(kw_only=True)

    kind, layer, provides = "extract.mbl", "field", ("entity",)
    name = "extractor"

    @property
    def requires(self) -> tuple[str, ...]:
        return ("word", "gap", *needs_of(self.labeler.settings))

    @classmethod
    def frame(cls, batch: Batch) -> Frame:
        known, bounds = columns.cascade_columns(batch) | columns.line_columns(batch), bounds_at(batch, TEXT)
        texts = sequence_of(bounds)
        mentions, firsts = columns.mentions_of(known["form"], texts)
        known |= columns.mention_columns(known["opener"], mentions, firsts)
        return replace(Frame.over(known, bounds), context=partial(columns.guess_columns, mentions, texts))

    @property
    def is_compiled(self) -> bool:
        return False  # It reads whole documents, and decodes by a grammar.

    def __call__(self, batch: Batch) -> None:
        frame = self.frame(batch)
        self.apply(batch, frame, self.guess(batch, frame))

    def instances(self, batch: Batch) -> Frame:
        return self.frame(batch)

    @classmethod
    def answers(cls, batch: Batch, frame: Frame, corpus: Corpus) -> Answers:
        raise SettingsError("an extractor learns from whole documents. Use `mbsp extract train`.")

    def scores(self, batch: Batch) -> Floats:
        return widened(self.guess(batch, self.frame(batch)), self.decoder.names)

    def decisions(self, batch: Batch, frame: Frame, guesses: Guesses) -> Column:
        path = self.decoder.path(widened(guesses, self.decoder.names), bounds_at(batch, TEXT))
        return Column(path, self.decoder.names)

    def apply(self, batch: Batch, frame: Frame, guesses: Guesses) -> None:
        set_entities(batch, self.decoder.spans(widened(guesses, self.decoder.names), bounds_at(batch, TEXT)))

    def state(self) -> dict[str, Any]:
        return super().state() | {"decoder": self.decoder.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        labeler, decoder = Labeler.from_state(state["labeler"]), Decoder.from_state(state["decoder"])
        return cls(labeler, tuple(map(str, state["sources"])), decoder=decoder)


def widened(guesses: Guesses, names: Strings) -> Floats:
    """Scores for all the decoder's labels, of which training may have shown only some."""
    numbers = {label: number for number, label in enumerate(guesses.labels)}
    scores = guesses.scores.take([numbers.get(name, 0) for name in names], axis=1)
    scores[:, [name not in numbers for name in names]] = FLOOR
    return np.maximum(scores, FLOOR, out=scores)


def needs_of(settings: LabelerSettings) -> list[str]:
    """What the cascade has to provide for these windows."""
    return list(dict.fromkeys(filter(None, map(_need, settings.features))))


def _need(feature: Feature) -> str:
    return feature.column if feature.column in PROVIDED_COLUMNS else columns.NEEDS.get(feature.column, "")


def default_settings(available: Collection[str]) -> LabelerSettings:
    """The windows, without the features that the base model cannot supply."""
    table = tomllib.loads((resources.files("mbsp.extract") / "windows.toml").read_text(encoding="utf-8"))

    def fit(descent: str) -> str:
        return " ".join(text for text in descent.split() if _need(Feature.parse(text)) in ("", *available))

    for step in table["passes"]:
        step["descents"] = list(dict.fromkeys(filter(None, map(fit, step["descents"]))))
    return LabelerSettings.read(table, "windows.toml")


def fit_labeler(examples: TrainingSet, settings: LabelerSettings) -> tuple[Labeler, Floats]:
    """Also returns each token's scores from the folds that it is not in."""
    frame = replace(MemoryExtractor.frame(examples.batch), sequence=sequence_of(examples.parts))
    answers = Column(examples.labels(MARKED), label_names(tuple(examples.fields), MARKED))
    sources = np.zeros(len(examples.parts) - 1, dtype=np.int32)
    labeler, guesses = train_labeler(settings, frame, answers, np.ones(len(frame), np.bool_), sources)
    return labeler, widened(guesses, answers.names)
