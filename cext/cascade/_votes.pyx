"""What an instance base adds to the scores of queries, and the ranking of those scores."""

import numpy as np

cimport cython
from libc.math cimport log1pf, logf
from libc.string cimport memcpy
from mbsp.kernels.cascade.wide cimport find_leaders_wide, has_avx512, normalize_wide, weigh_rivals_wide
from mbsp.kernels.knn._neighbors cimport Searcher
from mbsp.kernels.text._names cimport address_of

cdef extern from *:
    """
    /* Compiled more than once; the loader picks by processor. All give the same bits. */
    #if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
    #define CLONED __attribute__((target_clones("avx2", "default")))
    CLONED static void mbsp_find_leaders(const float*, int, const int32_t*, int, int32_t*);
    CLONED static void mbsp_weigh_rivals(float*, int, const int32_t*, int, const int32_t*, int32_t*, int32_t*);
    CLONED static void mbsp_shift(float*, int, const int32_t*, int, const float*);
    #endif
    """

cdef bint wide = has_avx512()


cdef bint uses_wide_vectors() noexcept nogil:
    return wide


def allow_wide_vectors(bint allowed):
    global wide
    wide = allowed and has_avx512()


cdef class Voter:
    cdef int vote(self, const int32_t* values, const int32_t* rows, int n, float* scores) except -1 nogil:
        return 0

    def add_votes(self, values, scores):
        cdef Py_ssize_t n = len(scores), start = 0, size, feature
        values, gathered = np.ascontiguousarray(values), np.empty(self.n_features * SLICE, np.int32)
        cdef const int32_t* source = <int32_t*>address_of(values, np.int32, self.n_features * n)
        cdef int32_t* queries = <int32_t*>address_of(gathered, np.int32, self.n_features * SLICE)
        cdef float* out = <float*>address_of(scores, np.float32, n * self.n_classes)
        cdef int32_t rows[SLICE]
        for size in range(SLICE):
            rows[size] = size
        with nogil:
            while start < n:
                size = min(<Py_ssize_t>SLICE, n - start)
                for feature in range(self.n_features):
                    memcpy(queries + feature * SLICE, source + feature * n + start, size * sizeof(int32_t))
                self.vote(queries, rows, size, out + start * self.n_classes)
                start += SLICE


@cython.final
cdef class NeighborVoter(Voter):
    cdef Searcher searcher
    cdef object memory, arrays
    cdef double* votes
    cdef const float* bias
    cdef float carry, weight
    cdef double unseen_share

    def __init__(self, memory, float carry, float weight, bias, double unseen_share):
        self.memory, self.carry, self.weight, self.unseen_share = memory, carry, weight, unseen_share
        self.n_features, self.n_classes = memory.statistics.n_features, memory.n_classes
        self.arrays = np.empty(self.n_classes), bias
        self.votes = <double*>address_of(self.arrays[0], np.float64, self.n_classes)
        self.bias = <float*>address_of(bias, np.float32, self.n_classes)

    cdef int vote(self, const int32_t* values, const int32_t* rows, int n, float* scores) except -1 nogil:
        cdef int query, c
        cdef double total
        cdef float lift
        cdef float* row
        if self.searcher is None:  # Made only now, because a short text may never come here.
            with gil:
                # The doubtful instances that reach a later pass seldom recur, so it remembers few answers.
                self.searcher = self.memory.searcher(256) if self.carry else self.memory.searcher()
        for query in range(n):
            self.searcher.answer(values + query, SLICE, self.votes)
            row, total = scores + <Py_ssize_t>rows[query] * self.n_classes, 0
            for c in range(self.n_classes):
                total += self.votes[c]
            for c in range(self.n_classes):
                lift = log1pf(<float>(self.votes[c] / (self.unseen_share * total))) if self.votes[c] else 0
                row[c] = self.carry * row[c] + self.weight * lift + self.bias[c]
        return 0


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


cdef void find_leaders "mbsp_find_leaders"(
    const float* scores, int n_classes, const int32_t* rows, int n, int32_t* keys
) noexcept nogil:
    cdef int32_t first, i, c
    cdef const float* row
    for i in range(n):
        row, first = scores + <Py_ssize_t>rows[i] * n_classes, -0x7FFFFFFF
        for c in range(n_classes):
            first = max(first, ranked(row[c], c))
        keys[i] = first


cdef void weigh_rivals "mbsp_weigh_rivals"(
    float* scores, int n_classes, const int32_t* rows, int n, const int32_t* best, int32_t* keys, int32_t* totals
) noexcept nogil:
    """Find each row's runner-up, and sum the odds of all but the best. The scores become gaps to the best."""
    cdef int32_t runner, total, i, c
    cdef float top, gap, lowest = FLOOR
    cdef float* row
    for i in range(n):
        row, runner, total = scores + <Py_ssize_t>rows[i] * n_classes, -0x7FFFFFFF, 0
        top = row[best[i]]
        for c in range(n_classes):
            gap = row[c] - top
            row[c] = gap if gap > lowest else lowest
        row[best[i]] = lowest
        for c in range(n_classes):
            runner = max(runner, ranked(row[c], c))
            total += power(row[c])
        keys[i], totals[i], row[best[i]] = runner, total, 0


cdef void shift "mbsp_shift"(
    float* scores, int n_classes, const int32_t* rows, int n, const float* shifts
) noexcept nogil:
    cdef int i, c
    cdef float amount
    cdef float* row
    for i in range(n):
        row, amount = scores + <Py_ssize_t>rows[i] * n_classes, shifts[i]
        for c in range(n_classes):
            row[c] += amount


cdef inline int32_t label_of(int32_t key, int n_classes) noexcept nogil:
    return min(~key & (MOST_CLASSES - 1), n_classes - 1)


cdef void rank_slice(
    float* scores, int n_classes, const int32_t* rows, int n, int32_t* best, int32_t* second, float* confidence
) noexcept nogil:
    """Each step is taken for all the rows, so that no row waits for its own last result."""
    cdef int32_t totals[SLICE]
    cdef float shifts[SLICE]
    cdef bint is_wide = wide
    cdef int i
    if is_wide:
        find_leaders_wide(scores, n_classes, rows, n, best)
    else:
        find_leaders(scores, n_classes, rows, n, best)
    for i in range(n):
        best[i] = label_of(best[i], n_classes)
    if is_wide:
        weigh_rivals_wide(scores, n_classes, rows, n, best, FLOOR, second, totals)
    else:
        weigh_rivals(scores, n_classes, rows, n, best, second, totals)
    for i in range(n):
        # A label e^8 times less likely than the best is no rival.
        second[i] = label_of(second[i], n_classes) if second[i] > -8 * 256 * MOST_CLASSES else best[i]
        confidence[i] = <float>(1 << 18) / (<float>(1 << 18) + <float>max(totals[i], 0))
    for i in range(n):
        shifts[i] = logf(confidence[i])
    if is_wide:
        normalize_wide(scores, n_classes, rows, n, best, FLOOR, shifts)
    else:
        shift(scores, n_classes, rows, n, shifts)


cdef void rank_rows(
    float* scores, int n_classes, const int32_t* rows, Py_ssize_t n, int32_t* best, int32_t* second,
    float* confidence,
) noexcept nogil:
    """Turn these rows into log probabilities. The results for rows[i] go to place i."""
    cdef Py_ssize_t i = 0
    while i < n:
        rank_slice(scores, n_classes, rows + i, min(n - i, SLICE), best + i, second + i, confidence + i)
        i += SLICE


def rank(scores, rows):
    cdef Py_ssize_t n = len(rows)
    cdef int n_classes = scores.shape[1]
    if n and not 0 < n_classes <= MOST_CLASSES or n and not 0 <= rows.min() <= rows.max() < len(scores):
        raise ValueError("a row to rank does not exist")
    results = np.empty(n, np.int32), np.empty(n, np.int32), np.empty(n, np.float32)
    cdef float* matrix = <float*>address_of(scores, np.float32, scores.size)
    cdef const int32_t* chosen = <int32_t*>address_of(rows, np.int32, n)
    cdef int32_t* best = <int32_t*>address_of(results[0], np.int32, n)
    cdef int32_t* second = <int32_t*>address_of(results[1], np.int32, n)
    cdef float* confidence = <float*>address_of(results[2], np.float32, n)
    with nogil:
        rank_rows(matrix, n_classes, chosen, n, best, second, confidence)
    return results
