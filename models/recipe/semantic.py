"""The English model's stages for adverbial functions, senses and roles."""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus, Example
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.pipeline import Pipeline
from mbsp.stages import FunctionTagger, RoleLabeler, SenseTagger
from mbsp.stages.dictionary import Dictionary

from . import adverbials, framenet, propbank, senses
from .generated import Grammar
from .sentences import read_sentences

MODELS = Path(__file__).parents[1]
GENERATED = 4000
SHARDS_FOR_SENSES = 20


def read_settings(*names: str) -> dict[str, LabelerSettings]:
    """Each stage's, from these files in models/."""
    files = (tomllib.loads((MODELS / name).read_text(encoding="utf-8")) for name in names)
    return {kind: LabelerSettings.read(table, kind) for tables in files for kind, table in tables.items()}


def parsed(corpus: Corpus, stages: Sequence[Any]) -> Batch:
    return Pipeline(stages).run(corpus.batch())


def train_functions(ready: Sequence[Any], examples: Iterable[Example]) -> FunctionTagger:
    corpus = Corpus.of(examples)
    return FunctionTagger.train(parsed(corpus, ready), corpus, read_settings("semantic.toml")["functions"])


def train_senses(ready: Sequence[Any], shards: Sequence[Path]) -> SenseTagger:
    lists, chosen = senses.sense_lists(), shards[:: len(shards) // SHARDS_FOR_SENSES + 1]
    presumed = (senses.presumed(sentence, lists) for path in chosen for sentence in read_sentences(path))
    corpus, settings = Corpus.of([*presumed, *senses.usage_examples()]), read_settings("semantic.toml")
    stage = SenseTagger.train(parsed(corpus, ready), corpus, settings["senses"], Dictionary.of(lists))
    return replace(stage, optional=True)


def train_roles(
    ready: Sequence[Any], rolesets: Sequence[propbank.Roleset], examples: Iterable[Example]
) -> RoleLabeler:
    corpus, dictionary = Corpus.of(examples), Dictionary.of(propbank.verb_lists(rolesets))
    stage = RoleLabeler.train(
        parsed(corpus, ready), corpus, read_settings("semantic.toml")["roles"], dictionary
    )
    return replace(stage, optional=True)


def train_semantic_stages(
    ready: Sequence[Any], shards: Sequence[Path], rolesets: Sequence[propbank.Roleset], grammar: Grammar
) -> list[Any]:
    """The stages functions, senses and roles, trained on what the `ready` stages make of their corpora."""
    propositions = propbank.examples(rolesets, Pipeline(ready).without("chunker", "entities"))
    everyday = framenet.examples([*framenet.running_texts(), *framenet.verb_entries()])
    functions = train_functions(ready, [*propositions, *everyday, *adverbials.examples(grammar, GENERATED)])
    return [functions, train_senses(ready, shards), train_roles([*ready, functions], rolesets, propositions)]
