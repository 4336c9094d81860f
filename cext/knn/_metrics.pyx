"""Distances between the values of a feature, and lower bounds on them per code."""

from libc.math cimport INFINITY, fabs, log2
from libc.stdint cimport INT32_MAX, int16_t, int32_t, int64_t, uint16_t, uint32_t
from libc.string cimport memset
from mbsp.kernels.knn.base cimport (
    DICE, EUCLIDEAN, GROUPS, JEFFREY, LEVENSHTEIN, MVDM, NO_CODE, NUMERIC, ONE, OVERLAP, PROFILE, Base,
    Feature, compares_classes,
)


cdef double class_distance(const Feature* feature, int32_t a, int64_t total, int32_t left_out,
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


cdef double remembered_distance(const Feature* feature, Probe* probe, int32_t value) noexcept nogil:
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


cdef inline void aim_probe(const Feature* feature, Probe* probe, bint exact) noexcept nogil:
    probe.code = feature.codes[probe.value] if probe.value >= 0 else NO_CODE
    probe.method, probe.graded, probe.mismatch = BY_IDENTITY, False, max(probe.weight, 0.0)
    probe.bounds, probe.unit = probe.own_bounds, probe.mismatch * (1.0 / ONE)
    if compares_classes(feature.metric):
        probe.total = feature.totals[probe.value] - (probe.left_out >= 0) if probe.value >= 0 else 0
        probe.graded = probe.value >= 0 and feature.totals[probe.value] - probe.stored >= feature.threshold
        if probe.graded and feature.table != NULL and probe.left_out < 0 and (exact or feature.own_codes):
            probe.method, probe.row = BY_TABLE, feature.table + probe.value * feature.size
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


cdef void aim(const Base* base, Probe* probes, bint exact) noexcept nogil:
    """Choose the method and bounds for probes whose value, weight, number and text are set."""
    cdef int level
    for level in range(base.n_levels):
        aim_probe(&base.features[level], &probes[level], exact)


cdef void fill_table(Feature* feature, double* table, uint16_t* bounds) noexcept nogil:
    cdef int32_t a, b, size = feature.size
    cdef uint16_t* bound
    for a in range(size):
        for b in range(a):
            table[a * size + b] = table[b * size + a] = class_distance(feature, a, feature.totals[a], -1, b)
    memset(bounds, 0xFF, size * GROUPS * sizeof(uint16_t))
    for a in range(size):
        for b in range(size):
            bound = &bounds[a * GROUPS + (feature.codes[b] & (GROUPS - 1))]
            bound[0] = <uint16_t>min(table[a * size + b] * ONE, <double>bound[0])
    feature.table, feature.table_bounds = table, bounds


cdef void fill_profiles(Feature* feature, int16_t* profiles, int16_t* boxes) noexcept nogil:
    """Rare values keep a profile of zeros, which is at distance 1 from any other."""
    cdef int16_t lows[GROUPS][2 * PROFILE]
    cdef int16_t highs[GROUPS][2 * PROFILE]
    cdef int16_t* profile
    cdef Py_ssize_t value
    cdef int code, place, width = feature.profile_width
    for code in range(GROUPS):
        for place in range(width):
            lows[code][place], highs[code][place] = ONE, 0
    for value in range(feature.size):
        if feature.totals[value] >= feature.threshold:
            profile = profiles + <Py_ssize_t>feature.profile_rows[value] * width
            code = feature.codes[value] & (GROUPS - 1)
            fill_profile(feature, value, feature.totals[value], -1, profile)
            feature.rounding = max(feature.rounding, feature.starts[value + 1] - feature.starts[value] + 1)
            for place in range(width):
                lows[code][place] = min(lows[code][place], profile[place])
                highs[code][place] = max(highs[code][place], profile[place])
    for place in range(width):
        for code in range(GROUPS):
            boxes[2 * place * GROUPS + code] = min(lows[code][place], highs[code][place])
            boxes[(2 * place + 1) * GROUPS + code] = highs[code][place]
            feature.box_floors[code] += boxes[2 * place * GROUPS + code]
    feature.profiles, feature.boxes = profiles, boxes


cdef void fill_intervals(Feature* feature) noexcept nogil:
    """A code that holds a missing number spans everything, and so bounds nothing."""
    cdef int32_t value, code
    cdef int16_t zero = 0, top = ONE
    cdef double number
    feature.origin = INFINITY
    for value in range(feature.size):
        if feature.numbers[value] < feature.origin:
            feature.origin = feature.numbers[value]
    for code in range(GROUPS):
        feature.lows[code], feature.highs[code] = top, zero
    for value in range(feature.size):
        code, number = feature.codes[value] & (GROUPS - 1), feature.numbers[value]
        feature.lows[code] = min(feature.lows[code], position(feature, number) if number == number else zero)
        feature.highs[code] = max(feature.highs[code], position(feature, number) if number == number else top)
