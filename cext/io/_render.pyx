"""Columns to UTF-8 text. Every output format is a list of sections, and a section is a list of fields."""

import numpy as np

cimport cython
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_Resize
from cpython.ref cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset


cdef enum:
    TEXT
    NUMBER
    SCORE
    SPACES

cdef enum:
    LONGEST_ESCAPE = 8
    LONGEST_NUMBER = 24
    STRIDE = 16  # Short literals are copied this many bytes at a time, which needs no call.
    # Characters below this may be escaped, and so may the two that follow it in the table.
    ESCAPABLE = 160
    LINE_SEPARATOR = 0x2028


cdef struct Literal:
    const char* data
    Py_ssize_t length
    char head[STRIDE]


cdef struct Escape:
    uint8_t length  # 0 if the character stands for itself
    char data[LONGEST_ESCAPE]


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


cdef struct Buffer:
    PyObject* owner  # a bytearray
    char* data
    Py_ssize_t length, capacity


cdef Literal literal(bytes text):
    cdef Literal result
    result.data, result.length = text, len(text)
    padded = text.ljust(STRIDE)
    memcpy(result.head, <char*>padded, STRIDE)
    return result


@cython.final
cdef class Escapes:
    cdef Escape table[ESCAPABLE + 2]

    def __init__(self, replacements):
        cdef bytes text
        for character, replacement in replacements.items():
            code, text = ord(character), replacement.encode()
            if (code >= ESCAPABLE and code & ~1 != LINE_SEPARATOR) or len(text) > LONGEST_ESCAPE:
                raise ValueError(f"cannot write {character!r} as {replacement!r}")
            slot = code if code < ESCAPABLE else ESCAPABLE + (code & 1)
            self.table[slot].length = len(text)
            memcpy(self.table[slot].data, <char*>text, len(text))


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


cdef int resize(Buffer* buffer, Py_ssize_t capacity) except -1:
    if PyByteArray_Resize(<object>buffer.owner, capacity) < 0:
        raise MemoryError
    buffer.data, buffer.capacity = PyByteArray_AS_STRING(<object>buffer.owner), capacity
    return 0


cdef inline char* reserve(Buffer* buffer, Py_ssize_t length) except NULL nogil:
    """Return the end of the text, with room after it."""
    if buffer.length + length + STRIDE > buffer.capacity:
        with gil:
            resize(buffer, 2 * (buffer.length + length + STRIDE))
    return buffer.data + buffer.length


cdef inline char* put_literal(char* out, const Literal* text) noexcept nogil:
    if text.length <= STRIDE:
        memcpy(out, text.head, STRIDE)
    else:
        memcpy(out, text.data, text.length)
    return out + text.length


cdef inline int append(Buffer* buffer, const Literal* text) except -1 nogil:
    put_literal(reserve(buffer, text.length), text)
    buffer.length += text.length
    return 0


cdef inline char* put_character(char* out, uint32_t code, const Escape* escapes) noexcept nogil:
    cdef const Escape* escape
    cdef const char* hexadecimal = b"0123456789abcdef"
    cdef int i, length
    if code < ESCAPABLE or code >> 1 == LINE_SEPARATOR >> 1:
        escape = &escapes[code if code < ESCAPABLE else ESCAPABLE + (code & 1)]
        if escape.length:
            memcpy(out, escape.data, LONGEST_ESCAPE)
            return out + escape.length
        if code < 0x80:
            out[0] = code
            return out + 1
    # UTF-8 has no lone surrogates, and XML has no U+FFFE or U+FFFF.
    if 0xD800 <= code < 0xE000 or code | 1 == 0xFFFF:
        memcpy(out, b"\\u", 2)
        for i in range(4):
            out[2 + i] = hexadecimal[code >> (12 - 4 * i) & 15]
        return out + 6
    length = 2 + (code >= 0x800) + (code >= 0x10000)
    for i in range(length - 1, 0, -1):
        out[i] = 0x80 | code & 0x3F
        code >>= 6
    out[0] = <uint8_t>(0xF00 >> length | code)
    return out + length


cdef inline char* put_number(char* out, uint64_t value) noexcept nogil:
    cdef int i, length = 1
    cdef uint64_t limit = 10
    while length < 19 and value >= limit:
        limit *= 10
        length += 1
    for i in range(length - 1, -1, -1):
        out[i] = 48 + value % 10
        value //= 10
    return out + length


cdef inline char* put_score(char* out, float value) noexcept nogil:
    cdef int thousandths = 1000 if value >= 1 else <int>(value * 1000.0 + 0.5) if value > 0 else 0
    out[0], out[1] = 48 + thousandths // 1000, b"."
    out[2], out[3], out[4] = 48 + thousandths // 100 % 10, 48 + thousandths // 10 % 10, 48 + thousandths % 10
    return out + 5


cdef inline int append_field(Buffer* buffer, const FieldView* field, Py_ssize_t row) except -1 nogil:
    cdef int32_t value = -<int>(field.scores[row] < 0) if field.kind == SCORE else field.values[row]
    cdef Py_ssize_t i, length, start = 0, end = 0, room = LONGEST_NUMBER
    cdef const uint32_t* chars = field.chars
    cdef const Escape* escapes = field.escapes
    cdef char* out
    cdef Written* written = &field.written[value] if field.written and value >= 0 else NULL
    if written and written.length:
        memcpy(reserve(buffer, sizeof(Written)), written, sizeof(Written))
        buffer.length += written.length
        return 0
    if field.kind == TEXT and value >= 0:
        start, end = field.offsets[value], field.offsets[value + 1]
        room = LONGEST_ESCAPE * (end - start)
    elif field.kind == SPACES:
        room = value
    if value < 0 or (field.kind == TEXT and start == end and field.may_be_missing):
        return append(buffer, &field.missing)
    out = put_literal(reserve(buffer, field.before.length + room + field.after.length), &field.before)
    if field.kind == TEXT:
        for i in range(start, end):
            out = put_character(out, chars[i], escapes)
    elif field.kind == NUMBER:
        out = put_number(out, field.base + value)
    elif field.kind == SCORE:
        out = put_score(out, field.scores[row])
    else:
        memset(out, b" ", value)
        out += value
    length = put_literal(out, &field.after) - buffer.data - buffer.length
    if written and length < <Py_ssize_t>sizeof(Written):
        memcpy(written.data, buffer.data + buffer.length, length)
        written.length = length
    buffer.length += length
    return 0


cdef int append_group(Buffer* buffer, const SectionView* section, Py_ssize_t group) except -1 nogil:
    cdef Py_ssize_t row, i
    append(buffer, &section.opening)
    for row in range(section.bounds[group], section.bounds[group + 1]):
        if row > section.bounds[group]:
            append(buffer, &section.separator)
        for i in range(section.field_count):
            append_field(buffer, &section.fields[i], row)
    return append(buffer, &section.closing)


def render(list sections not None):
    cdef Py_ssize_t count = len(sections), groups = 0, group, i
    cdef Py_ssize_t cells = 0
    output = bytearray()
    cdef Buffer buffer = Buffer(<PyObject*>output, NULL, 0, 0)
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
            cells += <Py_ssize_t>section.view.bounds[groups] * section.view.field_count
        resize(&buffer, STRIDE * cells)  # Mostly enough, so that the loop need not wait for the GIL.
        starts = bounds = np.zeros(groups + 1, dtype=np.int64)
        with nogil:
            for group in range(groups):
                for i in range(count):
                    append_group(&buffer, &views[i], group)
                starts[group + 1] = buffer.length
        resize(&buffer, buffer.length)
        return output, bounds
    finally:
        free(views)
