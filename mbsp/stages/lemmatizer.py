"""Lemmas by analogy with the words that end alike, and from a lexicon where analogy would be wrong."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus
from mbsp.data.strings import CodePoints, Column, Ints, Strings, shared_length
from mbsp.io.modelfile import array
from mbsp.kernels.cascade import _lemmas
from mbsp.kernels.cascade._block import Block, Step
from mbsp.kernels.text import _hashtable
from mbsp.learn.hashtable import HashTable
from mbsp.learn.labeling.features import respell
from mbsp.learn.memory import Memory, Settings
from mbsp.stages.compiled import CompiledStage
from mbsp.stages.lemma_ranking import LemmaRanking
from mbsp.stages.tokens import token_columns

if TYPE_CHECKING:
    from mbsp.stages.overlays.recall import Recall

ANALOGY = Settings(algorithm="igtree", weighting="none")  # the tag first, then the letters from the end


def keys_of(words: Column, tags: Column) -> NDArray[np.uint64]:
    return words.names.hashes[words.codes] ^ tags.names.hashes[tags.codes] * np.uint64(3)


class Perfect(NamedTuple):
    """When a contraction such as "'s" has another lemma than usual: before a participle with an object."""

    lemma: str
    words: tuple[str, ...]  # the contraction, in lower case
    tags: tuple[str, ...]  # its tags as a verb
    tags_between: tuple[str, ...]  # what may stand before the participle
    participle_tags: tuple[str, ...]
    object_tags: tuple[str, ...]  # what an object may start with
    always: tuple[str, ...]  # participles that need no object
    never: tuple[str, ...]  # participles whose passive has one

    @classmethod
    def from_state(cls, state: list[Any]) -> Self:
        return cls(str(state[0]), *(tuple(map(str, items)) for items in state[1:]))


@dataclass(frozen=True, eq=False)
class Lemmatizer(CompiledStage):
    """A rule cuts some letters off a word and adds others; rule 0 does nothing."""

    cuts: Ints
    additions: Strings
    lexicon: HashTable  # (lower-cased word, tag) -> rule
    analogy: Memory
    alphabet: CodePoints
    tags: tuple[str, ...]
    cased_tags: tuple[str, ...]  # whose lemmas keep their capitals
    domains: tuple[HashTable, ...] = ()  # lexicons from adapting; a later one overrules
    perfect: Perfect | None = None
    lessons: tuple["Recall", ...] = ()
    ranking: LemmaRanking | None = None  # learned from a treebank; takes the place of `lexicon` and `analogy`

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
        if (
            self.cuts.min() < 0
            or not len(self.alphabet)
            or self.analogy.statistics.n_features != _lemmas.ENDING + 1
        ):
            raise ValueError("the lemmatizer's rules are malformed")
        if self.cuts[0] or self.additions[0]:
            raise ValueError("the lemmatizer's first rule must do nothing")

    @property
    def edits(self) -> list[tuple[int, str]] | None:
        """Every way in which it can change a lower-cased word: the letters cut, and the ending added.

        None if it can also change a word's start or middle.
        """
        return None if self.ranking else list(zip(self.cuts.tolist(), self.additions, strict=True))

    @property
    def by_context(self) -> list[tuple[str, str]]:
        """Each (word, lemma) that only the rest of the sentence can bring about."""
        return [(word, self.perfect.lemma) for word in self.perfect.words] if self.perfect else []

    def compile(self, block: Block) -> Step:
        step: Step = _lemmas.LemmaStep(block, self)
        for recall in self.lessons:
            step = recall.after_lemmatizer(step)
        return step

    @classmethod
    def of(cls, lemmas: Mapping[tuple[str, str], str]) -> Self:
        """Learn from (word, tag) -> lemma. Of words that differ only in case, the last counts."""
        numbers = {(0, ""): 0}
        words, tags, rules = rules_of(lemmas, numbers)
        alphabet = np.unique(words.names.chars)
        instances = np.column_stack([tags.codes, _lemmas.endings(words, alphabet)])
        analogy = Memory.build(instances, rules, ANALOGY)
        irregular = analogy.classify(instances).classes != rules
        return cls(
            np.array([cut for cut, _ in numbers], dtype=np.int32),
            Strings.of(addition for _, addition in numbers),
            HashTable.of(keys_of(words, tags)[irregular], rules[irregular]),
            analogy,
            alphabet,
            tuple(tags.names),
            cased_tags_of(lemmas),
        )

    def extended(self, lemmas: Mapping[tuple[str, str], str]) -> Self:
        """A lemmatizer that also has this lexicon."""
        numbers = {rule: n for n, rule in enumerate(zip(self.cuts.tolist(), self.additions, strict=True))}
        words, tags, rules = rules_of(lemmas, numbers)
        cuts, additions = zip(*numbers, strict=True)
        domains = (*self.domains, HashTable.of(keys_of(words, tags), rules))
        return replace(self, cuts=np.array(cuts, np.int32), additions=Strings.of(additions), domains=domains)

    @classmethod
    def train(cls, batch: Batch, corpus: Corpus, settings: object = None) -> Self:
        lemmas = commonest_lemmas(batch, corpus)
        if any(corpus.tokens):
            cased, counts = cased_tags_of(lemmas), Counter(token_columns(batch)["form"].tolist())
            ranking = LemmaRanking.of(lemmas, cased, [word for word, count in counts.items() if count > 1])
            stage = replace(cls.of({("a", ""): "a"}), cased_tags=cased, ranking=ranking)
        else:
            stage = cls.of(lemmas)
        stage(batch)
        return stage

    def state(self) -> dict[str, Any]:
        parts = {
            "lexicon": self.lexicon.state(),
            "analogy": self.analogy.state(),
            "additions": self.additions.items,
            "ranking": self.ranking and self.ranking.state(),
            "domains": [table.state() for table in self.domains],
            "perfect": self.perfect and list(self.perfect),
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
            Perfect.from_state(state["perfect"]) if state.get("perfect") else None,
            ranking=LemmaRanking.from_state(state["ranking"]) if state.get("ranking") else None,
        )


def cased_tags_of(lemmas: Mapping[tuple[str, str], str]) -> tuple[str, ...]:
    """The tags whose lemmas mostly keep the capitals of their words."""
    cased = Counter[str]()
    for (word, tag), lemma in lemmas.items():
        if word != word.lower():
            cased[tag] += 1 if lemma != lemma.lower() else -1
    return tuple(tag for tag, balance in cased.items() if balance > 0)


def rules_of(
    lemmas: Mapping[tuple[str, str], str], numbers: dict[tuple[int, str], int]
) -> tuple[Column, Column, Ints]:
    """Each lower-cased word, its tag, and the number of its rule. New rules are added to `numbers`."""
    lowered = (respell(Strings.of(texts), "lower") for texts in ((w for w, _ in lemmas), lemmas.values()))
    entries = {}
    for (_, tag), word, lemma in zip(lemmas, *lowered, strict=True):
        shared = shared_length(word, lemma)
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
