"""What compression knows of single words and fixed phrases."""

import tomllib
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib import resources

import numpy as np

from mbsp.data.strings import Column, Ints
from mbsp.lang.profile import english_profile

RARE_WORD_BITS = 15.0
# The classes of the language profile that negate a clause, and those that otherwise bear on its status.
NEGATING = ("negation", "negative_determiner", "negative_pronoun", "denies")
QUALIFYING = ("near_miss", "hedge", "future", "hearsay", "attribution", "condition", "opens", "neutral")


class Phrasebook:
    """Finds where any of a list of phrases, each a sequence of words, occurs."""

    def __init__(self, phrases: Iterable[Iterable[str]]) -> None:
        self._numbers: dict[str, int] = {}
        steps: dict[tuple[int, int], int] = {}  # of a trie: from a node and a word to the next node
        ends = {}
        for number, phrase in enumerate(phrases):
            node = 0
            for word in phrase:
                step = node, self._numbers.setdefault(word, len(self._numbers) + 1)
                node = steps.setdefault(step, len(steps) + 1)
            ends[node] = number
        ordered = sorted(steps)
        self._keys = np.array([node << 32 | word for node, word in ordered] + [1 << 62])
        self._nodes = np.array([steps[step] for step in ordered], np.int64)
        self._phrases = np.array([ends.get(node, -1) for node in range(len(steps) + 1)], np.int32)

    def find(self, words: Column, stops: Ints) -> Iterator[tuple[Ints, int, Ints]]:
        """For each length, where phrases start and which they are. None runs past its first word's stop."""
        known = [self._numbers.get(name, 0) for name in words.names]
        numbers = np.array(known, np.int64)[words.codes]
        starts = np.flatnonzero(numbers).astype(np.int32)
        nodes, length = np.zeros(len(starts), np.int64), 0
        while len(starts):
            keys = nodes << 32 | numbers[starts + length]
            rows = np.searchsorted(self._keys, keys)
            known_step = self._keys[rows] == keys
            starts, nodes, length = starts[known_step], self._nodes[rows[known_step]], length + 1
            phrases = self._phrases[nodes]
            yield starts[phrases >= 0], length, phrases[phrases >= 0]
            goes_on = starts + length < stops[starts]
            starts, nodes = starts[goes_on], nodes[goes_on]


@cache
def word_classes() -> dict[str, list[str]]:
    """The phrases of each class: compression's own, and those that facts go by."""
    cues = english_profile()["facts"]["words"]
    classes: dict[str, list[str]] = tomllib.loads(_resource("words.toml"))
    return classes | {
        "negating": [phrase for name in NEGATING for phrase in cues[name]],
        "qualifying": [phrase for name in QUALIFYING for phrase in cues[name]],
        **{name: cues[name] for name in ("condition", "alternative", "pairing", "definite", "question_mark")},
    }


@cache
def classified_phrases() -> tuple[Phrasebook, np.ndarray]:
    """All phrases of `word_classes`, and for each a bit for every class that it is in."""
    bits: dict[str, int] = {}
    for bit, phrases in enumerate(word_classes().values()):
        for phrase in phrases:
            bits[phrase] = bits.get(phrase, 0) | 1 << bit
    return Phrasebook(map(str.split, bits)), np.array(list(bits.values()), np.int64)


def plain(word: str) -> str:
    """In lower case, with a straight apostrophe."""
    return word.lower().replace("’", "'")


def has_negation(phrase: str) -> bool:
    """Whether a phrase, as it is typed, holds a word such as "not" or "isn't"."""
    spaced = f" {' '.join(plain(phrase).split())} ".replace("n't ", " n't ")
    return any(f" {negation} " in spaced for negation in word_classes()["negating"])


@lru_cache(maxsize=1 << 16)
def information(word: str) -> float:
    """How surprising a plain word is, from 0 to 1 for any word outside the commonest thousand."""
    if not (word.isalnum() or any(map(str.isalnum, word))):
        return 0.0
    return min(_bits().get(word, RARE_WORD_BITS) / RARE_WORD_BITS, 1.0)


@cache
def _bits() -> dict[str, float]:
    lines = _resource("word_information.tsv").splitlines()
    return {word: float(bits) for word, bits in (line.split("\t") for line in lines if line[0] != "#")}


def _resource(name: str) -> str:
    return (resources.files(__package__) / name).read_text("utf-8")
