"""A memory-based shallow parser for text mining."""

import importlib
from typing import TYPE_CHECKING, Any

from mbsp.errors import InputError, MbspError, ModelError, SettingsError

if TYPE_CHECKING:
    from mbsp.corpus.reading import read_corpus
    from mbsp.doc import Doc
    from mbsp.estimators import MemoryBasedClassifier
    from mbsp.evaluation.run import evaluate
    from mbsp.pipeline import Pipeline, Stage, load, parse, parse_many
    from mbsp.training import train

__all__ = [
    "Doc",
    "InputError",
    "MbspError",
    "MemoryBasedClassifier",
    "ModelError",
    "Pipeline",
    "SettingsError",
    "Stage",
    "evaluate",
    "load",
    "parse",
    "parse_many",
    "read_corpus",
    "train",
]

# Imported on first use, so that no command waits for libraries that it does not need.
_MODULES = {"Doc": "doc", "MemoryBasedClassifier": "estimators"} | dict.fromkeys(
    ("Pipeline", "Stage", "load", "parse", "parse_many"), "pipeline"
)
_MODULES |= {"read_corpus": "corpus.reading", "train": "training", "evaluate": "evaluation.run"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'mbsp' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"mbsp.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
