"""A tokenizer and sentence splitter that has learned from a treebank. It holds hashes, and no rare word."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from mbsp.data.strings import Strings
from mbsp.io.modelfile import array
from mbsp.kernels.text import _gaps, _multiwords
from mbsp.kernels.text._deciding import Decider
from mbsp.kernels.text._splitter import Splitter
from mbsp.learn.hashtable import HashTable
from mbsp.learn.labeling.settings import LabelerSettings, Pass
from mbsp.learn.tries.backoff import Backoff


def places_of(step: Pass) -> list[tuple[str, int]]:
    """The column and the offset of each of a pass's features."""
    return [(feature.source, feature.offset) for feature in step.features]


def margin_of(step: Pass) -> float:
    """The lead in nats over the second-best outcome below which a pass is asked."""
    return math.log(step.below / (1 - step.below)) if step.below < 1 else math.inf


@dataclass(frozen=True, eq=False)
class Decisions:
    """The passes of one kind of decision, each with its instance base."""

    settings: LabelerSettings
    memories: tuple[Backoff, ...]

    def decider(self, columns: dict[str, range], n_outcomes: int) -> Decider:
        """The kernel that asks them."""
        steps = zip(self.settings.passes, self.memories, strict=True)
        return Decider(
            [(places_of(step), margin_of(step), memory) for step, memory in steps], columns, n_outcomes
        )

    def state(self) -> dict[str, Any]:
        """What a model file holds of it."""
        return {"settings": asdict(self.settings), "memories": [memory.state() for memory in self.memories]}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The reverse of `state`."""
        settings = LabelerSettings.read(state["settings"], "the saved settings")
        return cls(settings, tuple(map(Backoff.from_state, state["memories"])))


def expander_of(multiwords: Mapping[str, Any]) -> _multiwords.Expander:
    """What splits multiword tokens. Without "decisions" it can only list the candidates, for training."""
    decisions = multiwords.get("decisions")
    return _multiwords.Expander(
        HashTable.from_state(multiwords["affixes"]),
        array(multiwords, "rules", np.int32, 2),
        Strings.of(multiwords["words"]),
        HashTable.from_state(multiwords["usage"]),
        Decisions.from_state(decisions).decider(_multiwords.COLUMNS, 2) if decisions else None,
    )


def learned_splitter(section: Mapping[str, Any], by_spaces: Splitter) -> Splitter:
    """From the profile's section "tokenizer". `by_spaces` takes the text that is tokenized already.

    gaps           what followed each piece of the text: more of its token, a new token or a new sentence
    usage          each word's usual class
    spaced_tokens  whether a token may hold a space, as "20 000" does in French
    multiwords     the rules that split a token into words, and when they applied; absent if none does
    """
    usage, multiwords = HashTable.from_state(section["usage"]), section.get("multiwords")
    return _gaps.GapSplitter(
        Decisions.from_state(section["gaps"]).decider(_gaps.COLUMNS, _gaps.N_DECISIONS),
        usage,
        bool(section["spaced_tokens"]),
        expander_of(multiwords) if multiwords else None,
        by_spaces,
    )
