"""`mbsp train`: annotated sentences in, a model out."""

import sys
from pathlib import Path
from typing import Any

import click

from mbsp.cli._corpus import check_output, corpus_options
from mbsp.pipeline import load
from mbsp.training import mbt
from mbsp.training.cascade import TRAINABLE, train
from mbsp.training.settings import PRESETS, StageSettings, default_text

ENGLISH = "english"


def _print_defaults(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo(default_text(), nl=False)
        context.exit()


@click.command()
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="MODEL", required=True, help="Written once all has gone well.")
@click.option("--stages", metavar="NAMES", multiple=True, help=f"Only these, of {', '.join(TRAINABLE)}.")
@click.option(
    "--base", metavar="MODEL", help=f"Keep this model's other stages; `{ENGLISH}` is the shipped one."
)
@click.option(
    "--given-tags", is_flag=True, help="Later stages learn from the corpus's tags, not the tagger's."
)
@click.option(
    "--settings", metavar="FILE", help="A TOML file of features and learners, laid over the defaults."
)
@click.option("--preset", type=click.Choice(PRESETS), help="classic: exact k-NN in the main stages.")
@click.option("-p", "--known-pattern", metavar="PATTERN", help=f"Tag as MBT does, like {mbt.KNOWN_PATTERN}.")
@click.option(
    "-P", "--unknown-pattern", metavar="PATTERN", help=f"For unknown words, like {mbt.UNKNOWN_PATTERN}."
)
@corpus_options
@click.option(
    "--print-defaults", is_flag=True, is_eager=True, expose_value=False, callback=_print_defaults,
    help="Print the default settings and exit.",
)  # fmt: skip
def command(
    corpora: tuple[str, ...],
    output: str,
    stages: tuple[str, ...],
    base: str | None,
    given_tags: bool,
    settings: str | None,
    preset: str | None,
    known_pattern: str | None,
    unknown_pattern: str | None,
    **reading: Any,
) -> None:
    """Train a model with a stage for each layer of annotation.

    A CORPUS is a file or folder of CoNLL-U, CoNLL columns, word/TAG text, MBT's <utt> format, Penn trees
    or mbsp's own output. - is standard input. A .gz file is read as its contents.
    """
    check_output(Path(output), [*corpora, *filter(None, [settings])])
    patterns = {"known_pattern": known_pattern, "unknown_pattern": unknown_pattern}
    tagger = {key: pattern for key, pattern in patterns.items() if pattern is not None}
    model = train(
        corpora,
        stages=",".join(stages) if stages else None,
        settings=StageSettings.read(settings or {}, {"tagger": tagger}),
        preset=preset,
        base=load() if base == ENGLISH and not Path(ENGLISH).is_file() else base,
        given_tags=given_tags,
        progress=lambda kind: _tell(f"training: {kind}"),
        **reading,
    )
    model.save(output)
    words = sum(source["words"] for source in model.card["sources"])
    _tell(f"{output}: {', '.join(model.names)}, from {words:,} words")


def _tell(message: str) -> None:
    if sys.stderr.isatty():
        click.echo(message, err=True)
