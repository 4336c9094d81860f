"""Which column of a table, or key of a record, holds the text and which the id."""

import re
from collections.abc import Sequence
from typing import Any

from mbsp.errors import InputError
from mbsp.io.tables import column_named, listed, required_column

LONG = 4  # words in the average cell of a column of text
# Chinese and Japanese have no spaces, and about two characters a word.
_WORD = re.compile(r"(?<!\S)[\"'(“‘]?[^\W\d_\u3040-\u9fff]|[\u3040-\u9fff]{1,2}")
_ID_NAME = re.compile(r"(?i:(?:^|[\s_-])(?:id|uid|uuid|identifier)|^(?:doc|pm)id)$|[a-z]I[Dd]$")


def count_words(cell: object) -> int:
    """The words at the start of a cell."""
    return len(_WORD.findall(cell[:1000])) if isinstance(cell, str) else 0


def text_column(names: Sequence[str], rows: Sequence[Sequence[Any]], key: str | None, place: str) -> int:
    """The column that the user named, or the one called text, or the only long one among these first rows."""
    if key:
        return required_column(names, key, place)
    if (number := column_named(names, "text", place)) is not None:
        return number
    lengths = [_usual_words(_cells(rows, number)) for number in range(len(names))]
    for least in (LONG, 2):
        if long := [number for number, length in enumerate(lengths) if length >= least]:
            break
    if len(long) == 1 or len(names) == 1:
        return long[0] if long else 0
    raise InputError(
        f"{place}: it is not clear which column holds the text. Name one with --text-key: {listed(names)}."
    )


def id_column(names: Sequence[str], rows: Sequence[Sequence[Any]], key: str | None, place: str) -> int | None:
    """The column that the user named, or the one called id, or the only one like `doc_id` without repeats."""
    if key:
        return required_column(names, key, place)
    if (number := column_named(names, "id", place)) is not None:
        return number
    found = [
        number
        for number, name in enumerate(names)
        if _ID_NAME.search(name) and len(set(map(str, _cells(rows, number)))) == len(rows)
    ]
    return found[0] if len(found) == 1 else None


def _cells(rows: Sequence[Sequence[Any]], number: int) -> list[Any]:
    return [row[number] for row in rows if number < len(row) and row[number] not in (None, "")]


def _usual_words(cells: Sequence[Any]) -> float:
    return sum(map(count_words, cells)) / max(len(cells), 1)
