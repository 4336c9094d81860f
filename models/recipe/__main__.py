"""Rebuild the English model. See models/english.md."""

import tomllib
from collections.abc import Iterable
from pathlib import Path

import click

from mbsp.data.corpus import Corpus, Example
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.pipeline import Pipeline
from mbsp.stages import STAGES, Lemmatizer, Lexicon, TripleFinder
from mbsp.stages.lemmatizer import commonest_lemmas
from mbsp.training.cascade import train_stages

from .corpus import training_examples
from .semantic import train_semantic_stages
from .wordlists import corrected_lemmas, word_lists

MODELS = Path(__file__).parents[1]


def build(examples: Iterable[Example]) -> Pipeline:
    corpus = Corpus.of(examples)
    tables = tomllib.loads((MODELS / "english.toml").read_text(encoding="utf-8"))
    settings = {kind: LabelerSettings.read(table, kind) for kind, table in tables.items()}
    lemmas = corrected_lemmas(commonest_lemmas(corpus.batch(), corpus))
    ready = [Lexicon.of(word_lists()), Lemmatizer.of(lemmas)]
    stages = list(train_stages(corpus, settings, ready, print, trusting=["chunker"]))
    stages += [*train_semantic_stages(stages), TripleFinder()]
    card = {"name": "english", "card": "english.md", "words": len(corpus.words)}
    return Pipeline(sorted(stages, key=lambda stage: STAGES.index(type(stage))), card)


@click.command()
@click.option(
    "--work", type=click.Path(path_type=Path), default="build/english", help="For the labelled text."
)
@click.option("--labeller", default="en_core_web_trf", help="A spaCy pipeline, by name or path.")
def main(work: Path, labeller: str) -> None:
    """Label NLTK's plain text, train every stage, and write models/english.mbsp."""
    from .label import label

    label(work, labeller)
    build(training_examples(work)).save(MODELS / "english.mbsp")


if __name__ == "__main__":
    main()
