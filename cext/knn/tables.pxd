"""Derive a feature's look-up tables, which are cheaper to rebuild than to store and check."""

from mbsp.kernels.knn.base cimport GROUPS, ONE, PROFILE, Feature
from mbsp.kernels.knn.metrics cimport class_distance, fill_profile, position
from libc.math cimport INFINITY
from libc.stdint cimport int16_t, int32_t, uint16_t


cdef inline void fill_table(Feature* feature, double* table, uint16_t* bounds) noexcept nogil:
    cdef int32_t a, b
    cdef double distance
    for a in range(feature.size):
        for b in range(a):
            distance = class_distance(feature, a, feature.totals[a], -1, b)
            table[a * GROUPS + b] = table[b * GROUPS + a] = distance
            bounds[a * GROUPS + b] = bounds[b * GROUPS + a] = <uint16_t>min(distance * ONE, 65535.0)
    feature.table, feature.table_bounds = table, bounds


cdef inline void fill_profiles(Feature* feature, int16_t* profiles, int16_t* boxes) noexcept nogil:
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
            profile, code = profiles + value * width, feature.codes[value] & (GROUPS - 1)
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


cdef inline void fill_intervals(Feature* feature) noexcept nogil:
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
