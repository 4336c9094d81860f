"""Documents and their spans as JSON Lines, as a table, or as a highlighted page."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from typing import NamedTuple

from mbsp.extract.documents import Labelled
from mbsp.io.escaping import csv_bytes, printable
from mbsp.io.files import FileKind

PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Extracted spans</title>
<style>
body { font: 1rem/1.6 system-ui, sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1rem; border-top: 1px solid #ccc; padding-top: 1rem }
p { white-space: pre-wrap; overflow-wrap: anywhere }
mark { background: hsl(var(--hue) 85% 85%); color: black; border-radius: .2em; padding: 0 .15em }
mark::after { content: attr(data-label); font-size: .65em; font-weight: bold; margin-left: .4em }
</style>
"""


def jsonl(documents: Iterable[Labelled], labels: Sequence[str]) -> Iterator[bytes]:
    """A line for each document, with its text and spans."""
    return (f"{json.dumps(document.record())}\n".encode() for document in documents)


def csv(documents: Iterable[Labelled], labels: Sequence[str]) -> Iterator[bytes]:
    """A row for each document, and in each label's cell its different values with `; ` between them."""
    yield csv_bytes([["document" if "id" in labels else "id", *labels]])
    for document in documents:
        values: dict[str, dict[str, str]] = {label: {} for label in labels}
        for span in document.spans or ():
            value = " ".join(span.text.split())
            values[span.label].setdefault(value.casefold(), value)
        cells = [str(document.id), *("; ".join(found.values()) for found in values.values())]
        yield csv_bytes([[_encoded(cell).decode() for cell in cells]])


def html(documents: Iterable[Labelled], labels: Sequence[str]) -> Iterator[bytes]:
    """A page with each document's text, and its spans in a colour for each label."""
    hues = {label: (50 + 360 * number // len(labels)) % 360 for number, label in enumerate(labels)}
    yield PAGE.encode()
    for document in documents:
        title = str(document.id) if document.label is None else f"{document.id}: {document.label}"
        parts, place = [f"<h2>{escape(title)}</h2>\n<p>"], 0
        for span in document.spans or ():
            sure = "" if span.confidence is None else f' title="confidence {span.confidence:.2f}"'
            parts += [
                escape(document.text[place : span.start]),
                f'<mark style="--hue:{hues[span.label]}" data-label="{escape(span.label)}"{sure}>',
                f"{escape(span.text)}</mark>",
            ]
            place = span.end
        yield _encoded(printable("".join([*parts, escape(document.text[place:]), "</p>\n"])))


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")  # JSON can hold half a surrogate pair, and UTF-8 cannot.


class SpanFormat(NamedTuple):
    """How documents and their labels are written, and what kind of file that makes."""

    write: Callable[[Iterable[Labelled], Sequence[str]], Iterator[bytes]]
    kind: FileKind


FORMATS = {
    "jsonl": SpanFormat(
        jsonl, FileKind("a file of documents with spans", rb'\{"id": ("(\\.|[^\\"])*"|[^,]*), "text": ')
    ),
    "csv": SpanFormat(csv, FileKind("a table of extracted fields", rb"(id|document)[,\r]")),
    "html": SpanFormat(
        html, FileKind("a page of extracted spans", rb"(?s)<!DOCTYPE html>.*<title>Extracted spans<")
    ),
}
