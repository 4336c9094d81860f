from typing import Any

import numpy as np
from numpy.typing import NDArray

from mbsp.data.strings import Column
from mbsp.kernels.cascade._block import Block, Step

ENDING: int

class LemmaStep(Step):
    def __init__(self, block: Block, lemmatizer: Any) -> None: ...

def endings(words: Column, alphabet: NDArray[np.uint32]) -> NDArray[np.int32]:
    """Each word's last ENDING letters, from the end, as places in a sorted alphabet that count from 1."""
