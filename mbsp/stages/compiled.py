"""Stages that run as kernels, and runs of such stages that are entered only once for each text."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.kernels.cascade._block import Block, Step
from mbsp.kernels.cascade._plan import Plan, run_step
from mbsp.kernels.cascade._snapshot import Snapshot
from mbsp.kernels.cascade._words import FormWriter
from mbsp.stages.language import Language, language_of

MOST_KEPT_TOKENS = 100_000  # A plan that has grown beyond this gives its memory back.


class CompiledStage(ABC):
    """A stage whose work is done by a `Step`. Each thread has its own steps, over its own `Block`."""

    @abstractmethod
    def compile(self, block: Block) -> Step: ...

    @property
    def is_compiled(self) -> bool:
        """False if this very stage has to be called from Python."""
        return True

    def fast(self) -> Any:
        """The stage, or one that gives up a little accuracy for speed."""
        return self

    def __call__(self, batch: Batch) -> None:
        CompiledRun([self], language_of(batch.profile))(batch)


class CompiledRun:
    """Consecutive compiled stages. It keeps a plan for each thread that has used it at one time."""

    def __init__(self, stages: Sequence[CompiledStage], language: Language) -> None:
        self.stages, self.language = stages, language
        self._idle: list[Plan] = []

    def take(self) -> Plan:
        """A plan for this thread alone, until it is given back."""
        try:
            return self._idle.pop()
        except IndexError:
            block = Block(self.language)
            return Plan(block, [stage.compile(block) for stage in self.stages])

    def give_back(self, plan: Plan) -> None:
        if plan.largest <= MOST_KEPT_TOKENS:
            self._idle.append(plan)

    def parse(self, source: str | Batch, tokenized: bool = False) -> Snapshot:
        plan = self.take()
        snapshot = plan.parse(source, tokenized)
        self.give_back(plan)
        return snapshot

    def render(
        self, source: str | Batch, make_writer: Any, origin: Any = None, tokenized: bool = False
    ) -> tuple[bytes, NDArray[np.int64]]:
        plan = self.take()
        rendered = plan.render(source, make_writer, origin, tokenized)
        self.give_back(plan)
        return rendered

    def __call__(self, batch: Batch) -> None:
        self.parse(batch).batch(batch)


@lru_cache(maxsize=4)
def _run_without_stages(language: Language) -> CompiledRun:
    return CompiledRun([], language)


def empty_run(batch: Batch) -> CompiledRun:
    """A run without stages. It gives a batch's words their forms, or writes the batch as it is."""
    return _run_without_stages(language_of(batch.profile))


def block_of(batch: Batch) -> Block:
    """A new block with the batch's columns, for one step or a part of one."""
    block = Block(language_of(batch.profile))
    block.load(batch)
    run_step(FormWriter(block))
    return block
