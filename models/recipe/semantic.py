"""The English model's stages for adverbial functions, senses and roles."""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nltk.corpus import treebank

from mbsp.corpus.trees import example_of
from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus, Example
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.stages import FunctionTagger, RoleLabeler, SenseTagger
from mbsp.stages.dictionary import Dictionary

from . import adverbials, framenet, propbank, semcor

SETTINGS = Path(__file__).parents[1] / "semantic.toml"
GENERATED = 1500


def settings(kind: str) -> LabelerSettings:
    return LabelerSettings.read(tomllib.loads(SETTINGS.read_text(encoding="utf-8"))[kind], kind)


def parsed(corpus: Corpus, stages: Sequence[Any]) -> Batch:
    batch = corpus.batch()
    for stage in stages:
        stage(batch)
    return batch


def treebank_examples(files: Iterable[str]) -> list[Example]:
    return [replace(example_of(tree), source="treebank") for tree in treebank.parsed_sents(list(files))]


def train_functions(ready: Sequence[Any], examples: Iterable[Example]) -> FunctionTagger:
    corpus = Corpus.of([*examples, *adverbials.examples(GENERATED)])
    return FunctionTagger.train(parsed(corpus, ready), corpus, settings("functions"))


def train_senses(ready: Sequence[Any], files: Iterable[Path]) -> SenseTagger:
    corpus, dictionary = Corpus.of(semcor.examples(files)), Dictionary.of(semcor.sense_lists())
    return replace(
        SenseTagger.train(parsed(corpus, ready), corpus, settings("senses"), dictionary), optional=True
    )


def train_roles(ready: Sequence[Any], files: Iterable[str]) -> RoleLabeler:
    corpus, dictionary = Corpus.of(propbank.examples(files)), Dictionary.of(propbank.verb_lists())
    return replace(
        RoleLabeler.train(parsed(corpus, ready), corpus, settings("roles"), dictionary), optional=True
    )


def train_semantic_stages(ready: Sequence[Any]) -> list[Any]:
    """The stages functions, senses and roles, trained on what the `ready` stages make of their corpora."""
    everyday = framenet.examples([*framenet.running_texts(), *framenet.verb_entries()])
    functions = train_functions(ready, treebank_examples(treebank.fileids()) + everyday)
    ready = [*ready, functions]
    return [functions, train_senses(ready, semcor.files()), train_roles(ready, treebank.fileids())]
