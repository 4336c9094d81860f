"""The best path through an automaton, wherever its scores come from."""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t


def decode(
    const float[:, ::1] emissions, const int32_t[::1] labels, const float[:, ::1] transitions,
    const int32_t[::1] bounds, float beam=INFINITY, const int32_t[::1] settled=None,
):
    cdef Py_ssize_t n_states = labels.shape[0], s, t, i, state, first, last, size, low, high
    if transitions.shape[0] != n_states + 1 or transitions.shape[1] != n_states + 1:
        raise ValueError("transitions need a row and a column for each state and for the edge")
    if n_states and not 0 <= np.min(labels) <= np.max(labels) < emissions.shape[1]:
        raise ValueError("a state's label has no emission score")
    lengths = np.diff(bounds)
    if bounds.shape[0] == 0 or bounds[0] != 0 or bounds[bounds.shape[0] - 1] != emissions.shape[0] \
            or lengths.min(initial=0) < 0:
        raise ValueError("bounds must rise from 0 to the number of rows")
    cdef bint any_settled = settled is not None
    if any_settled and (settled.shape[0] != emissions.shape[0] or np.max(settled, initial=-1) >= n_states):
        raise ValueError("each row needs a settled state, or -1")
    # The trellis lists only the cells that are alive: their state, score and previous cell.
    size = lengths.max(initial=0) * n_states + 1
    cdef int32_t[::1] states = np.empty(size, dtype=np.int32)
    cdef Py_ssize_t[::1] previous = np.empty(size, dtype=np.intp)
    cdef double[::1] totals = np.empty(size, dtype=np.float64)
    path_array = np.full(emissions.shape[0], -1, dtype=np.int32)
    cdef int32_t[::1] path = path_array
    cdef const float* row
    cdef double best, total
    cdef Py_ssize_t source
    with nogil:
        for s in range(bounds.shape[0] - 1):
            states[0], totals[0] = n_states, 0
            first, last, size = 0, 1, 1
            for t in range(bounds[s], bounds[s + 1]):
                row, low, high = &emissions[t, 0], 0, n_states
                if any_settled and settled[t] >= 0:
                    low, high = settled[t], settled[t] + 1
                for state in range(low, high):
                    if row[labels[state]] < -beam:
                        continue
                    best, source = -INFINITY, -1
                    for i in range(first, last):
                        total = totals[i] + transitions[states[i], state]
                        if total > best:
                            best, source = total, i
                    if source >= 0:
                        states[size], previous[size], totals[size] = state, source, best + row[labels[state]]
                        size += 1
                first, last = last, size
            best, source = -INFINITY, -1
            for i in range(first, last):
                total = totals[i] + transitions[states[i], n_states]
                if total > best:
                    best, source = total, i
            if source >= 0:
                for t in range(bounds[s + 1] - 1, bounds[s] - 1, -1):
                    path[t] = labels[states[source]]
                    source = previous[source]
    return path_array
