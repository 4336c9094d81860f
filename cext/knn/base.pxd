"""The stored instances, as the k-NN kernel sees them.

A row is a distinct (vector, class) pair. Its features stand in search order, as "levels". Each value
has a one-byte code that it shares with similar values, and rows are sorted by (code, value) per level.
"""

from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

cdef enum:
    BLOCK = 32  # rows whose codes are compared at once
    GROUPS = 64  # codes of a feature whose distance is graded
    PROFILE = 32  # class shares that are compared at once
    ONE = 32767  # shares and bounds are in fixed point
    SLOTS_PER_ROW = 8  # in `Base.stored`
    NO_CODE = 255  # of a value never seen

# These follow the order of the names in mbsp.learn.knn.settings.
cdef enum Metric:
    OVERLAP, MVDM, JEFFREY, JENSEN_SHANNON, NUMERIC, EUCLIDEAN, TIMBL_EUCLIDEAN
    LEVENSHTEIN, DICE, COSINE, DOT_PRODUCT

cdef enum Algorithm:
    IB1, IGTREE, TRIBL, IB2, TRIBL2

cdef enum Decay:
    MAJORITY, INVERSE_DISTANCE, INVERSE_LINEAR, EXPONENTIAL

cdef extern from *:
    """
    #if defined(__GNUC__)
    /* Without the empty asm, GCC drops a loop that only prefetches. */
    #define prefetch(address) do { __builtin_prefetch(address); __asm__ volatile(""); } while (0)
    #else
    #define prefetch(address)
    #endif
    """
    void prefetch(const void* address) noexcept nogil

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
    const double* table  # (size, size) value distances, if there are few values
    const uint16_t* table_bounds  # (size, GROUPS) the least of those per code, rounded down
    bint own_codes  # whether each value is its own code
    const int16_t* profiles  # rows of `profile_width` class shares, rounded down
    const int32_t* profile_rows  # each value's; rare values share the first, which is all zeros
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
    const uint8_t* tiles  # (tiles, levels, TILE) codes, if it is quickest to score every row; or NULL
    const uint8_t* stored  # with `tiles`: per slot, whether a row's vector hashes to it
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


cdef inline uint64_t hashed(uint64_t state, int32_t value) noexcept nogil:
    """Add the value of the next level to a vector's hash, which starts at 0."""
    return (state + <uint32_t>value + 1) * 0x9E3779B97F4A7C15ULL


cdef inline size_t stored_slot(const Base* base, uint64_t vector_hash) noexcept nogil:
    return (vector_hash >> 32) * (<uint64_t>base.n_rows * SLOTS_PER_ROW) >> 32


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


cdef inline const int16_t* profile_of(const Feature* feature, int32_t value) noexcept nogil:
    return feature.profiles + <Py_ssize_t>feature.profile_rows[value] * feature.profile_width


cdef inline bint compares_classes(Metric metric) noexcept nogil:
    return MVDM <= metric <= JENSEN_SHANNON


cdef inline double epsilon() noexcept nogil:
    """Distances and votes closer than this are equal."""
    return 2.220446049250313e-16
