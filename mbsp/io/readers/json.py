"""JSON Lines with one document a line, `{"id": ..., "text": ...}`, and JSON arrays of the same."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from mbsp.errors import InputError
from mbsp.io.files import lines_of
from mbsp.io.readers import Document, Input, grouped
from mbsp.io.readers.columns import LONG, count_words, text_column
from mbsp.io.tables import SAMPLE_ROWS, plain_name

Record = tuple[int, Any]  # with its line, or its place in an array

_decode = json.JSONDecoder(strict=False).decode  # A raw tab within a string is a tab.
_SPREAD_OVER_LINES = re.compile(r"\s*+(?:\[|[^\r\n]*[{\[,][ \t]*[\r\n])")


def read_json(source: Input) -> Iterator[list[Document]]:
    """An array, or else an object a line."""
    blocks, start = source.blocks(), ""
    while not start.strip() and (block := next(blocks, None)):
        start += block
    blocks = chain([start], blocks)
    groups = _whole(source, blocks) if _SPREAD_OVER_LINES.match(start) else _lines(source, blocks)
    text_key = ""
    for records in filter(None, groups):
        if not text_key:
            if len(records) == 1:
                records = _unwrapped(records[0], source.reading.text_key or "text")
            text_key = source.reading.text_key or _text_key(records[:SAMPLE_ROWS], source.name)
        yield from grouped(_document(source, number, record, text_key) for number, record in records)


def _lines(source: Input, blocks: Iterable[str]) -> Iterator[list[Record]]:
    number = 0
    for lines in lines_of(blocks):
        records = []
        for line in lines:
            number += 1
            if not line or line.isspace():
                continue
            try:
                record = _decode(line.removeprefix("\ufeff"))  # Joined files keep their byte-order marks.
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{source.name}:{number}: this line is not one whole JSON object ({_cause(error)})."
                ) from None
            records.append((number, record))
        yield records


def _whole(source: Input, blocks: Iterable[str]) -> Iterator[list[Record]]:
    parts, size = [], 0
    for block in blocks:
        parts.append(block)
        size += len(block)
        source.check_size(size)
    try:
        value = _decode("".join(parts))
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise InputError(f"{source.name}:{line}: this is not valid JSON ({_cause(error)}).") from None
    items = value if isinstance(value, list) else [value]
    key = source.reading.text_key or "text"
    yield list(enumerate(({key: item} if isinstance(item, str | None) else item for item in items), 1))


def _cause(error: Exception) -> str:
    return f"{error.msg}: column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too large"


def _unwrapped(only: Record, text_key: str) -> list[Record]:
    """The records within `{"articles": [...]}`, or within the columns that pandas writes."""
    value = only[1]
    if not isinstance(value, dict) or any(
        isinstance(member, str | None)
        for key, member in value.items()
        if plain_name(key) == plain_name(text_key)
    ):
        return [only]
    if value and all(isinstance(column, dict) for column in value.values()):
        rows = dict.fromkeys(chain.from_iterable(value.values()))
        records = ({key: column.get(row) for key, column in value.items()} for row in rows)
        return list(enumerate(records, 1))
    lists = [
        items for items in value.values() if isinstance(items, list) and items and isinstance(items[0], dict)
    ]
    has_prose = any(count_words(member) >= LONG for member in value.values())
    return list(enumerate(lists[0], 1)) if len(lists) == 1 and not has_prose else [only]


def _text_key(records: Sequence[Record], name: str) -> str:
    objects = [record for _, record in records if isinstance(record, dict)]
    keys = list(dict.fromkeys(chain.from_iterable(objects)))[:1000]
    if not keys or "text" in map(plain_name, keys):
        return "text"
    return keys[text_column(keys, [[record.get(key) for key in keys] for record in objects], None, name)]


def _document(source: Input, number: int, record: Any, text_key: str) -> Document:
    id_key = source.reading.id_key
    try:
        if not isinstance(record, dict):
            raise InputError('expected one object a line, such as {"id": 1, "text": "..."}.')
        text = _member(record, text_key, required=True)
        if isinstance(text, float) and math.isnan(text):  # how Python writes a missing value of pandas
            text = None
        if not isinstance(text, str | None):
            raise InputError(f'"{text_key}" must be a string.')
        id = _member(record, id_key or "id", required=id_key is not None)
        if not (id is None or type(id) in (str, int) or (type(id) is float and math.isfinite(id))):
            raise InputError(f'"{id_key or "id"}" must be a string or a number.')
    except InputError as error:
        raise InputError(f"{source.name}:{number}: {error}") from None
    return source.document(text or "", number if id is None else id, number, record)


def _member(record: dict[str, Any], key: str, *, required: bool) -> Any:
    if key in record:
        return record[key]
    for other, value in record.items():
        if other.strip().casefold() == key.casefold():
            return value
    if required:
        raise InputError(f'the key "{key}" is missing. This line has {json.dumps(list(record)[:10])}.')
    return None
