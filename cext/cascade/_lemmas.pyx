"""Lemmas by analogy with the words that end alike, and from a lexicon where analogy would be wrong."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcpy
from mbsp.kernels.cascade._analogies cimport LemmaRanker
from mbsp.kernels.cascade._block cimport (
    Block, Cells, Lookup, Step, hash_at, labelled, number_at, refresh, resize, text_at,
)
from mbsp.kernels.cascade._words cimport forget_if_full
from mbsp.kernels.knn._neighbors cimport Searcher
from mbsp.kernels.text._names cimport Names, Text, address_of, intern, name_of
from mbsp.kernels.text._spelling cimport lower_case
from mbsp.kernels.text.buffers cimport Buffer, reserve
from mbsp.kernels.text.hashing cimport PerfectHash, hash_chars, value_of

cpdef enum:
    ENDING = 5  # letters that the analogy looks at


cdef struct Known:  # a form's lemmas under the last two tags that it had
    int32_t tags[2]
    int32_t lemmas[2]


cdef void write_ending(Text word, const uint32_t* alphabet, Py_ssize_t size, int32_t* out) noexcept nogil:
    """The last letters, from the end, as numbers: 0 before the word, and -1 if never seen."""
    cdef Py_ssize_t place, low, high, middle
    cdef uint32_t letter
    for place in range(ENDING):
        if place >= word.length:
            out[place] = 0
            continue
        letter, low, high = word.chars[word.length - 1 - place], 0, size
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if alphabet[middle] <= letter else (low, middle)
        out[place] = low if low and alphabet[low - 1] == letter else -1


def endings(words, alphabet):
    cdef Block block = Block()
    block.borrow(&block.tokens.form, words)
    matrix = np.empty((len(words), ENDING), np.int32)
    cdef int32_t* out = <int32_t*>address_of(matrix, np.int32, matrix.size)
    cdef const uint32_t* letters = <uint32_t*>address_of(alphabet, np.uint32, len(alphabet))
    cdef Py_ssize_t row, size = len(alphabet)
    for row in range(block.tokens.form.size):
        write_ending(text_at(&block.tokens.form, row), letters, size, out + row * ENDING)
    return matrix


@cython.final
cdef class PerfectFinder:
    """Gives a contraction its other lemma where it is the auxiliary of a perfect."""
    cdef Block block
    cdef Names* lemma
    cdef Lookup* verbs
    cdef Lookup* words
    cdef Lookup* always
    cdef Lookup* never
    cdef Lookup* between
    cdef Lookup* participles
    cdef Lookup* objects

    def __init__(self, Block block not None, perfect):
        numbered, self.block, self.lemma = block.language.numbered, block, block.constant([perfect.lemma])
        self.words = block.lookup(&block.tokens.form, numbered(perfect.words), 0, ("lower",))
        self.always = block.lookup(&block.tokens.form, numbered(perfect.always), 0, ("lower",))
        self.never = block.lookup(&block.tokens.form, numbered(perfect.never), 0, ("lower",))
        self.verbs = block.lookup(&block.tokens.tag, numbered(perfect.tags))
        self.between = block.lookup(&block.tokens.tag, numbered(perfect.tags_between))
        self.participles = block.lookup(&block.tokens.tag, numbered(perfect.participle_tags))
        self.objects = block.lookup(&block.tokens.tag, numbered(perfect.object_tags))

    cdef int run(self) except -1 nogil:
        cdef Cells* lemmas = &self.block.tokens.lemma
        cdef Py_ssize_t token
        refresh(self.words)
        refresh(self.verbs)
        for token in range(self.block.n_tokens):
            if number_at(self.words, token) and number_at(self.verbs, token) and self.opens_perfect(token):
                lemmas.values[token] = intern(lemmas.names, name_of(self.lemma, 0))
        return 0

    cdef bint opens_perfect(self, Py_ssize_t token) except -1 nogil:
        cdef Py_ssize_t verb = token + 1, sentence = self.block.sentence_of.values[token]
        cdef Py_ssize_t end = self.block.bounds.values[sentence + 1]
        refresh(self.always)
        refresh(self.never)
        refresh(self.between)
        refresh(self.participles)
        refresh(self.objects)
        while verb < end and number_at(self.between, verb):
            verb += 1
        if verb == end or number_at(self.never, verb):
            return False
        if number_at(self.always, verb):
            return True
        return number_at(self.participles, verb) and verb + 1 < end and number_at(self.objects, verb + 1)


@cython.final
cdef class LemmaStep(Step):
    cdef PerfectFinder perfects
    cdef Searcher analogy
    cdef LemmaRanker ranker  # or None
    cdef PerfectHash* lexicons
    cdef Py_ssize_t n_lexicons, n_letters
    cdef const uint32_t* alphabet
    cdef const int32_t* cuts
    cdef Names* additions
    cdef Lookup* tag_numbers
    cdef Lookup* cased_tags
    cdef Buffer* lowered
    cdef Buffer* spelled
    cdef Cells* known
    cdef const Names* sources[3]  # the forms, tags and lemmas that `known` is about
    cdef uint64_t editions[3]

    def __init__(self, Block block not None, lemmatizer):
        Step.__init__(self, block)
        lexicons = lemmatizer.lexicon, *lemmatizer.domains
        self.lexicons = <PerfectHash*>block.zeros(len(lexicons), sizeof(PerfectHash))
        for table in lexicons:
            self.lexicons[self.n_lexicons] = block.hash_table(table)
            self.n_lexicons += 1
        self.ranker = LemmaRanker(block, lemmatizer.ranking) if lemmatizer.ranking else None
        self.analogy, self.n_letters = lemmatizer.analogy.searcher(0), len(lemmatizer.alphabet)
        self.alphabet = <uint32_t*>block.keep(lemmatizer.alphabet, np.uint32, self.n_letters)
        self.cuts = <int32_t*>block.keep(lemmatizer.cuts, np.int32, len(lemmatizer.additions))
        self.additions = block.constant(lemmatizer.additions)
        self.tag_numbers = block.lookup(&block.tokens.tag, block.language.numbered(lemmatizer.tags))
        self.cased_tags = block.lookup(&block.tokens.tag, block.language.numbered(lemmatizer.cased_tags))
        self.perfects = None if lemmatizer.perfect is None else PerfectFinder(block, lemmatizer.perfect)
        self.lowered, self.spelled, self.known = block.buffer(), block.buffer(), block.scratch()

    cdef int run(self) except -1 nogil:
        cdef const int32_t* forms = self.block.tokens.form.values
        cdef const int32_t* tags = self.block.tokens.tag.values
        cdef Py_ssize_t token
        cdef Known* entry
        self.block.require(&self.block.tokens.tag)
        refresh(self.tag_numbers)
        refresh(self.cased_tags)
        cdef int32_t* lemmas = labelled(
            &self.block.tokens.lemma, self.block.n_tokens, &self.block.tokens.lemma.own_names
        )
        forget_if_full(self.block.tokens.lemma.names)
        cdef Known* known = self.known_lemmas()
        for token in range(self.block.n_tokens):
            entry = &known[forms[token]]
            if (entry.tags[0] != tags[token]) & (entry.tags[1] != tags[token]):
                entry.tags[1], entry.lemmas[1] = entry.tags[0], entry.lemmas[0]
                entry.tags[0], entry.lemmas[0] = tags[token], self.lemma_of(token)
            lemmas[token] = entry.lemmas[entry.tags[0] != tags[token]]
        if self.perfects is not None:
            self.perfects.run()
        self.block.edition += 1
        return 0

    cdef Known* known_lemmas(self) except NULL nogil:
        cdef const Names* sources[3]
        cdef Py_ssize_t i, size
        sources[0], sources[1] = self.block.tokens.form.names, self.block.tokens.tag.names
        sources[2] = self.block.tokens.lemma.names
        for i in range(3):
            if sources[i] != self.sources[i] or sources[i].edition != self.editions[i]:
                self.sources[i], self.editions[i], self.known.size = sources[i], sources[i].edition, 0
        size = self.known.size
        cdef int32_t* cells = resize(self.known, 4 * sources[0].size)
        for i in range(size, self.known.size):
            cells[i] = -1
        return <Known*>cells

    cdef int32_t rule_for(self, Text lowered, Py_ssize_t token) except -2 nogil:
        """A later lexicon overrules an earlier one, and any of them the analogy. -1 leaves it to the ranker."""
        cdef uint64_t key = hash_chars(lowered.chars, lowered.length) ^ hash_at(&self.block.tokens.tag, token) * 3
        cdef int32_t query[1 + ENDING]
        cdef Py_ssize_t i
        for i in range(self.n_lexicons - 1, -1, -1):
            if value_of(&self.lexicons[i], key, -1) >= 0:
                return value_of(&self.lexicons[i], key, -1)
        if self.ranker is not None:
            return -1
        query[0] = number_at(self.tag_numbers, token) - 1
        write_ending(lowered, self.alphabet, self.n_letters, query + 1)
        return self.analogy.answer(query, 1, NULL)

    cdef int32_t lemma_of(self, Py_ssize_t token) except -1 nogil:
        """A rule cuts some letters off the word and adds others."""
        cdef Text form = text_at(&self.block.tokens.form, token), lowered = form
        lower_case(&lowered, self.lowered)
        cdef int32_t rule = self.rule_for(lowered, token)
        if rule < 0:
            return self.ranker.lemma(form, lowered, hash_at(&self.block.tokens.tag, token),
                                     number_at(self.cased_tags, token), self.block.tokens.lemma.names)
        cdef Text stem = form if number_at(self.cased_tags, token) else lowered
        cdef Text addition = name_of(self.additions, rule)
        cdef Py_ssize_t kept = stem.length - self.cuts[rule]
        if kept < 0 or kept + addition.length == 0:
            return intern(self.block.tokens.lemma.names, stem)
        reserve(self.spelled, kept + addition.length, sizeof(uint32_t))
        cdef uint32_t* lemma = <uint32_t*>memcpy(self.spelled.data, stem.chars, kept * sizeof(uint32_t))
        memcpy(lemma + kept, addition.chars, addition.length * sizeof(uint32_t))
        return intern(self.block.tokens.lemma.names, Text(lemma, kept + addition.length))
