"""The file of a user's corrected sentences: one JSON object a line."""

import json
import sys
from collections.abc import Iterable, Iterator
from itertools import starmap
from typing import Any

from mbsp.data.corpus import Example, Link
from mbsp.errors import InputError
from mbsp.io.files import FilePath, atomic_write, read_lines

LABEL_LAYERS = ("tag", "lemma", "chunk", "entity")
LINK_LAYERS = ("relation", "attachment", "function")
MOST_LESSONS = 10_000
MOST_WORDS = 1000  # of one lesson

_KEYS = {"words", *LABEL_LAYERS, *LINK_LAYERS}
_MALFORMED = (ValueError, TypeError, KeyError, AttributeError, RecursionError)


def read_lessons(path: FilePath) -> Iterator[Example]:
    """Yield the lessons in a file. Each one's source is "lesson N", counting from 1."""
    lines = ((number, line) for number, line in enumerate(read_lines(path), 1) if line.strip())
    for count, (number, line) in enumerate(lines, 1):
        check_count(count)
        try:
            lesson = _lesson(json.loads(line), count)
        except _MALFORMED as error:
            raise InputError(
                f"{path}:{number}: this is not a lesson as `mbsp teach` writes them ({error})."
            ) from None
        yield lesson


def lessons_of(records: Iterable[Any]) -> list[Example]:
    """The lessons in dictionaries that are like the lines of a file."""
    lessons: list[Example] = []
    for number, record in enumerate(records, 1):
        check_count(number)
        try:
            lessons.append(_lesson(record, number))
        except _MALFORMED as error:
            raise InputError(f"lesson {number} is not as `mbsp teach` writes them ({error}).") from None
    return lessons


def check_count(count: int) -> None:
    """Refuse more lessons than a model takes."""
    if count > MOST_LESSONS:
        raise InputError(f"a model takes {MOST_LESSONS:,} lessons at most. Use `mbsp adapt` for a corpus.")


def write_lessons(path: FilePath, lessons: Iterable[Example]) -> None:
    """Replace the file with these lessons."""
    records = ({"words": lesson.words, **lesson.labels, **lesson.links} for lesson in lessons)
    with atomic_write(path) as file:
        for record in records:
            line = json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"
            file.write(line.encode("utf-8", "backslashreplace"))


def _lesson(record: Any, number: int) -> Example:
    size = len(record["words"])
    if unknown := record.keys() - _KEYS:
        raise ValueError(f"it has the key {min(unknown)!r}")
    if not (0 < size <= MOST_WORDS and all(record["words"])):
        raise ValueError(f"it must have 1 to {MOST_WORDS:,} words, none of them empty")
    labels = {layer: _strings(record, layer, size) for layer in LABEL_LAYERS if layer in record}
    links = {layer: _links(record[layer], size) for layer in LINK_LAYERS if layer in record}
    return Example(_strings(record, "words", size), labels, links, f"lesson {number}")


def _strings(record: Any, key: str, size: int) -> list[str]:
    """Each distinct string is kept once, which halves the memory of a large file."""
    if isinstance(record[key], list) and len(record[key]) == size:
        try:
            return list(map(sys.intern, record[key]))
        except TypeError:
            pass
    raise ValueError(f"{key!r} must hold a string for each word")


def _links(found: Any, size: int) -> list[Link]:
    for head, dependent, kind in found:
        is_typed = type(head) is type(dependent) is int and type(kind) is str
        if not (is_typed and 0 <= head < size and 0 <= dependent < size):
            raise ValueError(f"the link {[head, dependent, kind]} does not join two of its words")
    return list(starmap(Link, found))
