"""The drawing: words with their tags, coloured chunks and entities, and an arc for each relation.

A sentence is a CSS grid with two columns for each token, so that an arc can start at a word's centre.
The browser measures the words, and no script is needed.
"""

from functools import cache
from importlib import resources

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.rows import places, sentence_bounds
from mbsp.data.strings import Column, Ints, ranges
from mbsp.formats.fields import AS_IS, MARKUP, Origin, choice, constant, each_row, lengths
from mbsp.kernels.io import _render
from mbsp.kernels.io._render import Field, Section

FOOTER = "</div>\n</body>\n</html>\n"


@cache
def style() -> str:
    return resources.files("mbsp.formats").joinpath("drawing.css").read_text("utf-8")


def header() -> str:
    return (
        '<!DOCTYPE html>\n<html>\n<head>\n<meta charset="utf-8">\n<title>mbsp</title>\n'
        f'<style>\n{style()}</style>\n</head>\n<body>\n<div class="mbsp">\n'
    )


def fragment(sentences: str) -> str:
    """Drawn sentences, ready to stand inside another page."""
    return f'<style>\n{style()}</style>\n<div class="mbsp">\n{sentences}</div>\n'


def html(batch: Batch, origin: Origin) -> list[Section]:
    sentences = each_row(len(batch.sentence_bounds) - 1)
    centres = 2 * places(batch.sentence_bounds) + 2  # the grid line through each token
    titles = origin.titles("id") or origin.titles("file")
    heading = [_render.text(titles, MARKUP, "<h2>", "</h2>\n", missing="")] if titles else []
    sections = [
        Section(sentences, heading, closing='<div class="sentence">\n'),
        Section(batch.sentence_bounds, _words(batch, centres, origin.offset)),
    ]
    for table, draw in (("chunks", _chunks), ("entities", _entities), ("relations", _arcs)):
        if (bounds := sentence_bounds(batch, table))[-1]:
            sections.append(Section(bounds, draw(batch, centres)))
    return [*sections, Section(sentences, [], closing="</div>\n")]


def _between(name: str, left: Ints, right: Ints) -> list[Field]:
    return [_render.number(left, f'<span class="{name}" style="grid-column:'), _render.number(right, "/")]


def _words(batch: Batch, centres: Ints, offset: int) -> list[Field]:
    ints, labels = batch.tokens.ints, batch.tokens.labels
    fields = _between("word", centres - 1, centres + 1)
    if "start" in ints:
        fields.append(_render.number(ints["start"], '" data-start="', base=offset))
    if "lemma" in labels:
        fields.append(_render.text(labels["lemma"], MARKUP, '" title="', missing=""))
    fields.append(_render.text(labels["word"], MARKUP, '">'))
    if "tag" in labels:
        fields.append(_render.text(labels["tag"], MARKUP, " <small>", "</small>", missing=""))
    return [*fields, constant(len(batch), "</span>\n")]


def _spans(name: str, centres: Ints, starts: Ints, ends: Ints, types: Column) -> list[Field]:
    return [
        *_between(name, centres[starts] - 1, centres[ends - 1] + 1),
        _render.text(types, MARKUP, '" data-type="'),
        _render.text(types, MARKUP, '">'),
    ]


def _chunks(batch: Batch, centres: Ints) -> list[Field]:
    ints, labels = batch.chunks.ints, batch.chunks.labels
    fields = _spans("chunk", centres, ints["start"], ints["end"], labels["type"])
    if "sense" in labels:
        fields.append(_render.text(labels["sense"], MARKUP, "-", missing=""))
    return [*fields, constant(len(ints["start"]), "</span>\n")]


def _entities(batch: Batch, centres: Ints) -> list[Field]:
    ints, types = batch.entities.ints, batch.entities.labels["type"]
    return [*_spans("entity", centres, ints["start"], ints["end"], types), constant(len(types), "</span>\n")]


def _arcs(batch: Batch, centres: Ints) -> list[Field]:
    relations, heads = batch.relations, batch.chunks.ints["head"]
    verbs, arguments = heads[relations.ints["verb"]], heads[relations.ints["argument"]]
    lefts, rights = np.minimum(verbs, arguments), np.maximum(verbs, arguments)
    fields = [
        *_between("arc", centres[lefts], centres[rights]),
        _render.number(levels(lefts, rights), ";--level:"),
        _render.text(choice(arguments > verbs, "left", "right"), AS_IS, '" data-to="', '"><small>'),
        _render.text(relations.labels["type"], MARKUP),
    ]
    if roles := relations.labels.get("role"):
        both = (lengths(relations.labels["type"]) > 0) & (lengths(roles) > 0)
        fields += [_render.text(choice(both, "", " "), AS_IS), _render.text(roles, MARKUP)]
    return [*fields, constant(len(verbs), "</small></span>\n")]


def levels(lefts: Ints, rights: Ints) -> Ints:
    """Heights from 1, such that each arc passes above the shorter ones that it overlaps."""
    order = np.argsort(lefts, kind="stable")
    overlapped = np.searchsorted(lefts[order], rights[order]).astype(np.int32)
    first, second = (order[rows] for rows in ranges(each_row(len(order))[1:], overlapped))
    is_shorter = (rights - lefts)[first] <= (rights - lefts)[second]
    lower, upper = np.where(is_shorter, first, second), np.where(is_shorter, second, first)
    heights = np.ones(len(order), dtype=np.int32)
    while (too_low := heights[upper] <= heights[lower]).any():
        np.maximum.at(heights, upper[too_low], heights[lower[too_low]] + 1)
    return heights
