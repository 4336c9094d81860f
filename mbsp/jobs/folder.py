"""An output for each input, and a journal from which a killed job goes on.

An output grows as a hidden draft and gets its name when it is whole. The journal has a line for each piece
in a draft, written after the piece; and one for each whole output, written before the renaming. What stages
remember of a long text is saved before each piece's line, in one of two files by turns.
"""

import json
import marshal
import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, NamedTuple

import xxhash

from mbsp.data.relay import Memories
from mbsp.errors import InputError, MbspError, SettingsError
from mbsp.io.files import atomic_write, is_gzip, naming_failures
from mbsp.io.inputs import identity
from mbsp.io.outputs import JOURNAL
from mbsp.jobs.pieces import Share, Source
from mbsp.jobs.work import Data, Result, Writing

_DRAFT = ".mbsp-{}.part"


class Entry(NamedTuple):
    """A line of the journal."""

    output: str
    signature: str  # of the input and the settings
    size: int
    pieces: int
    is_whole: bool
    source: str = ""  # the input's path from the folder; this and the digest are not in older journals
    digest: str = ""  # of a whole output, or of the memories after a piece


class FolderOutput:
    """Writes the results of each input to a file of its own."""

    def __init__(
        self, stack: ExitStack, folder: Path, writing: Writing, report: Callable[[InputError], None]
    ) -> None:
        """`stack` closes the files, and frees the folder for another job."""
        self._folder, self._writing, self._report = folder, writing, report
        folder.mkdir(parents=True, exist_ok=True)
        _lock(stack, folder)
        self._stack = stack
        entries = list(_read_journal(folder / JOURNAL))
        self._latest = {entry.output: entry for entry in entries}
        self._whole = {entry.output: entry for entry in entries if entry.is_whole}
        self._planned: dict[str, Entry] = {}
        self._draft: BinaryIO | None = None
        stack.callback(self._close_draft)

    @cached_property
    def _journal(self) -> BinaryIO:
        """Opened only when there is something to record, so that a refused job changes nothing."""
        journal = self._stack.enter_context((self._folder / JOURNAL).open("ab"))
        journal.write(b"\n")  # ends a line that a kill has cut short
        return journal

    def unfinished(self, outputs: dict[str, str], settings: str) -> list[Source]:
        """What is left to do, given each input's output name and all else that decides the output."""
        sources = []
        for path, output in outputs.items():
            entry = Entry(output, _signature(path, output, settings), 0, 0, False, self._source(path))
            self._check_replaceable(path, entry)
            old, memories = self._latest.get(output), None
            if old and old.signature == entry.signature:
                if old.is_whole and _size(self._draft_path(old)) == old.size:
                    self._draft_path(old).replace(self._folder / output)
                if old.is_whole and _size(self._folder / output) == old.size:
                    continue
                if not old.is_whole and _size(self._draft_path(old)) >= old.size:
                    memories = self._saved_memories(old)
                    entry = entry if memories is None else old._replace(source=entry.source)
            self._planned[path] = entry
            sources.append(Source(path, entry.pieces, memories))
        return sources

    def deliver(self, result: Result) -> None:
        """Write the next result."""
        for share, data in zip(result.shares, result.data, strict=True):
            if share.error:
                self._close_draft()
                self._report(share.error)
                continue
            with naming_failures(self._folder / self._planned[share.path].output):
                self._append(share, data, result.memories)

    def finish(self) -> None:
        """Leave only whole outputs, and a line for each."""
        self._journal.close()
        with atomic_write(self._folder / JOURNAL) as file:
            file.writelines(_line(entry) for entry in sorted(self._whole.values()))
        for draft in (*self._folder.glob(_DRAFT.format("*")), *self._folder.glob(f".{JOURNAL}.*.tmp")):
            draft.unlink()

    def _source(self, path: str) -> str:
        try:
            return os.path.relpath(os.path.realpath(path), os.path.realpath(self._folder))
        except ValueError:  # On Windows, no path leads to another drive.
            return _absolute(path)

    def _check_replaceable(self, path: str, entry: Entry) -> None:
        """Only the untouched output of the same input may go."""
        output, old = self._folder / entry.output, self._whole.get(entry.output)
        if not output.is_file() or not _size(output):
            return
        if old is None:
            clash = "this file exists, and no job of this folder wrote it"
        elif old.source not in ("", entry.source):
            clash = f"this is the output of {os.path.normpath(self._folder / old.source)}"
        elif old.size != _size(output) or old.digest not in ("", _digest(output)):
            clash = "this output has been edited"
        else:
            return
        raise SettingsError(
            f"{output}: {clash}, so the output of {path} will not replace it. "
            "Move or delete it, or give -o another folder."
        )

    def _append(self, share: Share, data: Data, memories: Memories | None) -> None:
        entry = self._planned[share.path]
        draft = self._draft = self._draft or self._open_draft(entry)
        draft.write(data)
        if share.is_last:
            draft.write(self._writing.footer(is_empty=not draft.tell()))
        draft.flush()
        entry = self._planned[share.path] = entry._replace(size=draft.tell(), pieces=entry.pieces + 1)
        if not share.is_last:
            self._record(entry._replace(digest=self._save_memories(entry, memories) if memories else ""))
            return
        self._close_draft()
        output = self._folder / entry.output
        try:
            if not output.parent.is_dir():
                output.parent.mkdir(parents=True)
            output.unlink(missing_ok=True)  # so that the journal never vouches for an older one
        except OSError as error:
            self._report(InputError(f"{share.path}: cannot write {output}: {error.strerror}."))
            return
        self._record(entry._replace(pieces=0, is_whole=True, digest=_digest(self._draft_path(entry))))
        self._draft_path(entry).replace(output)

    def _save_memories(self, entry: Entry, memories: Memories) -> str:
        data = marshal.dumps(dict(memories))
        self._memories_path(entry).write_bytes(data)
        return xxhash.xxh3_64_hexdigest(data)

    def _saved_memories(self, entry: Entry) -> Memories | None:
        """None if they are lost, and the input has to be started again."""
        if not entry.digest:
            return {}
        data = self._memories_path(entry).read_bytes() if self._memories_path(entry).is_file() else b""
        return marshal.loads(data) if xxhash.xxh3_64_hexdigest(data) == entry.digest else None

    def _memories_path(self, entry: Entry) -> Path:
        return self._folder / _DRAFT.format(f"memories-{entry.pieces % 2}")

    def _open_draft(self, entry: Entry) -> BinaryIO:
        draft = self._draft_path(entry).open("r+b" if entry.size else "wb")
        if entry.size:
            draft.seek(draft.truncate(entry.size))
        else:
            draft.write(self._writing.header())
        return draft

    def _close_draft(self) -> None:
        draft, self._draft = self._draft, None
        if draft:
            with suppress(OSError):  # Each piece was flushed, and a failure of that has been reported.
                draft.close()

    def _draft_path(self, entry: Entry) -> Path:
        return self._folder / _DRAFT.format(entry.signature)

    def _record(self, entry: Entry) -> None:
        if entry.is_whole:
            self._whole[entry.output] = entry
        self._journal.write(_line(entry))
        self._journal.flush()


def output_names(arguments: Sequence[str], paths: Sequence[str], folder: Path, suffix: str) -> dict[str, str]:
    """Each input's place below the folder that the arguments have in common, with `suffix` added."""
    if "-" in arguments:
        raise SettingsError(f"{folder}: standard input has no name for an output. Give -o a file.")
    if identity(folder) in {identity(argument) for argument in arguments} - {None}:
        raise SettingsError(
            f"{folder}: the next run would read these outputs as inputs. Give -o another folder."
        )
    folders = (argument if Path(argument).is_dir() else Path(argument).parent for argument in arguments)
    root = os.path.commonpath([_absolute(path) for path in folders])
    inputs, owners = set(map(identity, paths)) - {None}, dict[str, str]()
    for path in paths:
        relative = _absolute(path).removeprefix(root).lstrip(os.sep)
        name = (relative[:-3] if is_gzip(relative) else relative) + suffix
        if _absolute(other := owners.setdefault(name, path)) != _absolute(path):
            raise SettingsError(f"{other} and {path} would both be written to {folder / name}. Rename one.")
        if identity(folder / name) in inputs:
            raise SettingsError(
                f"{folder / name}: the output would replace an input. Give -o another folder."
            )
    return {path: name for name, path in owners.items()}


def _absolute(path: str | Path) -> str:
    return os.path.abspath(path)  # noqa: PTH100  (A link keeps its own name.)


def _signature(path: str, output: str, settings: str) -> str:
    version: object = os.urandom(8).hex()  # What comes from a pipe is new each time.
    with suppress(OSError):  # Reading will report it.
        if stat.S_ISREG((status := Path(path).stat()).st_mode):
            version = status.st_size, status.st_mtime_ns
    return xxhash.xxh3_128_hexdigest(json.dumps([_absolute(path), version, output, settings]).encode())


def _digest(path: Path) -> str:
    digest = xxhash.xxh3_64()
    with path.open("rb", buffering=0) as file:
        while data := file.read(1 << 16):
            digest.update(data)
    return digest.hexdigest()


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return -1


def _line(entry: Entry) -> bytes:
    return json.dumps(entry).encode() + b"\n"


def _read_journal(path: Path) -> Iterator[Entry]:
    """A damaged line is skipped, and its work done again."""
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValueError, TypeError):
            entry = Entry(*json.loads(line))
            if list(map(type, entry)) == [str, str, int, int, bool, str, str]:
                yield entry


def _lock(stack: ExitStack, folder: Path) -> None:
    if sys.platform != "win32":
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        stack.callback(os.close, descriptor)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise MbspError(f"{folder}: another mbsp command is writing to this folder.") from None
