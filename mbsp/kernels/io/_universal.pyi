from mbsp.data.strings import Column
from mbsp.kernels.cascade._block import Block, Step

UNIVERSAL_TAGS: list[str]

class UniversalTags(Step):
    def __init__(self, block: Block) -> None: ...
    def column(self) -> tuple[Column, bool]:
        """Each token's universal tag or "", and whether the model has no other tags."""
