import numpy as np
from numpy.typing import NDArray

from mbsp.data.strings import Column

def spans_of(
    tags: Column, sentence_bounds: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int32], Column]:
    """The starts, ends and types of the spans of IOB or BIOES tags."""
