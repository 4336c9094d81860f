"""What each word stood for in some context, and what the words with each ending did, all by hashes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.strings import Ints, Strings
from mbsp.io.modelfile import array
from mbsp.kernels.cascade._analogies import LONGEST_ENDING, MOST_ANSWERS
from mbsp.learn.hashtable import HashTable, chained

Keys = NDArray[np.uint64]
ARRAYS = ("firsts", "totals", "answers", "counts")


@dataclass(frozen=True, eq=False)
class Analogies:
    """A trie over a context and then a word's letters from the end. Answers are numbers, of any amount."""

    words: HashTable  # (context, word) -> answer
    endings: HashTable  # (context, last letter, second last ...) -> node
    firsts: Ints  # each node's first entry, and the number of entries
    totals: Ints  # how many words each node has
    answers: Ints  # each entry's: a node's commonest
    counts: Ints
    smoothing: float  # how many words a shorter ending counts for in a longer one

    def __post_init__(self) -> None:
        sizes = np.diff(self.firsts.astype(np.int64))
        if not (
            self.endings.largest() < len(self.totals) == len(sizes)
            and self.firsts[0] == 0 <= sizes.min() <= sizes.max() <= MOST_ANSWERS
            and self.firsts[-1] == len(self.answers) == len(self.counts)
            and self.answers.min() >= 0
        ):
            raise ValueError("a trie of endings points outside itself")

    @property
    def n_answers(self) -> int:
        """One more than the largest answer."""
        return max(self.words.largest(), int(self.answers.max())) + 1

    @classmethod
    def of(cls, contexts: Keys, words: Strings, answers: Ints, smoothing: float) -> Self:
        """From one row for each pair of a context and a word."""
        rows, keys, lengths = np.arange(len(words)), contexts, np.diff(words.offsets)
        reached = []
        for depth in range(1, LONGEST_ENDING + 2):
            reached.append((keys, answers[rows]))
            # The ending that sets one word apart from all others is long enough.
            _, nodes, sizes = np.unique(keys, return_inverse=True, return_counts=True)
            deeper = (sizes[nodes] > 1) & (lengths[rows] >= depth)
            rows = rows[deeper]
            keys = chained(keys[deeper], words.chars[words.offsets[rows + 1] - depth].astype(np.uint64))
        all_keys, all_answers = map(np.concatenate, zip(*reached, strict=True))
        node_keys, nodes, totals = np.unique(all_keys, return_inverse=True, return_counts=True)
        pairs, counts = np.unique(nodes.astype(np.int64) << 32 | all_answers, return_counts=True)
        order = np.lexsort((-counts, pairs >> 32))
        owners = pairs[order] >> 32
        kept = order[np.arange(len(order)) - np.searchsorted(owners, owners) < MOST_ANSWERS]
        firsts = np.searchsorted(pairs[kept] >> 32, np.arange(len(node_keys) + 1))
        return cls(
            HashTable.of(chained(contexts, words.hashes), answers),
            HashTable.of(node_keys, np.arange(len(node_keys))),
            firsts.astype(np.int32),
            totals.astype(np.int32),
            pairs[kept].astype(np.int32),
            counts[kept].astype(np.int32),
            smoothing,
        )

    def state(self) -> dict[str, Any]:
        """What a model file holds of it."""
        return vars(self) | {"words": self.words.state(), "endings": self.endings.state()}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The reverse of `state`."""
        firsts, totals, answers, counts = (array(state, name, np.int32) for name in ARRAYS)
        words, endings = HashTable.from_state(state["words"]), HashTable.from_state(state["endings"])
        return cls(words, endings, firsts, totals, answers, counts, float(state["smoothing"]))
