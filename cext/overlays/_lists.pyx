"""A user's lists: the tags that words may have, and the terms that are entities."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t
from mbsp.kernels.cascade._block cimport Cells, Lookup, fill, hash_at, number_at, own_code, refresh, text_at
from mbsp.kernels.cascade._framing cimport Framer, scores_of
from mbsp.kernels.cascade._votes cimport FLOOR
from mbsp.kernels.cascade._words cimport forget_if_full
from mbsp.kernels.overlays._overlay cimport Finding, NameMap, Overlay, finding_at
from mbsp.kernels.text._names cimport Names, Text
from mbsp.kernels.text._spelling cimport lower_case
from mbsp.kernels.text.buffers cimport Buffer, reserve
from mbsp.kernels.text.hashing cimport PerfectHash, chain, hash_chars, value_of


@cython.final
cdef class WordTagsOverlay(Overlay):
    cdef Lookup* as_typed
    cdef Lookup* lowered
    cdef const uint8_t* allowed

    def __init__(self, Framer framer not None, lexicon):
        Overlay.__init__(self, framer)
        self.as_typed = self.block.lookup(&self.block.tokens.form, lexicon.words, -1)
        self.lowered = self.block.lookup(&self.block.tokens.form, lexicon.words, -1, ("lower",))
        self.allowed = <uint8_t*>self.block.keep(lexicon.allowed, np.bool_, len(lexicon.allowed) * framer.labels.size)

    cdef int revise(self) except -1 nogil:
        """The listed tags are lifted above all others, and keep their order."""
        cdef Py_ssize_t width = self.framer.labels.size, token, label
        cdef int32_t entry
        cdef float* scores
        refresh(self.as_typed)
        refresh(self.lowered)
        for token in range(self.block.n_tokens):
            entry = number_at(self.as_typed, token)
            entry = entry if entry >= 0 else number_at(self.lowered, token)
            if entry >= 0:
                scores = <float*>scores_of(self.framer, token)
                for label in range(width):
                    scores[label] += -2 * FLOOR if self.allowed[entry * width + label] else 0
                self.rank(token)
                self.note(token, token + 1, entry, True)
        return 0


cdef struct Spellings:  # the hashes of a token
    uint64_t as_typed, lowered
    uint64_t singular  # a noun's lemma in lower case; for other words, `lowered`


@cython.final
cdef class TermsOverlay(Overlay):
    cdef PerfectHash prefixes
    cdef const int32_t* classes
    cdef Names* ids
    cdef Cells* id_column  # or NULL
    cdef Lookup* nouns  # or NULL, if terms match only as they are listed
    cdef NameMap names
    cdef Cells* settled
    cdef Buffer* spellings
    cdef Buffer* scratch

    def __init__(self, Framer framer not None, terms):
        Overlay.__init__(self, framer)
        self.prefixes, self.names = self.block.hash_table(terms.prefixes), NameMap(framer)
        self.classes = <int32_t*>self.block.keep(terms.classes, np.int32, terms.classes.size)
        self.spellings, self.scratch = self.block.buffer(), self.block.buffer()
        self.settled = self.block.column("tokens ints settled")
        if len(terms.ids):
            self.ids, self.id_column = self.block.constant(terms.ids), self.block.column("entities labels id")
        if terms.inflected:
            nouns = self.block.language.bits("grammar.tags", ["noun"])
            self.nouns = self.block.lookup(&self.block.tokens.tag, nouns, 0, (), True)

    cdef int revise(self) except -1 nogil:
        cdef const Spellings* spellings = self.spell()
        cdef Py_ssize_t token = 0, number
        cdef Finding term
        while token < self.block.n_tokens:
            term = self.longest_term(spellings, token)
            if term.entry:
                if not self.findings.size:
                    self.names.read()
                self.note(term.start, term.stop, term.entry, not self.names.has_longer(term.start, term.stop))
            token = term.stop
        for number in range(self.findings.size):
            term = finding_at(self, number)[0]
            for token in range(term.start, term.stop if term.stands else 0):
                self.impose(token, self.label_of(term, token))
        return 0

    cdef inline int32_t label_of(self, Finding term, Py_ssize_t token) noexcept nogil:
        return self.classes[4 * term.entry + (token == term.start) + 2 * (token == term.stop - 1)]

    cdef const Spellings* spell(self) except NULL nogil:
        cdef bint inflects = self.nouns != NULL and self.block.tokens.lemma.present and self.block.tokens.tag.present
        cdef Py_ssize_t token
        reserve(self.spellings, self.block.n_tokens + 1, sizeof(Spellings))
        cdef Spellings* spellings = <Spellings*>self.spellings.data
        if inflects:
            refresh(self.nouns)
        for token in range(self.block.n_tokens):
            spellings[token].as_typed = hash_at(&self.block.tokens.form, token)
            self.hash_lowered(text_at(&self.block.tokens.form, token), &spellings[token].lowered)
            spellings[token].singular = spellings[token].lowered
            if inflects and number_at(self.nouns, token):
                self.hash_lowered(text_at(&self.block.tokens.lemma, token), &spellings[token].singular)
        return spellings

    cdef int hash_lowered(self, Text text, uint64_t* key) except -1 nogil:
        lower_case(&text, self.scratch)
        key[0] = hash_chars(text.chars, text.length)
        return 0

    cdef Finding longest_term(self, const Spellings* spellings, Py_ssize_t start) noexcept nogil:
        """The term that starts here. Its entry is 0 if there is none."""
        cdef Finding term = Finding(start, start + 1, 0, True)
        cdef Spellings keys = spellings[start]
        cdef Py_ssize_t token = start, limit = self.block.bounds.values[self.block.sentence_of.values[start] + 1]
        cdef int32_t as_typed, lowered, entry
        while True:
            as_typed = value_of(&self.prefixes, keys.as_typed, -1)
            lowered = value_of(&self.prefixes, keys.lowered, -1)
            entry = as_typed if as_typed > 0 else lowered if lowered > 0 else value_of(&self.prefixes, keys.singular, 0)
            token += 1
            if entry > 0:
                term.stop, term.entry = token, entry
            if token == limit or (as_typed < 0 and lowered < 0):
                return term
            keys.singular = chain(keys.lowered, spellings[token].singular)
            keys.lowered = chain(keys.lowered, spellings[token].lowered)
            keys.as_typed = chain(keys.as_typed, spellings[token].as_typed)

    cdef int apply(self) except -1 nogil:
        """An entity that is exactly a term gets the term's id."""
        cdef const Cells* starts = &self.block.entities.start
        cdef Py_ssize_t entity = 0, number
        cdef Finding term
        self.settle(self.settled)
        if self.id_column == NULL:
            return 0
        if not self.id_column.present:
            forget_if_full(&self.id_column.own_names)
            self.id_column.names = &self.id_column.own_names
            fill(self.id_column, starts.size, own_code(self.id_column, NULL, -1))
        for number in range(self.findings.size):
            term = finding_at(self, number)[0]
            while entity < starts.size and starts.values[entity] < term.start:
                entity += 1
            if entity < starts.size and starts.values[entity] == term.start and self.is_entity(term, entity):
                if self.ids.offsets[term.entry] < self.ids.offsets[term.entry + 1]:
                    self.id_column.values[entity] = own_code(self.id_column, self.ids, term.entry)
        return 0

    cdef bint is_entity(self, Finding term, Py_ssize_t entity) noexcept nogil:
        """Whether no later overlay has changed its end or its type."""
        cdef int32_t kind = self.names.reader.labels[self.label_of(term, term.start)].type
        return kind >= 0 and self.block.entities.end.values[entity] == term.stop and (
            hash_at(&self.block.entities.type, entity) == self.names.reader.types.hashes[kind])
