"""What the formats share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mbsp import _render
from mbsp.batch import Batch
from mbsp.strings import Column, Ints, Strings, code_points

CONTROLS = [chr(code) for code in (*range(32), *range(127, 160), 0x2028, 0x2029)]
AS_IS = _render.Escapes({})


@dataclass(frozen=True)
class Origin:
    """Where a batch lies in the input."""

    offset: int = 0  # characters of its file before the place that its offsets count from
    sentences_before: int = 0
    file: str | None = None


def escapes(also: str = "", named: dict[str, str] | None = None) -> _render.Escapes:
    """Write control characters and those in `also` as character references, such as `&#9;`."""
    references = {character: f"&#{ord(character)};" for character in (*CONTROLS, *also)}
    return _render.Escapes(references | (named or {}))


def choice(codes: NDArray[np.integer] | NDArray[np.bool_], *names: str) -> Column:
    return Column(codes.astype(np.int32), Strings.of(names))


def pick(column: Column, rows: Ints) -> Column:
    """Like `take`, but row -1 gives code -1, which is written as missing."""
    return Column(np.append(column.codes, np.int32(-1))[rows], column.names)


def lengths(column: Column) -> Ints:
    return np.append(np.diff(column.names.offsets), np.int32(0))[column.codes]


def is_among(column: Column, *names: str) -> NDArray[np.bool_]:
    return np.isin(column.names.hashes, Strings.of(names).hashes)[column.codes]


def joined(bounds: Ints, fields: list[_render.Field], separator: str = "") -> Column:
    """One string for each group of rows. The fields must write no line end."""
    text = _render.render([_render.Section(bounds, fields, separator=separator, closing="\n")])
    chars = code_points(text.decode())
    ends = np.flatnonzero(chars == ord("\n")).astype(np.int32)
    return Column.of_spans(chars, np.append(np.int32(0), ends + 1)[:-1], ends)


def joined_by_owner(owners: Ints, count: int, fields: list[_render.Field], separator: str) -> Column:
    """One string for each of `count` owners, from rows that are sorted by owner."""
    return joined(np.searchsorted(owners, np.arange(count + 1)).astype(np.int32), fields, separator)


def each_row(count: int) -> Ints:
    """Bounds that put every row in a group of its own."""
    return np.arange(count + 1, dtype=np.int32)


def at_tokens(batch: Batch, tokens: Ints, rows: Ints) -> Ints:
    """A column with `rows` at `tokens`, and -1 elsewhere."""
    column = np.full(len(batch), -1, dtype=np.int32)
    column[tokens] = rows
    return column
