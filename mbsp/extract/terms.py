"""Terms, the contexts that they occur in, and how much they say about each field (eq. 7)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import snowballstemmer
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.strings import Column, Floats, Ints, Strings
from mbsp.extract.columns import cascade_columns, line_columns
from mbsp.extract.examples import TrainingSet
from mbsp.extract.layout import PARAGRAPH, bounds_at
from mbsp.io.modelfile import array
from mbsp.kernels.cascade._framing import RARE
from mbsp.kernels.text import _hashtable
from mbsp.learn.hashtable import HashTable
from mbsp.learn.labeling.features import N_FOLDS, respell, sequence_of
from mbsp.learn.labeling.vocabulary import RESERVED, learn_values
from mbsp.stages.tokens import is_one_of, token_columns

PHRASE_BREAKS = (*",;:.!?()[]“”", "--", "—", "...", "and", "or", "but", "nor")
FEW_TOKENS = 200_000  # In fewer, even a word seen once helps to tell the classes of documents apart.


def spelled(batch: Batch, *steps: str) -> Column:
    forms = token_columns(batch)["form"]
    names = forms.names
    for step in steps:
        names = respell(names, step)
    return Column(forms.codes, names)


def stemmed(words: Sequence[str]) -> Strings:
    stemmer = snowballstemmer.stemmer("english")  # Threads cannot share one.
    stemmer.maxCacheSize = 0  # No word comes twice.
    return Strings.of(stemmer.stemWords(words))


def stems(batch: Batch) -> Column:
    words = spelled(batch, "lower")
    # The stemmer takes UTF-8, which has no lone surrogates.
    chars = np.where(words.names.chars >> 11 == 0xD800 >> 11, np.uint32(0xFFFD), words.names.chars)
    return Column(words.codes, stemmed(Strings(chars, words.names.offsets).items))


SOURCES: dict[str, Callable[[Batch], Column]] = {
    "stem": stems,
    "shape": lambda batch: spelled(batch, "shape"),
    "suffix": lambda batch: spelled(batch, "lower", "suffix3"),
    "opener": lambda batch: line_columns(batch)["opener"],
    "name": lambda batch: cascade_columns(batch)["name"],
}


@dataclass(frozen=True, eq=False)
class TermTable:
    """A row of numbers for each term. All rare terms share one, as do those that training never saw.

    The terms are kept only as hashes.
    """

    source: str
    numbers: HashTable
    rows: Floats

    def __post_init__(self) -> None:
        if self.source not in SOURCES or self.numbers.largest() >= len(self.rows):
            raise ValueError("a table of terms points outside itself")

    def __call__(self, batch: Batch) -> Floats:
        terms = SOURCES[self.source](batch)
        return self.rows.take(self.numbers.find(terms.names.hashes, RARE), axis=0).take(terms.codes, axis=0)

    def state(self) -> dict[str, Any]:
        return {"source": self.source, "vocabulary": {"table": self.numbers.state()}, "rows": self.rows}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(
            state["source"], HashTable.from_state(state["vocabulary"]["table"]), finite(state, "rows", 2)
        )


def finite(state: dict[str, Any], key: str, ndim: int) -> Floats:
    values = array(state, key, np.float32, ndim)
    if not np.isfinite(values).all():
        raise ValueError(f"{key} holds what is not a number")
    return values


def number_terms(examples: TrainingSet, source: str) -> tuple[HashTable, Ints, int]:
    """The terms' numbers, each token's number, and how many numbers there are."""
    terms = SOURCES[source](examples.batch)
    least_count = 1 if examples.by_class and len(terms) < FEW_TOKENS else 2
    known = learn_values(terms, examples.folds, least_count).ids(terms.names) != RARE
    hashes = np.unique(terms.names.hashes[known])  # Sorted, they show neither order nor frequency.
    numbers = HashTable.of(hashes, np.arange(len(hashes)) + len(RESERVED))
    return numbers, numbers.find(terms.names.hashes, RARE)[terms.codes], len(hashes) + len(RESERVED)


def tally(shape: tuple[int, ...], *indices: NDArray[np.integer]) -> Floats:
    cells = np.ravel_multi_index(indices, shape)
    return np.bincount(cells, minlength=int(np.prod(shape))).reshape(shape).astype(np.float32)


def without_each(by_fold: Floats, folds: Ints) -> Floats:
    """The counts without each fold, and last all of them. A lone fold cannot be left out."""
    totals = by_fold.sum(axis=0, keepdims=True)
    return np.concatenate([totals - by_fold * folds.any(), totals])


def phrase_bounds(batch: Batch) -> Ints:
    """Punctuation and conjunctions separate phrases, and are phrases of their own."""
    breaks = np.flatnonzero(is_one_of(spelled(batch, "lower"), *PHRASE_BREAKS))
    edges: list[np.ndarray] = [breaks, breaks + 1, batch.sentence_bounds, bounds_at(batch, PARAGRAPH)]
    return np.unique(np.concatenate(edges)).astype(np.int32)


def context_bounds(examples: TrainingSet, contexts: str) -> Ints:
    """Phrases also end where spans do, so that each has one label."""
    if examples.by_class or contexts == "documents":
        return examples.bounds
    return np.union1d(
        phrase_bounds(examples.batch), np.append(examples.spans.ints["start"], examples.spans.ints["end"])
    )


def u_measure(n: Floats, holding: Floats, relevant: Floats, total: Floats) -> Floats:
    """`n` of the `holding` contexts that have the term are relevant, and `relevant` of all contexts are.

    With the paper's n, n', m and m', the numerator nm' - n'm is `n * total - holding * relevant`.
    """
    spread = np.sqrt(holding * (total - holding)) * np.sqrt(relevant * (total - relevant))
    return np.sqrt(total) * (n * total - holding * relevant) / np.maximum(spread, 1)


def measures(examples: TrainingSet, terms: Ints, n_terms: int, contexts: str, measure: str) -> Floats:
    """[fold left out or -1, term, field]"""
    bounds, n_fields = context_bounds(examples, contexts), len(examples.fields)
    owners, folds = sequence_of(bounds), examples.folds[bounds[:-1]]
    is_relevant = np.zeros((len(folds), n_fields + 1), dtype=np.bool_)
    is_relevant[owners, examples.targets] = True
    is_relevant = is_relevant[:, 1:]
    firsts = _hashtable.number_pairs(owners, terms)[1]
    owners, terms = owners[firsts], terms[firsts]
    rows, fields = np.nonzero(is_relevant[owners])
    n = without_each(tally((N_FOLDS, n_terms, n_fields), folds[owners[rows]], terms[rows], fields), folds)
    holding = without_each(tally((N_FOLDS, n_terms), folds[owners], terms), folds)
    rows, fields = np.nonzero(is_relevant)
    relevant = without_each(tally((N_FOLDS, n_fields), folds[rows], fields), folds)
    total = without_each(tally((N_FOLDS,), folds), folds)
    scores = u_measure(n, holding[:, :, None], relevant[:, None, :], total[:, None, None])
    return scores if measure == "u" else scores**2
