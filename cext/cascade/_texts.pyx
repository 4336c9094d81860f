"""Where a block's texts begin, for steps that remember earlier sentences."""

cimport cython
from libc.string cimport memcpy
from mbsp.kernels.cascade._block cimport fill


@cython.final
cdef class Texts:
    """Unless a Batch says otherwise, a block is one whole text."""

    def __init__(self, Block block not None):
        self.block, self.bounds, self.openings = block, block.scratch(), block.scratch()

    cdef int load(self, batch) except -1:
        """None stands for one whole text."""
        self.relay, self.bounds.size = None if batch is None else batch.relay, 0
        if batch is not None and batch.text_bounds is not None:
            self.block.borrow(self.bounds, batch.text_bounds)
        return 0

    cdef const int32_t* take_over(self, str stage, void* memory, Py_ssize_t size) except NULL nogil:
        """Whether each sentence opens a text. If the first goes on with one, wait for that text's memory."""
        cdef int32_t* opens = fill(self.openings, self.block.n_sentences, False)
        cdef Py_ssize_t text
        for text in range(self.bounds.size):
            if 0 <= self.bounds.values[text] < self.block.n_tokens:
                opens[self.block.sentence_of.values[self.bounds.values[text]]] = True
        opens[0] = True
        if self.relay is not None:
            with gil:
                earlier = self.relay.before.get(stage)
                if len(earlier) == size:
                    memcpy(memory, <const char*>earlier, size)
                    opens[0] = False
        return opens

    cdef int hand_on(self, str stage, const void* memory, Py_ssize_t size) except -1 nogil:
        """Let the next piece of the text go on."""
        if self.relay is not None:
            with gil:
                self.relay.after.put(stage, (<const char*>memory)[:size])
        return 0
