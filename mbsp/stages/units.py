"""A sentence as a row of units: PNPs, chunks and the tokens between them. Links join two units."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.strings import Column
from mbsp.kernels.cascade import _units
from mbsp.stages.compiled import block_of
from mbsp.stages.tokens import token_columns

VERBS = "VTGDB"  # finite, with "to", gerund, participle and bare


@cache
def symbol_set(symbols: str) -> NDArray[np.bool_]:
    return np.array([chr(code) in symbols for code in range(128)])


class Units(Mapping[str, Column]):
    """The kernel's table of units, as arrays.

    As a mapping, the columns that windows over units read; any token column is that of the head word.
    """

    def __init__(self, batch: Batch, units: _units.Units) -> None:
        table, self._tokens, self.batch = units.columns(), dict(token_columns(batch)), batch
        self.starts, self.heads = table["start"], table["head"]  # tokens; a PNP's head is its noun's
        self.bounds, self.sequence, self.of_token = table["bounds"], table["sentence"], table["of_token"]
        self.symbols, self.passive = table["symbol"].codes.view(np.uint32), table["passive"] > 0
        self._columns = {
            "symbol": table["symbol"],
            "first": self._tokens["form"].take(self.starts),
            "last": self._tokens["form"].take(np.append(self.starts, np.int32(len(batch)))[1:] - 1),
            "first_tag": self._tokens["tag"].take(self.starts),
            "voice": table["voice"],
        }

    @classmethod
    def of(cls, batch: Batch) -> Self:
        return cls(batch, _units.Units(block_of(batch)))

    def are(self, symbols: str) -> NDArray[np.bool_]:
        return symbol_set(symbols).take(self.symbols)

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = self._tokens[name].take(self.heads)
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns.keys() | self._tokens.keys())

    def __len__(self) -> int:
        return sum(1 for _ in self)
