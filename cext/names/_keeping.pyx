"""Gives a name the type that it had earlier in its text, also where the entity tagger has missed it."""

from mbsp.kernels.names._spotting import TYPES

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy
from mbsp.kernels.cascade._block cimport Block, Cells, Entities, Step, fill, floats, own_code, push, resize
from mbsp.kernels.cascade._texts cimport Texts
from mbsp.kernels.names._spotting cimport LOC, N_TYPES, ORG, PERSON, UNTYPED, Name, Spotter, is_acronym
from mbsp.kernels.text._names cimport Names, clear_names

cdef enum:
    ROWS = 1024
    PLACES = 4  # in a row; a new name takes that of the one mentioned longest ago

cdef float MARGIN = 0.3  # A name changes its type only if the tagger is so much surer than it was before.
cdef float LEAST_TO_ADD = 0.3  # how sure a name must have been to be found where the tagger saw none


cdef struct Known:
    uint32_t check  # the half of the key that did not choose the row
    uint8_t type
    uint8_t yields  # to a place, for it has been met only as a company's first word
    float sureness
    uint64_t seen  # the clock at its last mention


cdef struct Memory:
    uint64_t clock  # counts names
    uint64_t text_start  # Whatever was last seen before this is forgotten.
    Known rows[ROWS][PLACES]


@cython.final
cdef class KeepingStep(Step):
    cdef str name
    cdef Texts texts
    cdef Spotter spotter
    cdef Memory* memory
    cdef Cells* recalled
    cdef Cells* sources  # for each row of the entities, the row that it was, or -1 less its place among the names
    cdef Names* tags

    def __init__(self, Block block not None, str name):
        Step.__init__(self, block)
        self.name, self.texts, self.spotter = name, block.shared(Texts), block.shared(Spotter)
        self.memory, self.sources = <Memory*>block.zeros(1, sizeof(Memory)), block.scratch()
        self.recalled = block.column("entities ints recalled")
        self.tags = block.constant([f"{part}-{kind}" for kind in ["", *TYPES] for part in "BI"])

    cdef int run(self) except -1 nogil:
        cdef Py_ssize_t sentence
        cdef Name* name
        self.block.require(&self.block.entities.type)
        self.spotter.update()
        cdef const int32_t* opens = self.texts.take_over(self.name, self.memory, sizeof(Memory))
        name = self.spotter.names
        for sentence in range(self.block.n_sentences):
            if opens[sentence]:
                self.memory.text_start = self.memory.clock
            while name < self.spotter.names + self.spotter.size and name.first < self.block.bounds.values[sentence + 1]:
                self.memory.clock += 1
                self.meet(name)
                name += 1
        self.texts.hand_on(self.name, self.memory, sizeof(Memory))
        return self.write()

    cdef void meet(self, Name* name) noexcept nogil:
        """Decide the type of the next name. `name.type` is left as what has to be written, or UNTYPED."""
        cdef Known* known = self.find(name.key)
        cdef int32_t own = name.type, type = own
        if name.is_settled or name.has_title and own == PERSON or name.has_legal_form and own == ORG:
            name.sureness = 1
        elif known != NULL and prevails(known, name):
            type = known.type % N_TYPES
            name.sureness = max(known.sureness, name.sureness) if type == own else known.sureness
        name.type = UNTYPED if type == own else type
        if type == UNTYPED:
            return
        if known == NULL:
            known = self.free_place(name.key)
        elif known.type == type:
            name.sureness = max(known.sureness, name.sureness)
        known[0] = Known(name.key >> 32, type, False, name.sureness, self.memory.clock)
        self.imply_short_forms(name, type)

    cdef void imply_short_forms(self, const Name* name, int32_t type) noexcept nogil:
        """A surname, a given name, a company's first word, and an acronym that a bracket defines."""
        if name.alias >= 0 and is_acronym(&self.block.tokens.form, name.alias):
            self.imply(name.alias, type, name.sureness, False)
        if name.suffix - name.first < 2:
            return
        if type == PERSON:
            self.imply(name.suffix - 1, type, name.sureness, False)
            self.imply(name.first, type, name.sureness, False)
        elif type == ORG:  # The first word of "National Audit Office" is weak evidence.
            self.imply(name.first, type, name.sureness * (1 if name.has_legal_form else LEAST_TO_ADD), True)

    cdef void imply(self, int32_t token, int32_t type, float sureness, bint yields) noexcept nogil:
        cdef uint64_t key = self.spotter.key_of(token, token + 1)
        cdef Known* known = self.find(key)
        if known == NULL:
            known = self.free_place(key)
        elif known.sureness >= sureness or yields and known.type == LOC:
            return
        known[0] = Known(key >> 32, type, yields, sureness, self.memory.clock)

    cdef Known* find(self, uint64_t key) noexcept nogil:
        cdef Known* row = self.memory.rows[key % ROWS]
        cdef int place
        for place in range(PLACES):
            if row[place].check == key >> 32 and row[place].seen > self.memory.text_start:
                return &row[place]
        return NULL

    cdef Known* free_place(self, uint64_t key) noexcept nogil:
        cdef Known* row = self.memory.rows[key % ROWS]
        cdef Known* oldest = row
        cdef int place
        for place in range(1, PLACES):
            if is_older(&row[place], oldest):
                oldest = &row[place]
        return oldest

    cdef int write(self) except -1 nogil:
        """Change the entities and their tags where `meet` has left a type."""
        cdef Entities* entities = &self.block.entities
        cdef Cells* tags = &self.block.tokens.entity
        cdef const Name* name
        cdef int32_t token, row = 0
        cdef Py_ssize_t i
        fill(self.recalled, entities.start.size, False)
        self.add_rows()
        for i in range(self.spotter.size):
            name = &self.spotter.names[i]
            if name.type == UNTYPED:
                continue
            while entities.end.values[row] <= name.first:
                row += 1
            self.recalled.values[row] = True
            relabel(&entities.type, row, self.spotter.type_names, name.type)
            if entities.confidence.present:
                floats(writable(&entities.confidence))[row] = name.sureness
            for token in range(entities.start.values[row], entities.end.values[row] if tags.present else 0):
                relabel(tags, token, self.tags, 2 * name.type + (token > entities.start.values[row]))
        return 0

    cdef int add_rows(self) except -1 nogil:
        """Give each missed name a row. All but its start and end are blank."""
        cdef Entities* entities = &self.block.entities
        cdef const Name* name
        cdef Cells* column
        cdef Py_ssize_t i, row = 0
        resize(self.sources, 0)
        for i in range(self.spotter.size):
            name = &self.spotter.names[i]
            if name.row < 0 and name.type != UNTYPED:
                while row < entities.start.size and entities.start.values[row] < name.first:
                    push(self.sources, row)
                    row += 1
                push(self.sources, -1 - i)
        if not self.sources.size:
            return 0
        for row in range(row, entities.start.size):
            push(self.sources, row)
        for i in range(self.block.columns.size):
            column = (<Cells**>self.block.columns.data)[i]
            if column.table == entities.start.table and column.present:
                self.spread(column)
        return 0

    cdef int spread(self, Cells* column) except -1 nogil:
        """Move a column's rows to where `sources` wants them."""
        cdef int32_t source, blank = code_in(column, self.spotter.type_names, UNTYPED) if column.names != NULL else 0
        cdef int32_t* values = resize(writable(column), self.sources.size)
        cdef Py_ssize_t row
        for row in range(self.sources.size - 1, -1, -1):
            source = self.sources.values[row]
            if source >= 0:
                values[row] = values[source]
            elif column == &self.block.entities.start:
                values[row] = self.spotter.names[-1 - source].first
            else:
                values[row] = self.spotter.names[-1 - source].end if column == &self.block.entities.end else blank
        return 0


cdef Cells* writable(Cells* column) except NULL nogil:
    """The column, with a copy of any values that it has borrowed."""
    cdef const int32_t* values = column.values
    if values != column.store.data:
        memcpy(resize(column, column.size), values, column.size * sizeof(int32_t))
    return column


cdef int32_t code_in(Cells* column, const Names* names, int32_t code) except -1 nogil:
    """The column's code for a name from another list. A column that lacks it gets names of its own."""
    cdef Py_ssize_t row
    for row in range(column.names.size):
        if column.names.hashes[row] == names.hashes[code]:
            return row
    if column.names != &column.own_names:
        writable(column)
        clear_names(&column.own_names)
        for row in range(column.size):
            column.values[row] = own_code(column, column.names, column.values[row])
        column.names = &column.own_names
    return own_code(column, names, code)


cdef int relabel(Cells* column, Py_ssize_t row, const Names* names, int32_t code) except -1 nogil:
    code = code_in(column, names, code)
    writable(column).values[row] = code
    return 0


cdef inline bint is_older(const Known* one, const Known* other) noexcept nogil:
    """A tie does not go by place, which depends on the texts that the memory has held before."""
    return one.seen < other.seen or one.seen == other.seen and one.check < other.check


cdef bint prevails(const Known* known, const Name* name) noexcept nogil:
    """Whether the earlier type holds against what the tagger says now."""
    if name.type == UNTYPED:
        return known.sureness > LEAST_TO_ADD
    if known.yields and name.is_plainly_a_place:
        return False
    return known.sureness + MARGIN >= name.sureness
