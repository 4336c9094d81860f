"""Tokens, chunks, relations, entities and triples, as views of one row of a Batch.

An attribute is None if the model does not provide it, or if the row has no such value.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Self, SupportsIndex, TypeVar, overload

from mbsp.data.batch import Batch
from mbsp.data.strings import Column
from mbsp.doc.store import Part, Store  # noqa: F401
from mbsp.formats.upos import universal_tags
from mbsp.kernels.io._views import Cell, Flag, Pointer, Row, views

if TYPE_CHECKING:
    from mbsp.doc.document import Sentence

Spanning = TypeVar("Spanning", bound="Span")


def token_labels(batch: Batch) -> dict[str, Column]:
    """The tokens' columns. Where the model has no stage for universal tags, they follow from its own tags."""
    labels = batch.tokens.labels
    return labels | {"pos": universal_tags(batch)} if "tag" in labels and "pos" not in labels else labels


class View(Row):
    """One row of a table, read when it is asked for."""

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
    """A word or a punctuation mark.

    text, start, end  as it is written, and its offsets in the text
    tag, confidence   its part of speech, and the probability that this is right
    lemma             its dictionary form
    chunk, entity     its IOB2 labels, such as B-NP and I-PERSON
    morph             its features, such as Number=Plur, from a model that was trained on a treebank
    """

    __slots__ = ()
    table = "tokens"
    text = Cell[str]("labels", "word")
    start = Cell[int]("ints")
    end = Cell[int]("ints")
    tag = Cell[str | None]("labels")
    lemma = Cell[str | None]("labels")
    chunk = Cell[str | None]("labels")
    entity = Cell[str | None]("labels")
    morph = Cell[str | None]("labels")
    confidence = Cell[float | None]("scores", "tag")

    @property
    def pos(self) -> str | None:
        """The universal part-of-speech tag, such as NOUN."""
        store, key = self._part.store, "tokens labels pos"
        if (tags := store[key]) is None:
            if self.tag is None:
                return None
            tags = store[key] = token_labels(store.batch)["pos"].tolist()
        return tags[self._row] or None

    @property
    def chunk_span(self) -> "Chunk | None":
        """The chunk that it is in."""
        return self._within(Chunk)

    @property
    def entity_span(self) -> "Entity | None":
        """The entity that it is in."""
        return self._within(Entity)

    @property
    def sentence(self) -> "Sentence":
        """The sentence that it is in."""
        from mbsp.doc.document import Sentence

        return Sentence(self._part, bisect_right(self._part.store.bounds["tokens"], self._row) - 1)

    def _within(self, kind: type[Spanning]) -> Spanning | None:
        store = self._part.store
        ends = store[f"{kind.table} ints end"] or []
        row = bisect_right(ends, self._row)
        return span if row < len(ends) and (span := kind(self._part, row))._first_token <= self._row else None

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Token({self.text!r}, {self.tag})" if self.tag else f"Token({self.text!r})"


class Slice(list[Token]):
    """A list of neighbouring tokens, which also has their text and offsets."""

    __slots__ = ()

    @classmethod
    def of(cls, part: Part, first: int, end: int) -> Self:
        """These rows of a part's tokens."""
        return cls(views(Token, part, first, end))

    @property
    def start(self) -> int | None:
        """Where it begins in the text; None if it is empty."""
        return self[0].start if self else None

    @property
    def end(self) -> int | None:
        """Where it ends in the text; None if it is empty."""
        return self[-1].end if self else None

    @property
    def text(self) -> str:
        """The tokens as they are written, with the white space between them."""
        if self.start is None:  # A corpus has words and no text.
            return " ".join(token.text for token in self)
        return self[0]._part.text[self.start : self.end]

    @overload
    def __getitem__(self, index: SupportsIndex) -> Token: ...
    @overload
    def __getitem__(self, index: slice) -> "Slice": ...
    def __getitem__(self, index: SupportsIndex | slice) -> Any:
        found = super().__getitem__(index)
        return Slice(found) if isinstance(found, list) and index.step in (None, 1) else found  # type: ignore[union-attr]

    def __str__(self) -> str:
        return self.text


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
        """Its tokens, in order."""
        return views(Token, self._part, self._first_token, self._end_token)

    @property
    def text(self) -> str:
        """The span as it is written."""
        if (start := self.start) is None:  # A corpus has words and no text.
            return Slice(self.tokens).text
        return self._part.text[start : self.end]

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        label = getattr(self, "type", None)
        return f"{type(self).__name__}({self.text!r}{f', {label}' if label else ''})"


class Entity(Span):
    """A name, date or amount. It has a `type`, a `confidence`, and the `id` that a term list gives it."""

    __slots__ = ()
    table = "entities"
    type = Cell[str]("labels")
    id = Cell[str | None]("labels")  # the one that a term list gives it
    confidence = Cell[float | None]("scores")


class PNP(Span):
    """A preposition and the noun phrase that follows it. Its row is that of its first chunk.

    `anchor` is the chunk that it attaches to, and `function` says what it tells of a verb, such as TMP.
    """

    __slots__ = ()
    table = "pnps"
    anchor = Pointer["Chunk | None"](lambda: Chunk)
    function = Cell[str | None]("labels")

    @property
    def chunks(self) -> list["Chunk"]:
        """The preposition's chunk and those that follow it."""
        return views(Chunk, self._part, self._row, self._part.store.pnp_ends[self._row])


class Phrase(PNP):
    """A PNP or a chunk with the rest of the date that it ends in, as in "on May 3, 2021"."""

    __slots__ = ()
    table = "phrases"


class Chunk(Span):
    """A phrase that holds no other phrase.

    type, confidence  such as NP or VP, and the probability that this is right
    head              its main token
    pnp               the prepositional phrase that it is in
    anchor            the chunk that its prepositional phrase attaches to
    antecedent        the chunk that a relative pronoun stands for
    modifies          the verb of an adverbial that has no preposition
    function, sense   such as TMP for a time, and PERSON for what a noun names
    """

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
        """The PNP that this chunk opens; or else the chunk itself. Either runs to the end of a date."""
        pnp = self.pnp
        phrase = pnp if pnp and pnp._row == self._row else self
        return (
            phrase
            if self._part.store.phrase_ends[self._row] == phrase._end_token
            else Phrase(self._part, self._row)
        )

    @property
    def arguments(self) -> list["Relation"]:
        """The relations that have this chunk as their verb."""
        verbs = self._part.store["relations ints verb"] or []
        return views(Relation, self._part, bisect_left(verbs, self._row), bisect_left(verbs, self._row + 1))


class Relation(View):
    """A link from a `verb` to its `argument`, which are both chunks.

    It has a `type` such as SBJ, a semantic `role` if roles were asked for, and a `confidence`.
    """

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
    """The heads of a clause. It unpacks as subject, verb and object.

    subject, verb, object  tokens
    agent, antecedent      the doer of a passive, and the noun that a relative pronoun stands for
    time, place            chunks, whose `phrase` has all the words
    negated, passive       True or False, or None if the model has no rule for them
    status                 asserted, negated, possible or reported
    """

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
    status = Cell[str | None]("labels")

    def __iter__(self) -> Iterator[Token | None]:
        return iter((self.subject, self.verb, self.object))

    def __repr__(self) -> str:
        parts = [repr(token and token.text) for token in self]
        parts += [flag for flag in ("negated", "passive") if getattr(self, flag)]
        parts += [self.status] if self.status in ("possible", "reported") else []
        for name in ("agent", "antecedent", "time", "place"):
            if view := getattr(self, name):
                parts.append(f"{name}={getattr(view, 'phrase', view).text!r}")
        return f"Triple({', '.join(parts)})"
