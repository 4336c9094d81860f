"""The final stages that run the paper's scorers: one finds fields, the other passages of a class."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.strings import Column, Floats, Ints, Strings
from mbsp.extract.decoding import Decoder, Doubles, normalized, set_entities
from mbsp.extract.layout import TEXT, Layout, bounds_at
from mbsp.extract.memory import MemoryExtractor
from mbsp.extract.scorers import Scorer, scorer_from
from mbsp.extract.terms import finite
from mbsp.learn.labeling.features import sequence_of

LEAST_SHARE = 1e-5  # that a word leaves to any class


@dataclass(frozen=True, eq=False)
class _ScoredStage:
    scorer: Scorer
    decoder: Decoder

    name, optional = "extractor", False

    @property
    def requires(self) -> tuple[str, ...]:
        return ("word", "gap", *self.scorer.requires)

    def state(self) -> dict[str, Any]:
        return vars(self) | {"scorer": self.scorer.state(), "decoder": self.decoder.state()}


class Extractor(_ScoredStage):
    """The best labels that the grammar allows (eq. 6)."""

    kind, provides = "extract.fields", ("entity",)

    def scores(self, batch: Batch) -> Floats:
        return normalized(self.scorer(batch, bounds_at(batch, TEXT)))

    def __call__(self, batch: Batch) -> None:
        set_entities(batch, self.decoder.spans(self.scores(batch), bounds_at(batch, TEXT)))

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        stage = cls(scorer_from(state["scorer"]), Decoder.from_state(state["decoder"]))
        if stage.scorer.n_labels != len(stage.decoder.names):
            raise ValueError("the scores do not fit the labels")
        return stage


def class_odds(scores: Floats) -> Floats:
    """[class, token]: the log of how much likelier a token is in that class than in the others."""
    shares = np.clip(np.exp(normalized(scores[:, 1:]).T, order="C"), LEAST_SHARE, 1 - LEAST_SHARE)
    return np.log(shares / (1 - shares) * (len(shares) - 1))


def relevance(odds: Floats) -> Floats:
    """The scores of I and R."""
    return np.stack([np.zeros_like(odds), odds], axis=1)


def class_evidence(decoder: Decoder, odds: Floats, bounds: Ints, *, best: bool = False) -> Doubles:
    """[text, class]: the log sum over the grammar's sequences of I and R; 0 if none fits the text."""
    totals = np.stack([decoder.totals(relevance(row), bounds, best=best) for row in odds], axis=1)
    return np.nan_to_num(totals, neginf=0)


def log_softmax(scores: Doubles) -> Doubles:
    scores = scores - scores.max(axis=1, keepdims=True)
    return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Highlighter(_ScoredStage):
    """Learned from documents' classes alone. Marks the passages that speak for a class (eqs. 4 and 5)."""

    classes: tuple[str, ...]
    priors: Floats  # log P(class)
    scale: float  # Words are not independent, so evidence is multiplied by this,
    damping: float  # and divided by the text's length to this power.
    focus: str | None = None  # the class to mark; by default, each text's best

    kind, provides = "extract.classes", ("entity", "class")

    def odds(self, batch: Batch) -> Floats:
        return class_odds(self.scorer(batch, bounds_at(batch, TEXT)))

    def beliefs(self, odds: Floats, bounds: Ints, *, best: bool = False) -> Doubles:
        """[text, class]: log P(class | text), eq. 2."""
        evidence = class_evidence(self.decoder, odds, bounds, best=best)
        return log_softmax(evidence * self.scale / np.diff(bounds)[:, None] ** self.damping + self.priors)

    def __call__(self, batch: Batch) -> None:
        odds, bounds = self.odds(batch), bounds_at(batch, TEXT)
        if self.focus is None:
            chosen = self.beliefs(odds, bounds, best=True).argmax(axis=1)[sequence_of(bounds)]
        else:
            chosen = np.full(len(batch), self.classes.index(self.focus))
        classes = batch.tokens.labels["class"] = Column(chosen.astype(np.int32), Strings.of(self.classes))
        found = self.decoder.spans(relevance(odds[chosen, np.arange(len(batch))]), bounds)
        found.labels["type"] = classes.take(found.ints["start"])
        set_entities(batch, found)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        scorer, decoder = scorer_from(state["scorer"]), Decoder.from_state(state["decoder"])
        classes, priors = tuple(map(str, state["classes"])), finite(state, "priors", 1)
        if not (1 < len(classes) == len(priors) == scorer.n_labels - 1 and len(decoder.names) == 2):
            raise ValueError("the scores do not fit the classes")
        if state["focus"] not in (None, *classes):
            raise ValueError("the class to mark is unknown")
        return cls(
            scorer, decoder, classes, priors, float(state["scale"]), float(state["damping"]), state["focus"]
        )


FinalStage = Extractor | MemoryExtractor | Highlighter
STAGES = (Layout, Extractor, MemoryExtractor, Highlighter)
