"""Feature weights from a sparse value-by-class table, added up in TiMBL's order for its last bits."""

import numpy as np

from libc.math cimport fabs, log2
from libc.stdint cimport int32_t, int64_t

cdef double EPSILON = 2.220446049250313e-16

cdef struct Table:
    Py_ssize_t n_values, n_labels
    const int32_t* starts
    const int32_t* labels
    int64_t* counts
    int64_t* value_totals
    int64_t* label_totals
    double total
    double* entropy_terms
    double* split_terms


cdef inline double p_log_p(double count, double total) noexcept nogil:
    return count / total * log2(count / total) if count > 0 else 0


cdef void update_terms(Table* table, Py_ssize_t value) noexcept nogil:
    cdef double entropy = 0
    cdef Py_ssize_t i
    for i in range(table.starts[value], table.starts[value + 1]):
        entropy += p_log_p(table.counts[i], table.value_totals[value])
    table.entropy_terms[value] = -entropy * table.value_totals[value] / table.total
    table.split_terms[value] = p_log_p(table.value_totals[value], table.total)


cdef void information(const Table* table, bint floored, double* measures) noexcept nogil:
    cdef double entropy = 0, remaining = 0, split = 0, gain
    cdef Py_ssize_t i
    for i in range(table.n_labels):
        entropy += p_log_p(table.label_totals[i], table.total)
    for i in range(table.n_values):
        remaining += table.entropy_terms[i]
        split += table.split_terms[i]
    gain = fabs(entropy) - fabs(remaining)
    gain = 0 if floored and gain < 0 else gain
    measures[0], measures[1], measures[2] = gain / -split if fabs(split) >= EPSILON else 0, gain, -split


cdef void association(const Table* table, double* measures) noexcept nogil:
    cdef double chi_square = 0, expected
    cdef Py_ssize_t value, label, i, n_values = 0, n_labels = 0
    for value in range(table.n_values):
        n_values += table.value_totals[value] > 0
        i = table.starts[value]
        for label in range(table.n_labels if table.value_totals[value] else 0):
            expected = <double>table.label_totals[label] * table.value_totals[value] / table.total
            if i < table.starts[value + 1] and table.labels[i] == label:
                if table.counts[i]:
                    expected = (expected - table.counts[i]) * (expected - table.counts[i]) / expected
                i += 1
            chi_square += expected
    for label in range(table.n_labels):
        n_labels += table.label_totals[label] > 0
    i = min(n_values, n_labels) - 1
    measures[3], measures[4] = chi_square, chi_square / (table.total * i) if i > 0 else 0


def relevance(const int32_t[::1] starts, const int32_t[::1] labels, counts, bint floored,
              bint with_association, bint leave_one_out):
    cdef int64_t[::1] cells = np.array(counts, dtype=np.int64)
    cdef Py_ssize_t n_values = starts.shape[0] - 1, value, i
    if (n_values < 1 or starts[0] or not starts[n_values] == labels.shape[0] == cells.shape[0] > 0
            or np.diff(starts).min() < 0 or np.min(labels) < 0):
        raise ValueError("the table is empty or inconsistent")
    cdef int64_t[::1] value_totals = np.zeros(n_values, dtype=np.int64)
    cdef int64_t[::1] label_totals = np.zeros(np.max(labels) + 1, dtype=np.int64)
    cdef double[:, ::1] terms = np.zeros((2, n_values))
    result = np.zeros((cells.shape[0] if leave_one_out else 1, 5))
    cdef double[:, ::1] measures = result
    cdef Table table = Table(n_values, label_totals.shape[0], &starts[0], &labels[0], &cells[0],
                             &value_totals[0], &label_totals[0], max(np.sum(cells) - leave_one_out, 1),
                             &terms[0, 0], &terms[1, 0])
    with nogil:
        for value in range(n_values):
            for i in range(starts[value], starts[value + 1]):
                value_totals[value] += cells[i]
                label_totals[labels[i]] += cells[i]
            update_terms(&table, value)
        value = 0
        for i in range(measures.shape[0]):
            while starts[value + 1] <= i:
                value += 1
            adjust(&table, value, i, -leave_one_out)
            information(&table, floored, &measures[i, 0])
            if with_association:
                association(&table, &measures[i, 0])
            adjust(&table, value, i, leave_one_out)
    return result


cdef void adjust(Table* table, Py_ssize_t value, Py_ssize_t cell, int change) noexcept nogil:
    table.counts[cell] += change
    table.value_totals[value] += change
    table.label_totals[table.labels[cell]] += change
    update_terms(table, value)
