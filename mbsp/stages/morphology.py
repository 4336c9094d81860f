"""The stages that give Universal Dependencies' tags and features.

A treebank can have thousands of combinations of features, too many to choose among. But most follow from
the word. So one stage chooses the few that depend on the sentence, and another looks up the rest.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Strings
from mbsp.kernels.cascade._analogies import FeatureStep
from mbsp.kernels.cascade._block import Block, Step
from mbsp.kernels.cascade._sequences import TagFramer
from mbsp.learn.analogies import Analogies
from mbsp.learn.hashtable import chained
from mbsp.learn.labeling.features import respell
from mbsp.stages.compiled import CompiledStage
from mbsp.stages.sequence import SequenceStage
from mbsp.stages.tokens import token_columns

SMOOTHING = 1.0
SHORTEST_ROOT, LONGEST_PREFIX = 3, 4  # letters
FEWEST_WORDS, MOST_PREFIXES = 10, 16


class UniversalTagger(SequenceStage):
    """Gives each word its universal tag, in a model whose own tags are others."""

    kind, layer, provides = "pos", "pos", ("pos",)
    needs = ("word", "tag")
    framer = partial(TagFramer, column="pos")


class InflectionTagger(SequenceStage):
    """Chooses those of a word's features that depend on its sentence, such as case."""

    kind, layer, provides = "inflection", "inflection", ("inflection",)
    needs = ("word", "tag")
    framer = partial(TagFramer, column="inflection")


@dataclass(frozen=True, eq=False)
class FeatureFinder(CompiledStage):
    """Looks up all of a word's features, and its tag from a set that is too large for the tagger."""

    analogies: Analogies  # whose answers are rows of the next two
    features: Column
    own_tags: Column | None
    inflected: bool  # whether it reads the column `inflection`
    prefixes: list[str]  # those that lemmas lack, such as Czech "ne"; words that have one are compared apart

    kind = name = "morphology"
    layer = "morph"
    needs = ("word", "tag")
    optional = False

    def __post_init__(self) -> None:
        if self.analogies.n_answers > len(self.features) or len(self.own_tags or self.features) != len(
            self.features
        ):
            raise ValueError("the morphology names an analysis that it lacks")

    @property
    def requires(self) -> tuple[str, ...]:
        """The columns that it reads."""
        return (*self.needs, "inflection") if self.inflected else self.needs

    provides = ("morph",)

    def compile(self, block: Block) -> Step:
        """Its kernel for one thread."""
        return FeatureStep(block, self.analogies, self.features, self.own_tags, self.prefixes)

    @classmethod
    def train(cls, batch: Batch, corpus: Corpus, settings: object = None) -> Self:
        """Learn from the corpus, and label `batch`, its words."""
        columns = token_columns(batch)
        words = Column(columns["form"].codes, respell(columns["form"].names, "lower"))
        tags, inflected = corpus.labels.get("tag", columns["tag"]), "inflection" in columns
        blank = Column.of([""] * len(batch))
        layers = [corpus.labels.get(name, blank) for name in ("inflection", "morph", "xpos")]
        counts = Counter(zip(*(column.tolist() for column in (words, tags, *layers)), strict=True))
        # An entry without a word or a tag serves where a tag never had an inflection.
        usual = {}
        for (word, tag, inflection, features, own_tag), _ in reversed(counts.most_common()):
            if features:
                inflection = inflection if inflected else ""
                usual[word, tag, inflection] = usual["", "", inflection] = features, own_tag
        analyses = sorted(set(usual.values()))
        numbers = {analysis: number for number, analysis in enumerate(analyses)}
        spellings = Strings.of(word for word, _, _ in usual)
        tag_keys, inflection_keys = (_keys(entry[part] for entry in usual) for part in (1, 2))
        answers = np.array([numbers[analysis] for analysis in usual.values()], dtype=np.int32)
        prefixes = inflecting_prefixes(words, corpus.labels.get("lemma", words))
        prefix_keys = _keys(next(filter(word.startswith, prefixes), "") for word in spellings)
        stage = cls(
            Analogies.of(chained(inflection_keys, tag_keys) ^ prefix_keys, spellings, answers, SMOOTHING),
            Column.of(features.removeprefix("_") for features, _ in analyses),
            Column.of(own_tag for _, own_tag in analyses) if "xpos" in corpus.labels else None,
            inflected,
            prefixes,
        )
        stage(batch)
        return stage

    def state(self) -> dict[str, Any]:
        """What a model file holds of it."""
        return {
            "analogies": self.analogies.state(),
            "features": self.features.tolist(),
            "own_tags": self.own_tags.tolist() if self.own_tags else None,
            "inflected": self.inflected,
            "prefixes": self.prefixes,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """The reverse of `state`."""
        own_tags = Column.of(state["own_tags"]) if state["own_tags"] else None
        analogies = Analogies.from_state(state["analogies"])
        prefixes = list(map(str, state["prefixes"]))
        return cls(analogies, Column.of(state["features"]), own_tags, bool(state["inflected"]), prefixes)


def inflecting_prefixes(words: Column, lemmas: Column) -> list[str]:
    """The commonest beginnings that words have before their lemma's first letters, longest first."""
    counts: Counter[str] = Counter()
    for word, lemma in set(zip(words.tolist(), lemmas.renamed(str.lower).tolist(), strict=True)):
        if len(lemma) >= SHORTEST_ROOT and 0 < (start := word.find(lemma[:SHORTEST_ROOT])) <= LONGEST_PREFIX:
            counts[word[:start]] += 1
    common = sorted(
        (prefix for prefix in counts if counts[prefix] >= FEWEST_WORDS), key=lambda p: (-counts[p], p)
    )
    return sorted(common[:MOST_PREFIXES], key=len, reverse=True)


def _keys(texts: Iterable[str]) -> NDArray[np.uint64]:
    """Their hashes, with 0 for an empty one."""
    strings = Strings.of(texts)
    return strings.hashes * (np.diff(strings.offsets) > 0)
