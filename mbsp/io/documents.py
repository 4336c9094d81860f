"""The one reader of documents, for every command that takes text."""

import codecs
import importlib
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from mbsp.io import files
from mbsp.io.files import FilePath
from mbsp.io.inputs import expand
from mbsp.io.kinds import KINDS, kind_of
from mbsp.io.readers import Document, Id, Input, Reading

__all__ = ["Contents", "Document", "Id", "Reading", "open_documents", "read_documents"]


class Contents(NamedTuple):
    """What an input holds, read as it is asked for."""

    kind: str  # one of `KINDS`
    blocks: Iterator[str]  # of a plain text, which may have any length
    groups: Iterator[list[Document]]  # of any other kind; each is about as long as a block


def read_documents(
    inputs: FilePath | Iterable[FilePath], reading: Reading | None = None
) -> Iterator[Document]:
    """Yield the documents in files and folders of any readable kind. `-` is standard input."""
    reading = reading or Reading()
    for path in expand([str(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(str, inputs))):
        contents = open_documents(path, reading)
        if contents.kind == "text":
            yield Document(None, "".join(contents.blocks), file=path, tokenized=reading.tokenized)
        else:
            yield from chain.from_iterable(contents.groups)


def open_documents(path: str, reading: Reading, count_bytes: Callable[[int], None] | None = None) -> Contents:
    """Find out what kind of file this is, and start to read it."""
    chunks = files.read_bytes(path, count_bytes)
    head = next(chunks, b"")
    encoding = reading.encoding
    if encoding == "utf-8" and head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"  # The mark says so.
    kind = kind_of(path, head, reading, encoding)
    source = Input(path, chain([head], chunks), encoding, reading)
    if kind == "text":
        return Contents(kind, source.blocks(), iter(()))
    if not head:
        return Contents(kind, iter(()), iter(()))
    module, function = KINDS[kind].reader.split(".")  # Each reader's libraries load only when it is used.
    return Contents(
        kind, iter(()), getattr(importlib.import_module(f"mbsp.io.readers.{module}"), function)(source)
    )
