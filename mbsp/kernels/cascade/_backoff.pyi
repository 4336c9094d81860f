from typing import Any

import numpy as np
from numpy.typing import NDArray

from mbsp.kernels.cascade._votes import Voter

CLASS_SHIFT: int
LAST_ENTRY: int
COUNT_SHIFT: int
OFFSET_BITS: int
DENSE: int
SOURCE_SHIFT: int

class TrieVoter(Voter):
    """Adds the votes of every node that a query reaches. It trusts the indices, which `Backoff` checks."""

    def __init__(self, trie: Any) -> None: ...
    def reached(self, query: NDArray[np.int32]) -> list[tuple[int, int]]:
        """Each level at which the query finds a node, with that node's source and offset."""
