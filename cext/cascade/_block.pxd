from libc.stdint cimport int32_t, uint32_t, uint64_t
from mbsp.kernels.text._names cimport Names, Text, intern, intern_hashed, name_of
from mbsp.kernels.text._spelling cimport Spelling
from mbsp.kernels.text.buffers cimport Buffer, reserve
from mbsp.kernels.text.hashing cimport PerfectHash


cdef struct Cells:
    # One value a row: an integer, a score (see `floats`), or a code into `names`.
    int32_t* values
    Py_ssize_t size
    Names* names
    bint present
    bint unread  # whether no window reads it, so that it need not be written
    int table  # the number of the table that it belongs to, or -1 for scratch
    Buffer store  # where `values` lie, unless they are borrowed from a Batch
    Names own_names, borrowed_names


cdef struct Lookup:
    # A number for each name of a column, such as its id in a vocabulary. Each is looked up only once.
    const Cells* column
    const int32_t* numbers
    PerfectHash table
    int32_t missing
    Spelling spelling
    bint by_prefix  # whether the entries of a name's prefixes, written like VB*, add their bits
    const Names* names
    uint64_t edition
    Buffer* store
    Buffer* scratch


# The tables of a Batch, which mbsp/data/batch.py describes.
cdef struct Tokens:
    Cells start, end
    Cells word, form, tag, lemma, chunk, entity, pos, morph
    Cells confidence

cdef struct Chunks:
    Cells start, end, head, pnp, anchor, antecedent, modifies
    Cells type, function, sense
    Cells confidence

cdef struct Relations:
    Cells verb, argument
    Cells type, role
    Cells confidence

cdef struct Entities:
    Cells start, end
    Cells type
    Cells confidence


cdef class Block:
    cdef Tokens tokens
    cdef Chunks chunks
    cdef Relations relations
    cdef Entities entities
    cdef Py_ssize_t n_tokens, n_sentences
    cdef Cells bounds  # each sentence's first token, and the number of tokens
    cdef Cells sentence_of  # each token's
    cdef Cells scores  # The learned stages take turns with this, their largest array.
    cdef uint64_t edition  # changes with the tokens, their tags or lemmas, and the chunks
    cdef readonly object language
    cdef readonly list keys  # of `columns`, such as "tokens labels tag"
    cdef readonly dict numbers  # each key's place in `keys`
    cdef Buffer columns  # of Cells*
    cdef Buffer owned_memory, owned_cells, owned_buffers
    cdef list tables, kept, borrowed
    cdef dict parts

    cdef Cells* column(self, str key) except NULL
    cdef Cells* scratch(self) except NULL
    cdef Cells* scratches(self, Py_ssize_t count) except NULL
    cdef Buffer* buffer(self) except NULL
    cdef void* zeros(self, size_t count, size_t item_size) except NULL
    cdef const void* keep(self, array, dtype, Py_ssize_t size) except NULL
    cdef Names* constant(self, strings) except NULL
    cdef PerfectHash hash_table(self, table) except *
    cdef Lookup* lookup(self, const Cells* column, table, int32_t missing=*, steps=*, bint by_prefix=*) except NULL
    cdef object shared(self, kind)
    cdef int borrow(self, Cells* column, values) except -1
    cdef int borrow_bounds(self, bounds, Py_ssize_t n_tokens) except -1
    cdef int adopt(self, Cells* first, str table, str ints, str labels, str scores) except -1
    cdef void clear_table(self, const Cells* member) noexcept nogil
    cdef void clear(self) noexcept nogil
    cdef int set_sentences(self) except -1 nogil
    cdef int require(self, const Cells* column) except -1 nogil


cdef class Step:
    cdef object __weakref__
    cdef Block block
    cdef int run(self) except -1 nogil


cdef int look_up_new_names(Lookup* lookup) except -1 nogil
cdef void first_rows(const Cells* sorted_column, const int32_t* bounds, Py_ssize_t n, int32_t* out) noexcept nogil
cdef object exported(const Cells* column, dtype)


cdef inline int32_t* resize(Cells* column, Py_ssize_t size) except NULL nogil:
    """Make a column present with so many rows. Rows that it has written itself keep their values."""
    column.store.size = 0
    reserve(&column.store, size + 1, sizeof(int32_t))
    column.values, column.size, column.present = <int32_t*>column.store.data, size, True
    return column.values


cdef inline int32_t* fill(Cells* column, Py_ssize_t size, int32_t value) except NULL nogil:
    cdef int32_t* values = resize(column, size)
    cdef Py_ssize_t row
    for row in range(size):
        values[row] = value
    return values


cdef inline int32_t* labelled(Cells* column, Py_ssize_t size, Names* names) except NULL nogil:
    """Like `resize`, for codes into these names."""
    column.names = names
    return resize(column, size)


cdef inline int push(Cells* column, int32_t value) except -1 nogil:
    """Add a row to a column that `resize` has started."""
    cdef Py_ssize_t row = column.size
    resize(column, row + 1)[row] = value
    return 0


cdef inline float* floats(const Cells* column) noexcept nogil:
    return <float*>column.values


cdef inline Text text_at(const Cells* column, Py_ssize_t row) noexcept nogil:
    return name_of(column.names, column.values[row])


cdef inline uint64_t hash_at(const Cells* column, Py_ssize_t row) noexcept nogil:
    return column.names.hashes[column.values[row]]


cdef inline int32_t own_code(Cells* column, const Names* names, int32_t code) except -1 nogil:
    """The code, among a column's own names, of a name from another list; for -1, that of ""."""
    if code < 0:
        return intern(&column.own_names, Text(NULL, 0))
    return intern_hashed(&column.own_names, name_of(names, code), names.hashes[code])


cdef inline int refresh(Lookup* lookup) except -1 nogil:
    """Call this once the column is written, before `number_at`."""
    cdef const Names* names = lookup.column.names
    if lookup.column.present and (
        names != lookup.names or names.edition != lookup.edition or names.size != lookup.store.size
    ):
        look_up_new_names(lookup)
    return 0


cdef inline int32_t number_at(const Lookup* lookup, Py_ssize_t row) noexcept nogil:
    return lookup.numbers[lookup.column.values[row]]
