"""Each token's universal tag: the model's, or else what follows from its Penn tag, its lemma and its chunk."""

from functools import cache

import numpy as np

from mbsp.data.strings import Strings
from mbsp.lang.profile import english_profile
from mbsp.learn.hashtable import HashTable

cimport cython
from mbsp.kernels.cascade._block cimport Block, exported, labelled, number_at, refresh

UNIVERSAL_TAGS = "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
NAMES = Strings.of(["", *UNIVERSAL_TAGS])

# Each list is in the order of the constants that follow it.
LEMMA_CLASSES = "copula auxiliary negation demonstrative indefinite sign".split()
CHUNK_TAGS = "O B-NP I-NP I-VP B-PP I-PP B-SBAR I-SBAR".split()
MARKED_TAGS = "TO IN EX WDT".split()

cdef enum:
    PLAIN, COPULA, AUXILIARY, NEGATION, DEMONSTRATIVE, INDEFINITE, SIGN

cdef enum:
    OTHER_CHUNK, OUTSIDE, OPENS_NP, IN_NP, IN_VP, OPENS_PP, IN_PP, OPENS_SBAR, IN_SBAR

cdef enum:
    OTHER_TAG, TO, IN, EX, WDT


@cache
def _table(str section):
    """From each member of the section's lists to the number of its list."""
    names = UNIVERSAL_TAGS if section == "tags" else LEMMA_CLASSES
    lists = english_profile()["universal"][section]
    numbers = {member: names.index(name) + 1 for name, members in lists.items() for member in members}
    return HashTable.of(Strings.of(numbers).hashes, np.array(list(numbers.values())))


@cython.final
cdef class UniversalTags(Step):
    def __init__(self, Block block not None):
        Step.__init__(self, block)
        self.classes = block.scratch()
        self.classes.names = block.constant(NAMES)
        self.given = block.lookup(&block.tokens.pos, block.language.numbered(UNIVERSAL_TAGS))
        self.universal = block.lookup(&block.tokens.tag, block.language.numbered(UNIVERSAL_TAGS))
        self.penn = block.lookup(&block.tokens.tag, _table("tags"))
        self.lemmas = block.lookup(&block.tokens.lemma, _table("lemmas"), PLAIN, ("lower",))
        self.chunk_tags = block.lookup(&block.tokens.chunk, block.language.numbered(CHUNK_TAGS))
        self.marked_tags = block.lookup(&block.tokens.tag, block.language.numbered(MARKED_TAGS))

    cdef int run(self) except -1 nogil:
        cdef int32_t* classes = labelled(self.classes, self.block.n_tokens, self.classes.names)
        cdef Py_ssize_t token, code
        refresh(self.given)
        refresh(self.universal)
        refresh(self.penn)
        refresh(self.lemmas)
        refresh(self.chunk_tags)
        refresh(self.marked_tags)
        self.tags_are_universal = False
        if self.block.tokens.tag.present and not self.block.tokens.pos.present:
            for code in range(self.block.tokens.tag.names.size):
                self.tags_are_universal |= self.universal.numbers[code] not in (NO_CLASS, SYM)
        for token in range(self.block.n_tokens):
            if self.block.tokens.pos.present:
                classes[token] = number_at(self.given, token)
            elif self.block.tokens.tag.present:
                classes[token] = number_at(self.universal, token) or self.refined(token, number_at(self.penn, token))
            else:
                classes[token] = NO_CLASS
        return 0

    cdef int32_t chunk_tag(self, Py_ssize_t token) noexcept nogil:
        cdef bint present = self.block.tokens.chunk.present and token < self.block.n_tokens
        return number_at(self.chunk_tags, token) if present else OTHER_CHUNK

    cdef int32_t refined(self, Py_ssize_t token, int32_t plain) noexcept nogil:
        cdef int32_t lemma = number_at(self.lemmas, token) if self.block.tokens.lemma.present else PLAIN
        cdef int32_t tag = number_at(self.marked_tags, token), chunk = self.chunk_tag(token)
        cdef int32_t next_chunk = self.chunk_tag(token + 1)
        if plain == NO_CLASS:
            return plain
        if plain == VERB and lemma == COPULA:  # "There is" has a verb.
            return VERB if token and number_at(self.marked_tags, token - 1) == EX else AUX
        if plain == VERB and lemma == AUXILIARY:  # Its chunk goes on, other than with "to"; or it opens a question.
            if next_chunk == IN_VP and number_at(self.marked_tags, token + 1) != TO:
                return AUX
            return AUX if chunk == OUTSIDE else VERB
        if tag == IN and chunk in (OPENS_SBAR, IN_SBAR):
            return SCONJ
        if tag == TO and chunk in (OPENS_PP, IN_PP):
            return ADP
        if (plain == DET and lemma == DEMONSTRATIVE or tag == WDT) and chunk != OTHER_CHUNK:
            return DET if next_chunk == IN_NP else PRON
        if plain == NOUN and lemma == INDEFINITE:
            return PRON
        if plain == ADV and lemma == NEGATION:
            return PART
        return SYM if lemma == SIGN else plain

    def column(self):
        with nogil:
            self.run()
        return exported(self.classes, np.int32), self.tags_are_universal
