"""Terms: the nouns of noun chunks, with the adjectives and nouns that classify them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.strings import Ints
from mbsp.stages.tokens import is_one_of, with_prefix

LONGEST_TERM = 5  # words
LONGEST_WORD = 60  # characters
# Words that point, count or judge, and so name no kind of thing.
NOT_IN_TERMS = frozenset(
    """
    such other several many various certain same different few more most much less own numerous additional
    further former latter last next first second third important particular possible whole entire only
    something anything nothing everything someone anyone everyone somebody anybody nobody everybody one
    others ones
    """.split()
)


@dataclass(frozen=True, eq=False)
class Mentions:
    """The terms of a batch, in text order. Each ends in its head."""

    starts: Ints
    ends: Ints
    texts: list[str]

    @classmethod
    def of(cls, batch: Batch) -> Self:
        labels = batch.tokens.labels
        usable = is_one_of(labels["chunk"], "B-NP", "I-NP") & labels["word"].map(_may_be_in_a_term)
        nouns = usable & with_prefix(labels["tag"], "NN")
        inside = nouns | (usable & is_one_of(labels["tag"], "JJ"))
        continues = inside & np.roll(inside, 1) & is_one_of(labels["chunk"], "I-NP")
        continues[batch.sentence_bounds[:-1]] = False
        run_starts = np.flatnonzero(inside & ~continues).astype(np.int32)
        places = np.flatnonzero(nouns).astype(np.int32)
        runs = np.searchsorted(run_starts, places, side="right") - 1
        last_of_run = np.diff(runs, append=len(run_starts)) > 0
        ends = places[last_of_run] + 1
        starts = np.maximum(run_starts[runs[last_of_run]], ends - LONGEST_TERM)

        words, lemmas = labels["word"].tolist(), labels["lemma"].tolist()
        proper = with_prefix(labels["tag"], "NNP").tolist()

        def spelled(forms: list[str], token: int) -> str:
            word = words[token]
            if proper[token]:
                return word
            if word[1:].islower() and word.isalpha():
                return forms[token].lower()
            # A symbol such as "IL-2" or "mRNAs" keeps its capitals.
            return word[: len(forms[token])] if word.lower().startswith(forms[token].lower()) else word

        texts = [
            " ".join([*(spelled(words, token) for token in range(start, end - 1)), spelled(lemmas, end - 1)])
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        ]
        return cls(starts, ends, texts)


def head_of(term: str) -> str:
    return term.rpartition(" ")[2]


def _may_be_in_a_term(word: str) -> bool:
    return (
        word[0].isalnum()
        and len(word) <= LONGEST_WORD
        and word.isprintable()
        and any(map(str.isalpha, word))
        and word.lower() not in NOT_IN_TERMS
    )
