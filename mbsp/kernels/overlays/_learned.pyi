from collections.abc import Callable, Sequence
from typing import Any

from mbsp.kernels.cascade._block import Block, Step
from mbsp.kernels.cascade._framing import Framer
from mbsp.kernels.overlays._overlay import Chooser

class LearnedStep(Step):
    def __init__(
        self,
        block: Block,
        make_framer: Callable[[Block], Framer],
        labeler: Any,
        overlays: Sequence[Any],
        chooser: Chooser,
    ) -> None: ...
