"""What the commands that read an annotated corpus share."""

import errno
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from mbsp.corpus.conllu import TAG_COLUMNS
from mbsp.corpus.reading import FORMATS, corpus_files
from mbsp.errors import SettingsError

Command = TypeVar("Command", bound=Callable[..., Any])

OPTIONS = (
    click.option(
        "--format",
        type=click.Choice(FORMATS, case_sensitive=False),
        help="The corpus's format.  [default: recognised]",
    ),
    click.option("--columns", metavar="ROLES", help="Like word,tag,_,entity.  [default: recognised]"),
    click.option(
        "--tag-column",
        type=click.Choice(list(TAG_COLUMNS), case_sensitive=False),
        help="The tags to read from CoNLL-U.  [default: xpos if present]",
    ),
    click.option(
        "--encoding", metavar="NAME", default="utf-8", show_default=True, help="The corpus's encoding."
    ),
)


def corpus_options(command: Command) -> Command:
    """Add the keyword arguments of `read_corpus`."""
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def check_output(output: Path, inputs: Sequence[str]) -> None:
    """Refuse at the start what would otherwise fail, or destroy a corpus, after long work."""
    if output.is_dir() or not output.parent.is_dir():
        code = errno.EISDIR if output.is_dir() else errno.ENOENT
        raise OSError(code, os.strerror(code), str(output))
    files = (file for name in inputs if name != "-" for file in corpus_files(name))
    if output.is_file() and any(output.samefile(file) for file in files):
        raise SettingsError(f"{output}: the model would replace an input. Give -o another name.")
