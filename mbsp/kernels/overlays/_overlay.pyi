import numpy as np
from numpy.typing import NDArray

from mbsp.kernels.cascade._framing import Framer

class Chooser:
    """Chooses the instances that a framer asks about."""

    def anchors(self, framer: Framer) -> dict[str, NDArray[np.int32]]:
        """The `anchors` of a Frame."""

class Overlay:
    """Revises a framer's guesses. A parse runs it inside a LearnedStep."""

    def __init__(self, framer: Framer) -> None: ...
    def run(self) -> NDArray[np.int32]:
        """Revise the guesses that the framer holds, and return what was `found`."""
    def found(self) -> NDArray[np.int32]:
        """For each run of instances that it had a say on: start, stop, entry, and whether that stands."""
