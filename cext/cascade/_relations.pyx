"""The table of relations, to which several stages add rows."""

cimport cython
from libc.string cimport memcpy
from mbsp.kernels.cascade._block cimport Relations, fill, floats, labelled, own_code, push, resize
from mbsp.kernels.cascade._words cimport forget_if_full


cdef int take_over(Cells* column) except -1 nogil:
    """Make a column of a Batch the block's own, so that it can grow."""
    cdef const int32_t* values = column.values
    cdef Py_ssize_t row
    if not column.present or values == column.store.data:
        return 0
    memcpy(resize(column, column.size), values, column.size * sizeof(int32_t))
    if column.names != NULL:
        forget_if_full(&column.own_names)
        for row in range(column.size):
            column.values[row] = own_code(column, column.names, values[row])
        column.names = &column.own_names
    return 0


@cython.final
cdef class RelationTable:
    def __init__(self, Block block not None):
        self.block, self.firsts, self.order, self.moved = block, block.scratch(), block.scratch(), block.scratch()

    cdef int start(self) except -1 nogil:
        """Without rows."""
        cdef Relations* relations = &self.block.relations
        self.block.clear_table(&relations.verb)
        resize(&relations.verb, 0)
        resize(&relations.argument, 0)
        resize(&relations.confidence, 0)
        labelled(&relations.type, 0, &relations.type.own_names)
        return 0

    cdef int reopen(self) except -1 nogil:
        """Call this before adding to an earlier stage's rows, and `sort` afterwards."""
        cdef Cells** columns = <Cells**>self.block.columns.data
        cdef Py_ssize_t i
        self.block.require(&self.block.relations.verb)
        self.block.require(&self.block.relations.argument)
        self.block.require(&self.block.relations.type)
        for i in range(self.block.columns.size):
            if columns[i].table == self.block.relations.verb.table:
                take_over(columns[i])
        return 0

    cdef int add(
        self, int32_t verb, int32_t argument, const Names* types, int32_t type, float confidence
    ) except -1 nogil:
        """A type of -1 is none."""
        cdef Relations* relations = &self.block.relations
        push(&relations.verb, verb)
        push(&relations.argument, argument)
        push(&relations.type, own_code(&relations.type, types, type))
        if relations.confidence.present:
            push(&relations.confidence, 0)
            floats(&relations.confidence)[relations.confidence.size - 1] = confidence
        return 0

    cdef const int32_t* index(self) except NULL nogil:
        """For each chunk, the first row that has it as its verb once the rows are sorted; then their number."""
        cdef const Cells* verbs = &self.block.relations.verb
        cdef Py_ssize_t n_chunks = self.block.chunks.start.size, row
        cdef int32_t* firsts = fill(self.firsts, n_chunks + 1, 0)
        for row in range(verbs.size):
            firsts[verbs.values[row] + 1] += 1
        for row in range(n_chunks):
            firsts[row + 1] += firsts[row]
        return firsts

    cdef int sort(self) except -1 nogil:
        """By verb, then by argument, and then in the order of adding."""
        cdef const int32_t* verbs = self.block.relations.verb.values
        cdef const int32_t* arguments = self.block.relations.argument.values
        cdef const int32_t* firsts = self.index()
        cdef Py_ssize_t n = self.block.relations.verb.size, row, place, i
        cdef int32_t* order = fill(self.order, n, -1)
        cdef int32_t* moved = resize(self.moved, n)
        cdef Cells* column
        for row in range(n):
            place = firsts[verbs[row]]
            while order[place] >= 0:
                place += 1
            while place > firsts[verbs[row]] and arguments[order[place - 1]] > arguments[row]:
                order[place] = order[place - 1]
                place -= 1
            order[place] = row
        for i in range(self.block.columns.size):
            column = (<Cells**>self.block.columns.data)[i]
            if column.present and column.table == self.block.relations.verb.table:
                while column.size < n:  # The new rows have nothing in the columns of other stages.
                    push(column, own_code(column, NULL, -1) if column.names != NULL else -1)
                for row in range(n):
                    moved[row] = column.values[order[row]]
                memcpy(column.values, moved, n * sizeof(int32_t))
        return 0
