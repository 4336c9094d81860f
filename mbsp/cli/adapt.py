"""`mbsp adapt`: a model and a domain's data in, a new model out."""

from pathlib import Path
from typing import Any

import click

from mbsp.cli._corpus import check_output, corpus_options
from mbsp.correct.adapting import adapt
from mbsp.io import files


@click.command()
@click.argument("corpora", metavar="[CORPUS]...", nargs=-1)
@click.option("-o", "--output", metavar="MODEL", required=True, help="Written once all has gone well.")
@click.option("--model", metavar="PATH", help="The model to start from, instead of the English model.")
@click.option("--lexicon", metavar="FILE", help="Lines of a word, its tags and perhaps its lemma.")
@click.option("--terms", metavar="FILE", help="Lines of a term, its entity type and perhaps an id.")
@click.option("--type", "term_type", metavar="NAME", help="The type of all terms, if the list has none.")
@click.option("--settings", metavar="FILE", help="Features and learners, as for `mbsp train`.")
@corpus_options
def command(corpora: tuple[str, ...], output: str, model: str | None, **options: Any) -> None:
    """Add a domain's annotated sentences, lexicon or terms to a model.

    A CORPUS is anything that `mbsp train` reads. The old model's corpus is not needed.
    """
    inputs = [*corpora, model, *(options[name] for name in ("lexicon", "terms", "settings"))]
    check_output(Path(output), list(filter(None, inputs)))
    files.check_output(output, files.MODEL)
    adapt(model, corpus=corpora or None, **options).save(output)
