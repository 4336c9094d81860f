"""Features and lemmas of a word: those that it had in training, or else those of the words that end alike."""

import numpy as np

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memcmp, memcpy
from mbsp.kernels.cascade._block cimport Block, Cells, Step, hash_at, labelled, text_at
from mbsp.kernels.text._names cimport intern, name_of
from mbsp.kernels.text._spelling cimport lower_case
from mbsp.kernels.text.buffers cimport reserve
from mbsp.kernels.text.hashing cimport chain, hash_chars, value_of

# How much likelier a rule is if it gives a known lemma of the same tag, or of another.
cdef float KNOWN_LEMMA = 100, KNOWN_WITH_OTHER_TAG = 5
# And if it takes off a prefix that the word has, as few of those that end alike do.
cdef float FITTING_PREFIX = 10


cdef inline uint64_t key_of(uint64_t context, Text word) noexcept nogil:
    return chain(context, hash_chars(word.chars, word.length))


@cython.final
cdef class Proposer:
    def __init__(self, Block block not None, analogies):
        self.words, self.endings = block.hash_table(analogies.words), block.hash_table(analogies.endings)
        self.firsts = <int32_t*>block.keep(analogies.firsts, np.int32, len(analogies.totals) + 1)
        self.totals = <int32_t*>block.keep(analogies.totals, np.int32, len(analogies.totals))
        self.answers = <int32_t*>block.keep(analogies.answers, np.int32, len(analogies.answers))
        self.counts = <int32_t*>block.keep(analogies.counts, np.int32, len(analogies.answers))
        self.smoothing = analogies.smoothing

    cdef int32_t listed(self, uint64_t context, Text word) noexcept nogil:
        """The word's own answer, or -1."""
        return value_of(&self.words, key_of(context, word), -1)

    cdef int propose(self, uint64_t context, Text word) noexcept nogil:
        """Fill `proposals`, and return their number. The longer an ending, the more its words count."""
        cdef int32_t nodes[LONGEST_ENDING + 1]
        cdef int depth = 0, size = 0, entry, place
        cdef float weight = 1
        while depth <= min(word.length, <Py_ssize_t>LONGEST_ENDING):
            if depth:
                context = chain(context, word.chars[word.length - depth])
            nodes[depth] = value_of(&self.endings, context, -1)
            if nodes[depth] < 0:
                break
            depth += 1
        for depth in range(depth - 1, -1, -1):
            weight /= self.totals[nodes[depth]] + self.smoothing
            for entry in range(self.firsts[nodes[depth]], self.firsts[nodes[depth] + 1]):
                place = 0
                while place < size and self.proposals[place].answer != self.answers[entry]:
                    place += 1
                if place == size:
                    self.proposals[size] = Proposal(self.answers[entry], 0)
                    size += 1
                self.proposals[place].share += weight * self.counts[entry]
            weight *= self.smoothing
        return size

    cdef int32_t answer(self, uint64_t context, Text word) noexcept nogil:
        """The word's own, or else the likeliest; -1 in a context that was never seen."""
        cdef Proposal best = Proposal(self.listed(context, word), -1)
        cdef int place
        for place in range(self.propose(context, word) if best.answer < 0 else 0):
            if self.proposals[place].share > best.share:
                best = self.proposals[place]
        return best.answer


@cython.final
cdef class FeatureStep(Step):
    cdef Proposer proposer
    cdef Cells* inflections
    cdef Cells* own_tags  # NULL if the treebank's own tags are `tag`, or absent
    cdef Names* prefixes
    cdef Names* feature_names
    cdef Names* tag_names
    cdef const int32_t* feature_codes
    cdef const int32_t* tag_codes
    cdef Buffer* lowered

    def __init__(self, Block block not None, analogies, features, own_tags, prefixes):
        Step.__init__(self, block)
        self.proposer, self.lowered = Proposer(block, analogies), block.buffer()
        self.inflections = block.column("tokens labels inflection")
        self.feature_names, self.prefixes = block.constant(features.names), block.constant(prefixes)
        self.feature_codes = <int32_t*>block.keep(features.codes, np.int32, len(features))
        if own_tags is not None:
            self.own_tags, self.tag_names = block.column("tokens labels xpos"), block.constant(own_tags.names)
            self.tag_codes = <int32_t*>block.keep(own_tags.codes, np.int32, len(features))

    cdef uint64_t prefix_of(self, Text word) noexcept nogil:
        """The hash of the first of the prefixes that the word has, or 0."""
        cdef int32_t number
        cdef Text prefix
        for number in range(self.prefixes.size):
            prefix = name_of(self.prefixes, number)
            if prefix.length <= word.length and first_place(Text(word.chars, prefix.length), prefix) == 0:
                return self.prefixes.hashes[number]
        return 0

    cdef int run(self) except -1 nogil:
        cdef Py_ssize_t n = self.block.n_tokens, token
        cdef uint64_t inflection, context, prefix
        cdef int32_t analysis
        cdef Text word
        self.block.require(&self.block.tokens.tag)
        cdef int32_t* features = labelled(&self.block.tokens.morph, n, self.feature_names)
        cdef int32_t* own_tags = labelled(self.own_tags, n, self.tag_names) if self.own_tags != NULL else NULL
        for token in range(n):
            word = text_at(&self.block.tokens.form, token)
            lower_case(&word, self.lowered)
            inflection = hash_at(self.inflections, token) if self.inflections.present else 0
            context, prefix = chain(inflection, hash_at(&self.block.tokens.tag, token)), self.prefix_of(word)
            analysis = self.proposer.answer(context ^ prefix, word)
            if analysis < 0 and prefix:
                analysis = self.proposer.answer(context, word)
            if analysis < 0:
                analysis = max(self.proposer.answer(chain(inflection, 0), Text(word.chars, 0)), 0)
            features[token] = self.feature_codes[analysis]
            if own_tags != NULL:
                own_tags[token] = self.tag_codes[analysis]
        self.block.edition += 1
        return 0


cdef Py_ssize_t first_place(Text text, Text piece) noexcept nogil:
    """Where a piece first stands, or -1."""
    cdef Py_ssize_t place
    for place in range(text.length - piece.length + 1):
        if memcmp(text.chars + place, piece.chars, piece.length * sizeof(uint32_t)) == 0:
            return place
    return -1


cdef inline uint32_t* written(uint32_t* out, const uint32_t* chars, Py_ssize_t length) noexcept nogil:
    return <uint32_t*>memcpy(out, chars, length * sizeof(uint32_t)) + length


@cython.final
cdef class LemmaRanker:
    def __init__(self, Block block not None, ranking):
        self.proposer, self.spelled = Proposer(block, ranking.analogies), block.buffer()
        self.lemmas, self.verbatim = block.hash_table(ranking.lemmas), block.hash_table(ranking.verbatim)
        self.cuts = <int32_t*>block.keep(ranking.cuts, np.int32, len(ranking.cuts))
        self.pieces, self.longest_piece = block.constant(ranking.pieces), np.diff(ranking.pieces.offsets).max()

    cdef Text edited(self, Text word, Text lowered, int32_t rule) noexcept nogil:
        """The word with its ending replaced, and the first of some letters too. Empty if the rule does not fit."""
        cdef Text old = name_of(self.pieces, 3 * rule), new = name_of(self.pieces, 3 * rule + 1)
        cdef Text ending = name_of(self.pieces, 3 * rule + 2)
        cdef Py_ssize_t kept = word.length - self.cuts[rule], place = first_place(Text(lowered.chars, kept), old)
        if place < 0:
            return Text(word.chars, 0)
        cdef uint32_t* lemma = <uint32_t*>self.spelled.data
        cdef uint32_t* end = written(written(lemma, word.chars, place), new.chars, new.length)
        end = written(end, word.chars + place + old.length, kept - place - old.length)
        return Text(lemma, written(end, ending.chars, ending.length) - lemma)

    cdef int32_t likeliest_rule(self, Text lowered, uint64_t tag) noexcept nogil:
        cdef Proposal best = Proposal(0, 0), proposal
        cdef Text lemma, old
        cdef int place
        for place in range(self.proposer.propose(tag, lowered)):
            proposal = self.proposer.proposals[place]
            old = name_of(self.pieces, 3 * proposal.answer)
            if old.length > 1 and first_place(lowered, old) == 0:
                proposal.share *= FITTING_PREFIX
            if proposal.share * KNOWN_LEMMA <= best.share:
                continue
            lemma = self.edited(lowered, lowered, proposal.answer)
            if value_of(&self.lemmas, key_of(tag, lemma), 0):
                proposal.share *= KNOWN_LEMMA
            elif value_of(&self.lemmas, key_of(0, lemma), 0):
                proposal.share *= KNOWN_WITH_OTHER_TAG
            if lemma.length and proposal.share > best.share:
                best = proposal
        return best.answer

    cdef int32_t lemma(self, Text form, Text lowered, uint64_t tag, bint cased, Names* names) except -1 nogil:
        """Its code among `names`. A lemma that is `cased` keeps its word's capitals."""
        cdef int32_t rule = value_of(&self.verbatim, key_of(tag, form), -1)
        cdef Text stem = form if cased or rule >= 0 else lowered, lemma
        reserve(self.spelled, form.length + 2 * self.longest_piece, sizeof(uint32_t))
        if rule >= 0:
            lemma = self.edited(form, form, rule)
        else:
            rule = self.proposer.listed(tag, lowered)
            lemma = self.edited(stem, lowered, rule if rule >= 0 else self.likeliest_rule(lowered, tag))
        return intern(names, lemma if lemma.length else stem)
