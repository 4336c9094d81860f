"""Sentences as HTML. Each token is a cell that holds its own pieces of the arcs, so a line can break anywhere."""

cimport cython
from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport (
    Block, Cells, Lookup, fill, first_rows, number_at, refresh, resize, text_at,
)
from mbsp.kernels.io._output cimport Escapes, write, write_number, write_text
from mbsp.kernels.io._writing cimport Label, Writer, has_text, write_label
from mbsp.kernels.text._names cimport Names, name_of


cdef struct Term:
    # A column of labels, with the plain names of those that have one.
    Label* label
    Lookup* lookup
    Names* meanings


@cython.final
cdef class DrawingWriter(Writer):
    cdef Escapes escapes
    cdef Label* words
    cdef Label* lemmas
    cdef Label* senses
    cdef Label* roles
    cdef Term tags, chunks, entities, relations
    cdef Cells* first_entity  # each sentence's
    cdef Cells* first_relation
    cdef Cells* verbs  # each relation's token
    cdef Cells* arguments
    cdef Cells* levels  # each relation's height, from 1
    cdef Cells* heights  # of the highest arc between each token and the next

    def __init__(self, Block block not None, meanings, Escapes escapes not None):
        Writer.__init__(self, block)
        self.escapes = escapes
        self.words, self.lemmas = self.label(&block.tokens.word, escapes), self.label(&block.tokens.lemma, escapes)
        self.senses, self.roles = self.label(&block.chunks.sense, escapes), self.label(&block.relations.role, escapes)
        self.tags = self.term(&block.tokens.tag, meanings["tag"])
        self.chunks = self.term(&block.chunks.type, meanings["chunk"])
        self.entities = self.term(&block.entities.type, meanings["entity"])
        self.relations = self.term(&block.relations.type, meanings["relation"])
        self.first_entity, self.first_relation = block.scratch(), block.scratch()
        self.verbs, self.arguments = block.scratch(), block.scratch()
        self.levels, self.heights = block.scratch(), block.scratch()

    cdef Term term(self, const Cells* column, dict meanings) except *:
        return Term(
            self.label(column, self.escapes),
            self.block.lookup(column, self.block.language.numbered(tuple(meanings))),
            self.block.constant(["", *meanings.values()]),
        )

    cdef int prepare(self) except -1 nogil:
        cdef Py_ssize_t n = self.block.n_sentences + 1, n_relations = self.block.relations.verb.size, row
        cdef int32_t* verbs = resize(self.verbs, n_relations)
        cdef int32_t* arguments = resize(self.arguments, n_relations)
        for row in range(n_relations):
            verbs[row] = self.block.chunks.head.values[self.block.relations.verb.values[row]]
            arguments[row] = self.block.chunks.head.values[self.block.relations.argument.values[row]]
        first_rows(&self.block.entities.start, self.block.bounds.values, n, resize(self.first_entity, n))
        first_rows(&self.block.relations.verb, self.first_chunk.values, n, resize(self.first_relation, n))
        fill(self.levels, n_relations, 1)
        fill(self.heights, self.block.n_tokens, 0)
        refresh(self.tags.lookup)
        refresh(self.chunks.lookup)
        refresh(self.entities.lookup)
        return refresh(self.relations.lookup)

    cdef void stack_arcs(self, Py_ssize_t sentence) noexcept nogil:
        """Each arc passes above the shorter ones that it overlaps."""
        cdef Py_ssize_t first = self.first_relation.values[sentence], stop = self.first_relation.values[sentence + 1]
        cdef Py_ssize_t longest = 0, length, row, left, token
        for row in range(first, stop):
            longest = max(longest, self.length_of(row))
        for length in range(1, longest + 1):
            for row in range(first, stop):
                if self.length_of(row) == length:
                    left = min(self.verbs.values[row], self.arguments.values[row])
                    for token in range(left, left + length):
                        self.levels.values[row] = max(self.levels.values[row], self.heights.values[token] + 1)
                    for token in range(left, left + length):
                        self.heights.values[token] = self.levels.values[row]

    cdef inline Py_ssize_t length_of(self, Py_ssize_t row) noexcept nogil:
        cdef int32_t verb = self.verbs.values[row], argument = self.arguments.values[row]
        return max(verb, argument) - min(verb, argument)

    cdef int write_sentence(self, Py_ssize_t sentence) except -1 nogil:
        cdef Py_ssize_t chunk = self.first_chunk.values[sentence], entity = self.first_entity.values[sentence]
        cdef Py_ssize_t token, row
        cdef bint in_chunk = False
        self.stack_arcs(sentence)
        self.write_heading()
        write(self.out, '<div class="sentence">\n')
        for token in range(self.block.bounds.values[sentence], self.block.bounds.values[sentence + 1]):
            if chunk < self.block.chunks.start.size and token == self.block.chunks.start.values[chunk]:
                write(self.out, '<span class="chunk" data-type="')
                write_label(self.out, self.chunks.label, chunk)
                write(self.out, '">\n')
                in_chunk = True
            write(self.out, '<span class="cell">')
            self.write_word(token)
            if in_chunk and token == self.block.chunks.head.values[chunk]:
                self.write_chunk_type(chunk)
            if entity < self.block.entities.start.size and token >= self.block.entities.start.values[entity]:
                self.write_entity(entity, token)
                entity += token + 1 == self.block.entities.end.values[entity]
            for row in range(self.first_relation.values[sentence], self.first_relation.values[sentence + 1]):
                self.write_arc(row, token)
            write(self.out, "</span>\n")
            if in_chunk and token + 1 == self.block.chunks.end.values[chunk]:
                write(self.out, "</span>\n")
                chunk, in_chunk = chunk + 1, False
        return write(self.out, "</div>\n")

    cdef int write_heading(self) except -1 nogil:
        cdef const Cells* titles = self.ids if self.ids.present else self.files
        if self.opens_text and has_text(titles, self.passage):
            write(self.out, "<h2>")
            write_text(self.out, text_at(titles, self.passage), self.escapes.table)
            write(self.out, "</h2>\n")
        return 0

    cdef int write_term(self, const Term* term, Py_ssize_t row) except -1 nogil:
        if not has_text(term.label.column, row):
            return 0
        write(self.out, "<abbr")
        if number_at(term.lookup, row):
            write(self.out, ' title="')
            write_text(self.out, name_of(term.meanings, number_at(term.lookup, row)), self.escapes.table)
            write(self.out, '"')
        write(self.out, ">")
        write_label(self.out, term.label, row)
        return write(self.out, "</abbr>")

    cdef int write_word(self, Py_ssize_t token) except -1 nogil:
        write(self.out, '<span class="word')
        if self.block.tokens.start.present:
            write(self.out, '" data-start="')
            write_number(self.out, self.offset + self.block.tokens.start.values[token])
        if has_text(&self.block.tokens.lemma, token):
            write(self.out, '" title="')
            write_label(self.out, self.lemmas, token)
        write(self.out, '">')
        write_label(self.out, self.words, token)
        write(self.out, " ")
        self.write_term(&self.tags, token)
        return write(self.out, "</span>")

    cdef int write_chunk_type(self, Py_ssize_t chunk) except -1 nogil:
        write(self.out, '<span class="phrase">')
        self.write_term(&self.chunks, chunk)
        if has_text(&self.block.chunks.sense, chunk):
            write(self.out, "-")
            write_label(self.out, self.senses, chunk)
        return write(self.out, "</span>")

    cdef int write_entity(self, Py_ssize_t entity, Py_ssize_t token) except -1 nogil:
        if token > self.block.entities.start.values[entity]:
            return write(self.out, '<span class="entity-rest"></span>')
        write(self.out, '<span class="entity">')
        self.write_term(&self.entities, entity)
        return write(self.out, "</span>")

    cdef int write_arc(self, Py_ssize_t row, Py_ssize_t token) except -1 nogil:
        """The piece of an arc that lies above a token. The label stands above the argument."""
        cdef int32_t verb = self.verbs.values[row], argument = self.arguments.values[row]
        if not min(verb, argument) <= token <= max(verb, argument):
            return 0
        write(self.out, '<span class="arc')
        if token == verb or token == argument:
            write(self.out, " opens" if token == min(verb, argument) else " closes")
            write(self.out, " verb" if token == verb else " argument")
        self.write_level(row)
        write(self.out, "</span>")
        if token == argument:
            write(self.out, '<span class="relation')
            self.write_level(row)
            self.write_term(&self.relations, row)
            if has_text(&self.block.relations.role, row):
                write(self.out, " ")
                write_label(self.out, self.roles, row)
            write(self.out, "</span>")
        return 0

    cdef int write_level(self, Py_ssize_t row) except -1 nogil:
        write(self.out, '" style="--level:')
        write_number(self.out, self.levels.values[row])
        return write(self.out, '">')
