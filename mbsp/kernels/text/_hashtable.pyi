import numpy as np
from numpy.typing import NDArray

def build(
    keys: NDArray[np.uint64], values: NDArray[np.uint32], n_slots: int
) -> tuple[NDArray[np.uint16], NDArray[np.uint64]] | None:
    """Return the pilots and slots for distinct, sorted keys; or None if they need more slots."""

def find(
    pilots: NDArray[np.uint16], slots: NDArray[np.uint64], keys: NDArray[np.uint64], missing: int
) -> NDArray[np.int32]:
    """Return each key's value, or `missing`. Neither `pilots` nor `slots` may be empty."""

def number_pairs(
    left: NDArray[np.int32], right: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Number the distinct pairs by first appearance, with -1 where `left` is negative.

    Returns each row's number and each number's first row.
    """

def largest_of(words: NDArray[np.uint32], even_mask: int, odd_mask: int) -> int:
    """The largest word, once those at even and at odd places are masked. It makes no copy."""
