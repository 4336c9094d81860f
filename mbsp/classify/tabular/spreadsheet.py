"""CSV and TSV files as spreadsheets save them."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mbsp.classify.tabular.columns import Cells
from mbsp.classify.tabular.numbers import MISSING, read_number
from mbsp.errors import InputError
from mbsp.io.files import FilePath, input_name, read_text
from mbsp.io.tables import SAMPLE_ROWS, Row, column_named, read_table, required_column, title_rows
from mbsp.learn.knn.counts import Doubles

MOSTLY = 0.9  # a column with this share of numbers is meant to be numeric


@dataclass(frozen=True, eq=False)
class Spreadsheet:
    source: str
    separator: str
    names: list[str]
    columns: list[Cells]  # of texts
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
        source = input_name(path)
        dialect, found = read_table(
            [unicodedata.normalize("NFC", read_text(path, encoding))], source, separator
        )
        rows = _without_title([row.stripped() for row in found], source)
        width = len(rows[0].cells)
        names = rows.pop(0).cells if has_header else [""] * width
        rows = [row for row in rows if row.cells != names]  # Joined files repeat the header.
        if not rows:
            raise InputError(f"{source}: there are no rows below the header.")
        for line, cells in rows:
            if any(cells[width:]) or any(names[len(cells) :]) or (len(cells) < width and not has_header):
                raise InputError(f"{source}:{line}: expected {width} cells but found {len(cells)}.")
            cells[len(cells) :] = [""] * (width - len(cells))
        table = np.array([cells[:width] for _, cells in rows], dtype=object).T
        used = [number for number in range(width) if names[number] or any(table[number])]
        names = [names[number] or f"column {number + 1}" for number in used]
        return cls(
            source, dialect.separator, names, [table[n] for n in used], [line for line, _ in rows], decimal
        )

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, name: str) -> int | None:
        """The column with this name, in any letter case and with any spacing."""
        return column_named(self.names, name, self.source)

    def require(self, name: str) -> int:
        """The column with this name, or else with this number from 1."""
        return required_column(self.names, name, self.source)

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


def _without_title(rows: list[Row], source: str) -> list[Row]:
    if not rows:
        raise InputError(f"{source}: the file is empty.")
    if max(sum(map(bool, row.cells)) for row in rows[:SAMPLE_ROWS]) < 2:
        raise InputError(
            f"{source}: found a single column. Cells need a comma, semicolon, tab or bar between them; "
            "`mbsp classify` takes another as --separator."
        )
    return rows[title_rows(rows) :]
