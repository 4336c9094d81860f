"""What the commands that read documents have in common."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from mbsp.cli._files import open_output
from mbsp.io.documents import Reading
from mbsp.io.files import TEXT, FileKind, write_all
from mbsp.io.kinds import KINDS

output_option = click.option(
    "-o", "--output", metavar="FILE", default="-", help="Write here, once all has gone well."
)


_READING_OPTIONS = (
    click.option(
        "--input-format",
        type=click.Choice(list(KINDS)),
        help="The kind of the inputs.  [default: as each file's name and start say]",
    ),
    click.option("--text-key", metavar="NAME", help="The column or key that holds the text."),
    click.option("--id-key", metavar="NAME", help="The column or key that holds each text's id."),
    click.option("--encoding", metavar="NAME", default="utf-8", help="The input's encoding; UTF-8 if unset."),
    click.option("--tokenized", is_flag=True, help="One sentence a line, with spaces between tokens."),
)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options for reading documents, and pass them to the command as one `reading: Reading`."""

    @wraps(command)
    def with_reading(*arguments: Any, **options: Any) -> None:
        reading = Reading(**{item.name: options.pop(item.name) for item in fields(Reading)})
        command(*arguments, reading=reading, **options)

    for option in reversed(_READING_OPTIONS):
        option(with_reading)
    return with_reading


def write_result(output: str, data: bytes, kind: FileKind = TEXT) -> None:
    """Write a command's whole result, in place of nothing but a file of this kind."""
    with ExitStack() as stack:
        write_all(open_output(stack, output, kind), data)
