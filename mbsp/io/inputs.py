"""The files that a command's arguments stand for."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from mbsp.errors import InputError

Identity = tuple[int, int]


def identity(file: str | Path | int) -> Identity | None:
    """What all the names and descriptors of one file have in common."""
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return None
    return status.st_dev, status.st_ino


def expand(arguments: Sequence[str], output: Identity | None = None) -> list[str]:
    """Put each folder's files in its place, in order of name, without hidden ones and without `output`."""
    paths = []
    for argument in arguments:
        if argument == "-" or not Path(argument).is_dir():
            paths.append(argument)
        elif found := list(_walk(argument, set(), output)):
            paths += found
        else:
            raise InputError(f"{argument}: this folder has no files to parse.")
    return paths


def _walk(folder: str, seen: set[Identity | None], output: Identity | None) -> Iterator[str]:
    """Links are followed, to each folder once. What cannot be read is yielded, so that it is reported."""
    seen.add(identity(folder))
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield folder
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if (found := identity(entry.path)) is None or found != output and entry.is_file():
            yield entry.path
        elif found != output and entry.is_dir() and found not in seen:
            yield from _walk(entry.path, seen, output)
