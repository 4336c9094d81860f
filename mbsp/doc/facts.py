"""Facts, as views of one row of a Batch."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from mbsp.doc.views import Slice, Token, View
from mbsp.kernels.io._views import Cell, Flag, Pointer

if TYPE_CHECKING:
    from mbsp.doc.document import Sentence


class Extra(NamedTuple):
    """Another phrase of a fact's verb, with its preposition. `start` and `end` are offsets in the text."""

    text: str
    role: str
    start: int | None
    end: int | None


class Fact(View):
    """What a clause or an apposition states, in whole phrases. It unpacks as subject, predicate and object.

    `status` is "asserted", "negated", "possible" or "reported", and `source` says who reports it.
    """

    __slots__ = ()
    table = "facts"
    subject = Cell[str | None]("labels")
    predicate = Cell[str]("labels")
    object = Cell[str | None]("labels")
    status = Cell[str]("labels")
    source = Cell[str | None]("labels")
    subject_type = Cell[str | None]("labels")
    object_type = Cell[str | None]("labels")
    confidence = Cell[float]("scores")
    negated = Flag()
    passive = Flag()
    verb = Pointer[Token | None](lambda: Token)
    subject_head = Pointer[Token | None](lambda: Token)
    object_head = Pointer[Token | None](lambda: Token)

    @property
    def subject_span(self) -> Slice:
        """The subject's tokens, as they stand in the text. It is empty if there is no subject."""
        return self._span("facts", self._row, "subject_")

    @property
    def object_span(self) -> Slice:
        """The object's tokens."""
        return self._span("facts", self._row, "object_")

    @property
    def source_span(self) -> Slice:
        """The source's tokens."""
        return self._span("facts", self._row, "source_")

    @property
    def extras(self) -> list[Extra]:
        """The verb's other phrases, in the order of the text."""
        owners = self._part.store["extras ints fact"] or []
        rows = range(bisect_left(owners, self._row), bisect_left(owners, self._row + 1))
        return [
            Extra(
                self._cell("extras labels text", row),
                self._cell("extras labels role", row),
                span.start,
                span.end,
            )
            for row in rows
            for span in [self._span("extras", row)]
        ]

    @property
    def words(self) -> list[str]:
        """The fact as it is written: subject, relation, and then the other arguments."""
        left, relation, right = (
            self._cell(f"facts labels {name}", self._row) for name in ("left", "relation", "right")
        )
        return [left, relation, *filter(None, [right]), *(extra.text for extra in self.extras)]

    @property
    def sentence(self) -> "Sentence":
        """The sentence that states it."""
        return Token(self._part, self._cell("facts ints token", self._row)).sentence

    def to_dict(self) -> dict[str, Any]:
        """The record that `mbsp facts --format jsonl` writes."""
        subject, object_, verb = self.subject_span, self.object_span, self.verb
        return {
            **{name: getattr(self, name) for name in ("subject", "predicate", "object")},
            "extras": [extra._asdict() for extra in self.extras],
            **{
                name: getattr(self, name)
                for name in ("status", "negated", "source", "subject_type", "object_type")
            },
            "subject_start": subject.start,
            "subject_end": subject.end,
            "verb_start": verb and verb.start,
            "object_start": object_.start,
            "object_end": object_.end,
            "words": self.words,
            "confidence": round(self.confidence, 3),
            "sentence": self.sentence.text,
        }

    def _cell(self, key: str, row: int) -> Any:
        return (self._part.store[key] or [])[row]

    def _span(self, table: str, row: int, prefix: str = "") -> Slice:
        start, end = (self._cell(f"{table} ints {prefix}{edge}", row) for edge in ("start", "end"))
        return Slice.of(self._part, start, end)

    def __iter__(self) -> Iterator[str | None]:
        return iter((self.subject, self.predicate, self.object))

    def __repr__(self) -> str:
        parts = [*map(repr, self), *(repr(extra.text) for extra in self.extras), self.status]
        parts += ["negated"] * (self.negated is True and self.status != "negated")
        parts += [f"source={self.source!r}"] * bool(self.source)
        return f"Fact({', '.join(parts)})"
