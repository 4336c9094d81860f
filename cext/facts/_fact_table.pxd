from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, Cells
from mbsp.kernels.facts._extents cimport Extents, Phrase
from mbsp.kernels.facts._verbs cimport Stance
from mbsp.kernels.text._names cimport Names, Text
from mbsp.kernels.text._spelling cimport Spelling
from mbsp.kernels.text.buffers cimport Buffer


cdef enum:
    MOST_EXTRAS = 12
    MOST_COLUMNS = 40

cdef enum:
    OTHER_ROLE, TIME_ROLE, PLACE_ROLE, DIRECTION_ROLE, MANNER_ROLE, REASON_ROLE, EXTENT_ROLE, RECIPIENT_ROLE,
    COMPLEMENT_ROLE, CONDITION_ROLE


cdef struct Extra:
    int32_t start, end, role


cdef struct Statement:
    # All of a fact but its subject and object, of which there may be several.
    int32_t token  # its verb, or the head of an apposition
    bint has_verb
    bint passive
    bint turned  # from passive to active
    int32_t relation_start, relation_end  # the verb as written, with its auxiliaries
    int32_t particle  # a token, or -1
    int32_t preposition_start, preposition_end
    int32_t complementizer  # a token, or -1
    Stance stance
    Phrase source
    int n_extras
    Extra extras[MOST_EXTRAS]


cdef struct Slot:
    Cells* start
    Cells* end
    Cells* head
    Cells* text
    Cells* type


cdef class FactTable:
    cdef Block block
    cdef Extents extents
    cdef Slot subject, object, source
    cdef Cells* token
    cdef Cells* verb
    cdef Cells* cue
    cdef Cells* negator
    cdef Cells* negated
    cdef Cells* passive
    cdef Cells* predicate
    cdef Cells* status
    cdef Cells* left
    cdef Cells* relation
    cdef Cells* right
    cdef Cells* confidence
    cdef Cells* extra_fact
    cdef Cells* extra_start
    cdef Cells* extra_end
    cdef Cells* extra_text
    cdef Cells* extra_role
    cdef Cells* columns[MOST_COLUMNS]  # all of the above
    cdef bint is_text[MOST_COLUMNS]
    cdef int n_columns
    cdef const Cells* multiword
    cdef const Cells* joined
    cdef Names* statuses
    cdef Names* roles
    cdef Names* copula
    cdef Buffer* chars
    cdef Buffer* respelled
    cdef Spelling lower

    cdef Cells* column(self, str key) except NULL
    cdef Slot slot(self, str name) except *
    cdef int start(self) except -1 nogil
    cdef int add(
        self, const Statement* statement, const Phrase* subject, const Phrase* object, float confidence
    ) except -1 nogil
    cdef int write_phrase(self, const Slot* slot, const Phrase* phrase, bint bare) except -1 nogil
    cdef int write_predicate(self, const Statement* statement) except -1 nogil
    cdef int write_relation(self, const Statement* statement) except -1 nogil
    cdef int spell(self, int32_t start, int32_t end) except -1 nogil
    cdef int spell_lower(self, const Cells* column, int32_t start, int32_t end) except -1 nogil
    cdef int append(self, Text text, bint spaced) except -1 nogil
    cdef int finish(self, Cells* column) except -1 nogil
