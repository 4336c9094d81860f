"""The stored instances, as the k-NN kernel sees them.

A row is a distinct (vector, class) pair. Its features stand in search order, as "levels". Each value
has a one-byte code that it shares with similar values, and rows are sorted by (code, value) per level.
"""

from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t

cdef enum:
    BLOCK = 32  # rows whose codes are compared at once
    GROUPS = 64  # codes of a feature whose distance is graded
    PROFILE = 32  # class shares that are compared at once
    ONE = 32767  # shares and bounds are in fixed point
    NO_CODE = 255  # of a value never seen

# These follow the order of the names in mbsp.learn.settings.
cdef enum Metric:
    OVERLAP, MVDM, JEFFREY, JENSEN_SHANNON, NUMERIC, EUCLIDEAN, TIMBL_EUCLIDEAN
    LEVENSHTEIN, DICE, COSINE, DOT_PRODUCT

cdef enum Algorithm:
    IB1, IGTREE, TRIBL, IB2, TRIBL2

cdef enum Decay:
    MAJORITY, INVERSE_DISTANCE, INVERSE_LINEAR, EXPONENTIAL

cdef struct Feature:
    Metric metric
    int32_t column, size
    int32_t n_codes  # at most GROUPS
    double weight, span
    const uint8_t* codes
    const double* numbers
    const int32_t* text_starts
    const uint32_t* chars
    # Value v's class counts are counts[starts[v]:starts[v + 1]], in class order.
    const int32_t* starts
    const int32_t* counts
    const int32_t* labels
    const int64_t* totals
    int64_t threshold
    const double* table  # (size, GROUPS) value distances, if each value has its own code
    const uint16_t* table_bounds  # the same, rounded down
    const int16_t* profiles  # (size, profile_width) class shares, rounded down
    int32_t profile_width  # PROFILE or twice that; further labels share a place
    int32_t rounding  # the most that a profile has lost
    const int16_t* boxes  # (profile_width, 2, GROUPS) least and greatest share among a code's values
    int16_t box_floors[GROUPS]  # the least shares, summed
    double origin  # the least number
    int16_t lows[GROUPS]  # the least and greatest position of a code's numbers
    int16_t highs[GROUPS]

cdef struct Base:
    int32_t n_rows, n_levels, n_classes
    const Feature* features
    const void* cells  # (rows, levels) of int32 if `wide`, else of uint16
    bint wide
    const uint8_t* blocks  # (blocks, levels, BLOCK) codes
    const int32_t* classes
    const int32_t* counts
    const double* exemplar_weights  # or NULL
    double heaviest
    const int64_t* class_counts


cdef inline int32_t cell(const Base* base, Py_ssize_t row, int level) noexcept nogil:
    if base.wide:
        return (<const int32_t*>base.cells)[row * base.n_levels + level]
    return (<const uint16_t*>base.cells)[row * base.n_levels + level]


cdef inline Py_ssize_t code_offset(const Base* base, size_t row, int level) noexcept nogil:
    return (row // BLOCK * base.n_levels + level) * BLOCK + row % BLOCK


cdef inline uint32_t sort_key(const Feature* feature, int32_t value) noexcept nogil:
    return <uint32_t>feature.codes[value] << 24 | <uint32_t>value


cdef inline uint32_t row_key(const Base* base, Py_ssize_t row, int level) noexcept nogil:
    return sort_key(&base.features[level], cell(base, row, level))


cdef inline int32_t first_row_from(const Base* base, int32_t low, int32_t high, int level,
                                   int64_t key) noexcept nogil:
    """Among rows that agree before `level`, find the first whose key there is at least `key`."""
    cdef int32_t length = high - low, half
    if length <= 0:
        return low
    while length > 1:
        half = length >> 1
        low += half * (row_key(base, low + half - 1, level) < key)
        length -= half
    return low + (row_key(base, low, level) < key)


cdef inline bint compares_classes(Metric metric) noexcept nogil:
    return MVDM <= metric <= JENSEN_SHANNON


cdef inline double epsilon() noexcept nogil:
    """Distances and votes closer than this are equal."""
    return 2.220446049250313e-16
