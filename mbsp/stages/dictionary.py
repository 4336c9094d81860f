"""Stages that look pairs of words up in a dictionary of their own, besides consulting a labeler."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Strings
from mbsp.kernels.cascade._block import Block
from mbsp.kernels.cascade._framing import Framer
from mbsp.learn.hashtable import HashTable, chained
from mbsp.learn.labeling.features import Frame
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.stages.learned import LearnedStage, framed


def pair_keys(first: Column, second: Column) -> NDArray[np.uint64]:
    return chained(first.names.hashes.take(first.codes), second.names.hashes.take(second.codes))


@dataclass(frozen=True, eq=False)
class Dictionary:
    """From two strings to a third, which is "" for a pair that is not listed."""

    entries: HashTable
    values: Strings  # The first is "".

    def __post_init__(self) -> None:
        if self.entries.largest() >= len(self.values):
            raise ValueError("the dictionary points outside itself")

    @classmethod
    def of(cls, entries: Mapping[tuple[str, str], str]) -> Self:
        keys = pair_keys(Column.of(pair[0] for pair in entries), Column.of(pair[1] for pair in entries))
        values = Column.of(["", *entries.values()])
        return cls(HashTable.of(keys, values.codes[1:]), values.names)

    def find(self, first: Column, second: Column) -> Column:
        return Column(self.entries.find(pair_keys(first, second), 0), self.values)

    def state(self) -> dict[str, Any]:
        return {"entries": self.entries.state(), "values": self.values.items}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(HashTable.from_state(state["entries"]), Strings.of(state["values"]))


NO_ENTRIES = Dictionary.of({})


@dataclass(frozen=True, eq=False)
class DictionaryStage(LearnedStage):
    dictionary: Dictionary = NO_ENTRIES

    def own_framer(self, block: Block) -> Framer:
        return type(self).framer(block, self.dictionary)

    @classmethod
    def frame(cls, batch: Batch, dictionary: Dictionary = NO_ENTRIES) -> Frame:
        return framed(lambda block: cls.framer(block, dictionary), batch, cls.table_of(batch))

    @classmethod
    def train(
        cls, batch: Batch, corpus: Corpus, settings: LabelerSettings, dictionary: Dictionary = NO_ENTRIES
    ) -> Self:
        frame = cls.frame(batch, dictionary)
        stage, guesses = cls.learn(batch, frame, corpus, settings)
        stage = replace(stage, dictionary=dictionary)
        stage.apply(batch, frame, guesses)
        return stage

    def state(self) -> dict[str, Any]:
        return super().state() | {"dictionary": self.dictionary.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return replace(super().from_state(state), dictionary=Dictionary.from_state(state["dictionary"]))
