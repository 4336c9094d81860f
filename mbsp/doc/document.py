"""A parsed text and its sentences."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self, TypeVar, overload

from mbsp import formats
from mbsp.data.batch import Batch
from mbsp.data.rows import extract
from mbsp.doc.facts import Fact
from mbsp.doc.store import Part, Store
from mbsp.doc.views import PNP, Chunk, Entity, Relation, Slice, Span, Token, Triple, View
from mbsp.kernels.cascade._snapshot import Snapshot
from mbsp.kernels.io._views import each_view, views
from mbsp.support.extras import require

if TYPE_CHECKING:
    from nltk import Tree
    from pandas import DataFrame
    from spacy.tokens import Doc as SpacyDoc
    from spacy.vocab import Vocab

    from mbsp.stages.facts import FactRun

Viewed = TypeVar("Viewed", bound=View)

_LONGEST_REPR = 60
_MOST_DRAWN = 50  # sentences in a notebook


class _Sentences(ABC):
    """What can be asked of any run of sentences."""

    __slots__ = ()
    _part: Part

    @abstractmethod
    def _sentence_rows(self) -> range: ...

    def _rows(self, table: str) -> range:
        bounds, sentences = self._part.store.bounds[table], self._sentence_rows()
        return range(bounds[sentences.start], bounds[sentences.stop])

    def _views(self, view: type[Viewed]) -> list[Viewed]:
        rows = self._rows(view.table)
        return views(view, self._part, rows.start, rows.stop)

    @property
    def tokens(self) -> list[Token]:
        """The words and punctuation marks."""
        return self._views(Token)

    @property
    def chunks(self) -> list[Chunk]:
        """The noun phrases, verb phrases and other chunks."""
        return self._views(Chunk)

    @property
    def pnps(self) -> list[PNP]:
        """The prepositional phrases."""
        openers = self._part.store["chunks ints pnp"]
        return [PNP(self._part, row) for row in self._rows("chunks") if openers and openers[row] == row]

    @property
    def relations(self) -> list[Relation]:
        """The links from verbs to their subjects, objects and adverbials."""
        return self._views(Relation)

    @property
    def entities(self) -> list[Entity]:
        """The names, dates and amounts."""
        return self._views(Entity)

    @property
    def triples(self) -> list[Triple]:
        """The head words of each clause's subject, verb and object."""
        return self._views(Triple)

    @property
    def facts(self) -> list[Fact]:
        """What the clauses and appositions state. They are found when they are first asked for."""
        bounds, sentences = self._part.store.with_facts.bounds["facts"], self._sentence_rows()
        return views(Fact, self._part, bounds[sentences.start], bounds[sentences.stop])

    @property
    def batch(self) -> Batch:
        """The columns of these sentences alone, as arrays."""
        store, rows = self._part.store, self._sentence_rows()
        if len(rows) == len(store.batch.sentence_bounds) - 1:
            return store.batch
        return extract(store.batch, store.bounds, rows.start, rows.stop)

    def format(self, name: str = "slash") -> str:
        """The text that `mbsp parse --format NAME` writes."""
        rows = self._sentence_rows()
        return formats.format_named(name).whole(self._part.store.formatted(name, rows.start, rows.stop))

    def _repr_html_(self) -> str:
        store, rows = self._part.store, self._sentence_rows()
        shown = extract(store.batch, store.bounds, rows.start, min(rows.stop, rows.start + _MOST_DRAWN))
        rest = f"<p>and {len(rows) - _MOST_DRAWN:,} more</p>\n" if len(rows) > _MOST_DRAWN else ""
        return formats.html.fragment(formats.render(shown, "html").data.decode() + rest)

    def __iter__(self) -> Iterator[Token]:
        rows = self._rows("tokens")
        return each_view(Token, self._part, rows.start, rows.stop)

    def __len__(self) -> int:
        return len(self._rows("tokens"))

    @overload
    def __getitem__(self, index: int) -> Token: ...
    @overload
    def __getitem__(self, index: slice) -> Slice: ...
    def __getitem__(self, index: int | slice) -> Token | list[Token]:
        rows = self._rows("tokens")[index]
        if isinstance(rows, int):
            return Token(self._part, rows)
        if rows.step == 1:
            return Slice.of(self._part, rows.start, rows.stop)
        return [Token(self._part, row) for row in rows]


class Sentence(_Sentences, Span):
    """A sequence of tokens with `text`, `start` and `end`. It has the same lists as a Doc."""

    __slots__ = ()
    table = "sentences"

    def _sentence_rows(self) -> range:
        return range(self._row, self._row + 1)

    def to_dict(self) -> dict[str, Any]:
        """Its `text`, `start` and `end`, with all that `mbsp parse --format jsonl` writes of it."""
        return {"text": self.text, "start": self.start, "end": self.end, **json.loads(self.format("jsonl"))}

    def to_tree(self) -> "Tree":
        """An NLTK chunk tree, with (word, tag) leaves."""
        from nltk import Tree

        nodes: list[Any] = [(token.text, token.tag) for token in self]
        for chunk in reversed(self.chunks):
            inside = slice(chunk._first_token - self._first_token, chunk._end_token - self._first_token)
            nodes[inside] = [Tree(chunk.type, nodes[inside])]
        return Tree("S", nodes)


class Doc(_Sentences):
    """A text and its analysis. It is a sequence of tokens, and prints in the slash format."""

    __slots__ = ("_part",)

    def __init__(self, text: str, batch: Batch | Snapshot, fact_run: "FactRun | None" = None) -> None:
        self._part = Part.whole(text, batch, fact_run)

    @classmethod
    def of_part(cls, text: str, store: Store, first: int, last: int) -> Self:
        """The Doc for sentences `first:last` of a batch that holds several texts."""
        doc = cls.__new__(cls)
        doc._part = Part(text, store, first, last)
        return doc

    def _sentence_rows(self) -> range:
        return range(self._part.first, self._part.last)

    @property
    def text(self) -> str:
        """The text that was parsed."""
        return self._part.text

    @property
    def sentences(self) -> list[Sentence]:
        """Its sentences, in order."""
        return views(Sentence, self._part, self._part.first, self._part.last)

    def to_dict(self) -> dict[str, Any]:
        """Its `text` and `sentences` as plain dicts and lists, ready for JSON."""
        return {"text": self.text, "sentences": [sentence.to_dict() for sentence in self.sentences]}

    def to_spacy(self, vocab: "Vocab | None" = None) -> "SpacyDoc":
        """A spaCy Doc with the same text and analysis. Its vocabulary is by default a blank English one."""
        require("spacy", "spacy")
        from mbsp.spacy import to_spacy

        return to_spacy(self, vocab)

    def to_pandas(self, table: str = "tokens") -> "DataFrame":
        """One of the tables of `mbsp.to_pandas`."""
        from mbsp.pandas import to_pandas

        return to_pandas(self, table)

    def __str__(self) -> str:
        return self.format().removesuffix("\n")

    def __repr__(self) -> str:
        text = self.text if len(self.text) <= _LONGEST_REPR else self.text[: _LONGEST_REPR - 3] + "..."
        return f"Doc({text!r}, sentences={len(self._sentence_rows())}, tokens={len(self)})"
