"""The classic MBSP columns, as `word/tag/chunk/pnp/relation/anchor/lemma` or as an aligned table."""

from collections.abc import Sequence

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.rows import places, sentence_bounds, spread
from mbsp.data.strings import Column, Ints
from mbsp.formats.fields import AS_IS, Origin, choice, each_row, escapes, joined_by_owner, lengths, pick
from mbsp.kernels.io import _render
from mbsp.kernels.io._render import Section

_IN_SLASHES = escapes(" ", {"/": "&slash;"})
_ALONE = escapes(" ")
_IN_TABLE = escapes()
_GAP = 2
_WIDEST = 40  # A longer word pushes its own row aside, and does not widen its whole sentence.


def slash(batch: Batch, origin: Origin) -> list[Section]:
    return slashed(batch, _names(batch))


def slashed(batch: Batch, names: Sequence[str]) -> list[Section]:
    """The slash format with these of its fields."""
    first, *others = _columns(batch, names).values()
    fields = [_render.text(first, _IN_SLASHES if others else _ALONE)]
    fields += [_render.text(column, _IN_SLASHES, "/", missing="/O") for column in others]
    return [Section(batch.sentence_bounds, fields, separator=" ", closing="\n")]


def table(batch: Batch, origin: Origin) -> list[Section]:
    bounds, columns = batch.sentence_bounds, _columns(batch, _names(batch))
    headings, cells = [], []
    for number, (name, column) in enumerate(columns.items(), 1):
        headings.append(_render.text(choice(np.zeros_like(bounds), name.upper()), AS_IS))
        cells.append(_render.text(column, _IN_TABLE, missing="O"))
        if number < len(columns):
            sizes = np.clip(lengths(column), 1, _WIDEST)
            widths = np.maximum(np.maximum.reduceat(sizes, bounds[:-1]), len(name)) + _GAP
            headings.append(_render.spaces(widths - len(name)))
            cells.append(_render.spaces(spread(widths, bounds) - sizes))
    return [
        Section(each_row(len(bounds) - 1), headings, closing="\n"),
        Section(bounds, cells, separator="\n", closing="\n\n"),
    ]


def link_columns(batch: Batch) -> dict[str, Column]:
    """Each token's pnp, relation and anchor labels, as far as the batch has them; missing outside chunks."""
    chunks = batch.chunks.ints
    if not len(chunks.get("start", ())):
        return {}
    tokens = np.arange(len(batch))
    chunk_of = (np.searchsorted(chunks["start"], tokens, side="right") - 1).astype(np.int32)
    outside = (chunk_of < 0) | (tokens >= chunks["end"][chunk_of])
    columns = {}
    if "pnp" in chunks:
        opener = np.where(chunk_of < 0, -1, chunks["pnp"][chunk_of])
        # What lies between two chunks of one PNP, such as a quotation mark, is in it too.
        continues = np.append(chunks["pnp"][1:], -1)[chunk_of] == opener
        in_pnp = (opener >= 0) & (continues | ~outside)
        codes = np.where(in_pnp, tokens != chunks["start"][opener], -1)
        columns["pnp"] = choice(codes, "B-PNP", "I-PNP")
    chunk_of[outside] = -1
    if "type" in batch.relations.labels and "type" in batch.chunks.labels:
        columns["relation"] = pick(_relation_labels(batch), chunk_of)
    if "anchor" in chunks and "pnp" in chunks:
        columns["anchor"] = pick(_anchor_labels(batch), chunk_of)
    return columns


def _names(batch: Batch) -> list[str]:
    names = ["word", "tag", "chunk", "pnp", "relation", "anchor", "lemma"]
    return [*names, "entity"] if "entity" in batch.tokens.labels else names


def _columns(batch: Batch, names: Sequence[str]) -> dict[str, Column]:
    known = batch.tokens.labels | link_columns(batch)
    absent = choice(np.full(len(batch), -1))
    return {name: known.get(name, absent) for name in names}


def _numbers(batch: Batch, chunks: Ints) -> Ints:
    """Number these chunks, which are sorted and distinct, from 1 in each sentence."""
    return places(np.searchsorted(chunks, sentence_bounds(batch, "chunks")).astype(np.int32)) + 1


def _relation_labels(batch: Batch) -> Column:
    """VP-1 for a verb and NP-SBJ-1 for its subject; a chunk with several labels has `*` between them."""
    relations, chunk_types = batch.relations, batch.chunks.labels["type"]
    typed = np.flatnonzero(lengths(relations.labels["type"]))
    verbs, verb_of = np.unique(relations.ints["verb"][typed], return_inverse=True)
    numbers = _numbers(batch, verbs)
    owners = np.concatenate([verbs, relations.ints["argument"][typed]])
    order = np.argsort(owners, kind="stable")
    rows = np.concatenate([np.full_like(verbs, -1), typed])[order]
    fields = [
        _render.text(chunk_types.take(owners[order]), _IN_TABLE),
        _render.text(pick(relations.labels["type"], rows), _IN_TABLE, "-"),
        _render.number(np.concatenate([numbers, numbers[verb_of]])[order], "-"),
    ]
    return joined_by_owner(owners[order], len(chunk_types), fields, "*")


def _anchor_labels(batch: Batch) -> Column:
    """P1 for the chunks of a PNP and A1 for its anchor; several labels have `-` between them."""
    pnp, anchor = batch.chunks.ints["pnp"], batch.chunks.ints["anchor"]
    openers = np.flatnonzero(anchor >= 0).astype(np.int32)
    members = np.flatnonzero((pnp >= 0) & (anchor[pnp] >= 0))
    number_of = np.zeros_like(anchor)
    number_of[openers] = _numbers(batch, openers)
    owners = np.concatenate([members, anchor[openers]])
    order = np.argsort(owners, kind="stable")
    fields = [
        _render.text(choice(order >= len(members), "P", "A"), AS_IS),
        _render.number(number_of[np.concatenate([pnp[members], openers])][order]),
    ]
    return joined_by_owner(owners[order], len(anchor), fields, "-")
