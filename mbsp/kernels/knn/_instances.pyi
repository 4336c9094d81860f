from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

class Vocabulary:
    """Numbers each column's values by first appearance. The classes are column `n_features`.

    `read` and `add` change it, so they need it to themselves; the other methods can share it.
    """

    n_features: int

    def __init__(self, n_features: int) -> None: ...
    def extension(self) -> Vocabulary:
        """A vocabulary that has these values and keeps new ones to itself. This one must stay as it is."""

    def values(self, column: int, first: int = 0) -> list[bytes]: ...
    def numbers(self, column: int) -> NDArray[np.float64]:
        """The finite number that each value spells, or NaN."""

    def new_numbers(self, features: NDArray[np.int32]) -> NDArray[np.float64]:
        """The same for a matrix of ids, but 0 for the values that an extension started with."""

    def add(self, column: int, values: Iterable[bytes]) -> int:
        """Number these values too; return how many the column now has."""

    def read(
        self,
        lines: bytes,
        format: int,
        width: int,  # of a Compact field
        target: int,  # the field that holds the class
        ids: NDArray[np.int32],  # (room, n_features + 1), filled with the class last
        trailers: NDArray[np.float64] | None = None,  # (room,), filled with the number that ends each line
    ) -> tuple[int, int, int, int]:
        """Return instances read, lines passed, the last line's problem or 0, and its count of fields."""

    def write(
        self, ids: NDArray[np.int32], format: int, predictions: NDArray[np.int32] | None = None
    ) -> bytes:
        """Spell a line per row: its features, then, given predictions, its class and the prediction."""
