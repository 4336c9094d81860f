from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mbsp.data.strings import Column, Strings
from mbsp.kernels.cascade._block import Block

RARE: int
OUTSIDE: int

class Framer:
    """The rules of one learned stage. These calls take them one at a time, for training and explaining."""

    block: Block
    def __init__(self, block: Block) -> None: ...
    def make_frame(self, anchors: Mapping[str, NDArray[np.int32]] | None = None) -> None:
        """Choose the block's instances, or take these, and describe them."""
    def parts(self) -> tuple[NDArray[np.int32], dict[str, NDArray[np.int32]], dict[str, Column]]:
        """The `sequence`, `anchors` and `own` columns of a Frame."""
    def hold(self, guesses: Any, earlier: NDArray[np.int32] | None = None) -> None:
        """Work on the arrays of these Guesses. The feature `label` reads `earlier`, or else the best."""
    def belief_names(self) -> dict[str, Strings]: ...
    def context(self) -> dict[str, Column]:
        """The columns that follow from the guesses."""
    def decisions(self) -> Column: ...
    def write(self) -> None:
        """Put the decisions into the block."""

class GivenFrame(Framer):
    """The instances of a Frame that was made in Python."""

    def __init__(self, frame: Any, guesses: Any) -> None: ...
