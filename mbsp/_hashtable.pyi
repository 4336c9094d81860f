import numpy as np
from numpy.typing import NDArray

def build(keys: NDArray[np.uint64], values: NDArray[np.uint32], n_homes: int) -> NDArray[np.uint64]:
    """Return the slots of a table whose probes start in the first `n_homes`; earlier keys are found sooner."""

def find(
    slots: NDArray[np.uint64], n_homes: int, keys: NDArray[np.uint64], missing: int
) -> NDArray[np.int32]:
    """Return each key's value, or `missing`. The last slot must be free and `n_homes` within the slots."""

def number_pairs(
    left: NDArray[np.int32], right: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Number the distinct pairs by first appearance, with -1 where `left` is negative.

    Returns each row's number and each number's first row.
    """
