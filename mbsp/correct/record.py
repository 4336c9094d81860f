"""One stage's work on a text, kept with all that it consulted."""

from functools import cached_property, lru_cache

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.strings import Ints
from mbsp.learn.labeling.evidence import Neighbor, Trace
from mbsp.stages.learned import LearnedStage
from mbsp.stages.units import Units


class Record:
    """Runs a stage on a batch. A row is one of the stage's instances."""

    def __init__(self, stage: LearnedStage, batch: Batch, text: str) -> None:
        self.stage, self.batch, self.text, self.trace = stage, batch, text, Trace()
        self.frame = stage.instances(batch)
        self.guesses = stage.guess(batch, self.frame, self.trace)
        self.labels = stage.decisions(batch, self.frame, self.guesses)
        stage.apply(batch, self.frame, self.guesses)
        self.is_pair = "head" in self.frame.anchors
        self.neighbors = lru_cache(maxsize=16)(self._neighbors)

    def _neighbors(self, row: int) -> list[Neighbor]:
        return list(self.trace.neighbors(row))

    @cached_property
    def token_bounds(self) -> Ints:
        """The first token of each row of the table that the instances lie in, and the number of tokens."""
        table, size = self.frame.columns, np.int32(len(self.batch))
        return (
            np.append(table.starts, size) if isinstance(table, Units) else np.arange(size + 1, dtype=np.int32)
        )

    def tokens(self, anchor: str) -> tuple[Ints, Ints]:
        """Each instance's first token at an anchor, and the one after its last."""
        places = self.frame.anchors[anchor]
        return self.token_bounds[places], self.token_bounds[places + 1]

    def offsets(self, first: int, last: int) -> tuple[int, int]:
        """Where these rows of the table start and end in the text."""
        ints = self.batch.tokens.ints
        return int(ints["start"][self.token_bounds[first]]), int(ints["end"][self.token_bounds[last + 1] - 1])

    def words(self, row: int, anchor: str = "", offset: int = 0) -> str:
        """The text so far from an instance's anchor; "" beyond its sentence."""
        place = self.frame.place(row, anchor, offset)
        if place is None:
            return ""
        return self.text[slice(*self.offsets(place, place))] if self.is_pair else self.word(place)

    def word(self, token: int) -> str:
        """One word of the text, even where several share their characters."""
        return self.batch.tokens.labels["word"][token]

    def rows(self, chosen: np.ndarray | None) -> list[int]:
        """The instances with a label, or else all that are about the `chosen` tokens.

        An absent link is explained only if its focus has no other.
        """
        found = self.labels.map(lambda label: label not in ("", "O"))
        if chosen is None:
            return np.flatnonzero(found).tolist()
        before, (firsts, stops) = np.append(0, np.cumsum(chosen)), self.tokens("")
        asked = before[stops] > before[firsts]
        if not self.is_pair:
            return np.flatnonzero(asked).tolist()
        heads = self.tokens("head")
        linked = found & (asked | (before[heads[1]] > before[heads[0]]))
        return np.flatnonzero(linked | (asked & ~np.isin(firsts, firsts[found]))).tolist()

    def links_between(self, head: int, dependent: int) -> list[int]:
        """The instances that link the phrases of two tokens."""
        ends = np.searchsorted(self.token_bounds, [head, dependent], side="right") - 1
        rows = np.flatnonzero((self.frame.anchors["head"] == ends[0]) & (self.frame.anchors[""] == ends[1]))
        return [row for row in rows.tolist() if self.labels[row]]

    def row_near(self, row: int, offset: int) -> int | None:
        """The instance so far from another, if it is in the same sentence."""
        other, focus, sequence = row + offset, self.frame.anchors[""], self.frame.sequence
        return other if 0 <= other < len(focus) and sequence[focus[other]] == sequence[focus[row]] else None
