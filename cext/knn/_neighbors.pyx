"""The k-NN engine: checks an instance base, indexes it, and classifies batches without the GIL."""

import numpy as np

cimport cython
from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer
from mbsp.kernels.text.hashing cimport mix
from mbsp.kernels.knn.base cimport (
    BLOCK, DICE, DOT_PRODUCT, EUCLIDEAN, GROUPS, IGTREE, LEVENSHTEIN, MVDM, NUMERIC, OVERLAP, PROFILE, TRIBL,
    Base, Feature, cell, code_offset, compares_classes, epsilon,
)
from mbsp.kernels.text.buffers cimport Buffer, reserve
from mbsp.kernels.knn.classify cimport Answer, Ballot, Rules, classify, credit_votes
from mbsp.kernels.knn.metrics cimport MEMO_SLOTS, Memo, Probe, aim
from mbsp.kernels.knn.search cimport Neighbor, Search, RowRange, descend
from mbsp.kernels.knn.sieve cimport Mesh, has_avx2
from mbsp.kernels.knn.tables cimport fill_intervals, fill_profiles, fill_table
from mbsp.kernels.knn.trees cimport Branch, ClassCount, Node, grow_branches, grow_nodes
from mbsp.kernels.knn.votes cimport Tally
from libc.math cimport NAN
from libc.stdint cimport INT64_MAX, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

NEIGHBOR = np.dtype([("row", np.int32), ("shell", np.int32), ("count", np.int64), ("distance", np.float64),
                     ("vote", np.float64)])
ANSWER = np.dtype([("winner", np.int32), ("depth", np.int32), ("distance", np.float64),
                   ("tied", np.int32), ("at_leaf", np.int32)])


cdef int require(bint condition, str problem) except -1:
    if not condition:
        raise ValueError(problem)
    return 0


cdef void* address(array) except? NULL:
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef void* start = view.buf
    PyBuffer_Release(&view)
    return start


@cython.final
cdef class Arena:
    """Owns the memory that raw pointers refer to."""

    cdef Buffer blocks
    cdef list arrays

    def __cinit__(self):
        self.arrays = []

    def __dealloc__(self):
        cdef Py_ssize_t i
        for i in range(self.blocks.size):
            free((<void**>self.blocks.data)[i])
        free(self.blocks.data)

    cdef void* zeros(self, size_t count, size_t item_size) except NULL:
        reserve(&self.blocks, 1, sizeof(void*))
        cdef void* block = calloc(count * item_size + 64, 1)
        if block == NULL:
            raise MemoryError()
        (<void**>self.blocks.data)[self.blocks.size] = block
        self.blocks.size += 1
        return <void*>((<size_t>block + 63) & ~<size_t>63)  # a cache line

    cdef const void* borrow(self, array, dtype, tuple shape, str name) except? NULL:
        """Point at an array of this shape, converted to this type if it has another."""
        if array is None:
            return NULL
        array = np.asarray(array).astype(dtype, order="C", casting="same_kind", copy=False)
        if not array.flags.aligned:
            array = array.copy()
        require(array.shape == shape, f"{name} have the shape {array.shape}, not {shape}")
        self.arrays.append(array)
        return address(array)

    cdef const int32_t* borrow_offsets(self, array, Py_ssize_t count, Py_ssize_t end, str name) except NULL:
        cdef const int32_t* offsets = <const int32_t*>self.borrow(array, np.int32, (count + 1,), name)
        cdef Py_ssize_t i
        cdef bint rising = offsets != NULL and offsets[0] == 0 and offsets[count] == end
        for i in range(count if rising else 0):
            rising &= offsets[i] <= offsets[i + 1]
        require(rising, f"{name} do not rise from 0 to {end}")
        return offsets

    cdef int make_tally(self, Tally* tally, int32_t n_classes) except -1:
        tally.votes = <double*>self.zeros(n_classes + 1, sizeof(double) + sizeof(int32_t) + 1)
        tally.classes = <int32_t*>(tally.votes + n_classes + 1)
        tally.present = <uint8_t*>(tally.classes + n_classes + 1)
        tally.size = 0
        return 0


@cython.final
cdef class SearchIndex:
    cdef Arena arena
    cdef Base base
    cdef Buffer branches, nodes, node_counts
    cdef Rules rules
    cdef Py_ssize_t n_columns, n_labels
    cdef bint rooted, needs_numbers, needs_texts

    def __cinit__(self, rows, levels, class_counts, int n_columns, int n_labels, int threshold,
                  int algorithm, int tribl_depth):
        cdef Base* base = &self.base
        cdef Tally tally
        cdef int level
        self.arena, self.n_columns = Arena(), n_columns
        base.n_rows, base.n_levels = len(rows.classes), len(levels)
        base.n_classes, self.n_labels = len(class_counts), n_labels
        require(0 < base.n_rows < 2 ** 30 and base.n_levels > 0, "there are no instances or no features")
        require(n_labels >= 0 and threshold > 0 and 0 <= tribl_depth <= base.n_levels, "a size is wrong")
        base.class_counts = <int64_t*>self.arena.borrow(class_counts, np.int64, (base.n_classes,), "classes")
        cdef Feature* features = <Feature*>self.arena.zeros(base.n_levels, sizeof(Feature))
        base.features = features
        for level in range(base.n_levels):
            features[level].threshold = threshold
            self.read_feature(&features[level], levels[level])
        self.read_rows(rows)
        self.rules.algorithm, self.rules.tribl_depth = <object>algorithm, tribl_depth
        self.rules.commonest_class, self.rules.n_columns = np.argmax(class_counts), n_columns
        self.arena.make_tally(&tally, base.n_classes)
        with nogil:
            if algorithm != IGTREE:
                grow_branches(base, &self.branches)
            if algorithm == IGTREE or algorithm == TRIBL:
                grow_nodes(base, base.n_levels if algorithm == IGTREE else tribl_depth - 1,
                           algorithm == IGTREE, &self.nodes, &self.node_counts, &tally)
        self.rules.nodes, self.rules.node_counts = <Node*>self.nodes.data, <ClassCount*>self.node_counts.data

    def __dealloc__(self):
        free(self.branches.data)
        free(self.nodes.data)
        free(self.node_counts.data)

    cdef int read_feature(self, Feature* feature, level) except -1:
        cdef Arena arena = self.arena
        cdef int metric = level.metric_id
        require(0 <= metric <= DOT_PRODUCT and 0 <= level.column < self.n_columns, "a feature is unknown")
        feature.metric, feature.column, feature.size = <object>metric, level.column, len(level.codes)
        require(feature.size <= 1 << 24, "a feature has too many values")
        feature.weight, feature.span = level.weight, level.span
        feature.codes = <uint8_t*>arena.borrow(level.codes, np.uint8, (feature.size,), "codes")
        feature.n_codes = min(int(level.codes.max()) + 1, GROUPS)
        if compares_classes(feature.metric):
            self.read_class_counts(feature, level.table)
        elif metric == LEVENSHTEIN or metric == DICE:
            chars, self.needs_texts = level.texts.chars, True
            feature.chars = <uint32_t*>arena.borrow(chars, np.uint32, (len(chars),), "characters")
            feature.text_starts = arena.borrow_offsets(level.texts.offsets, feature.size, len(chars), "texts")
        elif metric != OVERLAP:
            feature.numbers = <double*>arena.borrow(level.numbers, np.float64, (feature.size,), "numbers")
            require(feature.numbers != NULL, "a numeric feature has no numbers")
            self.needs_numbers, self.rooted = True, self.rooted or metric == EUCLIDEAN
            fill_intervals(feature)
        require(self.base.features[0].metric <= DICE or metric == self.base.features[0].metric,
                "cosine and dot product cannot be mixed with other metrics")
        return 0

    cdef int read_class_counts(self, Feature* feature, table) except -1:
        cdef Arena arena = self.arena
        cdef Py_ssize_t size = len(table.counts), n_labels = self.n_labels
        cdef const int32_t* labels = <int32_t*>arena.borrow(table.labels, np.int32, (size,), "labels")
        cdef int64_t* totals = <int64_t*>arena.zeros(feature.size, sizeof(int64_t))
        cdef int32_t value, i
        cdef bint valid = labels != NULL, own_codes = feature.size <= GROUPS
        feature.counts = <int32_t*>arena.borrow(table.counts, np.int32, (size,), "counts")
        feature.starts = arena.borrow_offsets(table.starts, feature.size, size, "class counts")
        feature.labels, feature.totals = labels, totals
        for value in range(feature.size if valid else 0):
            own_codes &= feature.codes[value] == value
            for i in range(feature.starts[value], feature.starts[value + 1]):
                valid &= 0 <= labels[i] < n_labels and feature.counts[i] > 0
                totals[value] += feature.counts[i]
        require(valid, "a value's class counts are out of range")
        feature.profile_width = PROFILE if n_labels <= PROFILE else 2 * PROFILE
        fill_profiles(feature, <int16_t*>arena.zeros(feature.size, 2 * feature.profile_width),
                      <int16_t*>arena.zeros(2 * GROUPS, 2 * feature.profile_width))
        if own_codes:
            fill_table(feature, <double*>arena.zeros(feature.size * GROUPS, sizeof(double)),
                       <uint16_t*>arena.zeros(feature.size * GROUPS, sizeof(uint16_t)))
        return 0

    cdef int read_rows(self, rows) except -1:
        cdef Base* base = &self.base
        cdef Arena arena = self.arena
        cdef tuple shape = (base.n_rows,)
        base.wide = rows.cells.dtype != np.uint16
        base.cells = arena.borrow(rows.cells, np.int32 if base.wide else np.uint16,
                                  (base.n_rows, base.n_levels), "stored vectors")
        base.classes = <int32_t*>arena.borrow(rows.classes, np.int32, shape, "classes")
        base.counts = <int32_t*>arena.borrow(rows.counts, np.int32, shape, "counts")
        base.exemplar_weights = <double*>arena.borrow(rows.weights, np.float64, shape, "exemplar weights")
        base.heaviest = 1 if rows.weights is None else np.max(rows.weights) + epsilon()
        require(base.counts != NULL, "the counts are missing")
        cdef uint8_t* blocks = <uint8_t*>arena.zeros(base.n_rows + BLOCK, base.n_levels)
        cdef Base local = base[0]  # a copy that writes to `blocks` cannot alias
        cdef const uint8_t* codes
        cdef uint8_t* lanes
        cdef uint32_t value, size
        cdef Py_ssize_t start = 0, row
        cdef int level
        cdef bint valid = True
        with nogil:
            for row in range(local.n_rows):
                valid &= <uint32_t>local.classes[row] < <uint32_t>local.n_classes
            while valid and start < local.n_rows:
                for level in range(local.n_levels):
                    codes, size = local.features[level].codes, local.features[level].size
                    lanes = blocks + code_offset(&local, start, level)
                    for row in range(min(<Py_ssize_t>BLOCK, local.n_rows - start)):
                        value = cell(&local, start + row, level)
                        if value >= size:
                            valid = False
                            break
                        lanes[row] = codes[value]
                start += BLOCK
        require(valid, "a stored value or class is out of range")
        base.blocks = blocks
        return 0


cdef struct Workspace:
    Search search
    Rules rules
    Ballot ballot
    Buffer edit_rows, neighbors
    uint64_t tie_seed

cdef struct Query:  # all but `values` may be NULL, and are indexed by column
    const int32_t* values
    Py_ssize_t stride
    const double* weights
    const double* numbers
    const uint32_t* chars
    const int32_t* text_starts


cdef int load(Workspace* work, const Query* query) except -1 nogil:
    """Point the probes at a query."""
    cdef const Base* base = work.search.base
    cdef const Feature* feature
    cdef Probe* probe
    cdef Py_ssize_t column, longest = 0
    cdef int level
    work.ballot.ties.draw = work.tie_seed
    for level in range(base.n_levels):
        feature, probe = &base.features[level], &work.search.probes[level]
        column = feature.column
        probe.value = query.values[column * query.stride]
        if not 0 <= probe.value < feature.size:
            probe.value = -1
        if work.rules.algorithm == IGTREE:
            continue
        probe.weight = feature.weight if query.weights == NULL else query.weights[column]
        probe.stored = work.ballot.ties.left_out >= 0
        probe.left_out = work.ballot.ties.left_out if query.weights != NULL else -1
        if work.tie_seed:
            work.ballot.ties.draw = mix(work.ballot.ties.draw, probe.value) | 1
        if feature.numbers != NULL and probe.value >= 0:
            probe.number = feature.numbers[probe.value]
        elif feature.numbers != NULL:
            probe.number = NAN if query.numbers == NULL else query.numbers[column]
        elif feature.text_starts != NULL:
            probe.length = 0
            if probe.value >= 0:
                probe.text = feature.chars + feature.text_starts[probe.value]
                probe.length = feature.text_starts[probe.value + 1] - feature.text_starts[probe.value]
            elif query.text_starts != NULL:
                probe.text = query.chars + query.text_starts[column]
                probe.length = query.text_starts[column + 1] - query.text_starts[column]
            longest = max(longest, probe.length + <Py_ssize_t>1)
        aim(feature, probe)
    if longest:
        reserve(&work.edit_rows, 3 * longest, sizeof(int32_t))
        for level in range(base.n_levels):
            work.search.probes[level].edit_rows = <int32_t*>work.edit_rows.data
    return 0


cdef void copy_votes(const Tally* tally, double* votes) noexcept nogil:
    cdef int32_t i
    for i in range(tally.size):
        votes[tally.classes[i]] = tally.votes[tally.classes[i]]


@cython.final
cdef class QueryTable:
    """Queries whose shapes have been checked."""

    cdef Arena arena
    cdef Query first
    cdef Py_ssize_t size, n_columns

    def __cinit__(self, SearchIndex index not None, values, numbers, texts, weights):
        cdef Arena arena = Arena()
        self.arena, self.size, self.n_columns = arena, len(values), index.n_columns
        cdef tuple shape = (self.size, self.n_columns)
        self.first.values, self.first.stride = <int32_t*>arena.borrow(values, np.int32, shape, "queries"), 1
        self.first.weights = <double*>arena.borrow(weights, np.float64, shape, "weights")
        if index.needs_numbers:
            self.first.numbers = <double*>arena.borrow(numbers, np.float64, shape, "numbers")
        if index.needs_texts and texts is not None:
            self.first.chars = <uint32_t*>arena.borrow(
                texts.chars, np.uint32, (len(texts.chars),), "characters")
            self.first.text_starts = arena.borrow_offsets(
                texts.offsets, self.size * self.n_columns, len(texts.chars), "texts")

    cdef Query at(self, Py_ssize_t row) noexcept nogil:
        cdef Query query = self.first
        cdef Py_ssize_t start = row * self.n_columns
        query.values += start
        query.weights += start if query.weights != NULL else 0
        query.numbers += start if query.numbers != NULL else 0
        query.text_starts += start if query.text_starts != NULL else 0
        return query


@cython.no_gc_clear  # the workspace lies in the arena
cdef class Searcher:
    def __cinit__(self, SearchIndex index not None, voting, bint vectorized=True):
        cdef Arena arena = Arena()
        cdef const Base* base = &index.base
        cdef Workspace* work = <Workspace*>arena.zeros(1, sizeof(Workspace))
        cdef Search* search = &work.search
        cdef Rules* rules = &work.rules
        cdef Py_ssize_t level
        self.index, self.arena, self.workspace, work.rules = index, arena, work, index.rules
        (k, rules.decay, rules.alpha, rules.beta, rules.shortcut, rules.shortcut_is_final, search.prune,
         search.max_visits, work.tie_seed) = voting
        rules.k = max(1, min(k, base.n_rows + 1))
        search.base, search.branches, search.rooted = base, <Branch*>index.branches.data, index.rooted
        search.vectorized = vectorized and has_avx2()
        search.approximate = (search.prune < 1 or search.max_visits > 0) and index.n_labels <= 2 * PROFILE
        search.max_visits = search.max_visits if search.max_visits > 0 else INT64_MAX
        search.probes = <Probe*>arena.zeros(base.n_levels, sizeof(Probe))
        search.meshes = <Mesh*>arena.zeros(base.n_levels, sizeof(Mesh))
        search.rest = <double*>arena.zeros(base.n_levels + 1, sizeof(double))
        search.nearest = <double*>arena.zeros(rules.k + 1, sizeof(double))
        for level in range(base.n_levels):
            if MVDM < base.features[level].metric < NUMERIC or base.features[level].chars != NULL:
                search.probes[level].memo = <Memo*>arena.zeros(MEMO_SLOTS, sizeof(Memo))
        arena.make_tally(&work.ballot.votes, base.n_classes)
        arena.make_tally(&work.ballot.retry, base.n_classes)
        arena.make_tally(&work.ballot.shell, base.n_classes)
        work.ballot.ties.class_counts, work.ballot.ties.left_out = base.class_counts, -1

    def __dealloc__(self):
        cdef Workspace* work = <Workspace*>self.workspace
        if work != NULL:
            free(work.search.pending.data)
            free(work.search.found.data)
            free(work.edit_rows.data)
            free(work.neighbors.data)

    cdef int answer(self, const int32_t* values, Py_ssize_t stride, double* votes) except -1 nogil:
        cdef Workspace* work = <Workspace*>self.workspace
        cdef Query query = Query(values, stride, NULL, NULL, NULL, NULL)
        cdef Answer answer
        work.ballot.ties.left_out = -1
        load(work, &query)
        classify(&work.search, &work.rules, &work.ballot, votes != NULL, &answer)
        if votes != NULL:
            memset(votes, 0, work.search.base.n_classes * sizeof(double))
            copy_votes(&work.ballot.votes, votes)
        return answer.winner

    def classify(self, values, numbers=None, texts=None, bint with_votes=False, bint with_neighbors=False,
                 own_classes=None, weights=None):
        cdef Workspace* work = <Workspace*>self.workspace
        cdef QueryTable queries = QueryTable(self.index, values, numbers, texts, weights)
        cdef Py_ssize_t n = queries.size, n_classes = work.search.base.n_classes, row
        cdef const int32_t* own = <int32_t*>queries.arena.borrow(own_classes, np.int32, (n,), "classes")
        answers_array = np.empty(n, dtype=ANSWER)
        votes_array = np.zeros((n if with_votes else 0, n_classes))
        starts_array = np.zeros(n + 1 if with_neighbors else 1, dtype=np.int64)
        cdef Answer* answers = <Answer*>address(answers_array)
        cdef double* votes = <double*>address(votes_array)
        cdef int64_t* starts = <int64_t*>address(starts_array)
        cdef const Buffer* found = &work.search.found
        cdef Query query
        work.neighbors.size = 0
        with nogil:
            for row in range(n):
                work.ballot.ties.left_out = own[row] if own != NULL else -1
                query = queries.at(row)
                load(work, &query)
                classify(&work.search, &work.rules, &work.ballot, with_votes, &answers[row])
                if with_votes:
                    copy_votes(&work.ballot.votes, votes + row * n_classes)
                if with_neighbors:
                    credit_votes(&work.search, &work.rules, &work.ballot)
                    reserve(&work.neighbors, found.size, sizeof(Neighbor))
                    memcpy(<Neighbor*>work.neighbors.data + work.neighbors.size, found.data,
                           found.size * sizeof(Neighbor))
                    work.neighbors.size += found.size
                    starts[row + 1] = work.neighbors.size
        neighbors_array = np.empty(work.neighbors.size, dtype=NEIGHBOR)
        if work.neighbors.size:
            memcpy(address(neighbors_array), work.neighbors.data, work.neighbors.size * sizeof(Neighbor))
        return answers_array, votes_array, starts_array, neighbors_array

    def absorb(self, values, classes_array, counts_array, class_counts_array, repeats_array):
        cdef Workspace* work = <Workspace*>self.workspace
        cdef const Base* base = work.search.base
        cdef QueryTable queries = QueryTable(self.index, values, None, None, None)
        cdef Py_ssize_t n = queries.size, i
        cdef const int32_t* classes = <int32_t*>queries.arena.borrow(classes_array, np.int32, (n,), "classes")
        cdef const int32_t* repeats = <int32_t*>queries.arena.borrow(repeats_array, np.int32, (n,), "repeats")
        cdef int32_t* counts = <int32_t*>address(counts_array)
        cdef int64_t* class_counts = <int64_t*>address(class_counts_array)
        cdef Query query
        cdef Answer answer
        cdef RowRange match
        cdef int32_t row
        require(classes != NULL and repeats != NULL and work.rules.algorithm != IGTREE
                and counts == base.counts and class_counts == base.class_counts
                and counts_array.flags.writeable and class_counts_array.flags.writeable,
                "the counts are not the index's own")
        stored_array = np.zeros(n, dtype=bool)
        cdef uint8_t* stored = <uint8_t*>address(stored_array)
        work.ballot.ties.left_out = -1
        with nogil:
            for i in range(n):
                query = queries.at(i)
                load(work, &query)
                classify(&work.search, &work.rules, &work.ballot, False, &answer)
                if answer.winner == classes[i]:
                    continue
                match = descend(&work.search, RowRange(0, base.n_rows, 0, 0, 0), base.n_levels, 0)
                for row in range(match.low, match.high if match.level == base.n_levels else 0):
                    if base.classes[row] == classes[i]:
                        counts[row] += repeats[i]
                        class_counts[classes[i]] += repeats[i]
                        stored[i] = True
        return stored_array
