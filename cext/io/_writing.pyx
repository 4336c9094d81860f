"""What the writers of all output formats share. A format overrides `prepare` and `write_sentence`."""

import numpy as np

from mbsp.data.strings import Column, Strings

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.string cimport memset
from mbsp.kernels.cascade._block cimport Block, first_rows, resize
from mbsp.kernels.io._output cimport literal as literal_of, write, write_text
from mbsp.kernels.text._names cimport array_of
from mbsp.kernels.text.buffers cimport reserve


cdef int write_new_label(Buffer* out, const Label* label, Py_ssize_t row) except -1 nogil:
    cdef Short* short_text = <Short*>label.shorts.data + label.column.values[row]
    cdef Py_ssize_t start = out.size
    write_text(out, text_at(label.column, row), label.escapes)
    if out.size - start < STRIDE:
        short_text.length = out.size - start
        memcpy(short_text.data, <char*>out.data + start, short_text.length)
    return 0


cdef int refresh_label(Label* label) except -1 nogil:
    cdef const Names* names = label.column.names
    if not label.column.present:
        return 0
    if names != label.names or names.edition != label.edition:
        label.names, label.edition, label.shorts.size = names, names.edition, 0
    reserve(label.shorts, names.size - label.shorts.size + 1, sizeof(Short))
    memset(<Short*>label.shorts.data + label.shorts.size, 0, (names.size - label.shorts.size) * sizeof(Short))
    label.shorts.size = names.size
    return 0


cdef class Writer(Step):
    def __init__(self, Block block not None):
        Step.__init__(self, block)
        self.out, self.sentence_starts = block.buffer(), block.buffer()
        self.passages, self.labels = block.buffer(), block.buffer()
        self.files, self.ids, self.first_chunk = block.scratch(), block.scratch(), block.scratch()

    def spell(self, value):
        return str(value)

    cdef Label* label(self, const Cells* column, Escapes escapes) except NULL:
        """For `write_label`."""
        cdef Label* label = <Label*>self.block.zeros(1, sizeof(Label))
        self.block.kept.append(escapes)
        label.column, label.escapes, label.shorts = column, escapes.table, self.block.buffer()
        reserve(self.labels, 1, sizeof(Label*))
        (<Label**>self.labels.data)[self.labels.size] = label
        self.labels.size += 1
        return label

    cdef Literal literal(self, str text) except *:
        data = text.encode()
        self.block.kept.append(data)
        return literal_of(data)

    cdef int start(self, origin) except -1:
        """Say where the next block lies in the input."""
        passages = origin.passages if origin is not None else ()
        cdef Py_ssize_t count = len(passages), number, stop = 0
        self.offset, self.passages.size = origin.offset if origin is not None else 0, 0
        reserve(self.passages, count + 1, sizeof(Passage))
        cdef Passage* found = <Passage*>self.passages.data
        found[0] = Passage(0, 1, False)
        for number, passage in enumerate(passages):
            found[number] = Passage(stop + passage.sentences, passage.before + 1 - stop, passage.continued)
            stop = found[number].stop
        found[max(count - 1, 0)].stop = 0x7FFFFFFF
        self.files.present = self.ids.present = False
        for name in ("file", "id") if count else ():
            values = [getattr(passage, name) for passage in passages]
            if values.count(None) < count:
                names = Strings.of(["" if value is None else self.spell(value) for value in values])
                self.block.borrow(self.files if name == "file" else self.ids, Column(np.arange(count), names))
        return 0

    cdef int prepare(self) except -1 nogil:
        """Called once for each block, before its sentences."""
        return 0

    cdef int write_sentence(self, Py_ssize_t sentence) except -1 nogil:
        return 0

    cdef int write_id_comment(self, const Escape* escapes) except -1 nogil:
        """For formats that have no place for an id but a line before each text."""
        if self.opens_text and has_text(self.ids, self.passage):
            write(self.out, "# newdoc id = ")
            write_text(self.out, text_at(self.ids, self.passage), escapes)
            write(self.out, "\n")
        return 0

    cdef int run(self) except -1 nogil:
        cdef const Passage* passages = <Passage*>self.passages.data
        cdef Py_ssize_t n = self.block.n_sentences, sentence, i
        self.out.size = self.passage = 0
        reserve(self.sentence_starts, n + 1, sizeof(int64_t))
        cdef int64_t* starts = <int64_t*>self.sentence_starts.data
        first_rows(&self.block.chunks.start, self.block.bounds.values, n + 1, resize(self.first_chunk, n + 1))
        self.prepare()
        for i in range(self.labels.size):
            refresh_label((<Label**>self.labels.data)[i])
        for sentence in range(n):
            self.opens_text = sentence == 0
            while sentence >= passages[self.passage].stop:
                self.passage, self.opens_text = self.passage + 1, True
            self.opens_text &= not passages[self.passage].continued
            self.number, starts[sentence] = sentence + passages[self.passage].shift, self.out.size
            self.write_sentence(sentence)
        starts[n] = self.out.size
        return 0

    cdef tuple result(self):
        """The text, and each sentence's first byte."""
        data = PyBytes_FromStringAndSize(NULL, self.out.size)
        cdef char* target = PyBytes_AS_STRING(data)
        if self.out.size > 100_000:
            with nogil:
                memcpy(target, self.out.data, self.out.size)
        elif self.out.size:
            memcpy(target, self.out.data, self.out.size)
        return data, array_of(self.sentence_starts.data, np.int64, self.block.n_sentences + 1)
