from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.kernels.cascade._block import Block, Step
from mbsp.kernels.cascade._snapshot import Snapshot
from mbsp.kernels.io._writing import Writer

class Plan:
    """The steps of a run of stages. Only one thread may use it at a time."""

    block: Block
    largest: int  # the most tokens that it has held
    def __init__(self, block: Block, steps: Sequence[Step]) -> None: ...
    def parse(self, source: str | Batch, tokenized: bool = False) -> Snapshot:
        """Take a text, or a batch of tokens, through all the steps."""
    def render(
        self,
        source: str | Batch,
        make_writer: Callable[[Block], Writer],
        origin: Any = None,
        tokenized: bool = False,
    ) -> tuple[bytes, NDArray[np.int64]]:
        """The same, and on to UTF-8. Also returns each sentence's first byte, and the length."""

def snapshot_of(block: Block) -> Snapshot: ...
def run_step(step: Step) -> None: ...
