"""More passes for a stage, learned from a domain's sentences and used on sentences like those."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.strings import Column, Floats, Strings
from mbsp.io.modelfile import array
from mbsp.learn.hashtable import HashTable
from mbsp.learn.labeling.evidence import Trace
from mbsp.learn.labeling.features import Feature, Frame, folds_of, respell, sequence_of
from mbsp.learn.labeling.labeler import Guesses, Labeler
from mbsp.learn.labeling.vocabulary import Vocabulary, distinct

DOUBT = -5.0  # In a new domain, no label is taken to be less likely than this log probability.
NEW_LABEL = -1.0
SHARE_LEFT_OUT = 0.01  # of the domain's own sentences, by the gate
DISTINCT = 0.15  # If fewer of them than this look like general text, the gate leaves those to the old model.


def lowered_words(batch: Batch) -> Column:
    forms = batch.tokens.labels["form"]
    return Column(forms.codes, respell(forms.names, "lower"))


def soften(guesses: Guesses, labels: Strings, rows: np.ndarray | slice = slice(None)) -> None:
    """Leave room for the domain to overrule these guesses, above all with labels that are its own."""
    n_old = len(guesses.labels)
    guesses.widen(labels)
    guesses.scores[rows] = np.maximum(guesses.scores[rows], DOUBT)
    guesses.scores[rows, n_old:] = NEW_LABEL


@dataclass(frozen=True, eq=False)
class Gate:
    """Tells a domain's sentences from others by how much likelier it makes their words."""

    words: HashTable  # word -> place in `odds`; 0 for a word that the domain lacks
    odds: Floats
    threshold: float

    def __post_init__(self) -> None:
        if self.words.largest() >= len(self.odds):
            raise ValueError("a domain's gate points outside itself")

    @classmethod
    def of(cls, batch: Batch, general: Vocabulary) -> Self:
        """Held-out sentences set the threshold, so that even a domain like general text gets through."""
        words, sentences = distinct(lowered_words(batch)), sequence_of(batch.sentence_bounds)
        chances = np.exp(-general.surprise(words.names))

        def odds_from(codes: np.ndarray) -> Floats:
            counts = np.bincount(codes, minlength=len(chances))
            novelty = (np.count_nonzero(counts) + 1) / (len(codes) + np.count_nonzero(counts) + 1)
            odds = novelty + (1 - novelty) * np.append(0, counts / chances) / max(len(codes), 1)
            return np.log(odds).astype(np.float32)

        folds, held_out = folds_of(len(batch.sentence_bounds) - 1)[sentences], np.zeros(len(words))
        for fold in np.unique(folds):
            held_out[folds == fold] = odds_from(words.codes[folds != fold])[words.codes[folds == fold] + 1]
        means = np.bincount(sentences, held_out) / np.diff(batch.sentence_bounds)
        lowest, low = np.quantile(means, (SHARE_LEFT_OUT, DISTINCT), method="lower")
        threshold = 0.0 if low > 0 else float(lowest)
        table = HashTable.of(words.names.hashes, np.arange(len(words.names)) + 1)
        return cls(table, odds_from(words.codes), threshold - 1e-4)

    def admits(self, batch: Batch) -> np.ndarray:
        words, bounds = lowered_words(batch), batch.sentence_bounds
        odds = self.odds[self.words.find(words.names.hashes, 0)].take(words.codes)
        return np.add.reduceat(odds, bounds[:-1]) >= self.threshold * np.diff(bounds)

    def state(self) -> dict[str, Any]:
        return vars(self) | {"words": self.words.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        odds = array(state, "odds", np.float32, 1)
        return cls(HashTable.from_state(state["words"]), odds, float(state["threshold"]))


@dataclass(frozen=True, eq=False)
class Domain:
    labeler: Labeler
    gate: Gate
    sources: tuple[str, ...]

    kind = "domain"

    @property
    def labels(self) -> Strings:
        return self.labeler.labels

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.labeler.settings.features

    def revise(self, batch: Batch, frame: Frame, guesses: Guesses, trace: Trace | None) -> None:
        rows = np.flatnonzero(self.gate.admits(batch)[frame.sentences()]).astype(np.int32)
        soften(guesses, self.labels, rows)
        self.labeler.refine(frame, guesses, rows, trace, self.sources)

    def state(self) -> dict[str, Any]:
        return {"labeler": self.labeler.state(), "gate": self.gate.state(), "sources": list(self.sources)}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        sources = tuple(map(str, state["sources"]))
        return cls(Labeler.from_state(state["labeler"]), Gate.from_state(state["gate"]), sources)
