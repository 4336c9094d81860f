"""A user's lexicon or term list, as a text editor or a spreadsheet saves it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from mbsp.errors import InputError
from mbsp.io.files import FilePath, input_name, read_lines
from mbsp.io.tables import Dialect, recognise

SEPARATORS = "\t;,"
WORD = re.compile(r"(word|form|token|term|name|entit(y|ie)|phrase|text)s?", re.I)
LABEL = re.compile(r"(tag|pos|type|label|class|categor(y|ie)|concept|kind|group)s?", re.I)
LEMMA = re.compile(r"lemmas?", re.I)
ID = re.compile(r"ids?|identifiers?|codes?|ur[il]s?|cui", re.I)
NAME_OF = re.compile(r"\w+[ _]names?", re.I)  # the heading of a list of terms alone
LONGEST_LINE = 2000
EXPECTED_TERM = (
    "expected a term and its type, like aspirin,DRUG, and perhaps an id after them. "
    "For a list of terms alone, and only for that, name their type with --type."
)

Row = tuple[str, list[str]]  # its place, and its cells


class Term(NamedTuple):
    """An entry of a term list."""

    text: str
    type: str
    id: str = ""


def _read_lines(path: FilePath, encoding: str) -> dict[str, str]:
    """The lines that hold something, by their places."""
    lines = {}
    for number, line in enumerate(read_lines(path, encoding), 1):
        if "\0" in line or len(line) > LONGEST_LINE:
            raise InputError(f"{input_name(path)}:{number}: this is no line of a list. Check --encoding.")
        if line.strip(f" {SEPARATORS}") and not line.startswith("# "):
            lines[f"{input_name(path)}:{number}"] = line
    return lines


def _split(lines: dict[str, str], separators: str) -> list[Row]:
    """The rows below any title."""
    dialect, fit = recognise("\n".join(lines.values()), separators or "\t", rows_vary=True)
    dialect = dialect if fit > 0.5 else Dialect("\t")
    rows = [(place, dialect.cells(line) or [""]) for place, line in lines.items()]
    if len(rows) > 1 and len(rows[0][1]) == 1 < len(rows[1][1]):
        del rows[0]
    return rows


def _below_header(rows: list[Row], order: list[int], path: FilePath) -> list[Row]:
    """With the columns in this order, if a header has given one."""
    if order:
        width = len(rows[0][1])
        rows = [(place, _in_order(cells, order, width)) for place, cells in rows[1:]]
    if not rows:
        raise InputError(f"{input_name(path)}: the list is empty.")
    return rows


def _named_columns(rows: list[Row], second: re.Pattern[str], third: re.Pattern[str]) -> list[int]:
    """Where the first row, if it is a header, has the word, the second column and any third."""
    if not rows:
        return []
    header = rows[0][1]
    if len(header) == 1:
        return [0] if WORD.fullmatch(header[0]) or NAME_OF.fullmatch(header[0]) else []

    def headed(heading: re.Pattern[str], taken: list[int]) -> list[int]:
        """A cell that is the heading, or else one that has it among its words, as "Drug name" has."""
        free = [number for number in range(len(header)) if number not in taken]
        whole = [n for n in free if heading.fullmatch(header[n])]
        return (whole or [n for n in free if any(map(heading.fullmatch, re.split(r"[\W_]", header[n])))])[:1]

    extra = headed(third, [])
    label = headed(second, extra)
    word = headed(WORD, label + extra) or [0] * (label == [1] and not header[1].isupper())
    if not (word and label):
        return []
    # In "brand name,CONCEPT" the second cell is a label like those below it.
    is_used = any(cells[label[0] : label[0] + 1] == [header[label[0]]] for _, cells in rows[1:])
    return [] if is_used else word + label + extra


def _in_order(cells: list[str], order: list[int], width: int) -> list[str]:
    if len(cells) > width:  # Its reader will refuse it.
        return cells + [""]
    return _trimmed([(cells + [""] * width)[number] for number in order])


def _trimmed(cells: list[str]) -> list[str]:
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


def read_lexicon(path: FilePath, encoding: str) -> Iterator[tuple[str, str, str]]:
    """Each (word, tag, lemma) of lines `word, tags[, lemma]`; the lemma may be ""."""
    rows = _split(_read_lines(path, encoding), f"{SEPARATORS} ")
    for place, cells in _below_header(rows, _named_columns(rows, LABEL, LEMMA), path):
        if len(cells) not in (2, 3) or not all(cells):
            raise InputError(
                f"{place}: expected a word, its tags and perhaps its lemma, like: mice,NNS,mouse"
            )
        for tag in cells[1].replace("|", " ").split():
            yield cells[0], tag, "".join(cells[2:])


def read_terms(path: FilePath, encoding: str, kind: str | None) -> list[Term]:
    """The terms of lines `term, type[, id]`; or, given a `kind`, of lines that are a term each.

    Types that differ only in letter case or a final stop are one, spelled as most often.
    """
    lines = _read_lines(path, encoding)
    terms = _terms_of_one_type(lines, kind, path) if kind else _typed_terms(lines, path)
    first, *others = (term.type for term in terms)
    if others and all(map(str.isupper, others)) and not first.isupper() and first.upper() not in others:
        raise InputError(
            f"{input_name(path)}: is {terms[0].text!r}, {first!r} a header? "
            "If so, call the columns term and type. If not, write its type in capitals, like the others."
        )
    counts = Counter(term.type for term in terms)
    usual = {_plain(label): label for label, _ in reversed(counts.most_common())}
    return [term._replace(type=usual[_plain(term.type)]) for term in terms]


def _plain(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")


def _typed_terms(lines: dict[str, str], path: FilePath) -> list[Term]:
    rows = _split(lines, SEPARATORS)
    order = _named_columns(rows, LABEL, ID)
    rows = _below_header(rows, order, path)
    types = {cells[1] for _, cells in rows if len(cells) > 1}
    for place, cells in rows:
        # A type in the third cell shows that the term has a comma and no quotes.
        if not 2 <= len(cells) <= (len(order) or 3) or not all(cells) or types.intersection(cells[2:]):
            raise InputError(f"{place}: {EXPECTED_TERM}")
    terms = [Term(*cells) for _, cells in rows]
    if not order and len({term.id for term in terms if term.id}) < len({t.type for t in terms if t.id}):
        raise InputError(f"{input_name(path)}: which column is which? Give them the header term, type, id.")
    return terms


def _terms_of_one_type(lines: dict[str, str], kind: str, path: FilePath) -> list[Term]:
    """A comma is part of a term, unless a header names a column of ids."""
    rows = _split(lines, SEPARATORS)
    order = _named_columns(rows, ID, LEMMA)[:2]
    width = max(len(order), 1)
    if width == 1:
        rows = _split(lines, "")
        order = _named_columns(rows, LABEL, ID)
    rows = _below_header(rows, order, path)
    for place, cells in rows:
        if len(cells) > width or not all(cells):
            raise InputError(f"{place}: {EXPECTED_TERM}")
    return [Term(cells[0], kind, *cells[1:]) for _, cells in rows]
