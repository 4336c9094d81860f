"""A sentence as a row of units: PNPs, chunks and the tokens between them. Links join two units."""

import numpy as np

from mbsp.data.strings import Strings

cimport cython
from libc.string cimport memcpy
from mbsp.kernels.cascade._block cimport Chunks, exported, number_at, resize
from mbsp.kernels.cascade._classes cimport (
    ADJP, ADVP, AUXILIARY, BASE_VERB, CLOSING_BRACKET, CONJP, CONJUNCTION, COPULA, GERUND, HELPING_VERB,
    INFINITIVE_MARKER, NP, PASSIVE_FORM,
    OPENING_BRACKET, PARTICIPLE, PASSIVE_AUXILIARY, PERFECT_AUXILIARY, PP, PRT, QUOTATION_MARK, SBAR, STRONG_BREAK,
    VP, WEAK_BREAK, WH_ADVERB, WH_PRONOUN,
)
from mbsp.kernels.cascade._phrases cimport is_possessed

# Each kind has a one-letter symbol, so that what lies between two units reads as a word like "P,W".
cdef const char* SYMBOLS = b'NWPpSAwJr&,:()x"VTGDBo'
ASCII = Strings.of(map(chr, range(128)))
VOICES = Strings.of(["active", "passive", "copular"])
COLUMNS = "kind start head first_chunk last_chunk sentence passive verbs_before bounds of_token".split()


cdef int32_t loose_kind(int32_t tag) noexcept nogil:
    """Of a token outside the chunks."""
    if tag & CONJUNCTION:
        return COORDINATOR
    if tag & WEAK_BREAK:
        return PAUSE
    if tag & STRONG_BREAK:
        return STOP
    if tag & OPENING_BRACKET:
        return BRACKET_OPENS
    if tag & CLOSING_BRACKET:
        return BRACKET_CLOSES
    if tag & QUOTATION_MARK:
        return QUOTE
    return LOOSE_AUXILIARY if tag & AUXILIARY else OTHER_UNIT


cdef int32_t verb_kind(int32_t first_tag) noexcept nogil:
    if first_tag & INFINITIVE_MARKER:
        return INFINITIVE
    if first_tag & GERUND:
        return GERUND_VERB
    if first_tag & PARTICIPLE:
        return PARTICIPLE_VERB
    return BARE_VERB if first_tag & BASE_VERB else FINITE_VERB


cdef inline int32_t symbol_of(int32_t kind) noexcept nogil:
    cdef float power = kind
    cdef int32_t bits
    memcpy(&bits, &power, 4)
    return SYMBOLS[(bits >> 23) - 127]  # The exponent of a power of two is the place of its bit.


@cython.final
cdef class Units:
    def __init__(self, Block block not None):
        self.block, self.classes = block, block.shared(Classes)
        self.table = block.scratches(len(COLUMNS))
        self.start_cells, self.head_cells, self.sentence_cells = &self.table[1], &self.table[2], &self.table[5]
        self.symbols, self.voices, self.last_cells = block.scratch(), block.scratch(), block.scratch()
        self.has_passive_forms = bool(block.language.entry("grammar.features.passive"))
        self.has_participles = bool(block.language.entry("grammar.features.participle"))
        self.auxiliary_reach = block.language.reach("auxiliary")
        self.symbols.names, self.voices.names = block.constant(ASCII), block.constant(VOICES)

    cdef int update(self) except -1 nogil:
        """Make the units of the block's present chunks, unless an earlier step has."""
        self.classes.update()
        if self.edition == self.block.edition:
            return 0
        self.block.require(&self.block.tokens.tag)
        self.block.require(&self.block.chunks.type)
        self.block.require(&self.block.chunks.head)
        self.block.require(&self.block.chunks.pnp)
        cdef Py_ssize_t most = self.block.n_tokens + self.block.n_sentences + 1, unit
        self.kind, self.start = resize(&self.table[0], most), resize(&self.table[1], most)
        self.head, self.first_chunk = resize(&self.table[2], most), resize(&self.table[3], most)
        self.last_chunk, self.sentence = resize(&self.table[4], most), resize(&self.table[5], most)
        self.passive, self.verbs_before = resize(&self.table[6], most), resize(&self.table[7], most)
        self.bounds, self.of_token = resize(&self.table[8], most), resize(&self.table[9], most)
        self.find_starts()
        for unit in range(8):
            self.table[unit].size = self.size
        self.table[8].size, self.table[9].size = self.block.n_sentences + 1, self.block.n_tokens

        cdef int32_t* symbols = resize(self.symbols, self.size)
        cdef int32_t* voices = resize(self.voices, self.size)
        cdef int32_t* lasts = resize(self.last_cells, self.size)
        self.verbs_before[0] = 0
        for unit in range(self.size):
            self.kind[unit], lasts[unit] = self.kind_of(unit), self.start[unit + 1] - 1
            self.passive[unit] = self.is_passive(unit)
            self.verbs_before[unit + 1] = self.verbs_before[unit] + (self.kind[unit] & VERBS != 0)
            symbols[unit] = symbol_of(self.kind[unit])
            voices[unit] = 2 if self.classes.by_lemma[self.head[unit]] & COPULA else self.passive[unit]
        self.edition = self.block.edition
        return 0

    cdef void find_starts(self) noexcept nogil:
        cdef const Chunks* chunks = &self.block.chunks
        cdef const int32_t* bounds = self.block.bounds.values
        cdef Py_ssize_t sentence, token, stop, chunk = 0, unit = -1, n_chunks = chunks.start.size
        cdef bint joins
        for sentence in range(self.block.n_sentences):
            self.bounds[sentence], token = unit + 1, bounds[sentence]
            while token < bounds[sentence + 1]:
                # One token before a chunk that joins the last is a quote between a preposition and its noun.
                joins = token > bounds[sentence] and chunk < n_chunks and self.last_chunk[unit] >= 0 and (
                    chunks.start.values[chunk] <= min(token + 1, bounds[sentence + 1] - 1)
                    and (0 <= chunks.pnp.values[chunk] != chunk or is_possessed(self.classes, chunk))
                )
                if not joins:
                    unit += 1
                    self.start[unit], self.head[unit], self.sentence[unit] = token, token, sentence
                    self.first_chunk[unit] = self.last_chunk[unit] = -1
                stop = token + 1
                if joins or (chunk < n_chunks and chunks.start.values[chunk] == token):
                    self.first_chunk[unit] = self.first_chunk[unit] if joins else chunk
                    self.last_chunk[unit], self.head[unit] = chunk, chunks.head.values[chunk]
                    stop = chunks.end.values[chunk]
                    chunk += 1
                while token < stop:
                    self.of_token[token] = unit
                    token += 1
        self.size = self.bounds[self.block.n_sentences] = unit + 1
        self.start[self.size] = self.block.n_tokens

    cdef int32_t kind_of(self, Py_ssize_t unit) noexcept nogil:
        cdef int32_t first_tag = self.classes.by_tag[self.start[unit]], chunk = self.first_chunk[unit]
        if chunk < 0:
            return loose_kind(first_tag)
        cdef int32_t chunk_type = number_at(self.classes.chunk_types, chunk)
        if chunk_type == NP:
            return WH_CHUNK if first_tag & WH_PRONOUN else NOUN_CHUNK
        if chunk_type == VP:
            return verb_kind(first_tag)
        if chunk_type == PP:
            return PNP if chunk != self.last_chunk[unit] else BARE_PREPOSITION
        if chunk_type == ADVP:
            return WH_ADVERB_CHUNK if first_tag & WH_ADVERB else ADVERB_CHUNK
        if chunk_type == ADJP:
            return ADJECTIVE_CHUNK
        if chunk_type == SBAR:
            return SUBORDINATOR
        if chunk_type == PRT:
            return PARTICLE
        return COORDINATOR if chunk_type == CONJP else OTHER_UNIT

    cdef bint has_passive_auxiliary(self, Py_ssize_t unit) noexcept nogil:
        """Whether the nearest auxiliary, before any other verb, is a passive's. A participle without one is passive."""
        cdef const int32_t* tags = self.classes.by_tag
        cdef Py_ssize_t other, token, first = max(unit - self.auxiliary_reach, sentence_start(self, unit))
        if self.has_participles and not tags[self.head[unit]] & PARTICIPLE:
            return False
        for other in range(unit, first - 1, -1):
            for token in range(self.start[other], self.start[other + 1]):
                if tags[token] & HELPING_VERB:
                    return token != self.head[unit] and self.classes.by_lemma[token] & PASSIVE_AUXILIARY
            if other < unit and self.kind[other] & VERBS and not tags[self.head[other]] & PARTICIPLE:
                break
        return self.has_participles

    cdef bint is_passive(self, Py_ssize_t unit) noexcept nogil:
        """By its features or its auxiliary. In English, a past participle that follows no perfect's auxiliary."""
        cdef Py_ssize_t token
        if self.has_passive_forms:
            return self.kind[unit] & VERBS and self.classes.by_tag[self.head[unit]] & PASSIVE_FORM
        if self.auxiliary_reach:
            return self.kind[unit] & VERBS and self.has_passive_auxiliary(unit)
        if not (self.kind[unit] & VERBS and self.classes.by_tag[self.head[unit]] & PARTICIPLE):
            return False
        if not self.block.tokens.lemma.present:
            return False
        cdef bint inverted = kind_near(self, unit, -2) & LOOSE_AUXILIARY
        for token in range(self.head[unit] - 1, self.start[unit - 2 if inverted else unit] - 1, -1):
            if self.classes.by_lemma[token] & (PERFECT_AUXILIARY | PASSIVE_AUXILIARY):
                return not self.classes.by_lemma[token] & PERFECT_AUXILIARY
        return True

    def columns(self):
        cdef int number
        with nogil:
            self.update()
        found = {name: exported(&self.table[number], np.int32) for number, name in enumerate(COLUMNS)}
        return found | {"symbol": exported(self.symbols, np.int32), "voice": exported(self.voices, np.int32)}
