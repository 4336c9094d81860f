"""A frozen table from 64-bit hashes to 32-bit values, held in one array."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.io.modelfile import array
from mbsp.kernels.text import _hashtable


def chained(keys: NDArray[np.uint64], more: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The keys of longer sequences. Order matters, and small numbers are spread over all bits."""
    mixed = (keys * np.uint64(0x9E3779B97F4A7C15) + more + np.uint64(1)) * np.uint64(0xD6E8FEB86659FD93)
    return mixed ^ mixed >> np.uint64(32)


@dataclass(frozen=True, eq=False)
class HashTable:
    """Keys are told apart by their slot and 31 more bits: about one look-up in 2 billion is a false hit."""

    pilots: NDArray[np.uint16]
    slots: NDArray[np.uint64]

    def __post_init__(self) -> None:
        if not (len(self.pilots) and len(self.slots)):
            raise ValueError("a hash table has no slots")

    @classmethod
    def of(cls, keys: NDArray[np.uint64], values: NDArray[np.integer]) -> Self:
        """Of equal keys, the first counts."""
        keys, firsts = np.unique(keys, return_index=True)
        n_slots = len(keys) * 33 // 32 + 8
        while (table := _hashtable.build(keys, values[firsts].astype(np.uint32), n_slots)) is None:
            n_slots += n_slots // 8
        return cls(*table)

    def find(self, keys: NDArray[np.uint64], missing: int) -> NDArray[np.int32]:
        return _hashtable.find(self.pilots, self.slots, keys, missing)

    def largest(self, bits: int = 32) -> int:
        """The largest value, reading only its low `bits`."""
        return _hashtable.largest_of(self.slots.view("<u4"), (1 << bits) - 1, 0)

    def state(self) -> dict[str, Any]:
        return {"pilots": self.pilots, "slots": self.slots}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(array(state, "pilots", np.uint16), array(state, "slots", np.uint64))
