"""`mbsp evaluate`: how well a model reproduces an annotated corpus."""

import json
from typing import Any

import click

from mbsp.cli._corpus import corpus_options
from mbsp.cli._model import ModelChoice, model_options
from mbsp.training.evaluation.report import report
from mbsp.training.evaluation.run import evaluate


@click.command()
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True)
@model_options
@click.option("--given-tags", is_flag=True, help="Later stages read the corpus's tags, not the tagger's.")
@click.option("--raw", is_flag=True, help="Start from a treebank's text, and score as udeval does.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@corpus_options
def command(
    corpora: tuple[str, ...], model: ModelChoice, given_tags: bool, raw: bool, as_json: bool, **reading: Any
) -> None:
    """Score a model on an annotated corpus, in percent.

    A CORPUS is anything that `mbsp train` reads. Its tokens and sentences are kept, but for --raw.
    """
    scores = evaluate(corpora, model.load(), given_tags=given_tags, raw=raw, **reading)
    click.echo(json.dumps(scores) if as_json else report(scores))
