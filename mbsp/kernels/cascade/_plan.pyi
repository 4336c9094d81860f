from collections.abc import Sequence

from mbsp.data.batch import Batch
from mbsp.kernels.cascade._block import Block, Step
from mbsp.kernels.cascade._snapshot import Snapshot

class Plan:
    """The steps of a run of stages. Only one thread may use it at a time."""

    block: Block
    largest: int  # the most tokens that it has held
    def __init__(self, block: Block, steps: Sequence[Step]) -> None: ...
    def parse(self, source: str | Batch, tokenized: bool = False) -> Snapshot:
        """Take a text, or a batch of tokens, through all the steps."""

def snapshot_of(block: Block) -> Snapshot: ...
def run_step(step: Step) -> None: ...
