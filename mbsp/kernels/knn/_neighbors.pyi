from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mbsp.data.strings import Strings
from mbsp.learn.knn.rows import Rows
from mbsp.learn.knn.statistics import Level

class SearchIndex:
    """An instance base, ready to search. Raises ValueError if any index or shape in it is out of range."""

    def __init__(
        self,
        rows: Rows,
        levels: Sequence[Level],
        class_counts: NDArray[np.int64],  # settle ties
        n_columns: int,  # of a query, ignored features included
        n_labels: int,  # of the levels' tables
        threshold: int,  # for MVDM and its kin
        algorithm: int,
        tribl_depth: int,
    ) -> None: ...

class Searcher:
    """The scratch space to answer queries. Each thread needs its own."""

    def __init__(
        self,
        index: SearchIndex,
        # k, decay, alpha, beta, exact-match shortcut, no retry after it, prune, max_visits, tie seed or 0
        voting: tuple[int, int, float, float, bool, bool, float, int, int],
        vectorized: bool = True,  # use AVX2 if the processor has it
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
