from libc.math cimport fabs, sqrt
from libc.stdint cimport int16_t, int32_t, int64_t, uint16_t, uint32_t
from mbsp.kernels.knn.base cimport EUCLIDEAN, GROUPS, PROFILE, TIMBL_EUCLIDEAN, Base, Feature

cdef enum:
    MEMO_SLOTS = 512

# How a probe finds its distances.
cdef enum Method:
    BY_IDENTITY, BY_TABLE, BY_SHARES, BY_NUMBER, BY_MEMO

cdef struct Memo:
    int32_t value, stamp
    double distance

cdef struct Probe:  # one value of the current query
    Method method
    int32_t value  # -1 if unseen
    int32_t code
    double weight, number
    const double* row  # of the feature's table
    int16_t profile[2 * PROFILE]
    int32_t left_out  # a label whose count is one too high, or -1
    bint stored  # whether the query is itself counted in the table
    int64_t total
    const uint32_t* text
    int32_t length, stamp
    int32_t* edit_rows  # room for 3 * (length + 1)
    Memo* memo
    bint graded  # whether `bounds` applies; if not, any other code costs `mismatch`
    double mismatch, least
    const uint16_t* bounds  # per code
    double unit  # the weighted distance that a bound of 1 stands for
    uint16_t own_bounds[GROUPS]


cdef double class_distance(const Feature* feature, int32_t a, int64_t total, int32_t left_out,
                           int32_t b) noexcept nogil
cdef double remembered_distance(const Feature* feature, Probe* probe, int32_t value) noexcept nogil
cdef void aim(const Base* base, Probe* probes, bint exact) noexcept nogil
cdef void fill_table(Feature* feature, double* table, uint16_t* bounds) noexcept nogil
cdef void fill_profiles(Feature* feature, int16_t* profiles, int16_t* boxes) noexcept nogil
cdef void fill_intervals(Feature* feature) noexcept nogil


cdef inline double number_distance(const Feature* feature, double a, double b) noexcept nogil:
    cdef double distance = fabs((a - b) / feature.span)
    if feature.metric == EUCLIDEAN:
        distance *= distance
    elif feature.metric == TIMBL_EUCLIDEAN:
        distance = sqrt(fabs(a * a - b * b)) / feature.span
    return distance if distance == distance else 1


cdef inline double code_bound(const Probe* probe, int code) noexcept nogil:
    if probe.graded:
        return probe.bounds[code & (GROUPS - 1)] * probe.unit
    return probe.mismatch * (code != probe.code)
