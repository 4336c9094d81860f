"""Read TiMBL's instance formats into value ids, and write ids back as lines. Values are bytes."""

import numpy as np

cimport cython
from cpython.conversion cimport PyOS_string_to_double
from hashing cimport mix
from knn_base cimport Buffer, reserve
from libc.math cimport NAN, isfinite
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdio cimport snprintf
from libc.stdlib cimport calloc, free
from libc.string cimport memchr, memcmp, memcpy

# In the order of mbsp.timbl.formats.FORMATS.
cdef enum Format:
    COLUMNS, C45, ARFF, TABBED, COMPACT, SPARSE, BINARY

# In the order of mbsp.timbl.formats.PROBLEMS.
cdef enum Problem:
    FINE, FIELD_COUNT, EMPTY_FIELD, LINE_LENGTH, BAD_PAIR, BAD_INDEX, NO_NUMBER

cdef struct Text:
    const char* start
    Py_ssize_t size

cdef struct Slot:
    uint64_t key  # a short value itself, or the hash of a long one
    int32_t number  # the id plus 1, or 0 if free

cdef struct Lexicon:
    Buffer chars, ends
    Slot* slots
    size_t mask

cdef const char* ABSENT = b"0.0000E-17"  # what TiMBL calls a feature that a sparse line leaves out
cdef const char* BITS = b"01"
cdef const char* IGNORED = b"-*-"


cdef inline bint is_space(char c) noexcept nogil:
    return c == 32 or 9 <= c <= 13


cdef inline Text trimmed(Text text) noexcept nogil:
    while text.size and is_space(text.start[text.size - 1]):
        text.size -= 1
    while text.size and is_space(text.start[0]):
        text.start += 1
        text.size -= 1
    return text


cdef inline Text value_of(const Lexicon* lexicon, Py_ssize_t number) noexcept nogil:
    cdef const int64_t* ends = <const int64_t*>lexicon.ends.data
    cdef int64_t start = ends[number - 1] if number else 0
    return Text(<const char*>lexicon.chars.data + start, ends[number] - start)


cdef inline int append(Buffer* buffer, Text text) except -1 nogil:
    reserve(buffer, text.size + 1, 1)
    memcpy(<char*>buffer.data + buffer.size, text.start, text.size)
    buffer.size += text.size
    return 0


cdef inline uint64_t key_of(Text text) noexcept nogil:
    cdef uint64_t key = text.size
    cdef Py_ssize_t i
    if text.size < 8:
        for i in range(text.size):
            key = key << 8 | <uint8_t>text.start[i]
        return key
    for i in range(text.size):
        key = mix(key, <uint8_t>text.start[i])
    return key | <uint64_t>1 << 63


cdef int grow(Lexicon* lexicon) except -1 nogil:
    cdef size_t mask = 2 * lexicon.mask + 1 if lexicon.slots else 7, old, place
    cdef Slot* slots = <Slot*>calloc(mask + 1, sizeof(Slot))
    if slots == NULL:
        with gil:
            raise MemoryError()
    for old in range(lexicon.mask + 1 if lexicon.slots else 0):
        if lexicon.slots[old].number:
            place = mix(0, lexicon.slots[old].key) & mask
            while slots[place].number:
                place = (place + 1) & mask
            slots[place] = lexicon.slots[old]
    free(lexicon.slots)
    lexicon.slots, lexicon.mask = slots, mask
    return 0


cdef inline int32_t intern(Lexicon* lexicon, Text text) except -1 nogil:
    cdef uint64_t key = key_of(text)
    cdef Text known
    # A small table is kept sparse, since a collision costs more than its room.
    if <size_t>lexicon.ends.size * (12 if lexicon.mask < 1000 else 3) >= lexicon.mask * 2:
        grow(lexicon)
    cdef size_t place = mix(0, key) & lexicon.mask
    while lexicon.slots[place].number:
        if lexicon.slots[place].key == key:
            if text.size < 8:
                return lexicon.slots[place].number - 1
            known = value_of(lexicon, lexicon.slots[place].number - 1)
            if known.size == text.size and memcmp(known.start, text.start, text.size) == 0:
                return lexicon.slots[place].number - 1
        place = (place + 1) & lexicon.mask
    append(&lexicon.chars, text)
    reserve(&lexicon.ends, 1, sizeof(int64_t))
    (<int64_t*>lexicon.ends.data)[lexicon.ends.size] = lexicon.chars.size
    lexicon.ends.size += 1
    lexicon.slots[place] = Slot(key, lexicon.ends.size)
    return lexicon.ends.size - 1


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


cdef inline Py_ssize_t split_at_spaces(Text line, Text* fields, Py_ssize_t room) noexcept nogil:
    cdef Py_ssize_t count = 0, i = 0, start
    while i < line.size:
        start = i
        while i < line.size and not is_space(line.start[i]):
            i += 1
        fields[min(count, room)] = Text(line.start + start, i - start)
        count += 1
        while i < line.size and is_space(line.start[i]):
            i += 1
    return count


cdef inline Py_ssize_t split_at(Text line, char separator, Text* fields, Py_ssize_t room) noexcept nogil:
    cdef Py_ssize_t count = 0, i, start = 0
    for i in range(line.size + 1):
        if i == line.size or line.start[i] == separator:
            fields[min(count, room)] = Text(line.start + start, i - start)
            count, start = count + 1, i + 1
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
                   Py_ssize_t* found) noexcept nogil:
    """Cut a trimmed line into `n_fields`; `fields` has room for one more."""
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
        found[0] = split_at_spaces(line, fields, n_fields)
        return FINE if found[0] == n_fields else FIELD_COUNT
    found[0] = split_at(line, 9 if format == TABBED else 44, fields, n_fields)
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

    def values(self, Py_ssize_t column):
        cdef const Lexicon* lexicon = self.lexicon(column)
        cdef Text text
        values = []
        for number in range(lexicon.ends.size):
            text = value_of(lexicon, number)
            values.append(text.start[:text.size])
        return values

    def numbers(self, Py_ssize_t column, Py_ssize_t first=0):
        cdef const Lexicon* lexicon = self.lexicon(column)
        cdef Py_ssize_t i
        first = min(max(first, 0), lexicon.ends.size)
        result = np.empty(lexicon.ends.size - first)
        cdef double[::1] numbers = result
        for i in range(numbers.shape[0]):
            numbers[i] = number_of(value_of(lexicon, first + i))
        return result

    def add(self, Py_ssize_t column, values):
        cdef Lexicon* lexicon = self.lexicon(column)
        cdef bytes value
        for value in values:
            intern(lexicon, Text(value, len(value)))
        return lexicon.ends.size

    def read(self, bytes lines not None, int format, Py_ssize_t width, Py_ssize_t target,
             int32_t[:, ::1] ids not None, double[::1] trailers=None):
        cdef Py_ssize_t n_fields = self.n_features + 1, count = 0, line_count = 0, found = 0, i
        cdef bint trailing = trailers is not None
        if (ids.shape[1] != n_fields or not 0 <= target < n_fields or not 0 <= width < 2 ** 31
                or trailing and trailers.shape[0] != ids.shape[0]):
            raise ValueError("the arrays do not fit the vocabulary")
        cdef uint8_t[::1] scratch = np.empty((n_fields + 1) * sizeof(Text), dtype=np.uint8)
        cdef Text* fields = <Text*>&scratch[0]
        cdef const char* start = lines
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
                problem = split(line, format, width, fields, n_fields, &found)
                if problem:
                    break
                for i in range(n_fields - 1):
                    ids[count, i] = intern(&self.lexicons[i], fields[i + (i >= target)])
                ids[count, n_fields - 1] = intern(&self.lexicons[n_fields - 1], fields[target])
                count += 1
        return count, line_count, <int>problem, found

    cdef inline Text text(self, Py_ssize_t column, int32_t number) noexcept nogil:
        if 0 <= number < self.lexicons[column].ends.size:
            return value_of(&self.lexicons[column], number)
        return Text(IGNORED, 3)

    def write(self, const int32_t[:, :] ids not None, int format, const int32_t[:] predictions=None):
        cdef bint answered = predictions is not None
        if ids.shape[1] != self.n_features + answered or answered and predictions.shape[0] != ids.shape[0]:
            raise ValueError("the arrays do not fit the vocabulary")
        cdef char mark = 32 if format == COLUMNS else 9 if format == TABBED else 44
        cdef Text separator = Text(&mark, format != COMPACT), text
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
                            (<char*>output.data)[output.size] = mark
                            output.size += separator.size
                        elif format == BINARY and text.start[0] == b"1":
                            append(&output, Text(&digits[0], snprintf(digits, 32, "%d,", <int>column + 1)))
                        elif format == SPARSE and (text.size != 10 or memcmp(text.start, ABSENT, 10)):
                            append(&output, Text(&digits[0], snprintf(digits, 32, "(%d,", <int>column + 1)))
                            append(&output, text)
                            append(&output, Text(")", 1))
                    if answered:
                        append(&output, self.text(self.n_features, ids[row, self.n_features]))
                        append(&output, separator)
                        append(&output, self.text(self.n_features, predictions[row]))
                    append(&output, Text("\n", 1))
            return (<char*>output.data)[:output.size] if output.size else b""
        finally:
            free(output.data)
