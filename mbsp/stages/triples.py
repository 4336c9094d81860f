"""Subject-verb-object triples, read off the relations."""

from dataclasses import dataclass
from typing import Any, Self

from mbsp.kernels.cascade._block import Block, Step
from mbsp.kernels.facts._triples import TripleStep
from mbsp.stages.compiled import CompiledStage


@dataclass(frozen=True)
class TripleFinder(CompiledStage):
    """One triple for each subject, verb and object; every conjunct counts on its own."""

    kind = name = "triples"
    requires = ("tag", "chunk", "relations")
    provides = ("triples",)
    optional = False

    def compile(self, block: Block) -> Step:
        return TripleStep(block)

    def state(self) -> dict[str, Any]:
        return {}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls()
