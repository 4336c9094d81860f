"""Which column of a table, or key of a record, holds the text and which the id."""

import re
from collections.abc import Iterable, Sequence
from statistics import fmean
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
    columns = [_cells(rows, number) for number in range(len(names))]
    long = [number for number, cells in enumerate(columns) if _mean(map(count_words, cells)) >= LONG]
    long = long or [number for number, cells in enumerate(columns) if _mean(map(_is_phrase, cells)) >= 0.5]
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


def _is_phrase(cell: object) -> bool:
    """Several words that are not just a name."""
    return isinstance(cell, str) and count_words(cell) > 1 and not cell.istitle()


def _mean(values: Iterable[float]) -> float:
    return fmean(list(values) or [0])
