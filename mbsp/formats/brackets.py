"""Chunks in brackets, with senses and roles if there are any."""

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.rows import pnp_ends
from mbsp.data.strings import Column, Ints
from mbsp.formats.fields import AS_IS, Origin, at_tokens, choice, escapes, lengths, pick
from mbsp.kernels.io import _render
from mbsp.kernels.io._render import Field, Section

_ESCAPES = escapes(named={"[": "\\[", "]": "\\]", "\\": "\\\\"})


def brackets(batch: Batch, origin: Origin) -> list[Section]:
    fields = [_render.text(batch.tokens.labels["word"], _ESCAPES)]
    if len(batch.chunks.ints.get("start", ())):
        fields = _bracketed(batch, fields[0])
    return [Section(batch.sentence_bounds, fields, separator=" ", closing="\n")]


def _bracketed(batch: Batch, word: Field) -> list[Field]:
    chunks, relations = batch.chunks, batch.relations
    rows = np.arange(len(chunks.ints["start"]), dtype=np.int32)
    role_of, typed, last = np.full_like(rows, -1), np.ones(len(rows), dtype=bool), rows
    if "role" in relations.labels:
        with_role = np.flatnonzero(lengths(relations.labels["role"]))
        arguments, first = np.unique(relations.ints["argument"][with_role], return_index=True)
        role_of[arguments] = with_role[first]
        typed[arguments] = typed[relations.ints["verb"][with_role]] = False
        last = np.where(role_of >= 0, pnp_ends(chunks) - 1, rows)
    shown = rows[np.append(-1, np.maximum.accumulate(last)[:-1]) < rows]
    starts, ends = chunks.ints["start"][shown], chunks.ints["end"][last[shown]] - 1

    def mark(tokens: Ints, sign: str) -> Field:
        return _render.text(choice(at_tokens(batch, tokens, np.zeros_like(tokens)), sign), AS_IS)

    def label(column: Column, label_rows: Ints, before: str = "") -> Field:
        return _render.text(pick(column, at_tokens(batch, starts, label_rows)), _ESCAPES, before, missing="")

    typed_rows = np.where(typed[shown], shown, -1)
    fields = [mark(starts, "[")]
    fields += [
        label(chunks.labels[name], typed_rows, before)
        for name, before in (("type", ""), ("sense", "-"))
        if name in chunks.labels
    ]
    if "role" in relations.labels:
        fields.append(label(relations.labels["role"], role_of[shown]))
    return [*fields, mark(starts[(typed | (role_of >= 0))[shown]], " "), word, mark(ends, "]")]
