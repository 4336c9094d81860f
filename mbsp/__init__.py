"""A memory-based shallow parser for text mining."""

import importlib
from typing import TYPE_CHECKING, Any

from mbsp.errors import InputError, MbspError, ModelError, SettingsError

if TYPE_CHECKING:
    from mbsp.adapting import adapt as adapt
    from mbsp.corpus.reading import read_corpus as read_corpus
    from mbsp.doc import Doc as Doc
    from mbsp.estimators import MemoryBasedClassifier as MemoryBasedClassifier
    from mbsp.evaluation.run import evaluate as evaluate
    from mbsp.explaining import explain as explain
    from mbsp.frames import to_pandas as to_pandas
    from mbsp.pipeline import Pipeline as Pipeline
    from mbsp.pipeline import Stage as Stage
    from mbsp.pipeline import load as load
    from mbsp.pipeline import parse as parse
    from mbsp.pipeline import parse_many as parse_many
    from mbsp.shortcuts import chunk as chunk
    from mbsp.shortcuts import lemmatize as lemmatize
    from mbsp.shortcuts import tag as tag
    from mbsp.shortcuts import tokenize as tokenize
    from mbsp.tags import taginfo as taginfo
    from mbsp.teaching import Teacher as Teacher
    from mbsp.teaching import teach as teach
    from mbsp.training import train as train

# Imported on first use, so that no command waits for libraries that it does not need.
_NAMES = {
    "adapting": "adapt",
    "corpus.reading": "read_corpus",
    "doc": "Doc",
    "estimators": "MemoryBasedClassifier",
    "evaluation.run": "evaluate",
    "explaining": "explain",
    "frames": "to_pandas",
    "pipeline": "Pipeline Stage load parse parse_many",
    "shortcuts": "chunk lemmatize tag tokenize",
    "tags": "taginfo",
    "teaching": "Teacher teach",
    "training": "train",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}

__all__ = ["InputError", "MbspError", "ModelError", "SettingsError"]
__all__ += list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'mbsp' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"mbsp.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
