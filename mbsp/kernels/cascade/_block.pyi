from typing import Any

class Block:
    """One thread's workspace. Kernels read its API in cext/cascade/_block.pxd."""

    language: Any
    def __init__(self, language: Any = None) -> None: ...
    def load(self, batch: Any) -> None:
        """Borrow the columns of a Batch, once every row number in them is checked."""
    def release(self) -> None: ...

class Step:
    """A stage, compiled for one block."""

    def __init__(self, block: Block) -> None: ...
