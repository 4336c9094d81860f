"""What the stages that consult a labeler have in common."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Ints, Strings
from mbsp.kernels.cascade._block import Block, Step
from mbsp.kernels.cascade._framing import Framer
from mbsp.kernels.cascade._passes import LearnedStep
from mbsp.kernels.cascade._plan import snapshot_of
from mbsp.kernels.cascade._votes import MOST_CLASSES
from mbsp.learn.labeling.evidence import Trace
from mbsp.learn.labeling.features import Frame
from mbsp.learn.labeling.labeler import Guesses, Labeler
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.stages.compiled import CompiledStage, block_of
from mbsp.stages.overlays import Revision, revision_from_state
from mbsp.stages.overlays.recall import Recall
from mbsp.stages.tokens import token_columns

# The columns that a window can name only if an earlier stage provides them.
PROVIDED_COLUMNS = (
    "tag",
    "lemma",
    "chunk",
    "entity",
    "pos",
    "morph",
    "wordnet",
    "supersense",
    "gazetteer",
    "usage",
    "naming",
)

Answers = tuple[Column, NDArray[np.bool_]]  # each instance's right label, and whether that is known


@dataclass(frozen=True, eq=False)
class LearnedStage(CompiledStage):
    """Frames a batch as instances, has them labelled, and writes the labels into the batch.

    A parse does all three in one step. Training and explaining call the same kernels one at a time.
    """

    labeler: Labeler
    sources: tuple[str, ...] = ()  # the corpora that its stored instances came from
    optional: bool = field(default=False, kw_only=True)
    revisions: tuple[Revision, ...] = field(default=(), kw_only=True)  # what adapting has added
    lessons: Recall | None = field(default=None, kw_only=True)  # has the last word, and is never saved

    kind: ClassVar[str]
    layer: ClassVar[str]  # what a corpus must have to train it
    needs: ClassVar[tuple[str, ...]] = ("word",)
    provides: ClassVar[tuple[str, ...]]
    framer: ClassVar[Callable[..., Framer]]  # the kernel with the stage's rules, made from a Block

    @property
    def name(self) -> str:
        return self.kind

    @property
    def requires(self) -> tuple[str, ...]:
        revised = (feature for revision in self.revisions for feature in revision.features)
        read = {feature.column for feature in (*self.labeler.settings.features, *revised)}
        return tuple(dict.fromkeys([*self.needs, *(column for column in PROVIDED_COLUMNS if column in read)]))

    @property
    def labels(self) -> Strings:
        return (self.lessons or (self.labeler, *self.revisions)[-1]).labels

    def own_framer(self, block: Block) -> Framer:
        """The `framer`, with whatever else this stage has learned that it needs."""
        return type(self).framer(block)

    def compile(self, block: Block) -> Step:
        return LearnedStep(self.own_framer(block), self.labeler)

    @property
    def is_compiled(self) -> bool:
        return not (self.revisions or self.lessons)

    def __call__(self, batch: Batch) -> None:
        if self.is_compiled:
            super().__call__(batch)
        else:
            frame = self.instances(batch)
            self.apply(batch, frame, self.guess(batch, frame))

    @classmethod
    def table_of(cls, batch: Batch) -> Mapping[str, Column]:
        """The columns of the table that the instances are rows of."""
        return token_columns(batch)

    @classmethod
    def frame(cls, batch: Batch) -> Frame:
        """What a stage of this kind asks about, before it has learned anything."""
        return framed(cls.framer, batch, cls.table_of(batch))

    def instances(self, batch: Batch) -> Frame:
        """What this stage asks about."""
        return framed(self.own_framer, batch, self.table_of(batch))

    @classmethod
    @abstractmethod
    def answers(cls, batch: Batch, frame: Frame, corpus: Corpus) -> Answers: ...

    def guess(self, batch: Batch, frame: Frame, trace: Trace | None = None) -> Guesses:
        guesses = self.labeler(frame, trace, self.sources)
        for revision in (*self.revisions, *filter(None, [self.lessons])):
            revision.revise(batch, frame, guesses, trace)
        return guesses

    def decisions(self, batch: Batch, frame: Frame, guesses: Guesses) -> Column:
        """Each instance's final label, which need not be its likeliest."""
        return self._holding(batch, frame, guesses).decisions()

    def apply(self, batch: Batch, frame: Frame, guesses: Guesses) -> None:
        framer = self._holding(batch, frame, guesses)
        framer.write()
        snapshot_of(framer.block).batch(batch)

    def _holding(self, batch: Batch, frame: Frame, guesses: Guesses) -> Framer:
        framer = self.own_framer(block_of(batch))
        framer.make_frame(frame.anchors)
        framer.hold(guesses)
        return framer

    def fast(self) -> Self:
        return replace(self, labeler=self.labeler.fast())

    @classmethod
    def train(cls, batch: Batch, corpus: Corpus, settings: LabelerSettings) -> Self:
        """Learn from the corpus, and label `batch`, its words, with cross-validated predictions."""
        frame = cls.frame(batch)
        stage, guesses = cls.learn(batch, frame, corpus, settings)
        stage.apply(batch, frame, guesses)
        return stage

    @classmethod
    def learn(
        cls, batch: Batch, frame: Frame, corpus: Corpus, settings: LabelerSettings
    ) -> tuple[Self, Guesses]:
        from mbsp.learn.labeling.training import train_labeler  # A parse does not wait for this.

        answers, known = cls.answers(batch, frame, corpus)
        labeler, guesses = train_labeler(settings, frame, answers, known, corpus.source_numbers())
        return cls.trained(labeler, frame, answers, known, corpus), guesses

    @classmethod
    def trained(
        cls, labeler: Labeler, frame: Frame, answers: Column, known: NDArray[np.bool_], corpus: Corpus
    ) -> Self:
        """The stage around a new labeler; the place to learn anything else that it needs."""
        return cls(labeler, tuple(corpus.sources.names))

    def state(self) -> dict[str, Any]:
        return {
            "labeler": self.labeler.state(),
            "sources": list(self.sources),
            "optional": self.optional,
            "revisions": [{"kind": revision.kind, **revision.state()} for revision in self.revisions],
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        labeler, revisions = (
            Labeler.from_state(state["labeler"]),
            tuple(map(revision_from_state, state["revisions"])),
        )
        for before, after in zip((labeler, *revisions), revisions, strict=False):
            if (
                after.labels.items[: len(before.labels)] != before.labels.items
                or len(after.labels) > MOST_CLASSES
            ):
                raise ValueError("a revision does not keep its stage's labels")
        sources, optional = tuple(map(str, state["sources"])), bool(state["optional"])
        return cls(labeler, sources, optional=optional, revisions=revisions)


def framed(
    make_framer: Callable[[Block], Framer],
    batch: Batch,
    columns: Mapping[str, Column],
    anchors: Mapping[str, Ints] | None = None,
) -> Frame:
    """A framer's instances, or those with these anchors, as arrays."""
    framer, lock = make_framer(block_of(batch)), Lock()
    framer.make_frame(anchors)

    def context(guesses: Guesses) -> dict[str, Column]:
        with lock:
            framer.hold(guesses)
            return framer.context()

    return Frame(columns, *framer.parts(), context)
