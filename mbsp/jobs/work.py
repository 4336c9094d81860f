"""What a thread or a worker does with a piece."""

import gzip
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from mbsp import formats
from mbsp.data.relay import Memories, running
from mbsp.formats import csv
from mbsp.io.files import TEXT, FileKind
from mbsp.io.outputs import parse_kind
from mbsp.jobs.pieces import Parcel, Piece, Share
from mbsp.pipeline import Pipeline

Data = bytes | bytearray


@dataclass(frozen=True)
class Task(ABC):
    """What a command makes of each piece.

    Threads share it and a cluster gets it pickled. A job is resumed only if its `repr` is the same.
    """

    pipeline: Pipeline
    format: str

    @abstractmethod
    def __call__(self, piece: Piece) -> formats.Rendered | list[bytes]:
        """The piece's output: rendered by sentence, or as bytes for each of its passages."""

    def header(self) -> str:
        """What stands at the top of an output."""
        return ""

    def footer(self) -> str:
        """What stands at the end of an output."""
        return ""

    def kind(self) -> FileKind:
        """The files that the output may replace."""
        return TEXT


class Parsing(Task):
    """The task of `mbsp parse`."""

    def __call__(self, piece: Piece) -> formats.Rendered:
        return self.pipeline.render(piece.batch, self.format, piece.origin)

    def header(self) -> str:
        return formats.FORMATS[self.format].header()

    def footer(self) -> str:
        return formats.FORMATS[self.format].footer

    def kind(self) -> FileKind:
        return parse_kind(self.format)


@dataclass(frozen=True)
class Tabulating(Task):
    """The task of `mbsp parse --format csv`."""

    table: str
    with_files: bool

    def __call__(self, piece: Piece) -> formats.Rendered:
        return csv.render(self.pipeline.run(piece.batch), self.table, piece.origin, piece.texts)

    def header(self) -> str:
        return csv.header(self.table, with_files=self.with_files)

    def kind(self) -> FileKind:
        return parse_kind(self.format)


@dataclass(frozen=True)
class Writing:
    """A task, and how its output is stored."""

    task: Task
    compressed: bool = False
    apart: bool = False  # whether each input has an output of its own

    def packed(self, data: Data) -> Data:
        """Gzip members may follow each other, so pieces are compressed where they are parsed."""
        return gzip.compress(data, 1, mtime=0) if self.compressed and data else data

    def header(self) -> Data:
        """The first bytes of an output."""
        return self.packed(self.task.header().encode())

    def footer(self, *, is_empty: bool) -> Data:
        """The last bytes of an output."""
        footer = self.packed(self.task.footer().encode())
        return gzip.compress(b"", mtime=0) if self.compressed and is_empty and not footer else footer


class Result(NamedTuple):
    """The output of a parcel."""

    shares: list[Share]
    data: list[Data]  # for each share if outputs are apart, and otherwise one for all
    memories: Memories | None = None  # what a job needs to go on from here, if outputs are apart


@dataclass(frozen=True)
class Work:
    """Turns a parcel into the bytes that are written."""

    writing: Writing

    def __call__(self, parcel: Parcel) -> Result:
        shares, piece = parcel
        if piece is None:
            return Result(shares, [b""])
        relay = parcel.relay
        with running(relay):
            output = self.writing.task(piece)
        divided = self.writing.apart and len(shares) > 1
        parts: list[Data]
        if isinstance(output, list):
            counts = [share.passages for share in shares] if divided else [len(output)]
            parts = [b"".join(output[first:last]) for first, last in pairwise(accumulate(counts, initial=0))]
        elif divided:
            bounds = accumulate((share.sentences for share in shares), initial=0)
            parts = [bytes(output.sentences(first, last)) for first, last in pairwise(bounds)]
        else:
            parts = [output.data]
        memories = relay.after.memories if relay and self.writing.apart else None
        return Result(shares, list(map(self.writing.packed, parts)), memories)


@dataclass(frozen=True)
class Applying:
    """Turns a parcel into its shares and what any function makes of its piece, if it has one."""

    function: Callable[[Piece], Any]

    def __call__(self, parcel: Parcel) -> tuple[list[Share], list[Any]]:
        with running(parcel.relay):
            return parcel.shares, [self.function(parcel.piece)] if parcel.piece else []
