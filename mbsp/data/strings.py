"""Strings as flat arrays, so that kernels can read them and a model file can hold them."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mbsp.kernels.text import _strings

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]
CodePoints = NDArray[np.uint32]


def code_points(text: str) -> CodePoints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)


def shared_length(first: str, second: str) -> int:
    """How many characters the two have in common at their start."""
    length, most = 0, min(len(first), len(second))
    while length < most and first[length] == second[length]:
        length += 1
    return length


def ranges(firsts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Every (i, n) with firsts[i] <= n < stops[i]."""
    lengths = np.maximum(stops - firsts, 0)
    owners = np.repeat(np.arange(len(firsts), dtype=np.int32), lengths)
    shifts = firsts - (np.cumsum(lengths, dtype=np.int32) - lengths)
    return owners, np.arange(len(owners), dtype=np.int32) + shifts[owners]


def pack_names(names: Iterable[str]) -> Bytes:
    """Names for a model file, where they stay unread until `unpack_names` is called."""
    return np.frombuffer(json.dumps(list(names), separators=(",", ":")).encode(), dtype=np.uint8)


def unpack_names(packed: Bytes) -> list[str]:
    return [str(name) for name in json.loads(packed.tobytes())]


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

    @property
    def text(self) -> str:
        """All the strings, run together."""
        return self.chars.tobytes().decode("utf-32-le", "surrogatepass")

    @cached_property
    def items(self) -> list[str]:
        text, offsets = self.text, self.offsets.tolist()
        return [text[start:end] for start, end in zip(offsets, offsets[1:], strict=False)]

    @cached_property
    def hashes(self) -> NDArray[np.uint64]:
        return _strings.hash_strings(self.chars, self.offsets)

    @cached_property
    def respelled(self) -> dict[str, "Strings"]:
        """Lower-cased forms, suffixes and the like, kept here so that all stages share them."""
        return {}

    def __add__(self, other: "Strings") -> "Strings":
        offsets = np.append(self.offsets, other.offsets[1:] + len(self.chars))
        return Strings(np.append(self.chars, other.chars), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[str]:
        return iter(self.items)

    def __getitem__(self, index: SupportsIndex) -> str:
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

    @classmethod
    def joined(cls, columns: Sequence["Column"]) -> "Column":
        """One after another, with distinct names."""
        names = cls.of(name for column in columns for name in column.names)
        firsts = accumulate((len(column.names) for column in columns), initial=0)
        return names.take(
            np.concatenate([c.codes + first for c, first in zip(columns, firsts, strict=False)])
        )

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return self.names[self.codes[row]]

    def take(self, rows: NDArray[np.integer] | NDArray[np.bool_]) -> "Column":
        return Column(self.codes[rows] if rows.dtype == np.bool_ else self.codes.take(rows), self.names)

    def at(self, rows: NDArray[np.integer]) -> "Column":
        """Like `take`, but row -1 is ""."""
        return self.followed_by(Column.of([""])).take(rows)

    def followed_by(self, other: "Column") -> "Column":
        return Column(np.append(self.codes, other.codes + len(self.names)), self.names + other.names)

    def map(self, function: Callable[[str], object], dtype: DTypeLike = np.bool_) -> NDArray[Any]:
        """Apply `function` once to each name, and return its result for each row."""
        return np.array([function(name) for name in self.names], dtype=dtype).take(self.codes)

    def renamed(self, function: Callable[[str], str]) -> "Column":
        names = Column.of(map(function, self.names))
        return names.take(self.codes)

    def tolist(self) -> list[str]:
        return list(map(self.names.items.__getitem__, self.codes.tolist()))
