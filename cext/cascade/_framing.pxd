from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, Cells, Lookup
from mbsp.kernels.text._names cimport Names


cpdef enum:  # the ids that every vocabulary starts with
    RARE = 0
    OUTSIDE = 1
    N_RESERVED = 2


cdef struct Reader:
    # Where one feature's values are.
    const Cells* column
    Lookup* lookup  # the vocabulary; without one, a value is its code plus `shift`
    int32_t shift
    const Cells* anchor  # each instance's row of the table, or NULL if the column has a row an instance
    int32_t offset
    const Cells* sequence  # each row's sentence
    const Cells* via  # each row's token, or NULL if the table's rows are the column's


cdef class Framer:
    cdef readonly Block block
    cdef Py_ssize_t size
    cdef Cells* focus  # each instance's row of the table: a token, or a unit
    cdef Cells* sentence  # each instance's
    cdef const Cells* sequence  # each table row's sentence
    # What is believed of each instance:
    cdef Names* labels
    cdef Cells* scores  # a row of log probabilities each
    cdef Cells* best
    cdef Cells* second
    cdef Cells* confidence
    cdef Cells* certainty
    cdef Cells* earlier  # what the feature `label` reads
    # What `decide` makes of that:
    cdef Cells* choice
    cdef Cells* chance
    cdef dict anchors, own, beliefs, lookups
    cdef object label_strings, held

    cdef Cells* add_anchor(self, str name) except NULL
    cdef Cells* add_own(self, str name, names=*) except NULL
    cdef Cells* add_belief(self, str name, names=*) except NULL
    cdef int read_table(self, feature, Reader* reader) except -1
    cdef int make_reader(self, feature, vocabularies, Reader* reader) except -1
    cdef int set_labels(self, strings) except -1

    cdef int choose(self) except -1 nogil
    cdef int describe(self) except -1 nogil
    cdef int believe(self) except -1 nogil
    cdef int decide(self) except -1 nogil
    cdef int apply(self) except -1 nogil
    cdef int frame(self, bint chosen) except -1 nogil


cdef inline const float* scores_of(Framer framer, Py_ssize_t row) noexcept nogil:
    return <float*>framer.scores.values + row * framer.labels.size


cdef inline bint is_blank(const Names* names, int32_t code) noexcept nogil:
    return names.offsets[code] == names.offsets[code + 1]
