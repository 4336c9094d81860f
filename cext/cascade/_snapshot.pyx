"""A block's columns, copied in one piece so that the block can take the next text."""

import numpy as np

from mbsp.data.batch import Batch, Table
from mbsp.data.rows import POINTERS
from mbsp.data.strings import Column, Strings

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from libc.stdint cimport int32_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memcpy
from mbsp.kernels.cascade._block cimport resize
from mbsp.kernels.text._names cimport Names, Text, name_of, text_as_str
from mbsp.kernels.text.buffers cimport reserve


@cython.final
@cython.auto_pickle(False)
cdef class Snapshot:
    def __cinit__(self, Block block not None):
        self.keys, self.numbers, self.lenders = block.keys, block.numbers, {}
        self.language = block.language

    def __dealloc__(self):
        free(self.cells.data)
        free(self.copies.data)

    cdef int take(self, Block block, Cells* new_codes) except -1 nogil:
        """Copy the columns that steps have written. `new_codes` is scratch, which stays filled with -1."""
        cdef const Cells* column
        cdef Copy* copy
        cdef Py_ssize_t i, size = 0
        reserve(&self.copies, block.columns.size, sizeof(Copy))
        self.copies.size = block.columns.size
        for i in range(block.columns.size):
            size += (<Cells**>block.columns.data)[i].size
        reserve(&self.cells, size // 2 + 4 * block.n_tokens, sizeof(int32_t))
        for i in range(block.columns.size):
            column, copy = (<Cells**>block.columns.data)[i], <Copy*>self.copies.data + i
            copy[0] = Copy(ABSENT, self.cells.size, column.size, 0, 0, 0, NULL)
            if column.present:
                copy.state = WRITTEN if column.values == column.store.data else BORROWED
            if copy.state != WRITTEN:
                continue
            self.append(column.values, column.size)
            if column.names != NULL and column.names.lender == NULL:
                self.take_used_names(column.names, copy, new_codes)
            elif column.names != NULL:
                copy.lender = column.names.lender
        return 0

    cdef int append(self, const void* values, Py_ssize_t size) except -1 nogil:
        reserve(&self.cells, size, sizeof(int32_t))
        memcpy(<int32_t*>self.cells.data + self.cells.size, values, size * sizeof(int32_t))
        self.cells.size += size
        return 0

    cdef int take_used_names(self, const Names* names, Copy* copy, Cells* new_codes) except -1 nogil:
        """A block remembers the words of earlier texts too. Those stay behind."""
        cdef Py_ssize_t row, known = new_codes.size
        cdef int32_t code, length = 0, count = 0
        cdef int32_t* renumbered = resize(new_codes, max(known, names.size))
        for row in range(known, names.size):
            renumbered[row] = -1
        reserve(&self.cells, copy.size + 1, sizeof(int32_t))
        cdef int32_t* codes = <int32_t*>self.cells.data + copy.start
        cdef int32_t* used = codes + copy.size + 1  # the old codes, which become the offsets
        for row in range(copy.size):
            code = codes[row]
            if renumbered[code] < 0:
                renumbered[code], used[count] = count, code
                count += 1
            codes[row] = renumbered[code]
        for row in range(count):
            renumbered[used[row]] = -1
        copy.offsets, copy.n_names, copy.chars = self.cells.size, count, self.cells.size + count + 1
        self.cells.size = copy.chars
        codes[copy.size] = 0
        cdef Text text
        for row in range(copy.offsets + 1, copy.chars):
            text = name_of(names, (<int32_t*>self.cells.data)[row])
            length += text.length
            (<int32_t*>self.cells.data)[row] = length
            self.append(text.chars, text.length)
        return 0

    cdef int keep_lenders(self) except -1:
        """Call this after `take`, before the block lets go of its text."""
        cdef Copy* copies = <Copy*>self.copies.data
        cdef Py_ssize_t i
        for i in range(self.copies.size):
            if copies[i].lender != NULL:
                self.lenders[i] = <object>copies[i].lender
        return 0

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.cells.data, self.cells.size * sizeof(int32_t), False, flags)

    @cython.boundscheck(True)
    def tolist(self, str key):
        cdef Py_ssize_t number = self.numbers.get(key, self.copies.size), i
        cdef const Copy* copy = <Copy*>self.copies.data + number
        if number >= self.copies.size or copy.state != WRITTEN:
            return None
        cdef const int32_t* cells = <int32_t*>self.cells.data
        cdef const int32_t* offsets = cells + copy.offsets
        cdef list names
        if copy.lender != NULL:
            names = (<object>copy.lender).items
        elif copy.offsets:
            names = [text_as_str(Text(<uint32_t*>cells + copy.chars + offsets[i], offsets[i + 1] - offsets[i]))
                     for i in range(copy.n_names)]
        elif " scores " in key:
            return [(<float*>cells)[copy.start + i] for i in range(copy.size)]
        else:
            return [cells[copy.start + i] for i in range(copy.size)]
        return [names[cells[copy.start + i]] for i in range(copy.size)]

    def batch(self, batch=None):
        cdef const Copy* copy
        cdef Py_ssize_t number
        cells = np.frombuffer(self, np.int32)
        if batch is None:
            batch = Batch(cells[:0], Table(), profile=self.language.profile)
        for table in list(POINTERS)[1:]:  # Whoever holds the old tables keeps them as they were.
            old = getattr(batch, table)
            setattr(batch, table, Table(dict(old.ints), dict(old.labels), dict(old.scores)))
        for number in range(self.copies.size):
            copy = <Copy*>self.copies.data + number
            if copy.state == BORROWED:
                continue
            table, kind, name = self.keys[number].split()
            values = cells[copy.start:copy.start + copy.size]
            if table == "sentences":
                batch.sentence_bounds = values
            elif copy.state == ABSENT:
                getattr(getattr(batch, table), kind).pop(name, None)
            elif kind == "labels" and copy.lender != NULL:
                getattr(batch, table).labels[name] = Column(values, <object>copy.lender)
            elif kind == "labels":
                offsets = cells[copy.offsets:copy.chars]
                chars = cells[copy.chars:copy.chars + offsets[copy.n_names]].view(np.uint32)
                getattr(batch, table).labels[name] = Column(values, Strings(chars, offsets))
            else:
                getattr(getattr(batch, table), kind)[name] = values if kind == "ints" else values.view(np.float32)
        return batch
