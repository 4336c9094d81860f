from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy
from mbsp.kernels.cascade._block cimport Cells, Step, text_at
from mbsp.kernels.io._output cimport STRIDE, Escape, Escapes, Literal, ends_at, room_for
from mbsp.kernels.text._names cimport Names
from mbsp.kernels.text.buffers cimport Buffer


cdef struct Short:
    char data[STRIDE - 1]
    uint8_t length  # 0 until the name is first written, or if it does not fit


cdef struct Label:
    # A column of names, each of which is escaped only once.
    const Cells* column
    const Escape* escapes
    const Names* names
    uint64_t edition
    Buffer* shorts


cdef struct Passage:
    # The sentences that come from one text.
    int32_t stop
    int64_t shift  # from a sentence's place in the block to its number in the output
    bint continued  # whether the text began in an earlier block


cdef class Writer(Step):
    cdef Buffer* out
    cdef Buffer* sentence_starts
    cdef Buffer* passages
    cdef Cells* files  # of each passage
    cdef Cells* ids
    cdef int64_t offset  # to add to the tokens' offsets
    cdef Buffer* labels
    cdef Cells* first_chunk  # each sentence's, and the number of chunks
    # Of the sentence in hand:
    cdef Py_ssize_t passage
    cdef int64_t number
    cdef bint opens_text

    cdef Label* label(self, const Cells* column, Escapes escapes) except NULL
    cdef Literal literal(self, str text) except *
    cdef int start(self, origin) except -1
    cdef int prepare(self) except -1 nogil
    cdef int write_sentence(self, Py_ssize_t sentence) except -1 nogil
    cdef int write_id_comment(self, const Escape* escapes) except -1 nogil
    cdef tuple result(self)


cdef int write_new_label(Buffer* out, const Label* label, Py_ssize_t row) except -1 nogil


cdef inline bint has_text(const Cells* column, Py_ssize_t row) noexcept nogil:
    return column.present and text_at(column, row).length > 0


cdef inline char* put_label(
    Buffer* out, char* end, const Label* label, Py_ssize_t row, Py_ssize_t room_after
) except NULL nogil:
    """Write at the `end` of the output, which may move."""
    cdef const Short* short_text = <Short*>label.shorts.data + label.column.values[row]
    if short_text.length:
        return <char*>memcpy(end, short_text, STRIDE) + short_text.length
    ends_at(out, end)
    write_new_label(out, label, row)
    return room_for(out, room_after)


cdef inline int write_label(Buffer* out, const Label* label, Py_ssize_t row) except -1 nogil:
    return ends_at(out, put_label(out, room_for(out, 0), label, row, 0))
