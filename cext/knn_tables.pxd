"""Derive a feature's look-up tables, which are cheaper to rebuild than to store and check."""

from knn_base cimport GROUPS, Feature
from knn_metrics cimport class_distance
from libc.math cimport INFINITY
from libc.stdint cimport int32_t


cdef inline void fill_table(Feature* feature, double* table) noexcept nogil:
    cdef int32_t a, b
    for a in range(feature.size):
        for b in range(a):
            table[a * GROUPS + b] = class_distance(feature, a, feature.totals[a], -1, b)
            table[b * GROUPS + a] = table[a * GROUPS + b]
    feature.table = table


cdef inline void fill_boxes(Feature* feature, float* boxes, int32_t n_labels, int32_t* uses) noexcept nogil:
    """`boxes` and `uses`, which is (labels, GROUPS), arrive as zeros."""
    cdef int32_t members[GROUPS]
    cdef int32_t value, i, code
    cdef Py_ssize_t label
    cdef float* box
    cdef float share
    for code in range(GROUPS):
        members[code] = 0
    for value in range(feature.size):
        if feature.totals[value] < feature.threshold:
            continue
        code = feature.codes[value] & (GROUPS - 1)
        members[code] += 1
        for i in range(feature.starts[value], feature.starts[value + 1]):
            label, share = feature.shares[i].label, feature.shares[i].share
            box = boxes + label * 2 * GROUPS + code
            box[0] = min(box[0], share) if uses[label * GROUPS + code] else share
            box[GROUPS] = max(box[GROUPS], share)
            uses[label * GROUPS + code] += 1
    for label in range(n_labels):
        for code in range(GROUPS):
            box = boxes + label * 2 * GROUPS + code
            if uses[label * GROUPS + code] < members[code]:
                box[0] = 0
            feature.box_floors[code] += box[0]
    feature.boxes = boxes


cdef inline void fill_intervals(Feature* feature) noexcept nogil:
    cdef int32_t value, code
    cdef double number
    for code in range(GROUPS):
        feature.lows[code], feature.highs[code] = INFINITY, -INFINITY
    for value in range(feature.size):
        code, number = feature.codes[value] & (GROUPS - 1), feature.numbers[value]
        feature.lows[code] = min(feature.lows[code], number) if number == number else -INFINITY
        feature.highs[code] = max(feature.highs[code], number) if number == number else INFINITY
