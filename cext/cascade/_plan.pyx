"""A run of stages, compiled for one thread: from characters or tokens to results in one call without the GIL."""

cimport cython
from cpython.ref cimport PyObject
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from mbsp.kernels.cascade._block cimport Block, Cells, Step, resize
from mbsp.kernels.cascade._snapshot cimport Snapshot
from mbsp.kernels.cascade._texts cimport Texts
from mbsp.kernels.cascade._words cimport FormWriter, WordReader
from mbsp.kernels.io._writing cimport Writer


cdef void widen(const void* data, int width, Py_ssize_t length, uint32_t* chars) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(length):
        chars[i] = (<uint8_t*>data)[i] if width == 1 else (<uint16_t*>data)[i] if width == 2 else (<uint32_t*>data)[i]


@cython.final
cdef class Plan:
    cdef readonly Block block
    cdef readonly Py_ssize_t largest
    cdef WordReader reader
    cdef Texts texts
    cdef list steps
    cdef dict writers
    cdef PyObject** pointers
    cdef Py_ssize_t n_steps
    cdef Cells* chars
    cdef Cells* new_codes

    def __init__(self, Block block not None, steps):
        cdef Step step
        self.block, self.reader, self.steps = block, WordReader(block), [FormWriter(block), *steps]
        self.pointers = <PyObject**>block.zeros(len(self.steps), sizeof(PyObject*))
        self.chars, self.new_codes = block.scratch(), block.scratch()
        self.texts, self.writers = block.shared(Texts), {}
        for step in self.steps:
            if step.block is not block:
                raise ValueError("a step was compiled for another block")
            self.pointers[self.n_steps] = <PyObject*>step
            self.n_steps += 1

    cdef int run_steps(self) except -1 nogil:
        cdef Py_ssize_t i
        self.largest = max(self.largest, self.block.n_tokens, self.chars.size // 8)  # Few tokens can be long.
        for i in range(self.n_steps if self.block.n_tokens else 0):
            (<Step>self.pointers[i]).run()
        return 0

    cdef int analyse(self, source, bint tokenized, Writer writer, Snapshot snapshot, origin=None) except -1:
        """Take a text or a Batch through the steps, and then to the writer or else the snapshot."""
        cdef const void* data = NULL
        cdef Py_ssize_t length = 0
        cdef int width = 0
        if isinstance(source, str):
            data, width, length = PyUnicode_DATA(source), PyUnicode_KIND(source), len(<str>source)
        else:
            self.block.load(source)
        self.texts.load(None if width else source)
        if writer is not None:
            writer.start(origin)
        with nogil:
            if width:
                widen(data, width, length, <uint32_t*>resize(self.chars, length))
                self.reader.read(<uint32_t*>self.chars.values, length, tokenized)
            self.run_steps()
            if writer is not None:
                writer.run()
            else:
                snapshot.take(self.block, self.new_codes)
        return 0

    def parse(self, source, bint tokenized=False):
        cdef Snapshot snapshot = Snapshot(self.block)
        self.analyse(source, tokenized, None, snapshot)
        snapshot.keep_lenders()
        self.block.release()
        return snapshot

    def render(self, source, make_writer, origin=None, bint tokenized=False):
        if make_writer not in self.writers:
            self.writers[make_writer] = make_writer(self.block)
        cdef Writer writer = <Writer?>self.writers[make_writer]
        self.analyse(source, tokenized, writer, None, origin)
        rendered = writer.result()
        self.block.release()
        return rendered


def snapshot_of(Block block not None):
    cdef Snapshot snapshot = Snapshot(block)
    snapshot.take(block, block.scratch())
    snapshot.keep_lenders()
    return snapshot


def run_step(Step step not None):
    with nogil:
        step.run()
