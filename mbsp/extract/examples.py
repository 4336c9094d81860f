"""Parsed training documents with their answers, and the folds that they are cross-validated in."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mbsp.data.batch import Batch, Table
from mbsp.data.spans import span_of_each, write_spans
from mbsp.data.strings import Ints, ranges
from mbsp.extract.automaton import MARKED, PLAIN
from mbsp.extract.layout import TEXT, bounds_at
from mbsp.learn.labeling.features import N_FOLDS, folds_of, sequence_of

FEWEST_PARTS = 2 * N_FOLDS
SAMPLE_TOKENS = 200_000


@dataclass(frozen=True, eq=False)
class TrainingSet:
    batch: Batch
    spans: Table  # in tokens; the names of its types are the fields
    by_class: bool = False  # Each span is a whole document, and its type the document's class.

    @property
    def fields(self) -> Sequence[str]:
        return self.spans.labels["type"].names.items

    @cached_property
    def bounds(self) -> Ints:
        return bounds_at(self.batch, TEXT)

    @cached_property
    def parts(self) -> Ints:
        """The bounds of what is held out whole: documents; or if they are few, runs of their sentences."""
        if len(self.bounds) > FEWEST_PARTS or self.by_class:
            return self.bounds
        sentences = self.batch.sentence_bounds
        cuts = sentences[np.linspace(0, len(sentences) - 1, FEWEST_PARTS + 1).astype(np.intp)]
        covering = np.append(span_of_each(self.spans, len(self.batch)), np.int32(-1))
        return np.union1d(self.bounds, cuts[(covering[cuts] < 0) | (covering[cuts] != covering[cuts - 1])])

    @cached_property
    def folds(self) -> Ints:
        """Each token's. Documents often come sorted by class, so those are dealt out in turn."""
        count = len(self.parts) - 1
        if not self.by_class:
            return folds_of(count)[sequence_of(self.parts)]
        turns = np.argsort(np.argsort(self.spans.labels["type"].codes, kind="stable"))
        return (turns % N_FOLDS).astype(np.int32)[sequence_of(self.parts)]

    @cached_property
    def targets(self) -> Ints:
        """Each token's field, counted from 1; or 0."""
        return np.append(self.spans.labels["type"].codes + 1, np.int32(0))[
            span_of_each(self.spans, len(self.batch))
        ]

    def labels(self, prefixes: str) -> Ints:
        return self.targets if prefixes == PLAIN else write_spans(self.spans, len(self.batch), MARKED).codes

    def sample(self) -> tuple[Ints, Ints]:
        """The tokens of enough whole documents to tune a few numbers on, and those documents' bounds."""
        lengths = np.diff(self.bounds)
        order = np.random.default_rng(0).permutation(len(lengths))
        count = max(int(np.searchsorted(np.cumsum(lengths[order]), SAMPLE_TOKENS)) + 1, FEWEST_PARTS)
        chosen = np.sort(order[:count])
        rows = ranges(self.bounds[chosen], self.bounds[chosen + 1])[1]
        return rows, np.append(0, np.cumsum(lengths[chosen])).astype(np.int32)
