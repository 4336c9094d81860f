"""The output formats. Each describes its text as sections of columns, which one kernel writes."""

from collections.abc import Callable

from mbsp import _render
from mbsp.batch import Batch
from mbsp.errors import SettingsError
from mbsp.formats.brackets import brackets
from mbsp.formats.classic import slash, table
from mbsp.formats.conll import conll, conllu
from mbsp.formats.fields import Origin
from mbsp.formats.jsonl import jsonl

__all__ = ["FORMATS", "Origin", "render"]

FORMATS: dict[str, Callable[[Batch, Origin], list[_render.Section]]] = {
    layout.__name__: layout for layout in (slash, table, brackets, conll, conllu, jsonl)
}


def render(batch: Batch, format: str, origin: Origin | None = None) -> bytearray:
    """The batch as UTF-8 text in one of `FORMATS`."""
    if format not in FORMATS:
        raise SettingsError(f"unknown format {format!r}. Choose from {', '.join(FORMATS)}.")
    if not len(batch):
        return bytearray()
    return _render.render(FORMATS[format](batch, origin or Origin()))
