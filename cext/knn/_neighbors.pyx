"""Answer queries to an indexed base without the GIL, one at a time or in batches."""

import numpy as np

cimport cython
from libc.math cimport NAN
from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset
from mbsp.kernels.knn._decisions cimport Answer, Ballot, Rules, classify, credit_votes
from mbsp.kernels.knn._filter cimport AVX512, TILE, Costs, Vectors, best_vectors
from mbsp.kernels.knn._index cimport Arena, SearchIndex, address, require
from mbsp.kernels.knn._metrics cimport MEMO_SLOTS, Memo, Probe, aim
from mbsp.kernels.knn._repeats cimport SLOTS_PER_REPEAT, Repeat, Repeats, keep, recall
from mbsp.kernels.knn._search cimport NearRow, RowRange, Search, descend
from mbsp.kernels.knn._trees cimport Branch
from mbsp.kernels.knn._votes cimport Tally
from mbsp.kernels.knn.base cimport IGTREE, MVDM, NUMERIC, PROFILE, Base, Feature, hashed
from mbsp.kernels.text.buffers cimport Buffer, reserve
from mbsp.kernels.text.hashing cimport mix

NEAR_ROW = np.dtype([("row", np.int32), ("shell", np.int32), ("count", np.int64), ("distance", np.float64),
                     ("vote", np.float64)])
ANSWER = np.dtype([("winner", np.int32), ("depth", np.int32), ("distance", np.float64),
                   ("tied", np.int32), ("at_leaf", np.int32)])

cdef struct Workspace:
    Search search
    Rules rules
    Ballot ballot
    Repeats repeats
    Buffer edit_rows, neighbors
    uint64_t tie_seed
    bint exact

cdef struct Query:  # all but `values` may be NULL, and are indexed by column
    const int32_t* values
    Py_ssize_t stride
    const double* weights
    const double* numbers
    const uint32_t* chars
    const int32_t* text_starts


cdef void load_values(Workspace* work, const Query* query) noexcept nogil:
    cdef const Base* base = work.search.base
    cdef Probe* probes = work.search.probes
    cdef uint64_t vector_hash = 0
    cdef int32_t value
    cdef int level
    for level in range(base.n_levels):
        value = query.values[base.features[level].column * query.stride]
        probes[level].value = value if <uint32_t>value < <uint32_t>base.features[level].size else -1
        vector_hash = hashed(vector_hash, probes[level].value)
    work.search.vector_hash = vector_hash


cdef int prepare_probes(Workspace* work, const Query* query) except -1 nogil:
    """Give the probes, which have their values, all else that measuring distances takes."""
    cdef const Base* base = work.search.base
    cdef const Feature* feature
    cdef Probe* probe
    cdef Py_ssize_t column, longest = 0
    cdef int level
    work.ballot.ties.draw = work.tie_seed
    for level in range(base.n_levels):
        feature, probe = &base.features[level], &work.search.probes[level]
        column = feature.column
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
    aim(base, work.search.probes, work.exact)
    if longest:
        reserve(&work.edit_rows, 3 * longest, sizeof(int32_t))
        for level in range(base.n_levels):
            work.search.probes[level].edit_rows = <int32_t*>work.edit_rows.data
    return 0


cdef int decide(Workspace* work, const Query* query, bint with_votes, bint may_recall,
                Answer* answer) except -1 nogil:
    """Fill in the answer and leave its votes in the ballot. One that is recalled has no neighbours."""
    may_recall &= work.repeats.size > 0
    load_values(work, query)
    if may_recall and recall(&work.repeats, &work.search, answer, &work.ballot.votes):
        return 0
    if work.rules.algorithm != IGTREE:
        prepare_probes(work, query)
    classify(&work.search, &work.rules, &work.ballot, with_votes or may_recall, answer)
    if may_recall:
        keep(&work.repeats, &work.search, answer, &work.ballot.votes)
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
    def __cinit__(self, SearchIndex index not None, voting, int remembered=0, int vectors=AVX512):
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
        search.vectors = <Vectors>min(vectors, <int>best_vectors())
        work.exact = search.prune == 1 and search.max_visits <= 0
        if base.tiles != NULL and work.exact and search.vectors == AVX512:
            search.scores = <uint8_t*>arena.zeros(base.n_rows + TILE, 1)
            search.candidates = <uint32_t*>arena.zeros(base.n_rows + TILE, sizeof(uint32_t))
        search.approximate = not work.exact and index.n_labels <= 2 * PROFILE
        search.max_visits = search.max_visits if search.max_visits > 0 else INT64_MAX
        search.probes = <Probe*>arena.zeros(base.n_levels, sizeof(Probe))
        search.costs = <Costs*>arena.zeros(base.n_levels, sizeof(Costs))
        search.rest = <double*>arena.zeros(base.n_levels + 1, sizeof(double))
        search.nearest = <double*>arena.zeros(rules.k + 1, sizeof(double))
        for level in range(base.n_levels):
            if MVDM < base.features[level].metric < NUMERIC or base.features[level].chars != NULL:
                search.probes[level].memo = <Memo*>arena.zeros(MEMO_SLOTS, sizeof(Memo))
        # IGTree is quicker than recalling, and unseen numbers and texts differ though their ids do not.
        if remembered > 0 and rules.algorithm != IGTREE and not index.needs_numbers and not index.needs_texts:
            work.repeats.size = remembered
            work.repeats.ring = <Repeat*>arena.zeros(remembered, sizeof(Repeat))
            work.repeats.values = <int32_t*>arena.zeros(remembered, base.n_levels * sizeof(int32_t))
            work.repeats.slots = <int32_t*>arena.zeros(remembered, SLOTS_PER_REPEAT * sizeof(int32_t))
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
        decide(work, &query, votes != NULL, True, &answer)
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
        cdef bint may_recall = not with_neighbors and own == NULL and weights is None
        work.neighbors.size = 0
        with nogil:
            for row in range(n):
                work.ballot.ties.left_out = own[row] if own != NULL else -1
                query = queries.at(row)
                decide(work, &query, with_votes, may_recall, &answers[row])
                if with_votes:
                    copy_votes(&work.ballot.votes, votes + row * n_classes)
                if with_neighbors:
                    credit_votes(&work.search, &work.rules, &work.ballot)
                    reserve(&work.neighbors, found.size, sizeof(NearRow))
                    memcpy(<NearRow*>work.neighbors.data + work.neighbors.size, found.data,
                           found.size * sizeof(NearRow))
                    work.neighbors.size += found.size
                    starts[row + 1] = work.neighbors.size
        neighbors_array = np.empty(work.neighbors.size, dtype=NEAR_ROW)
        if work.neighbors.size:
            memcpy(address(neighbors_array), work.neighbors.data, work.neighbors.size * sizeof(NearRow))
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
                decide(work, &query, False, False, &answer)
                if answer.winner == classes[i]:
                    continue
                match = descend(&work.search, RowRange(0, base.n_rows, 0, 0, 0), base.n_levels, 0)
                for row in range(match.low, match.high if match.level == base.n_levels else 0):
                    if base.classes[row] == classes[i]:
                        counts[row] += repeats[i]
                        class_counts[classes[i]] += repeats[i]
                        stored[i] = True
        return stored_array
