"""A user's lexicon or term list, as a text editor or a spreadsheet saves it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from mbsp.errors import InputError
from mbsp.io.files import FilePath, input_name, read_lines
from mbsp.io.tables import Dialect, recognise

SEPARATORS = "\t;,"
WORD = re.compile(r"(word|form|token|term|name|entit(y|ie)|phrase|text)s?", re.I)
LABEL = re.compile(r"(tag|pos|type|label|class|categor(y|ie)|concept|kind|group)s?", re.I)
LEMMA = re.compile(r"lemmas?", re.I)
NAME_OF = re.compile(r"\w+[ _]names?", re.I)  # the heading of a list of terms alone
LONGEST_LINE = 2000

Row = tuple[str, list[str]]  # its place, and its cells


def read_rows(path: FilePath, encoding: str, separators: str) -> Iterator[Row]:
    """The rows below any title and header."""
    lines = {}
    for number, line in enumerate(read_lines(path, encoding), 1):
        if "\0" in line or len(line) > LONGEST_LINE:
            raise InputError(f"{input_name(path)}:{number}: this is no line of a list. Check --encoding.")
        if line.strip(f" {SEPARATORS}") and not line.startswith("# "):
            lines[f"{input_name(path)}:{number}"] = line
    dialect, fit = recognise("\n".join(lines.values()), separators or "\t", rows_vary=True)
    dialect = dialect if fit > 0.5 else Dialect("\t")
    rows = [(place, dialect.cells(line) or [""]) for place, line in lines.items()]
    if len(rows) > 1 and len(rows[0][1]) == 1 < len(rows[1][1]):
        del rows[0]
    if rows and (order := _named_columns(rows)):
        width = len(rows[0][1])
        rows = [(place, _in_order(cells, order, width)) for place, cells in rows[1:]]
    if not rows:
        raise InputError(f"{input_name(path)}: the list is empty.")
    return iter(rows)


def _named_columns(rows: list[Row]) -> list[int]:
    """Where the first row, if it is a header, has the word, its label and its lemma."""
    header = rows[0][1]
    if len(header) == 1:
        return [0] if WORD.fullmatch(header[0]) or NAME_OF.fullmatch(header[0]) else []

    def headed(heading: re.Pattern[str], taken: list[int]) -> list[int]:
        """A cell that is the heading, or else one that has it among its words, as "Drug name" has."""
        free = [number for number in range(len(header)) if number not in taken]
        whole = [n for n in free if heading.fullmatch(header[n])]
        return (whole or [n for n in free if any(map(heading.fullmatch, re.split(r"[\W_]", header[n])))])[:1]

    label = headed(LABEL, [])
    lemma = headed(LEMMA, label)
    word = headed(WORD, label + lemma) or [0] * (label == [1] and not header[1].isupper())
    if not (word and label):
        return []
    # In "brand name,CONCEPT" the second cell is a label like those below it.
    is_used = any(cells[label[0] : label[0] + 1] == [header[label[0]]] for _, cells in rows[1:])
    return [] if is_used else word + label + lemma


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
    first, *others = (label for _, label in rows)
    if others and all(map(str.isupper, others)) and not first.isupper() and first.upper() not in others:
        raise InputError(
            f"{input_name(path)}: is {rows[0][0]!r}, {first!r} a header? "
            "If so, call the columns term and type. If not, write its type in capitals, like the others."
        )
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
