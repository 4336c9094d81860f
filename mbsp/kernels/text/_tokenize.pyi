from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

MAX_SENTENCE_TOKENS: int
LOOKAHEAD_TOKENS: int  # no token further than this from a sentence's start bears on that sentence

class Rules:
    def __init__(self, word_lists: Mapping[str, Sequence[str]]) -> None: ...
    def split(
        self,
        chars: NDArray[np.uint32],  # fewer than 2**30 code points
        tokenized: bool,  # split only at white space and line ends
        resumed: bool,  # `chars` continues a text from the end of a sentence
    ) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32], int]:
        """Return token starts and ends, sentence bounds, and the number of sentences up to the last
        blank line (line end, if `tokenized`), which no further text can change."""
