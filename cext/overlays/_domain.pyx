"""More passes for a stage, learned from a domain's sentences and used on sentences like those."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy
from mbsp.kernels.cascade._block cimport Cells, Lookup, fill, floats, number_at, push, refresh, resize
from mbsp.kernels.cascade._framing cimport Framer, scores_of
from mbsp.kernels.cascade._passes cimport Passes
from mbsp.kernels.overlays._overlay cimport NameMap, Overlay
from mbsp.kernels.text._names cimport address_of

cdef float DOUBT = -5  # In a new domain, no label is taken to be less likely than this log probability.
cdef float NEW_LABEL = -1
cdef float SURE = 0.85  # of each word of a name that is to stand in a sentence from outside the domain


cdef void soften_row(float* scores, Py_ssize_t n_old, Py_ssize_t width) noexcept nogil:
    """Leave room for the domain to overrule a guess, above all with labels that are its own."""
    cdef Py_ssize_t label
    for label in range(width):
        scores[label] = max(scores[label], DOUBT) if label < n_old else NEW_LABEL


def soften(scores, Py_ssize_t n_old):
    cdef float* rows = <float*>address_of(scores, np.float32, scores.size)
    cdef Py_ssize_t width = scores.shape[1], row
    for row in range(len(scores)):
        soften_row(rows + row * width, n_old, width)


@cython.final
cdef class DomainOverlay(Overlay):
    cdef Passes passes
    cdef Lookup* words
    cdef const float* odds
    cdef double threshold
    cdef Py_ssize_t n_old
    cdef Cells* admitted  # of each sentence
    cdef Cells* rows
    # Only for an entity tagger that has learned new types:
    cdef const uint8_t* is_new  # of each label
    cdef NameMap old_names, new_names
    cdef Cells* saved  # the scores, best, second and confidence from before the passes
    cdef Cells* kept  # of each token, whether the domain's guess stands

    def __init__(self, Framer framer not None, domain, listener=None):
        Overlay.__init__(self, framer)
        self.passes, self.n_old = Passes(framer, domain.labeler), domain.n_old_labels
        self.passes.listener = listener
        self.words = self.block.lookup(&self.block.tokens.form, domain.gate.words, 0, ("lower",))
        self.odds = <float*>self.block.keep(domain.gate.odds, np.float32, len(domain.gate.odds))
        self.threshold, self.admitted, self.rows = domain.gate.threshold, self.block.scratch(), self.block.scratch()
        if domain.new_types:
            is_new = np.array([label[2:] in domain.new_types for label in domain.labels])
            self.is_new = <uint8_t*>self.block.keep(is_new, np.bool_, framer.labels.size)
            self.old_names, self.new_names = NameMap(framer), NameMap(framer)
            self.saved, self.kept = self.block.scratches(4), self.block.scratch()

    cdef int revise(self) except -1 nogil:
        """The old model has nothing to say about a new type of name, so those are sought in any sentence."""
        cdef const int32_t* admitted = self.admit()
        cdef bint everywhere = self.is_new != NULL
        cdef Py_ssize_t row
        if everywhere:
            self.save()
        resize(self.rows, 0)
        for row in range(self.framer.size):
            if everywhere or admitted[self.framer.sentence.values[row]]:
                soften_row(<float*>scores_of(self.framer, row), self.n_old, self.framer.labels.size)
                push(self.rows, row)
        self.passes.refine(self.rows.values, self.rows.size)
        if everywhere:
            return self.keep_only_new_names(admitted)
        for row in range(self.rows.size):
            self.note(self.rows.values[row], self.rows.values[row] + 1, 0, True)
        return 0

    cdef const int32_t* admit(self) except NULL nogil:
        """Whether the domain makes each sentence's words likely enough."""
        cdef int32_t* admitted = resize(self.admitted, self.block.n_sentences)
        cdef const int32_t* bounds = self.block.bounds.values
        cdef Py_ssize_t sentence, token
        cdef float odds
        refresh(self.words)
        for sentence in range(self.block.n_sentences):
            odds = 0
            for token in range(bounds[sentence], bounds[sentence + 1]):
                odds += self.odds[number_at(self.words, token)]
            admitted[sentence] = odds >= self.threshold * (bounds[sentence + 1] - bounds[sentence])
        return admitted

    cdef int save(self) except -1 nogil:
        cdef Py_ssize_t n = self.framer.size, width = self.framer.labels.size
        memcpy(resize(&self.saved[0], n * width), self.framer.scores.values, n * width * sizeof(float))
        memcpy(resize(&self.saved[1], n), self.framer.best.values, n * sizeof(int32_t))
        memcpy(resize(&self.saved[2], n), self.framer.second.values, n * sizeof(int32_t))
        memcpy(resize(&self.saved[3], n), self.framer.confidence.values, n * sizeof(float))
        return self.old_names.read()

    cdef void restore(self, Py_ssize_t token) noexcept nogil:
        cdef Py_ssize_t width = self.framer.labels.size
        memcpy(self.framer.scores.values + token * width, self.saved[0].values + token * width, width * sizeof(float))
        self.framer.best.values[token] = self.saved[1].values[token]
        self.framer.second.values[token] = self.saved[2].values[token]
        self.framer.confidence.values[token] = self.saved[3].values[token]

    cdef int keep_only_new_names(self, const int32_t* admitted) except -1 nogil:
        """Outside the domain's sentences, all other guesses are put back as they were."""
        cdef int32_t* kept = fill(self.kept, self.framer.size, False)
        cdef Py_ssize_t name, token, start, stop
        self.new_names.read()
        for name in range(self.new_names.starts.size):
            start, stop = self.new_names.starts.values[name], self.new_names.stops.values[name]
            if self.is_sure_and_new(start, stop) and not self.old_names.is_harmed_by(start, stop):
                for token in range(start, stop):
                    kept[token] = True
        for token in range(self.framer.size):
            if kept[token] or admitted[self.framer.sentence.values[token]]:
                self.note(token, token + 1, 0, True)
            else:
                self.restore(token)
        return 0

    cdef bint is_sure_and_new(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        cdef Py_ssize_t token
        for token in range(start, stop):
            if floats(self.framer.chance)[token] < SURE:
                return False
        return self.is_new[self.framer.choice.values[start]]
