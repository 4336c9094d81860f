"""Tables of arrays as UTF-8 text. An output is a list of sections, and a section is a list of fields."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset
from mbsp.kernels.io._output cimport (
    LONGEST_ESCAPE, LONGEST_NUMBER, STRIDE, Escape, Escapes, Literal, literal, put_literal, put_number, put_score,
    put_text, room_for, write_literal,
)
from mbsp.kernels.text._names cimport Text
from mbsp.kernels.text.buffers cimport Buffer


cdef enum:
    TEXT
    NUMBER
    SCORE
    SPACES


cdef struct Written:
    char data[2 * STRIDE - 1]
    uint8_t length  # 0 until the name is first met, or if it does not fit


cdef struct FieldView:
    int kind
    Literal before, after, missing
    bint may_be_missing
    const int32_t* values
    const float* scores
    const uint32_t* chars
    const int32_t* offsets
    const Escape* escapes
    Written* written  # each name as it is output, so that it is escaped only once
    int64_t base


cdef struct SectionView:
    Literal opening, separator, closing
    const int32_t* bounds
    FieldView* fields
    int field_count


@cython.final
cdef class Field:
    cdef FieldView view
    cdef Py_ssize_t rows
    cdef list kept  # whatever `view` points into

    @cython.boundscheck(False)  # An empty array has an address too.
    cdef Field frame(self, int kind, values, str before, str after, missing):
        cdef const int32_t[::1] integers
        cdef const float[::1] scores
        values = np.ascontiguousarray(values, dtype=np.float32 if kind == SCORE else np.int32)
        self.kept = [before.encode(), after.encode(), (missing or "").encode(), values]
        self.view.kind, self.view.may_be_missing, self.rows = kind, missing is not None, len(values)
        self.view.before, self.view.after = literal(self.kept[0]), literal(self.kept[1])
        self.view.missing = literal(self.kept[2])
        if kind == SCORE:
            scores = values
            self.view.scores = &scores[0]
        else:
            integers = values
            self.view.values = &integers[0]
        return self


def text(column, Escapes escapes not None, str before="", str after="", missing=None):
    cdef Field field = Field().frame(TEXT, column.codes, before, after, missing)
    cdef const uint32_t[::1] chars = column.names.chars
    cdef const int32_t[::1] offsets = column.names.offsets
    cdef Py_ssize_t row
    cdef int32_t code
    for row in range(field.rows):
        code = field.view.values[row]
        if code >= 0 and not (
            code < offsets.shape[0] - 1 and 0 <= offsets[code] <= offsets[code + 1] <= chars.shape[0]
        ):
            raise ValueError(f"row {row} of a column has no name")
    cdef uint8_t[::1] written = None
    if offsets.shape[0] <= field.rows:
        written = np.zeros(offsets.shape[0] * sizeof(Written), dtype=np.uint8)
        field.view.written = <Written*>&written[0]
    field.kept += [chars, offsets, escapes, written]
    with cython.boundscheck(False):
        field.view.chars, field.view.offsets, field.view.escapes = &chars[0], &offsets[0], escapes.table
    return field


def number(values, str before="", str after="", missing=None, int64_t base=0):
    cdef Field field = Field().frame(NUMBER, values, before, after, missing)
    field.view.base = base
    return field


def score(values, str before="", str after=""):
    return Field().frame(SCORE, values, before, after, None)


def spaces(counts):
    return Field().frame(SPACES, counts, "", "", None)


@cython.final
cdef class Section:
    cdef SectionView view
    cdef Py_ssize_t groups
    cdef list kept

    def __cinit__(self, bounds, fields, str opening="", str separator="", str closing=""):
        cdef const int32_t[::1] rows = np.ascontiguousarray(bounds, dtype=np.int32)
        cdef Field field
        cdef Py_ssize_t group
        self.groups = rows.shape[0] - 1
        if self.groups < 0 or rows[0] < 0:
            raise ValueError("bounds must start at a row")
        for group in range(self.groups):
            if rows[group] > rows[group + 1]:
                raise ValueError("rows are out of order")
        self.kept = [opening.encode(), separator.encode(), closing.encode(), rows, list(fields)]
        self.view.opening, self.view.separator = literal(self.kept[0]), literal(self.kept[1])
        self.view.closing, self.view.bounds = literal(self.kept[2]), &rows[0]
        self.view.fields = <FieldView*>calloc(len(self.kept[4]) + 1, sizeof(FieldView))
        if not self.view.fields:
            raise MemoryError
        for field in self.kept[4]:
            if field is None or field.rows < rows[self.groups]:
                raise ValueError("a column is shorter than its table")
            self.view.fields[self.view.field_count] = field.view
            self.view.field_count += 1

    def __dealloc__(self):
        free(self.view.fields)


cdef inline int append_field(Buffer* buffer, const FieldView* field, Py_ssize_t row) except -1 nogil:
    cdef int32_t value = -<int>(field.scores[row] < 0) if field.kind == SCORE else field.values[row]
    cdef Py_ssize_t length, start = 0, end = 0, room = LONGEST_NUMBER
    cdef char* out
    cdef Written* written = &field.written[value] if field.written and value >= 0 else NULL
    if written and written.length:
        memcpy(room_for(buffer, sizeof(Written)), written, sizeof(Written))
        buffer.size += written.length
        return 0
    if field.kind == TEXT and value >= 0:
        start, end = field.offsets[value], field.offsets[value + 1]
        room = LONGEST_ESCAPE * (end - start)
    elif field.kind == SPACES:
        room = value
    if value < 0 or (field.kind == TEXT and start == end and field.may_be_missing):
        return write_literal(buffer, &field.missing)
    out = put_literal(room_for(buffer, field.before.length + room + field.after.length), &field.before)
    if field.kind == TEXT:
        out = put_text(out, Text(field.chars + start, end - start), field.escapes)
    elif field.kind == NUMBER:
        out = put_number(out, field.base + value)
    elif field.kind == SCORE:
        out = put_score(out, field.scores[row])
    else:
        memset(out, b" ", value)
        out += value
    length = put_literal(out, &field.after) - <char*>buffer.data - buffer.size
    if written and length < <Py_ssize_t>sizeof(Written):
        memcpy(written.data, <char*>buffer.data + buffer.size, length)
        written.length = length
    buffer.size += length
    return 0


cdef int append_group(Buffer* buffer, const SectionView* section, Py_ssize_t group) except -1 nogil:
    cdef Py_ssize_t row, i
    write_literal(buffer, &section.opening)
    for row in range(section.bounds[group], section.bounds[group + 1]):
        if row > section.bounds[group]:
            write_literal(buffer, &section.separator)
        for i in range(section.field_count):
            append_field(buffer, &section.fields[i], row)
    return write_literal(buffer, &section.closing)


def render(list sections not None):
    cdef Py_ssize_t count = len(sections), groups = 0, group, i
    cdef Buffer buffer = Buffer(NULL, 0, 0)
    cdef SectionView* views = <SectionView*>calloc(count + 1, sizeof(SectionView))
    cdef Section section
    cdef int64_t[::1] starts
    if not views:
        raise MemoryError
    try:
        for i, section in enumerate(sections):
            if section is None or (i and section.groups != groups):
                raise ValueError("sections differ in their number of groups")
            views[i], groups = section.view, section.groups
        starts = bounds = np.zeros(groups + 1, dtype=np.int64)
        with nogil:
            for group in range(groups):
                for i in range(count):
                    append_group(&buffer, &views[i], group)
                starts[group + 1] = buffer.size
        return (<char*>buffer.data)[:buffer.size] if buffer.size else b"", bounds
    finally:
        free(views)
        free(buffer.data)
