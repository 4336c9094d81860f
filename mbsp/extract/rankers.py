"""Final stages that are learned from documents' classes: they score each class and mark its passages."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.strings import Column, Floats, Ints, Strings
from mbsp.extract.bags import Bag, Words
from mbsp.extract.decoding import Decoder, Doubles, Mapper, normalized, set_entities
from mbsp.extract.layout import TEXT, bounds_at
from mbsp.extract.scorers import Scorer, scorer_from
from mbsp.extract.terms import finite
from mbsp.learn.hashtable import HashTable
from mbsp.learn.labeling.features import sequence_of

LEAST_SHARE = 1e-5  # that a word leaves to any class
NEUTRAL_ODDS = np.float32(-1)  # A word without weight counts against a passage, which keeps passages short.


class Reading(NamedTuple):
    """What a stage makes of each word of some texts. The rows of a text's sections can be joined."""

    rows: NDArray[Any]
    bounds: Ints  # each text's first row, and the number of rows


@dataclass(frozen=True, eq=False, kw_only=True)
class Ranker(ABC):
    """Gives each text a class, and marks the passages that speak for it (eqs. 4 and 5)."""

    decoder: Decoder  # of irrelevant and relevant tokens
    classes: tuple[str, ...]
    priors: Floats  # log P(class)
    scale: float  # turns evidence into log odds
    focus: str | None = None  # the class to mark; by default, each text's best

    name, optional, provides = "extractor", False, ("entity", "class")

    def __post_init__(self) -> None:
        if not (1 < len(self.classes) == len(self.priors) and len(self.decoder.names) == 2):
            raise ValueError("the scores do not fit the classes")
        if self.focus not in (None, *self.classes):
            raise ValueError("the class to mark is unknown")

    @property
    def requires(self) -> tuple[str, ...]:
        return ("word", "gap")

    @abstractmethod
    def read(self, batch: Batch) -> Reading:
        """What `beliefs` and `odds` need to know of the texts."""

    @abstractmethod
    def beliefs(self, reading: Reading, each: Mapper = map) -> Doubles:
        """[text, class]: log P(class | text)."""

    @abstractmethod
    def odds(self, batch: Batch, reading: Reading, classes: Ints) -> Floats:
        """The log odds that each token speaks for the class that is given for it."""

    def choices(self, reading: Reading, each: Mapper = map) -> NDArray[np.intp]:
        """Each text's class."""
        return self.beliefs(reading, each).argmax(axis=1)

    def scores(self, batch: Batch) -> Floats:
        """[token, I or R] for the class in focus, or else for each text's own."""
        return self._marking(batch)[1]

    def __call__(self, batch: Batch) -> None:
        chosen, scores = self._marking(batch)
        classes = batch.tokens.labels["class"] = Column(chosen, Strings.of(self.classes))
        found = self.decoder.spans(scores, bounds_at(batch, TEXT))
        found.labels["type"] = classes.take(found.ints["start"])
        set_entities(batch, found)

    def _marking(self, batch: Batch) -> tuple[Ints, Floats]:
        reading = self.read(batch)
        if self.focus is None:
            chosen = self.choices(reading).astype(np.int32)[sequence_of(bounds_at(batch, TEXT))]
        else:
            chosen = np.full(len(batch), self.classes.index(self.focus), dtype=np.int32)
        return chosen, relevance(self.odds(batch, reading, chosen))

    def state(self) -> dict[str, Any]:
        return vars(self) | {"decoder": self.decoder.state()}

    @classmethod
    @abstractmethod
    def from_state(cls, state: dict[str, Any]) -> Self: ...

    @staticmethod
    def _shared_fields(state: dict[str, Any]) -> dict[str, Any]:
        return {
            "decoder": Decoder.from_state(state["decoder"]),
            "classes": tuple(map(str, state["classes"])),
            "priors": finite(state, "priors", 1),
            "scale": float(state["scale"]),
            "focus": state["focus"],
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearRanker(Ranker):
    """A linear support vector machine over a bag of words. It keeps the words only as hashes."""

    words: HashTable  # each word's row; row 0 is for the words that training did not keep
    importance: Floats  # [word]
    weights: Floats  # [word, class]
    biases: Floats  # [class]
    emphasis: float  # turns a word's weighted importance into log odds

    kind = "extract.linear"

    def __post_init__(self) -> None:
        super().__post_init__()
        shape = len(self.importance), len(self.classes)
        if self.weights.shape != shape or len(self.biases) != shape[1] or self.words.largest() >= shape[0]:
            raise ValueError("the weights do not fit the words and classes")

    def read(self, batch: Batch) -> Reading:
        """Each word's row."""
        words = Words.of(batch)
        rows = self.words.find(words.column.names.hashes, 0).take(words.column.codes)
        return Reading(rows, words.firsts[bounds_at(batch, TEXT)])

    def beliefs(self, reading: Reading, each: Mapper = map) -> Doubles:
        bag = Bag.of(*reading)
        terms = self.weights.take(bag.words, axis=0) * bag.values(self.importance)[:, None]
        margins: Doubles = np.add.reduceat(terms, bag.bounds[:-1]) + self.biases
        return log_softmax(self.scale * margins)

    def odds(self, batch: Batch, reading: Reading, classes: Ints) -> Floats:
        """Those of the token's most telling word."""
        firsts = Words.of(batch).firsts
        weights = self.weights[reading.rows, classes[sequence_of(firsts)]] * self.importance[reading.rows]
        return np.maximum.reduceat(weights * np.float32(self.emphasis), firsts[:-1]) + NEUTRAL_ODDS

    def state(self) -> dict[str, Any]:
        return super().state() | {"words": self.words.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(
            words=HashTable.from_state(state["words"]),
            importance=finite(state, "importance", 1),
            weights=finite(state, "weights", 2),
            biases=finite(state, "biases", 1),
            emphasis=float(state["emphasis"]),
            **cls._shared_fields(state),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class SequenceRanker(Ranker):
    """The paper's: a class's evidence is the sum over all sequences of relevant and irrelevant tokens."""

    scorer: Scorer
    damping: float  # Words are not independent, so evidence is divided by the text's length to this power.

    kind = "extract.classes"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.scorer.n_labels != len(self.classes) + 1:
            raise ValueError("the scores do not fit the classes")

    @property
    def requires(self) -> tuple[str, ...]:
        return (*super().requires, *self.scorer.requires)

    def read(self, batch: Batch) -> Reading:
        """Each token's `class_odds`."""
        bounds = bounds_at(batch, TEXT)
        return Reading(class_odds(self.scorer(batch, bounds)), bounds)

    def beliefs(self, reading: Reading, each: Mapper = map) -> Doubles:
        """Eq. 2."""
        return self.weighed(class_evidence(self.decoder, reading, each), reading.bounds)

    def choices(self, reading: Reading, each: Mapper = map) -> NDArray[np.intp]:
        """By each class's best sequence alone (eq. 4)."""
        evidence = class_evidence(self.decoder, reading, each, best=True)
        return self.weighed(evidence, reading.bounds).argmax(axis=1)

    def weighed(self, evidence: Doubles, bounds: Ints) -> Doubles:
        """The beliefs that follow from `class_evidence`."""
        return log_softmax(evidence * self.scale / np.diff(bounds)[:, None] ** self.damping + self.priors)

    def odds(self, batch: Batch, reading: Reading, classes: Ints) -> Floats:
        return reading.rows[np.arange(len(batch)), classes]

    def state(self) -> dict[str, Any]:
        return super().state() | {"scorer": self.scorer.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        scorer, damping = scorer_from(state["scorer"]), float(state["damping"])
        return cls(scorer=scorer, damping=damping, **cls._shared_fields(state))


def class_odds(scores: Floats) -> Floats:
    """[token, class]: the log of how much likelier a token is in that class than in the others."""
    shares = np.clip(np.exp(normalized(scores[:, 1:]).T, order="C"), LEAST_SHARE, 1 - LEAST_SHARE)
    return np.log(shares / (1 - shares) * (len(shares) - 1)).T


def relevance(odds: Floats) -> Floats:
    """The scores of I and R."""
    return np.stack([np.zeros_like(odds), odds], axis=1)


def class_evidence(decoder: Decoder, reading: Reading, each: Mapper = map, *, best: bool = False) -> Doubles:
    """[text, class]: the log sum over the grammar's sequences of I and R; 0 if none fits the text."""
    totals = each(lambda odds: decoder.totals(relevance(odds), reading.bounds, best=best), reading.rows.T)
    return np.nan_to_num(np.stack(list(totals), axis=1), neginf=0)


def log_softmax(scores: Doubles) -> Doubles:
    """Log probabilities for each row."""
    scores = scores - scores.max(axis=1, keepdims=True)
    return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
