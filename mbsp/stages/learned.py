"""What the stages that consult a labeler have in common."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Ints, Strings
from mbsp.kernels.cascade._block import Block, Step
from mbsp.kernels.cascade._framing import Framer
from mbsp.kernels.cascade._plan import snapshot_of
from mbsp.kernels.cascade._votes import MOST_CLASSES
from mbsp.kernels.overlays._learned import LearnedStep
from mbsp.kernels.overlays._overlay import Chooser
from mbsp.learn.labeling.evidence import Trace
from mbsp.learn.labeling.features import Frame
from mbsp.learn.labeling.labeler import Guesses, Labeler
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.stages.compiled import CompiledStage, block_of
from mbsp.stages.overlays import overlay_from_state
from mbsp.stages.overlays.overlay import Overlay
from mbsp.stages.tokens import token_columns

if TYPE_CHECKING:
    from mbsp.stages.overlays.recall import Recall, TaughtLinks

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
    overlays: tuple[Overlay, ...] = field(default=(), kw_only=True)  # what adapting has added
    lessons: tuple["Recall", ...] = field(default=(), kw_only=True)  # the last overlays, never saved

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
        revised = (feature for overlay in self.overlays for feature in overlay.features)
        read = {feature.column for feature in (*self.labeler.settings.features, *revised)}
        return tuple(dict.fromkeys([*self.needs, *(column for column in PROVIDED_COLUMNS if column in read)]))

    @property
    def labels(self) -> Strings:
        return self.all_overlays[-1].labels if self.all_overlays else self.labeler.labels

    @property
    def all_overlays(self) -> tuple[Overlay, ...]:
        """In the order in which they revise the labeler's guesses."""
        return (*self.overlays, *self.lessons)

    @property
    def taught_links(self) -> list["TaughtLinks"]:
        """The pairs that its lessons make it ask about."""
        return [recall.links for recall in self.lessons if recall.links]

    def own_framer(self, block: Block) -> Framer:
        """The `framer`, with whatever else this stage has learned that it needs."""
        return type(self).framer(block)

    def compile(self, block: Block) -> Step:
        chooser = chooser_of(block, self.taught_links)
        return LearnedStep(block, self.own_framer, self.labeler, self.all_overlays, chooser)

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
        return self.linked_instances(batch, self.taught_links)

    def linked_instances(self, batch: Batch, links: Sequence["TaughtLinks"]) -> Frame:
        """The instances that its rules choose, and those of any taught links."""
        anchors = None
        if links:
            block = block_of(batch)
            anchors = chooser_of(block, links).anchors(self.own_framer(block))
        return framed(self.own_framer, batch, self.table_of(batch), anchors)

    @classmethod
    @abstractmethod
    def answers(cls, batch: Batch, frame: Frame, corpus: Corpus) -> Answers: ...

    def guess(self, batch: Batch, frame: Frame, trace: Trace | None = None) -> Guesses:
        """What the labeler and then the overlays make of the instances."""
        guesses = self.labeler(frame, trace, self.sources)
        if trace is not None:
            trace.own_best = guesses.best.copy()
        for overlay in self.all_overlays:
            guesses.widen(overlay.labels)
            overlay.revise(self.holding(batch, frame, guesses), frame, trace)
        return guesses

    def decisions(self, batch: Batch, frame: Frame, guesses: Guesses) -> Column:
        """Each instance's final label, which need not be its likeliest."""
        return self.holding(batch, frame, guesses).decisions()

    def apply(self, batch: Batch, frame: Frame, guesses: Guesses) -> None:
        """Decide, and write the labels into the batch."""
        write_back(self.holding(batch, frame, guesses), batch)

    def holding(self, batch: Batch, frame: Frame, guesses: Guesses) -> Framer:
        """A framer with these instances, which works on the arrays of these guesses."""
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
            "overlays": [{"kind": overlay.kind, **overlay.state()} for overlay in self.overlays],
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        labeler, sources = Labeler.from_state(state["labeler"]), tuple(map(str, state["sources"]))
        stage = cls(labeler, sources, optional=bool(state["optional"]))
        for saved in state["overlays" if "overlays" in state else "revisions"]:  # as format version 1 has it
            overlay = overlay_from_state(saved, stage)
            labels = overlay.labels.items
            if labels[: len(stage.labels)] != stage.labels.items or len(labels) > MOST_CLASSES:
                raise ValueError("an overlay does not keep its stage's labels")
            stage = replace(stage, overlays=(*stage.overlays, overlay))
        return stage


def chooser_of(block: Block, links: Sequence["TaughtLinks"]) -> Chooser:
    """The kernel that chooses a framer's own instances and those of these links."""
    chooser = Chooser()
    for taught in links:
        chooser = taught.compile(block, chooser)
    return chooser


def write_back(framer: Framer, batch: Batch) -> None:
    """Put a framer's decisions into the batch that its block was made from."""
    framer.write()
    snapshot_of(framer.block).batch(batch)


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
