"""Texts as bags of weighted words, alike for training and for ranking."""

from typing import NamedTuple, Self

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.strings import Column, Floats, Ints, ranges
from mbsp.extract.decoding import Doubles
from mbsp.extract.layout import character_shapes, is_alphanumeric
from mbsp.extract.terms import spelled
from mbsp.kernels.text import _hashtable
from mbsp.learn.labeling.features import sequence_of


class Words(NamedTuple):
    """Runs of letters and digits in lower case, and single marks. `ada@nasa.gov` is one token but five."""

    column: Column  # with distinct names
    firsts: Ints  # each token's first word, and the number of words

    @classmethod
    def of(cls, batch: Batch) -> Self:
        """Cut each distinct token once."""
        tokens = spelled(batch, "lower")
        chars, offsets = tokens.names.chars, tokens.names.offsets
        inside = is_alphanumeric(character_shapes(chars))
        is_edge = np.ones(len(chars) + 1, dtype=np.bool_)
        is_edge[1:-1] = ~(inside[:-1] & inside[1:])
        is_edge[offsets] = True
        edges = np.flatnonzero(is_edge).astype(np.int32)
        places = np.searchsorted(edges, offsets).astype(np.int32)
        starts, stops = places[tokens.codes], places[tokens.codes + 1]
        column = Column.of_spans(chars, edges[:-1], edges[1:]).take(ranges(starts, stops)[1])
        return cls(column, np.append(np.int32(0), np.cumsum(stops - starts, dtype=np.int32)))


class Bag(NamedTuple):
    """The different words of each text, as the rows of a sparse matrix."""

    words: Ints
    counts: Ints
    bounds: Ints  # each text's first entry, and the number of entries

    @classmethod
    def of(cls, words: Ints, bounds: Ints) -> Self:
        """Count the words of texts, none of which is empty."""
        entries, firsts = _hashtable.number_pairs(sequence_of(bounds), words)
        counts = np.bincount(entries).astype(np.int32)
        return cls(words[firsts], counts, np.searchsorted(firsts, bounds).astype(np.int32))

    def values(self, importance: Floats) -> Doubles:
        """Each entry's log count times its word's importance, scaled so that each text has length 1."""
        values = (1 + np.log(self.counts)) * importance[self.words]
        lengths = np.sqrt(np.add.reduceat(values**2, self.bounds[:-1]))
        return values / np.where(lengths > 0, lengths, 1)[sequence_of(self.bounds)]
