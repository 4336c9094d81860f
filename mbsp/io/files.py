"""Reading text from files and pipes, and writing files that are never left half done."""

import codecs
import errno
import gzip
import io
import os
import re
import stat
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import chain
from pathlib import Path
from typing import IO, BinaryIO, NamedTuple, cast

from mbsp.errors import InputError, SettingsError

FilePath = str | os.PathLike[str]

READ_SIZE = 1 << 16
HEAD_SIZE = 4096
NO_ROOM = (errno.EFBIG, errno.ENOSPC, errno.EDQUOT)
_STREAMS = {"/dev/stdout": "/dev/fd/1", "/dev/stderr": "/dev/fd/2"}
_DESCRIPTOR = re.compile(r"/(?:dev|proc/self)/fd/(\d{1,9})")


class FileKind(NamedTuple):
    """A kind of file that mbsp writes, known by how it starts."""

    name: str  # as in "this is not an mbsp model"
    start: bytes  # a regular expression

    def fits(self, head: bytes) -> bool:
        """Whether a file that starts with these bytes is of this kind."""
        return re.match(self.start, head.removeprefix(codecs.BOM_UTF8)) is not None


MODEL = FileKind("an mbsp model", rb'(?s).{8}\{"__metadata__":\{"mbsp":"')
TEXT = FileKind("a text file", rb"(?!%PDF-|\{\\rtf)[^\0]*\Z")


def head_of(path: FilePath) -> bytes:
    """The first bytes of a regular file, unpacked if they are compressed."""
    with Path(path).open("rb") as file:
        head = file.read(HEAD_SIZE)
        if head.startswith(b"\x1f\x8b"):
            file.seek(0)
            with suppress(gzip.BadGzipFile, zlib.error, EOFError), gzip.open(file) as unpacked:
                return unpacked.read(HEAD_SIZE)
    return head


def check_output(path: FilePath, kind: FileKind) -> None:
    """Refuse to replace a file of another kind. Call this before long work; writing checks again."""
    if _descriptor(path) is None and Path(path).is_file() and (head := head_of(path)) and not kind.fits(head):
        raise SettingsError(
            f"{path}: this file exists and is not {kind.name}, so mbsp will not replace it. "
            "Give the output another name, or delete the file first."
        )


def _descriptor(path: FilePath) -> int | None:
    found = _DESCRIPTOR.fullmatch(_STREAMS.get(str(path), str(path)))
    return int(found[1]) if found else None


@contextmanager
def atomic_write(path: FilePath, kind: FileKind | None = None) -> Iterator[BinaryIO]:
    """Open `path` for writing. It changes only when the block ends well; devices are written directly.

    Given a `kind`, it replaces only an empty file or one of that kind.
    """
    given = Path(path)
    if kind:
        check_output(given, kind)
    # Opening /dev/stdout anew would lose the shell's place in a file that it is redirected to.
    descriptor = _descriptor(given)
    if descriptor is not None or (given.exists() and not given.is_file()):
        with given.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb") as device:
            yield device
        return
    target = Path(os.path.realpath(given))
    draft = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.tmp")
    try:
        if target.exists():
            target.open("ab").close()  # A rename would replace even a write-protected file.
        with naming_failures(given), draft.open("xb") as file:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename in (draft, str(draft)):
            error.filename = str(given)
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def naming_failures(path: FilePath) -> Iterator[None]:
    """A write that finds no room says nothing of its file. Add the name."""
    try:
        yield
    except OSError as error:
        if error.filename is None and error.errno in NO_ROOM:
            error.filename = str(path)
        raise


def write_all(sink: IO[bytes], data: bytes | bytearray) -> None:
    """Unbuffered output, as under `python -u`, may take only a part at a time."""
    rest = memoryview(data)
    while rest:
        rest = rest[sink.write(rest) :]


def input_name(path: FilePath) -> str:
    """What messages call an input."""
    return "standard input" if str(path) == "-" else str(path)


def is_gzip(path: FilePath) -> bool:
    """Whether a file's name says that it is compressed."""
    return str(path).lower().endswith(".gz")


@contextmanager
def open_binary(path: FilePath) -> Iterator[io.BufferedIOBase]:
    """Open a file, the contents of a `.gz` file, or standard input for `-`."""
    opener = gzip.open if is_gzip(path) else open
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else opener(path, "rb") as file:
            yield cast(io.BufferedIOBase, file)
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path}: this is not a whole gzip file ({error}).") from None


def blocks_of(text: str) -> Iterator[str]:
    """A string in the pieces that a file is read in."""
    return (text[start : start + READ_SIZE] for start in range(0, len(text), READ_SIZE))


def read_bytes(path: FilePath, count_bytes: Callable[[int], None] | None = None) -> Iterator[bytes]:
    """Yield a file's bytes in pieces as they arrive."""
    with open_binary(path) as file:
        read = file.read if file.seekable() else file.read1  # A pipe gives what it has so far.
        while data := read(READ_SIZE):
            if count_bytes:
                count_bytes(len(data))
            yield data


def read_blocks(
    path: FilePath, encoding: str = "utf-8", count_bytes: Callable[[int], None] | None = None
) -> Iterator[str]:
    """Yield a file's text in pieces as they arrive, with line ends as they are and no byte-order mark."""
    return decoded(read_bytes(path, count_bytes), input_name(path), encoding)


def decoded(chunks: Iterable[bytes], name: str, encoding: str) -> Iterator[str]:
    """Yield the text of the input called `name`."""
    try:
        "".encode(encoding)  # Also refuses codecs that are not for text, such as "hex".
        decoder = codecs.getincrementaldecoder(encoding)()
    except LookupError:
        raise SettingsError(f"unknown text encoding {encoding!r}. Try utf-8, cp1252 or utf-16.") from None
    line, position, at_start = 1, 0, True
    for data in chain(filter(None, chunks), [b""]):
        position += len(data)
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError as error:
            place = ""
            if isinstance(error, UnicodeDecodeError):
                line += error.object[: error.start].decode(encoding, "replace").count("\n")
                place = f" at byte {position - len(error.object) + error.start}"
            raise InputError(
                f"{name}:{line}: the text is not valid {encoding}{place}. "
                "Name its encoding with --encoding, such as cp1252 or utf-16."
            ) from None
        if text and at_start:
            text, at_start = text.removeprefix("\ufeff"), False
        if text:
            line += text.count("\n")
            yield text


def read_text(path: FilePath, encoding: str = "utf-8") -> str:
    """A file's whole text, with line ends as they are."""
    return "".join(read_blocks(path, encoding))


def read_lines(path: FilePath, encoding: str = "utf-8") -> Iterator[str]:
    """Yield a file's lines without their ends, which may be LF, CRLF or CR."""
    for lines in lines_of(read_blocks(path, encoding)):
        yield from lines


def lines_of(blocks: Iterable[str]) -> Iterator[list[str]]:
    """Yield the lines that each block completes."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    unfinished: list[str] = []
    for block in blocks:
        *lines, rest = newlines.decode(block).split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished.clear()
            yield lines
        unfinished.append(rest)
    if last := "".join(unfinished) + newlines.decode("", final=True):
        yield [last.removesuffix("\n")]
