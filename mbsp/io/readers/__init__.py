"""A reader for each kind of document, and what they share. Each turns an `Input` into groups of Documents."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO, NamedTuple

from mbsp.errors import InputError, MbspError
from mbsp.io import files
from mbsp.support.extras import require

Id = str | int | float

LARGEST_WHOLE_FILE = 500_000_000  # bytes, for the kinds that cannot be read a piece at a time
MARKUP_COST = 5  # The tree of a marked-up text takes so much memory that its bytes count this many times.


class GivenWord(NamedTuple):
    """A word that a file lists. The words of one token, such as `de` and `le` of "du", share its offsets."""

    text: str
    start: int
    end: int
    joined: bool  # whether it continues the token of the word before


class Document(NamedTuple):
    """A file's `text`, or that of one of its records, with its `id`, `file`, `line` and whole `record`."""

    id: Id | None  # None for a whole file; a record that has no id gets its number
    text: str
    line: int = 1
    record: dict[str, Any] = {}  # all the keys or columns of a record
    file: str = ""
    tokenized: bool = False  # whether the text has one sentence a line, with spaces between tokens
    words: Sequence[Sequence[GivenWord]] = ()  # of each sentence, if the file lists them


@dataclass(frozen=True)
class Reading:
    """How inputs are read. The fields are the options of the same names in `mbsp parse`."""

    input_format: str | None = None  # by default, as each file's name and first bytes say
    encoding: str = "utf-8"
    tokenized: bool = False
    text_key: str | None = None
    id_key: str | None = None


@dataclass(frozen=True)
class Input:
    """A file or standard input, which can be read once."""

    path: str
    chunks: Iterator[bytes]
    encoding: str
    reading: Reading

    @property
    def name(self) -> str:
        """What messages call it."""
        return files.input_name(self.path)

    def blocks(self) -> Iterator[str]:
        """Its text, as it arrives."""
        return files.decoded(self.chunks, self.name, self.encoding)

    def data(self, cost: int = 1) -> bytes:
        """All its bytes."""
        data = io.BytesIO()
        for chunk in self.chunks:
            data.write(chunk)
            self.check_size(data.tell(), cost)
        return data.getvalue()

    def markup(self) -> str:
        """All its text, of which a tree is to be built."""
        return "".join(files.decoded([self.data(MARKUP_COST)], self.name, self.encoding))

    def seekable(self) -> BinaryIO:
        """It as a file in which a library can jump about."""
        if self.path != "-" and not files.is_gzip(self.path) and Path(self.path).is_file():
            return Path(self.path).open("rb")
        return io.BytesIO(self.data())

    def check_size(self, size: int, cost: int = 1) -> None:
        """Refuse what is too large to hold in memory."""
        if size * cost > LARGEST_WHOLE_FILE:
            raise InputError(
                f"{self.name}: a file of this kind may hold {LARGEST_WHOLE_FILE // cost // 10**6} MB "
                "at most. Split it, or save it as CSV or JSON Lines, which may have any size."
            )

    def library(self, module: str) -> ModuleType:
        """Import a library of the `documents` extra."""
        try:
            return require(module, "documents")
        except MbspError as error:
            raise InputError(f"{self.name}: {error}") from None

    @contextmanager
    def read_as(self, kind: str) -> Iterator[None]:
        """Libraries raise all sorts of errors for a damaged file. Turn them into one message."""
        try:
            yield
        except (MbspError, MemoryError):
            raise
        except Exception as error:
            cause = " ".join(str(error).split()).rstrip(".")[:200] or type(error).__name__
            raise InputError(f"{self.name}: cannot read this as {kind} ({cause}).") from None

    def document(
        self, text: str, id: Id | None = None, line: int = 1, record: dict[str, Any] | None = None
    ) -> Document:
        """A document from this input."""
        return Document(id, text, line, record or {}, self.path, self.reading.tokenized)


def grouped(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """The documents in groups that are about as long as a block of text."""
    group, length = [], 0
    for document in documents:
        group.append(document)
        length += len(document.text) + 10  # so that even empty texts fill a group
        if length >= files.READ_SIZE:
            yield group
            group, length = [], 0
    if group:
        yield group
