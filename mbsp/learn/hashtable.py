"""A frozen table from 64-bit hashes to 32-bit values, held in one array."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mbsp import _hashtable
from mbsp.modelfile import array


@dataclass(frozen=True, eq=False)
class HashTable:
    """Keys are told apart by their slot and 31 more bits: about one look-up in 10^9 is a false hit."""

    slots: NDArray[np.uint64]
    n_homes: int

    def __post_init__(self) -> None:
        if not 0 < self.n_homes < len(self.slots) or self.slots[-1]:
            raise ValueError("a hash table lacks its free last slot")

    @classmethod
    def of(cls, keys: NDArray[np.uint64], values: NDArray[np.integer]) -> Self:
        n_homes = len(keys) * 8 // 5 + 1
        return cls(_hashtable.build(keys, values.astype(np.uint32), n_homes), n_homes)

    def find(self, keys: NDArray[np.uint64], missing: int) -> NDArray[np.int32]:
        return _hashtable.find(self.slots, self.n_homes, keys, missing)

    def largest(self, bits: int = 32) -> int:
        """The largest value, reading only its low `bits`."""
        return int((self.slots.view("<u4")[::2] & np.uint32((1 << bits) - 1)).max())

    def state(self) -> dict[str, Any]:
        return {"slots": self.slots, "n_homes": self.n_homes}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(array(state, "slots", np.uint64, 1), int(state["n_homes"]))
