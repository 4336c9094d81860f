"""The words and phrases that bear on whether a clause holds, by the language profile."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, uint8_t
from mbsp.kernels.cascade._block cimport Block, Cells, number_at, refresh, resize

TAG_CLASSES = ["proper", "modal", "number", "determiner", "past"]
FEATURE_CLASSES = ["negation", "modal"]  # for languages whose verbs show these by their form


@cython.final
cdef class Cues:
    def __init__(self, Block block not None):
        tables = block.language.cues
        self.block, self.bits = block, block.scratch()
        self.words = phrasebook(block, &block.tokens.form, tables.words)
        self.lemmas = phrasebook(block, &block.tokens.lemma, tables.lemmas)
        self.forms_as_lemmas = phrasebook(block, &block.tokens.form, tables.lemmas)
        self.tags = block.lookup(&block.tokens.tag, block.language.bits("facts.tags", TAG_CLASSES), 0, (), True)
        if block.language.entry("facts.features"):
            self.features = block.lookup(&block.tokens.morph, block.language.bits("facts.features", FEATURE_CLASSES))
        self.implications = <uint8_t*>block.keep(tables.implications, np.uint8, tables.implications.size)

    cdef int update(self) except -1 nogil:
        cdef Py_ssize_t token, n = self.block.n_tokens
        cdef int32_t* bits = resize(self.bits, 3 * n)
        self.by_word, self.by_lemma, self.by_tag = bits, bits + n, bits + 2 * n
        mark(&self.words, self.block, bits)
        mark(&self.lemmas if self.block.tokens.lemma.present else &self.forms_as_lemmas, self.block, bits + n)
        refresh(self.tags)
        for token in range(n):
            bits[2 * n + token] = number_at(self.tags, token)
        if self.features != NULL and self.block.tokens.morph.present:
            refresh(self.features)
            for token in range(n):
                bits[token] |= (number_at(self.features, token) & 1) * NEGATES
                bits[token] |= (number_at(self.features, token) >> 1) * MODAL
        return 0


cdef Phrasebook phrasebook(Block block, const Cells* column, table) except *:
    return Phrasebook(
        block.lookup(column, table.numbers, 0, ("lower",)),
        <int32_t*>block.keep(table.firsts, np.int32, table.firsts.size),
        <int32_t*>block.keep(table.phrases, np.int32, table.phrases.size),
        table.phrases.shape[1],
    )


cdef int mark(const Phrasebook* book, Block block, int32_t* values) except -1 nogil:
    """Give each token the value of the longest phrase that it is part of, or 0."""
    cdef Py_ssize_t sentence, token, end, row, length, i
    cdef int32_t number
    refresh(book.numbers)
    for sentence in range(block.n_sentences):
        token, end = block.bounds.values[sentence], block.bounds.values[sentence + 1]
        while token < end:
            number, values[token], length = number_at(book.numbers, token), 0, 0
            for row in range(book.firsts[number], book.firsts[number + 1]):
                length = matched(book, book.phrases + row * book.width + 1, token, end)
                for i in range(length):
                    values[token + i] = book.phrases[row * book.width]
                if length:
                    break
            token += max(length, 1)
    return 0


cdef inline Py_ssize_t matched(
    const Phrasebook* book, const int32_t* words, Py_ssize_t token, Py_ssize_t end
) noexcept nogil:
    """The length of a phrase if it starts at this token, or else 0."""
    cdef Py_ssize_t length = 1
    while words[length]:
        if token + length == end or number_at(book.numbers, token + length) != words[length]:
            return 0
        length += 1
    return length
