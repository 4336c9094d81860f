"""What word vectors suggest of words that the text lacks: their word class, and what they might name."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.neural_network import MLPRegressor

from .sentences import NAME_TYPES, Sentence
from .wordlists import headwords

USES = ("NN", "NNS", "NNP", "JJ", "RB", "VB", "VBZ", "VBD", "VBG", "UH", "other")
SAME_USE = {"NNPS": "NNP", "VBP": "VB", "VBN": "VBD"}
NAMINGS = (*NAME_TYPES, "other")
FOLDS = 3
EPOCHS = 12
LEAST_SHARE = 0.2
SURE_SHARE = 0.75


class Vectors(NamedTuple):
    spellings: dict[str, str]  # each lower-cased word as it is most often written, the commonest words first
    rows: dict[str, int]
    table: np.ndarray

    @classmethod
    def of(cls, vocabulary: Any) -> "Vectors":
        """From a spaCy vocabulary whose keys are in order of frequency."""
        spellings, rows = {}, {}
        for key, row in vocabulary.vectors.key2row.items():
            text = vocabulary.strings[key]
            if (word := text.lower()) not in rows and word.isalpha():
                spellings[word], rows[word] = text, row
        return cls(spellings, rows, vocabulary.vectors.data)


def estimated_shares(
    vectors: Vectors, counts: Mapping[str, Counter[str]], labels: Sequence[str]
) -> np.ndarray:
    """The share of each label among the uses of each word that has a vector.

    No word's own counts go into its estimate, so that the stages learn how far to trust it for new words.
    """
    words = list(vectors.rows)
    inputs = vectors.table[list(vectors.rows.values())]
    inputs *= 6 / np.linalg.norm(inputs, axis=1, keepdims=True).clip(1e-6)
    seen = np.array([number for number, word in enumerate(words) if word in counts])
    tallies = np.array([[counts[words[number]][label] for label in labels] for number in seen], np.float32)
    totals = tallies.sum(axis=1)
    folds = np.array([zlib.crc32(word.encode()) % FOLDS for word in words])
    unseen = np.array([word not in counts for word in words])
    shares = np.zeros((len(words), len(labels)), dtype=np.float32)
    for fold in range(FOLDS):
        network = MLPRegressor(hidden_layer_sizes=(160,), alpha=0.1, batch_size=512, random_state=0)
        rest = folds[seen] != fold
        known = inputs[seen[rest]], (tallies / totals[:, None])[rest], np.log1p(totals[rest])
        for _ in range(EPOCHS):
            network.partial_fit(*known)
        estimates = network.predict(inputs)
        shares[unseen] += estimates[unseen] / FOLDS
        shares[seen[~rest]] = estimates[seen[~rest]]
    return shares


def classes(shares: np.ndarray, labels: Sequence[str]) -> list[str]:
    """Such as "ORG!" for a sure label, "ORG|LOC" for two likely ones, and "ORG" otherwise."""
    order = np.argsort(-shares, axis=1)[:, :2]
    found = []
    for (best, second), (top, next_) in zip(
        order.tolist(), np.take_along_axis(shares, order, 1), strict=True
    ):
        rest = "!" if top > SURE_SHARE else f"|{labels[second]}" * int(next_ > LEAST_SHARE)
        found.append(labels[best] + rest)
    return found


def vector_lists(vectors: Vectors, sentences: Iterable[Sentence]) -> dict[str, dict[str, str]]:
    """The lexicon's columns `usage` and `naming`. The second also says how the word is usually written."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    namings: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for place, token in enumerate(sentence):
            word, use, kind = token.text.lower(), SAME_USE.get(token.tag, token.tag), token.entity[2:]
            uses[word][use if use in USES else "other"] += 1
            if word != token.text and (place or kind in NAME_TYPES):
                namings[word][kind if kind in NAME_TYPES else "other"] += 1
    usage = classes(estimated_shares(vectors, uses, USES), USES)
    naming = classes(estimated_shares(vectors, namings, NAMINGS), NAMINGS)
    cases = (
        "x" if text.islower() else "XX" if text.isupper() else "Xx" for text in vectors.spellings.values()
    )
    return {
        "usage": dict(zip(vectors.rows, usage, strict=True)),
        "naming": {
            word: f"{case} {kind}" for word, case, kind in zip(vectors.rows, cases, naming, strict=True)
        },
    }


def organisations(vectors: Vectors, naming: Mapping[str, str]) -> list[str]:
    """The words that probably name one, and are no common word."""
    likely = ("Xx ORG!", "XX ORG!", "Xx ORG", "Xx ORG|MISC")
    common = headwords()["n"] | headwords()["a"]
    return [vectors.spellings[word] for word, kind in naming.items() if kind in likely and word not in common]
