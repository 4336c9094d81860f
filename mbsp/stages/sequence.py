"""The stages that label every token: part-of-speech tagger, chunker and entity tagger."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data import spans
from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Floats, Strings
from mbsp.io.modelfile import array
from mbsp.kernels.cascade._block import Block
from mbsp.kernels.cascade._framing import Framer
from mbsp.kernels.cascade._sequences import ChunkFramer, EntityFramer, TagFramer
from mbsp.learn.labeling.features import Frame
from mbsp.learn.labeling.labeler import Labeler
from mbsp.stages.learned import Answers, LearnedStage

ILL_FORMED = -30.0  # finite, so that the beam always leaves a path


@dataclass(frozen=True, eq=False)
class SequenceStage(LearnedStage):
    transitions: Floats = field(default_factory=lambda: np.zeros((0, 0), dtype=np.float32))

    def own_framer(self, block: Block) -> Framer:
        return type(self).framer(block, self.steps)

    @classmethod
    def answers(cls, batch: Batch, frame: Frame, corpus: Corpus) -> Answers:
        gold = corpus.labels[cls.layer]
        return gold, gold.map(bool)

    @classmethod
    def trained(
        cls, labeler: Labeler, frame: Frame, answers: Column, known: NDArray[np.bool_], corpus: Corpus
    ) -> Self:
        """Score each pair of labels by how much more often than chance it occurs."""
        from mbsp.learn.labeling.training import classes_of

        edge = len(labeler.labels)
        chain = np.append(
            np.insert(classes_of(answers, known)[1], corpus.sentence_bounds[:-1], edge), np.int32(edge)
        )
        pairs = (chain[:-1] * (edge + 1) + chain[1:])[(chain[:-1] >= 0) & (chain[1:] >= 0)]
        counts = np.bincount(pairs, minlength=(edge + 1) ** 2).reshape(edge + 1, -1)
        chance = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        transitions = labeler.settings.transition_weight * np.log((counts + 1) / (chance + 1))
        return cls(labeler, tuple(corpus.sources.names), transitions.astype(np.float32))

    def steps(self, labels: Strings) -> Floats:
        """The transition scores, neutral for labels that came after training. The sentence's edge is last."""
        places = [len(self.labeler.labels)] * (len(labels) - len(self.labeler.labels))
        steps = np.insert(np.insert(self.transitions, places, 0, axis=0), places, 0, axis=1)
        if isinstance(self, SpanStage):
            steps[~spans.allowed_steps(labels)] = ILL_FORMED
        return np.ascontiguousarray(steps)

    def state(self) -> dict[str, Any]:
        return super().state() | {"transitions": self.transitions}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        stage, transitions = super().from_state(state), array(state, "transitions", np.float32, 2)
        if transitions.shape != (len(stage.labeler.labels) + 1,) * 2 or not np.isfinite(transitions).all():
            raise ValueError("the transition scores do not fit the labels")
        return replace(stage, transitions=transitions)


class Tagger(SequenceStage):
    kind, layer, provides = "tagger", "tag", ("tag",)
    framer = TagFramer


class SpanStage(SequenceStage):
    @classmethod
    def answers(cls, batch: Batch, frame: Frame, corpus: Corpus) -> Answers:
        gold, known = super().answers(batch, frame, corpus)
        return spans.write_spans(spans.read_spans(gold, batch.sentence_bounds), len(batch), "IBES"), known


class Chunker(SpanStage):
    kind, layer, provides = "chunker", "chunk", ("chunk",)
    framer = ChunkFramer


class EntityTagger(SpanStage):
    kind, layer, provides = "entities", "entity", ("entity",)
    framer = EntityFramer
