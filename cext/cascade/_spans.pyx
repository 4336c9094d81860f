"""From token labels such as B-NP to spans, and back."""

import numpy as np

cimport cython
from mbsp.kernels.cascade._block cimport exported, fill, labelled, resize


@cython.final
cdef class SpanReader:
    def __init__(self, Block block not None, labels):
        cdef Py_ssize_t code
        types = {label[2:]: 0 for label in labels}
        types = {name: number for number, name in enumerate(types)}
        self.types = block.constant(list(types))
        self.iob_tags = block.constant(["O", *[f"{part}-{name}" for name in types for part in "IB"]])
        self.labels = <SpanLabel*>block.zeros(len(labels), sizeof(SpanLabel))
        for code, label in enumerate(labels):
            self.labels[code] = SpanLabel(
                types[label[2:]] if label[2:] else -1, label[:2] in ("I-", "E-"), label[:2] in ("B-", "I-"))

    cdef int read(self, Block block, const int32_t* labels, Cells* starts, Cells* ends, Cells* types) except -1 nogil:
        """Like conlleval, a label that cannot continue a span starts one."""
        cdef int32_t* firsts = resize(starts, block.n_tokens)
        cdef int32_t* stops = resize(ends, block.n_tokens)
        cdef int32_t* kinds = labelled(types, block.n_tokens, self.types)
        cdef Py_ssize_t sentence, token, n = 0
        cdef int32_t open_type
        cdef SpanLabel label
        for sentence in range(block.n_sentences):
            open_type = -1
            for token in range(block.bounds.values[sentence], block.bounds.values[sentence + 1]):
                label = self.labels[labels[token]]
                if label.type >= 0:
                    if not (label.continues and label.type == open_type):
                        firsts[n], kinds[n] = token, label.type
                        n += 1
                    stops[n - 1] = token + 1
                open_type = label.type if label.leaves_open else -1
        starts.size = ends.size = types.size = n
        return 0

    cdef int write_tags(
        self, Block block, const Cells* starts, const Cells* ends, const Cells* types, Cells* tags
    ) except -1 nogil:
        """In IOB2."""
        cdef int32_t* codes = fill(tags, block.n_tokens, 0)
        cdef Py_ssize_t span, token
        tags.names = self.iob_tags
        for span in range(starts.size):
            for token in range(starts.values[span], ends.values[span]):
                codes[token] = 1 + 2 * types.values[span] + (token == starts.values[span])
        return 0


def spans_of(tags, sentence_bounds):
    cdef Block block = Block()
    cdef SpanReader reader = SpanReader(block, tags.names)
    block.borrow(&block.tokens.entity, tags)
    block.borrow_bounds(sentence_bounds, len(tags))
    reader.read(block, block.tokens.entity.values, &block.entities.start, &block.entities.end, &block.entities.type)
    return (exported(&block.entities.start, np.int32), exported(&block.entities.end, np.int32),
            exported(&block.entities.type, np.int32))
