"""Distances from one value of a query to stored values, and lower bounds on them per code."""

from mbsp.kernels.knn.base cimport (
    DICE, EUCLIDEAN, GROUPS, JEFFREY, LEVENSHTEIN, MVDM, NO_CODE, NUMERIC, ONE, OVERLAP, PROFILE,
    TIMBL_EUCLIDEAN, Feature, compares_classes,
)
from libc.math cimport fabs, log2, sqrt
from libc.stdint cimport INT32_MAX, int16_t, int32_t, int64_t, uint16_t, uint32_t
from libc.string cimport memset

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


cdef inline double class_distance(const Feature* feature, int32_t a, int64_t total, int32_t left_out,
                                  int32_t b) noexcept nogil:
    """Compare two values' class distributions, adding in class order for TiMBL's last bits."""
    cdef int32_t i = feature.starts[a], j = feature.starts[b], label_a, label_b
    cdef int32_t end_a = feature.starts[a + 1], end_b = feature.starts[b + 1]
    cdef double p, q, forth = 0, back = 0
    if total < feature.threshold or feature.totals[b] < feature.threshold:
        return 1
    while i < end_a or j < end_b:
        label_a = feature.labels[i] if i < end_a else INT32_MAX
        label_b = feature.labels[j] if j < end_b else INT32_MAX
        p = q = 0
        if label_a <= label_b:
            p = (feature.counts[i] - (label_a == left_out)) / <double>total
            i += 1
        if label_b <= label_a:
            q = feature.counts[j] / <double>feature.totals[b]
            j += 1
        if feature.metric == MVDM:
            forth += fabs(p - q)
        elif p == 0 or q == 0:
            forth += p
            back += q
        elif feature.metric == JEFFREY:
            forth += p * log2(p / q)
            back += q * log2(q / p)
        else:
            forth += p * log2(2 * p / (p + q))
            back += q * log2(2 * q / (p + q))
    return (forth + back) / 2


cdef inline void fill_profile(const Feature* feature, int32_t value, int64_t total, int32_t left_out,
                              int16_t* profile) noexcept nogil:
    """Add a value's class shares, rounded down, to a profile of zeros."""
    cdef double scale = ONE / <double>total
    cdef int32_t i
    for i in range(feature.starts[value], feature.starts[value + 1]):
        profile[feature.labels[i] & (feature.profile_width - 1)] += <int16_t>(
            (feature.counts[i] - (feature.labels[i] == left_out)) * scale)


cdef inline int16_t excess(const int16_t* a, const int16_t* b) noexcept nogil:
    cdef int16_t total = 0
    cdef int i
    for i in range(PROFILE):
        total += max(a[i], b[i]) - b[i]
    return total


cdef inline double rough_mvdm(const Feature* feature, const Probe* probe, int32_t value) noexcept nogil:
    """MVDM from the profiles: free of branches, and too high by at most their rounding."""
    cdef const int16_t* profile = feature.profiles + <Py_ssize_t>value * feature.profile_width
    cdef int total = excess(probe.profile, profile)
    if feature.profile_width > PROFILE:
        total += excess(probe.profile + PROFILE, profile + PROFILE)
    return total * (value != probe.value) * (1.0 / ONE)


cdef inline double levenshtein(const Probe* probe, const uint32_t* b, int32_t length) noexcept nogil:
    """Edit distance; as in TiMBL, a swap counts as one edit except at the start."""
    cdef const uint32_t* a = probe.text
    cdef int32_t i, j, cost
    cdef int32_t* older = probe.edit_rows
    cdef int32_t* old = older + probe.length + 1
    cdef int32_t* new = old + probe.length + 1
    for i in range(probe.length + 1):
        old[i] = i
    for j in range(1, length + 1):
        new[0] = j
        for i in range(1, probe.length + 1):
            cost = min(old[i] + 1, new[i - 1] + 1, old[i - 1] + (a[i - 1] != b[j - 1]))
            if i > 2 and j > 2:
                cost = min(cost, older[i - 2] + 1 + (a[i - 2] != b[j - 1]) + (a[i - 1] != b[j - 2]))
            new[i] = cost
        older, old, new = old, new, older
    return old[probe.length]


cdef inline bint has_gram(const uint32_t* text, int32_t count, const uint32_t* gram, int last) noexcept nogil:
    cdef int32_t i
    for i in range(count):
        if text[i] == gram[0] and text[i + last] == gram[last]:
            return True
    return False


cdef inline double dice(const Probe* probe, const uint32_t* b, int32_t length) noexcept nogil:
    cdef int last = probe.length > 1 and length > 1  # bigrams, or else single characters
    cdef int32_t i, distinct = 0, shared = 0
    for i in range(probe.length - last):
        distinct += not has_gram(probe.text, i, probe.text + i, last)
    for i in range(length - last):
        if not has_gram(b, i, b + i, last):
            distinct += 1
            shared += has_gram(probe.text, probe.length - last, b + i, last)
    return 1 - 2.0 * shared / distinct if distinct else 0


cdef inline double number_distance(const Feature* feature, double a, double b) noexcept nogil:
    cdef double distance = fabs((a - b) / feature.span)
    if feature.metric == EUCLIDEAN:
        distance *= distance
    elif feature.metric == TIMBL_EUCLIDEAN:
        distance = sqrt(fabs(a * a - b * b)) / feature.span
    return distance if distance == distance else 1


cdef inline double remembered_distance(const Feature* feature, Probe* probe, int32_t value) noexcept nogil:
    cdef Memo* memo = &probe.memo[value & (MEMO_SLOTS - 1)]
    cdef int32_t start, length
    if memo.value != value or memo.stamp != probe.stamp:
        memo.value, memo.stamp = value, probe.stamp
        if compares_classes(feature.metric):
            memo.distance = class_distance(feature, probe.value, probe.total, probe.left_out, value)
        else:
            start = feature.text_starts[value]
            length = feature.text_starts[value + 1] - start
            if feature.metric == DICE:
                memo.distance = dice(probe, feature.chars + start, length)
            else:
                memo.distance = levenshtein(probe, feature.chars + start, length)
    return memo.distance


cdef inline double value_distance(const Feature* feature, Probe* probe, int32_t value,
                                  bint rough) noexcept nogil:
    if probe.method == BY_IDENTITY:
        return value != probe.value
    if probe.method == BY_TABLE:
        return probe.row[value]
    if probe.method == BY_SHARES and rough:
        return rough_mvdm(feature, probe, value)
    if value == probe.value:
        return 0
    if probe.method == BY_NUMBER:
        return number_distance(feature, probe.number, feature.numbers[value])
    if probe.method == BY_SHARES:
        return class_distance(feature, probe.value, probe.total, probe.left_out, value)
    return remembered_distance(feature, probe, value)


cdef inline void bound_by_shares(const Feature* feature, Probe* probe) noexcept nogil:
    """No value of a code is nearer than the box around that code's profiles."""
    cdef int16_t above[GROUPS]
    cdef int16_t below[GROUPS]
    cdef const int16_t* box
    cdef int16_t share, rounding = min(feature.rounding, ONE)
    cdef int32_t place, code
    cdef uint32_t bound
    memset(probe.profile, 0, sizeof(probe.profile))
    fill_profile(feature, probe.value, probe.total, probe.left_out, probe.profile)
    for code in range(GROUPS):
        above[code], below[code] = 0, feature.box_floors[code]
    for place in range(feature.profile_width):
        share, box = probe.profile[place], feature.boxes + place * 2 * GROUPS
        if share:
            for code in range(GROUPS):
                below[code] -= min(share, box[code])
                above[code] += share - min(share, box[GROUPS + code])
    for code in range(GROUPS):
        probe.own_bounds[code] = max(above[code], below[code], rounding) - rounding
    if feature.metric != MVDM:
        for code in range(GROUPS):  # Pinsker's inequality: both divergences are above 0.72 * MVDM ** 2
            bound = probe.own_bounds[code]
            probe.own_bounds[code] = (bound * bound >> 16) * 23 // 16


cdef inline int16_t position(const Feature* feature, double number) noexcept nogil:
    """Where a number lies in the feature's range, which is 16384 long. Clipping only shortens gaps."""
    return <int16_t>(<int>min(max(0.0, (number - feature.origin) / feature.span * 16384 + 8192), 32000.0))


cdef inline void bound_by_number(const Feature* feature, Probe* probe) noexcept nogil:
    cdef int16_t here = position(feature, probe.number), two = 2
    cdef int code
    for code in range(GROUPS):
        probe.own_bounds[code] = max(<int16_t>(feature.lows[code] - here),
                                     <int16_t>(here - feature.highs[code]), two) - two
    probe.unit = probe.mismatch / 16384
    if feature.metric == EUCLIDEAN:
        probe.unit /= 2
        for code in range(GROUPS):
            probe.own_bounds[code] = min(<uint32_t>probe.own_bounds[code] * probe.own_bounds[code] >> 13,
                                         <uint32_t>0xFFFF)


cdef inline void aim(const Feature* feature, Probe* probe) noexcept nogil:
    """Choose the method and bounds for a probe whose value, weight, number and text are set."""
    probe.code = feature.codes[probe.value] if probe.value >= 0 else NO_CODE
    probe.method, probe.graded, probe.mismatch = BY_IDENTITY, False, max(probe.weight, 0.0)
    probe.bounds, probe.unit = probe.own_bounds, probe.mismatch * (1.0 / ONE)
    if compares_classes(feature.metric):
        probe.total = feature.totals[probe.value] - (probe.left_out >= 0) if probe.value >= 0 else 0
        probe.graded = probe.value >= 0 and feature.totals[probe.value] - probe.stored >= feature.threshold
        if probe.graded and feature.table != NULL and probe.left_out < 0:
            probe.method, probe.row = BY_TABLE, feature.table + probe.value * GROUPS
            probe.bounds = feature.table_bounds + probe.value * GROUPS
        elif probe.graded:
            probe.method = BY_SHARES if feature.metric == MVDM else BY_MEMO
            bound_by_shares(feature, probe)
            probe.own_bounds[probe.code & (GROUPS - 1)] = 0
    elif feature.metric == NUMERIC or feature.metric == EUCLIDEAN:
        if probe.number == probe.number:
            probe.method, probe.graded = BY_NUMBER, True
            bound_by_number(feature, probe)
    elif feature.metric != OVERLAP:
        probe.method = BY_MEMO if feature.metric == LEVENSHTEIN or feature.metric == DICE else BY_NUMBER
        if feature.metric != LEVENSHTEIN:
            probe.mismatch = 0
    probe.stamp += 1
    probe.least = probe.mismatch if probe.value < 0 and not probe.graded else 0


cdef inline double code_bound(const Probe* probe, int code) noexcept nogil:
    if probe.graded:
        return probe.bounds[code & (GROUPS - 1)] * probe.unit
    return probe.mismatch * (code != probe.code)
