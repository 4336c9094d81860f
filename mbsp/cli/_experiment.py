"""What `mbsp optimize` and `mbsp compare` share: data that is an instance file, or a corpus for a stage."""

import shlex
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from mbsp.cli._corpus import Command, corpus_options

LAYOUT = {"-F": "timbl_format", "-N": "n_features", "-l": "width", "-T": "target"}
READING = ("format", "columns", "tag_column", "encoding")
OPTIONS = (
    click.option(
        "--seed",
        type=click.IntRange(0),
        metavar="N",
        default=0,
        help="Decides all random choices.  [default: 0]",
    ),
    click.option("--threads", type=click.IntRange(1), metavar="N", help="[default: all cores]"),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
    click.option("-F", LAYOUT["-F"], metavar="FORMAT", help="An instance file's format, as in mbsp timbl."),
    click.option("-N", LAYOUT["-N"], metavar="N", help="The number of features of a Sparse or Binary file."),
    click.option("-l", LAYOUT["-l"], metavar="N", help="The width of a Compact file's fields."),
    click.option("-T", LAYOUT["-T"], metavar="N", help="The field with the class.  [default: the last]"),
    click.option(
        "--stage", metavar="NAME", help="The files are a corpus, to train this stage of the parser."
    ),
    click.option("--base", metavar="MODEL", help="Take the earlier stages from this model, or `english`."),
)


def data_options(command: Command) -> Command:
    command = corpus_options(command)
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def data_arguments(files: tuple[str, ...], stage: str | None, options: dict[str, Any]) -> dict[str, Any]:
    """Replace the options that say how to read the data by the keyword arguments of the Python functions."""
    context = click.get_current_context()
    misplaced = (*READING, "base", "settings") if stage is None else (*LAYOUT.values(), "learner")
    for parameter in context.command.params:
        if parameter.name in misplaced:
            if context.get_parameter_source(parameter.name) != ParameterSource.DEFAULT:
                needs = "a corpus, with --stage" if stage is None else "an instance file, without --stage"
                raise click.UsageError(f"{parameter.opts[0]} applies only to {needs}.")
            del options[parameter.name]
    if stage is None:
        if len(files) > 1:
            raise click.UsageError("Give one instance file, or name the --stage that a corpus is for.")
        flags = ((flag, options.pop(name)) for flag, name in LAYOUT.items())
        options["layout"] = shlex.join(word for pair in flags if pair[1] is not None for word in pair)
        return options

    from mbsp.cli.train import ENGLISH
    from mbsp.pipeline import load

    if options["base"] == ENGLISH and not Path(ENGLISH).is_file():
        options["base"] = load()
    options["reading"] = {name: options.pop(name) for name in READING}
    return options


class ShareBar:
    """Shows the share of the work that is done, on a terminal."""

    def __init__(self) -> None:
        from tqdm import tqdm

        layout = "{percentage:3.0f}%|{bar}| {elapsed}{postfix}"
        self._bar = tqdm(total=1, bar_format=layout, disable=None, leave=False, delay=1, miniters=0)

    def show(self, share: float, note: str = "") -> None:
        self._bar.set_postfix_str(note, refresh=False)
        self._bar.update(share - self._bar.n)

    def close(self) -> None:
        self._bar.close()
