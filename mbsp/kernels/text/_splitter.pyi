import numpy as np
from numpy.typing import NDArray

class Splitter:
    """Finds tokens and sentences. It never changes, so threads may share it."""

    def spans(
        self,
        chars: NDArray[np.uint32],  # fewer than 2**30 code points
        tokenized: bool,  # split only at white space and line ends
        resumed: bool,  # `chars` continues a text from the end of a sentence
    ) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32], int]:
        """Return token starts and ends, sentence bounds, and how many of the sentences no further text
        can change."""
