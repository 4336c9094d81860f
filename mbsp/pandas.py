"""Docs as pandas tables, made from their columns. Tables are joined by `doc` and an offset."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain, groupby
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Table
from mbsp.data.rows import POINTERS, phrase_ends, pnp_ends, sentence_bounds
from mbsp.data.spans import span_of_each
from mbsp.data.strings import Column, Ints, ranges
from mbsp.doc.document import Doc
from mbsp.doc.store import Part
from mbsp.doc.views import token_labels
from mbsp.errors import SettingsError
from mbsp.formats import Origin
from mbsp.formats.facts import OFFSETS, Facts
from mbsp.io.files import FilePath
from mbsp.pipeline import Pipeline, as_pipeline
from mbsp.support.extras import require

if TYPE_CHECKING:
    from pandas import DataFrame

Cells = NDArray[Any]  # numbers, with -1 or NaN for none; or strings, with None


def _about(*links: str, details: str = "start end lemma entity") -> list[str]:
    return [f"{link}_{detail}" for link in links for detail in details.split()]


# The columns after `doc` and `sentence`. LINK_DETAIL describes the token or phrase that LINK names.
COLUMNS = {
    "sentences": "text start end".split(),
    "tokens": "text start end tag lemma chunk entity confidence pos morph chunk_start entity_start".split(),
    "chunks": "text start end type head anchor function sense confidence".split()
    + _about("head")
    + _about("anchor", details="start end"),
    "relations": "type verb argument role confidence".split() + _about("verb", "argument"),
    "entities": "text start end type confidence chunk_start id".split(),
    "triples": "subject verb object negated passive agent antecedent time place confidence".split()
    + _about("subject", "verb", "object", "agent", "antecedent")
    + _about("time", "place", details="start end")
    + ["status"],
    "facts": "subject predicate object extras status negated source subject_type object_type".split()
    + "subject_start subject_end verb_start object_start object_end confidence text".split(),
}
_TYPES = dict.fromkeys(("doc", "sentence", "start", "end"), "int64")
_TYPES |= {"confidence": "float64", "negated": "boolean", "passive": "boolean"}


def to_pandas(
    docs: Doc | str | Iterable[Doc] | Iterable[str],
    table: str = "tokens",
    *,
    model: Pipeline | FilePath | None = None,
) -> "DataFrame":
    """A row for each token, chunk, ... of the Docs, after the numbers of its `doc` and `sentence`.

    Texts are parsed first, with `model`. Given a Series, each row has the index of its text.

    tokens     text, start, end, tag, lemma, chunk, entity, confidence, pos, morph, chunk_start, entity_start
    sentences  text, start, end
    chunks     text, start, end, type, head*, anchor+, function, sense, confidence
    relations  type, verb*, argument*, role, confidence
    entities   text, start, end, type, confidence, chunk_start (of its last word), id (from a term list)
    triples    subject*, verb*, object*, negated, passive, agent*, antecedent*, time+, place+, confidence,
               status
    facts      subject+, predicate, object+, extras, status, negated, source, subject_type, object_type,
               verb_start, confidence, text

    A column marked `+` comes with its offsets, such as `time_start` and `time_end`. One marked `*` also has
    the lemma and the entity type of its head word, such as `subject_lemma` and `subject_entity`.
    """
    if table not in COLUMNS:
        raise SettingsError(f"there is no table {table!r}. Choose from {', '.join(COLUMNS)}.")
    pandas = require("pandas", "pandas")
    if isinstance(docs, pandas.DataFrame | Mapping):
        raise TypeError('to_pandas takes one column of texts, such as frame["text"], not a table.')
    pieces: dict[str, list[Cells]] = {name: [] for name in ("doc", "sentence", *COLUMNS[table])}
    parts = ((number, doc._part) for number, doc in enumerate(_parsed(docs, model)) if _is_doc(doc, pandas))
    for _, run in groupby(parts, lambda numbered: id(numbered[1].store)):
        rows = (_FactRows if table == "facts" else _Rows)(dict(run), table)
        if len(rows.rows):
            for name, cells in pieces.items():
                cells.append(rows.column(name))
    frame = pandas.DataFrame({name: _array(name, cells, pandas) for name, cells in pieces.items()})
    if isinstance(docs, pandas.Series):
        frame.index = docs.index.take(frame["doc"])  # type: ignore[union-attr]
    return frame


def _parsed(docs: Any, model: Pipeline | FilePath | None) -> Iterator[Any]:
    """The first item that is not missing tells whether these are Docs already."""
    items: Iterator[Any] = iter([docs] if isinstance(docs, Doc | str) else docs)
    seen = []
    for item in items:
        seen.append(item)
        if isinstance(item, str):
            return as_pipeline(model).parse_many(chain(seen, items))
        if isinstance(item, Doc):
            break
    return chain(seen, items)


def _is_doc(item: object, pandas: Any) -> bool:
    if not isinstance(item, Doc) and pandas.isna(item) is not True:
        raise TypeError(f"to_pandas takes either Docs or texts, but found a {type(item).__name__}.")
    return isinstance(item, Doc)


def _array(name: str, pieces: list[Cells], pandas: Any) -> Any:
    dtype = _TYPES.get(name, "Int64" if name.endswith(("_start", "_end")) else "string")
    cells = np.concatenate(pieces) if pieces else np.zeros(0, dtype=object if dtype == "string" else np.int64)
    if dtype == "Int64":
        return pandas.arrays.IntegerArray(cells.astype(np.int64), cells < 0)
    if dtype == "boolean":
        return pandas.arrays.BooleanArray(cells > 0, cells < 0)
    return pandas.array(cells, dtype=dtype) if dtype == "string" else cells.astype(dtype)


def _at(values: Ints | None, rows: Ints) -> Ints:
    """-1 for row -1, and for a column that the model does not give."""
    return np.full_like(rows, -1) if values is None else np.append(values, np.int32(-1))[rows]


def _labels_at(column: Column | None, rows: Ints) -> Cells:
    if column is None:
        return np.full(len(rows), None)
    return np.array([*(name or None for name in column.names), None], dtype=object)[_at(column.codes, rows)]


class _Rows:
    """One table's rows for some Docs that were parsed together."""

    def __init__(self, parts: dict[int, Part], table: str) -> None:
        self._texts, self._name = [part.text for part in parts.values()], table
        store = next(iter(parts.values())).store
        self._batch = batch = (store.with_facts if table == "facts" else store).batch
        if table == "sentences":
            self._table = Table({"start": batch.sentence_bounds[:-1], "end": batch.sentence_bounds[1:]})
            bounds = np.arange(len(batch.sentence_bounds), dtype=np.int32)
        else:
            self._table, bounds = getattr(batch, table), sentence_bounds(batch, table)
        firsts, lasts = np.array([(part.first, part.last) for part in parts.values()]).T
        self._owners, self.rows = ranges(bounds[firsts], bounds[lasts])
        self._numbers = {
            "doc": np.array(list(parts))[self._owners],
            "sentence": np.searchsorted(bounds, self.rows, side="right") - 1 - firsts[self._owners],
        }

    def column(self, name: str) -> Cells:
        table, (link, _, detail) = self._table, name.partition("_")
        if name in self._numbers:
            return self._numbers[name]
        if name in ("text", "start", "end"):
            return self._describe(*self._own_tokens(), name)
        if name in ("chunk_start", "entity_start"):
            spans = self._batch.chunks if link == "chunk" else self._batch.entities
            around = _at(self._spans_of_tokens[link], self._own_tokens()[2])
            return _at(self._batch.tokens.ints["start"], _at(spans.ints.get("start"), around))
        if target := POINTERS[self._name].get(link):
            rows = _at(table.ints.get(link), self.rows)
            tokens = (rows, rows, rows) if target == "tokens" else self._phrases(rows)
            return self._describe(*tokens, detail or "text")
        if name == "confidence":
            return self._confidence()
        if name in ("negated", "passive"):
            return _at(table.ints.get(name), self.rows)
        return _labels_at((token_labels(self._batch) if name == "pos" else table.labels).get(name), self.rows)

    def _own_tokens(self) -> tuple[Ints, Ints, Ints]:
        """The first token, last token and head of each row."""
        if self._name == "tokens":
            return self.rows, self.rows, self.rows
        lasts = self._table.ints["end"][self.rows] - 1
        return self._table.ints["start"][self.rows], lasts, lasts

    def _phrases(self, rows: Ints) -> tuple[Ints, Ints, Ints]:
        """The same for chunks, where one that opens a PNP stands for all of it."""
        chunks = self._batch.chunks.ints
        lasts = _at(pnp_ends(self._batch.chunks) - 1, rows)
        return (
            _at(chunks["start"], rows),
            _at(phrase_ends(self._batch) - 1, rows),
            _at(chunks.get("head"), lasts),
        )

    def _describe(self, firsts: Ints, lasts: Ints, heads: Ints, detail: str) -> Cells:
        tokens = self._batch.tokens
        if detail == "lemma":
            return _labels_at(tokens.labels.get("lemma"), heads)
        if detail == "entity":
            return _labels_at(
                self._batch.entities.labels.get("type"), _at(self._spans_of_tokens["entity"], heads)
            )
        starts, ends = _at(tokens.ints["start"], firsts), _at(tokens.ints["end"], lasts)
        if detail != "text":
            return starts if detail == "start" else ends
        if firsts is lasts:
            return _labels_at(tokens.labels["word"], firsts)
        spans = zip(self._owners.tolist(), starts.tolist(), ends.tolist(), strict=True)
        return np.array([self._texts[owner][start:end] or None for owner, start, end in spans], dtype=object)

    @cached_property
    def _spans_of_tokens(self) -> dict[str, Ints | None]:
        tables = {"chunk": self._batch.chunks, "entity": self._batch.entities}
        return {
            name: span_of_each(table, len(self._batch)) if "start" in table.ints else None
            for name, table in tables.items()
        }

    def _confidence(self) -> Cells:
        """A triple is as sure as the less sure of the relations that give its subject and its object."""
        scores = self._table.scores.get("tag" if self._name == "tokens" else "confidence")
        if scores is not None:
            return scores[self.rows]
        lowest, relations = np.full(len(self.rows), np.nan), self._batch.relations
        if self._name == "triples" and len(relations.scores.get("confidence", ())):
            keys = relations.ints["verb"].astype(np.int64) << 32 | relations.ints["argument"]
            order = np.argsort(keys)
            verbs, *arguments = (
                _at(self._spans_of_tokens["chunk"], _at(self._table.ints.get(link), self.rows))
                for link in ("verb", "subject", "object")
            )
            for argument in arguments:
                wanted = verbs.astype(np.int64) << 32 | argument
                found = order[np.searchsorted(keys[order][:-1], wanted)]
                lowest = np.fmin(
                    lowest, np.where(keys[found] == wanted, relations.scores["confidence"][found], np.nan)
                )
        return lowest


class _FactRows(_Rows):
    """The same for facts. Their `text` is that of their sentence."""

    def column(self, name: str) -> Cells:
        facts = Facts(self._batch, Origin(), (), self.rows)
        if name == "text":
            bounds = self._batch.sentence_bounds
            return self._describe(bounds[facts.sentences], bounds[facts.sentences + 1] - 1, self.rows, name)
        if name in OFFSETS:
            return facts.offsets(name)
        if name == "extras" or name in self._table.labels:
            return _labels_at(facts.labels(name), np.arange(len(facts), dtype=np.int32))
        return super().column(name)
