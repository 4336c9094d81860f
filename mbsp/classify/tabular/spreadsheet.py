"""CSV and TSV files as spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np

from mbsp.classify.tabular.columns import Column
from mbsp.classify.tabular.numbers import MISSING, read_number
from mbsp.errors import InputError
from mbsp.io.files import FilePath, input_name, read_text
from mbsp.learn.knn.counts import Doubles

SEPARATORS = "\t;,|"  # of two that fit equally well, the rarer in text comes first
SAMPLE_ROWS = 200
MOSTLY = 0.9  # a column with this share of numbers is meant to be numeric


@dataclass(frozen=True, eq=False)
class Spreadsheet:
    source: str
    separator: str
    names: list[str]
    columns: list[Column]  # of texts
    lines: list[int]  # where each row starts in the file
    decimal: str | None = None  # the decimal mark, if the user gave it

    @classmethod
    def read(
        cls,
        path: FilePath,
        encoding: str = "utf-8",
        has_header: bool = True,
        separator: str | None = None,
        decimal: str | None = None,
    ) -> Self:
        source, text = input_name(path), unicodedata.normalize("NFC", read_text(path, encoding))
        if "\0" in text:
            raise InputError(
                f"{source}: this is not text. Save it as CSV, or name its encoding with --encoding."
            )
        if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
            separator, text = separator or declared[1], text[declared.end() :]
        separator = separator or max(SEPARATORS, key=lambda candidate: _fit(text, candidate))
        rows = _without_title(list(_rows(text, separator, source)), source)
        width = len(rows[0][1])
        names = rows.pop(0)[1] if has_header else [""] * width
        rows = [(line, cells) for line, cells in rows if cells != names]  # Joined files repeat the header.
        if not rows:
            raise InputError(f"{source}: there are no rows below the header.")
        for line, cells in rows:
            if any(cells[width:]) or any(names[len(cells) :]) or (len(cells) < width and not has_header):
                raise InputError(f"{source}:{line}: expected {width} cells but found {len(cells)}.")
            cells[len(cells) :] = [""] * (width - len(cells))
        table = np.array([cells[:width] for _, cells in rows], dtype=object).T
        used = [number for number in range(width) if names[number] or any(table[number])]
        names = [names[number] or f"column {number + 1}" for number in used]
        return cls(source, separator, names, [table[n] for n in used], [line for line, _ in rows], decimal)

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, name: str) -> int | None:
        """The column with this name, in any letter case and with any spacing."""
        found = [number for number, own in enumerate(self.names) if own == name] or [
            number for number, own in enumerate(self.names) if _plain(own) == _plain(name)
        ]
        if len(found) > 1:
            raise InputError(f"{self.source}: {len(found)} columns are named {name!r}. Rename all but one.")
        return found[0] if found else None

    def require(self, name: str) -> int:
        """The column with this name, or else with this number from 1."""
        number = self.find(name)
        if number is None and name.isdecimal() and 0 < int(name) <= len(self.names):
            return int(name) - 1
        if number is None:
            raise InputError(
                f"{self.source}: no column is named {name!r}. There are: {', '.join(self.names)}."
            )
        return number

    @cached_property
    def _readings(self) -> list[dict[str, dict[str, float | None]]]:
        """Per column and decimal mark, the number that each distinct text is."""
        readings = []
        for column in self.columns:
            texts = set(column)
            reading = {
                mark: {text: read_number(text, mark) for text in texts} for mark in self.decimal or "."
            }
            if not self.decimal:
                reading[","] = reading["."] | {t: read_number(t, ",") for t in texts if "," in t or "." in t}
            readings.append(reading)
        return readings

    def _misfits(self, number: int) -> dict[str, int]:
        readings = self._readings[number].items()
        return {mark: sum(value is None for value in reading.values()) for mark, reading in readings}

    @cached_property
    def _evident_marks(self) -> set[str]:
        """The decimal marks that some column cannot be read without."""
        all_misfits = map(self._misfits, range(len(self.columns)))
        return {mark for found in all_misfits for mark in found if not found[mark] and any(found.values())}

    @property
    def decimal_mark(self) -> str:
        """The mark to write numbers with."""
        return self.decimal or ("," if self.separator == ";" and self._evident_marks != {"."} else ".")

    def looks_numeric(self, number: int) -> bool:
        counts, readings = Counter(self.columns[number].tolist()), self._readings[number].values()
        if any(text[0] == "0" and text.isdecimal() for text in counts if len(text) > 1):
            return False  # Leading zeros mark a code, such as a postcode.
        texts = set.intersection(*({t for t, value in found.items() if value is None} for found in readings))
        filled = sum(count for text, count in counts.items() if text.lower() not in MISSING)
        return filled > 0 and filled - sum(counts[text] for text in texts) >= MOSTLY * filled

    def numbers(self, number: int) -> Doubles:
        column, readings, misfits = self.columns[number], self._readings[number], self._misfits(number)
        marks = [mark for mark in misfits if misfits[mark] == min(misfits.values())]
        if misfits[marks[0]]:
            row = next(row for row, text in enumerate(column) if readings[marks[0]][text] is None)
            raise InputError(
                f"{self.source}:{self.lines[row]}: {column[row]!r} is no number, unlike the rest of "
                f"{self.names[number]!r}. Correct or empty the cell, or pass --symbolic for this column."
            )
        options = {
            mark: np.array(list(map(readings[mark].get, column.tolist())), np.float64) for mark in marks
        }
        differing = np.flatnonzero(np.abs(options[marks[0]] - options[marks[-1]]) > 0)
        if not differing.size:
            return options[marks[0]]
        if len(self._evident_marks) == 1:
            return options[min(self._evident_marks)]
        example = column[differing[0]]
        if ("," in example) == (self.separator == ";"):  # the mark that goes with this separator
            return options["," if "," in example else "."]
        raise InputError(
            f"{self.source}:{self.lines[differing[0]]}: {example!r} may be a decimal or a grouped number. "
            "Name the decimal mark with --decimal."
        )


def csv_bytes(rows: Iterable[Sequence[str]], separator: str) -> bytes:
    """A cell that a spreadsheet would run as a formula gets an apostrophe in front."""

    def inert(text: str) -> str:
        risky = text[:1] in ("=", "+", "-", "@") and all(read_number(text, mark) is None for mark in ".,")
        return f"'{text}" if risky else text

    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows([inert(cell) for cell in row] for row in rows)
    return buffer.getvalue().encode()


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def _rows(text: str, separator: str, source: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that are not empty, each with the line on which it starts."""
    # In a TSV file a quote may be a value of its own, so quotes count only if they all enclose cells.
    quoted = separator != "\t" or '"' not in re.sub(r'(?<![^\t\r\n])"(?:[^"\t]|"")*+"(?![^\t\r\n])', "", text)
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        skipinitialspace=separator != " ",
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    line = 1
    try:
        for row in reader:
            cells = list(map(str.strip, row))
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source}:{line}: cannot read this row ({error}). Check its quotes.") from None


def _fit(text: str, separator: str) -> int:
    """How many of the first rows this separator cuts into the same number of cells."""
    widths: Counter[int] = Counter()
    with suppress(InputError):
        for _, cells in islice(_rows(text[: 2**20], separator, ""), SAMPLE_ROWS):
            widths[len(cells)] += len(cells) > 1
    return max(widths.values(), default=0)


def _without_title(rows: list[tuple[int, list[str]]], source: str) -> list[tuple[int, list[str]]]:
    """Drop the first rows while they fill a single cell, or at most half as many as the table has."""
    if not rows:
        raise InputError(f"{source}: the file is empty.")
    filled = [sum(map(bool, cells)) for _, cells in rows[:SAMPLE_ROWS]]
    widest = max(filled)
    if widest < 2:
        raise InputError(
            f"{source}: found a single column. Cells need a comma, semicolon, tab or bar between them; "
            "`mbsp classify` takes another as --separator."
        )
    usual = sorted(filled)[len(filled) // 2]
    return rows[next(number for number, count in enumerate(filled) if count > max(usual // 2, 1)) :]
