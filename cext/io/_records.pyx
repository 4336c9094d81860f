"""JSON Lines and XML, which give the same members for each row of each table."""

import json

from mbsp.data.rows import POINTERS

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memcpy
from mbsp.kernels.cascade._block cimport Block, Cells, first_rows, floats, resize, text_at
from mbsp.kernels.io._output cimport (
    LONGEST_NUMBER, Escapes, Literal, ends_at, put_literal, put_number, put_score, room_for, write, write_literal,
    write_number, write_text,
)
from mbsp.kernels.io._writing cimport Label, Writer, has_text, put_label, write_label
from mbsp.kernels.text.buffers cimport Buffer

# What a member's column holds, in the order of KINDS.
cdef enum:
    TEXT, TYPED, SPELLED, OFFSET, SCORE, FLAG, WORD, START, END, TOKEN, CHUNK

KINDS = "text typed spelled offset score flag word start end token chunk".split()


cdef struct Member:
    int kind
    const Cells* column
    Label* label
    Literal before, after, missing
    bint always  # whether it is written even if the model lacks the column


cdef struct Table:
    Member* members
    Member** present  # those of them that this block's rows have
    int n_members, n_present
    Py_ssize_t room  # for any row, but for its long labels
    const Cells* order  # the column that its rows are sorted by
    int target  # the table that that column points into
    Cells* firsts  # each sentence's first row
    Literal opening


cdef class RecordWriter(Writer):
    cdef Table* tables  # The first two are the tokens and the chunks.
    cdef int n_tables
    cdef Label* words
    cdef Label* multiwords
    cdef Escapes escapes

    def __init__(self, Block block not None, members, Escapes escapes not None):
        Writer.__init__(self, block)
        self.escapes, self.words = escapes, self.label(&block.tokens.word, escapes)
        self.multiwords = self.label(block.column("tokens labels multiword"), escapes)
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
        table.present = <Member**>self.block.zeros(len(listed), sizeof(Member*))
        for given in listed:
            member = &table.members[table.n_members]
            member.kind, member.always = KINDS.index(given.kind), given.always
            kind = "labels" if member.kind <= SPELLED else "scores" if member.kind == SCORE else "ints"
            member.column = self.block.column(f"{name} {kind} {given.column or given.key}")
            member.label = self.label(member.column, self.escapes) if member.kind == TEXT else self.words
            before, after, missing = self.around(given, table.n_members == 0)
            member.before, member.after = self.literal(before), self.literal(after)
            member.missing = self.literal(missing)
            table.n_members += 1
            table.room += member.before.length + member.after.length + member.missing.length + LONGEST_NUMBER
        return 0

    cdef int prepare(self) except -1 nogil:
        cdef Py_ssize_t n = self.block.n_sentences + 1
        cdef Table* table
        cdef int i, j
        for i in range(self.n_tables):
            table, self.tables[i].n_present = &self.tables[i], 0
            for j in range(table.n_members):
                table.present[table.n_present] = &table.members[j]
                table.n_present += table.members[j].column.present or table.members[j].always
        self.tables[0].firsts.values = self.block.bounds.values
        for i in range(1, self.n_tables):
            first_rows(self.tables[i].order, self.tables[self.tables[i].target].firsts.values, n,
                       resize(self.tables[i].firsts, n))
        return 0

    cdef int write_members(self, const Table* table, int first, Py_ssize_t row, Py_ssize_t sentence) except -1 nogil:
        cdef const Member* member
        cdef Buffer* out = self.out
        cdef char* end = room_for(out, table.room)
        cdef int i
        for i in range(first, table.n_present):
            member = table.present[i]
            if not has_value(self.block, member, row):
                end = put_literal(end, &member.missing)
                continue
            end = put_literal(end, &member.before)
            if member.kind == TYPED and shares_offsets(self.block, self.multiwords.column, row):
                end = put_label(out, end, self.multiwords, row, table.room)
            elif member.kind <= SPELLED or member.kind == WORD:
                end = put_label(out, end, member.label, member.column.values[row] if member.kind == WORD else row,
                                table.room)
            else:
                end = put_value(self, end, member, row, sentence)
            end = put_literal(end, &member.after)
        return ends_at(out, end)


cdef inline bint shares_offsets(Block block, const Cells* multiwords, Py_ssize_t word) noexcept nogil:
    """Whether a word has the offsets of a whole multiword token, as the "le" of French "du" has."""
    return has_text(multiwords, word) and block.tokens.start.present and block.tokens.end.present and (
        block.tokens.end.values[word] - block.tokens.start.values[word] == text_at(multiwords, word).length
    )


cdef inline bint has_value(Block block, const Member* member, Py_ssize_t row) noexcept nogil:
    if member.kind <= TYPED:
        return has_text(member.column, row)
    if member.kind == SPELLED:
        return shares_offsets(block, member.column, row)
    if not member.column.present:
        return False
    if member.kind == SCORE:
        return not floats(member.column)[row] < 0
    if member.kind == START or member.kind == END:
        return block.tokens.start.present and block.tokens.end.present and member.column.values[row] >= 0
    return member.column.values[row] >= 0


cdef inline char* put_value(
    RecordWriter writer, char* end, const Member* member, Py_ssize_t row, Py_ssize_t sentence
) noexcept nogil:
    cdef int32_t value = member.column.values[row]
    if member.kind == SCORE:
        return put_score(end, floats(member.column)[row])
    if member.kind == FLAG:
        return <char*>memcpy(end, <const char*>b"true " if value else <const char*>b"false", 5) + 5 - (value > 0)
    if member.kind == TOKEN or member.kind == CHUNK:  # counted within the sentence
        return put_number(end, value - writer.tables[member.kind == CHUNK].firsts.values[sentence])
    if member.kind == START:
        value = writer.block.tokens.start.values[value]
    elif member.kind == END:
        value = writer.block.tokens.end.values[value - 1]
    return put_number(end, writer.offset + value)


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
        key = f'{"{" if is_first else ","}"{member.key}":'
        quote = '"' * (member.kind in ("text", "typed", "spelled", "word"))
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
