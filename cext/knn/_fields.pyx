"""Cut a line of one of TiMBL's instance formats into its fields."""

from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memchr, memcpy

cdef const char* BITS = b"01        "


cdef Text absent() noexcept nogil:
    """What TiMBL calls a feature that a sparse line leaves out."""
    return Text(b"0.0000E-17        ", 10)


# These two do not branch on the bytes, since a processor cannot guess the lengths of fields.
cdef inline Py_ssize_t split_at_spaces(Text line, Text* fields, Py_ssize_t room,
                                       int32_t* edges) noexcept nogil:
    cdef Py_ssize_t count = 0, i
    cdef uint8_t space, before = 1
    for i in range(line.size):
        space = is_space(line.start[i])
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


cdef Py_ssize_t split_quoted(Text line, Text* fields, Py_ssize_t room) noexcept nogil:
    """Split at the commas outside ARFF's quotes, which stay part of a value as they do in TiMBL."""
    cdef Py_ssize_t count = 0, start = 0, i = 0
    cdef char quote
    while start <= line.size:
        i = start
        while i < line.size and is_space(line.start[i]):
            i += 1
        if i < line.size and (line.start[i] == b"'" or line.start[i] == b'"'):
            quote, i = line.start[i], i + 1
            while i < line.size and line.start[i] != quote:
                i += 2 if line.start[i] == b"\\" else 1
        while i < line.size and line.start[i] != b",":
            i += 1
        if count < room:
            fields[count] = Text(line.start + start, min(i, line.size) - start)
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
        fields[index] = Text(BITS, 1) if binary else absent()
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


cdef inline bint has_space(Text line) noexcept nogil:
    """Whether any byte is a space or below it, eight bytes at a time."""
    cdef uint64_t word, found = 0
    cdef Py_ssize_t i
    if line.size < WORD:
        return True
    for i in range(line.size // WORD + 1):
        memcpy(&word, line.start + min(i * WORD, line.size - WORD), WORD)
        found |= (word - 0x2121212121212121ULL) & ~word
    return found & 0x8080808080808080ULL != 0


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
    cdef bint spaced = format != TABBED and has_space(line)
    found[0] = split_at(line, 9 if format == TABBED else 44, fields, n_fields, edges)
    if found[0] > n_fields and format == ARFF:
        found[0] = split_quoted(line, fields, n_fields)
    if found[0] != n_fields:
        return FIELD_COUNT
    for i in range(n_fields):
        if spaced:
            fields[i] = trimmed(fields[i])
        if fields[i].size == 0:
            return EMPTY_FIELD
    return FINE
