import numpy as np
from numpy.typing import NDArray

from mbsp.data.strings import Strings
from mbsp.kernels.knn._index import SearchIndex

class Searcher:
    """The scratch space to answer queries. Each thread needs its own."""

    def __init__(
        self,
        index: SearchIndex,
        # k, decay, alpha, beta, exact-match shortcut, no retry after it, prune, max_visits, tie seed or 0
        voting: tuple[int, int, float, float, bool, bool, float, int, int],
        remembered: int = 0,  # so many of the latest queries are not searched again
        vectors: int = 2,  # the most that is used if the processor has it: 0 portable, 1 AVX2, 2 AVX-512
    ) -> None: ...
    def classify(
        self,
        values: NDArray[np.int32],  # (queries, columns)
        numbers: NDArray[np.float64] | None = None,  # (queries, columns), read for unseen values
        texts: Strings | None = None,  # queries * columns, read for unseen values
        with_votes: bool = False,
        with_neighbors: bool = False,
        own_classes: NDArray[np.integer] | None = None,  # leave one such instance out of each search
        weights: NDArray[np.float64] | None = None,  # (queries, columns); also leaves it out of the tables
    ) -> tuple[NDArray[np.void], NDArray[np.float64], NDArray[np.int64], NDArray[np.void]]:
        """Return answers (winner, depth, distance, tied, at_leaf), votes, and offsets into neighbours
        (row, shell, count, distance, vote)."""

    def absorb(
        self,
        values: NDArray[np.integer],
        classes: NDArray[np.integer],
        counts: NDArray[np.int32],  # the index's own, in which rows that are not yet stored have 0
        class_counts: NDArray[np.int64],  # the index's own
        repeats: NDArray[np.int32],
    ) -> NDArray[np.bool_]:
        """IB2: classify in order, adding each wrong query's repeats to both counts. Return which were."""
