"""Tables with a document in each row: CSV, TSV, XLSX and Parquet."""

import io
import math
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, count, islice
from typing import Any

from mbsp.errors import InputError
from mbsp.io.readers import Document, Id, Input, grouped
from mbsp.io.readers.columns import LONG, count_words, id_column, text_column
from mbsp.io.readers.office import check_unpacked_size
from mbsp.io.tables import NO_SEPARATOR, SAMPLE_ROWS, Row, plain_name, read_table, title_rows

TITLE_ROWS = 10  # how far down a header may stand
PARQUET_ROWS = 256  # read at a time


def read_csv(source: Input) -> Iterator[list[Document]]:
    """A table with any of the usual separators."""
    blocks = source.blocks()
    start = next(blocks, "")
    # Below a lone header, a comma is part of the text.
    first_line = io.StringIO(start.lstrip(), newline="").readline()
    is_one_column = plain_name(first_line).strip('"') == plain_name(source.reading.text_key or "text")
    _, rows = read_table(chain([start], blocks), source.name, NO_SEPARATOR if is_one_column else None)
    return grouped(_below_header(source, source.name, rows, count(1)))


def read_xlsx(source: Input) -> Iterator[list[Document]]:
    """The visible sheets of a workbook; if some have a column with the text's name, only those."""
    openpyxl = source.library("openpyxl")
    with source.read_as("an Excel workbook"), source.seekable() as file:
        check_unpacked_size(source, file)
        with warnings.catch_warnings(action="ignore"):  # about styles and the like
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        with closing(book):
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            named = [s for s in sheets if _header(source, list(islice(_rows(s), SAMPLE_ROWS))) is not None]
            numbers = count(1)
            for sheet in named or sheets:
                place = f"{source.name}, sheet {sheet.title!r}" if len(sheets) > 1 else source.name
                yield from grouped(_below_header(source, place, _rows(sheet), numbers))


def read_parquet(source: Input) -> Iterator[list[Document]]:
    """A Parquet file, some rows at a time."""
    parquet = source.library("pyarrow.parquet")
    with source.read_as("a Parquet file"), source.seekable() as file:
        table = parquet.ParquetFile(file)
        batches = table.iter_batches(PARQUET_ROWS, use_threads=False)
        cells = (row for batch in batches for row in zip(*map(_values, batch.columns), strict=True))
        rows = (Row(number, list(row)) for number, row in enumerate(cells, 1))
        yield from grouped(_documents(source, source.name, table.schema_arrow.names, rows, count(1)))


def _values(column: Any) -> list[Any]:
    """Times in nanoseconds have no Python type."""
    is_time = str(column.type).startswith(("time", "date"))
    return list((column.cast("string") if is_time else column).to_pylist())


def _rows(sheet: Any) -> Iterator[Row]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Many programs state them wrongly.
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = ["" if value is None else unescape(str(value)) for value in values]
        if any(map(str.strip, cells)):
            yield Row(line, cells)


def _header(source: Input, rows: Sequence[Row]) -> int | None:
    """The first row that has the name of the text column. Further down, "text" may be a mere value."""
    name, top = plain_name(source.reading.text_key or "text"), title_rows(rows)
    for number, row in enumerate(rows[:TITLE_ROWS]):
        for column, cell in enumerate(row.cells):
            if plain_name(cell[:200]) == name:
                below = (other.cells[column] for other in rows[number:] if column < len(other.cells))
                if number <= top or max(map(count_words, below)) > 1:
                    return number
    return None


def _below_header(
    source: Input, place: str, rows: Iterator[Row], numbers: Iterator[int]
) -> Iterator[Document]:
    first = list(islice(rows, SAMPLE_ROWS))
    if not first:
        return
    found = _header(source, first)
    start = title_rows(first) if found is None else found
    if found is None and _has_title_above_one_column(first):
        start = 1
    header = first[start].stripped().cells
    if found is None and _is_data(header):
        names = [str(number + 1) for number in range(max(len(row.cells) for row in first))]
        body: Iterable[Row] = chain(first, rows)
    else:
        names = [name or str(number + 1) for number, name in enumerate(header)]
        repeated = first[start].cells  # Joined files repeat the header.
        body = (row for row in chain(first[start + 1 :], rows) if row.cells != repeated)
    yield from _documents(source, place, names, iter(body), numbers)


def _has_title_above_one_column(rows: Sequence[Row]) -> bool:
    """Only the empty row below it tells such a title from a header."""
    if len(rows) < 3 or any(len(row.cells) > 1 for row in rows):
        return False
    title, header, first = rows[:3]
    return header.line > title.line + 1 and first.line == header.line + 1 and not _is_data(header.cells)


def _is_data(cells: Sequence[str]) -> bool:
    """Whether a first row is no header. A header may be a survey's question, but it is no statement."""
    has_statement = any(count_words(cell) > 1 and re.search(r"[.!。][\"'”)]*$", cell) for cell in cells)
    has_prose = any(count_words(cell) >= LONG and not cell.endswith(("?", ":")) for cell in cells)
    return has_statement or (has_prose and (len(cells) == 1 or cells[0].isdecimal()))


def _documents(
    source: Input, place: str, names: Sequence[str], rows: Iterator[Row], numbers: Iterator[int]
) -> Iterator[Document]:
    first = list(islice(rows, SAMPLE_ROWS))
    if not first:
        return
    sample = [row.cells for row in first]
    text_at = text_column(names, sample, source.reading.text_key, place)
    id_at = id_column(names, sample, source.reading.id_key, place)
    for (line, cells), number in zip(chain(first, rows), numbers, strict=False):
        if any(map(str.strip, cells[len(names) :])):
            raise InputError(
                f"{place}:{line}: expected {len(names)} cells but found {len(cells)}. "
                "Put quotes around a text that holds the separator."
            )
        text = cells[text_at] if text_at < len(cells) else None
        if not isinstance(text, str | None):
            raise InputError(
                f"{place}: the column {names[text_at]!r} holds no text. Name another with --text-key."
            )
        if text and not text.isspace():
            id = _id(cells[id_at]) if id_at is not None and id_at < len(cells) else None
            yield source.document(
                text, number if id is None else id, line, dict(zip(names, cells, strict=False))
            )


def _id(cell: object) -> Id | None:
    if isinstance(cell, float):  # pandas makes floats of whole numbers when one is missing
        return None if not math.isfinite(cell) else int(cell) if cell.is_integer() else cell
    if cell is None or (isinstance(cell, int) and not isinstance(cell, bool)):
        return cell
    return str(cell).strip() or None
