"""Word lists: what is known of a word before it is seen in context."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mbsp.data.strings import Column, Strings
from mbsp.io.modelfile import array
from mbsp.kernels.cascade._block import Block, Step
from mbsp.kernels.cascade._words import LexiconStep
from mbsp.learn.hashtable import HashTable
from mbsp.stages.compiled import CompiledStage


@dataclass(frozen=True, eq=False)
class Lexicon(CompiledStage):
    """Gives tokens a column for each list, looked up by the lower-cased word; "" if it is not listed."""

    entries: HashTable  # word -> row of `columns`; row 0 is blank
    columns: Mapping[str, Column]

    kind = name = "lexicon"
    requires = ("word",)
    optional = False

    def __post_init__(self) -> None:
        n_rows = self.entries.largest() + 1
        for column in self.columns.values():
            if len(column) < n_rows or not 0 <= column.codes.min() <= column.codes.max() < len(column.names):
                raise ValueError("the lexicon points outside itself")

    @property
    def provides(self) -> tuple[str, ...]:
        return tuple(self.columns)

    @classmethod
    def of(cls, lists: Mapping[str, Mapping[str, str]]) -> Self:
        """Take each column's values by lower-cased word."""
        words = Strings.of(sorted({word for values in lists.values() for word in values}))
        rows = {("",) * len(lists): 0}
        numbers = [
            rows.setdefault(tuple(values.get(word, "") for values in lists.values()), len(rows))
            for word in words
        ]
        columns = {name: Column.of(row[index] for row in rows) for index, name in enumerate(lists)}
        return cls(HashTable.of(words.hashes, np.array(numbers)), columns)

    def compile(self, block: Block) -> Step:
        return LexiconStep(block, self.entries, self.columns)

    def state(self) -> dict[str, Any]:
        columns = {
            name: {"codes": column.codes, "names": column.names.items}
            for name, column in self.columns.items()
        }
        return {"entries": self.entries.state(), "columns": columns}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        columns = {
            name: Column(array(column, "codes", np.int32, 1), Strings.of(column["names"]))
            for name, column in state["columns"].items()
        }
        return cls(HashTable.from_state(state["entries"]), columns)
