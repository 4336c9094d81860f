"""The inner loops of training back-off tries."""

import numpy as np

from libc.stdint cimport int32_t, uint64_t
from mbsp.kernels.text.hashing cimport child_key


def child_keys(const uint64_t[::1] parents, int level, const int32_t[::1] values):
    keys_array = np.empty(parents.shape[0], dtype=np.uint64)
    cdef uint64_t[::1] keys = keys_array
    cdef Py_ssize_t i
    for i in range(min(parents.shape[0], values.shape[0])):
        keys[i] = child_key(parents[i], level, values[i])
    return keys_array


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
