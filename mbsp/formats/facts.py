"""Facts as JSON Lines, as CSV, and as a table to read."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.rows import sentence_bounds, spread
from mbsp.data.strings import Column, Ints, code_points, ranges
from mbsp.formats import Rendered
from mbsp.formats.csv import quoted
from mbsp.formats.fields import (
    AS_IS,
    IN_JSON,
    Origin,
    choice,
    each_row,
    escapes,
    joined,
    lengths,
)
from mbsp.kernels.io import _render
from mbsp.kernels.io._render import Field, Section

CSV_COLUMNS = """
    subject predicate object extras status negated source subject_type object_type
    subject_start subject_end verb_start object_start object_end confidence sentence
""".split()
OFFSETS = CSV_COLUMNS[9:14]
TABLE_WIDTHS = {"status": 10, "subject": 30, "predicate": 18, "object": 34}

_PRINTABLE = escapes(named={"\n": " ", "\r": " ", "\t": " "})


@dataclass
class Facts:
    """Some of a parsed batch's facts, with where their sentences are from."""

    batch: Batch
    origin: Origin
    texts: Sequence[str]  # one for each of the origin's passages
    rows: Ints  # in rising order

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def sentences(self) -> Ints:
        """Each fact's."""
        tokens = self.batch.facts.ints["token"][self.rows]
        return (np.searchsorted(self.batch.sentence_bounds, tokens, "right") - 1).astype(np.int32)

    @cached_property
    def extras(self) -> tuple[Ints, Ints]:
        """The rows of their extras, and each fact's first among those."""
        firsts, stops = (np.searchsorted(self.batch.extras.ints["fact"], self.rows + n) for n in (0, 1))
        rows = ranges(firsts.astype(np.int32), stops.astype(np.int32))[1]
        return rows, np.append(0, np.cumsum(stops - firsts)).astype(np.int32)

    def labels(self, name: str) -> Column:
        """A column of the table `facts`; or `extras` as one string, or the `sentence`."""
        if name == "extras":
            rows, bounds = self.extras
            return joined(
                bounds, [_render.text(self.batch.extras.labels["text"].take(rows), _PRINTABLE)], "; "
            )
        return self._sentence_texts() if name == "sentence" else self.batch.facts.labels[name].take(self.rows)

    def flags(self, name: str) -> NDArray[np.bool_]:
        """Such as `negated`."""
        return self.batch.facts.ints[name][self.rows] > 0

    def offsets(self, name: str) -> Ints:
        """One of `OFFSETS`, counted in its passage; or -1."""
        tokens = self.batch.facts.ints["verb" if name == "verb_start" else name][self.rows]
        edge = name.rpartition("_")[2]
        return np.where(tokens < 0, np.int32(-1), self.batch.tokens.ints[edge][tokens - (edge == "end")])

    def _sentence_texts(self) -> Column:
        offsets, bounds = self.batch.tokens.ints, self.batch.sentence_bounds
        shifts = spread(np.cumsum([0, *map(len, self.texts[:-1])], dtype=np.int32), self.origin.bounds)
        shown, numbers = np.unique(self.sentences, return_inverse=True)
        starts, ends = offsets["start"][bounds[shown]], offsets["end"][bounds[shown + 1] - 1]
        chars = code_points("".join(self.texts))
        return Column.of_spans(chars, starts + shifts[shown], ends + shifts[shown]).take(numbers)


def header(name: str, *, with_files: bool) -> str:
    """The first line of a format."""
    if name == "csv":
        return ",".join(["file"] * with_files + ["id", *CSV_COLUMNS]) + "\r\n"
    titles = "".join(title.upper().ljust(width) for title, width in TABLE_WIDTHS.items())
    return f"{titles}MORE\n" if name == "table" else ""


def render(facts: Facts, name: str) -> Rendered:
    """The facts in one of `LAYOUTS`, divided by sentence."""
    if not len(facts):
        return Rendered(b"", np.zeros(len(facts.batch.sentence_bounds), np.int64))
    data, bounds = _render.render(LAYOUTS[name](facts))
    return Rendered(data, bounds[np.searchsorted(facts.rows, sentence_bounds(facts.batch, "facts"))])


def jsonl(facts: Facts) -> list[Section]:
    """One record a line."""
    each, (extras, bounds), base = each_row(len(facts)), facts.extras, facts.origin.offset
    table, offsets = facts.batch.extras, facts.batch.tokens.ints
    texts = table.labels["text"].take(extras)

    def labels(*names: str, before: str = ",") -> list[Field]:
        keys = {name: f'{before}"{name}":' for name in names}
        return [
            _render.text(facts.labels(name), IN_JSON, f'{key}"', '"', f"{key}null")
            for name, key in keys.items()
        ]

    opening = [
        _render.text(column.take(facts.sentences), AS_IS, f'"{name}":', ",", missing="")
        for name in ("file", "id")
        if (column := facts.origin.column(name, json.dumps))
    ]
    extra = [
        _render.text(texts, IN_JSON, '{"text":"'),
        _render.text(table.labels["role"].take(extras), IN_JSON, '","role":"'),
        _render.number(offsets["start"][table.ints["start"][extras]], '","start":', base=base),
        _render.number(offsets["end"][table.ints["end"][extras] - 1], ',"end":', "}", base=base),
    ]
    middle = [
        *labels("status"),
        _render.text(choice(facts.flags("negated"), "false", "true"), AS_IS, ',"negated":'),
        *labels("source", "subject_type", "object_type"),
        *(
            _render.number(facts.offsets(name), f',"{name}":', "", f',"{name}":null', base)
            for name in OFFSETS
        ),
        _render.text(facts.labels("left"), IN_JSON, ',"words":["', '"'),
        _render.text(facts.labels("relation"), IN_JSON, ',"', '"'),
        _render.text(facts.labels("right"), IN_JSON, ',"', '"', missing=""),
    ]
    confidence = _render.score(facts.batch.facts.scores["confidence"][facts.rows], ',"confidence":')
    return [
        Section(each, [*opening, *labels("subject", before=""), *labels("predicate", "object")], "{"),
        Section(bounds, extra, ',"extras":[', ",", "]"),
        Section(each, middle),
        Section(bounds, [_render.text(texts, IN_JSON, ',"', '"')], closing="]"),
        Section(each, [confidence, *labels("sentence")], closing="}\n"),
    ]


def csv(facts: Facts) -> list[Section]:
    """One row a fact, safe to open in a spreadsheet."""
    fields = []
    if files := facts.origin.column("file"):
        fields += quoted(files.take(facts.sentences), "", ",")
    ids = facts.origin.column("id")
    fields += quoted(ids.take(facts.sentences) if ids else choice(np.full(len(facts), -1)), "")
    for name in CSV_COLUMNS:
        if name in OFFSETS:
            fields.append(_render.number(facts.offsets(name), ",", missing=",", base=facts.origin.offset))
        elif name == "negated":
            fields.append(_render.text(choice(facts.flags(name), "false", "true"), AS_IS, ","))
        elif name == "confidence":
            fields.append(_render.score(facts.batch.facts.scores[name][facts.rows], ","))
        else:
            fields += quoted(facts.labels(name))
    return [Section(each_row(len(facts)), fields, closing="\r\n")]


def table(facts: Facts) -> list[Section]:
    """Columns of a fixed width, which a long phrase pushes aside. A line names each file and document."""
    each, (extras, bounds) = each_row(len(facts)), facts.extras
    passages = np.searchsorted(facts.origin.bounds, facts.sentences, "right")
    fields = []
    for name in ("file", "id"):
        if column := facts.origin.column(name):
            changes = np.diff(
                passages if name == "id" else column.names.hashes[column.codes[facts.sentences]], prepend=0
            )
            titles = Column(np.where(changes != 0, column.codes[facts.sentences], np.int32(-1)), column.names)
            fields.append(_render.text(titles, _PRINTABLE, "# ", "\n", missing=""))
    more, source = np.diff(bounds) > 0, facts.labels("source")
    denied = facts.flags("negated") & ~facts.labels("status").map("negated".__eq__)
    is_last = ~more & (lengths(source) == 0)
    used, due = np.zeros(len(facts), np.int32), 0
    for name, width in TABLE_WIDTHS.items():
        column, due = facts.labels(name), due + width
        if name == "predicate":
            fields.append(_render.text(choice(denied, "", "NOT "), AS_IS))
            used += 4 * denied
        used += np.maximum(lengths(column), 1)
        gaps = np.maximum(due - used, 2) * ~(is_last & (name == "object"))
        fields += [_render.text(column, _PRINTABLE, missing="-"), _render.spaces(gaps)]
        used += gaps
    texts = _render.text(facts.batch.extras.labels["text"].take(extras), _PRINTABLE)
    ending = [
        _render.text(choice(more & (lengths(source) > 0), "", " "), AS_IS),
        _render.text(source, _PRINTABLE, "(source: ", ")", missing=""),
    ]
    return [
        Section(each, fields),
        Section(bounds, [texts], separator="; "),
        Section(each, ending, closing="\n"),
    ]


LAYOUTS = {layout.__name__: layout for layout in (table, jsonl, csv)}
