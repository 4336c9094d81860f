"""Changes to runs of tokens: choosing the cheapest that save enough, and writing out the result."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mbsp.data.strings import Ints
from mbsp.kernels.text._choosing import cheapest

_CLOSING, _OPENING = ".,;:!?…)]}”’\"'", "([{“‘\"'"
_VOWEL_SOUND = re.compile(
    r"(?i:(?!uni|us[eu]|uti|eu|one\b|once\b)[aeiou]|hour|hon[eo]|heir)|8|1[18]\b|[AEFHILMNORSX][A-Z]\b|[AEIO][A-Z]"
)


@dataclass(frozen=True)
class Edits:
    """Spans of tokens, and what may stand for each: "" for a deletion. A sum is in the order of its ends."""

    starts: Ints
    ends: Ints
    costs: NDArray[np.float64]
    words: NDArray[np.object_]
    last_resort: NDArray[np.bool_]  # Such an edit is made only if the limit is then met.

    def __add__(self, other: "Edits") -> "Edits":
        both = Edits(*map(np.append, vars(self).values(), vars(other).values()))
        return both.take(np.argsort(both.ends, kind="stable"))

    def take(self, rows: NDArray[np.integer] | NDArray[np.bool_]) -> "Edits":
        """Some of them."""
        return Edits(*(column[rows] for column in vars(self).values()))

    def cheapest(self, savings: Ints, bounds: Ints, wanted: Ints) -> Ints:
        """The rows that save what is wanted in each passage, whose first tokens are `bounds`."""
        rows = np.flatnonzero(savings > 0).astype(np.int32)
        own = self.take(rows)
        firsts = np.searchsorted(own.ends, bounds, side="right").astype(np.int32)
        return rows[
            cheapest(
                own.starts,
                own.ends,
                savings[rows].astype(np.int32),
                own.costs,
                firsts,
                wanted.astype(np.int32),
            )
        ]


class Change(NamedTuple):
    """New text for `text[start:end]`."""

    start: int
    end: int
    new: str


def changed(text: str, start: int, end: int, changes: Iterable[Change]) -> str:
    """`text[start:end]` with the changes made."""
    parts: list[str] = []
    for first, stop, new in changes:
        parts += text[start:first], new
        start = stop
    return "".join(parts) + text[start:end]


@dataclass(frozen=True)
class Writer:
    """Turns edits of tokens into changes of their text, with spaces, capitals and articles put right."""

    text: str
    starts: Sequence[int]  # of the tokens
    ends: Sequence[int]
    capitals: Sequence[bool]  # whether each token has a capital only because it opens a sentence
    tokenized: bool

    def changes(self, first: int, stop: int, edits: Iterable[tuple[int, int, str]]) -> Iterator[Change]:
        """For the passage of tokens `first:stop`."""
        text, starts, ends = self.text, self.starts, self.ends
        merged, done = _merged(edits), 0
        for number, (start, end, word) in enumerate(merged):
            following = text[starts[end] : ends[end]] if end < stop else ""
            is_replaced = number + 1 < len(merged) and merged[number + 1][0] == end
            if start > first and ends[start - 1] > done and not self.tokenized:
                article = text[starts[start - 1] : ends[start - 1]]
                if article in ("a", "an", "A", "An"):
                    vowel = _VOWEL_SOUND.match(word or (merged[number + 1][2] if is_replaced else following))
                    yield Change(starts[start - 1], ends[start - 1], article[0] + "n" * bool(vowel))
            if word:
                opens = (
                    number
                    and merged[number - 1][1:] == (start, "")
                    and self._loses_capital(*merged[number - 1][:2])
                )
                yield Change(starts[start], ends[end - 1], word[0].upper() + word[1:] if opens else word)
            else:
                yield self._deletion(first, stop, start, end)
                if not is_replaced and following.islower() and self._loses_capital(start, end):
                    yield Change(starts[end], starts[end] + 1, following[0].upper())
                    done = ends[end]
            done = max(done, ends[end - 1])

    def _loses_capital(self, start: int, end: int) -> bool:
        return not self.tokenized and any(self.capitals[start:end])

    def _deletion(self, first: int, stop: int, start: int, end: int) -> Change:
        """The tokens go with the white space around them. A line break outlives them."""
        text = self.text
        left = self.ends[start - 1] if start > first else self.starts[start]
        right = self.starts[end] if end < stop else self.ends[end - 1]
        closes = right == self.ends[end - 1] and text[right : right + 1] in _CLOSING
        opens = left == self.starts[start] and text[left - 1] in _OPENING and text[left].isalnum()
        if end == stop and text[right - 1] == "." and text[left - 1].isalnum() and not self.tokenized:
            return Change(left, right, ".")  # "Inc." ended the sentence too.
        if start == first or end == stop or closes or opens:
            return Change(left, right, "")
        return Change(left, right, "\n" if "\n" in text[left:right] else " ")


def _merged(edits: Iterable[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
    """Deletions that touch become one."""
    merged: list[tuple[int, int, str]] = []
    for start, end, word in edits:
        if merged and not word and merged[-1][1:] == (start, ""):
            start = merged.pop()[0]
        merged.append((start, end, word))
    return merged
