"""The stages that label every token: part-of-speech tagger, chunker and entity tagger."""

import numpy as np

from mbsp.kernels.cascade._capitals import PLACES, STYLES

cimport cython
from libc.math cimport expf
from libc.stdint cimport int32_t
from libc.string cimport memcpy
from mbsp.kernels.cascade._block cimport Block, Lookup, floats, labelled, refresh, resize
from mbsp.kernels.cascade._capitals cimport write_places, write_runs, write_styles
from mbsp.kernels.cascade._classes cimport VERB, Classes
from mbsp.kernels.cascade._framing cimport scores_of
from mbsp.kernels.cascade._phrases cimport PhraseFinder
from mbsp.kernels.cascade._spans cimport SpanReader
from mbsp.kernels.cascade._viterbi cimport best_path

cdef float BEAM = 8.5  # The search skips labels less probable than e to the minus this; the best of 4,096 never is.
cdef float SETTLED = 0.995  # A label this probable is not reconsidered.


cdef class SequenceFramer(Framer):
    def __init__(self, Block block not None, steps=None):
        Framer.__init__(self, block)
        self.trellis = block.buffer()
        self.style, self.sentence_styles = self.add_own("style", STYLES), block.scratch()
        self.steps = steps

    cdef int describe(self) except -1 nogil:
        if not self.style.unread:
            write_styles(self.block, self.focus, self.sentence_styles, self.style)
        return 0

    cdef int set_labels(self, strings) except -1:
        n, steps = len(strings), self.steps and self.steps(strings)
        self.automaton.n_states = 0
        if steps is not None and steps.any():
            self.automaton = Automaton(
                n, n, <int32_t*>self.block.keep(np.arange(n, dtype=np.int32), np.int32, n),
                <float*>self.block.keep(steps, np.float32, (n + 1) ** 2), BEAM,
            )
        return Framer.set_labels(self, strings)

    cdef int decide(self) except -1 nogil:
        """The best sequence of labels."""
        Framer.decide(self)
        if not self.automaton.n_states:
            return 0
        cdef const float* chance = floats(self.chance)
        cdef Py_ssize_t token = 0
        while token < self.size:
            token = token + 1 if chance[token] > SETTLED else self.search_from(token)
        return 0

    cdef Py_ssize_t search_from(self, Py_ssize_t start) except -1 nogil:
        """Decide the doubtful tokens up to the next settled one or the sentence's end, and return that place."""
        cdef const int32_t* bounds = self.block.bounds.values + self.block.sentence_of.values[start]
        cdef const int32_t* best = self.best.values
        cdef float* chance = floats(self.chance)
        cdef Py_ssize_t stop = start + 1, edge = self.automaton.n_states, token
        while stop < bounds[1] and not chance[stop] > SETTLED:
            stop += 1
        best_path(&self.automaton, scores_of(self, start), stop - start, best[start - 1] if start > bounds[0] else edge,
                  best[stop] if stop < bounds[1] else edge, self.trellis, self.choice.values + start)
        for token in range(start, stop):
            if self.choice.values[token] != best[token]:
                chance[token] = expf(scores_of(self, token)[self.choice.values[token]])
        return stop


@cython.final
cdef class TagFramer(SequenceFramer):
    cdef Classes classes
    cdef Lookup* guessed_classes
    cdef Cells* verb_before
    cdef Cells* verb_after
    cdef Cells* tags
    cdef Cells* tag_confidence

    def __init__(self, Block block not None, steps=None, str column="tag"):
        SequenceFramer.__init__(self, block, steps)
        self.tags = block.column(f"tokens labels {column}")
        self.tag_confidence = block.column(f"tokens scores {column}")
        self.classes = block.shared(Classes)
        self.guessed_classes = self.classes.tag_lookup(self.best)
        self.verb_before, self.verb_after = self.add_belief("verb_before"), self.add_belief("verb_after")

    cdef int set_labels(self, strings) except -1:
        SequenceFramer.set_labels(self, strings)
        self.verb_before.names = self.verb_after.names = self.block.constant([*strings, ""])
        return 0

    cdef int believe(self) except -1 nogil:
        """The guessed tags of the nearest verbs on either side, however far off in the sentence."""
        cdef int32_t* before = resize(self.verb_before, self.size)
        cdef int32_t* after = resize(self.verb_after, self.size)
        cdef const int32_t* best = self.best.values
        cdef const int32_t* bounds = self.block.bounds.values
        cdef Py_ssize_t sentence, token
        cdef int32_t verb
        refresh(self.guessed_classes)
        cdef const int32_t* classes = self.guessed_classes.numbers
        for sentence in range(self.block.n_sentences):
            verb = self.labels.size
            for token in range(bounds[sentence], bounds[sentence + 1]):
                before[token] = verb
                verb ^= (verb ^ best[token]) & -(classes[best[token]] & VERB)
            verb = self.labels.size
            for token in range(bounds[sentence + 1] - 1, bounds[sentence] - 1, -1):
                after[token] = verb
                verb ^= (verb ^ best[token]) & -(classes[best[token]] & VERB)
        return 0

    cdef int apply(self) except -1 nogil:
        memcpy(labelled(self.tags, self.size, self.labels), self.choice.values, self.size * sizeof(int32_t))
        memcpy(resize(self.tag_confidence, self.size), self.chance.values, self.size * sizeof(float))
        self.block.edition += 1
        return 0


cdef class SpanFramer(SequenceFramer):
    cdef SpanReader spans

    cdef int set_labels(self, strings) except -1:
        self.spans = SpanReader(self.block, strings)
        return SequenceFramer.set_labels(self, strings)

    cdef int write_spans(self, Cells* starts, Cells* ends, Cells* types, Cells* scores, Cells* tags) except -1 nogil:
        """Start a table again. A span is as sure as its least sure token."""
        self.block.clear_table(starts)
        self.spans.read(self.block, self.choice.values, starts, ends, types)
        self.spans.write_tags(self.block, starts, ends, types, tags)
        cdef float* weakest = <float*>resize(scores, starts.size)
        cdef const float* chance = floats(self.chance)
        cdef Py_ssize_t span, token
        for span in range(starts.size):
            weakest[span] = chance[starts.values[span]]
            for token in range(starts.values[span] + 1, ends.values[span]):
                weakest[span] = min(weakest[span], chance[token])
        return 0


@cython.final
cdef class ChunkFramer(SpanFramer):
    cdef PhraseFinder phrases

    def __init__(self, Block block not None, steps=None):
        SpanFramer.__init__(self, block, steps)
        self.phrases = PhraseFinder(block)

    cdef int apply(self) except -1 nogil:
        self.block.clear_table(&self.block.relations.verb)  # whose rows point at the old chunks
        self.write_spans(&self.block.chunks.start, &self.block.chunks.end, &self.block.chunks.type,
                         &self.block.chunks.confidence, &self.block.tokens.chunk)
        self.block.edition += 1
        return self.phrases.run()


@cython.final
cdef class EntityFramer(SpanFramer):
    # Through these anchors all the words of a name see the same evidence for its type.
    cdef Cells* first
    cdef Cells* last
    cdef Cells* place

    def __init__(self, Block block not None, steps=None):
        SpanFramer.__init__(self, block, steps)
        self.first, self.last = self.add_anchor("first"), self.add_anchor("last")
        self.place = self.add_own("place", PLACES)

    cdef int choose(self) except -1 nogil:
        SpanFramer.choose(self)
        return write_runs(self.block, self.first, self.last)

    cdef int describe(self) except -1 nogil:
        SpanFramer.describe(self)
        return write_places(self.block, self.focus, self.first, self.last, self.place)

    cdef int apply(self) except -1 nogil:
        return self.write_spans(&self.block.entities.start, &self.block.entities.end, &self.block.entities.type,
                                &self.block.entities.confidence, &self.block.tokens.entity)
