"""Users' text stays text, on a terminal and in a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping

FORMULA_STARTS = "=+-@\t\r"
# Tabs and line ends are harmless, but a carriage return on its own would overwrite the line.
_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")
_NUMBER = re.compile(r"[+-]?[\d.,]*\d(?:[eE][+-]?\d+)?%?")


def printable(text: str) -> str:
    """Write the control characters that a terminal would obey as references, such as `&#27;`."""
    return _CONTROL.sub(lambda found: f"&#{ord(found[0])};", text)


def json_line(fields: Mapping[str, object]) -> str:
    """One line of JSON, without a character that a terminal would obey."""
    line = json.dumps(fields, ensure_ascii=False)
    return re.sub(r"[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"


def inert(cell: str) -> str:
    """A printable cell, with an apostrophe in front if a spreadsheet would run it as a formula."""
    risky = cell.lstrip(" ")[:1] in FORMULA_STARTS and len(cell.strip()) > 1 and not _NUMBER.fullmatch(cell)
    return "'" * risky + printable(cell)


def csv_bytes(rows: Iterable[Iterable[object]], separator: str = ",") -> bytes:
    """Rows as CSV that is safe to open in a spreadsheet. None is an empty cell."""
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(
        [inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return buffer.getvalue().encode()
