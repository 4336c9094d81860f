"""Read TiMBL's instance formats into value ids, and write ids back as lines. Values are bytes."""

import numpy as np

cimport cython
from cpython.conversion cimport PyOS_string_to_double
from mbsp.kernels.text.buffers cimport Buffer, reserve
from mbsp.kernels.knn.lexicon cimport WORD, Lexicon, Text, append, expect, intern, key_of, size_of, value_of
from libc.math cimport NAN, isfinite
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.stdio cimport snprintf
from libc.stdlib cimport calloc, free
from libc.string cimport memchr, memcmp, memcpy

# In the order of mbsp.timbl.formats.FORMATS.
cdef enum Format:
    COLUMNS, C45, ARFF, TABBED, COMPACT, SPARSE, BINARY

# In the order of mbsp.timbl.formats.PROBLEMS.
cdef enum Problem:
    FINE, FIELD_COUNT, EMPTY_FIELD, LINE_LENGTH, BAD_PAIR, BAD_INDEX, NO_NUMBER

# Whatever is looked up must be followed by a WORD that can be read.
cdef bytes PADDING = bytes(WORD)
cdef const char* ABSENT = b"0.0000E-17        "  # what TiMBL calls a feature that a sparse line leaves out
cdef const char* BITS = b"01        "
cdef const char* IGNORED = b"-*-        "
cdef uint8_t[256] SPACES = [bytes([byte]).isspace() for byte in range(256)]


cdef inline bint is_space(char c) noexcept nogil:
    return SPACES[<uint8_t>c]


cdef inline Text trimmed(Text text) noexcept nogil:
    while text.size and is_space(text.start[text.size - 1]):
        text.size -= 1
    while text.size and is_space(text.start[0]):
        text.start += 1
        text.size -= 1
    return text


cdef inline int append_mark(Buffer* buffer, char mark) except -1 nogil:
    """A mark of 0 is none."""
    reserve(buffer, 1, 1)
    (<char*>buffer.data)[buffer.size] = mark
    buffer.size += mark != 0
    return 0


cdef double number_of(Text text) noexcept:
    """The finite number that all of the text spells, or NaN."""
    cdef char[128] copy
    cdef char* end
    cdef double number
    if not 0 < text.size < 128:
        return NAN
    memcpy(copy, text.start, text.size)
    copy[text.size] = 0
    try:
        number = PyOS_string_to_double(copy, &end, NULL)
    except ValueError:
        return NAN
    return number if end == copy + text.size and isfinite(number) else NAN


# These two do not branch on the bytes, since a processor cannot guess the lengths of fields.
cdef inline Py_ssize_t split_at_spaces(Text line, Text* fields, Py_ssize_t room,
                                       int32_t* edges) noexcept nogil:
    cdef Py_ssize_t count = 0, i
    cdef uint8_t space, before = 1
    for i in range(line.size):
        space = SPACES[<uint8_t>line.start[i]]
        edges[count] = i
        count += space ^ before
        before = space
    edges[count] = line.size
    count = (count + 1) // 2
    for i in range(min(count, room)):
        fields[i] = Text(line.start + edges[2 * i], edges[2 * i + 1] - edges[2 * i])
    return count


cdef inline Py_ssize_t split_at(Text line, char separator, Text* fields, Py_ssize_t room,
                                int32_t* edges) noexcept nogil:
    cdef Py_ssize_t count = 1, i
    edges[0] = -1
    for i in range(line.size):
        edges[count] = i
        count += line.start[i] == separator
    edges[count] = line.size
    for i in range(min(count, room)):
        fields[i] = Text(line.start + edges[i] + 1, edges[i + 1] - edges[i] - 1)
    return count


cdef inline Py_ssize_t index_of(Text text, Py_ssize_t n_features) noexcept nogil:
    """The feature that a number from 1 names, or -1."""
    cdef Py_ssize_t number = 0, i
    text = trimmed(text)
    for i in range(text.size):
        number = 10 * number + text.start[i] - 48
        if not 48 <= text.start[i] <= 57 or number > n_features:
            return -1
    return number - 1


cdef Problem split_sparse(Text line, bint binary, Text* fields, Py_ssize_t n_features) noexcept nogil:
    cdef const char* end = line.start + line.size
    cdef const char* start = line.start
    cdef const char* comma
    cdef const char* close
    cdef Py_ssize_t index
    for index in range(n_features):
        fields[index] = Text(BITS, 1) if binary else Text(ABSENT, 10)
    while start < end and (binary or start[0] == b"("):
        comma = close = <const char*>memchr(start, b",", end - start)
        if binary and comma == NULL:
            break
        if not binary:
            close = <const char*>memchr(comma, b")", end - comma) if comma else NULL
            start += 1
        if close == NULL or not binary and trimmed(Text(comma + 1, close - comma - 1)).size == 0:
            return BAD_PAIR
        index = index_of(Text(start, comma - start), n_features)
        if index < 0:
            return BAD_INDEX
        fields[index] = Text(BITS + 1, 1) if binary else trimmed(Text(comma + 1, close - comma - 1))
        start = trimmed(Text(close + 1, end - close - 1)).start
    fields[n_features] = trimmed(Text(start, end - start))
    return FINE if fields[n_features].size else EMPTY_FIELD


cdef Problem split(Text line, int format, Py_ssize_t width, Text* fields, Py_ssize_t n_fields,
                   int32_t* edges, Py_ssize_t* found) noexcept nogil:
    """Cut a trimmed line into `n_fields`; `edges` is scratch space for its length and two more."""
    cdef Py_ssize_t i
    if line.size and line.start[line.size - 1] == b"." and format in (C45, ARFF, SPARSE, BINARY):
        line.size -= 1
    if format == SPARSE or format == BINARY:
        return split_sparse(line, format == BINARY, fields, n_fields - 1)
    if format == COMPACT:
        found[0] = line.size
        for i in range(n_fields):
            fields[i] = Text(line.start + i * width, width)
        return FINE if line.size == n_fields * width else LINE_LENGTH
    if format == COLUMNS:
        found[0] = split_at_spaces(line, fields, n_fields, edges)
        return FINE if found[0] == n_fields else FIELD_COUNT
    found[0] = split_at(line, 9 if format == TABBED else 44, fields, n_fields, edges)
    if found[0] != n_fields:
        return FIELD_COUNT
    for i in range(n_fields):
        if format != TABBED:
            fields[i] = trimmed(fields[i])
        if fields[i].size == 0:
            return EMPTY_FIELD
    return FINE


@cython.final
cdef class Vocabulary:
    cdef Lexicon* lexicons
    cdef Vocabulary base
    cdef readonly Py_ssize_t n_features

    def __cinit__(self, Py_ssize_t n_features):
        if not 0 < n_features < 2 ** 31:
            raise ValueError("the number of features is out of range")
        self.lexicons = <Lexicon*>calloc(n_features + 1, sizeof(Lexicon))
        if self.lexicons == NULL:
            raise MemoryError()
        self.n_features = n_features

    def __dealloc__(self):
        cdef Py_ssize_t i
        for i in range(self.n_features + 1 if self.lexicons else 0):
            free(self.lexicons[i].chars.data)
            free(self.lexicons[i].ends.data)
            free(self.lexicons[i].slots)
        free(self.lexicons)

    cdef Lexicon* lexicon(self, Py_ssize_t column) except NULL:
        if not 0 <= column <= self.n_features:
            raise IndexError(column)
        return &self.lexicons[column]

    def extension(self):
        if self.base is not None:
            raise ValueError("an extension cannot be extended")
        cdef Vocabulary other = Vocabulary(self.n_features)
        cdef Py_ssize_t i
        other.base = self
        for i in range(self.n_features + 1):
            other.lexicons[i].base, other.lexicons[i].first = &self.lexicons[i], self.lexicons[i].ends.size
        return other

    def values(self, Py_ssize_t column, Py_ssize_t first=0):
        cdef const Lexicon* lexicon = self.lexicon(column)
        cdef Text text
        values = []
        for number in range(max(first, 0), size_of(lexicon)):
            text = value_of(lexicon, number)
            values.append(text.start[:text.size])
        return values

    def numbers(self, Py_ssize_t column):
        cdef const Lexicon* lexicon = self.lexicon(column)
        cdef Py_ssize_t i
        result = np.empty(size_of(lexicon))
        cdef double[::1] numbers = result
        for i in range(numbers.shape[0]):
            numbers[i] = number_of(value_of(lexicon, i))
        return result

    def new_numbers(self, const int32_t[:, :] features not None):
        if features.shape[1] != self.n_features:
            raise ValueError("the arrays do not fit the vocabulary")
        result = np.zeros((features.shape[0], self.n_features))
        cdef double[:, ::1] numbers = result
        cdef Py_ssize_t row, column
        for row in range(features.shape[0]):
            for column in range(self.n_features):
                if features[row, column] >= self.lexicons[column].first:
                    numbers[row, column] = number_of(self.text(column, features[row, column]))
        return result

    def add(self, Py_ssize_t column, values):
        cdef Lexicon* lexicon = self.lexicon(column)
        cdef bytes value
        cdef Text text
        for value in values:
            value += PADDING
            text = Text(value, len(value) - WORD)
            intern(lexicon, text, key_of(text))
        return size_of(lexicon)

    def read(self, bytes lines not None, int format, Py_ssize_t width, Py_ssize_t target,
             int32_t[:, ::1] ids not None, double[::1] trailers=None):
        cdef Py_ssize_t n_fields = self.n_features + 1, count = 0, line_count = 0, found = 0, i
        cdef bint trailing = trailers is not None
        if (ids.shape[1] != n_fields or not 0 <= target < n_fields or not 0 <= width < 2 ** 31
                or len(lines) >= 2 ** 30 or trailing and trailers.shape[0] != ids.shape[0]):
            raise ValueError("the arrays do not fit the vocabulary")
        cdef uint8_t[::1] scratch = np.empty(n_fields * sizeof(Text), dtype=np.uint8)
        cdef uint64_t[::1] keys = np.empty(n_fields, dtype=np.uint64)
        cdef int32_t[::1] edges = np.empty(len(lines) + 2, dtype=np.int32)
        cdef Text* fields = <Text*>&scratch[0]
        cdef bytes padded = lines + PADDING
        cdef const char* start = padded
        cdef const char* end = start + len(lines)
        cdef const char* stop
        cdef Problem problem = FINE
        cdef Text line
        with nogil:
            while start < end and count < ids.shape[0]:
                stop = <const char*>memchr(start, 10, end - start)
                line = Text(start, (stop if stop else end) - start)
                start += line.size + 1
                line_count += 1
                if trimmed(line).size == 0 or format == ARFF and trimmed(line).start[0] == b"%":
                    continue
                if format != TABBED and not (format == COMPACT and line.size == n_fields * width):
                    line = trimmed(line)
                if trailing:
                    i = line.size = trimmed(line).start - line.start + trimmed(line).size
                    while i and not is_space(line.start[i - 1]):
                        i -= 1
                    with gil:
                        trailers[count] = number_of(Text(line.start + i, line.size - i))
                    if not trailers[count] >= 0 or i == 0:
                        problem = NO_NUMBER
                        break
                    line.size = i
                while line.size and is_space(line.start[line.size - 1]) and (
                        format != COMPACT or line.size > n_fields * width):
                    line.size -= 1
                problem = split(line, format, width, fields, n_fields, &edges[0], &found)
                if problem:
                    break
                for i in range(target, n_fields - 1):
                    fields[i], fields[i + 1] = fields[i + 1], fields[i]
                for i in range(n_fields):
                    keys[i] = key_of(fields[i])
                    expect(&self.lexicons[i], keys[i])
                for i in range(n_fields):
                    ids[count, i] = intern(&self.lexicons[i], fields[i], keys[i])
                count += 1
        return count, line_count, <int>problem, found

    cdef inline Text text(self, Py_ssize_t column, int32_t number) noexcept nogil:
        if 0 <= number < size_of(&self.lexicons[column]):
            return value_of(&self.lexicons[column], number)
        return Text(IGNORED, 3)

    def write(self, const int32_t[:, :] ids not None, int format, const int32_t[:] predictions=None):
        cdef bint answered = predictions is not None
        if ids.shape[1] != self.n_features + answered or answered and predictions.shape[0] != ids.shape[0]:
            raise ValueError("the arrays do not fit the vocabulary")
        cdef char separator = {COLUMNS: 32, TABBED: 9, COMPACT: 0}.get(format, 44)
        cdef Text text
        cdef Buffer output = Buffer(NULL, 0, 0)
        cdef char[32] digits
        cdef Py_ssize_t row, column
        try:
            with nogil:
                for row in range(ids.shape[0]):
                    for column in range(self.n_features):
                        text = self.text(column, ids[row, column])
                        if format < SPARSE:
                            append(&output, text)
                            append_mark(&output, separator)
                        elif format == BINARY and text.start[0] == b"1":
                            append(&output, Text(&digits[0], snprintf(digits, 32, "%d,", <int>column + 1)))
                        elif format == SPARSE and (text.size != 10 or memcmp(text.start, ABSENT, 10)):
                            append(&output, Text(&digits[0], snprintf(digits, 32, "(%d,", <int>column + 1)))
                            append(&output, text)
                            append_mark(&output, b")")
                    if answered:
                        append(&output, self.text(self.n_features, ids[row, self.n_features]))
                        append_mark(&output, separator)
                        append(&output, self.text(self.n_features, predictions[row]))
                    append_mark(&output, b"\n")
            return (<char*>output.data)[:output.size] if output.size else b""
        finally:
            free(output.data)
