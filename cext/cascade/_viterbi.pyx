"""The best path through an automaton and the sum over all paths, wherever the scores come from."""

import numpy as np

cimport cython
from libc.math cimport INFINITY, exp, log
from libc.stdlib cimport free
from mbsp.kernels.text.buffers cimport reserve

cdef double NEGLIGIBLE = -37  # A term this far below the largest does not change a sum of doubles.


cdef checked_longest(
    const float[:, ::1] emissions, const int32_t[::1] labels, const float[:, ::1] transitions,
    const int32_t[::1] bounds,
):
    """The length of the longest sequence, once the arrays are known to fit together."""
    cdef Py_ssize_t n_states = labels.shape[0]
    if transitions.shape[0] != n_states + 1 or transitions.shape[1] != n_states + 1:
        raise ValueError("transitions need a row and a column for each state and for the edge")
    if n_states and not 0 <= np.min(labels) <= np.max(labels) < emissions.shape[1]:
        raise ValueError("a state's label has no emission score")
    lengths = np.diff(bounds)
    if bounds.shape[0] == 0 or bounds[0] != 0 or bounds[bounds.shape[0] - 1] != emissions.shape[0] \
            or lengths.min(initial=0) < 0:
        raise ValueError("bounds must rise from 0 to the number of rows")
    return int(lengths.max(initial=0))


cdef struct Cell:  # The trellis lists only the cells that are alive.
    double total
    int32_t state, previous


cdef inline Cell best_arrival(
    const Automaton* automaton, const Cell* cells, Py_ssize_t first, Py_ssize_t last, int32_t state
) noexcept nogil:
    cdef Cell best = Cell(-INFINITY, state, -1)
    cdef Py_ssize_t i
    cdef double total
    for i in range(first, last):
        total = cells[i].total + automaton.transitions[cells[i].state * (automaton.n_states + 1) + state]
        best.previous ^= (best.previous ^ i) & -<int>(total > best.total)
        best.total = total if total > best.total else best.total
    return best


cdef int best_path(
    const Automaton* automaton, const float* emissions, Py_ssize_t length, int32_t before, int32_t after,
    Buffer* trellis, int32_t* path,
) except -1 nogil:
    """Write the labels of the rows between two states, which may be the edge, unless no path is allowed."""
    cdef Py_ssize_t first = 0, last = 1, row, i, size, n_states = automaton.n_states
    cdef const int32_t* labels = automaton.labels
    cdef float lowest = -automaton.beam
    cdef Cell* cells
    cdef Cell cell
    trellis.size = 0
    reserve(trellis, 1, sizeof(Cell))
    (<Cell*>trellis.data)[0], trellis.size = Cell(0, before, -1), 1
    for _ in range(length):
        reserve(trellis, n_states + 1, sizeof(Cell))
        cells, size = <Cell*>trellis.data, last
        for i in range(n_states):  # The states within the beam, found without branching.
            cells[size].state = i
            size += not emissions[labels[i]] < lowest
        for i in range(last, size):
            cell = best_arrival(automaton, cells, first, last, cells[i].state)
            cell.total += emissions[labels[cell.state]]
            cells[trellis.size] = cell
            trellis.size += cell.previous >= 0
        first, last, emissions = last, trellis.size, emissions + automaton.n_labels
    cells = <Cell*>trellis.data
    cell = best_arrival(automaton, cells, first, last, after)
    for row in range(length - 1 if cell.previous >= 0 else -1, -1, -1):
        cell = cells[cell.previous]
        path[row] = automaton.labels[cell.state]
    return 0


@cython.boundscheck(False)  # An empty array has an address too.
def decode(
    const float[:, ::1] emissions, const int32_t[::1] labels, const float[:, ::1] transitions,
    const int32_t[::1] bounds, float beam=INFINITY,
):
    checked_longest(emissions, labels, transitions, bounds)
    cdef Automaton automaton = Automaton(labels.shape[0], emissions.shape[1], &labels[0], &transitions[0, 0], beam)
    cdef Buffer trellis = Buffer(NULL, 0, 0)
    cdef Py_ssize_t s
    path_array = np.full(emissions.shape[0], -1, dtype=np.int32)
    cdef int32_t[::1] path = path_array
    try:
        with nogil:
            for s in range(bounds.shape[0] - 1):
                best_path(&automaton, &emissions[bounds[s], 0], bounds[s + 1] - bounds[s], automaton.n_states,
                          automaton.n_states, &trellis, &path[bounds[s]])
    finally:
        free(trellis.data)
    return path_array


@cython.final
cdef class Frontier:
    """The states that are alive after some rows, with the log sum (or best) of the paths to each."""

    cdef const int32_t[::1] labels
    cdef const float[:, ::1] sources  # [state, the state that the sweep was in before]
    cdef int32_t[::1] states
    cdef double[::1] totals
    cdef Py_ssize_t size, edge
    cdef float beam
    cdef bint best

    def __init__(self, labels, sources, float beam, bint best):
        self.labels, self.sources, self.edge = labels, np.ascontiguousarray(sources), len(labels)
        self.states, self.totals = np.empty(self.edge + 1, dtype=np.int32), np.empty(self.edge + 1)
        self.beam, self.best = beam, best

    cdef inline void restart(self) noexcept nogil:
        self.states[0], self.totals[0], self.size = self.edge, 0, 1

    cdef inline double arriving(self, Py_ssize_t state) noexcept nogil:
        cdef const float* steps = &self.sources[state, 0]
        cdef double top = -INFINITY, shares = 1, total
        cdef Py_ssize_t i, leader = -1
        for i in range(self.size):
            total = self.totals[i] + steps[self.states[i]]
            if total > top:
                top, leader = total, i
        if self.best or leader < 0:
            return top
        for i in range(self.size):
            total = self.totals[i] + steps[self.states[i]] - top
            if total > NEGLIGIBLE and i != leader:
                shares += exp(total)
        return top + log(shares) if shares > 1 else top

    cdef inline void advance(self, const float* row, double* arrivals) noexcept nogil:
        """Take in a row. `arrivals` gets each state's score without the row's own."""
        cdef Py_ssize_t state
        for state in range(self.edge):
            arrivals[state] = -INFINITY if row[self.labels[state]] < -self.beam else self.arriving(state)
        self.size = 0
        for state in range(self.edge):
            if arrivals[state] > -INFINITY:
                self.states[self.size] = state
                self.totals[self.size] = arrivals[state] + row[self.labels[state]]
                self.size += 1


def forward(
    const float[:, ::1] emissions, const int32_t[::1] labels, const float[:, ::1] transitions,
    const int32_t[::1] bounds, bint best=False,
):
    checked_longest(emissions, labels, transitions, bounds)
    cdef Frontier ahead = Frontier(labels, np.transpose(transitions), INFINITY, best)
    cdef double[::1] arrivals = np.empty(ahead.edge + 1)
    totals_array = np.empty(bounds.shape[0] - 1)
    cdef double[::1] totals = totals_array
    cdef Py_ssize_t s, t
    with nogil:
        for s in range(totals.shape[0]):
            ahead.restart()
            for t in range(bounds[s], bounds[s + 1]):
                ahead.advance(&emissions[t, 0], &arrivals[0])
            totals[s] = ahead.arriving(ahead.edge)
    return totals_array


def marginals(
    const float[:, ::1] emissions, const int32_t[::1] labels, const float[:, ::1] transitions,
    const int32_t[::1] bounds, float beam=INFINITY,
):
    longest = checked_longest(emissions, labels, transitions, bounds)
    cdef Frontier ahead = Frontier(labels, np.transpose(transitions), beam, False)
    cdef Frontier back = Frontier(labels, transitions, beam, False)
    cdef double[:, ::1] before = np.empty((longest, ahead.edge + 1))
    cdef double[::1] after = np.empty(ahead.edge + 1)
    shares_array = np.zeros((emissions.shape[0], emissions.shape[1]), dtype=np.float32)
    cdef float[:, ::1] shares = shares_array
    cdef Py_ssize_t s, t, i, state
    cdef double whole, share
    with nogil:
        for s in range(bounds.shape[0] - 1):
            ahead.restart()
            for t in range(bounds[s], bounds[s + 1]):
                ahead.advance(&emissions[t, 0], &before[t - bounds[s], 0])
            whole = ahead.arriving(ahead.edge)
            if whole == -INFINITY:
                continue
            back.restart()
            for t in range(bounds[s + 1] - 1, bounds[s] - 1, -1):
                back.advance(&emissions[t, 0], &after[0])
                for i in range(back.size):
                    state = back.states[i]
                    share = before[t - bounds[s], state] + back.totals[i] - whole
                    if share > NEGLIGIBLE:
                        shares[t, labels[state]] += exp(share)
    return shares_array
