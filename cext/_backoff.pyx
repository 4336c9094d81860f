"""Descents through back-off tries, and the ranking of the class scores that they add up."""

import numpy as np

from hashing cimport home_slot, mix, probe
from libc.math cimport expf, logf
from libc.stdint cimport int8_t, int32_t, uint32_t, uint64_t

cdef extern from *:
    """
    #if defined(__GNUC__)
    #define mbsp_prefetch(address) __builtin_prefetch(address)
    #else
    #define mbsp_prefetch(address)
    #endif
    """
    void prefetch "mbsp_prefetch"(const void*) noexcept nogil

cdef enum:
    BLOCK = 128  # queries that descend together, so that their cache misses overlap

# An entry is, from the top: count code (11 bits), last of its node (1), class (12), vote (8, signed).
cpdef enum:
    CLASS_SHIFT = 8
    MOST_CLASSES = 1 << 12
    LAST_ENTRY = 1 << 20
    COUNT_SHIFT = 21
    OFFSET_BITS = 26
    VOTES_PER_NAT = 16
    FLOOR = -14  # no class falls below this log probability, so that later evidence can raise it


cdef inline uint64_t child_key(uint64_t parent, uint64_t level, int32_t value) noexcept nogil:
    return mix(mix(parent, (level + 1) << 32 | <uint32_t>value), 0)


def child_keys(const uint64_t[::1] parents, int level, const int32_t[::1] values):
    keys_array = np.empty(parents.shape[0], dtype=np.uint64)
    cdef uint64_t[::1] keys = keys_array
    cdef Py_ssize_t i
    for i in range(min(parents.shape[0], values.shape[0])):
        keys[i] = child_key(parents[i], level, values[i])
    return keys_array


def descend(
    const uint64_t[::1] slots, uint64_t n_homes, const uint32_t[::1] entries,
    const int32_t[::1] parents, const int32_t[::1] features, float carry, const float[::1] bias,
    const int32_t[:, ::1] values, const int32_t[::1] rows, float[:, ::1] scores,
):
    cdef Py_ssize_t n_levels = parents.shape[0], n_classes = scores.shape[1]
    if values.shape[1] != rows.shape[0] or bias.shape[0] != n_classes:
        raise ValueError("values, rows and scores do not fit together")
    # Row 0 is the root; row l + 1 holds the queries that level l matched, and their keys.
    cdef int32_t[:, ::1] matched = np.empty((n_levels + 1, BLOCK), dtype=np.int32)
    cdef uint64_t[:, ::1] keys = np.zeros((n_levels + 1, BLOCK), dtype=np.uint64)
    cdef int32_t[::1] n_matched = np.empty(n_levels + 1, dtype=np.int32)
    cdef int32_t[:, ::1] votes = np.zeros((BLOCK, n_classes), dtype=np.int32)
    cdef uint64_t tried[BLOCK]
    cdef uint32_t offsets[BLOCK]
    cdef Py_ssize_t start = 0, i, c, level, parent, found
    cdef const int32_t* column
    cdef const uint32_t* entry
    cdef int32_t* tally
    cdef float* row
    cdef uint64_t slot
    with nogil:
        for i in range(BLOCK):
            matched[0, i] = i
        while start < rows.shape[0]:
            n_matched[0] = min(<Py_ssize_t>BLOCK, rows.shape[0] - start)
            for level in range(n_levels):
                parent, column = parents[level] + 1, &values[features[level], start]
                for i in range(n_matched[parent]):
                    tried[i] = child_key(keys[parent, i], level, column[matched[parent, i]])
                    prefetch(&slots[home_slot(tried[i], n_homes)])
                found = 0
                for i in range(n_matched[parent]):
                    slot = probe(&slots[0], n_homes, tried[i])
                    matched[level + 1, found], keys[level + 1, found] = matched[parent, i], tried[i]
                    offsets[found] = slot & ((1 << OFFSET_BITS) - 1)
                    prefetch(&entries[offsets[found]])
                    found += slot != 0
                n_matched[level + 1] = found
                for i in range(found):
                    entry, tally = &entries[offsets[i]], &votes[matched[level + 1, i], 0]
                    while True:
                        tally[entry[0] >> CLASS_SHIFT & (MOST_CLASSES - 1)] += <int8_t>entry[0]
                        if entry[0] & LAST_ENTRY:
                            break
                        entry += 1
            for i in range(n_matched[0]):
                row, tally = &scores[rows[start + i], 0], &votes[i, 0]
                for c in range(n_classes):
                    row[c] = carry * row[c] + bias[c] + tally[c] * (<float>1 / <float>VOTES_PER_NAT)
                    tally[c] = 0
            start += BLOCK


def rank(
    float[:, ::1] scores, const int32_t[::1] rows, int32_t[::1] best, int32_t[::1] second,
    float[::1] confidence,
):
    cdef Py_ssize_t n_classes = scores.shape[1], i, c, j, first, runner, n_close
    cdef int32_t[::1] close = np.empty(n_classes + 1, dtype=np.int32)
    cdef float* row
    cdef float top, other, total, value
    cdef float lowest = FLOOR
    with nogil:
        for i in range(rows.shape[0]):
            row = &scores[rows[i], 0]
            top = other = row[0]
            for c in range(n_classes // 2):  # Two chains of maxima run side by side.
                top = row[2 * c] if row[2 * c] > top else top
                other = row[2 * c + 1] if row[2 * c + 1] > other else other
            top = max(top, other, row[n_classes - 1])
            n_close = 0
            close[0] = 0
            for c in range(n_classes):
                close[n_close] = c
                n_close += row[c] > top - 8
            first = runner = close[0]
            total = 1
            for j in range(1, n_close):
                c = close[j]
                if row[c] > row[first]:
                    first, runner = c, first
                elif runner == first or row[c] > row[runner]:
                    runner = c
            if n_close > 1:
                total = 0
                for j in range(n_close):
                    total += expf(row[close[j]] - top)
                top += logf(total)
            for c in range(n_classes):
                value = row[c] - top
                row[c] = value if value > lowest else lowest
            best[rows[i]], second[rows[i]], confidence[rows[i]] = first, runner, 1 / total


def add_lifts(
    float[:, ::1] scores, const int32_t[::1] nodes, const int32_t[::1] offsets,
    const int32_t[::1] classes, const float[::1] lifts,
):
    cdef Py_ssize_t i, entry
    with nogil:
        for i in range(nodes.shape[0]):
            if nodes[i] >= 0:
                for entry in range(offsets[nodes[i]], offsets[nodes[i] + 1]):
                    scores[i, classes[entry]] += lifts[entry]
