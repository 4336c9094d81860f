import numpy as np
from numpy.typing import NDArray

from mbsp.kernels.cascade._block import Block
from mbsp.kernels.cascade._framing import Framer

class SequenceFramer(Framer):
    """Each token is an instance. `steps` scores [previous, next] labels, with the sentence's edge last."""

    def __init__(self, block: Block, steps: NDArray[np.float32] | None = None) -> None: ...

class TagFramer(SequenceFramer):
    def __init__(
        self, block: Block, steps: NDArray[np.float32] | None = None, column: str = "tag"
    ) -> None: ...

class ChunkFramer(SequenceFramer): ...
class EntityFramer(SequenceFramer): ...
