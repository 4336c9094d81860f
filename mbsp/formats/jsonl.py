"""JSON Lines: one object a sentence, with every public column that the batch has."""

import json

import numpy as np

from mbsp import _render
from mbsp._render import Field, Section
from mbsp.batch import Batch, Table
from mbsp.formats.fields import AS_IS, CONTROLS, Origin, choice, pick
from mbsp.rows import POINTERS, TABLES, renumbered, sentence_bounds, spread
from mbsp.strings import Column, Ints

_ESCAPES = _render.Escapes(
    {character: f"\\u{ord(character):04x}" for character in CONTROLS} | {'"': '\\"', "\\": "\\\\"}
)


def jsonl(batch: Batch, origin: Origin) -> list[Section]:
    bounds = {name: sentence_bounds(batch, name) for name in TABLES}
    opening = "{" if origin.file is None else f'{{"file":{json.dumps(origin.file)},'
    sections = []
    for name in TABLES:
        table, rows = getattr(batch, name), bounds[name]
        if not rows[-1]:
            fields = []
        elif name == "tokens":
            fields = _tokens(table, origin)
        elif name == "triples":
            fields = _triples(batch, spread(bounds["chunks"], rows))
        else:
            fields = _spans_or_links(batch, name, origin, spread(bounds["chunks"], rows))
        closing = "]}\n" if name == TABLES[-1] else "],"
        sections.append(Section(rows, fields, f'{opening}"{name}":[', ",", closing))
        opening = ""
    return sections


def _tokens(tokens: Table, origin: Origin) -> list[Field]:
    return [
        _render.text(tokens.labels["word"], _ESCAPES, '{"text":"', '"'),
        *(
            _render.number(tokens.ints[key], _key(key), base=origin.offset)
            for key in ("start", "end")
            if key in tokens.ints
        ),
        *(
            _string(tokens.labels[key], _key(key))
            for key in ("lemma", "tag", "chunk", "entity")
            if key in tokens.labels
        ),
        *_confidence(tokens, "tag"),
        _closing_brace(len(tokens.labels["word"])),
    ]


def _spans_or_links(batch: Batch, name: str, origin: Origin, first_chunks: Ints) -> list[Field]:
    table, offsets, count = getattr(batch, name), batch.tokens.ints, len(first_chunks)
    fields = [_string(table.labels.get("type", choice(np.zeros(count, np.int32), "")), '{"type":')]
    if "start" in table.ints and "start" in offsets:
        fields += [
            _render.number(offsets["start"][table.ints["start"]], _key("start"), base=origin.offset),
            _render.number(offsets["end"][table.ints["end"] - 1], _key("end"), base=origin.offset),
        ]
    if "head" in table.ints:
        first_tokens = spread(batch.sentence_bounds, sentence_bounds(batch, name))
        fields.append(_render.number(renumbered(table.ints["head"], first_tokens), _key("head")))
    fields += [
        _render.number(renumbered(table.ints[key], first_chunks), _key(key))
        for key, target in POINTERS[name].items()
        if target == "chunks" and key in table.ints
    ]
    fields += [
        _render.text(table.labels[key], _ESCAPES, _key(key) + '"', '"', missing="")
        for key in ("function", "sense", "role")
        if key in table.labels
    ]
    return [*fields, *_confidence(table, "confidence"), _closing_brace(count)]


def _triples(batch: Batch, first_chunks: Ints) -> list[Field]:
    ints, words = batch.triples.ints, batch.tokens.labels["word"]
    nothing = np.full_like(first_chunks, -1)
    fields = [_string(pick(words, ints.get("subject", nothing)), '{"subject":')]
    fields += [_string(pick(words, ints.get(key, nothing)), _key(key)) for key in ("verb", "object")]
    fields += [
        _render.text(choice(ints[key] > 0, "false", "true"), AS_IS, _key(key))
        for key in ("negated", "passive")
        if key in ints
    ]
    fields += [_string(pick(words, ints[key]), _key(key)) for key in ("agent", "antecedent") if key in ints]
    fields += [
        _render.number(renumbered(ints[key], first_chunks), _key(key), missing=f"{_key(key)}null")
        for key in ("time", "place")
        if key in ints
    ]
    return [*fields, _closing_brace(len(first_chunks))]


def _confidence(table: Table, name: str) -> list[Field]:
    return [_render.score(table.scores[name], _key("confidence"))] if name in table.scores else []


def _key(name: str) -> str:
    return f",{json.dumps(name)}:"


def _string(column: Column, before: str) -> Field:
    return _render.text(column, _ESCAPES, before + '"', '"', missing=before + "null")


def _closing_brace(count: int) -> Field:
    return _render.number(np.full(count, -1, np.int32), missing="}")
