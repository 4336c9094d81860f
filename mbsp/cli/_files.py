"""Checks of a command's input files, and its one output."""

import errno
import gzip
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, cast

from mbsp.errors import SettingsError
from mbsp.io.files import TEXT, FileKind, atomic_write, is_gzip
from mbsp.io.inputs import Identity, identity


def check_files(files: Sequence[str], output: str) -> None:
    """Refuse at the start what would otherwise fail, or destroy an input, after long work."""
    for path in (Path(name) for name in files if name != "-"):
        path.stat()
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
    protect_inputs(files, output)


def protect_inputs(files: Sequence[str], output: str) -> None:
    """Refuse an output that is one of the inputs, or the file behind standard input."""
    if output != "-" and Path(output).is_file():
        inputs = {stream_identity(sys.stdin) if name == "-" else identity(name) for name in files or "-"}
        if identity(output) in inputs:
            raise SettingsError(f"{output}: the output would replace an input. Give -o another name.")


def stream_identity(stream: IO[str]) -> Identity | None:
    """The file that the shell has put behind a standard stream."""
    with suppress(OSError, AttributeError):
        return identity(stream.fileno())
    return None


def open_output(stack: ExitStack, output: str, kind: FileKind = TEXT) -> IO[bytes]:
    """Standard output for `-`, or a file that appears when `stack` closes without an error."""
    if output == "-":
        return sys.stdout.buffer
    file = stack.enter_context(atomic_write(output, kind))
    if is_gzip(output):
        return cast(IO[bytes], stack.enter_context(gzip.GzipFile("", "wb", 1, file, mtime=0)))
    return file


def input_size(files: Sequence[str]) -> int | None:
    """The length of the input in bytes, if it can be known."""
    if all(name != "-" and not is_gzip(name) and Path(name).is_file() for name in files):
        return sum(Path(name).stat().st_size for name in files)
    return None
