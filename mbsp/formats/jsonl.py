"""JSON Lines: one object a sentence, with every public column that the batch has."""

import json

from mbsp.data.batch import Batch
from mbsp.data.rows import TABLES, sentence_bounds
from mbsp.data.strings import Column
from mbsp.formats.fields import AS_IS, CONTROLS_AS_IN_JSON, Origin, constant, each_row
from mbsp.formats.records import Value, values_of
from mbsp.kernels.io import _render
from mbsp.kernels.io._render import Field, Section

_ESCAPES = _render.Escapes(CONTROLS_AS_IN_JSON | {'"': '\\"', "\\": "\\\\"})


def jsonl(batch: Batch, origin: Origin) -> list[Section]:
    sources = [
        _render.text(column, AS_IS, f'"{name}":', ",", missing="")
        for name in ("file", "id")
        if (column := origin.column(name, json.dumps))
    ]
    sections = [Section(each_row(len(batch.sentence_bounds) - 1), sources, "{")]
    for name in TABLES:
        bounds, fields = sentence_bounds(batch, name), []
        if rows := bounds[-1]:
            first, *others = values_of(batch, name, origin.offset)
            fields = [_member("{", first), *(_member(",", value) for value in others), constant(rows, "}")]
        sections.append(Section(bounds, fields, f'"{name}":[', ",", "]}\n" if name == TABLES[-1] else "],"))
    return sections


def _member(before: str, value: Value) -> Field:
    key, quote = f'{before}"{value.key}":', '"' * isinstance(value.cells, Column)
    return value.field(_ESCAPES, key + quote, quote, key + "null" if value.nullable else "")
