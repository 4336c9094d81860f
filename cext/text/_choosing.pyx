"""The cheapest edits that save enough, by dynamic programming."""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint8_t


def cheapest(starts, ends, savings, costs, bounds, wanted):
    cdef const int32_t[::1] saving = savings, bound = bounds, want = wanted
    cdef const double[::1] cost = costs
    cdef const int32_t[::1] earlier = np.searchsorted(ends, starts, side="right").astype(np.int32)
    if not len(starts) == len(ends) == len(savings) == len(costs) == bounds[len(wanted)] or bounds[0] != 0:
        raise ValueError("the edits and their bounds differ in length")
    if (np.diff(bounds) < 0).any() or (wanted < 0).any() or (savings < 1).any():
        raise ValueError("bounds must rise, and savings be positive")
    chosen = np.zeros(len(starts), np.uint8)
    cdef uint8_t[::1] is_chosen = chosen
    # least[i * width + s] is the least cost of saving at least s with a passage's first i edits.
    cdef double[::1] least = np.empty(((np.diff(bounds).astype(np.int64) + 1) * (wanted + 1)).max(initial=1))
    cdef Py_ssize_t passage, first, width, row, before, amount, edit
    with nogil:
        for passage in range(want.shape[0]):
            first, width = bound[passage], want[passage] + 1
            for amount in range(width):
                least[amount] = INFINITY if amount else 0
            for edit in range(first, bound[passage + 1]):
                row, before = edit - first, min(max(earlier[edit] - first, 0), edit - first)
                for amount in range(width):
                    least[(row + 1) * width + amount] = min(
                        least[row * width + amount], least[before * width + max(amount - saving[edit], 0)] + cost[edit]
                    )
            row, amount = bound[passage + 1] - first, width - 1
            while amount > 0 and least[row * width + amount] == INFINITY:
                amount -= 1
            while row > 0 and amount > 0:
                if least[row * width + amount] == least[(row - 1) * width + amount]:
                    row -= 1
                else:
                    edit = first + row - 1
                    is_chosen[edit] = True
                    row, amount = min(max(earlier[edit] - first, 0), row - 1), amount - saving[edit]
    return chosen.view(np.bool_)
