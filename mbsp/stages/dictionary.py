"""Stages that look pairs of words up in a dictionary of their own, besides consulting a labeler."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Strings
from mbsp.learn.hashtable import HashTable, chained
from mbsp.learn.labeling.features import Frame, respell
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.stages.learned import LearnedStage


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


def constant(name: str, size: int) -> Column:
    return Column(np.zeros(size, dtype=np.int32), Strings.of([name]))


def lower(column: Column) -> Column:
    return Column(column.codes, respell(column.names, "lower"))


def at(column: Column, rows: NDArray[np.integer]) -> Column:
    """The column at these rows, and "" at -1."""
    codes = np.append(column.codes, np.int32(len(column.names)))
    return Column(codes[rows], column.names + Strings.of([""]))


def either(first: Column, second: Column) -> Column:
    """The first column's strings, and the second's where those are ""."""
    blank = (np.diff(first.names.offsets) == 0).take(first.codes)
    return Column(np.where(blank, second.codes + len(first.names), first.codes), first.names + second.names)


@dataclass(frozen=True, eq=False)
class DictionaryStage(LearnedStage):
    dictionary: Dictionary = NO_ENTRIES

    @classmethod
    @abstractmethod
    def frame(cls, batch: Batch, dictionary: Dictionary = NO_ENTRIES) -> Frame: ...

    def instances(self, batch: Batch) -> Frame:
        return self.frame(batch, self.dictionary)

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
