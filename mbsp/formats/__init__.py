"""The output formats."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.errors import SettingsError
from mbsp.formats import html
from mbsp.formats.fields import IN_JSON, MARKUP, Origin, Passage, escapes
from mbsp.formats.records import MEMBERS
from mbsp.formats.slashed import slash, table
from mbsp.kernels.cascade._block import Block
from mbsp.kernels.io._columns import BracketWriter, ConllWriter
from mbsp.kernels.io._conllu import ConlluWriter
from mbsp.kernels.io._records import JsonWriter, XmlWriter
from mbsp.kernels.io._writing import Writer
from mbsp.stages.compiled import empty_run

__all__ = ["FORMATS", "Origin", "Passage", "Rendered", "format_named", "render"]

_IN_COLUMN = escapes(" ")
_IN_CONLLU = escapes()
_IN_MISC = escapes(" |=")
_IN_BRACKETS = escapes(named={"[": "\\[", "]": "\\]", "\\": "\\\\"})


class Format(NamedTuple):
    """An output format. Its `writer` runs within the compiled cascade."""

    writer: Callable[[Block], Writer]
    media_type: str = "text/plain"
    header: Callable[[], str] = str  # what stands before and after all the sentences of an output
    footer: str = ""

    def whole(self, sentences: str) -> str:
        return self.header() + sentences + self.footer


FORMATS = {
    "slash": Format(slash),
    "table": Format(table),
    "brackets": Format(lambda block: BracketWriter(block, _IN_BRACKETS)),
    "conll": Format(
        lambda block: ConllWriter(
            block, ["word", "tag", "chunk", "entity"], ["tag", "chunk", "entity"], _IN_COLUMN
        )
    ),
    "conllu": Format(lambda block: ConlluWriter(block, _IN_CONLLU, _IN_MISC)),
    "jsonl": Format(lambda block: JsonWriter(block, MEMBERS, IN_JSON), media_type="application/jsonl"),
    "xml": Format(
        lambda block: XmlWriter(block, MEMBERS, MARKUP),
        media_type="application/xml",
        header=lambda: '<?xml version="1.0" encoding="UTF-8"?>\n<text>\n',
        footer="</text>\n",
    ),
    "html": Format(html.writer, media_type="text/html", header=html.header, footer=html.FOOTER),
}


class Rendered(NamedTuple):
    data: bytes  # UTF-8
    bounds: NDArray[np.int64]  # each sentence's first byte, and the length

    def sentences(self, first: int, last: int) -> memoryview:
        return memoryview(self.data)[self.bounds[first] : self.bounds[last]]


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise SettingsError(f"unknown format {name!r}. Choose from {', '.join(FORMATS)}.")
    return FORMATS[name]


def render(batch: Batch, name: str, origin: Origin | None = None) -> Rendered:
    """The batch's sentences in one of `FORMATS`, without its header and footer."""
    return Rendered(*empty_run(batch).render(batch, format_named(name).writer, origin))
