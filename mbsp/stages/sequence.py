"""The stages that label every token: part-of-speech tagger, chunker and entity tagger."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data import spans
from mbsp.data.batch import Batch, Table
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Floats, Ints, Strings
from mbsp.io.modelfile import array
from mbsp.kernels.cascade import _viterbi
from mbsp.learn.labeling.features import Frame
from mbsp.learn.labeling.labeler import Guesses, Labeler
from mbsp.learn.labeling.training import classes_of
from mbsp.stages.learned import Answers, LearnedStage
from mbsp.stages.phrases import heads_of, prepositional_phrases
from mbsp.stages.tokens import VERB_TAGS, token_columns, with_prefix

BEAM = 8.5  # Viterbi skips labels less probable than e to the minus this; the best of 4,096 never is.
SETTLED = 0.995  # A label this probable is not reconsidered.
ILL_FORMED = -30.0  # finite, so that the beam always leaves a path


@dataclass(frozen=True, eq=False)
class SequenceStage(LearnedStage):
    transitions: Floats = field(default_factory=lambda: np.zeros((0, 0), dtype=np.float32))

    @classmethod
    def frame(cls, batch: Batch) -> Frame:
        return Frame.over(token_columns(batch), batch.sentence_bounds)

    @classmethod
    def answers(cls, batch: Batch, frame: Frame, corpus: Corpus) -> Answers:
        gold = corpus.labels[cls.layer]
        return gold, gold.map(bool)

    @classmethod
    def trained(
        cls, labeler: Labeler, frame: Frame, answers: Column, known: NDArray[np.bool_], corpus: Corpus
    ) -> Self:
        """Score each pair of labels by how much more often than chance it occurs."""
        edge = len(labeler.labels)
        chain = np.append(np.insert(classes_of(answers, known)[1], corpus.sentence_bounds[:-1], edge), edge)
        pairs = (chain[:-1] * (edge + 1) + chain[1:])[(chain[:-1] >= 0) & (chain[1:] >= 0)]
        counts = np.bincount(pairs, minlength=(edge + 1) ** 2).reshape(edge + 1, -1)
        chance = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        transitions = labeler.settings.transition_weight * np.log((counts + 1) / (chance + 1))
        return cls(labeler, tuple(corpus.sources.names), transitions.astype(np.float32))

    @cached_property
    def steps(self) -> Floats:
        """The transition scores, neutral for labels that came after training. The sentence's edge is last."""
        places = [len(self.labeler.labels)] * (len(self.labels) - len(self.labeler.labels))
        steps = np.insert(np.insert(self.transitions, places, 0, axis=0), places, 0, axis=1)
        if isinstance(self, SpanStage):
            steps[~spans.allowed_steps(self.labels)] = ILL_FORMED
        return np.ascontiguousarray(steps)

    def decisions(self, batch: Batch, frame: Frame, guesses: Guesses) -> Column:
        return self.decode(batch, guesses)[0]

    def decode(self, batch: Batch, guesses: Guesses) -> tuple[Column, Floats]:
        """The best sequence of labels, and each one's probability."""
        if not self.steps.any():
            return guesses.column(), guesses.confidence
        states = np.arange(len(guesses.labels), dtype=np.int32)
        settled = np.where(guesses.confidence > SETTLED, guesses.best, np.int32(-1))
        path = _viterbi.decode(guesses.scores, states, self.steps, batch.sentence_bounds, BEAM, settled)
        changed = np.flatnonzero(path != guesses.best)
        confidence = guesses.confidence.copy()
        confidence[changed] = np.exp(guesses.scores[changed, path[changed]])
        return Column(path, guesses.labels), confidence

    def state(self) -> dict[str, Any]:
        return super().state() | {"transitions": self.transitions}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        stage, transitions = super().from_state(state), array(state, "transitions", np.float32, 2)
        if transitions.shape != (len(stage.labeler.labels) + 1,) * 2 or not np.isfinite(transitions).all():
            raise ValueError("the transition scores do not fit the labels")
        return replace(stage, transitions=transitions)


def nearest_verbs(sequence: Ints, guesses: Guesses) -> dict[str, Column]:
    """The guessed tags of the nearest verbs on either side, however far off in the sentence."""
    is_verb = with_prefix(guesses.column(), VERB_TAGS)
    verbs, before = np.flatnonzero(is_verb), np.cumsum(is_verb, dtype=np.int32)
    names = guesses.labels + Strings.of([""])
    tags, sentences = np.append(guesses.best[verbs], np.int32(0)), np.append(sequence[verbs], -1)
    return {
        name: Column(np.where(sentences[nearest] == sequence, tags[nearest], np.int32(len(names) - 1)), names)
        for name, nearest in (("verb_before", before - is_verb - 1), ("verb_after", before))
    }


class Tagger(SequenceStage):
    kind, layer, provides = "tagger", "tag", ("tag",)

    @classmethod
    def frame(cls, batch: Batch) -> Frame:
        frame = super().frame(batch)
        return replace(frame, context=partial(nearest_verbs, frame.sequence))

    def apply(self, batch: Batch, frame: Frame, guesses: Guesses) -> None:
        batch.tokens.labels["tag"], batch.tokens.scores["tag"] = self.decode(batch, guesses)


class SpanStage(SequenceStage):
    @classmethod
    def answers(cls, batch: Batch, frame: Frame, corpus: Corpus) -> Answers:
        gold, known = super().answers(batch, frame, corpus)
        return spans.write_spans(spans.read_spans(gold, batch.sentence_bounds), len(batch), "IBES"), known

    def find(self, batch: Batch, guesses: Guesses) -> Table:
        labels, confidence = self.decode(batch, guesses)
        found = spans.read_spans(labels, batch.sentence_bounds)
        found.scores["confidence"] = spans.weakest(found, confidence)
        batch.tokens.labels[self.layer] = spans.write_spans(found, len(batch))
        return found


class Chunker(SpanStage):
    kind, layer, provides = "chunker", "chunk", ("chunk",)

    def apply(self, batch: Batch, frame: Frame, guesses: Guesses) -> None:
        batch.chunks = self.find(batch, guesses)
        batch.chunks.ints["head"] = heads_of(batch)
        batch.chunks.ints["pnp"] = prepositional_phrases(batch)


class EntityTagger(SpanStage):
    kind, layer, provides = "entities", "entity", ("entity",)

    def apply(self, batch: Batch, frame: Frame, guesses: Guesses) -> None:
        batch.entities = self.find(batch, guesses)
