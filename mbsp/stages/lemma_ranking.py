"""Lemmas from a treebank: of the rules that a word's ending suggests, prefer one that gives a known lemma."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from mbsp.data.strings import Ints, Strings, shared_length
from mbsp.io.modelfile import array
from mbsp.learn.analogies import Analogies
from mbsp.learn.hashtable import HashTable, chained
from mbsp.learn.labeling.features import respell

SMOOTHING = 3.0
LONGEST_REPLACED, LONGEST_REPLACEMENT = 3, 2
LONGEST_RARE_ENDING = 3  # A rule for one word that was seen once may not spell out more of it.


class Edit(NamedTuple):
    """Cuts so many letters off the end, replaces the first `old` in the rest by `new`, and adds an ending."""

    cut: int
    old: str
    new: str
    ending: str


def edit_of(word: str, lemma: str) -> Edit:
    """A prefix or a change inside counts if it saves letters, as in nejlepší, opgebeld and Häuser."""
    shared = shared_length(word, lemma)
    most, best = shared + 1, Edit(len(word) - shared, "", "", lemma[shared:])
    for stop in range(shared + 1, min(shared + LONGEST_REPLACED, len(word)) + 1):
        for lemma_stop in range(shared, min(shared + LONGEST_REPLACEMENT + 1, len(lemma))):
            more = shared_length(word[stop:], lemma[lemma_stop:])
            if shared + more > most and word.find(word[shared:stop]) == shared:
                old, new = word[shared:stop], lemma[shared:lemma_stop]
                most, best = (
                    shared + more,
                    Edit(len(word) - stop - more, old, new, lemma[lemma_stop + more :]),
                )
    return best


@dataclass(frozen=True, eq=False)
class LemmaRanking:
    """Rule 0 does nothing."""

    cuts: Ints
    pieces: Strings  # each rule's `old`, `new` and `ending`
    analogies: Analogies  # (tag, lower-cased word) -> rule
    verbatim: HashTable  # (tag, word as written) -> a rule that also sets the capitals
    lemmas: HashTable  # (tag or 0, lower-cased lemma) -> 1

    def __post_init__(self) -> None:
        n_rules = len(self.cuts)
        if (
            max(self.analogies.n_answers, self.verbatim.largest() + 1) > n_rules
            or len(self.pieces) != 3 * n_rules
        ):
            raise ValueError("the lemmatizer names a rule that it lacks")
        if self.cuts.min() < 0:
            raise ValueError("the lemmatizer's rules are malformed")

    @classmethod
    def of(
        cls, lemmas: Mapping[tuple[str, str], str], cased_tags: Collection[str], common: Collection[str]
    ) -> Self:
        """Learn from (word, tag) -> lemma. Of words that differ only in case, the last counts.

        Only the `common` words may have a rule of their own that spells out much of their lemma.
        """
        small_words = respell(Strings.of(word for word, _ in lemmas), "lower")
        small_lemmas = respell(Strings.of(lemmas.values()), "lower")
        rows = list(zip(lemmas, lemmas.values(), small_words, small_lemmas, strict=True))
        usual = {(small, tag): small_lemma for (_, tag), _, small, small_lemma in rows}
        edits = {entry: edit_of(entry[0], lemma) for entry, lemma in usual.items()}
        exceptions = {}
        for (word, tag), lemma, small, _ in rows:
            edit = edit_of(word, lemma)
            if edit != edits[small, tag] if tag in cased_tags else lemma != usual[small, tag]:
                exceptions[word, tag] = edit
        uses = Counter([*edits.values(), *exceptions.values()])
        shown = {*common, *respell(Strings.of(common), "lower")}
        for found in (edits, exceptions):
            for entry, edit in list(found.items()):
                if uses[edit] == 1 and len(edit.ending) > LONGEST_RARE_ENDING and entry[0] not in shown:
                    found[entry] = Edit(0, "", "", "")
        rules = sorted({Edit(0, "", "", ""), *edits.values(), *exceptions.values()})
        numbers = {rule: number for number, rule in enumerate(rules)}

        def columns(found: Mapping[tuple[str, str], Edit]) -> tuple[np.ndarray, Strings, Ints]:
            words, tags = (Strings.of(entry[part] for entry in found) for part in (0, 1))
            return tags.hashes, words, np.array([numbers[edit] for edit in found.values()], dtype=np.int32)

        tags, words, answers = columns(exceptions)
        lemma_tags = Strings.of(tag for _, tag in lemmas).hashes
        known = [chained(context, small_lemmas.hashes) for context in (lemma_tags, np.zeros_like(lemma_tags))]
        return cls(
            np.array([rule.cut for rule in rules], dtype=np.int32),
            Strings.of(piece for rule in rules for piece in (rule.old, rule.new, rule.ending)),
            Analogies.of(*columns(edits), SMOOTHING),
            HashTable.of(chained(tags, words.hashes), answers),
            HashTable.of(np.concatenate(known), np.ones(2 * len(lemmas), dtype=np.int32)),
        )

    def state(self) -> dict[str, Any]:
        """What a model file holds of it."""
        tables = {name: getattr(self, name).state() for name in ("analogies", "verbatim", "lemmas")}
        return {"cuts": self.cuts, "pieces": self.pieces.items, **tables}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The reverse of `state`."""
        return cls(
            array(state, "cuts", np.int32),
            Strings.of(state["pieces"]),
            Analogies.from_state(state["analogies"]),
            HashTable.from_state(state["verbatim"]),
            HashTable.from_state(state["lemmas"]),
        )
