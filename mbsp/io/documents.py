"""JSON Lines with one document a line: `{"id": ..., "text": ...}`."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from mbsp.errors import InputError
from mbsp.io.files import FilePath, lines_of

SUFFIXES = (".jsonl", ".ndjson", ".json")

Id = str | int | float

_decode = json.JSONDecoder(strict=False).decode  # A raw tab within a string is a tab.


class Document(NamedTuple):
    id: Id  # its line number, if it has none
    text: str
    line: int
    record: dict[str, Any]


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
