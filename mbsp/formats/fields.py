"""What the formats share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mbsp.data.rows import places, spread
from mbsp.data.strings import Column, Ints, Strings, code_points
from mbsp.kernels.io import _render
from mbsp.kernels.io._output import Escapes

CONTROLS = [chr(code) for code in (*range(32), *range(127, 160), 0x2028, 0x2029)]
AS_IS = Escapes({})
CONTROLS_AS_IN_JSON = {character: f"\\u{ord(character):04x}" for character in CONTROLS}
IN_JSON = Escapes(CONTROLS_AS_IN_JSON | {'"': '\\"', "\\": "\\\\"})
# XML allows few control characters, even as references.
MARKUP = Escapes(
    CONTROLS_AS_IN_JSON
    | {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
)


class Passage(NamedTuple):
    """The sentences of a batch that come from one text."""

    sentences: int
    before: int = 0  # sentences before them in their output
    file: str | None = None
    id: str | int | float | None = None
    continued: bool = False  # whether the text began in an earlier batch


@dataclass(frozen=True)
class Origin:
    """Where a batch lies in the input. Without passages, it is all of a nameless text."""

    passages: Sequence[Passage] = ()
    offset: int = 0  # characters of its text before the place that its offsets count from

    @cached_property
    def bounds(self) -> Ints:
        return np.cumsum([0, *(passage.sentences for passage in self.passages)], dtype=np.int32)

    def numbers(self, count: int, before: str = "", after: str = "") -> _render.Field:
        """Each sentence's number in its output, from 1."""
        if not self.passages:
            return _render.number(each_row(count), before, after, base=1)
        firsts = np.array([passage.before for passage in self.passages])
        numbers = spread(firsts - firsts.min(), self.bounds) + places(self.bounds)
        return _render.number(numbers, before, after, base=firsts.min() + 1)

    def column(self, name: Literal["file", "id"], spell: Callable[[Any], str] = str) -> Column | None:
        """Each sentence's file or id, if any has one."""
        values = [getattr(passage, name) for passage in self.passages]
        if values.count(None) == len(values):
            return None
        names = Strings.of(["" if value is None else spell(value) for value in values])
        return Column(spread(each_row(len(values)), self.bounds), names)


def escapes(also: str = "", named: dict[str, str] | None = None) -> Escapes:
    """Write control characters and those in `also` as character references, such as `&#9;`."""
    references = {character: f"&#{ord(character)};" for character in (*CONTROLS, *also)}
    return Escapes(references | (named or {}))


def choice(codes: NDArray[np.integer] | NDArray[np.bool_], *names: str) -> Column:
    return Column(codes.astype(np.int32), Strings.of(names))


def constant(count: int, text: str) -> _render.Field:
    return _render.number(np.full(count, -1, np.int32), missing=text)


def pick(column: Column, rows: Ints) -> Column:
    """Like `take`, but row -1 gives code -1, which is written as missing."""
    return Column(np.append(column.codes, np.int32(-1))[rows], column.names)


def lengths(column: Column) -> Ints:
    return np.append(np.diff(column.names.offsets), np.int32(0))[column.codes]


def joined(bounds: Ints, fields: list[_render.Field], separator: str = "") -> Column:
    """One string for each group of rows. The fields must write no line end."""
    text, _ = _render.render([_render.Section(bounds, fields, separator=separator, closing="\n")])
    chars = code_points(text.decode())
    ends = np.flatnonzero(chars == ord("\n")).astype(np.int32)
    return Column.of_spans(chars, np.append(np.int32(0), ends + 1)[:-1], ends)


def each_row(count: int) -> Ints:
    """Bounds that put every row in a group of its own."""
    return np.arange(count + 1, dtype=np.int32)
