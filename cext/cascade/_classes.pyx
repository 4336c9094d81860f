"""The classes of each token, by the language profile. This is all that the rules know of tags and words."""

cimport cython
from mbsp.kernels.cascade._block cimport number_at, refresh, resize

TAG_CLASSES = """
    verb noun singular_noun pronoun possessive_pronoun possessive_ending existential wh_pronoun wh_adverb
    never_head infinitive_marker gerund participle base_verb auxiliary conjunction comma weak_break
    strong_break opening_bracket closing_bracket quotation_mark helping_verb passive
""".split()
WORD_CLASSES = "opening_quote name_joiner negation negative_opener cancels_negation genitive_preposition".split()
LEMMA_CLASSES = "copula perfect_auxiliary passive_auxiliary negated_afterwards".split()
CHUNK_TYPES = "NP VP PP SBAR ADVP ADJP PRT CONJP".split()
RELATION_TYPES = "SBJ OBJ IOBJ PRD ADV LGS TMP LOC".split()


@cython.final
cdef class Classes:
    def __init__(self, Block block not None):
        language = block.language
        self.block, self.bits = block, block.scratch()
        self.tags = self.tag_lookup(&block.tokens.tag)
        if language.entry("grammar.forms"):
            self.tags_by_form = block.lookup(&block.tokens.form, language.bits("grammar.forms", TAG_CLASSES))
        if language.entry("grammar.features"):
            self.tags_by_features = block.lookup(&block.tokens.morph, language.bits("grammar.features", TAG_CLASSES))
        self.words = block.lookup(&block.tokens.form, language.bits("grammar.words", WORD_CLASSES))
        self.lemmas = block.lookup(&block.tokens.lemma, language.bits("grammar.lemmas", LEMMA_CLASSES))
        self.forms_as_lemmas = block.lookup(&block.tokens.form, language.bits("grammar.lemmas", LEMMA_CLASSES))
        self.chunk_types = block.lookup(&block.chunks.type, language.numbered(CHUNK_TYPES))
        self.relation_types = self.relation_lookup(&block.relations.type)

    cdef Lookup* tag_lookup(self, const Cells* column) except NULL:
        return self.block.lookup(column, self.block.language.bits("grammar.tags", TAG_CLASSES), 0, (), True)

    cdef Lookup* relation_lookup(self, const Cells* column) except NULL:
        return self.block.lookup(column, self.block.language.numbered(RELATION_TYPES))

    cdef int update(self) except -1 nogil:
        refresh(self.chunk_types)
        refresh(self.relation_types)
        if self.edition == self.block.edition:
            return 0
        cdef Py_ssize_t n = self.block.n_tokens
        cdef int32_t* bits = resize(self.bits, 3 * n)
        self.by_tag, self.by_word, self.by_lemma = bits, bits + n, bits + 2 * n
        spread(self.tags, n, bits)
        add_bits(self.tags_by_form, n, bits)
        add_bits(self.tags_by_features, n, bits)
        spread(self.words, n, bits + n)
        spread(self.lemmas if self.block.tokens.lemma.present else self.forms_as_lemmas, n, bits + 2 * n)
        self.edition = self.block.edition
        return 0


cdef int add_bits(Lookup* lookup, Py_ssize_t n, int32_t* bits) except -1 nogil:
    cdef Py_ssize_t token
    if lookup != NULL and lookup.column.present:
        refresh(lookup)
        for token in range(n):
            bits[token] |= number_at(lookup, token)
    return 0


cdef int spread(Lookup* lookup, Py_ssize_t n, int32_t* bits) except -1 nogil:
    cdef bint present = lookup.column.present
    cdef Py_ssize_t token
    refresh(lookup)
    for token in range(n):
        bits[token] = number_at(lookup, token) if present else 0
    return 0
