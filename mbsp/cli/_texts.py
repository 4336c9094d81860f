"""What the commands that read plain text and write one result have in common."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import click

from mbsp.cli._files import open_output
from mbsp.io.files import write_all

output_option = click.option(
    "-o", "--output", metavar="FILE", default="-", help="Write here, once all has gone well."
)


def text_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option(
            "--encoding", metavar="NAME", default="utf-8", help="The input's encoding; UTF-8 if unset."
        ),
        click.option("--tokenized", is_flag=True, help="One sentence a line, with spaces between tokens."),
        click.option("--model", metavar="PATH", help="A model file, instead of the English model."),
    ):
        command = option(command)
    return command


def write_result(output: str, data: bytes) -> None:
    with ExitStack() as stack:
        write_all(open_output(stack, output), data)
