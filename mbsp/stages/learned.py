"""What the stages that consult a labeler have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Strings
from mbsp.kernels.cascade._backoff import MOST_CLASSES
from mbsp.learn.labeling.evidence import Trace
from mbsp.learn.labeling.features import Frame
from mbsp.learn.labeling.labeler import Guesses, Labeler
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.learn.labeling.training import train_labeler
from mbsp.stages.overlays import Revision, revision_from_state
from mbsp.stages.overlays.recall import Recall

# The columns that a window can name only if an earlier stage provides them.
PROVIDED_COLUMNS = ("tag", "lemma", "chunk", "entity", "wordnet", "supersense", "gazetteer")

Answers = tuple[Column, NDArray[np.bool_]]  # each instance's right label, and whether that is known


@dataclass(frozen=True, eq=False)
class LearnedStage(ABC):
    """Frames a batch as instances, has them labelled, and writes the labels into the batch."""

    labeler: Labeler
    sources: tuple[str, ...] = ()  # the corpora that its stored instances came from
    optional: bool = field(default=False, kw_only=True)
    revisions: tuple[Revision, ...] = field(default=(), kw_only=True)  # what adapting has added
    lessons: Recall | None = field(default=None, kw_only=True)  # has the last word, and is never saved

    kind: ClassVar[str]
    layer: ClassVar[str]  # what a corpus must have to train it
    needs: ClassVar[tuple[str, ...]] = ("word",)
    provides: ClassVar[tuple[str, ...]]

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

    @classmethod
    @abstractmethod
    def frame(cls, batch: Batch) -> Frame: ...

    @classmethod
    @abstractmethod
    def answers(cls, batch: Batch, frame: Frame, corpus: Corpus) -> Answers: ...

    @abstractmethod
    def apply(self, batch: Batch, frame: Frame, guesses: Guesses) -> None: ...

    def __call__(self, batch: Batch) -> None:
        frame = self.instances(batch)
        self.apply(batch, frame, self.guess(batch, frame))

    def instances(self, batch: Batch) -> Frame:
        """What this stage asks about: its `frame`, and whatever else it has learned to look at."""
        return self.frame(batch)

    def guess(self, batch: Batch, frame: Frame, trace: Trace | None = None) -> Guesses:
        guesses = self.labeler(frame, trace, self.sources)
        for revision in (*self.revisions, *filter(None, [self.lessons])):
            revision.revise(batch, frame, guesses, trace)
        return guesses

    def decisions(self, batch: Batch, frame: Frame, guesses: Guesses) -> Column:
        """Each instance's final label, which need not be its likeliest."""
        return guesses.column()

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
