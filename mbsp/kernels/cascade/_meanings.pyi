from typing import Any

from mbsp.kernels.cascade._block import Block
from mbsp.kernels.cascade._framing import Framer
from mbsp.kernels.cascade._pairs import PairFramer

SLOTS: list[str]
USES: list[str]
ALL_LABELS: str

class SenseFramer(Framer):
    def __init__(self, block: Block, dictionary: Any) -> None: ...

class RoleFramer(PairFramer):
    def __init__(self, block: Block, dictionary: Any) -> None: ...
