from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mbsp.data.strings import Column
from mbsp.kernels.io._output import Escapes

class Field:
    """One column of output. A row is `before`, its value and `after`; or `missing` if it is negative."""

def text(
    column: Column, escapes: Escapes, before: str = "", after: str = "", missing: str | None = None
) -> Field:
    """If `missing` is given, it also stands for an empty string."""

def number(
    values: ArrayLike, before: str = "", after: str = "", missing: str | None = None, base: int = 0
) -> Field: ...
def score(values: ArrayLike, before: str = "", after: str = "") -> Field:
    """From 0 to 1, with three decimals."""

def spaces(counts: ArrayLike) -> Field: ...

class Section:
    """Group g is `opening`, rows `bounds[g]:bounds[g + 1]` with `separator` between them, and `closing`."""

    def __init__(
        self,
        bounds: ArrayLike,
        fields: Iterable[Field],
        opening: str = "",
        separator: str = "",
        closing: str = "",
    ) -> None: ...

def render(sections: list[Section]) -> tuple[bytes, NDArray[np.int64]]:
    """The first group of each section, then the second of each, and so on; and the groups' byte bounds."""
