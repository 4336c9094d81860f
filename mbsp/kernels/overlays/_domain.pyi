from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mbsp.kernels.cascade._framing import Framer
from mbsp.kernels.overlays._overlay import Overlay

class DomainOverlay(Overlay):
    def __init__(self, framer: Framer, domain: Any, listener: Callable[..., None] | None = None) -> None:
        """The listener is that of `Passes.run`."""

def soften(scores: NDArray[np.float32], n_old: int) -> None:
    """Leave room for a domain to overrule these scores, above all with the labels after the first `n_old`."""
