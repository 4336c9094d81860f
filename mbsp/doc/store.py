"""The parsed Batch behind one or many Docs, in the forms that are quick to read a row at a time."""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

from mbsp import formats
from mbsp.data.batch import Batch
from mbsp.data.rows import POINTERS, extract, phrase_ends, pnp_ends
from mbsp.errors import ModelError
from mbsp.kernels.cascade._snapshot import Snapshot
from mbsp.lang.profile import english_profile
from mbsp.stages.facts import FactRun, run_without_links
from mbsp.stages.language import language_of

OF_CHUNKS = ("pnps", "phrases")  # tables that have the rows of `chunks`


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
    `end` in the text. A short text is read without any array.
    """

    def __init__(self, source: Batch | Snapshot, fact_run: FactRun | None = None) -> None:
        self._source, self._fact_run = source, fact_run
        self._column = source.tolist
        self.bounds = Bounds(source.tolist)
        self.text_starts = [0]  # the sentences at which numbering starts again
        self._rendered: dict[str, formats.Rendered] = {}

    @cached_property
    def batch(self) -> Batch:
        return self._source if isinstance(self._source, Batch) else self._source.batch()

    @cached_property
    def with_facts(self) -> "Store":
        """The same parse with its facts, which are found when they are first asked for."""
        if isinstance(self._source, Snapshot) and self._column("facts ints token") is not None:
            return Store(self._source)
        return Store((self._fact_run or run_without_links(language_of(self.batch.profile)))(self.batch))

    def portable(self, first: int, last: int) -> Batch:
        """These sentences with the links that facts need, since a copy has no model to ask for them."""
        batch = self.batch
        if self._fact_run:
            with suppress(ModelError):
                batch = replace(batch, chunks=self.with_facts.batch.chunks)
        return extract(batch, self.bounds, first, last)

    def __missing__(self, key: str) -> list[Any] | None:
        table, kind, name = key.split()
        if table in ("facts", "extras"):
            values = self.with_facts._column(key)
        elif kind == "spans":
            values = self._spans(table, name)
        else:
            values = self._column(f"chunks {kind} {name}" if table in OF_CHUNKS else key)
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
        return self.phrase_ends if table == "phrases" and name == "end_token" else edges

    @cached_property
    def pnp_ends(self) -> list[int]:
        return list(pnp_ends(self.batch.chunks).tolist())

    @cached_property
    def phrase_ends(self) -> list[int]:
        return list(phrase_ends(self.batch).tolist())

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
    def whole(cls, text: str, parsed: Batch | Snapshot, fact_run: FactRun | None = None) -> Self:
        store = Store(parsed, fact_run)
        return cls(text, store, 0, len(store.bounds["tokens"]) - 1)

    def __reduce__(self) -> tuple[Any, ...]:
        # Leave behind the other texts that were parsed with this one.
        batch = self.store.portable(self.first, self.last)
        if batch.profile == english_profile():
            batch.profile = None
        return Part.whole, (self.text, batch)

    def first_row(self, table: str) -> int:
        if table == "sentences":
            return self.first
        if table == "facts":
            return self.store.with_facts.bounds[table][self.first]
        return self.store.bounds["chunks" if table in OF_CHUNKS else table][self.first]
