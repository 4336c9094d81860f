"""The stage that gives a name one entity type throughout its text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from mbsp.kernels.cascade._block import Block, Step
from mbsp.kernels.names._keeping import KeepingStep
from mbsp.stages.compiled import CompiledStage


@dataclass(frozen=True)
class NameKeeper(CompiledStage):
    """Gives a repeated or shortened name its earlier type. It follows the entity tagger."""

    kind = name = "names"
    requires = ("entity",)
    provides = ("entity",)
    optional = False
    remembers = True

    def compile(self, block: Block) -> Step:
        return KeepingStep(block, self.name)

    def state(self) -> dict[str, Any]:
        return {}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        return cls()
