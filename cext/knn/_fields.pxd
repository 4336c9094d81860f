from libc.stdint cimport int32_t, uint8_t

# In the order of mbsp.classify.timbl.formats.FORMATS.
cdef enum Format:
    COLUMNS, C45, ARFF, TABBED, COMPACT, SPARSE, BINARY

# In the order of mbsp.classify.timbl.formats.PROBLEMS.
cdef enum Problem:
    FINE, FIELD_COUNT, EMPTY_FIELD, LINE_LENGTH, BAD_PAIR, BAD_INDEX, NO_NUMBER

cdef enum:
    WORD = 8  # Texts are read so many bytes at a time, so that many must follow each.

cdef struct Text:
    const char* start
    Py_ssize_t size


cdef Text absent() noexcept nogil
cdef Problem split(Text line, int format, Py_ssize_t width, Text* fields, Py_ssize_t n_fields,
                   int32_t* edges, Py_ssize_t* found) noexcept nogil


cdef inline bint is_space(char c) noexcept nogil:
    return (c == 32) | (<uint8_t>(c - 9) < 5)


cdef inline Text trimmed(Text text) noexcept nogil:
    while text.size and is_space(text.start[text.size - 1]):
        text.size -= 1
    while text.size and is_space(text.start[0]):
        text.start += 1
        text.size -= 1
    return text
