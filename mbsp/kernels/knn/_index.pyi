from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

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
