"""What an instance base adds to the scores of queries, and the ranking of those scores."""

import numpy as np

cimport cython
from libc.math cimport log1pf, logf
from libc.string cimport memcpy
from mbsp.kernels.knn._neighbors cimport Searcher
from mbsp.kernels.text._names cimport address_of

cdef extern from *:
    """
    /* Compiled more than once; the loader picks by processor. All give the same bits. */
    #if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
    __attribute__((target_clones("avx2", "default")))
    static void mbsp_rank_row(float*, int, int32_t*, int32_t*, float*);
    #endif
    """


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
    cdef object arrays
    cdef double* votes
    cdef const float* bias
    cdef float carry, weight
    cdef double unseen_share

    def __init__(self, memory, float carry, float weight, bias, double unseen_share):
        self.unseen_share = unseen_share
        self.searcher, self.carry, self.weight = memory.searcher(), carry, weight
        self.n_features, self.n_classes = memory.statistics.n_features, memory.n_classes
        self.arrays = np.empty(self.n_classes), bias
        self.votes = <double*>address_of(self.arrays[0], np.float64, self.n_classes)
        self.bias = <float*>address_of(bias, np.float32, self.n_classes)

    cdef int vote(self, const int32_t* values, const int32_t* rows, int n, float* scores) except -1 nogil:
        cdef int query, c
        cdef double total
        cdef float lift
        cdef float* row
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


cdef void rank_rows(
    float* scores, int n_classes, const int32_t* rows, Py_ssize_t n, int32_t* best, int32_t* second,
    float* confidence,
) noexcept nogil:
    """Turn these rows into log probabilities. The results for rows[i] go to place i."""
    cdef Py_ssize_t i
    for i in range(n):
        rank_row(scores + <Py_ssize_t>rows[i] * n_classes, n_classes, best + i, second + i, confidence + i)


def rank(scores, rows):
    cdef Py_ssize_t n = len(rows)
    cdef int n_classes = scores.shape[1]
    if n and not 0 <= rows.min() <= rows.max() < len(scores):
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
