"""CSV: a row for each token, chunk, relation, entity or triple, safe to open in a spreadsheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.rows import phrase_ends, sentence_bounds, spread
from mbsp.data.strings import CodePoints, Column, Ints, code_points
from mbsp.formats import Rendered
from mbsp.formats.fields import AS_IS, Origin, choice, each_row, escapes, joined, pick
from mbsp.io.escaping import FORMULA_STARTS, inert
from mbsp.kernels.io import _render
from mbsp.kernels.io._render import Field, Section

COLUMNS = {
    "tokens": "text start end lemma tag chunk entity confidence",
    "chunks": "text start end type head lemma confidence",
    "relations": "type verb argument verb_start argument_start confidence",
    "entities": "text start end type confidence term_id",
    "triples": "subject verb object negated status passive agent time place "
    "subject_start verb_start object_start",
}

_IN_QUOTES = escapes(named={'"': '""', "\n": " ", "\r": " ", "\t": " "})
_RISKY_STARTS = code_points(FORMULA_STARTS + " \n")


def header(table: str, *, with_files: bool) -> str:
    """The first line of a table."""
    return ",".join(["file"] * with_files + ["id", "sentence", *COLUMNS[table].split()]) + "\r\n"


def render(batch: Batch, table: str, origin: Origin, texts: Sequence[str]) -> Rendered:
    """The rows of a parsed batch. `texts` are those of the origin's passages."""
    bounds, count = sentence_bounds(batch, table), len(batch.sentence_bounds) - 1
    fields = []
    if bounds[-1]:
        sentences = spread(each_row(count)[:-1], bounds)
        if files := origin.column("file"):
            fields += quoted(files.take(sentences), "", ",")
        ids = origin.column("id") or choice(np.full(count, -1))
        numbers = joined(each_row(count), [origin.numbers(count)])
        fields += [*quoted(pick(ids, sentences), ""), _render.text(numbers.take(sentences), AS_IS, ",")]
        cells = _Cells(batch, table, origin, texts, int(bounds[-1]))
        for name in COLUMNS[table].split():
            fields += cells.fields(name)
        fields.append(_render.text(choice(np.zeros(bounds[-1], np.int32), "\r\n"), AS_IS))
    return Rendered(*_render.render([Section(bounds, fields)]))


@dataclass
class _Cells:
    """The columns of one table. What the model does not provide is empty."""

    batch: Batch
    table: str
    origin: Origin
    texts: Sequence[str]
    rows: int

    def fields(self, name: str) -> list[Field]:
        own, tokens = getattr(self.batch, self.table), self.batch.tokens
        if name == "confidence":
            scores = own.scores.get("tag" if self.table == "tokens" else name)
            if scores is None:
                return quoted(choice(self._nothing))
            return [_render.text(choice(self._nothing + 1, ","), AS_IS), _render.score(scores)]
        if name in ("negated", "passive"):
            return [_render.text(choice(self._ints(name), "false", "true"), AS_IS, ",", missing=",")]
        if name.endswith(("start", "end")):
            first, last = self._tokens(name.rpartition("_")[0])
            offsets = _at(tokens.ints["end"], last) if name == "end" else _at(tokens.ints["start"], first)
            return [_render.number(offsets, ",", missing=",", base=self.origin.offset)]
        if name == "lemma" and self.table == "chunks" and name in tokens.labels:
            return quoted(pick(tokens.labels[name], self._ints("head")))
        if name == "term_id":  # The column `id` is the document's.
            return quoted(own.labels.get("id") or choice(self._nothing))
        if name in own.labels:
            return quoted(own.labels[name])
        if name == "text" and self.table == "tokens":
            return quoted(tokens.labels["word"])
        return quoted(self._text(*self._tokens("" if name == "text" else name)))

    def _tokens(self, link: str) -> tuple[Ints, Ints]:
        """The first and last token of what each row links to; or, for "", of the row itself."""
        if not link and self.table == "tokens":
            return each_row(self.rows)[:-1], each_row(self.rows)[:-1]
        if not link:
            return self._ints("start"), self._ints("end") - 1
        rows = self._ints(link)
        if link in self._own_ints and (self.table == "relations" or link in ("time", "place")):
            chunks = self.batch.chunks.ints
            ends = chunks["end"] if self.table == "relations" else phrase_ends(self.batch)
            return _at(chunks["start"], rows), _at(ends - 1, rows)
        return rows, rows

    def _text(self, first: Ints, last: Ints) -> Column:
        offsets, present = self.batch.tokens.ints, first >= 0
        first, last = first[present], last[present]
        shifts = self._shifts[first]
        found = Column.of_spans(self._chars, offsets["start"][first] + shifts, offsets["end"][last] + shifts)
        codes = self._nothing.copy()
        codes[present] = found.codes
        return Column(codes, found.names)

    def _ints(self, name: str) -> Ints:
        return self._own_ints.get(name, self._nothing)

    @property
    def _own_ints(self) -> dict[str, Ints]:
        return dict(getattr(self.batch, self.table).ints)

    @cached_property
    def _nothing(self) -> Ints:
        return np.full(self.rows, -1, np.int32)

    @cached_property
    def _chars(self) -> CodePoints:
        return code_points("".join(self.texts))

    @cached_property
    def _shifts(self) -> Ints:
        """For each token, where its text starts in `_chars`."""
        starts = np.cumsum([0, *map(len, self.texts[:-1])], dtype=np.int32)
        return spread(starts, self.batch.sentence_bounds[self.origin.bounds])


def _at(values: Ints, rows: Ints) -> Ints:
    return np.where(rows < 0, np.int32(-1), values[rows])


def quoted(column: Column, before: str = ",", after: str = "") -> list[Field]:
    """Text in quotes, after a comma. Only names that start like a formula are looked at one by one."""
    names = column.names
    is_formula = np.zeros(len(names) + 1, dtype=bool)
    filled = np.flatnonzero(np.diff(names.offsets))
    for code in filled[np.isin(names.chars[names.offsets[filled]], _RISKY_STARTS)].tolist():
        is_formula[code] = inert(names[code]).startswith("'")
    return [
        _render.text(choice(is_formula[column.codes], f'{before}"', f"{before}\"'"), AS_IS),
        _render.text(column, _IN_QUOTES, after=f'"{after}', missing=f'"{after}'),
    ]
