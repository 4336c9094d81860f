"""CoNLL-U."""

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.rows import places
from mbsp.formats.classic import link_columns
from mbsp.formats.fields import AS_IS, Origin, choice, each_row, escapes, joined
from mbsp.formats.upos import universal_tags
from mbsp.kernels.io import _render
from mbsp.kernels.io._render import Section

_IN_CONLLU = escapes()
_IN_MISC = escapes(" |=")
_MISC_KEYS = {"chunk": "Chunk", "pnp": "PNP", "relation": "Relation", "anchor": "Anchor", "entity": "NER"}


def conllu(batch: Batch, origin: Origin) -> list[Section]:
    bounds, labels, offsets = batch.sentence_bounds, batch.tokens.labels, batch.tokens.ints
    glued = np.zeros(len(batch), dtype=bool)
    if "start" in offsets:
        glued[:-1] = offsets["end"][:-1] == offsets["start"][1:]
    spaced = ~glued
    spaced[bounds[1:] - 1] = False

    known = labels | link_columns(batch)
    misc = [
        _render.text(known[name], _IN_MISC, f"|{key}=", missing="")
        for name, key in _MISC_KEYS.items()
        if name in known
    ]
    misc.append(_render.text(choice(glued, "", "|SpaceAfter=No"), AS_IS))
    absent = choice(np.full(len(batch), -1))
    columns = [
        labels["word"],
        labels.get("lemma", absent),
        universal_tags(labels) if "tag" in labels else absent,
        labels.get("tag", absent),
        *[absent] * 4,
        joined(each_row(len(batch)), misc).renamed(lambda entries: entries.removeprefix("|")),
    ]
    fields = [_render.number(places(bounds), base=1)]
    fields += [_render.text(column, _IN_CONLLU, "\t", missing="\t_") for column in columns]
    text = [_render.text(labels["word"], _IN_CONLLU), _render.spaces(spaced)]
    count = len(bounds) - 1
    ids = origin.titles("id")
    comment = [_render.text(ids, _IN_CONLLU, "# newdoc id = ", "\n", missing="")] if ids else []
    return [
        Section(each_row(count), [*comment, origin.numbers(count, "# sent_id = ", "\n")]),
        Section(bounds, text, "# text = ", closing="\n"),
        Section(bounds, fields, separator="\n", closing="\n\n"),
    ]
