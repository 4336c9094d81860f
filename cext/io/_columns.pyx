"""The formats that give each token a few labels: slash lines, aligned tables, CoNLL columns and brackets."""

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memset
from mbsp.kernels.cascade._block cimport Block, Cells, Chunks, Relations, fill, text_at
from mbsp.kernels.io._link_labels cimport LinkLabels
from mbsp.kernels.io._output cimport Escapes, Literal, ends_at, room_for, write, write_literal
from mbsp.kernels.io._writing cimport Label, Writer, has_text, write_label

cdef enum:
    GAP = 2
    WIDEST = 40  # A longer word pushes its own row aside, and does not widen its whole sentence.
    UNMARKED = -1  # in the place of the relation that gives a chunk its role
    HAS_ROLES = -2


cdef struct Field:
    Label* label
    Literal heading
    bint optional  # whether it is left out if the model lacks the column
    Py_ssize_t width


cdef class FieldWriter(Writer):
    cdef Field* fields
    cdef int n_fields
    cdef LinkLabels links
    cdef Escapes escapes

    def __init__(self, Block block not None, names, optional, Escapes escapes not None):
        cdef Cells* column
        Writer.__init__(self, block)
        self.fields, self.escapes = <Field*>block.zeros(len(names), sizeof(Field)), escapes
        for name in names:
            if name in ("pnp", "relation", "anchor"):
                self.links = self.links or LinkLabels(block)
                column = self.links.pnp if name == "pnp" else self.links.anchor
                column = self.links.relation if name == "relation" else column
            else:
                column = block.column(f"tokens labels {name}")
            self.fields[self.n_fields] = Field(
                self.label(column, escapes), self.literal(name.upper()), name in optional, 0)
            self.n_fields += 1

    cdef int prepare(self) except -1 nogil:
        return 0 if self.links is None else self.links.run()


cdef inline bint is_shown(const Field* field) noexcept nogil:
    return field.label.column.present or not field.optional


cdef inline int write_cell(Writer writer, const Field* field, Py_ssize_t token, const char* missing) except -1 nogil:
    if has_text(field.label.column, token):
        return write_label(writer.out, field.label, token)
    return write(writer.out, missing)


cdef inline int write_row(
    FieldWriter writer, Py_ssize_t token, const char* separator, const char* missing
) except -1 nogil:
    cdef int i
    write_label(writer.out, writer.fields[0].label, token)
    for i in range(1, writer.n_fields):
        if is_shown(&writer.fields[i]):
            write(writer.out, separator)
            write_cell(writer, &writer.fields[i], token, missing)
    return 0


@cython.final
cdef class SlashWriter(FieldWriter):
    cdef int write_sentence(self, Py_ssize_t sentence) except -1 nogil:
        cdef Py_ssize_t token
        for token in range(self.block.bounds.values[sentence], self.block.bounds.values[sentence + 1]):
            if token > self.block.bounds.values[sentence]:
                write(self.out, " ")
            write_row(self, token, "/", "O")
        return write(self.out, "\n")


@cython.final
cdef class ConllWriter(FieldWriter):
    cdef int write_sentence(self, Py_ssize_t sentence) except -1 nogil:
        cdef Py_ssize_t token
        for token in range(self.block.bounds.values[sentence], self.block.bounds.values[sentence + 1]):
            write_row(self, token, "\t", "_")
            write(self.out, "\n")
        return write(self.out, "\n")


cdef inline Py_ssize_t width_of(const Field* field, Py_ssize_t token) noexcept nogil:
    return min(text_at(field.label.column, token).length, WIDEST) if has_text(field.label.column, token) else 1


@cython.final
cdef class TableWriter(FieldWriter):
    cdef int write_sentence(self, Py_ssize_t sentence) except -1 nogil:
        cdef Py_ssize_t start = self.block.bounds.values[sentence], stop = self.block.bounds.values[sentence + 1], token
        cdef int i
        self.write_id_comment(self.escapes.table)
        for i in range(self.n_fields):
            self.fields[i].width = self.fields[i].heading.length
            for token in range(start, stop):
                self.fields[i].width = max(self.fields[i].width, width_of(&self.fields[i], token))
        self.write_line(-1)
        for token in range(start, stop):
            self.write_line(token)
        return write(self.out, "\n")

    cdef int write_line(self, Py_ssize_t token) except -1 nogil:
        """For -1, the headings."""
        cdef const Field* field
        cdef Py_ssize_t spaces = 0
        cdef int i
        for i in range(self.n_fields):
            field = &self.fields[i]
            if is_shown(field):
                ends_at(self.out, <char*>memset(room_for(self.out, spaces), c" ", spaces) + spaces)
                if token < 0:
                    write_literal(self.out, &field.heading)
                else:
                    write_cell(self, field, token, "O")
                spaces = field.width + GAP - (field.heading.length if token < 0 else width_of(field, token))
        return write(self.out, "\n")


@cython.final
cdef class BracketWriter(Writer):
    cdef Label* words
    cdef Label* types
    cdef Label* senses
    cdef Label* roles
    cdef Cells* role_rows
    cdef Escapes escapes

    def __init__(self, Block block not None, Escapes escapes not None):
        Writer.__init__(self, block)
        self.words, self.types = self.label(&block.tokens.word, escapes), self.label(&block.chunks.type, escapes)
        self.senses, self.roles = self.label(&block.chunks.sense, escapes), self.label(&block.relations.role, escapes)
        self.role_rows, self.escapes = block.scratch(), escapes

    cdef int prepare(self) except -1 nogil:
        """A chunk with several roles shows the first."""
        cdef const Relations* relations = &self.block.relations
        cdef int32_t* rows = fill(self.role_rows, self.block.chunks.start.size, UNMARKED)
        cdef Py_ssize_t row
        for row in range(relations.role.size - 1, -1, -1):
            if has_text(&relations.role, row):
                rows[relations.argument.values[row]] = row
                if rows[relations.verb.values[row]] == UNMARKED:
                    rows[relations.verb.values[row]] = HAS_ROLES
        return 0

    cdef int write_sentence(self, Py_ssize_t sentence) except -1 nogil:
        cdef const Chunks* chunks = &self.block.chunks
        cdef Py_ssize_t chunk = self.first_chunk.values[sentence], token, end = -1
        self.write_id_comment(self.escapes.table)
        for token in range(self.block.bounds.values[sentence], self.block.bounds.values[sentence + 1]):
            if token > self.block.bounds.values[sentence]:
                write(self.out, " ")
            if chunk < chunks.start.size and token == chunks.start.values[chunk]:
                chunk = self.open_bracket(chunk)
                end = chunks.end.values[chunk - 1]
            write_label(self.out, self.words, token)
            if token + 1 == end:
                write(self.out, "]")
        return write(self.out, "\n")

    cdef Py_ssize_t open_bracket(self, Py_ssize_t chunk) except -1 nogil:
        """Return the chunk after those inside. A role covers a whole PNP, and its verb has no label."""
        cdef const Chunks* chunks = &self.block.chunks
        cdef Py_ssize_t role = self.role_rows.values[chunk], stop = chunk + 1
        write(self.out, "[")
        if role >= 0:
            write_label(self.out, self.roles, role)
            while chunks.pnp.present and stop < chunks.start.size and chunks.pnp.values[stop] == chunk:
                stop += 1
        elif role == UNMARKED and chunks.type.present:
            write_label(self.out, self.types, chunk)
            if has_text(&chunks.sense, chunk):
                write(self.out, "-")
                write_label(self.out, self.senses, chunk)
        if role != HAS_ROLES:
            write(self.out, " ")
        return stop
