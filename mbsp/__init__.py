"""A memory-based shallow parser for text mining."""

import importlib
from typing import TYPE_CHECKING, Any

from mbsp.errors import InputError, MbspError, ModelError, SettingsError

if TYPE_CHECKING:
    from mbsp.apps.search import Pattern as Pattern
    from mbsp.apps.shortcuts import chunk as chunk
    from mbsp.apps.shortcuts import lemmatize as lemmatize
    from mbsp.apps.shortcuts import tag as tag
    from mbsp.apps.shortcuts import tokenize as tokenize
    from mbsp.classify.estimator import MemoryBasedClassifier as MemoryBasedClassifier
    from mbsp.corpus.reading import read_corpus as read_corpus
    from mbsp.correct.adapting import adapt as adapt
    from mbsp.correct.explaining import explain as explain
    from mbsp.correct.teaching import Teacher as Teacher
    from mbsp.correct.teaching import teach as teach
    from mbsp.doc.document import Doc as Doc
    from mbsp.doc.facts import Fact as Fact
    from mbsp.pandas import to_pandas as to_pandas
    from mbsp.pipeline import Pipeline as Pipeline
    from mbsp.pipeline import Stage as Stage
    from mbsp.pipeline import load as load
    from mbsp.pipeline import parse as parse
    from mbsp.pipeline import parse_many as parse_many
    from mbsp.tags import taginfo as taginfo
    from mbsp.training.cascade import train as train
    from mbsp.training.distill.run import distill as distill
    from mbsp.training.evaluation.run import evaluate as evaluate

# Imported on first use, so that no command waits for libraries that it does not need.
_NAMES = {
    "correct.adapting": "adapt",
    "corpus.reading": "read_corpus",
    "doc.document": "Doc",
    "doc.facts": "Fact",
    "classify.estimator": "MemoryBasedClassifier",
    "training.evaluation.run": "evaluate",
    "correct.explaining": "explain",
    "pandas": "to_pandas",
    "pipeline": "Pipeline Stage load parse parse_many",
    "apps.search": "Pattern",
    "apps.shortcuts": "chunk lemmatize tag tokenize",
    "tags": "taginfo",
    "correct.teaching": "Teacher teach",
    "training.cascade": "train",
    "training.distill.run": "distill",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}

__all__ = ["InputError", "MbspError", "ModelError", "SettingsError"]
__all__ += list(_MODULES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("mbsp")
    if name not in _MODULES:
        raise AttributeError(f"module 'mbsp' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"mbsp.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
