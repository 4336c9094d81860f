"""Read TiMBL's instance formats into value ids, and write ids back as lines. Values are bytes."""

import numpy as np

cimport cython
from cpython.conversion cimport PyOS_string_to_double
from libc.math cimport NAN, isfinite
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdio cimport snprintf
from libc.stdlib cimport calloc, free
from libc.string cimport memchr, memcmp, memcpy
from mbsp.kernels.knn._fields cimport (
    ARFF, BINARY, COLUMNS, COMPACT, FINE, NO_NUMBER, SPARSE, TABBED, WORD, Problem, Text, absent, is_space,
    split, trimmed,
)
from mbsp.kernels.knn.base cimport prefetch
from mbsp.kernels.text.buffers cimport Buffer, reserve
from mbsp.kernels.text.hashing cimport mix, scaled

cdef struct Slot:
    uint64_t key  # a short value itself, or the hash of a long one
    int32_t size
    int32_t number  # the id plus 1, or 0 if free

cdef struct Lexicon:  # numbers the values of one column
    const Lexicon* base  # has the ids below `first`, and is only read
    Py_ssize_t first
    Buffer chars
    Buffer ends  # of the values in `chars`, after a 0 that its size does not count
    Slot* slots
    size_t mask

# Whatever is looked up must be followed by a WORD that can be read.
cdef bytes PADDING = bytes(WORD)
cdef const char* IGNORED = b"-*-        "


cdef inline Py_ssize_t size_of(const Lexicon* lexicon) noexcept nogil:
    return lexicon.first + lexicon.ends.size


cdef inline Text value_of(const Lexicon* lexicon, Py_ssize_t number) noexcept nogil:
    if number < lexicon.first:
        lexicon = lexicon.base
    cdef const int64_t* bounds = <const int64_t*>lexicon.ends.data + (number - lexicon.first)
    return Text(<const char*>lexicon.chars.data + bounds[0], bounds[1] - bounds[0])


cdef inline int append(Buffer* buffer, Text text) except -1 nogil:
    reserve(buffer, text.size + WORD, 1)
    if text.size <= WORD:
        memcpy(<char*>buffer.data + buffer.size, text.start, WORD)
    else:
        memcpy(<char*>buffer.data + buffer.size, text.start, text.size)
    buffer.size += text.size
    return 0


cdef inline uint64_t key_of(Text text) noexcept nogil:
    cdef const char* masks = b"\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0\0\0\0\0"
    cdef uint64_t key = 0, word, mask
    while text.size > WORD:
        memcpy(&word, text.start, WORD)
        key, text = mix(key, word), Text(text.start + WORD, text.size - WORD)
    memcpy(&word, text.start, WORD)
    memcpy(&mask, masks + WORD - text.size, WORD)
    return key ^ (word & mask)


cdef inline size_t home_of(uint64_t key, size_t mask) noexcept nogil:
    return scaled(mix(0, key) * 0xD6E8FEB86659FD93ULL, mask + 1)


cdef inline void expect(const Lexicon* lexicon, uint64_t key) noexcept nogil:
    """Ask for a key's slot early, so that the fields of a line wait for memory together."""
    if lexicon.base != NULL:
        lexicon = lexicon.base
    prefetch(lexicon.slots + home_of(key, lexicon.mask))


cdef inline Slot* slot_for(const Lexicon* lexicon, Text text, uint64_t key) noexcept nogil:
    """The slot that holds a text, or else the free one where it belongs."""
    cdef size_t place = home_of(key, lexicon.mask)
    cdef Slot* slot = &lexicon.slots[place]
    while slot.number:
        if slot.key == key and slot.size == text.size:
            if text.size <= WORD or memcmp(value_of(lexicon, slot.number - 1).start, text.start,
                                           text.size) == 0:
                break
        place = (place + 1) & lexicon.mask
        slot = &lexicon.slots[place]
    return slot


cdef inline int grow(Lexicon* lexicon) except -1 nogil:
    cdef size_t mask = 2 * lexicon.mask + 1 if lexicon.slots else 15, old, place
    cdef Slot* slots = <Slot*>calloc(mask + 1, sizeof(Slot))
    if slots == NULL:
        with gil:
            raise MemoryError()
    for old in range(lexicon.mask + 1 if lexicon.slots else 0):
        if lexicon.slots[old].number:
            place = home_of(lexicon.slots[old].key, mask)
            while slots[place].number:
                place = (place + 1) & mask
            slots[place] = lexicon.slots[old]
    free(lexicon.slots)
    lexicon.slots, lexicon.mask = slots, mask
    return 0


cdef inline int32_t enter(Lexicon* lexicon, Text text, uint64_t key) except -1 nogil:
    # A small table is kept sparse, since a collision costs more than its room.
    if <size_t>lexicon.ends.size * (16 if lexicon.mask < 2000 else 3) >= lexicon.mask * 2:
        grow(lexicon)
    cdef Slot* slot = slot_for(lexicon, text, key)
    if not slot.number:
        append(&lexicon.chars, text)
        reserve(&lexicon.ends, 2, sizeof(int64_t))
        (<int64_t*>lexicon.ends.data)[0] = 0
        (<int64_t*>lexicon.ends.data)[lexicon.ends.size + 1] = lexicon.chars.size
        lexicon.ends.size += 1
        slot[0] = Slot(key, text.size, size_of(lexicon))
    return slot.number - 1


cdef inline int32_t intern(Lexicon* lexicon, Text text, uint64_t key) except -1 nogil:
    cdef const Lexicon* known = lexicon.base if lexicon.base != NULL else lexicon
    cdef int32_t number = slot_for(known, text, key).number if known.slots else 0
    return number - 1 if number else enter(lexicon, text, key)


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

    cdef int append_values(self, Buffer* output, const int32_t* ids, Py_ssize_t stride,
                           char separator) except -1 nogil:
        """Each is followed by the separator. Local copies spare the compiler reading the buffer again."""
        cdef Py_ssize_t n_features = self.n_features, room = n_features * (WORD + 1), column
        cdef char* end
        cdef Text text
        reserve(output, room, 1)
        end = <char*>output.data + output.size
        for column in range(n_features):
            text = self.text(column, (<const int32_t*>(<const char*>ids + column * stride))[0])
            if text.size <= WORD:
                memcpy(end, text.start, WORD)
            else:
                output.size = end - <char*>output.data
                reserve(output, text.size + room, 1)
                end = <char*>memcpy(<char*>output.data + output.size, text.start, text.size)
            end[text.size] = separator
            end += text.size + (separator != 0)
        output.size = end - <char*>output.data
        return 0

    def write(self, const int32_t[:, :] ids not None, int format, const int32_t[:] predictions=None):
        cdef bint answered = predictions is not None
        if ids.shape[1] != self.n_features + answered or answered and predictions.shape[0] != ids.shape[0]:
            raise ValueError("the arrays do not fit the vocabulary")
        cdef char separator = {COLUMNS: 32, TABBED: 9, COMPACT: 0}.get(format, 44)
        cdef Text text, gap = absent()
        cdef Buffer output = Buffer(NULL, 0, 0)
        cdef char[32] digits
        cdef Py_ssize_t row, column
        try:
            with nogil:
                for row in range(ids.shape[0]):
                    if format < SPARSE:
                        self.append_values(&output, &ids[row, 0], ids.strides[1], separator)
                    for column in range(self.n_features if format >= SPARSE else 0):
                        text = self.text(column, ids[row, column])
                        if format == BINARY and text.start[0] == b"1":
                            append(&output, Text(&digits[0], snprintf(digits, 32, "%d,", <int>column + 1)))
                        elif format == SPARSE and (text.size != gap.size
                                                   or memcmp(text.start, gap.start, gap.size)):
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
