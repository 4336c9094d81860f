"""Extractors for your own fields, as final stages of the pipeline."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mbsp.extract.documents import FieldSpan, Labelled, read_labelled
    from mbsp.extract.records import label_from_records, read_records
    from mbsp.extract.running import class_scores, extract_many, find_spans, is_extractor
    from mbsp.extract.training import train

__all__ = [
    "Labelled",
    "FieldSpan",
    "class_scores",
    "extract_many",
    "find_spans",
    "is_extractor",
    "label_from_records",
    "read_labelled",
    "read_records",
    "train",
]

# Imported on first use, so that loading a model needs only its stages.
_MODULES = {"label_from_records": "records", "read_records": "records", "train": "training"}
_MODULES |= dict.fromkeys(("Labelled", "FieldSpan", "read_labelled"), "documents")
_MODULES |= dict.fromkeys(("class_scores", "extract_many", "find_spans", "is_extractor"), "running")


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
