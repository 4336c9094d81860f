"""From characters to words, their canonical forms, and what word lists say of them."""

import numpy as np

cimport cython
from libc.string cimport memcpy
from mbsp.kernels.cascade._block cimport Block, Lookup, fill, labelled, number_at, push, refresh, resize
from mbsp.kernels.text._names cimport Text, clear_names, intern, name_of
from mbsp.kernels.text._splitter cimport Part, free_split

cdef enum:
    # A block remembers so many names from earlier texts, with all that it has looked up about them.
    MOST_NAMES = 12_000
    MOST_CHARACTERS = 120_000
    STRAIGHT_QUOTE = 0x7FFFFFFF  # in the place of a form, which depends on the surroundings


cdef void forget_if_full(Names* names) noexcept nogil:
    """Call this before writing a column that has names of its own, so that memory stays bounded."""
    if names.size > MOST_NAMES or names.own_chars.size > MOST_CHARACTERS:
        clear_names(names)


@cython.final
cdef class WordReader(Step):
    def __init__(self, Block block not None):
        Step.__init__(self, block)
        self.splitter = block.language.splitter
        if self.splitter.has_multiwords:
            self.multiword, self.joined = block.column("tokens labels multiword"), block.column("tokens ints joined")

    def __dealloc__(self):
        free_split(&self.split)

    cdef int read(self, const uint32_t* chars, Py_ssize_t length, bint tokenized) except -1 nogil:
        """Start the block again, with the tokens of this text."""
        cdef Names* names = &self.block.tokens.word.own_names
        self.block.clear()
        self.splitter.split(chars, length, tokenized, False, &self.split)
        cdef Py_ssize_t n = self.split.starts.size, token
        cdef const int32_t* starts = copied(&self.block.tokens.start, &self.split.starts)
        cdef const int32_t* ends = copied(&self.block.tokens.end, &self.split.ends)
        cdef int32_t* words = labelled(&self.block.tokens.word, n, names)
        copied(&self.block.bounds, &self.split.bounds)
        forget_if_full(names)
        for token in range(n):
            words[token] = intern(names, Text(chars + starts[token], ends[token] - starts[token]))
        if self.splitter.has_multiwords:
            self.spell_out(chars)
        return self.block.set_sentences()

    cdef int spell_out(self, const uint32_t* chars) except -1 nogil:
        """Give the words of multiword tokens their spelling, and the columns `multiword` and `joined`."""
        cdef Cells* words = &self.block.tokens.word
        cdef const uint32_t* spelled = <uint32_t*>self.split.spelled.data
        cdef Py_ssize_t number
        cdef Text word, token
        cdef Part part
        self.multiword.names = &self.multiword.own_names
        forget_if_full(self.multiword.names)
        cdef int32_t* tokens = fill(self.multiword, words.size, intern(self.multiword.names, Text(chars, 0)))
        cdef int32_t* joined = fill(self.joined, words.size, 0)
        for number in range(self.split.parts.size):
            part = (<Part*>self.split.parts.data)[number]
            word = Text(spelled + part.word_start, part.word_end - part.word_start)
            token = Text(chars + part.token_start, part.token_end - part.token_start)
            words.values[part.row], joined[part.row] = intern(words.names, word), part.joined
            tokens[part.row] = intern(self.multiword.names, token)
        return 0


cdef const int32_t* copied(Cells* column, const Buffer* values) except NULL nogil:
    return <int32_t*>memcpy(resize(column, values.size), values.data, values.size * sizeof(int32_t))


cdef int32_t quote_code(Names* forms, bint closing) except -1 nogil:
    cdef uint32_t mark = 0x201D if closing else 0x201C  # ” and “
    return intern(forms, Text(&mark, 1))


@cython.final
cdef class FormWriter(Step):
    def __init__(self, Block block not None):
        Step.__init__(self, block)
        self.forms, self.form_of, self.spelled = block.language.forms, block.scratch(), block.buffer()

    cdef int run(self) except -1 nogil:
        cdef const Cells* words = &self.block.tokens.word
        cdef Names* names = &self.block.tokens.form.own_names
        cdef const int32_t* sentence_of = self.block.sentence_of.values
        cdef uint64_t edition = names.edition
        cdef Py_ssize_t token, earlier_quotes = 0, sentence = -1
        if self.block.tokens.form.present:
            return 0
        forget_if_full(names)
        if words.names != self.words or words.names.edition != self.edition or names.edition != edition:
            self.words, self.edition, self.form_of.size = words.names, words.names.edition, 0
        for token in range(self.form_of.size, words.names.size):
            push(self.form_of, self.form_code(token))
        cdef int32_t* forms = labelled(&self.block.tokens.form, words.size, names)
        for token in range(words.size):
            forms[token] = self.form_of.values[words.values[token]]
            if forms[token] == STRAIGHT_QUOTE:
                earlier_quotes = earlier_quotes + 1 if sentence_of[token] == sentence else 0
                sentence = sentence_of[token]
                forms[token] = quote_code(names, self.closes(token, earlier_quotes))
        self.block.edition += 1
        return 0

    cdef int32_t form_code(self, int32_t word) except -1 nogil:
        cdef Names* names = &self.block.tokens.form.own_names
        cdef Text text = name_of(self.words, word)
        self.spelled.size = 0
        self.forms.write(text.chars, text.length, self.spelled)
        text = Text(<uint32_t*>self.spelled.data, self.spelled.size)
        if text.length == 1 and text.chars[0] == u'"':
            return STRAIGHT_QUOTE
        if text.length == 2 and text.chars[0] == text.chars[1] and <Py_UCS4>text.chars[0] in u"`'":
            return quote_code(names, text.chars[0] == u"'")
        return intern(names, text)

    cdef bint closes(self, Py_ssize_t quote, Py_ssize_t earlier_quotes) noexcept nogil:
        """Whether a straight quote closes: by the side that it touches, or else by its count in the sentence."""
        cdef const int32_t* bounds = self.block.bounds.values + self.block.sentence_of.values[quote]
        cdef const int32_t* starts = self.block.tokens.start.values
        cdef const int32_t* ends = self.block.tokens.end.values
        cdef bint is_last = quote + 1 == bounds[1], touches_left, touches_right
        if self.block.tokens.start.present and self.block.tokens.end.present:
            touches_left = quote != bounds[0] and ends[quote - 1] == starts[quote]
            touches_right = not is_last and starts[quote + 1] == ends[quote]
            if touches_left != touches_right:
                return touches_left
        return is_last or earlier_quotes % 2


cdef struct WordList:
    Cells* column
    Names* names
    const int32_t* codes  # by entry


@cython.final
cdef class LexiconStep(Step):
    cdef Lookup* entries
    cdef WordList* lists
    cdef int n_lists

    def __init__(self, Block block not None, entries, columns):
        Step.__init__(self, block)
        self.entries = block.lookup(&block.tokens.form, entries, 0, ("lower",))
        self.lists = <WordList*>block.zeros(len(columns), sizeof(WordList))
        for name, column in columns.items():
            self.lists[self.n_lists] = WordList(
                block.column(f"tokens labels {name}"), block.constant(column.names),
                <int32_t*>block.keep(column.codes, np.int32, len(column)),
            )
            self.n_lists += 1

    cdef int run(self) except -1 nogil:
        cdef Py_ssize_t n = self.block.n_tokens, token
        cdef int32_t* codes
        cdef int i
        refresh(self.entries)
        for i in range(self.n_lists):
            codes = labelled(self.lists[i].column, n, self.lists[i].names)
            for token in range(n):
                codes[token] = self.lists[i].codes[number_at(self.entries, token)]
        self.block.edition += 1
        return 0
