from collections.abc import Collection, Sequence

from mbsp.kernels.cascade._block import Block
from mbsp.kernels.io._output import Escapes
from mbsp.kernels.io._writing import Writer

class FieldWriter(Writer):
    """Writes these labels of each token. The `optional` ones are left out if the model lacks them."""

    def __init__(
        self, block: Block, names: Sequence[str], optional: Collection[str], escapes: Escapes
    ) -> None: ...

class SlashWriter(FieldWriter): ...
class ConllWriter(FieldWriter): ...
class TableWriter(FieldWriter): ...

class BracketWriter(Writer):
    def __init__(self, block: Block, escapes: Escapes) -> None: ...
