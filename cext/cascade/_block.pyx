"""A thread's workspace: the columns of the text in hand, and all the memory that its steps use again."""

import weakref

import numpy as np

from mbsp.data.rows import POINTERS
from mbsp.data.strings import Column, Strings
from mbsp.errors import SettingsError

cimport cython
from libc.stdlib cimport calloc, free
from mbsp.kernels.text._names cimport address_of, array_of, borrow_names, free_names
from mbsp.kernels.text._spelling cimport respell, spelling_of
from mbsp.kernels.text.hashing cimport hash_chars, value_of

KINDS = ("ints", "labels", "scores")


cdef void* add_pointer(Buffer* pointers, void* pointer) except NULL:
    reserve(pointers, 1, sizeof(void*))
    (<void**>pointers.data)[pointers.size] = pointer
    pointers.size += 1
    return pointer


@cython.final
cdef class Block:
    def __init__(self, language=None):
        self.language, self.keys, self.numbers, self.parts = language, [], {}, {}
        self.tables, self.kept, self.borrowed = [], [], []
        self.adopt(&self.tokens.start, "tokens", "start end", "word form tag lemma chunk entity pos morph", "tag")
        self.adopt(&self.chunks.start, "chunks", "start end head pnp anchor antecedent modifies",
                   "type function sense", "confidence")
        self.adopt(&self.relations.verb, "relations", "verb argument", "type role", "confidence")
        self.adopt(&self.entities.start, "entities", "start end", "type", "confidence")
        self.adopt(&self.bounds, "sentences", "bounds", "", "")
        add_pointer(&self.owned_cells, &self.sentence_of)
        add_pointer(&self.owned_cells, &self.scores)

    def __dealloc__(self):
        cdef Cells* cells
        cdef Py_ssize_t i
        for i in range(self.owned_cells.size):
            cells = (<Cells**>self.owned_cells.data)[i]
            free(cells.store.data)
            free_names(&cells.own_names)
        for i in range(self.owned_buffers.size):
            free((<Buffer**>self.owned_buffers.data)[i].data)
        for i in range(self.owned_memory.size):
            free((<void**>self.owned_memory.data)[i])
        free(self.owned_cells.data)
        free(self.owned_buffers.data)
        free(self.owned_memory.data)
        free(self.columns.data)

    cdef int adopt(self, Cells* first, str table, str ints, str labels, str scores) except -1:
        """Make columns of the consecutive fields of a struct."""
        if table not in self.tables:
            self.tables.append(table)
        for kind, names in zip(KINDS, (ints, labels, scores)):
            for name in names.split():
                first.table = self.tables.index(table)
                add_pointer(&self.owned_cells, first)
                add_pointer(&self.columns, first)
                self.numbers[f"{table} {kind} {name}"] = len(self.keys)
                self.keys.append(f"{table} {kind} {name}")
                first += 1
        return 0

    cdef Cells* column(self, str key) except NULL:
        """The column "TABLE KIND NAME" of the Batch. It is absent until a step writes it."""
        if key not in self.numbers:
            table, kind, name = key.split()
            self.adopt(<Cells*>self.zeros(1, sizeof(Cells)), table,
                       name * (kind == "ints"), name * (kind == "labels"), name * (kind == "scores"))
        return (<Cells**>self.columns.data)[<Py_ssize_t>self.numbers[key]]

    cdef Cells* scratch(self) except NULL:
        """A column that is no part of the Batch."""
        return self.scratches(1)

    cdef Cells* scratches(self, Py_ssize_t count) except NULL:
        cdef Cells* cells = <Cells*>self.zeros(count, sizeof(Cells))
        cdef Py_ssize_t i
        for i in range(count):
            add_pointer(&self.owned_cells, &cells[i])
            cells[i].table = -1
        return cells

    cdef Buffer* buffer(self) except NULL:
        return <Buffer*>add_pointer(&self.owned_buffers, self.zeros(1, sizeof(Buffer)))

    cdef void* zeros(self, size_t count, size_t item_size) except NULL:
        """Memory that starts on a cache line and lasts as long as the block."""
        reserve(&self.owned_memory, 1, sizeof(void*))
        cdef void* memory = calloc(count * item_size + 64, 1)
        if memory == NULL:
            raise MemoryError()
        return <void*>((<size_t>add_pointer(&self.owned_memory, memory) + 63) & ~<size_t>63)

    cdef const void* keep(self, array, dtype, Py_ssize_t size) except NULL:
        """The address of an array, which now lasts as long as the block."""
        self.kept.append(array)
        return address_of(array, dtype, size)

    cdef Names* constant(self, strings) except NULL:
        """Fixed names, from a `Strings` or a list."""
        cdef Names* names = <Names*>self.zeros(1, sizeof(Names))
        strings = strings if isinstance(strings, Strings) else Strings.of(strings)
        self.kept.append(strings)
        borrow_names(names, strings)
        return names

    cdef PerfectHash hash_table(self, table) except *:
        """From a `HashTable`."""
        cdef PerfectHash view
        view.n_pilots, view.n_slots = len(table.pilots), len(table.slots)
        view.pilots = <unsigned short*>self.keep(table.pilots, np.uint16, view.n_pilots)
        view.slots = <uint64_t*>self.keep(table.slots, np.uint64, view.n_slots)
        return view

    cdef Lookup* lookup(self, const Cells* column, table, int32_t missing=0, steps=(),
                        bint by_prefix=False) except NULL:
        """Find a column's names, respelled by these steps, in a `HashTable`."""
        cdef Lookup* lookup = <Lookup*>self.zeros(1, sizeof(Lookup))
        lookup.column, lookup.table, lookup.missing = column, self.hash_table(table), missing
        lookup.spelling, lookup.by_prefix = spelling_of(steps), by_prefix
        lookup.store, lookup.scratch = self.buffer(), self.buffer()
        return lookup

    cdef object shared(self, kind):
        """The one `kind(block)` that all steps share. Some step has to keep it alive."""
        part = self.parts[kind]() if kind in self.parts else None
        if part is None:
            part = kind(self)
            self.parts[kind] = weakref.ref(part)
        return part

    cdef void clear_table(self, const Cells* member) noexcept nogil:
        """Drop all the columns of the table that `member` belongs to."""
        cdef Cells** columns = <Cells**>self.columns.data
        cdef Py_ssize_t i
        for i in range(self.columns.size):
            if columns[i].table == member.table:
                columns[i].present, columns[i].size = False, 0

    cdef void clear(self) noexcept nogil:
        cdef Cells** columns = <Cells**>self.columns.data
        cdef Py_ssize_t i
        for i in range(self.columns.size):
            columns[i].present, columns[i].size = False, 0
        self.n_tokens = self.n_sentences = 0
        self.edition += 1

    cdef int set_sentences(self) except -1 nogil:
        """Call this once `bounds` are written."""
        cdef const int32_t* bounds = self.bounds.values
        cdef Py_ssize_t sentence, token
        self.n_sentences = self.bounds.size - 1
        self.n_tokens = bounds[self.n_sentences]
        cdef int32_t* sentence_of = resize(&self.sentence_of, self.n_tokens)
        for sentence in range(self.n_sentences):
            for token in range(bounds[sentence], bounds[sentence + 1]):
                sentence_of[token] = sentence
        return 0

    cdef int require(self, const Cells* column) except -1 nogil:
        """Stop with a message if no earlier stage has written this column."""
        cdef Py_ssize_t i
        if column.present:
            return 0
        with gil:
            keys = [self.keys[i] for i in range(self.columns.size) if (<Cells**>self.columns.data)[i] == column]
            table, _, name = keys[0].split()
            raise SettingsError(f"a stage reads the column {name!r} of the {table}, and no earlier one gives it.")

    cdef int borrow(self, Cells* column, values) except -1:
        """Point a column at an array or a `Column`, until the next `load`."""
        cdef bint has_names = isinstance(values, Column)
        array = np.asarray(values.codes if has_names else values)
        dtype = np.float32 if array.dtype.kind == "f" and not has_names else np.int32
        array = np.ascontiguousarray(array, dtype)
        self.borrowed.append((array, values))
        column.size, column.names = len(array), NULL
        column.values, column.present = <int32_t*>address_of(array, dtype, column.size), True
        if has_names:
            borrow_names(&column.borrowed_names, values.names)
            column.names = &column.borrowed_names
            if not lies_within(column, 0, column.names.size):
                raise ValueError("a column has a code without a name")
        return 0

    cdef int borrow_bounds(self, bounds, Py_ssize_t n_tokens) except -1:
        self.borrow(&self.bounds, bounds)
        if not (len(bounds) and bounds[0] == 0 and bounds[len(bounds) - 1] == n_tokens and is_sorted(&self.bounds)):
            raise ValueError("sentence bounds must rise from 0 to the number of tokens")
        return self.set_sentences()

    def load(self, batch):
        cdef Cells* column
        self.clear()
        self.borrowed.clear()
        if "word" not in batch.tokens.labels or ("start" in batch.tokens.ints) != ("end" in batch.tokens.ints):
            raise ValueError("tokens need the column 'word', and both 'start' and 'end' or neither")
        if batch.relations.ints and "type" not in batch.relations.labels:
            raise ValueError("relations need the column 'type'")
        self.borrow_bounds(batch.sentence_bounds, len(batch.tokens.labels["word"]))
        sizes = {"tokens": self.n_tokens}
        for table in POINTERS:
            for kind in KINDS:
                for name, values in getattr(getattr(batch, table), kind).items():
                    if isinstance(values, Column) != (kind == "labels"):
                        raise ValueError(f"{name!r} does not belong among the {kind} of the {table}")
                    column = self.column(f"{table} {kind} {name}")
                    self.borrow(column, values if kind != "scores" else np.asarray(values, np.float32))
                    if column.size != sizes.setdefault(table, column.size):
                        raise ValueError(f"the column {name!r} of the {table} is not as long as the others")
        for table, size in sizes.items():
            if size:
                check_pointers(self, table, sizes)

    def release(self):
        self.clear()
        self.borrowed.clear()


cdef class Step:
    def __init__(self, Block block not None):
        self.block = block

    cdef int run(self) except -1 nogil:
        return 0


cdef bint lies_within(const Cells* column, int32_t low, Py_ssize_t stop) noexcept nogil:
    cdef int32_t least = low, most = -1
    cdef Py_ssize_t row
    for row in range(column.size):
        least, most = min(least, column.values[row]), max(most, column.values[row])
    return least >= low and most < stop


cdef bint is_sorted(const Cells* column) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(1, column.size):
        if column.values[row] < column.values[row - 1]:
            return False
    return True


cdef bint spans_fit(Block block, const Cells* starts, const Cells* ends, const Cells* heads) noexcept nogil:
    cdef const int32_t* sentence_of = block.sentence_of.values
    cdef int32_t start, end = 0
    cdef Py_ssize_t row
    for row in range(starts.size):
        if starts.values[row] < end:
            return False
        start, end = starts.values[row], ends.values[row]
        if end <= start or (heads != NULL and heads.present and not (
            start <= heads.values[row] < end and sentence_of[start] == sentence_of[end - 1]
        )):
            return False
    return True


cdef int check_pointers(Block block, str table, dict sizes) except -1:
    """Rows from a stage in Python must point at rows that exist, before a kernel follows them."""
    cdef Cells* column
    for place, (name, target) in enumerate(POINTERS[table].items()):
        column = block.column(f"{table} ints {name}")
        always_set = name in ("head", "start", "verb") and table != "facts"  # An apposition has no verb.
        needed = place == 0 or name in ("end", "argument") or (always_set and column.present)
        if (needed and not column.present) or (place == 0 and not is_sorted(column)) or not lies_within(
            column, 0 if needed else -1, sizes.get(target, 0) + name.endswith("end")
        ):
            raise ValueError(f"the column {name!r} of the {table} is absent, out of order or out of range")
    if table == "chunks" and not spans_fit(block, &block.chunks.start, &block.chunks.end, &block.chunks.head) or (
        table == "entities" and not spans_fit(block, &block.entities.start, &block.entities.end, NULL)
    ):
        raise ValueError(f"the {table} are empty, overlap, or do not hold their heads")
    return 0


cdef int look_up_new_names(Lookup* lookup) except -1 nogil:
    cdef const Names* names = lookup.column.names
    cdef int32_t code
    cdef Text text
    if names != lookup.names or names.edition != lookup.edition:
        lookup.names, lookup.edition, lookup.store.size = names, names.edition, 0
    reserve(lookup.store, names.size - lookup.store.size + 1, sizeof(int32_t))
    cdef int32_t* numbers = <int32_t*>lookup.store.data
    lookup.numbers = numbers
    for code in range(lookup.store.size, names.size):
        text = name_of(names, code)
        if lookup.spelling.n_steps:
            respell(&lookup.spelling, &text, lookup.scratch)
            numbers[code] = value_of(&lookup.table, hash_chars(text.chars, text.length), lookup.missing)
        else:
            numbers[code] = value_of(&lookup.table, names.hashes[code], lookup.missing)
        if lookup.by_prefix:
            numbers[code] |= bits_of_prefixes(&lookup.table, text)
    lookup.store.size = names.size
    return 0


cdef int32_t bits_of_prefixes(const PerfectHash* table, Text text) noexcept nogil:
    cdef uint32_t pattern[16]
    cdef int32_t bits = 0
    cdef Py_ssize_t i
    for i in range(min(text.length, 15)):
        pattern[i], pattern[i + 1] = text.chars[i], u"*"
        bits |= value_of(table, hash_chars(pattern, i + 2), 0)
    return bits


cdef void first_rows(const Cells* sorted_column, const int32_t* bounds, Py_ssize_t n, int32_t* out) noexcept nogil:
    """For each of `n` rising bounds, the first row whose value is at least that."""
    cdef Py_ssize_t i, row = 0
    for i in range(n):
        while row < sorted_column.size and sorted_column.values[row] < bounds[i]:
            row += 1
        out[i] = row


cdef object exported(const Cells* column, dtype):
    """A copy for Python: an array of this type, or a `Column` if it has names."""
    cdef const Names* names = column.names
    values = array_of(column.values, dtype, column.size)
    if names == NULL:
        return values
    if names.lender != NULL:
        return Column(values, <object>names.lender)
    if not names.size:
        return Column(values, Strings.of([]))
    chars = array_of(names.chars, np.uint32, names.offsets[names.size])
    return Column(values, Strings(chars, array_of(names.offsets, np.int32, names.size + 1)))
