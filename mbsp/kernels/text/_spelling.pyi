from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

FEATURES: list[str]

def respelled(
    chars: NDArray[np.uint32], offsets: NDArray[np.int32], steps: Sequence[str]
) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
    """Apply these steps to each string: lower, shape, prefixN or suffixN.

    A shape is Xx for Mary, XX for NATO, 0000x for 1990s and x-x for half-empty.
    """
