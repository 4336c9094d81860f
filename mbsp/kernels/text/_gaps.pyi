from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mbsp.kernels.text._deciding import Decider
from mbsp.kernels.text._multiwords import Expander
from mbsp.kernels.text._splitter import Splitter
from mbsp.learn.hashtable import HashTable

SAME_TOKEN: int
NEXT_TOKEN: int
NEXT_SENTENCE: int
N_DECISIONS: int
VERB_USAGE: int
COLUMNS: dict[str, range]

def instances(
    chars: NDArray[np.uint32],
    decisions: NDArray[np.int8],  # (len(chars) + 1,) what follows a piece that ends at each place
    usage: HashTable,  # word -> the number of its usual class, from 1; VERB_USAGE for a finite verb
    places: Sequence[tuple[str, int]],  # each feature's column and offset
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Return where each piece ends, and the (n_features, n_pieces) values that a splitter would see."""

class GapSplitter(Splitter):
    def __init__(
        self,
        decider: Decider,
        usage: HashTable,
        spaced_tokens: bool,  # whether a token may hold a space
        expander: Expander | None,
        by_spaces: Splitter,  # for text that is tokenized already
    ) -> None: ...
