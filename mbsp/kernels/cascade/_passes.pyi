from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mbsp.kernels.cascade._framing import Framer

_Ints = NDArray[np.int32]

class Passes:
    """A Labeler, compiled for a framer's instances."""

    def __init__(self, framer: Framer, labeler: Any) -> None: ...
    def run(
        self, among: _Ints | None = None, listener: Callable[[int, _Ints, _Ints], None] | None = None
    ) -> None:
        """Refine the framer's guesses. The listener hears each pass's number, rows and values."""

def values_of(
    framer: Framer,
    features: Sequence[Any],
    vocabularies: Mapping[str, Any],
    encoded: Mapping[str, _Ints],  # a source's ids for each row, in the place of its vocabulary's
    rows: _Ints,
) -> _Ints:
    """The (features, rows) matrix of these instances."""

def rows_reaching(
    framer: Framer, settings: Any, vocabularies: Mapping[str, Any], encoded: Mapping[str, _Ints]
) -> _Ints:
    """The instances that a pass with these settings takes up."""
