"""Choose which of a treebank's columns the tagger and the morphology learn."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column

MOST_TAGS = 150  # With more, a treebank's own tags spell out features, and the tagger takes universal ones.
MOST_INFLECTIONS = 100
LEAST_GAIN = 1 / 5000  # the share of words that a feature must set right to be chosen in context


def with_layers(corpus: Corpus, keep_tags: bool = False) -> Corpus:
    """The corpus with `inflection`, without a `pos` that repeats `tag`, and with tags too many as `xpos`."""
    labels, annotated = dict(corpus.labels), dict(corpus.annotated)
    if "pos" not in labels or "tag" not in labels:
        return corpus
    if len(labels["tag"].names) > MOST_TAGS and not keep_tags:
        labels["xpos"], labels["tag"], annotated["tag"] = labels["tag"], labels["pos"], annotated["pos"]
        if "morph" not in labels:
            labels["morph"], annotated["morph"] = labels["pos"].renamed(lambda tag: "_"), annotated["pos"]
    if labels["pos"].tolist() == labels["tag"].tolist():
        del labels["pos"], annotated["pos"]
    if "morph" in labels and (names := contextual_features(corpus.words, labels["tag"], labels["morph"])):
        labels["inflection"] = labels["morph"].renamed(lambda features: features and _only(features, names))
        annotated["inflection"] = annotated["morph"]
    return replace(corpus, labels=labels, annotated=annotated)


def contextual_features(words: Column, tags: Column, features: Column) -> list[str]:
    """The features that best tell apart the analyses of a word with one tag, in few combinations."""
    counts = Counter(
        zip(
            words.renamed(str.lower).codes.tolist(), tags.codes.tolist(), features.codes.tolist(), strict=True
        )
    )
    word, tag, bundle = np.array(list(counts), dtype=np.int64).T
    sizes, entries = np.array(list(counts.values())), word * len(tags.names) + tag
    bundles = Column(np.arange(len(features.names), dtype=np.int32), features.names)

    def errors(names: Collection[str]) -> float:
        """How many words would get other features than their own, given these."""
        inflections = bundles.renamed(lambda features: _only(features, names))
        if len(inflections.names) > MOST_INFLECTIONS:
            return np.inf
        _, groups = np.unique(entries * MOST_INFLECTIONS + inflections.codes[bundle], return_inverse=True)
        largest = np.zeros(len(groups), dtype=sizes.dtype)
        np.maximum.at(largest, groups, sizes)
        return float(sizes.sum() - largest.sum())

    left = sorted({feature.partition("=")[0] for name in features.names for feature in name.split("|")})
    chosen: list[str] = []
    wrong = errors(chosen)
    while left:
        fewest, name = min((errors([*chosen, name]), name) for name in left)
        if fewest > wrong - max(1, LEAST_GAIN * len(words)):
            break
        wrong = fewest
        chosen.append(left.pop(left.index(name)))
    return chosen


def _only(features: str, names: Collection[str]) -> str:
    return "|".join(feature for feature in features.split("|") if feature.partition("=")[0] in names) or "_"
