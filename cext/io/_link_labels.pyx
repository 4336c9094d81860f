"""PNPs, relations and anchors as labels on tokens, such as B-PNP, NP-SBJ-1 and A1."""

cimport cython
from libc.stdint cimport uint32_t
from mbsp.kernels.cascade._block cimport Block, Chunks, fill, own_code, push, resize, text_at
from mbsp.kernels.cascade._words cimport forget_if_full
from mbsp.kernels.io._writing cimport has_text
from mbsp.kernels.text._names cimport intern


cdef int start_column(Cells* column, Py_ssize_t size) except -1 nogil:
    forget_if_full(column.names)
    fill(column, size, own_code(column, NULL, -1))
    return 0


cdef void number_within_sentences(Block block, int32_t* marks) noexcept nogil:
    """Number the marked chunks from 1 in each sentence."""
    cdef Py_ssize_t chunk
    cdef int32_t sentence = -1, count = 0
    for chunk in range(block.chunks.start.size):
        if block.sentence_of.values[block.chunks.start.values[chunk]] != sentence:
            sentence, count = block.sentence_of.values[block.chunks.start.values[chunk]], 0
        count += marks[chunk]
        marks[chunk] *= count


@cython.final
cdef class LinkLabels(Step):
    def __init__(self, Block block not None):
        Step.__init__(self, block)
        self.pnp, self.relation, self.anchor = block.scratch(), block.scratch(), block.scratch()
        self.spelled, self.numbers, self.chains = block.scratch(), block.scratch(), block.scratch()
        self.pnp.names = block.constant(["", "B-PNP", "I-PNP"])
        self.relation.names, self.anchor.names = &self.relation.own_names, &self.anchor.own_names

    cdef int run(self) except -1 nogil:
        fill(self.pnp, self.block.n_tokens, 0)
        start_column(self.relation, self.block.n_tokens)
        start_column(self.anchor, self.block.n_tokens)
        resize(self.spelled, 0)
        if self.block.chunks.pnp.present:
            self.label_phrases()
        if self.block.relations.type.present and self.block.chunks.type.present:
            self.label_relations()
        if self.block.chunks.anchor.present and self.block.chunks.pnp.present:
            self.label_anchors()
        return 0

    cdef int add(self, Text text) except -1 nogil:
        cdef Py_ssize_t i
        for i in range(text.length):
            push(self.spelled, text.chars[i])
        return 0

    cdef int add_number(self, int32_t number) except -1 nogil:
        if number > 9:
            self.add_number(number // 10)
        return push(self.spelled, c"0" + number % 10)

    cdef int label_chunk(self, Cells* column, Py_ssize_t chunk) except -1 nogil:
        """Give a chunk's tokens what has been spelled, less the separator at its end."""
        cdef Py_ssize_t token
        cdef int32_t code
        if self.spelled.size:
            code = intern(column.names, Text(<uint32_t*>self.spelled.values, self.spelled.size - 1))
            for token in range(self.block.chunks.start.values[chunk], self.block.chunks.end.values[chunk]):
                column.values[token] = code
        self.spelled.size = 0
        return 0

    cdef const int32_t* chained(self, const Cells* targets) except NULL nogil:
        """For each chunk the first row that points at it, and after those for each row the next; or -1."""
        cdef Py_ssize_t n_chunks = self.block.chunks.start.size, row
        cdef int32_t* chains = fill(self.chains, n_chunks + targets.size, -1)
        for row in range(targets.size - 1, -1, -1):
            if targets.values[row] >= 0:
                chains[n_chunks + row] = chains[targets.values[row]]
                chains[targets.values[row]] = row
        return chains

    cdef int label_phrases(self) except -1 nogil:
        """What lies between two chunks of one PNP, such as a quotation mark, is in it too."""
        cdef const Chunks* chunks = &self.block.chunks
        cdef Py_ssize_t chunk, token, opener, start
        for chunk in range(chunks.start.size):
            opener, start = chunks.pnp.values[chunk], chunks.start.values[chunk]
            if opener < 0:
                continue
            if chunk and chunks.pnp.values[chunk - 1] == opener:
                start = chunks.end.values[chunk - 1]
            for token in range(start, chunks.end.values[chunk]):
                self.pnp.values[token] = 1 + (token != chunks.start.values[opener])
        return 0

    cdef int label_relations(self) except -1 nogil:
        """VP-1 for a verb and NP-SBJ-1 for its subject; a chunk with several labels has * between them."""
        cdef const Cells* types = &self.block.relations.type
        cdef const int32_t* verbs = self.block.relations.verb.values
        cdef const int32_t* chains = self.chained(&self.block.relations.argument)
        cdef Py_ssize_t n_chunks = self.block.chunks.start.size, chunk, row
        cdef int32_t* numbers = fill(self.numbers, n_chunks, 0)
        for row in range(types.size):
            numbers[verbs[row]] |= has_text(types, row)
        number_within_sentences(self.block, numbers)
        for chunk in range(n_chunks):
            if numbers[chunk]:
                add_relation(self, chunk, Text(NULL, 0), numbers[chunk])
            row = chains[chunk]
            while row >= 0:
                if has_text(types, row):
                    add_relation(self, chunk, text_at(types, row), numbers[verbs[row]])
                row = chains[n_chunks + row]
            self.label_chunk(self.relation, chunk)
        return 0

    cdef int label_anchors(self) except -1 nogil:
        """P1 for the chunks of a PNP and A1 for its anchor; several labels have - between them."""
        cdef const Chunks* chunks = &self.block.chunks
        cdef const int32_t* chains = self.chained(&chunks.anchor)
        cdef Py_ssize_t n_chunks = chunks.start.size, chunk, opener
        cdef int32_t* numbers = resize(self.numbers, n_chunks)
        for chunk in range(n_chunks):
            numbers[chunk] = chunks.anchor.values[chunk] >= 0
        number_within_sentences(self.block, numbers)
        for chunk in range(n_chunks):
            opener = chunks.pnp.values[chunk]
            if opener >= 0 and numbers[opener]:
                add_anchor(self, c"P", numbers[opener])
            opener = chains[chunk]
            while opener >= 0:
                add_anchor(self, c"A", numbers[opener])
                opener = chains[n_chunks + opener]
            self.label_chunk(self.anchor, chunk)
        return 0


cdef int add_relation(LinkLabels labels, Py_ssize_t chunk, Text relation, int32_t number) except -1 nogil:
    labels.add(text_at(&labels.block.chunks.type, chunk))
    push(labels.spelled, c"-")
    if relation.length:
        labels.add(relation)
        push(labels.spelled, c"-")
    labels.add_number(number)
    return push(labels.spelled, c"*")


cdef int add_anchor(LinkLabels labels, char letter, int32_t number) except -1 nogil:
    push(labels.spelled, letter)
    labels.add_number(number)
    return push(labels.spelled, c"-")
