import numpy as np
from numpy.typing import NDArray

CLASS_SHIFT: int
MOST_CLASSES: int
LAST_ENTRY: int
COUNT_SHIFT: int
OFFSET_BITS: int
DENSE: int
SOURCE_SHIFT: int
VOTES_PER_NAT: int
FLOOR: int

def child_keys(parents: NDArray[np.uint64], level: int, values: NDArray[np.int32]) -> NDArray[np.uint64]:
    """Return the keys of the nodes that `values` lead to at `level`; the root's key is 0."""

def descend(
    pilots: NDArray[np.uint16],
    slots: NDArray[np.uint64],  # node key -> source and offset of its entries
    entries: NDArray[np.uint32],
    parents: NDArray[np.int32],  # each level's parent level, which is earlier, or -1
    features: NDArray[np.int32],  # each level's row of `values`
    carry: float,
    bias: NDArray[np.float32],  # (n_classes,)
    values: NDArray[np.int32],  # (n_features, n_queries)
    rows: NDArray[np.int32],  # each query's row of `scores`
    scores: NDArray[np.float32],
) -> None:
    """Replace each query's scores by `carry * scores + bias` plus the votes of every node it reaches.

    Indices are trusted: `Backoff` checks them when it is made.
    """

def rank(
    scores: NDArray[np.float32],
    rows: NDArray[np.int32],
    best: NDArray[np.int32],
    second: NDArray[np.int32],
    confidence: NDArray[np.float32],
) -> None:
    """Turn these rows into log probabilities, and note their two best classes and the best's probability.

    A row without a serious rival has `second` equal to `best`.
    """

def add_lifts(
    scores: NDArray[np.float32],
    nodes: NDArray[np.int32],
    offsets: NDArray[np.int32],
    classes: NDArray[np.int32],
    lifts: NDArray[np.float32],
) -> None:
    """Add row `nodes[i]` of a compressed sparse matrix to `scores[i]`, unless it is negative."""
