"""Lemmas by analogy with the words that end alike, and from a lexicon where analogy would be wrong."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os.path import commonprefix
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus
from mbsp.data.strings import CodePoints, Column, Ints, Strings, ranges
from mbsp.io.modelfile import array
from mbsp.kernels.text import _hashtable
from mbsp.learn.hashtable import HashTable
from mbsp.learn.labeling.features import Frame, respell
from mbsp.learn.labeling.labeler import Guesses
from mbsp.learn.memory import Memory, Settings
from mbsp.stages.overlays.recall import Recall
from mbsp.stages.tokens import token_columns

ENDING = 5  # letters that the analogy looks at
ANALOGY = Settings(algorithm="igtree", weighting="none")  # the tag first, then the letters from the end


def keys_of(words: Column, tags: Column) -> NDArray[np.uint64]:
    return words.names.hashes[words.codes] ^ tags.names.hashes[tags.codes] * np.uint64(3)


def endings(words: Column, tags: Ints, alphabet: CodePoints) -> Ints:
    """A tag and the last letters of each word, as numbers: 0 before the word, -1 if never seen."""
    offsets = words.names.offsets
    places = offsets[words.codes + 1, None] - np.arange(1, ENDING + 1, dtype=np.int32)
    chars = np.append(words.names.chars, alphabet[0])
    numbers = np.searchsorted(alphabet, chars, side="right").astype(np.int32)
    numbers[alphabet[numbers - 1] != chars] = -1
    return np.column_stack(
        [tags, np.where(places >= offsets[words.codes, None], numbers[np.maximum(places, 0)], 0)]
    )


@dataclass(frozen=True, eq=False)
class Lemmatizer:
    """A rule cuts some letters off a word and adds others; rule 0 does nothing."""

    cuts: Ints
    additions: Strings
    lexicon: HashTable  # (lower-cased word, tag) -> rule
    analogy: Memory
    alphabet: CodePoints
    tags: tuple[str, ...]
    cased_tags: tuple[str, ...]  # whose lemmas keep their capitals
    domains: tuple[HashTable, ...] = ()  # lexicons from adapting; a later one overrules
    lessons: Recall | None = None

    kind = name = "lemmatizer"
    layer = "lemma"
    requires = ("word", "tag")
    provides = ("lemma",)
    optional = False

    def __post_init__(self) -> None:
        n_rules = len(self.additions)
        largest = max(table.largest() for table in (self.lexicon, *self.domains))
        if len(self.cuts) != n_rules or max(largest + 1, self.analogy.n_classes) > n_rules:
            raise ValueError("the lemmatizer names a rule that it lacks")
        if self.cuts.min() < 0 or not len(self.alphabet) or self.analogy.statistics.n_features != ENDING + 1:
            raise ValueError("the lemmatizer's rules are malformed")
        if self.cuts[0] or self.additions[0]:
            raise ValueError("the lemmatizer's first rule must do nothing")

    def rules(self, lowered: Column, tags: Column) -> Ints:
        numbers = {tag: number for number, tag in enumerate(self.tags)}
        queries = endings(lowered, tags.map(lambda tag: numbers.get(tag, -1), np.int32), self.alphabet)
        rules, keys = self.analogy.classify(queries).classes, keys_of(lowered, tags)
        for listed in (table.find(keys, -1) for table in (self.lexicon, *self.domains)):
            rules = np.where(listed >= 0, listed, rules)
        return rules

    def __call__(self, batch: Batch) -> None:
        columns = token_columns(batch)
        codes, firsts = _hashtable.number_pairs(columns["form"].codes, columns["tag"].codes)
        words, tags = columns["form"].take(firsts), columns["tag"].take(firsts)
        lowered = respell(words.names, "lower")
        rules = self.rules(Column(words.codes, lowered), tags)

        pieces = lowered + words.names + self.additions
        stems = words.codes + len(lowered) * tags.map(self.cased_tags.__contains__, np.int32)
        kept = pieces.offsets[stems + 1] - pieces.offsets[stems] - self.cuts[rules]
        rules = np.where((kept >= 0) & (kept + np.diff(self.additions.offsets)[rules] > 0), rules, 0)
        added = rules + 2 * len(lowered)
        starts = np.column_stack([pieces.offsets[stems], pieces.offsets[added]]).ravel()
        ends = np.column_stack(
            [pieces.offsets[stems + 1] - self.cuts[rules], pieces.offsets[added + 1]]
        ).ravel()
        offsets = np.append(0, np.cumsum(ends - starts)[1::2]).astype(np.int32)
        lemmas = Strings(pieces.chars[ranges(starts, ends)[1]], offsets)
        if self.lessons:
            frame = Frame.over(columns, batch.sentence_bounds)
            rows, taught = self.lessons.find(batch, frame, Guesses.blank(0, self.lessons.labels))
            codes[rows], lemmas = taught + len(lemmas), lemmas + self.lessons.labels
        columns["lemma"] = Column(codes, lemmas)

    @classmethod
    def of(cls, lemmas: Mapping[tuple[str, str], str]) -> Self:
        """Learn from (word, tag) -> lemma. Of words that differ only in case, the last counts."""
        numbers = {(0, ""): 0}
        words, tags, rules = rules_of(lemmas, numbers)
        alphabet, cased = np.unique(words.names.chars), Counter[str]()
        for (word, tag), lemma in lemmas.items():
            if word != word.lower():
                cased[tag] += 1 if lemma != lemma.lower() else -1
        stage = cls(
            np.array([cut for cut, _ in numbers], dtype=np.int32),
            Strings.of(addition for _, addition in numbers),
            HashTable.of(np.zeros(0, dtype=np.uint64), rules[:0]),
            Memory.build(endings(words, tags.codes, alphabet), rules, ANALOGY),
            alphabet,
            tuple(tags.names),
            tuple(tag for tag, balance in cased.items() if balance > 0),
        )
        irregular = stage.rules(words, tags) != rules
        return replace(stage, lexicon=HashTable.of(keys_of(words, tags)[irregular], rules[irregular]))

    def extended(self, lemmas: Mapping[tuple[str, str], str]) -> Self:
        """A lemmatizer that also has this lexicon."""
        numbers = {rule: n for n, rule in enumerate(zip(self.cuts.tolist(), self.additions, strict=True))}
        words, tags, rules = rules_of(lemmas, numbers)
        cuts, additions = zip(*numbers, strict=True)
        domains = (*self.domains, HashTable.of(keys_of(words, tags), rules))
        return replace(self, cuts=np.array(cuts, np.int32), additions=Strings.of(additions), domains=domains)

    @classmethod
    def train(cls, batch: Batch, corpus: Corpus, settings: object = None) -> Self:
        stage = cls.of(commonest_lemmas(batch, corpus))
        stage(batch)
        return stage

    def state(self) -> dict[str, Any]:
        parts = {
            "lexicon": self.lexicon.state(),
            "analogy": self.analogy.state(),
            "additions": self.additions.items,
            "domains": [table.state() for table in self.domains],
        }
        return parts | {name: getattr(self, name) for name in ("cuts", "alphabet", "tags", "cased_tags")}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(
            array(state, "cuts", np.int32, 1),
            Strings.of(state["additions"]),
            HashTable.from_state(state["lexicon"]),
            Memory.from_state(state["analogy"]),
            array(state, "alphabet", np.uint32, 1),
            tuple(state["tags"]),
            tuple(state["cased_tags"]),
            tuple(map(HashTable.from_state, state["domains"])),
        )


def rules_of(
    lemmas: Mapping[tuple[str, str], str], numbers: dict[tuple[int, str], int]
) -> tuple[Column, Column, Ints]:
    """Each lower-cased word, its tag, and the number of its rule. New rules are added to `numbers`."""
    lowered = (respell(Strings.of(texts), "lower") for texts in ((w for w, _ in lemmas), lemmas.values()))
    entries = {}
    for (_, tag), word, lemma in zip(lemmas, *lowered, strict=True):
        shared = len(commonprefix([word, lemma]))
        entries[word, tag] = numbers.setdefault((len(word) - shared, lemma[shared:]), len(numbers))
    words, tags = (Column.of(key[part] for key in entries) for part in (0, 1))
    return words, tags, np.array(list(entries.values()), dtype=np.int32)


def commonest_lemmas(batch: Batch, corpus: Corpus) -> dict[tuple[str, str], str]:
    """The lemma that each (word, tag) has most often, with the commonest entries last."""
    words, lemmas = token_columns(batch)["form"], corpus.labels["lemma"]
    tags = corpus.labels["tag"] if "tag" in corpus.labels else batch.tokens.labels["tag"]
    entries, _ = _hashtable.number_pairs(
        np.where(lemmas.map(bool) & tags.map(bool), words.codes, -1), tags.codes
    )
    numbers, firsts = _hashtable.number_pairs(entries, lemmas.codes)
    rows = firsts[np.argsort(np.bincount(numbers[numbers >= 0]), kind="stable")]
    keys = zip(words.take(rows).tolist(), tags.take(rows).tolist(), strict=True)
    found: dict[tuple[str, str], str] = {}
    for key, lemma in zip(keys, lemmas.take(rows).tolist(), strict=True):
        found.pop(key, None)
        found[key] = lemma
    return found
