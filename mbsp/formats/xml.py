"""XML: words inside their chunks, then a sentence's relations, entities and triples."""

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.rows import places, sentence_bounds
from mbsp.formats.fields import AS_IS, MARKUP, Origin, at_tokens, choice, constant, each_row
from mbsp.formats.records import Value, values_of
from mbsp.kernels.io import _render
from mbsp.kernels.io._render import Field, Section

FOOTER = "</text>\n"
_ELEMENTS = {"relations": "relation", "entities": "entity", "triples": "triple"}


def header() -> str:
    return '<?xml version="1.0" encoding="UTF-8"?>\n<text>\n'


def xml(batch: Batch, origin: Origin) -> list[Section]:
    count = len(batch.sentence_bounds) - 1
    attributes = [origin.numbers(count, ' id="', '"')]
    attributes += [
        _attribute(Value(name, column))
        for name, column in (("file", origin.column("file")), ("document", origin.column("id")))
        if column
    ]
    sections = [
        Section(each_row(count), attributes, "<sentence", closing=">\n"),
        Section(batch.sentence_bounds, _words_in_chunks(batch, origin.offset)),
    ]
    for table, element in _ELEMENTS.items():
        bounds = sentence_bounds(batch, table)
        if rows := bounds[-1]:
            fields = map(_attribute, values_of(batch, table, origin.offset))
            sections.append(
                Section(bounds, [constant(rows, f"  <{element}"), *fields, constant(rows, "/>\n")])
            )
    return [*sections, Section(each_row(count), [], closing="</sentence>\n")]


def _words_in_chunks(batch: Batch, offset: int) -> list[Field]:
    _, *values = values_of(batch, "tokens", offset)
    word = [
        constant(len(batch), "  <word"),
        *map(_attribute, values),
        _render.text(batch.tokens.labels["word"], MARKUP, ">", "</word>\n"),
    ]
    bounds, chunks = sentence_bounds(batch, "chunks"), batch.chunks.ints
    if not bounds[-1]:
        return word
    rows = np.arange(bounds[-1], dtype=np.int32)
    opened, closed = at_tokens(batch, chunks["start"], rows), at_tokens(batch, chunks["end"] - 1, rows)
    is_open = np.cumsum(opened >= 0) - np.cumsum(closed >= 0) + (closed >= 0)
    values = [Value("index", places(bounds)), *values_of(batch, "chunks", offset)]
    return [
        _render.text(choice(opened >= 0, "", "  <chunk"), AS_IS),
        *(_attribute(value.at(opened)) for value in values),
        _render.text(choice(is_open + (opened >= 0), "", "  ", ">\n  "), AS_IS),
        *word,
        _render.text(choice(closed >= 0, "", "  </chunk>\n"), AS_IS),
    ]


def _attribute(value: Value) -> Field:
    return value.field(MARKUP, f' {value.key}="', '"')
