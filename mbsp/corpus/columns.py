"""One token a line: CoNLL columns, MBT's training files, and the same saved from a spreadsheet."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress, islice

import numpy as np

from mbsp.corpus.roles import by_role, is_header, recognised_roles
from mbsp.corpus.sheet import EMPTY_ELEMENT, SPAN_ROLES, Sheet, span_tag
from mbsp.data.corpus import Example
from mbsp.errors import InputError
from mbsp.io.tables import recognise

Splitter = Callable[[str], list[str]]

BREAK = re.compile(r'"?-DOCSTART-|\s*(?:</?(?:utt|s|p|doc|text)(?: \w+=[^<>]*)?>[\s,;]*)+$', re.I)
QUOTED = re.compile(r'"(?:[^"]|"")+"')
COMMENT = ["#"]
SAMPLE_LINES = 2000
TITLE_LINES = 6  # how far down a header may stand


def split_spaces(line: str) -> list[str]:
    # Unlike a space, a no-break space is part of its word.
    return line.split() if line.isascii() else re.findall(r"[^ \t]+", line)


def split_tabs(line: str) -> list[str]:
    if not (line := line.rstrip(" \t")):
        return []
    cells = [cell.strip(" ") for cell in line.split("\t")] if " " in line else line.split("\t")
    if '"' in line:
        return [cell[1:-1].replace('""', '"') if QUOTED.fullmatch(cell) else cell for cell in cells]
    return cells


def choose_splitter(lines: Sequence[str]) -> Splitter:
    """By the separator that nearly every line has, or else by spaces."""
    sample = list(islice((line.strip() for line in lines if holds_token(line)), SAMPLE_LINES))
    # Tags like N(soort,ev) hold commas too, but come after a space.
    separators = [
        mark
        for mark in ",;|"
        if 2 * sum(bool(re.match(rf'[^ "{mark}]+ +[^ {mark}]', line)) for line in sample) < len(sample)
    ]
    dialect, fit = recognise("\n".join(sample), "".join(["\t", *separators]), rows_vary=True)
    if fit <= 2 / 3:
        return split_spaces
    return split_tabs if dialect.separator == "\t" else dialect.cells


def holds_token(line: str) -> bool:
    return bool(line.strip(" \t,;")) and not line.startswith("#") and not BREAK.match(line)


@dataclass
class ColumnRoles:
    """What the regular lines of a file look like, to judge the others by."""

    roles: Sequence[str]
    tags: set[str]
    words: set[str]

    def fits(self, cells: Sequence[str]) -> bool:
        named = dict(zip(self.roles, cells, strict=False))
        tag = named.get("tag", "")
        return (
            len(cells) == len(self.roles)
            and all(span_tag(named[role]) is not None for role in SPAN_ROLES if role in named)
            and (tag in self.tags or tag == tag.upper() != "=")
        )

    def mended(self, cells: list[str]) -> list[str] | None:
        """The cells of a line whose word holds spaces, or None if it is ragged."""
        at, extra = self.roles.index("word"), len(cells) - len(self.roles)
        if extra < 1:
            return None
        spans = {at: extra + 1}
        if "lemma" in self.roles and extra % 2 == 0:
            spans = dict.fromkeys((at, self.roles.index("lemma")), extra // 2 + 1)
        rest = iter(cells)
        groups = [list(islice(rest, spans.get(index, 1))) for index in range(len(self.roles))]
        if any(
            part not in self.words and (part in self.tags or (span_tag(part) or "")[:2] in ("O", "B-", "I-"))
            for part in groups[at][1:]
        ):
            return None
        joined = [" ".join(group) for group in groups]
        return joined if self.fits(joined) else None


def read_columns(name: str, lines: Sequence[str], roles: Sequence[str] | None) -> list[Example]:
    split = choose_splitter(lines)
    rows = [[] if line[:1] in '-<"' and BREAK.match(line) else split(line) for line in lines]
    header = _take_header(rows)
    widths = Counter(len(cells) for cells in rows if cells and cells[0][:1] != "#")
    if not widths:
        return []
    usual = max(widths, key=lambda width: (widths[width], width > 1))
    width = len(roles or header) or usual
    if not roles and (usual == 1 or 2 * widths[usual] < widths.total()):
        first = next(number for number, cells in enumerate(rows, 1) if cells)
        raise InputError(
            f"{name}:{first}: this looks like plain text, but a corpus has labels: CoNLL-U, one token a line "
            "with its labels in columns, word/TAG text, Penn trees or JSON lines."
        )

    odd = [at for at, cells in enumerate(rows) if cells and (len(cells) != width or cells[0] == "#")]
    regular = _gather(name, rows, odd)
    roles = roles or (recognised_roles(regular, header) if regular.rows else ["word"] * width)
    columns = by_role(regular, roles)
    if not odd and "sentence" not in roles:
        return regular.examples(columns)
    layout = ColumnRoles(roles, set(columns.get("tag", ())), set(columns["word"]))

    def checked(number: int, cells: list[str]) -> list[str] | None:
        if cells[0] == "#" and split is split_spaces:
            return cells if layout.fits(cells) else None
        if len(cells) == width:
            return cells
        if cells[0].startswith("#"):
            return None
        if mended := layout.mended(cells if split is split_spaces else split_spaces(" ".join(cells))):
            return mended
        if split is split_tabs and layout.fits(spaced := split_spaces(" ".join(cells))):
            return spaced  # a line that was corrected with the space bar
        raise InputError(
            f"{name}:{number}: expected {width} columns ({', '.join(layout.roles)}) but found {len(cells)}: "
            f"{lines[number - 1].strip()[:80]!r}."
        )

    for at in odd:
        rows[at] = checked(at + 1, rows[at]) or COMMENT
    sheet = _gather(name, rows, [at for at in odd if rows[at] is COMMENT])
    columns = by_role(sheet, roles)
    if "sentence" in columns:
        _split_by_number(sheet, columns["sentence"])
    return sheet.examples(columns)


def _take_header(rows: list[list[str]]) -> list[str]:
    """Blank out the header, its repeats and any title above it, and return it."""
    for index in islice((index for index, cells in enumerate(rows) if cells), TITLE_LINES):
        if is_header(header := rows[index]) and header[0] != "#":
            rows[:] = [[] if at < index or cells == header else cells for at, cells in enumerate(rows)]
            return header
        if (
            index + 1 < len(rows)
            and len(rows[index + 1]) == len(header) > 1
            and not is_header(rows[index + 1])
        ):
            break  # The tokens have begun.
    return []


def _gather(name: str, rows: list[list[str]], skipped: list[int]) -> Sheet:
    """The rows that hold a token. An empty row ends a sentence."""
    empty = np.fromiter(map(len, rows), np.intp, len(rows)) == 0
    kept = ~empty & np.array([EMPTY_ELEMENT not in cells for cells in rows])
    kept[skipped] = False
    bounds = np.unique([0, kept.sum(), *np.cumsum(kept)[empty]])
    return Sheet(
        name, list(compress(rows, kept.tolist())), (np.flatnonzero(kept) + 1).tolist(), bounds.tolist()
    )


def _split_by_number(sheet: Sheet, numbers: Sequence[str]) -> None:
    """A sentence's number may stand on all its rows or only on the first."""
    bounds, current = set(sheet.bounds), ""
    for row, number in enumerate(numbers):
        if number not in ("", current):
            bounds.add(row)
            current = number
    sheet.bounds = sorted(bounds)
