"""Tokens, chunks, relations, entities and triples, as views of one row of a Batch.

An attribute is None if the model does not provide it, or if the row has no such value.
"""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, ClassVar

from mbsp.doc.store import Part, Store  # noqa: F401
from mbsp.kernels.io._views import Cell, Flag, Pointer, Row, views


class View(Row):
    __slots__ = ()
    _part: Part
    table: ClassVar[str]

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


class Token(View):
    __slots__ = ()
    table = "tokens"
    text = Cell[str]("labels", "word")
    start = Cell[int]("ints")
    end = Cell[int]("ints")
    tag = Cell[str | None]("labels")
    lemma = Cell[str | None]("labels")
    chunk = Cell[str | None]("labels")
    entity = Cell[str | None]("labels")
    confidence = Cell[float | None]("scores", "tag")

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Token({self.text!r}, {self.tag})" if self.tag else f"Token({self.text!r})"


class Span(View):
    """A run of tokens. `start` and `end` are offsets in the text."""

    __slots__ = ()
    _first_token: int
    _end_token: int
    start: int
    end: int

    def __init_subclass__(cls) -> None:
        for name in ("_first_token", "_end_token", "start", "end"):
            cell = Cell[int]("spans", name.lstrip("_"))
            cell.__set_name__(cls, name)
            setattr(cls, name, cell)

    @property
    def tokens(self) -> list[Token]:
        return views(Token, self._part, self._first_token, self._end_token)

    @property
    def text(self) -> str:
        if (start := self.start) is None:  # A corpus has words and no text.
            return " ".join(token.text for token in self.tokens)
        return self._part.text[start : self.end]

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        label = getattr(self, "type", None)
        return f"{type(self).__name__}({self.text!r}{f', {label}' if label else ''})"


class Entity(Span):
    __slots__ = ()
    table = "entities"
    type = Cell[str]("labels")
    confidence = Cell[float | None]("scores")


class PNP(Span):
    """A preposition and the noun phrase that follows it. Its row is that of its first chunk."""

    __slots__ = ()
    table = "pnps"
    anchor = Pointer["Chunk | None"](lambda: Chunk)
    function = Cell[str | None]("labels")

    @property
    def chunks(self) -> list["Chunk"]:
        return views(Chunk, self._part, self._row, self._part.store.pnp_ends[self._row])


class Chunk(Span):
    __slots__ = ()
    table = "chunks"
    type = Cell[str]("labels")
    function = Cell[str | None]("labels")
    sense = Cell[str | None]("labels")
    confidence = Cell[float | None]("scores")
    head = Pointer[Token](lambda: Token)
    pnp = Pointer[PNP | None](lambda: PNP)
    anchor = Pointer["Chunk | None"](lambda: Chunk)
    antecedent = Pointer["Chunk | None"](lambda: Chunk)
    modifies = Pointer["Chunk | None"](lambda: Chunk)

    @property
    def phrase(self) -> Span:
        """The PNP that this chunk opens; or else the chunk itself."""
        pnp = self.pnp
        return pnp if pnp and pnp._row == self._row else self

    @property
    def arguments(self) -> list["Relation"]:
        """The relations that have this chunk as their verb."""
        verbs = self._part.store["relations ints verb"] or []
        return views(Relation, self._part, bisect_left(verbs, self._row), bisect_left(verbs, self._row + 1))


class Relation(View):
    __slots__ = ()
    table = "relations"
    type = Cell[str | None]("labels")
    role = Cell[str | None]("labels")
    confidence = Cell[float | None]("scores")
    verb = Pointer[Chunk](lambda: Chunk)
    argument = Pointer[Chunk](lambda: Chunk)

    def __repr__(self) -> str:
        label = "/".join(filter(None, (self.type, self.role)))
        return f"Relation({label}, verb={self.verb.text!r}, argument={self.argument.phrase.text!r})"


class Triple(View):
    """The heads of a clause. It unpacks as subject, verb and object."""

    __slots__ = ()
    table = "triples"
    subject = Pointer[Token | None](lambda: Token)
    verb = Pointer[Token](lambda: Token)
    object = Pointer[Token | None](lambda: Token)
    agent = Pointer[Token | None](lambda: Token)
    antecedent = Pointer[Token | None](lambda: Token)
    time = Pointer[Chunk | None](lambda: Chunk)
    place = Pointer[Chunk | None](lambda: Chunk)
    negated = Flag()
    passive = Flag()

    def __iter__(self) -> Iterator[Token | None]:
        return iter((self.subject, self.verb, self.object))

    def __repr__(self) -> str:
        parts = [repr(token and token.text) for token in self]
        parts += [flag for flag in ("negated", "passive") if getattr(self, flag)]
        for name in ("agent", "antecedent", "time", "place"):
            if view := getattr(self, name):
                parts.append(f"{name}={getattr(view, 'phrase', view).text!r}")
        return f"Triple({', '.join(parts)})"
