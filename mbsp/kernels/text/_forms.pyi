from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

class Forms:
    """Spells words as the models read them, by a profile's `tokens` section. Threads may share it."""

    def __init__(self, section: Mapping[str, Any]) -> None: ...
    def of(
        self, chars: NDArray[np.uint32], offsets: NDArray[np.int32]
    ) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
        """Take the two arrays of a `Strings`, and return those of its forms."""
