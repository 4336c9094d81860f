"""More passes for a stage, learned from a domain's sentences and used on sentences like those."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.strings import Column, Floats, Strings
from mbsp.io.modelfile import array
from mbsp.kernels.cascade._framing import Framer
from mbsp.kernels.overlays._domain import DomainOverlay
from mbsp.learn.hashtable import HashTable
from mbsp.learn.labeling.evidence import ADAPTATION, Trace
from mbsp.learn.labeling.features import Feature, Frame, folds_of, respell, sequence_of
from mbsp.learn.labeling.labeler import Labeler
from mbsp.learn.labeling.vocabulary import Vocabulary, distinct
from mbsp.stages.overlays.overlay import Overlay

SHARE_LEFT_OUT = 0.01  # of the domain's own sentences, by the gate
DISTINCT = 0.15  # If fewer of them than this look like general text, the gate leaves those to the old model.


@dataclass(frozen=True, eq=False)
class Gate:
    """Tells a domain's sentences from others by how much likelier it makes their words."""

    words: HashTable  # a lower-cased word -> its place in `odds`; 0 for a word that the domain lacks
    odds: Floats
    threshold: float

    def __post_init__(self) -> None:
        if self.words.largest() >= len(self.odds):
            raise ValueError("a domain's gate points outside itself")

    @classmethod
    def of(cls, batch: Batch, general: Vocabulary) -> Self:
        """Held-out sentences set the threshold, so that even a domain like general text gets through."""
        forms, sentences = batch.tokens.labels["form"], sequence_of(batch.sentence_bounds)
        words = distinct(Column(forms.codes, respell(forms.names, "lower")))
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
        order = np.argsort(words.names.hashes)  # The order of first appearance would spell out the text.
        table = HashTable.of(words.names.hashes[order], np.arange(len(order)) + 1)
        return cls(table, odds_from(words.codes)[np.append(0, order + 1)], threshold - 1e-4)

    def state(self) -> dict[str, Any]:
        """What a model file holds of it."""
        return vars(self) | {"words": self.words.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """The reverse of `state`."""
        odds = array(state, "odds", np.float32, 1)
        return cls(HashTable.from_state(state["words"]), odds, float(state["threshold"]))


@dataclass(frozen=True, eq=False)
class Domain(Overlay):
    """Its passes run on the sentences that the gate admits. New types of entity are sought in all."""

    labels: Strings
    labeler: Labeler
    gate: Gate
    sources: tuple[str, ...]
    n_old_labels: int
    new_types: frozenset[str]  # of entity, which the stage was not trained to find

    kind, title = "domain", ADAPTATION

    @classmethod
    def over(cls, stage: Any, labeler: Labeler, gate: Gate, sources: tuple[str, ...]) -> Self:
        """The domain that is to lie on top of a LearnedStage."""
        ours, theirs = ({label[2:] for label in owner.labels} for owner in (labeler, stage.labeler))
        new_types = frozenset(ours - theirs - {""} if stage.layer == "entity" else ())
        return cls(labeler.labels, labeler, gate, sources, len(stage.labels), new_types)

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.labeler.settings.features

    def compile(self, framer: Framer) -> DomainOverlay:
        return DomainOverlay(framer, self)

    def revise(self, framer: Framer, frame: Frame, trace: Trace | None) -> None:
        if trace is None:
            self.compile(framer).run()
            return
        heard = Trace()
        listener = self.labeler.listener(heard, frame, framer.belief_names(), self.sources, f"{self.title}, ")
        trace.add_part(heard, DomainOverlay(framer, self, listener).run()[:, 0])

    def state(self) -> dict[str, Any]:
        return {"labeler": self.labeler.state(), "gate": self.gate.state(), "sources": list(self.sources)}

    @classmethod
    def from_state(cls, state: dict[str, Any], stage: Any) -> Self:
        """The reverse of `state`."""
        sources = tuple(map(str, state["sources"]))
        return cls.over(stage, Labeler.from_state(state["labeler"]), Gate.from_state(state["gate"]), sources)
