"""The keys and values that JSON Lines and XML both give for each row of a table."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.rows import POINTERS, renumbered, sentence_bounds, spread
from mbsp.data.strings import Column, Ints
from mbsp.formats.fields import choice, pick
from mbsp.kernels.io import _render


class Value(NamedTuple):
    key: str
    cells: Column | NDArray[Any]  # strings, flags, scores or integers; empty or negative if there is none
    nullable: bool = False  # whether JSON has the key even without a value
    base: int = 0  # added to integers

    def at(self, rows: Ints) -> "Value":
        """These rows; -1 has no value."""
        if isinstance(self.cells, Column):
            return self._replace(cells=pick(self.cells, rows))
        return self._replace(cells=np.append(self.cells, self.cells.dtype.type(-1))[rows])

    def field(self, escapes: _render.Escapes, before: str, after: str, missing: str = "") -> _render.Field:
        cells = self.cells
        if isinstance(cells, Column):
            return _render.text(cells, escapes, before, after, missing)
        if cells.dtype == np.bool_:
            return _render.text(choice(cells, "false", "true"), escapes, before, after)
        if cells.dtype.kind == "f":
            return _render.score(cells, before, after)
        return _render.number(cells, before, after, missing, self.base)


def values_of(batch: Batch, table: str, offset: int) -> list[Value]:
    """The public columns of a table that has rows. Row numbers count from the start of the sentence."""
    if table == "tokens":
        return _tokens(batch, offset)
    first_chunks = spread(sentence_bounds(batch, "chunks"), sentence_bounds(batch, table))
    if table == "triples":
        return _triples(batch, first_chunks)
    return _spans_or_links(batch, table, offset, first_chunks)


def _tokens(batch: Batch, offset: int) -> list[Value]:
    ints, labels, scores = batch.tokens.ints, batch.tokens.labels, batch.tokens.scores
    values = [Value("text", labels["word"], True)]
    values += [Value(key, ints[key], base=offset) for key in ("start", "end") if key in ints]
    values += [Value(key, labels[key], True) for key in ("lemma", "tag", "chunk", "entity") if key in labels]
    return [*values, Value("confidence", scores["tag"])] if "tag" in scores else values


def _spans_or_links(batch: Batch, name: str, offset: int, first_chunks: Ints) -> list[Value]:
    table, offsets = getattr(batch, name), batch.tokens.ints
    values = [Value("type", table.labels.get("type") or choice(np.full_like(first_chunks, -1)), True)]
    if "start" in table.ints and "start" in offsets:
        values += [
            Value("start", offsets["start"][table.ints["start"]], base=offset),
            Value("end", offsets["end"][table.ints["end"] - 1], base=offset),
        ]
    if "head" in table.ints:
        first_tokens = spread(batch.sentence_bounds, sentence_bounds(batch, name))
        values.append(Value("head", renumbered(table.ints["head"], first_tokens)))
    values += [
        Value(key, renumbered(table.ints[key], first_chunks))
        for key, target in POINTERS[name].items()
        if target == "chunks" and key in table.ints
    ]
    values += [Value(key, table.labels[key]) for key in ("function", "sense", "role") if key in table.labels]
    if "confidence" in table.scores:
        values.append(Value("confidence", table.scores["confidence"]))
    return values


def _triples(batch: Batch, first_chunks: Ints) -> list[Value]:
    ints, words = batch.triples.ints, batch.tokens.labels["word"]
    nothing = np.full_like(first_chunks, -1)
    values = [Value(key, pick(words, ints.get(key, nothing)), True) for key in ("subject", "verb", "object")]
    values += [Value(key, ints[key] > 0) for key in ("negated", "passive") if key in ints]
    values += [Value("status", batch.triples.labels["status"])] if "status" in batch.triples.labels else []
    values += [Value(key, pick(words, ints[key]), True) for key in ("agent", "antecedent") if key in ints]
    values += [
        Value(key, renumbered(ints[key], first_chunks), True) for key in ("time", "place") if key in ints
    ]
    return values
