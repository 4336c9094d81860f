"""The stages behind facts. They run only when facts are asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

from mbsp.data.batch import Batch, Table
from mbsp.errors import ModelError
from mbsp.kernels.cascade._block import Block, Step
from mbsp.kernels.cascade._framing import Framer
from mbsp.stages.compiled import CompiledRun, CompiledStage
from mbsp.stages.language import Language
from mbsp.stages.pairs import PairStage

NO_RELATIONS = "facts need a model that finds tags, chunks and relations, and this one does not."


@dataclass(frozen=True, eq=False)
class LinkFinder(PairStage):
    """Gives each clause, conjunct, apposition and particle the chunk that governs it."""

    optional: bool = field(default=True, kw_only=True)

    kind, layer, provides = "links", "link", ("link",)
    needs = ("tag", "chunk", "relations")
    order = ("", "head")

    @staticmethod
    def framer(block: Block) -> Framer:
        from mbsp.kernels.facts._linking import LinkFramer  # A parse does not wait for this.

        return LinkFramer(block)


@dataclass(frozen=True)
class FactFinder(CompiledStage):
    """Writes the tables `facts` and `extras`. Without learned links, it goes by word order.

    Where it is clear, an earlier name takes the place of a pronoun, a short name or a description.
    """

    kind = name = "facts"
    requires = ("tag", "chunk", "relations")
    provides = ("facts",)
    optional = True
    remembers = True

    def compile(self, block: Block) -> Step:
        from mbsp.kernels.facts._facts import FactStep
        from mbsp.kernels.names._resolving import ResolvingStep

        if not block.language.knows_negation:
            raise ModelError(
                "this model knows no words of negation, so it cannot tell what a text asserts. "
                "Facts need a language profile with a section `facts`."
            )
        return ResolvingStep(block, self.name, FactStep(block))

    def state(self) -> dict[str, Any]:
        return {}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        return cls()


class FactRun:
    """Adds facts to what has been parsed without them."""

    def __init__(self, language: Language, links: LinkFinder | None = None) -> None:
        self._run = CompiledRun([links, FactFinder()] if links else [FactFinder()], language)

    def __call__(self, parsed: Batch) -> Batch:
        """A new batch. Other threads may be reading the given one."""
        if not len(parsed) or parsed.facts.ints:
            return parsed
        tokens = parsed.tokens
        batch = replace(parsed, tokens=Table(dict(tokens.ints), dict(tokens.labels), dict(tokens.scores)))
        if "type" not in batch.relations.labels:
            raise ModelError(NO_RELATIONS)
        self._run(batch)
        return batch


@lru_cache(maxsize=4)
def run_without_links(language: Language) -> FactRun:
    """For a parse that has its links already, or whose model has none to give."""
    return FactRun(language)
