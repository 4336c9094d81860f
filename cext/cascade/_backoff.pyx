"""Descents through back-off tries."""

import numpy as np

cimport cython
from libc.stdint cimport int8_t, int32_t, uint32_t, uint64_t
from mbsp.kernels.cascade._votes cimport LANES, MOST_CLASSES, SLICE, Voter, padded, uses_wide_vectors
from mbsp.kernels.cascade.wide cimport add_dense_wide, pool_wide
from mbsp.kernels.text._names cimport address_of
from mbsp.kernels.text.hashing cimport PerfectHash, child_key, fetch_ahead, fingerprint, place_of, scaled

cdef extern from *:
    """
    /* Compiled more than once; the loader picks by processor. All give the same bits. */
    #if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
    #define CLONED __attribute__((target_clones("avx2", "default")))
    CLONED static void mbsp_add_dense(int32_t*, int, const int8_t*, const uint64_t*, Py_ssize_t);
    CLONED static void mbsp_pool(float*, int, const int32_t*, int, int32_t*, float, const float*, float);
    #endif
    """

# An entry is, from the top: count code (11 bits), last of its node (1), class (12), vote (8, signed).
cpdef enum:
    CLASS_SHIFT = 8
    LAST_ENTRY = 1 << 20
    COUNT_SHIFT = 21
    # A node is, from the top: main source (6 bits), lists every class (1), offset of its entries (25).
    OFFSET_BITS = 25
    DENSE = 1 << 25
    SOURCE_SHIFT = 26


cdef struct Level:
    int32_t number  # as the model has it; here the levels stand in order of depth
    int32_t parent, feature
    bint ends_depth  # whether it is the last of those that are equally deep
    int32_t first, size  # of its steps


cdef void add_dense "mbsp_add_dense"(
    int32_t* votes, int n_classes, const int8_t* entry_votes, const uint64_t* nodes, Py_ssize_t n_nodes
) noexcept nogil:
    """The lanes beyond the classes get the votes of other nodes, which nothing reads."""
    cdef Py_ssize_t i, c
    cdef int32_t* tally
    cdef const int8_t* row
    for i in range(n_nodes):
        tally, row = votes + (nodes[i] >> 32), entry_votes + (nodes[i] & (DENSE - 1))
        for c in range(padded(n_classes)):
            tally[c] += row[c]


cdef void pool "mbsp_pool"(
    float* scores, int n_classes, const int32_t* rows, int n, int32_t* votes, float carry, const float* bias,
    float nats_per_vote,
) noexcept nogil:
    """Add the votes to the scores, and clear them."""
    cdef int width = padded(n_classes), i, c
    cdef float* row
    for i in range(n):
        row = scores + <Py_ssize_t>rows[i] * n_classes
        for c in range(n_classes):
            row[c] = carry * row[c] + bias[c] + votes[i * width + c] * nats_per_vote
    for c in range(n * width):
        votes[c] = 0


@cython.final
cdef class TrieVoter(Voter):
    cdef PerfectHash table
    cdef const uint32_t* entries
    cdef const int8_t* entry_votes
    cdef const float* bias
    cdef float carry, nats_per_vote
    cdef Level* levels  # The first is the root.
    cdef int n_levels
    # A step is a query's try at one level: its key and its place in the table.
    cdef int32_t* queries
    cdef uint64_t* keys
    cdef const uint64_t** places
    cdef uint64_t* nodes  # those reached, each as the offset of its query's votes above that of its entries
    cdef uint64_t* dense_nodes
    cdef int32_t* votes
    cdef list arrays

    def __init__(self, trie):
        self.arrays, self.carry, self.n_levels = [trie], trie.carry, len(trie.parents) + 1
        self.nats_per_vote = 1 / trie.votes_per_nat
        self.n_features, self.n_classes = trie.n_features, len(trie.bias)
        if self.n_classes > MOST_CLASSES:
            raise ValueError("a trie has too many classes")
        self.table.n_pilots, self.table.n_slots = len(trie.nodes.pilots), len(trie.nodes.slots)
        self.table.pilots = <unsigned short*>address_of(trie.nodes.pilots, np.uint16, self.table.n_pilots)
        self.table.slots = <uint64_t*>address_of(trie.nodes.slots, np.uint64, self.table.n_slots)
        self.entries = <uint32_t*>address_of(trie.entries, np.uint32, len(trie.entries))
        self.arrays.append(trie.entry_votes)
        self.entry_votes = <int8_t*>address_of(self.arrays[1], np.int8, len(trie.entries) + LANES)
        self.bias = <float*>address_of(trie.bias, np.float32, self.n_classes)
        self.levels = <Level*>self.zeros(self.n_levels * sizeof(Level))
        self.votes = <int32_t*>self.zeros(SLICE * padded(self.n_classes) * sizeof(int32_t))
        cdef Py_ssize_t steps = self.n_levels * SLICE + 1, i
        self.queries, self.keys = <int32_t*>self.zeros(4 * steps), <uint64_t*>self.zeros(8 * steps)
        self.nodes, self.dense_nodes = <uint64_t*>self.zeros(8 * steps), <uint64_t*>self.zeros(8 * steps)
        self.places = <const uint64_t**>self.zeros(sizeof(void*) * steps)
        for i in range(SLICE):
            self.queries[i] = i

        parents, features, depths = trie.parents.tolist(), trie.features.tolist(), {-1: 0}
        for level, parent in enumerate(parents):
            depths[level] = depths[parent] + 1
        order = sorted(depths, key=depths.get)
        places = {level: place for place, level in enumerate(order)}
        for i in range(1, self.n_levels):
            level = order[i]
            last = i + 1 == self.n_levels or depths[order[i + 1]] > depths[level]
            self.levels[i] = Level(level, places[parents[level]], features[level], last, 0, 0)

    cdef void* zeros(self, Py_ssize_t size) except NULL:
        array = np.zeros(size // 8 + 9, np.uint64)
        self.arrays.append(array)
        return <void*>((<size_t>address_of(array, np.uint64, len(array)) + 63) & ~<size_t>63)  # a cache line

    cdef Py_ssize_t descend(self, const int32_t* values, int n) noexcept nogil:
        """Fill `nodes`, and return their number. Each level keeps only the steps that found a node."""
        cdef PerfectHash table = self.table
        cdef Level* levels = self.levels
        cdef Level* level
        cdef int32_t* queries = self.queries
        cdef uint64_t* keys = self.keys
        cdef uint64_t* nodes = self.nodes
        cdef const uint64_t** places = self.places
        cdef const int32_t* column
        cdef Py_ssize_t first_level = 1, last_level, i, step, used = SLICE, first_step = SLICE, kept, n_nodes = 0
        cdef uint64_t key, slot, number, width = padded(self.n_classes), offset
        cdef int32_t query
        cdef bint found
        cdef const char* planes[2]  # where the votes of a sparse node are, and those of a dense one
        planes[0], planes[1] = <char*>self.entries, <char*>self.entry_votes
        levels[0].size = n
        for last_level in range(1, self.n_levels):
            level = &levels[last_level]
            level.first, level.size = used, levels[level.parent].size
            column, number = values + level.feature * SLICE, level.number
            for step in range(levels[level.parent].first, levels[level.parent].first + level.size):
                query = queries[used] = queries[step]
                key = keys[used] = child_key(keys[step], number, column[query])
                fetch_ahead(&table.pilots[scaled(key, table.n_pilots)])
                used += 1
            if not level.ends_depth:
                continue
            # All the levels of one depth wait for memory together.
            for step in range(first_step, used):
                places[step] = place_of(&table, keys[step])
                fetch_ahead(places[step])
            kept = first_step
            for i in range(first_level, last_level + 1):
                first_step, levels[i].first = levels[i].first, kept
                for step in range(first_step, first_step + levels[i].size):
                    # Written whether found or not, which is cheaper than a branch.
                    slot, key, query = places[step][0], keys[step], queries[step]
                    found = slot >> 32 == fingerprint(key)
                    queries[kept], keys[kept] = query, key
                    nodes[n_nodes] = query * width << 32 | <uint32_t>slot
                    offset = slot & (DENSE - 1) & -<uint64_t>found
                    fetch_ahead(planes[slot >> OFFSET_BITS & 1] + (offset << (2 * (~slot >> OFFSET_BITS & 1))))
                    kept += found
                    n_nodes += found
                levels[i].size = kept - levels[i].first
            first_level, first_step, used = last_level + 1, kept, kept
        return n_nodes

    cdef void add_entries(self, Py_ssize_t n_nodes) noexcept nogil:
        cdef const uint32_t* entries = self.entries
        cdef uint64_t* nodes = self.nodes
        cdef uint64_t* dense = self.dense_nodes
        cdef int32_t* votes = self.votes
        cdef Py_ssize_t i, n_dense = 0, n_pending = 0
        cdef uint64_t node
        cdef uint32_t entry
        for i in range(n_nodes):
            node = nodes[i]
            dense[n_dense] = nodes[n_pending] = node & ~(<uint64_t>63 << SOURCE_SHIFT)
            n_dense += node >> OFFSET_BITS & 1
            n_pending += ~node >> OFFSET_BITS & 1
        if uses_wide_vectors():
            add_dense_wide(votes, self.n_classes, self.entry_votes, dense, n_dense)
        else:
            add_dense(votes, self.n_classes, self.entry_votes, dense, n_dense)
        while n_pending:  # One entry of every node a round, again so as not to branch.
            n_nodes, n_pending = n_pending, 0
            for i in range(n_nodes):
                node = nodes[i]
                entry = entries[<uint32_t>node]
                votes[(node >> 32) + (entry >> CLASS_SHIFT & (MOST_CLASSES - 1))] += <int8_t>entry
                nodes[n_pending] = node + 1
                n_pending += not (entry & LAST_ENTRY)

    cdef int vote(self, const int32_t* values, const int32_t* rows, int n, float* scores) except -1 nogil:
        self.add_entries(self.descend(values, n))
        if uses_wide_vectors():
            pool_wide(scores, self.n_classes, rows, n, self.votes, self.carry, self.bias, self.nats_per_vote)
        else:
            pool(scores, self.n_classes, rows, n, self.votes, self.carry, self.bias, self.nats_per_vote)
        return 0

    def reached(self, query):
        values = np.repeat(np.asarray(query, np.int32), SLICE)
        self.descend(<int32_t*>address_of(values, np.int32, self.n_features * SLICE), 1)
        levels = [self.levels[i].number for i in range(1, self.n_levels) if self.levels[i].size]
        return sorted([(level, <uint32_t>self.nodes[i]) for i, level in enumerate(levels)])
