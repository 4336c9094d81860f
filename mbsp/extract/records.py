"""Training labels from a table that says which values each document has (section 6)."""

import json
import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from mbsp.classify.tabular.spreadsheet import Spreadsheet
from mbsp.errors import InputError
from mbsp.extract.documents import FieldSpan, Labelled
from mbsp.extract.terms import PHRASE_BREAKS
from mbsp.io.documents import Id
from mbsp.io.files import FilePath, input_name, read_text
from mbsp.io.kinds import suffix_of

Record = Mapping[str, Sequence[str]]  # each field's values
Words = tuple[str, ...]

ID_NAMES = ("id", "document", "document id", "doc id", "doc", "file", "file name")
_WORD = re.compile(r"[\w\u0300-\u036f]+(?:(?<=\d)[.:,]\d\w*)*|\S")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\r[^\S\r\n]*\r|\u2029")


def read_records(
    path: FilePath, encoding: str = "utf-8", id_column: str | None = None
) -> dict[str, list[Record]]:
    """The records of each document id, from a CSV, TSV, JSON or JSON Lines file."""
    records: dict[str, list[Record]] = defaultdict(list)
    is_json = suffix_of(str(path)) in (".json", ".jsonl", ".ndjson")
    rows = _json_rows(path, encoding, id_column or "id") if is_json else _sheet_rows(path, encoding)
    for place, row in rows:
        names = {_plain(name): name for name in row}
        key = next(
            (names[name] for name in map(_plain, [id_column] if id_column else ID_NAMES) if name in names),
            None,
        )
        if key is None:
            raise InputError(
                f"{place}: no column {id_column or 'id'!r} says which document this is about. "
                f"Name one of {', '.join(row)} with --id-column."
            )
        if len(ids := _values(row[key], place)) != 1:
            raise InputError(f"{place}: {key!r} must name one document.")
        records[_plain_id(ids[0])].append(
            {name.strip(): _values(row[name], place) for name in row if name != key}
        )
    return dict(records)


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def _plain_id(id: Id) -> str:
    """Tools write the number 12 as 12.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", unicodedata.normalize("NFC", str(id).strip()))


def _sheet_rows(path: FilePath, encoding: str) -> Iterator[tuple[str, dict[str, Any]]]:
    sheet = Spreadsheet.read(path, encoding)
    for line, *cells in zip(sheet.lines, *sheet.columns, strict=True):
        row = defaultdict(list)  # Columns may share a name.
        for name, cell in zip(sheet.names, cells, strict=True):
            row[name].append(cell)
        yield f"{sheet.source}:{line}", row


def _json_rows(path: FilePath, encoding: str, id_name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Objects, one after another or in a list; or one object that holds them by id."""
    name, text, place, rows = input_name(path), read_text(path, encoding), 0, []
    decoder, visible = json.JSONDecoder(strict=False, parse_float=str), re.compile(r"[^\s\ufeff]")
    try:
        while start := visible.search(text, place):
            value, place = decoder.raw_decode(text, start.start())
            rows += value if isinstance(value, list) else [value]
    except json.JSONDecodeError as error:
        raise InputError(f"{name}:{error.lineno}: this is not valid JSON ({error.msg}).") from None
    except (ValueError, RecursionError):
        raise InputError(f"{name}: a value is too large or too deeply nested.") from None
    if len(rows) == 1 and isinstance(rows[0], dict):
        groups = {id: held if isinstance(held, list) else [held] for id, held in rows[0].items()}
        if all(isinstance(row, dict) for group in groups.values() for row in group):
            rows = [{id_name: id, **row} for id, group in groups.items() for row in group or [{}]]
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise InputError(
                f'{name}: record {number} must be an object, such as {{"id": 1, "speaker": "Li"}}.'
            )
        yield f"{name}: record {number}", row


def _values(cell: Any, place: str) -> list[str]:
    items = cell if isinstance(cell, list) else [cell]
    if any(isinstance(item, dict | list) for item in items):
        raise InputError(f"{place}: a field must be a text, a number or a list of those, not {cell!r:.60}.")
    return [text for item in items if item is not None and (text := str(item).strip())]


def label_from_records(
    documents: Iterable[Labelled], records: Mapping[str, Sequence[Record]], *, phrases: bool = False
) -> list[Labelled]:
    """The documents that have a record, with a span wherever they have one of its values.

    With `phrases`, the paper's rule: only in paragraphs that share words with two of a record's fields,
    and the span is the whole phrase around the value.
    """
    documents, labelled = list(documents), []
    for document in documents:
        if key := next((key for key in _keys(document.id) if key in records), None):
            labelled.append(
                Labelled(document.id, document.text, _Text(document.text).spans(records[key], phrases))
            )
    if documents and not labelled:
        raise InputError(
            f"no record has the id of a document. The first document is {documents[0].id!r}, "
            f"and the first record is for {next(iter(records), 'nothing')!r}."
        )
    if labelled and not any(document.spans for document in labelled):
        raise InputError("no value in the records occurs in its document. Write them as the documents do.")
    return labelled


def _keys(id: Id) -> tuple[str, ...]:
    """A text file is also known by its name alone, with or without `.txt`."""
    name = _plain_id(id)
    return (name, PurePath(name).name, PurePath(name).stem) if name.lower().endswith(".txt") else (name,)


def _words(found: Iterable[str]) -> Words:
    return tuple(unicodedata.normalize("NFC", word).casefold().replace("’", "'") for word in found)


class _Text:
    """Values are matched word by word, so that letter case, spacing and line ends do not matter."""

    def __init__(self, text: str) -> None:
        self.text, self.tokens = text, list(_WORD.finditer(text))
        self.words = _words(token[0] for token in self.tokens)
        blanks = [blank.start() for blank in _BLANK_LINE.finditer(text)]
        self.paragraphs = [bisect_right(blanks, token.start()) for token in self.tokens]
        self.places = defaultdict(list)
        for place, word in enumerate(self.words):
            self.places[word].append(place)

    def find(self, value: str) -> list[range]:
        """If the whole value is absent, it is taken as several with `;` or `|` between them."""
        words = _words(_WORD.findall(value))
        if not any(word[0].isalnum() for word in words):  # A dash stands for no value.
            return []
        starts = self.places.get(words[0], ())
        found = [range(at, at + len(words)) for at in starts if self.words[at : at + len(words)] == words]
        parts = re.split("[;|]", value)
        return found if found or len(parts) == 1 else [match for part in parts for match in self.find(part)]

    def relevant(self, record: Record) -> set[int]:
        """The paragraphs that share a word with at least two fields, or with the only one."""
        fields = defaultdict(set)
        for field, values in record.items():
            for word in _words(_WORD.findall(" ".join(values))):
                for place in self.places.get(word, ()) if word[0].isalnum() else ():
                    fields[self.paragraphs[place]].add(field)
        least = min(2, sum(map(bool, record.values())))
        return {paragraph for paragraph, found in fields.items() if len(found) >= least}

    def spans(self, records: Sequence[Record], phrases: bool) -> list[FieldSpan]:
        matches = []
        for record in records:
            relevant = self.relevant(record) if phrases else set(self.paragraphs)
            for field, values in record.items():
                found = (match for value in dict.fromkeys(values) for match in self.find(value))
                matches += [(match, field) for match in found if self.paragraphs[match.start] in relevant]
        taken: set[int] = set()
        kept = []
        for match, field in sorted(matches, key=lambda pair: -len(pair[0])):
            if taken.isdisjoint(match):
                taken.update(match)
                kept.append((match.start, match[-1], field))
        spans = []
        for first, last, field in sorted(kept):
            if phrases:
                first, last = self.phrase_edge(first, -1, taken), self.phrase_edge(last, 1, taken)
            start, end = self.tokens[first].start(), self.tokens[last].end()
            spans.append(FieldSpan(field, start, end, self.text[start:end]))
        return spans

    def phrase_edge(self, place: int, step: int, taken: set[int]) -> int:
        while 0 <= (beyond := place + step) < len(self.words) and beyond not in taken:
            if self.words[beyond] in PHRASE_BREAKS or self.paragraphs[beyond] != self.paragraphs[place]:
                break
            taken.add(place := beyond)
        return place
