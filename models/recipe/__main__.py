"""Rebuild the models. See models/english.md and models/classic.md."""

from pathlib import Path

import click

from mbsp.pipeline import Pipeline, load

from . import classic as classic_recipe
from .english import build, label_sources
from .propbank import read_rolesets
from .semantic import MODELS

ENGLISH = MODELS / "english.mbsp"


@click.group()
def main() -> None:
    """Make the models that come with mbsp."""


@main.command()
@click.option("--data", type=click.Path(exists=True, path_type=Path), default="data", help="The sources.")
@click.option("--work", type=click.Path(path_type=Path), default="build/english", help="For labelled text.")
@click.option("--teacher", default="en_core_web_trf", help="The spaCy pipeline that labels the text.")
@click.option("--vectors", default="en_core_web_lg", help="A spaCy pipeline with word vectors.")
def english(data: Path, work: Path, teacher: str, vectors: str) -> None:
    """Label the text, train every stage, and write models/english.mbsp."""
    rolesets = list(read_rolesets(data / "propbank-frames" / "frames.tar.gz"))
    label_sources(data / "english-text", rolesets, teacher, work)
    build(work, vectors, rolesets).save(ENGLISH)


@main.command()
@click.option(
    "--work", type=click.Path(exists=True, path_type=Path), default="build/english", help="Its text."
)
@click.option("--vectors", default="en_core_web_lg", help="A spaCy pipeline with word vectors.")
def classic(work: Path, vectors: str) -> None:
    """Train on the English model's labelled text, and write models/classic.mbsp."""
    corpus = classic_recipe.corpus_of(work, vectors)
    classic_recipe.build(corpus, load(ENGLISH)).save(MODELS / "classic.mbsp")


@main.command()
@click.argument("model", type=click.Path(exists=True, path_type=Path), default=ENGLISH)
def profile(model: Path) -> None:
    """Store the present language profile of mbsp/lang/english in a model, without training it again."""
    old = load(model, lessons=False)
    Pipeline(old.stages, old.card).save(model)


if __name__ == "__main__":
    main()
