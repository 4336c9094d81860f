"""Docs as pandas tables."""

from collections.abc import Iterable
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from mbsp.doc.views import Chunk
from mbsp.errors import SettingsError
from mbsp.support.extras import require

if TYPE_CHECKING:
    from pandas import DataFrame

# A table's columns are attributes of its views.
COLUMNS = {
    "sentences": "text start end",
    "tokens": "text start end tag lemma chunk entity confidence",
    "chunks": "text start end type head anchor function sense confidence",
    "relations": "type verb argument role confidence",
    "entities": "text start end type confidence",
    "triples": "subject verb object negated passive agent antecedent time place",
}
_LINKS = set("head anchor verb argument subject object agent antecedent time place".split())
_TYPES = dict.fromkeys(("doc", "sentence", "start", "end"), "int64")
_TYPES |= {"confidence": "float64", "negated": "boolean", "passive": "boolean"}


@runtime_checkable
class Parsed(Protocol):
    """A Doc."""

    @property
    def sentences(self) -> list[Any]: ...


def to_pandas(docs: Parsed | Iterable[Parsed], table: str = "tokens") -> "DataFrame":
    """A row for each token, chunk, ... of the Docs, after the numbers of its `doc` and `sentence`."""
    if table not in COLUMNS:
        raise SettingsError(f"there is no table {table!r}. Choose from {', '.join(COLUMNS)}.")
    pandas = require("pandas", "pandas")
    readers = {name: attrgetter(name) for name in COLUMNS[table].split()}
    columns: dict[str, list[Any]] = {name: [] for name in ("doc", "sentence", *readers)}
    for number, doc in enumerate([docs] if isinstance(docs, Parsed) else docs):
        rows: list[Any] = []
        for place, sentence in enumerate(doc.sentences):
            found = [sentence] if table == "sentences" else getattr(sentence, table)
            rows += found
            columns["sentence"] += [place] * len(found)
        columns["doc"] += [number] * len(rows)
        for name, read in readers.items():
            columns[name] += map(_text, map(read, rows)) if name in _LINKS else map(read, rows)
    return pandas.DataFrame(
        {name: pandas.Series(values, dtype=_TYPES.get(name, "string")) for name, values in columns.items()}
    )


def _text(view: Any) -> str | None:
    return view and (view.phrase if isinstance(view, Chunk) else view).text
