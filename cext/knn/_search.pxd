from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from mbsp.kernels.knn._filter cimport Costs, Vectors
from mbsp.kernels.knn._metrics cimport Probe
from mbsp.kernels.knn._trees cimport Branch
from mbsp.kernels.knn.base cimport Base
from mbsp.kernels.text.buffers cimport Buffer

cdef enum:
    BATCH = 1024  # rows filtered between looks at the bound

cdef struct RowRange:  # rows that equal the query before `level`
    int32_t low, high, level
    int32_t branch  # the branch with just these rows, or -1
    int32_t position  # where the query would be sorted in

cdef struct NearRow:
    int32_t row, shell
    int64_t count
    double distance, vote

cdef struct Search:
    const Base* base
    const Branch* branches
    Vectors vectors
    bint rooted
    bint approximate  # whether a rough distance will do
    double prune
    int64_t max_visits
    Probe* probes
    Costs* costs
    double* rest  # per level, a lower bound on that level and those after it
    int32_t left_out_row
    uint64_t vector_hash  # of the query
    # If every row is scored at once:
    uint8_t* scores
    uint32_t* candidates
    double usual_reach  # of recent queries, beyond what every row costs
    # The state of one search:
    int first_level
    bint rough  # whether some distances have a quick estimate
    bint quick  # whether all have one, or are looked up
    double slack  # that estimate's greatest error
    int32_t k, n_nearest, seen_low, seen_high
    double* nearest  # the least distinct distances so far
    double bound  # no neighbour is further
    double reach  # `bound` as a plain sum over the levels
    double scale, scaled_for
    int64_t visits
    Buffer pending, found
    uint32_t kept[BATCH]
    uint32_t ranked[BATCH]


cdef RowRange descend(const Search* search, RowRange span, int depth, int32_t enough) noexcept nogil
cdef int find_neighbors(Search* search, RowRange span, int32_t position, int32_t k) except -1 nogil


cdef inline int32_t live_count(const Search* search, int32_t row) noexcept nogil:
    return search.base.counts[row] - (row == search.left_out_row)
