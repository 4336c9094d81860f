"""The parsed Batch behind one or many Docs, in the forms that are quick to read a row at a time."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

from mbsp import formats
from mbsp.data.batch import Batch
from mbsp.data.rows import POINTERS, extract, pnp_ends
from mbsp.kernels.cascade._snapshot import Snapshot
from mbsp.lang.profile import english_profile


class Bounds(dict[str, list[int]]):
    """For each table, each sentence's first row, and then the number of rows."""

    __slots__ = ("_column",)

    def __init__(self, column: Callable[[str], list[Any] | None]) -> None:
        self._column = column

    def __missing__(self, table: str) -> list[int]:
        if table == "tokens":
            bounds = self._column("sentences ints bounds") or []
        else:
            name, target = next(iter(POINTERS[table].items()))
            firsts = self._column(f"{table} ints {name}") or []
            bounds = [bisect_left(firsts, bound) for bound in self[target]]
        self[table] = bounds
        return bounds


class Store(dict[str, list[Any] | None]):
    """A parse's columns by "TABLE KIND COLUMN". Each becomes a list when it is first read.

    Besides a Table's kinds there is `spans`: a row's `first_token` and `end_token`, and its `start` and
    `end` in the text. The table `pnps` has the rows of `chunks`. A short text is read without any array.
    """

    def __init__(self, source: Batch | Snapshot) -> None:
        self._source = source
        self._column = source.tolist
        self.bounds = Bounds(source.tolist)
        self.text_starts = [0]  # the sentences at which numbering starts again
        self._rendered: dict[str, formats.Rendered] = {}

    @cached_property
    def batch(self) -> Batch:
        return self._source if isinstance(self._source, Batch) else self._source.batch()

    def __missing__(self, key: str) -> list[Any] | None:
        table, kind, name = key.split()
        if kind == "spans":
            values = self._spans(table, name)
        else:
            values = self._column(f"chunks {kind} {name}" if table == "pnps" else key)
        self[key] = values
        return values

    def _spans(self, table: str, name: str) -> list[int] | None:
        if name in ("start", "end"):
            if (offsets := self[f"tokens ints {name}"]) is None:
                return None
            edge, shift = ("first_token", 0) if name == "start" else ("end_token", 1)
            return [offsets[token - shift] for token in self[f"{table} spans {edge}"] or ()]
        if table == "sentences":
            return self.bounds["tokens"][:-1] if name == "first_token" else self.bounds["tokens"][1:]
        edges = self[f"{table} ints {'start' if name == 'first_token' else 'end'}"]
        if edges and table == "pnps" and name == "end_token":
            return [edges[chunk - 1] for chunk in self.pnp_ends]
        return edges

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
    def whole(cls, text: str, parsed: Batch | Snapshot) -> Self:
        store = Store(parsed)
        return cls(text, store, 0, len(store.bounds["tokens"]) - 1)

    def __reduce__(self) -> tuple[Any, ...]:
        # Leave behind the other texts that were parsed with this one.
        batch = extract(self.store.batch, self.store.bounds, self.first, self.last)
        if batch.profile == english_profile():
            batch.profile = None
        return Part.whole, (self.text, batch)

    def first_row(self, table: str) -> int:
        if table == "sentences":
            return self.first
        return self.store.bounds["chunks" if table == "pnps" else table][self.first]
