"""Terms: the nouns of noun chunks, with the adjectives and nouns that classify them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mbsp.apps.ontology.language import Section, adjectives
from mbsp.data.batch import Batch
from mbsp.data.strings import Ints
from mbsp.stages.tokens import in_tag_class, is_one_of

LONGEST_TERM = 5  # words
LONGEST_WORD = 60  # characters


@dataclass(frozen=True, eq=False)
class Mentions:
    """The terms of a batch, in text order."""

    starts: Ints
    ends: Ints
    heads: Ints
    texts: list[str]
    nouns: list[str]  # the lemmas of the heads

    @classmethod
    def of(cls, batch: Batch, section: Section) -> Self:
        """Each run of nouns and adjectives in a noun chunk, if it has a noun."""
        labels, excluded = batch.tokens.labels, frozenset(section.get("not_in_terms", ()))
        usable = labels["word"].map(lambda word: _may_be_in_a_term(word) and word.lower() not in excluded)
        # An adjective that follows its noun, as in "cellule embryonnaire", has a chunk of its own.
        follows = (
            adjectives(batch, section)
            & is_one_of(labels["chunk"], "B-ADJP")
            & (not section.get("adjectives_precede"))
        )
        follows[batch.chunks.ints["head"][batch.relations.ints["argument"]]] = False
        usable &= is_one_of(labels["chunk"], "B-NP", "I-NP") | follows
        nouns = usable & in_tag_class(batch, "noun")
        inside = nouns | (usable & adjectives(batch, section))
        continues = inside & np.roll(inside, 1) & (is_one_of(labels["chunk"], "I-NP") | follows)
        continues[batch.sentence_bounds[:-1]] = False
        run_starts = np.flatnonzero(inside & ~continues).astype(np.int32)
        run_ends = np.flatnonzero(inside & ~np.append(continues[1:], False)).astype(np.int32) + 1
        places = np.flatnonzero(nouns).astype(np.int32)
        runs = np.searchsorted(run_starts, places, side="right") - 1
        last_of_run = np.diff(runs, append=len(run_starts)) > 0
        heads, runs = places[last_of_run], runs[last_of_run]
        starts = np.maximum(run_starts[runs], heads + 1 - LONGEST_TERM)
        ends = (
            heads + 1
            if section.get("adjectives_precede")
            else np.minimum(run_ends[runs], starts + LONGEST_TERM)
        )

        words, lemmas = labels["word"].tolist(), labels.get("lemma", labels["word"]).tolist()
        proper = in_tag_class(batch, "proper", "facts").tolist()
        # Where adjectives agree with their noun, its lemma would not fit them, so the term stays as written.
        inflected = lemmas if section.get("adjectives_precede") else words

        def spelled(forms: list[str], token: int) -> str:
            word = words[token]
            if proper[token]:
                return word
            if word[1:].islower() and word.isalpha():
                return forms[token].lower()
            # A symbol such as "IL-2" or "mRNAs" keeps its capitals.
            return word[: len(forms[token])] if word.lower().startswith(forms[token].lower()) else word

        texts, head_texts = [], []
        for start, end, head in zip(starts.tolist(), ends.tolist(), heads.tolist(), strict=True):
            head_texts.append(spelled(lemmas, head))
            own = [spelled(inflected if n == head else words, n) for n in range(start, end)]
            texts.append(" ".join(own) if len(own) > 1 else head_texts[-1])
        return cls(starts, ends, heads, texts, head_texts)


def _may_be_in_a_term(word: str) -> bool:
    return (
        word[0].isalnum() and len(word) <= LONGEST_WORD and word.isprintable() and any(map(str.isalpha, word))
    )
