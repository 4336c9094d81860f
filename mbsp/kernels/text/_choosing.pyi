import numpy as np
from numpy.typing import NDArray

def cheapest(
    starts: NDArray[np.int32],  # of each edit
    ends: NDArray[np.int32],  # rising
    savings: NDArray[np.int32],  # each at least 1
    costs: NDArray[np.float64],
    bounds: NDArray[np.int32],  # each passage's first edit, and the number of edits
    wanted: NDArray[np.int32],  # for each passage
) -> NDArray[np.bool_]:
    """Mark the edits that save what is wanted at the least cost without overlapping, or else save most."""
