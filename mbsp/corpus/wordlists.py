"""A user's lexicon or term list, as a text editor or a spreadsheet saves it."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from mbsp.errors import InputError
from mbsp.io.files import FilePath, input_name, read_lines

SEPARATORS = "\t;,"
HEADINGS = (
    re.compile(r"(word|form|token|term|name|entity|phrase|text)s?", re.I),
    re.compile(r"(tag|pos|type|label|class|categor(y|ie)|concept|kind)s?", re.I),
    re.compile(r"lemmas?", re.I),
)
LONGEST_LINE = 2000

Row = tuple[str, list[str]]  # its place, and its cells


def read_rows(path: FilePath, encoding: str, separators: str) -> Iterator[Row]:
    """The rows below any title and header. The separator is the first that most lines have."""
    lines = {}
    for number, line in enumerate(read_lines(path, encoding), 1):
        if "\0" in line or len(line) > LONGEST_LINE:
            raise InputError(f"{input_name(path)}:{number}: this is no line of a list. Check --encoding.")
        if line.strip(f" {SEPARATORS}") and not line.startswith("# "):
            lines[f"{input_name(path)}:{number}"] = line
    counts = Counter(mark for line in lines.values() for mark in separators if mark in line.strip(f" {mark}"))
    separator = next((mark for mark in separators if 2 * counts[mark] > len(lines)), "\t")
    rows = [(place, _cells(line, separator)) for place, line in lines.items()]
    if len(rows) > 1 and len(rows[0][1]) == 1 < len(rows[1][1]):
        del rows[0]
    if rows and (order := _named_columns(rows[0][1])):
        width = len(rows[0][1])
        rows = [(place, _in_order(cells, order, width)) for place, cells in rows[1:]]
    if not rows:
        raise InputError(f"{input_name(path)}: the list is empty.")
    return iter(rows)


def _named_columns(header: list[str]) -> list[int]:
    """Where a header has the word, its label and its lemma; or nothing, if this is no header."""
    word, label, lemma = (
        [n for n, cell in enumerate(header) if name.fullmatch(cell)][:1] for name in HEADINGS
    )
    return word + label + lemma if word and (label or len(header) == 1) else []


def _in_order(cells: list[str], order: list[int], width: int) -> list[str]:
    if len(cells) > width:  # Its reader will refuse it.
        return cells + [""]
    return _trimmed([(cells + [""] * width)[number] for number in order])


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line.rstrip()], delimiter=separator, skipinitialspace=True))
    return _trimmed([cell.strip() for cell in cells])


def _trimmed(cells: list[str]) -> list[str]:
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


def read_lexicon(path: FilePath, encoding: str) -> Iterator[tuple[str, str, str]]:
    """Each (word, tag, lemma) of lines `word, tags[, lemma]`; the lemma may be ""."""
    for place, cells in read_rows(path, encoding, f"{SEPARATORS} "):
        if len(cells) not in (2, 3) or not all(cells):
            raise InputError(
                f"{place}: expected a word, its tags and perhaps its lemma, like: mice,NNS,mouse"
            )
        for tag in cells[1].replace("|", " ").split():
            yield cells[0], tag, "".join(cells[2:])


def read_terms(path: FilePath, encoding: str, kind: str | None) -> Iterator[tuple[str, str]]:
    """Each (term, type) of lines `term, type`; or, given a `kind`, of lines that are a term each.

    Types that differ only in letter case or a final stop are one, spelled as most often.
    """
    rows = list(_terms(path, encoding, kind))
    counts = Counter(label for _, label in rows)
    usual = {_plain(label): label for label, _ in reversed(counts.most_common())}
    return ((term, usual[_plain(label)]) for term, label in rows)


def _plain(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")


def _terms(path: FilePath, encoding: str, kind: str | None) -> Iterator[tuple[str, str]]:
    for place, cells in read_rows(path, encoding, "" if kind else SEPARATORS):
        if len(cells) != (1 if kind else 2) or not all(cells):
            raise InputError(
                f"{place}: expected a term and its type, like: aspirin,DRUG. "
                "For a list of terms alone, and only for that, name their type with --type."
            )
        yield cells[0], kind or cells[1]
