import numpy as np
from numpy.typing import NDArray

def relevance(
    starts: NDArray[np.int32],  # value v's cells are starts[v]:starts[v + 1]
    labels: NDArray[np.int32],  # per cell, rising within a value
    counts: NDArray[np.int32],  # per cell
    floored: bool,  # whether a gain that rounds below 0 becomes 0
    with_association: bool,  # whether to compute the last two measures, which take values * labels steps
    leave_one_out: bool,
) -> NDArray[np.float64]:
    """Return rows of gain ratio, information gain, split information, chi-square and shared variance.

    There is one row, or with `leave_one_out` a row per cell, computed with that cell's count lowered by 1.
    """
