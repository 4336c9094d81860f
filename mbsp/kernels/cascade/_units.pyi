from typing import Any

from mbsp.kernels.cascade._block import Block

class Units:
    def __init__(self, block: Block) -> None: ...
    def columns(self) -> dict[str, Any]:
        """Copies of the columns that cext/cascade/_units.pxd describes."""
