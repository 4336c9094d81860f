import numpy as np
from numpy.typing import NDArray

def child_keys(parents: NDArray[np.uint64], level: int, values: NDArray[np.int32]) -> NDArray[np.uint64]:
    """Return the keys of the nodes that `values` lead to at `level`; the root's key is 0."""

def add_lifts(
    scores: NDArray[np.float32],
    nodes: NDArray[np.int32],
    offsets: NDArray[np.int32],
    classes: NDArray[np.int32],
    lifts: NDArray[np.float32],
) -> None:
    """Add row `nodes[i]` of a compressed sparse matrix to `scores[i]`, unless it is negative."""
