"""JSON Lines and XML, which give the same members for each row of each table."""

import json

from mbsp.data.rows import POINTERS

cimport cython
from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, Cells, first_rows, floats, resize, text_at
from mbsp.kernels.io._output cimport (
    Escapes, Literal, write, write_literal, write_number, write_score, write_text,
)
from mbsp.kernels.io._writing cimport Label, Writer, has_text, write_label

# What a member's column holds, in the order of KINDS.
cdef enum:
    TEXT, OFFSET, SCORE, FLAG, WORD, START, END, TOKEN, CHUNK

KINDS = "text offset score flag word start end token chunk".split()


cdef struct Member:
    int kind
    const Cells* column
    Label* label
    Literal before, after, missing
    bint always  # whether it is written even if the model lacks the column


cdef struct Table:
    Member* members
    int n_members
    const Cells* order  # the column that its rows are sorted by
    int target  # the table that that column points into
    Cells* firsts  # each sentence's first row
    Literal opening


cdef class RecordWriter(Writer):
    cdef Table* tables  # The first two are the tokens and the chunks.
    cdef int n_tables
    cdef Label* words
    cdef Escapes escapes

    def __init__(self, Block block not None, members, Escapes escapes not None):
        Writer.__init__(self, block)
        self.escapes, self.words = escapes, self.label(&block.tokens.word, escapes)
        self.tables = <Table*>block.zeros(len(members), sizeof(Table))
        for name, listed in members.items():
            self.add_table(&self.tables[self.n_tables], name, listed, list(members))
            self.n_tables += 1

    cdef int add_table(self, Table* table, str name, listed, list names) except -1:
        cdef Member* member
        table.firsts, table.opening = self.block.scratch(), self.literal(self.opening(name))
        for column, target in list(POINTERS[name].items())[:1]:
            table.order, table.target = self.block.column(f"{name} ints {column}"), names.index(target)
        table.members = <Member*>self.block.zeros(len(listed), sizeof(Member))
        for given in listed:
            member = &table.members[table.n_members]
            member.kind, member.always = KINDS.index(given.kind), given.always
            kind = {"text": "labels", "score": "scores"}.get(given.kind, "ints")
            member.column = self.block.column(f"{name} {kind} {given.column or given.key}")
            member.label = self.label(member.column, self.escapes) if member.kind == TEXT else self.words
            before, after, missing = self.around(given, table.n_members == 0)
            member.before, member.after = self.literal(before), self.literal(after)
            member.missing = self.literal(missing)
            table.n_members += 1
        return 0

    cdef int prepare(self) except -1 nogil:
        cdef Py_ssize_t n = self.block.n_sentences + 1
        cdef int i
        self.tables[0].firsts.values = self.block.bounds.values
        for i in range(1, self.n_tables):
            first_rows(self.tables[i].order, self.tables[self.tables[i].target].firsts.values, n,
                       resize(self.tables[i].firsts, n))
        return 0

    cdef int write_members(self, const Table* table, int first, Py_ssize_t row, Py_ssize_t sentence) except -1 nogil:
        cdef const Member* member
        cdef int i
        for i in range(first, table.n_members):
            member = &table.members[i]
            if not member.column.present:
                if member.always:
                    write_literal(self.out, &member.missing)
            elif not has_value(self.block, member, row):
                write_literal(self.out, &member.missing)
            else:
                write_literal(self.out, &member.before)
                write_value(self, member, row, sentence)
                write_literal(self.out, &member.after)
        return 0


cdef inline bint has_value(Block block, const Member* member, Py_ssize_t row) noexcept nogil:
    if member.kind == TEXT:
        return has_text(member.column, row)
    if member.kind == SCORE:
        return not floats(member.column)[row] < 0
    if member.kind == START or member.kind == END:
        return block.tokens.start.present and block.tokens.end.present and member.column.values[row] >= 0
    return member.column.values[row] >= 0


cdef inline int write_value(
    RecordWriter writer, const Member* member, Py_ssize_t row, Py_ssize_t sentence
) except -1 nogil:
    cdef int32_t value = member.column.values[row]
    if member.kind == TEXT:
        return write_label(writer.out, member.label, row)
    if member.kind == SCORE:
        return write_score(writer.out, floats(member.column)[row])
    if member.kind == WORD:
        return write_label(writer.out, member.label, value)
    if member.kind == FLAG:
        return write(writer.out, "true") if value else write(writer.out, "false")
    if member.kind == TOKEN or member.kind == CHUNK:  # counted within the sentence
        return write_number(writer.out, value - writer.tables[member.kind == CHUNK].firsts.values[sentence])
    if member.kind != OFFSET:
        value = writer.block.tokens.start.values[value] if member.kind == START else writer.block.tokens.end.values[value - 1]
    return write_number(writer.out, writer.offset + value)


@cython.final
cdef class JsonWriter(RecordWriter):
    cdef Escapes verbatim

    def __cinit__(self):
        self.verbatim = Escapes({})

    def spell(self, value):
        return json.dumps(value)

    def opening(self, table):
        return f'"{table}":['

    def around(self, member, is_first):
        key, quote = f'{"{" if is_first else ","}"{member.key}":', '"' * (member.kind in ("text", "word"))
        return key + quote, quote, key + "null" if member.nullable else ""

    cdef int write_source(self, const char* key, const Cells* column) except -1 nogil:
        if has_text(column, self.passage):
            write(self.out, key)
            write_text(self.out, text_at(column, self.passage), self.verbatim.table)
            write(self.out, ",")
        return 0

    cdef int write_sentence(self, Py_ssize_t sentence) except -1 nogil:
        cdef const Table* table
        cdef Py_ssize_t row
        cdef int i
        write(self.out, "{")
        self.write_source('"file":', self.files)
        self.write_source('"id":', self.ids)
        for i in range(self.n_tables):
            table = &self.tables[i]
            write_literal(self.out, &table.opening)
            for row in range(table.firsts.values[sentence], table.firsts.values[sentence + 1]):
                self.write_members(table, 0, row, sentence)
                write(self.out, "},")
            self.out.size -= table.firsts.values[sentence] < table.firsts.values[sentence + 1]  # the last comma
            write(self.out, "],")
        self.out.size -= 1
        return write(self.out, "}\n")


@cython.final
cdef class XmlWriter(RecordWriter):
    def opening(self, table):
        return "  <" + {"tokens": "word", "entities": "entity"}.get(table, table.removesuffix("s"))

    def around(self, member, is_first):
        return f' {member.key}="', '"', ""

    cdef int write_source(self, const char* key, const Cells* column) except -1 nogil:
        if has_text(column, self.passage):
            write(self.out, key)
            write_text(self.out, text_at(column, self.passage), self.escapes.table)
            write(self.out, '"')
        return 0

    cdef int write_sentence(self, Py_ssize_t sentence) except -1 nogil:
        """Words inside their chunks, and then the rows of the other tables."""
        cdef Py_ssize_t row
        cdef int i
        write(self.out, '<sentence id="')
        write_number(self.out, self.number)
        write(self.out, '"')
        self.write_source(' file="', self.files)
        self.write_source(' document="', self.ids)
        write(self.out, ">\n")
        self.write_words(sentence)
        for i in range(2, self.n_tables):
            for row in range(self.tables[i].firsts.values[sentence], self.tables[i].firsts.values[sentence + 1]):
                write_literal(self.out, &self.tables[i].opening)
                self.write_members(&self.tables[i], 0, row, sentence)
                write(self.out, "/>\n")
        return write(self.out, "</sentence>\n")

    cdef int write_words(self, Py_ssize_t sentence) except -1 nogil:
        cdef Py_ssize_t first = self.first_chunk.values[sentence], chunk = first, token
        cdef bint inside = False
        for token in range(self.block.bounds.values[sentence], self.block.bounds.values[sentence + 1]):
            if chunk < self.block.chunks.start.size and token == self.block.chunks.start.values[chunk]:
                write(self.out, '  <chunk index="')
                write_number(self.out, chunk - first)
                write(self.out, '"')
                self.write_members(&self.tables[1], 0, chunk, sentence)
                write(self.out, ">\n")
                inside = True
            write(self.out, "    <word" if inside else "  <word")
            self.write_members(&self.tables[0], 1, token, sentence)
            write(self.out, ">")
            write_label(self.out, self.words, token)
            write(self.out, "</word>\n")
            if inside and token + 1 == self.block.chunks.end.values[chunk]:
                write(self.out, "  </chunk>\n")
                chunk, inside = chunk + 1, False
        return 0
