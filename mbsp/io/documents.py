"""The one reader of documents, for every command that takes text."""

import json
import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from mbsp.errors import InputError
from mbsp.io.files import FilePath, input_name, lines_of, read_blocks, read_text
from mbsp.io.inputs import expand

SUFFIXES = (".jsonl", ".ndjson", ".json")

Id = str | int | float

_decode = json.JSONDecoder(strict=False).decode  # A raw tab within a string is a tab.


class Document(NamedTuple):
    """A file's text, or that of one of its records."""

    id: Id | None  # None for a whole file; a record that has no id gets its number
    text: str
    line: int = 1
    record: dict[str, Any] = {}  # all the keys or columns of a record
    file: str = ""


@dataclass(frozen=True)
class Reading:
    """How inputs are read."""

    input_format: str | None = None  # by default, as each file's name says
    encoding: str = "utf-8"
    tokenized: bool = False
    text_key: str | None = None
    id_key: str | None = None


def read_documents(
    inputs: FilePath | Iterable[FilePath], reading: Reading | None = None
) -> Iterator[Document]:
    """Yield the documents in files and folders of any readable kind. `-` is standard input."""
    reading = reading or Reading()
    for path in expand([str(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(str, inputs))):
        if reading.input_format == "jsonl" or (not reading.input_format and is_json_lines(path)):
            blocks = read_blocks(path, reading.encoding)
            for found in documents_of(blocks, input_name(path), reading.text_key or "text", reading.id_key):
                yield from (document._replace(file=path) for document in found)
        else:
            yield Document(None, read_text(path, reading.encoding), file=path)


def is_json_lines(path: FilePath) -> bool:
    return str(path).lower().removesuffix(".gz").endswith(SUFFIXES)


def documents_of(
    blocks: Iterable[str], name: str, text_key: str = "text", id_key: str | None = None
) -> Iterator[list[Document]]:
    """Yield the documents that each block of text completes. A given `id_key` must be on every line."""
    number = 0
    for lines in lines_of(blocks):
        documents = []
        for line in lines:
            number += 1
            if line and not line.isspace():
                try:
                    documents.append(_document(line, number, text_key, id_key))
                except InputError as error:
                    raise InputError(f"{name}:{number}: {error}") from None
        yield documents


def _document(line: str, number: int, text_key: str, id_key: str | None) -> Document:
    try:
        record = _decode(line.removeprefix("\ufeff"))  # Joined files keep their byte-order marks.
    except (ValueError, RecursionError) as error:
        cause = (
            f"{error.msg}: column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too large"
        )
        raise InputError(f"this line is not one whole JSON object ({cause}).") from None
    if not isinstance(record, dict):
        raise InputError('expected one object a line, such as {"id": 1, "text": "..."}.')
    text = _member(record, text_key, required=True)
    if not isinstance(text, str | None):
        raise InputError(f'"{text_key}" must be a string.')
    id = _member(record, id_key or "id", required=id_key is not None)
    if not (id is None or type(id) in (str, int) or (type(id) is float and math.isfinite(id))):
        raise InputError(f'"{id_key or "id"}" must be a string or a number.')
    return Document(number if id is None else id, text or "", number, record)


def _member(record: dict[str, Any], key: str, *, required: bool) -> Any:
    if key in record:
        return record[key]
    for other, value in record.items():
        if other.strip().casefold() == key.casefold():
            return value
    if required:
        raise InputError(f'the key "{key}" is missing. This line has {json.dumps(list(record)[:10])}.')
    return None
