"""The options of every command that reads an annotated corpus."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from mbsp.corpus.conllu import TAG_COLUMNS
from mbsp.corpus.reading import FORMATS

Command = TypeVar("Command", bound=Callable[..., Any])

OPTIONS = (
    click.option("--format", type=click.Choice(FORMATS, case_sensitive=False), help="[default: recognised]"),
    click.option("--columns", metavar="ROLES", help="Like word,tag,_,entity.  [default: recognised]"),
    click.option(
        "--tag-column",
        type=click.Choice(list(TAG_COLUMNS), case_sensitive=False),
        help="The tags to read from CoNLL-U.  [default: xpos if present]",
    ),
    click.option("--encoding", metavar="NAME", default="utf-8", show_default=True),
)


def corpus_options(command: Command) -> Command:
    """Add the keyword arguments of `read_corpus`."""
    for option in reversed(OPTIONS):
        command = option(command)
    return command
