from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_CLASSES: int
FLOOR: int

class Voter:
    """One thread's access to an instance base."""

    n_features: int
    n_classes: int
    def add_votes(self, values: NDArray[np.int32], scores: NDArray[np.float32]) -> None:
        """Make row i of the scores `carry * scores + bias`, plus the votes for column i of the values."""

class NeighborVoter(Voter):
    def __init__(
        self, memory: Any, carry: float, weight: float, bias: NDArray[np.float32], unseen_share: float
    ) -> None: ...

def rank(
    scores: NDArray[np.float32], rows: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]:
    """Turn these rows into log probabilities, and return their two best classes and the best's probability.

    A row without a serious rival has the best for its second.
    """

def allow_wide_vectors(allowed: bool) -> None:
    """With False, tests reach the portable loops on a processor with AVX-512."""
