import numpy as np
from numpy.typing import NDArray

# A row for each word of a multiword token, as `Part` in the .pxd; and the code points of those words.
Multiwords = tuple[NDArray[np.int32], NDArray[np.uint32]]

class Splitter:
    """Finds tokens and sentences. It never changes, so threads may share it."""

    has_multiwords: bool

    def spans(
        self,
        chars: NDArray[np.uint32],  # fewer than 2**30 code points
        tokenized: bool,  # split only at white space and line ends
        resumed: bool,  # `chars` continues a text from the end of a sentence
    ) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32], int, Multiwords | None]:
        """Return token starts and ends, sentence bounds, how many of the sentences no further text
        can change, and the multiword tokens if the splitter `has_multiwords`."""
