from collections.abc import Mapping
from typing import Any

from mbsp.data.strings import Column
from mbsp.kernels.cascade._block import Block, Step

class FormWriter(Step):
    """Gives tokens the column `form`, unless they have it."""

class LexiconStep(Step):
    def __init__(self, block: Block, entries: Any, columns: Mapping[str, Column]) -> None: ...
