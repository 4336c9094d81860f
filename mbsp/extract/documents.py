"""Documents with spans or a class, and the files that hold them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple, Self

from mbsp.errors import InputError
from mbsp.io.documents import Document, Id, Reading, read_documents
from mbsp.io.files import FilePath, input_name


class FieldSpan(NamedTuple):
    """A labelled stretch of a text. Offsets count code points, and `end` is exclusive."""

    label: str
    start: int
    end: int
    text: str
    confidence: float | None = None


class Labelled(NamedTuple):
    """A document with its spans, its class, or neither."""

    id: Id
    text: str
    spans: list[FieldSpan] | None = None  # None if they are unknown
    label: str | None = None  # the document's class

    @classmethod
    def of(cls, record: Mapping[str, Any], id: Id, place: str = "") -> Self:
        """Check `{"text", "spans": [{"label", "start", "end"}], "label"}`."""
        try:
            record = _plain_keys(record)
            text, spans, label = record.get("text"), record.get("spans"), record.get("label")
            if not isinstance(text, str):
                raise InputError('"text" must be a string')
            if isinstance(label, list) and spans is None:  # as doccano exports spans
                spans, label = label, None
            if "spans" in record and spans is None:
                spans = []
            label = None if label in (None, "") or spans else _label(label)
            return cls(id, text, None if spans is None else _spans(spans, text), label)
        except InputError as error:
            raise InputError(f"{place}document {id!r}: {error}.") from None

    def required_label(self) -> str:
        """Its class, where other documents have one and so it must."""
        if self.label is None:
            raise InputError(f'document {self.id!r} has no "label", unlike others. Give it its class.')
        return self.label

    def record(self) -> dict[str, Any]:
        """The document as its line of JSON has it."""
        record: dict[str, Any] = {"id": self.id, "text": self.text}
        if self.label is not None:
            record["label"] = self.label
        if self.spans is not None:
            record["spans"] = [
                {key: value for key, value in zip(FieldSpan._fields, span, strict=True) if value is not None}
                for span in self.spans
            ]
        return record


def _plain_keys(record: Mapping[str, Any]) -> dict[str, Any]:
    return {str(key).strip().casefold(): value for key, value in record.items()}


def _label(label: Any) -> str:
    name = json.dumps(label) if isinstance(label, int | float) else label
    if not isinstance(name, str) or not name.strip() or not name.strip().isprintable():
        raise InputError(f'a "label" must be a name, not {label!r:.60}')
    return name.strip()


def _offset(value: Any) -> int:
    if isinstance(value, str) and value.strip().isdecimal() and len(value) < 20:
        return int(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or value % 1 != 0:
        raise InputError(f'a span\'s "start" and "end" must be whole numbers, not {value!r:.60}')
    return int(value)


def _span(item: Any, text: str) -> FieldSpan:
    if isinstance(item, FieldSpan):
        item = item._asdict()
    elif isinstance(item, list | tuple) and len(item) == 3:
        item = dict(zip(("start", "end", "label"), item, strict=True))
    if not isinstance(item, Mapping) or not {"label", "start", "end"} <= (item := _plain_keys(item)).keys():
        raise InputError(f'a span needs "label", "start" and "end", but one is {item!r:.80}')
    label, start, end = _label(item["label"]), _offset(item["start"]), _offset(item["end"])
    named = f"the {label} span {start}-{end}"
    if start < 0 or max(start, end) > len(text):
        raise InputError(f"{named} falls outside the text, which has {len(text)} characters")
    if not text[start : max(end, 0)].strip():
        raise InputError(f"{named} is empty")
    if isinstance(item.get("text"), str) and item["text"].split() != text[start:end].split():
        raise InputError(
            f"{named} should be {item['text']!r:.60} but is {text[start:end]!r:.60}. "
            "Offsets count code points, with the end excluded"
        )
    return FieldSpan(label, start, end, text[start:end])


def _spans(items: Any, text: str) -> list[FieldSpan]:
    if not isinstance(items, list | tuple):
        raise InputError('"spans" must be a list')
    spans = sorted((_span(item, text) for item in items), key=lambda span: span[1:3])
    for left, right in pairwise(spans):
        if right.start < left.end:
            raise InputError(
                f"the spans {left.start}-{left.end} ({left.label}) and {right.start}-{right.end} "
                f"({right.label}) overlap. Keep one, or shorten it"
            )
    return spans


def read_texts(paths: FilePath | Iterable[FilePath], reading: Reading) -> Iterator[tuple[Id, Document]]:
    """Each document with its id, which for a whole file is its path."""
    for document in read_documents(paths, reading):
        yield document.file if document.id is None else document.id, document


def read_labelled(
    paths: FilePath | Iterable[FilePath], encoding: str = "utf-8", **reading: Any
) -> list[Labelled]:
    """Read documents with their spans or classes. A bad span is an error that names its document.

    The other keywords are `input_format`, `text_key` and `id_key`, as on the command line.
    """
    return [
        Labelled.of(
            _plain_keys(found.record) | {"text": found.text}, id, f"{input_name(found.file)}:{found.line}: "
        )
        for id, found in read_texts(paths, Reading(encoding=encoding, **reading))
    ]
