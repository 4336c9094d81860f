"""Tokens, chunks, relations, entities and triples, as views of one row of a Batch.

An attribute is None if the model does not provide it, or if the row has no such value.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

from mbsp.batch import Batch
from mbsp.rows import TABLES, extract, pnp_ends, sentence_bounds
from mbsp.strings import Ints

Value = TypeVar("Value")


class Store(dict[tuple[str, str, str], list[Any] | None]):
    """A Batch's columns by (table, kind, name). Each becomes a list, quick to index, when first read."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch

    def __missing__(self, key: tuple[str, str, str]) -> list[Any] | None:
        table, kind, name = key
        column = getattr(getattr(self.batch, table), kind).get(name)
        values = self[key] = None if column is None else column.tolist()
        return values

    @cached_property
    def bounds(self) -> dict[str, Ints]:
        return {table: sentence_bounds(self.batch, table) for table in TABLES}

    @cached_property
    def pnp_ends(self) -> list[int]:
        return list(pnp_ends(self.batch.chunks).tolist())


class Part:
    """A text, and the sentences `first:last` of a store that came from it."""

    __slots__ = ("first", "last", "store", "text")

    def __init__(self, text: str, store: Store, first: int, last: int) -> None:
        self.text, self.store, self.first, self.last = text, store, first, last

    @classmethod
    def whole(cls, text: str, batch: Batch) -> Self:
        return cls(text, Store(batch), 0, len(batch.sentence_bounds) - 1)

    def __reduce__(self) -> tuple[Any, ...]:
        # Leave behind the other texts that were parsed with this one.
        return Part.whole, (self.text, extract(self.store.batch, self.store.bounds, self.first, self.last))

    def first_row(self, table: str) -> int:
        return self.first if table == "sentences" else int(self.store.bounds[table][self.first])

    def text_of(self, start: int, end: int) -> str:
        """The text from the first of the tokens `start:end` to the last."""
        starts, ends = self.store["tokens", "ints", "start"], self.store["tokens", "ints", "end"]
        if starts is None or ends is None:
            return " ".join(Token(self, row).text for row in range(start, end))
        return self.text[starts[start] : ends[end - 1]]


class View:
    __slots__ = ("_part", "_row")
    table: ClassVar[str]

    def __init__(self, part: Part, row: int) -> None:
        self._part, self._row = part, row

    @property
    def index(self) -> int:
        """The place of this row among those of its Doc."""
        return self._row - self._part.first_row(self.table)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and (self._part, self._row) == (other._part, other._row)

    def __hash__(self) -> int:
        return hash((self.table, id(self._part), self._row))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._part, self.index)


class _Cell(Generic[Value]):
    """An attribute that reads a column: by default, the one with its own name."""

    def __init__(self, kind: str, column: str = "") -> None:
        self.kind, self.column = kind, column

    def __set_name__(self, owner: type[View], name: str) -> None:
        self.column = self.column or name

    @overload
    def __get__(self, view: None, owner: type[View]) -> Self: ...
    @overload
    def __get__(self, view: View, owner: type[View]) -> Value: ...
    def __get__(self, view: View | None, owner: type[View]) -> Any:
        if view is None:
            return self
        values = view._part.store[owner.table, self.kind, self.column]
        return None if values is None or (value := values[view._row]) == "" else value


class _Flag(_Cell[bool | None]):
    def __init__(self) -> None:
        super().__init__("ints")

    def __get__(self, view: Any, owner: type[View]) -> Any:
        value = super().__get__(view, owner)
        return bool(value) if isinstance(value, int) else value


class _Link(_Cell[Value]):
    """An attribute that follows a column of row numbers."""

    def __init__(self, target: Callable[[Part, int], Value]) -> None:
        super().__init__("ints")
        self.target = target

    def __get__(self, view: Any, owner: type[View]) -> Any:
        row = super().__get__(view, owner)
        if not isinstance(row, int):
            return row
        return self.target(view._part, row) if row >= 0 else None


class Token(View):
    __slots__ = ()
    table = "tokens"
    text = _Cell[str]("labels", "word")
    start = _Cell[int]("ints")
    end = _Cell[int]("ints")
    tag = _Cell[str | None]("labels")
    lemma = _Cell[str | None]("labels")
    chunk = _Cell[str | None]("labels")
    entity = _Cell[str | None]("labels")
    confidence = _Cell[float | None]("scores", "tag")

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Token({self.text!r}, {self.tag})" if self.tag else f"Token({self.text!r})"


class Span(View):
    """A run of tokens. `start` and `end` are offsets in the text."""

    __slots__ = ()
    _first_token = _Cell[int]("ints", "start")
    _end_token = _Cell[int]("ints", "end")

    def _token_rows(self) -> range:
        return range(self._first_token, self._end_token)

    @property
    def tokens(self) -> list[Token]:
        return [Token(self._part, row) for row in self._token_rows()]

    @property
    def start(self) -> int:
        return Token(self._part, self._token_rows().start).start

    @property
    def end(self) -> int:
        return Token(self._part, self._token_rows().stop - 1).end

    @property
    def text(self) -> str:
        rows = self._token_rows()
        return self._part.text_of(rows.start, rows.stop)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        label = getattr(self, "type", None)
        return f"{type(self).__name__}({self.text!r}{f', {label}' if label else ''})"


class Entity(Span):
    __slots__ = ()
    table = "entities"
    type = _Cell[str]("labels")
    confidence = _Cell[float | None]("scores")


def _chunk(part: Part, row: int) -> "Chunk":
    return Chunk(part, row)


class PNP(Span):
    """A preposition and the noun phrase that follows it. Its row is that of its first chunk."""

    __slots__ = ()
    table = "chunks"
    anchor = _Link["Chunk | None"](_chunk)
    function = _Cell[str | None]("labels")

    def _token_rows(self) -> range:
        return range(self._first_token, self.chunks[-1]._end_token)

    @property
    def chunks(self) -> list["Chunk"]:
        return [Chunk(self._part, row) for row in range(self._row, self._part.store.pnp_ends[self._row])]


class Chunk(Span):
    __slots__ = ()
    table = "chunks"
    type = _Cell[str]("labels")
    function = _Cell[str | None]("labels")
    sense = _Cell[str | None]("labels")
    confidence = _Cell[float | None]("scores")
    head = _Link[Token](Token)
    pnp = _Link[PNP | None](PNP)
    anchor = _Link["Chunk | None"](_chunk)
    antecedent = _Link["Chunk | None"](_chunk)
    modifies = _Link["Chunk | None"](_chunk)

    @property
    def arguments(self) -> list["Relation"]:
        """The relations that have this chunk as their verb."""
        verbs = self._part.store["relations", "ints", "verb"] or []
        rows = range(bisect_left(verbs, self._row), bisect_left(verbs, self._row + 1))
        return [Relation(self._part, row) for row in rows]


class Relation(View):
    __slots__ = ()
    table = "relations"
    type = _Cell[str | None]("labels")
    role = _Cell[str | None]("labels")
    confidence = _Cell[float | None]("scores")
    verb = _Link[Chunk](Chunk)
    argument = _Link[Chunk](Chunk)

    def __repr__(self) -> str:
        argument = self.argument
        phrase = argument.pnp if argument.pnp and argument.pnp.start == argument.start else argument
        label = "/".join(filter(None, (self.type, self.role)))
        return f"Relation({label}, verb={self.verb.text!r}, argument={phrase.text!r})"


class Triple(View):
    """The heads of a clause. It unpacks as subject, verb and object."""

    __slots__ = ()
    table = "triples"
    subject = _Link[Token | None](Token)
    verb = _Link[Token](Token)
    object = _Link[Token | None](Token)
    agent = _Link[Token | None](Token)
    antecedent = _Link[Token | None](Token)
    time = _Link[Chunk | None](Chunk)
    place = _Link[Chunk | None](Chunk)
    negated = _Flag()
    passive = _Flag()

    def __iter__(self) -> Iterator[Token | None]:
        return iter((self.subject, self.verb, self.object))

    def __repr__(self) -> str:
        parts = [repr(token and token.text) for token in self]
        parts += [flag for flag in ("negated", "passive") if getattr(self, flag)]
        for name in ("agent", "antecedent", "time", "place"):
            if view := getattr(self, name):
                parts.append(f"{name}={(getattr(view, 'pnp', None) or view).text!r}")
        return f"Triple({', '.join(parts)})"
