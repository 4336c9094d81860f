"""What all overlays have in common."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from mbsp.data.strings import Strings, ranges
from mbsp.kernels.cascade._framing import Framer
from mbsp.kernels.overlays import _overlay
from mbsp.learn.labeling.evidence import Neighbor, Ruling, Trace
from mbsp.learn.labeling.features import Feature, Frame


class Overlay(ABC):
    """Revises a stage's guesses before the stage decides. Its kernel does the work."""

    kind: ClassVar[str]  # in a model file
    carry: ClassVar[float] = 0.0  # what the earlier votes still count for where it has a say

    title: str  # in an explanation
    labels: Strings  # those of the stage beneath it, and then any of its own

    @property
    def features(self) -> tuple[Feature, ...]:
        """What it reads that the stage may not."""
        return ()

    @abstractmethod
    def compile(self, framer: Framer) -> _overlay.Overlay:
        """Its kernel, for a framer that has its labels."""

    def revise(self, framer: Framer, frame: Frame, trace: Trace | None) -> None:
        """Run the kernel alone, on the guesses that a framer holds."""
        found = self.compile(framer).run()
        if trace is None:
            return
        rulings = [
            Ruling(self.title, *self.source_of(entry), range(start, stop), bool(stands))
            for start, stop, entry, stands in found.tolist()
        ]
        standing = found[found[:, 3] > 0]
        owners, rows = ranges(standing[:, 0], standing[:, 1])

        def cited(place: int) -> list[Neighbor]:
            start, stop, entry, _ = standing[owners[place]].tolist()
            return self.cite(frame, int(rows[place]), range(start, stop), entry)

        trace.add(rows, self.carry, cited)
        trace.add_rulings(rulings)

    def source_of(self, entry: int) -> tuple[str, str]:
        """The name of the list or lesson that an entry is from, and its sentence if it has one."""
        raise NotImplementedError

    def cite(self, frame: Frame, row: int, rows: range, entry: int) -> list[Neighbor]:
        """The entry that decided these rows, as a neighbour of one of them."""
        raise NotImplementedError

    def state(self) -> dict[str, Any]:
        """What a model file holds of it."""
        raise NotImplementedError
