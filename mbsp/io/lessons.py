"""The file of a user's corrected sentences: one JSON object a line."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from click import get_app_dir

from mbsp.data.corpus import Example, Link
from mbsp.errors import InputError
from mbsp.io.files import FilePath, atomic_write, read_lines

LABEL_LAYERS = ("tag", "lemma", "chunk", "entity")
LINK_LAYERS = ("relation", "attachment", "function")


def lessons_path(model: FilePath | None) -> Path:
    """Beside a model file. The English model's are in the user's own folder, where they outlast upgrades."""
    if model is None:
        return Path(os.environ.get("MBSP_HOME") or get_app_dir("mbsp")) / "english.lessons.jsonl"
    return Path(model).with_name(f"{Path(model).name.removesuffix('.mbsp')}.lessons.jsonl")


def read_lessons(path: FilePath) -> list[Example]:
    """Each one's source is "lesson N", counting from 1."""
    lessons: list[Example] = []
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                lessons.append(_lesson(json.loads(line), f"lesson {len(lessons) + 1}"))
            except (ValueError, TypeError, KeyError, RecursionError) as error:
                raise InputError(
                    f"{path}:{number}: this is not a lesson as `mbsp teach` writes them ({error})."
                ) from None
    return lessons


def write_lessons(path: FilePath, lessons: Iterable[Example]) -> None:
    records = ({"words": lesson.words, **lesson.labels, **lesson.links} for lesson in lessons)
    with atomic_write(path) as file:
        for record in records:
            line = json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"
            file.write(line.encode("utf-8", "backslashreplace"))


def _lesson(record: Any, source: str) -> Example:
    words = record["words"]
    if unknown := record.keys() - {"words", *LABEL_LAYERS, *LINK_LAYERS}:
        raise ValueError(f"it has the key {min(unknown)!r}")
    labels = {layer: record[layer] for layer in LABEL_LAYERS if layer in record}
    for layer, values in {"words": words, **labels}.items():
        if not isinstance(values, list) or list(map(type, values)) != [str] * len(words) or not all(words):
            raise ValueError(f"{layer!r} must hold a string for each word")
    links = {layer: [Link(*link) for link in record[layer]] for layer in LINK_LAYERS if layer in record}
    for link in (link for found in links.values() for link in found):
        if list(map(type, link)) != [int, int, str] or not 0 <= min(link[:2]) <= max(link[:2]) < len(words):
            raise ValueError(f"the link {list(link)} does not join two of its words")
    return Example(words, labels, links, source)
