"""Strings as flat arrays, so that kernels can read them and a model file can hold them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mbsp import _strings

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]
CodePoints = NDArray[np.uint32]


def code_points(text: str) -> CodePoints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)


@dataclass(frozen=True, eq=False)
class Strings:
    """An immutable list of strings. String i is `chars[offsets[i]:offsets[i + 1]]`."""

    chars: CodePoints
    offsets: Ints

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        items = list(strings)
        offsets = np.zeros(len(items) + 1, dtype=np.int32)
        np.cumsum(np.fromiter(map(len, items), np.int32, len(items)), out=offsets[1:])
        return cls(code_points("".join(items)), offsets)

    @cached_property
    def items(self) -> list[str]:
        text = self.chars.tobytes().decode("utf-32-le", "surrogatepass")
        offsets = self.offsets.tolist()
        return [text[start:end] for start, end in zip(offsets, offsets[1:], strict=False)]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[str]:
        return iter(self.items)

    def __getitem__(self, index: int) -> str:
        return self.items[index]


@dataclass(frozen=True, eq=False)
class Column:
    """One string a row, stored as codes into `names`. Two codes may have the same name."""

    codes: Ints
    names: Strings

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        joined = Strings.of(strings)
        return cls.of_spans(joined.chars, joined.offsets[:-1], joined.offsets[1:])

    @classmethod
    def of_spans(cls, chars: CodePoints, starts: Ints, ends: Ints) -> Self:
        """The column of `chars[start:end]`, with distinct names in order of first appearance."""
        codes, name_chars, offsets = _strings.intern(chars, starts, ends)
        return cls(codes, Strings(name_chars, offsets))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return self.names[self.codes[row]]

    def tolist(self) -> list[str]:
        return list(map(self.names.items.__getitem__, self.codes.tolist()))
