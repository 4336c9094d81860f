"""The output formats. Each describes its text as sections of columns, which one kernel writes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.errors import SettingsError
from mbsp.formats import html, xml
from mbsp.formats.brackets import brackets
from mbsp.formats.classic import slash, table
from mbsp.formats.conll import conll, conllu
from mbsp.formats.fields import Origin, Passage, each_row, escapes
from mbsp.formats.jsonl import jsonl
from mbsp.kernels.io import _render

__all__ = ["FORMATS", "Origin", "Passage", "Rendered", "format_named", "render"]

_IN_COMMENT = escapes()


class Format(NamedTuple):
    layout: Callable[[Batch, Origin], list[_render.Section]]
    media_type: str = "text/plain"
    has_ids: bool = False  # If not, a comment line gives each document's id.
    header: Callable[[], str] = str  # what stands before and after all the sentences of an output
    footer: str = ""

    def whole(self, sentences: str) -> str:
        return self.header() + sentences + self.footer


FORMATS = {
    **{layout.__name__: Format(layout) for layout in (slash, table, brackets, conll, conllu)},
    "jsonl": Format(jsonl, "application/jsonl", True),
    "xml": Format(xml.xml, "application/xml", True, xml.header, xml.FOOTER),
    "html": Format(html.html, "text/html", True, html.header, html.FOOTER),
}


class Rendered(NamedTuple):
    data: bytearray  # UTF-8
    bounds: NDArray[np.int64]  # each sentence's first byte, and the length

    def sentences(self, first: int, last: int) -> memoryview:
        return memoryview(self.data)[self.bounds[first] : self.bounds[last]]


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise SettingsError(f"unknown format {name!r}. Choose from {', '.join(FORMATS)}.")
    return FORMATS[name]


def render(batch: Batch, name: str, origin: Origin | None = None) -> Rendered:
    """The batch's sentences in one of `FORMATS`, without its header and footer."""
    format, origin = format_named(name), origin or Origin()
    sections = format.layout(batch, origin) if len(batch) else []
    if sections and not format.has_ids and (ids := origin.titles("id")):
        comment = _render.text(ids, _IN_COMMENT, "# newdoc id = ", "\n", missing="")
        sections.insert(0, _render.Section(each_row(len(ids)), [comment]))
    return Rendered(*_render.render(sections))
