"""Changes to a run of tokens: choosing the cheapest that save enough, and writing out the result."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

Piece = tuple[int, str]  # new text, and the offset in the old text that it stands at

_CLOSING = re.compile(r"[.,;:!?…)\]}”’\"']+")
_VOWEL_SOUND = re.compile(r"(?i:(?!uni|us[eu]|uti|eu|one\b|once\b)[aeiou]|hour|hon[eo]|heir)|8|1[18]\b")


@dataclass(frozen=True)
class Edit:
    start: int
    words: tuple[str, ...]  # one for each token from `start` on; "" deletes it
    cost: float

    @property
    def end(self) -> int:
        return self.start + len(self.words)


def cheapest(edits: Sequence[Edit], savings: Sequence[int], wanted: int) -> list[Edit]:
    """The edits that save `wanted` at the least cost without overlapping, or else save the most."""
    useful = sorted((n for n, saving in enumerate(savings) if saving > 0), key=lambda n: edits[n].end)
    ends = [edits[n].end for n in useful]
    earlier = np.searchsorted(ends, [edits[n].start for n in useful], side="right").tolist()
    # costs[i, s] is the least cost of saving at least s with the first i edits.
    costs = np.full((len(useful) + 1, wanted + 1), np.inf)
    costs[0, 0] = 0
    amounts = np.arange(wanted + 1)
    for row, n in enumerate(useful):
        with_edit = costs[earlier[row]].take(amounts - savings[n], mode="clip") + edits[n].cost
        np.minimum(costs[row], with_edit, out=costs[row + 1])
    row, amount, chosen = len(useful), int(np.flatnonzero(np.isfinite(costs[-1]))[-1]), []
    while row and amount > 0:
        if costs[row, amount] == costs[row - 1, amount]:
            row -= 1
        else:
            chosen.append(edits[useful[row - 1]])
            row, amount = earlier[row - 1], amount - savings[useful[row - 1]]
    return chosen


@dataclass(frozen=True)
class Passage:
    """Tokens that share one limit: a sentence, or the text of a subtitle."""

    text: str
    offsets: Sequence[tuple[int, int]]
    edits: Sequence[Edit]
    openers: frozenset[int]  # tokens that begin a sentence
    tokenized: bool

    def saving(self, edit: Edit, size: Callable[[str], int]) -> int:
        """How much shorter the edit makes the text, as judged with a token to either side."""
        first, end = max(edit.start - 1, 0), min(edit.end + 1, len(self.offsets))
        return size(joined(self._pieces([], first, end))) - size(joined(self._pieces([edit], first, end)))

    def written(self, edits: Sequence[Edit]) -> list[Piece]:
        return self._pieces(edits, 0, len(self.offsets))

    def _pieces(self, edits: Sequence[Edit], first: int, end: int) -> list[Piece]:
        old = {token: self.text[slice(*self.offsets[token])] for token in range(first, end)}
        new = old | {token: word for edit in edits for token, word in enumerate(edit.words, edit.start)}
        pieces: list[Piece] = []
        previous, capital = None, False
        for token, word in new.items():
            capital |= token in self.openers and old[token][0].isupper() and not self.tokenized
            if not word:
                continue
            if capital and word[0].isalnum():
                word, capital = word[0].upper() + word[1:] if word.islower() else word, False
            if previous is not None:
                if (token > previous + 1 or word != old[token]) and not self.tokenized:
                    pieces[-1] = pieces[-1][0], _agreeing(pieces[-1][1], word)
                pieces.append(self._gap(previous, token, word))
            pieces.append((self.offsets[token][0], word))
            previous = token
        return pieces

    def _gap(self, previous: int, token: int, word: str) -> Piece:
        """The white space between two kept tokens. A line break outlives the words around it."""
        if token == previous + 1:
            return self.offsets[previous][1], self.text[self.offsets[previous][1] : self.offsets[token][0]]
        places = [(self.offsets[n][1], self.offsets[n + 1][0]) for n in range(previous, token)]
        gaps = [(start, self.text[start:end]) for start, end in places]
        if not gaps[-1][1] and _CLOSING.fullmatch(word):
            return gaps[-1]
        after_opening = self.text[places[0][0] - 1] in "([{“‘\"'" and self.text[places[0][0]].isalnum()
        if after_opening:
            return gaps[0]
        start, gap = max(gaps, key=lambda gap: ("\n" in gap[1], bool(gap[1])))
        return start, gap or " "


def joined(pieces: Sequence[Piece]) -> str:
    return "".join([text for _, text in pieces])


def _agreeing(article: str, word: str) -> str:
    """The article "a" or "an", as the word that now follows needs. Any other word stays."""
    if article not in ("a", "an", "A", "An"):
        return article
    return article[0] + "n" * bool(_VOWEL_SOUND.match(word))
