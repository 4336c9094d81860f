"""What a thread or a worker does with a piece."""

import gzip
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from mbsp import formats
from mbsp.jobs.pieces import Piece, Share
from mbsp.pipeline import Pipeline

Data = bytes | bytearray


@dataclass(frozen=True)
class Writing:
    format: str = "slash"
    compressed: bool = False
    apart: bool = False  # whether each input has an output of its own

    def packed(self, data: Data) -> Data:
        """Gzip members may follow each other, so pieces are compressed where they are parsed."""
        return gzip.compress(data, 1, mtime=0) if self.compressed and data else data

    def header(self) -> Data:
        return self.packed(formats.FORMATS[self.format].header().encode())

    def footer(self, *, is_empty: bool) -> Data:
        footer = self.packed(formats.FORMATS[self.format].footer.encode())
        return gzip.compress(b"", mtime=0) if self.compressed and is_empty and not footer else footer


class Result(NamedTuple):
    shares: list[Share]
    data: list[Data]  # for each share if outputs are apart, and otherwise one for all


@dataclass(frozen=True)
class Work:
    pipeline: Pipeline
    writing: Writing

    def __call__(self, piece: Piece) -> Result:
        if piece.batch is None:
            return Result(piece.shares, [b""])
        rendered = formats.render(self.pipeline.run(piece.batch), self.writing.format, piece.origin)
        parts: list[Data] = [rendered.data]
        if self.writing.apart and len(piece.shares) > 1:
            bounds = accumulate((share.sentences for share in piece.shares), initial=0)
            parts = [bytes(rendered.sentences(first, last)) for first, last in pairwise(bounds)]
        return Result(piece.shares, list(map(self.writing.packed, parts)))
