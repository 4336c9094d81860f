"""Sets of words and phrases, looked up in a column a distinct string at a time."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from mbsp.data.strings import Column, Ints, Strings, code_points
from mbsp.kernels.text import _match
from mbsp.lang.profile import english_profile
from mbsp.learn.labeling.features import respell
from mbsp.tokenizer import forms_of

Flags = NDArray[np.bool_]

_FEW = 16  # Comparing with each of so few words is quicker than a binary search.
_FORMS = forms_of(english_profile())  # Its ligatures and soft hyphens are those of any language.


def folded(names: Strings, *, keep_case: bool = False) -> Strings:
    """The strings as they are compared: in plain form, with straight quotes, by default in lower case."""
    if not keep_case:
        return respell(folded(names, keep_case=True), "lower")
    if "folded" not in names.respelled:
        chars, offsets = _FORMS.of(names.chars, names.offsets)
        chars[(chars == ord("“")) | (chars == ord("”"))] = ord('"')
        names.respelled["folded"] = Strings(chars, offsets)
    return names.respelled["folded"]


class WordSet:
    """Words, and wildcards in which `*` stands for any characters."""

    def __init__(
        self, words: Iterable[str], wildcards: Iterable[str] = (), *, keep_case: bool = False
    ) -> None:
        self.keep_case = keep_case
        self.words = folded(Strings.of(words), keep_case=keep_case)
        self.wildcards = folded(Strings.of(wildcards), keep_case=keep_case)
        self._hashes = np.unique(self.words.hashes)

    def numbers(self, names: Strings) -> Ints:
        """A number for each name that is one of the words, and -1 for the others. The set must have words."""
        return _places(self._hashes, folded(names, keep_case=self.keep_case).hashes)

    def has(self, names: Strings) -> Flags:
        """Whether each name is one of the words or fits one of the wildcards."""
        if len(self._hashes) > _FEW:
            found = self.numbers(names) >= 0
        else:
            found = (self._hashes[:, None] == folded(names, keep_case=self.keep_case).hashes).any(axis=0)
        names = folded(names, keep_case=self.keep_case)
        for wildcard in self.wildcards:
            found |= _match.fit_wildcard(names.chars, names.offsets, code_points(wildcard))
        return found

    def within(self, column: Column) -> Flags:
        """`has` for each row of a column."""
        return self.has(column.names).take(column.codes)


class PhraseSet:
    """Phrases of the same number of words. A long list of them costs little more than a short one."""

    def __init__(self, phrases: Sequence[Sequence[str]], *, keep_case: bool = False) -> None:
        self.length = len(phrases[0])
        words = [word for phrase in phrases for word in phrase]
        self.vocabulary = WordSet(words, keep_case=keep_case)
        self.by_place = [
            WordSet(words[place :: self.length], keep_case=keep_case) for place in range(self.length)
        ]
        numbers = self.vocabulary.numbers(Strings.of(words)).reshape(-1, self.length)
        # A trie. Each level lists its edges, as a node of the level above and a word; a node is a place.
        self._levels: list[NDArray[np.int64]] = []
        nodes = np.zeros(len(phrases), dtype=np.int64)
        for place in range(self.length):
            edges, nodes = np.unique(nodes << 32 | numbers[:, place], return_inverse=True)
            self._levels.append(edges)

    def starts(self, columns: Sequence[Column], sentence_bounds: Ints) -> NDArray[np.int64]:
        """The tokens at which a phrase begins. Each of its words may be in any of the columns."""
        spellings = [self.vocabulary.numbers(column.names).take(column.codes) for column in columns]
        listed = np.flatnonzero(np.maximum.reduce(spellings) >= 0)
        sentence_ends = sentence_bounds[np.searchsorted(sentence_bounds, listed, side="right")]
        starts = listed[listed + self.length <= sentence_ends]
        nodes = np.zeros_like(starts)
        for place, edges in enumerate(self._levels):
            reached = []
            for words in spellings:
                found = _places(edges, nodes << 32 | words[starts + place])
                reached.append((starts << 32 | found)[found >= 0])
            starts, nodes = np.divmod(np.unique(np.concatenate(reached)), 1 << 32)
        return starts


def _places(ordered: NDArray[np.integer], wanted: NDArray[np.integer]) -> Ints:
    """Where each wanted value is in a sorted array that is not empty, or -1."""
    places = np.searchsorted(ordered[:-1], wanted).astype(np.int32)
    places[ordered[places] != wanted] = -1
    return places
