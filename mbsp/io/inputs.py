"""The files that a command's arguments stand for."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from mbsp.errors import InputError
from mbsp.io.files import head_of
from mbsp.io.kinds import other_kind
from mbsp.io.outputs import JOURNAL, UNMISTAKABLE_PARSE

Identity = tuple[int, int]


def identity(file: str | Path | int) -> Identity | None:
    """What all the names and descriptors of one file have in common."""
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return None
    return status.st_dev, status.st_ino


def expand(
    arguments: Sequence[str], output: Identity | None = None, warn: Callable[[str], None] | None = None
) -> list[str]:
    """Put each folder's documents in its place, in order of name.

    Hidden files, `output` and what mbsp has written are left out. So are files whose names say that they
    are no documents, of which `warn` is told.
    """
    paths = []
    for argument in arguments:
        if argument == "-" or not Path(argument).is_dir():
            paths.append(argument)
            continue
        found = list(_walk(argument, set(), {output} - {None}))
        others = [f"{path} ({kind})" for path in found if (kind := other_kind(path))]
        listed = ", ".join(others[:3]) + (f" and {len(others) - 3:,} more" if len(others) > 3 else "")
        if len(others) == len(found):
            raise InputError(
                f"{argument}: this folder has no files to parse{', only ' * bool(others)}{listed}."
            )
        if others and warn:
            warn(f"skipped what is no document: {listed}.")
        paths += [path for path in found if not other_kind(path)]
    return paths


def _walk(folder: str, seen: set[Identity | None], outputs: set[Identity | None]) -> Iterator[str]:
    """Links are followed, to each folder once. What cannot be read is yielded, so that it is reported."""
    seen.add(identity(folder))
    outputs.update(_journalled(Path(folder)))
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield folder
        return
    for entry in entries:
        if entry.name.startswith((".", "~$")):  # Office marks an open file with the latter.
            continue
        if (found := identity(entry.path)) is None:
            yield entry.path
        elif found in outputs or found in seen:
            continue
        elif entry.is_dir():
            yield from _walk(entry.path, seen, outputs)
        elif entry.is_file() and not _is_parse(entry.path):
            yield entry.path


def _journalled(folder: Path) -> Iterator[Identity | None]:
    """The outputs that jobs have written to this folder. Each line of the journal starts with one's name."""
    with suppress(OSError), (folder / JOURNAL).open("rb") as journal:
        for line in journal:
            with suppress(ValueError, TypeError, LookupError):
                yield identity(folder / json.loads(line)[0])


def _is_parse(path: str) -> bool:
    with suppress(OSError):
        return UNMISTAKABLE_PARSE.fits(head_of(path))
    return False
