import numpy as np
from numpy.typing import NDArray

RARE: int
OUTSIDE: int

def gather(
    ids: NDArray[np.int32],
    codes: NDArray[np.int32],
    sequence: NDArray[np.int32],  # the sentence of each row of `codes`
    positions: NDArray[np.int32],
    offset: int,
    out: NDArray[np.int32],
) -> None:
    """Write `ids[codes[position + offset]]`, or OUTSIDE past the sentence or for a negative position."""

def lower(chars: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """Lower each code point on its own, so that offsets stay as they are."""

def affixes(
    chars: NDArray[np.uint32], offsets: NDArray[np.int32], size: int, from_end: bool
) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
    """Return the first or last `size` characters of each string."""

def shapes(
    chars: NDArray[np.uint32], offsets: NDArray[np.int32]
) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
    """Return each string's shape: Xx for Mary, XX for NATO, 0000x for 1990s, x-x for half-empty."""
