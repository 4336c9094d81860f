from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from mbsp.data.strings import Strings
from mbsp.kernels.cascade._block import Block
from mbsp.kernels.cascade._framing import Framer

_Steps = Callable[[Strings], NDArray[np.float32]]

class SequenceFramer(Framer):
    """Each token is an instance. `steps(labels)` scores [previous, next], with the sentence's edge last."""

    def __init__(self, block: Block, steps: _Steps | None = None) -> None: ...

class TagFramer(SequenceFramer):
    def __init__(self, block: Block, steps: _Steps | None = None, column: str = "tag") -> None: ...

class ChunkFramer(SequenceFramer): ...
class EntityFramer(SequenceFramer): ...
