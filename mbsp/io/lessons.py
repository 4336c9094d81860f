"""The file of a user's corrected sentences: one JSON object a line."""

import json
from collections.abc import Iterable
from typing import Any

from mbsp.data.corpus import Example, Link
from mbsp.errors import InputError
from mbsp.io.files import FilePath, atomic_write, read_text

LABEL_LAYERS = ("tag", "lemma", "chunk", "entity")
LINK_LAYERS = ("relation", "attachment", "function")
MOST_LESSONS = 10_000
MOST_WORDS = 1000  # of one lesson

_KEYS = {"words", *LABEL_LAYERS, *LINK_LAYERS}
_MALFORMED = (ValueError, TypeError, KeyError, AttributeError, RecursionError)


def read_lessons(path: FilePath) -> list[Example]:
    """The lessons in a file. Each one's source is "lesson N", counting from 1."""
    lessons: list[Example] = []
    for number, line in enumerate(read_text(path).replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if line.strip():
            try:
                lessons.append(_lesson(json.loads(line), len(lessons) + 1))
            except _MALFORMED as error:
                raise InputError(
                    f"{path}:{number}: this is not a lesson as `mbsp teach` writes them ({error})."
                ) from None
            check_count(len(lessons))
    return lessons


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
    words = record["words"]
    if unknown := record.keys() - _KEYS:
        raise ValueError(f"it has the key {min(unknown)!r}")
    size = len(words)
    if not (0 < size <= MOST_WORDS and all(words)):
        raise ValueError(f"it must have 1 to {MOST_WORDS:,} words, none of them empty")
    labels = {layer: record[layer] for layer in LABEL_LAYERS if layer in record}
    for layer, values in (("words", words), *labels.items()):
        if not isinstance(values, list) or len(values) != size or set(map(type, values)) != {str}:
            raise ValueError(f"{layer!r} must hold a string for each word")
    links = {layer: list(map(Link._make, record[layer])) for layer in LINK_LAYERS if layer in record}
    for found in links.values():
        for head, dependent, kind in found:
            is_typed = type(head) is type(dependent) is int and type(kind) is str
            if not (is_typed and 0 <= head < size and 0 <= dependent < size):
                raise ValueError(f"the link {[head, dependent, kind]} does not join two of its words")
    return Example(words, labels, links, f"lesson {number}")
