"""Descents through back-off tries, and the ranking of the class scores that they add up."""

import numpy as np

from mbsp.kernels.text.hashing cimport fingerprint, mix, scaled, slot_of
from libc.math cimport logf
from libc.stdint cimport int8_t, int32_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

cdef extern from *:
    """
    #if defined(__GNUC__)
    #define mbsp_prefetch(address) __builtin_prefetch(address)
    #else
    #define mbsp_prefetch(address)
    #endif
    /* Compiled twice; the loader picks by processor. Both give the same bits. */
    #if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
    #define CLONED __attribute__((target_clones("avx2", "default")))
    CLONED static void mbsp_rank_row(float*, int, int32_t*, int32_t*, float*);
    CLONED static void mbsp_add_dense(int32_t*, int, const uint32_t*, const uint64_t*, Py_ssize_t);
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
    # A node is, from the top: main source (6 bits), lists every class (1), offset of its entries (25).
    OFFSET_BITS = 25
    DENSE = 1 << 25
    SOURCE_SHIFT = 26
    VOTES_PER_NAT = 16
    FLOOR = -14  # no class falls below this log probability, so that later evidence can raise it


cdef inline uint64_t child_key(uint64_t parent, uint64_t level, int32_t value) noexcept nogil:
    return mix(parent, (level + 1) << 32 | <uint32_t>value)


def child_keys(const uint64_t[::1] parents, int level, const int32_t[::1] values):
    keys_array = np.empty(parents.shape[0], dtype=np.uint64)
    cdef uint64_t[::1] keys = keys_array
    cdef Py_ssize_t i
    for i in range(min(parents.shape[0], values.shape[0])):
        keys[i] = child_key(parents[i], level, values[i])
    return keys_array


cdef void add_dense "mbsp_add_dense"(
    int32_t* votes, int n_classes, const uint32_t* entries, const uint64_t* nodes, Py_ssize_t n_nodes
) noexcept nogil:
    cdef Py_ssize_t i, c
    cdef int32_t* tally
    cdef const uint32_t* row
    for i in range(n_nodes):
        tally, row = votes + (nodes[i] >> 32), entries + (nodes[i] & (DENSE - 1))
        for c in range(n_classes):
            tally[c] += <int32_t>(row[c] << 24) >> 24


def descend(
    const uint16_t[::1] pilots, const uint64_t[::1] slots, const uint32_t[::1] entries,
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
    cdef int32_t[::1] votes = np.zeros(BLOCK * n_classes, dtype=np.int32)
    # The nodes reached, each as the offset of its query's votes above that of its next entry.
    cdef uint64_t[::1] pending = np.empty(n_levels * BLOCK + 1, dtype=np.uint64)
    cdef uint64_t[::1] dense = np.empty(n_levels * BLOCK + 1, dtype=np.uint64)
    cdef uint64_t tried[BLOCK]
    cdef const uint64_t* places[BLOCK]
    cdef Py_ssize_t start = 0, i, c, level, parent, found, n_pending, n_tried, n_dense
    cdef const int32_t* column
    cdef int32_t* tally
    cdef float* row
    cdef uint64_t slot, node
    cdef uint32_t entry
    cdef int32_t query
    with nogil:
        for i in range(BLOCK):
            matched[0, i] = i
        while start < rows.shape[0]:
            n_matched[0], n_pending = min(<Py_ssize_t>BLOCK, rows.shape[0] - start), 0
            for level in range(n_levels):
                parent, column = parents[level] + 1, &values[features[level], start]
                n_tried, found = n_matched[parent], 0
                for i in range(n_tried):
                    tried[i] = child_key(keys[parent, i], level, column[matched[parent, i]])
                    slot = slot_of(tried[i], pilots[scaled(tried[i], pilots.shape[0])], slots.shape[0])
                    places[i] = &slots[slot]
                    prefetch(places[i])
                for i in range(n_tried):  # Written whether found or not, which is cheaper than a branch.
                    slot, query = places[i][0], matched[parent, i]
                    matched[level + 1, found], keys[level + 1, found] = query, tried[i]
                    pending[n_pending + found] = <uint64_t>(query * n_classes) << 32 | slot & (2 * DENSE - 1)
                    found += slot >> 32 == fingerprint(tried[i])
                for i in range(n_pending, n_pending + found):
                    prefetch(&entries[pending[i] & (DENSE - 1)])
                n_matched[level + 1] = found
                n_pending += found
            n_tried, n_pending, n_dense = n_pending, 0, 0
            for i in range(n_tried):
                node = pending[i]
                dense[n_dense] = pending[n_pending] = node
                n_dense += node >> OFFSET_BITS & 1
                n_pending += ~node >> OFFSET_BITS & 1
            add_dense(&votes[0], n_classes, &entries[0], &dense[0], n_dense)
            while n_pending:  # One entry of every node a round, again so as not to branch.
                n_tried, n_pending = n_pending, 0
                for i in range(n_tried):
                    node = pending[i]
                    entry = entries[<uint32_t>node]
                    votes[(node >> 32) + (entry >> CLASS_SHIFT & (MOST_CLASSES - 1))] += <int8_t>entry
                    pending[n_pending] = node + 1
                    n_pending += not (entry & LAST_ENTRY)
            for i in range(n_matched[0]):
                row, tally = &scores[rows[start + i], 0], &votes[i * n_classes]
                for c in range(n_classes):
                    row[c] = carry * row[c] + bias[c] + tally[c] * (<float>1 / <float>VOTES_PER_NAT)
                    tally[c] = 0
            start += BLOCK


cdef inline int32_t ranked(float score, int label) noexcept nogil:
    """Score and class in one integer, because integer maxima vectorise. Ties go to the lower class."""
    return <int32_t>(score * <float>256) * MOST_CLASSES + (MOST_CLASSES - 1 - label)


cdef inline int32_t power(float exponent) noexcept nogil:
    """2^18 e^exponent for an exponent in [FLOOR, 0.01], to within a part in a thousand."""
    cdef float twos = exponent * <float>1.442695 + <float>(127 + 18), result
    cdef int32_t whole = <int32_t>twos
    twos -= whole
    whole <<= 23
    memcpy(&result, &whole, 4)
    result *= <float>1 + twos * (<float>0.6951 + twos * (<float>0.2268 + twos * <float>0.0781))
    return <int32_t>result


cdef void rank_row "mbsp_rank_row"(
    float* row, int n_classes, int32_t* best, int32_t* second, float* confidence
) noexcept nogil:
    cdef int32_t first = -0x7FFFFFFF, runner = -0x7FFFFFFF, key, total = 0
    cdef float top, value, lowest = FLOOR
    cdef int c
    for c in range(n_classes):
        first = max(first, ranked(row[c], c))
    best[0] = min(~first & (MOST_CLASSES - 1), n_classes - 1)
    top = row[best[0]]
    for c in range(n_classes):
        value = row[c] - top
        row[c] = value if value > lowest else lowest
    row[best[0]] = lowest
    for c in range(n_classes):
        key = ranked(row[c], c)
        runner = max(runner, key)
        total += power(row[c])
    second[0] = min(~runner & (MOST_CLASSES - 1), n_classes - 1)
    if runner <= -8 * 256 * MOST_CLASSES:  # A label e^8 times less likely than the best is no rival.
        second[0] = best[0]
    row[best[0]] = 0
    confidence[0] = <float>(1 << 18) / (<float>(1 << 18) + <float>max(total, 0))
    top = logf(confidence[0])
    for c in range(n_classes):
        row[c] += top


def rank(
    float[:, ::1] scores, const int32_t[::1] rows, int32_t[::1] best, int32_t[::1] second,
    float[::1] confidence,
):
    cdef Py_ssize_t i, row
    with nogil:
        for i in range(rows.shape[0]):
            row = rows[i]
            rank_row(&scores[row, 0], scores.shape[1], &best[row], &second[row], &confidence[row])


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
