"""The parsed Batch behind one or many Docs, in the forms that are quick to read a row at a time."""

from functools import cached_property
from itertools import pairwise
from typing import Any, Self

from mbsp import formats
from mbsp.data.batch import Batch
from mbsp.data.rows import TABLES, extract, pnp_ends, sentence_bounds
from mbsp.data.strings import Ints


class Store(dict[str, list[Any] | None]):
    """A Batch's columns by "TABLE KIND COLUMN". Each becomes a list when it is first read.

    Besides a Table's kinds there is `spans`: a row's `first_token` and `end_token`, and its `start` and
    `end` in the text. The table `pnps` has the rows of `chunks`.
    """

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.text_starts = [0]  # the sentences at which numbering starts again
        self._rendered: dict[str, formats.Rendered] = {}

    def __missing__(self, key: str) -> list[Any] | None:
        table, kind, name = key.split()
        if kind == "spans":
            column = self._spans(table).get(name)
        else:
            column = getattr(getattr(self.batch, "chunks" if table == "pnps" else table), kind).get(name)
        values = self[key] = None if column is None else column.tolist()
        return values

    def _spans(self, table: str) -> dict[str, Ints]:
        batch = self.batch
        if table == "sentences":
            firsts, ends = batch.sentence_bounds[:-1], batch.sentence_bounds[1:]
        elif table == "pnps":
            firsts, ends = batch.chunks.ints["start"], batch.chunks.ints["end"][pnp_ends(batch.chunks) - 1]
        else:
            firsts, ends = (getattr(batch, table).ints[name] for name in ("start", "end"))
        spans, offsets = {"first_token": firsts, "end_token": ends}, batch.tokens.ints
        if "start" in offsets:
            spans |= {"start": offsets["start"][firsts], "end": offsets["end"][ends - 1]}
        return spans

    @cached_property
    def bounds(self) -> dict[str, list[int]]:
        return {table: sentence_bounds(self.batch, table).tolist() for table in TABLES}

    @cached_property
    def pnp_ends(self) -> list[int]:
        return list(pnp_ends(self.batch.chunks).tolist())

    def formatted(self, name: str, first: int, last: int) -> str:
        """Sentences `first:last`. Rendering has a fixed cost, so all are rendered at the first call."""
        count = len(self.batch.sentence_bounds) - 1
        if (rendered := self._rendered.get(name)) is None:
            texts = [formats.Passage(end - start) for start, end in pairwise([*self.text_starts, count])]
            rendered = formats.render(self.batch, name, formats.Origin(texts if len(texts) > 1 else ()))
            if last - first < count:
                self._rendered[name] = rendered
        return str(rendered.sentences(first, last), "utf-8")


class Part:
    """A text, and the sentences `first:last` of a store that came from it."""

    __slots__ = ("first", "last", "store", "text")

    def __init__(self, text: str, store: Store, first: int, last: int) -> None:
        self.text, self.store, self.first, self.last = text, store, first, last
        if first > store.text_starts[-1]:
            store.text_starts.append(first)

    @classmethod
    def whole(cls, text: str, batch: Batch) -> Self:
        return cls(text, Store(batch), 0, len(batch.sentence_bounds) - 1)

    def __reduce__(self) -> tuple[Any, ...]:
        # Leave behind the other texts that were parsed with this one.
        return Part.whole, (self.text, extract(self.store.batch, self.store.bounds, self.first, self.last))

    def first_row(self, table: str) -> int:
        if table == "sentences":
            return self.first
        return self.store.bounds["chunks" if table == "pnps" else table][self.first]
