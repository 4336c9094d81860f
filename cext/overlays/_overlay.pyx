"""What all overlays share. An overlay revises a stage's guesses before the stage decides."""

import numpy as np

cimport cython
from mbsp.kernels.cascade._block cimport fill, floats, number_at, refresh
from mbsp.kernels.cascade._framing cimport scores_of
from mbsp.kernels.cascade._votes cimport FLOOR, rank_rows
from mbsp.kernels.text._names cimport array_of
from mbsp.kernels.text.buffers cimport reserve


cdef class Chooser:
    cdef int choose(self, Framer framer) except -1 nogil:
        """Write the framer's anchors. By default, its own rules choose them."""
        return framer.choose()

    def anchors(self, Framer framer not None):
        with nogil:
            self.choose(framer)
            framer.frame(True)
        return framer.parts()[1]


cdef class Overlay:
    def __init__(self, Framer framer not None):
        self.framer, self.block, self.findings = framer, framer.block, framer.block.buffer()

    cdef int revise(self) except -1 nogil:
        """Change the framer's guesses, and `note` where."""
        return 0

    cdef int apply(self) except -1 nogil:
        """Add to what the stage has written into the block."""
        return 0

    cdef int note(self, Py_ssize_t start, Py_ssize_t stop, int32_t entry, bint stands) except -1 nogil:
        reserve(self.findings, 1, sizeof(Finding))
        (<Finding*>self.findings.data)[self.findings.size] = Finding(start, stop, entry, stands)
        self.findings.size += 1
        return 0

    cdef int settle(self, Cells* settled) except -1 nogil:
        """Mark the tokens that it has decided, so that later stages leave their names alone."""
        cdef const Finding* finding
        cdef Py_ssize_t number, token
        if not settled.present or settled.values != settled.store.data:  # No earlier overlay has marked any.
            fill(settled, self.block.n_tokens, False)
        for number in range(self.findings.size):
            finding = finding_at(self, number)
            for token in range(finding.start, finding.stop if finding.stands else 0):
                settled.values[token] = True
        return 0

    cdef void rank(self, int32_t row) noexcept nogil:
        rank_rows(floats(self.framer.scores), self.framer.labels.size, &row, 1, self.framer.best.values + row,
                  self.framer.second.values + row, floats(self.framer.confidence) + row)

    cdef void impose(self, int32_t row, int32_t label) noexcept nogil:
        """Rule out every other label."""
        cdef float* scores = <float*>scores_of(self.framer, row)
        cdef int32_t other
        for other in range(self.framer.labels.size):
            scores[other] = 0 if other == label else FLOOR
        self.rank(row)

    def run(self):
        self.findings.size = 0
        with nogil:
            self.revise()
        return self.found()

    def found(self):
        return array_of(self.findings.data, np.int32, 4 * self.findings.size).reshape(-1, 4)


@cython.final
cdef class NameMap:
    """The names that the entity tagger would find if it decided now."""

    def __init__(self, Framer framer not None):
        cdef Block block = framer.block
        self.framer, self.reader = framer, SpanReader(block, framer.label_strings)
        self.determiners = block.lookup(&block.tokens.tag, block.language.bits("facts.tags", ["determiner"]))
        self.never_heads = block.lookup(
            &block.tokens.tag, block.language.bits("grammar.tags", ["never_head"]), 0, (), True)
        self.starts, self.stops, self.types = block.scratch(), block.scratch(), block.scratch()
        self.name_of = block.scratch()

    cdef int read(self) except -1 nogil:
        cdef int32_t* name_of = fill(self.name_of, self.framer.size, -1)
        cdef Py_ssize_t name, token
        refresh(self.determiners)
        refresh(self.never_heads)
        self.framer.decide()
        self.reader.read(self.framer.block, self.framer.choice.values, self.starts, self.stops, self.types)
        for name in range(self.starts.size):
            for token in range(self.starts.values[name], self.stops.values[name]):
                name_of[token] = name
        return 0

    cdef bint has_longer(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        """Whether a name holds these tokens and another word. "The" or "'s" makes no name longer."""
        cdef int32_t name = self.name_of.values[start]
        cdef Py_ssize_t token
        if name < 0 or self.stops.values[name] < stop:
            return False
        for token in range(self.starts.values[name], self.stops.values[name]):
            if start <= token < stop:
                continue
            if not self.determiners.column.present:
                return True
            if not (number_at(self.determiners, token) or number_at(self.never_heads, token)):
                return True
        return False

    cdef bint is_harmed_by(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        """Whether a new name of these tokens would cut a name, or take its place without being longer."""
        cdef int32_t first = self.name_of.values[start], last = self.name_of.values[stop - 1]
        if first >= 0 and (first == last or self.starts.values[first] < start):
            return True
        return last >= 0 and self.stops.values[last] > stop
