"""CSV and TSV as spreadsheets save them: which separator and quotes they have, and where the table starts."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from mbsp.errors import InputError

SEPARATORS = "\t;,|"  # of two that fit equally well, the rarer in text comes first
NO_SEPARATOR = "\x1f"  # for a table that is known to have one column
SAMPLE_ROWS = 200
SAMPLE_CHARACTERS = 1 << 20
LONGEST_CELL = 100_000_000

_DECLARATION = re.compile(r'"?sep=(.)"?(?=[\r\n])')
_QUOTED_CELL = {
    mark: re.compile(rf'(?<![^{mark}\r\n])"(?:[^"{mark}]++|"")*+"(?![^{mark}\r\n])')
    for mark in ("\t", NO_SEPARATOR)
}


class Row(NamedTuple):
    """A row that is not empty."""

    line: int  # where it starts in its file
    cells: list[str]

    def stripped(self) -> "Row":
        """The row without white space around its cells."""
        return Row(self.line, [cell.strip() for cell in self.cells])


class Dialect(NamedTuple):
    """How the cells of a file are told apart."""

    separator: str
    quoted: bool = True  # if not, a quote is a character like any other
    padded: bool = False  # whether spaces after a separator belong to no cell

    def rows(self, lines: Iterable[str], name: str = "") -> Iterator[Row]:
        """The rows of lines that have their ends. `name` is the file's, for messages."""
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
        reader = csv.reader(
            lines,
            delimiter=self.separator,
            skipinitialspace=self.padded,
            strict=True,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
        )
        line = 1
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield Row(line, cells)
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{name}:{line}: cannot read this row ({error}). Check its quotes.") from None

    def cells(self, line: str) -> list[str]:
        """The cells of a line that is a row of its own, stripped and without empty ones at the end."""
        cells = line.split(self.separator)
        if '"' in line and line.count('"') % 2 == 0:
            with suppress(InputError):  # Quotes that enclose no cell are text.
                padded = self._replace(padded=self.separator != " ")
                cells = next(padded.rows([line.rstrip()]), Row(0, [])).cells
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        return cells


def recognise(sample: str, separators: str = SEPARATORS, *, rows_vary: bool = False) -> tuple[Dialect, float]:
    """The dialect that cuts most of a text's first rows into the same number of cells, and that share.

    With `rows_vary`, as in a list that people type, each line is a row and any two or more cells will do.
    """
    fits = {}
    for separator in separators:
        dialect = Dialect(separator, padded=_is_padded(sample, separator))
        fit = _share_cut(sample, dialect) if rows_vary else _share_alike(sample, dialect)
        # In a TSV file or a single column, a quote may be text, unless all quotes enclose cells.
        if separator in _QUOTED_CELL and not rows_vary and _has_loose_quotes(sample, separator):
            bare = dialect._replace(quoted=False)
            if (bare_fit := _share_alike(sample, bare)) >= fit:
                dialect, fit = bare, bare_fit
        if rows_vary and fit > 2 / 3:  # A tab counts for more than the commas that tags or terms may hold.
            return dialect, fit
        fits[dialect] = fit
    best = max(fits, key=fits.__getitem__)
    if not fits[best] and "," in separators:  # A single column has quotes around its commas.
        best = next(dialect for dialect in fits if dialect.separator == ",")
    return best, fits[best]


def read_table(
    blocks: Iterable[str], name: str, separator: str | None = None
) -> tuple[Dialect, Iterator[Row]]:
    """The dialect and the rows of a text that arrives in blocks."""
    blocks, sample = iter(blocks), ""
    while len(sample) < SAMPLE_CHARACTERS and (block := next(blocks, None)) is not None:
        sample += block
    if 20 * sample.count("\0") > len(sample):  # Some exports leave a stray one.
        raise InputError(f"{name}: this is not text. Save it as CSV, or name its encoding with --encoding.")
    if declared := _DECLARATION.match(sample):
        separator, sample = separator or declared[1], sample[declared.end() :]
    dialect, _ = recognise(sample[:SAMPLE_CHARACTERS], separator or SEPARATORS)
    return dialect, dialect.rows(_lines(chain([sample], blocks)), name)


def title_rows(rows: Sequence[Row]) -> int:
    """How many of the first rows fill a single cell, or at most half as many as the table below has."""
    filled = [sum(bool(cell.strip()) for cell in row.cells) for row in rows[:SAMPLE_ROWS]]
    usual = sorted(filled)[len(filled) // 2] if filled else 0
    return next((number for number, count in enumerate(filled) if count > max(usual // 2, 1)), 0)


def plain_name(name: str) -> str:
    """A column's name in the form in which it is compared."""
    return re.sub(r"[\s_\ufeff-]+", "", name).casefold()


def column_named(names: Sequence[str], name: str, place: str) -> int | None:
    """The column with this name, in any letter case and with any spacing."""
    found = [number for number, own in enumerate(names) if own == name] or [
        number for number, own in enumerate(names) if plain_name(own) == plain_name(name)
    ]
    if len(found) > 1:
        raise InputError(f"{place}: {len(found)} columns are named {name!r}. Rename all but one.")
    return found[0] if found else None


def required_column(names: Sequence[str], name: str, place: str) -> int:
    """The column with this name, or else with this number from 1."""
    number = column_named(names, name, place)
    if number is None and name.isdecimal() and len(name) < 10 and 0 < int(name) <= len(names):
        return int(name) - 1
    if number is None:
        raise InputError(f"{place}: no column is named {name!r}. There are: {listed(names)}.")
    return number


def listed(names: Sequence[str]) -> str:
    """The names of columns, for a message."""
    return ", ".join(name[:40] for name in names[:50]) + ", ..." * (len(names) > 50)


def _has_loose_quotes(sample: str, separator: str) -> bool:
    endings = ["", '"'] if len(sample) >= SAMPLE_CHARACTERS else [""]  # A sample may end within a cell.
    return all('"' in _QUOTED_CELL[separator].sub("", sample + ending) for ending in endings)


def _is_padded(sample: str, separator: str) -> bool:
    """As when typed by hand: a space follows every separator."""
    if separator == " ":
        return False
    first_lines = sample[:10_000].splitlines()[:SAMPLE_ROWS]
    typed = sum(0 < line.count(separator) == line.count(f"{separator} ") for line in first_lines)
    return typed > 0 and typed == sum(separator in line for line in first_lines)


def _share_alike(sample: str, dialect: Dialect) -> float:
    widths: Counter[int] = Counter()
    rows = dialect.rows(io.StringIO(sample, newline=""))
    try:
        for row in islice(rows, SAMPLE_ROWS):
            widths[len(row.cells)] += 1
    except InputError:
        if len(sample) < SAMPLE_CHARACTERS:  # A sample of a longer text may end within a cell.
            widths[0] = 1 + widths.total()
    return max((count for width, count in widths.items() if width > 1), default=0) / max(widths.total(), 1)


def _share_cut(sample: str, dialect: Dialect) -> float:
    lines = sample[:SAMPLE_CHARACTERS].split("\n")[: 10 * SAMPLE_ROWS]
    return sum(len(dialect.cells(line)) > 1 for line in lines) / len(lines)


def _lines(blocks: Iterable[str]) -> Iterator[str]:
    """Lines with their ends as they are, since a cell may hold some."""
    unfinished: list[str] = []
    for block in blocks:
        unfinished.append(block)
        if "\n" in block or "\r" in block:
            *lines, last = io.StringIO("".join(unfinished), newline="").readlines()
            yield from lines
            unfinished = [last]
    yield from io.StringIO("".join(unfinished), newline="")
