"""Frozen tables from 64-bit hashes to 32-bit values."""

import numpy as np

from hashing cimport fingerprint, home_slot, mix, probe
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t


def build(const uint64_t[::1] keys, const uint32_t[::1] values, uint64_t n_homes):
    if values.shape[0] != keys.shape[0] or n_homes == 0:
        raise ValueError("a table needs one value a key, and a slot")
    slots_array = np.zeros(n_homes + keys.shape[0] + 1, dtype=np.uint64)
    cdef uint64_t[::1] slots = slots_array
    cdef Py_ssize_t i, slot, used = n_homes
    with nogil:
        for i in range(keys.shape[0]):
            slot = home_slot(keys[i], n_homes)
            while slots[slot]:
                slot += 1
            slots[slot] = fingerprint(keys[i]) << 32 | values[i]
            used = max(used, slot + 1)
    return slots_array[:used + 1].copy()


def find(const uint64_t[::1] slots, uint64_t n_homes, const uint64_t[::1] keys, int32_t missing):
    found_array = np.empty(keys.shape[0], dtype=np.int32)
    cdef int32_t[::1] found = found_array
    cdef Py_ssize_t i
    cdef uint64_t slot
    with nogil:
        for i in range(keys.shape[0]):
            slot = probe(&slots[0], n_homes, keys[i])
            found[i] = <int32_t>slot if slot else missing
    return found_array


def number_pairs(const int32_t[::1] left, const int32_t[::1] right):
    cdef Py_ssize_t n = left.shape[0], i, slot, mask = 1023, count = 0, old
    if right.shape[0] != n:
        raise ValueError("the two columns differ in length")
    numbers_array, firsts_array = np.empty(n, dtype=np.int32), np.empty(n, dtype=np.int32)
    cdef int32_t[::1] numbers = numbers_array, firsts = firsts_array
    cdef int64_t[::1] pairs = np.empty(n, dtype=np.int64)
    cdef int32_t[::1] slots = np.zeros(mask + 1, dtype=np.int32)  # number + 1, or 0 when free
    cdef int64_t pair
    with nogil:
        for i in range(n):
            if left[i] < 0:
                numbers[i] = -1
                continue
            pair = <int64_t>left[i] << 32 | <uint32_t>right[i]
            slot = mix(0, pair) & mask
            while slots[slot] and pairs[slots[slot] - 1] != pair:
                slot = (slot + 1) & mask
            if slots[slot]:
                numbers[i] = slots[slot] - 1
                continue
            numbers[i], firsts[count], pairs[count] = count, i, pair
            count += 1
            slots[slot] = count
            if 2 * count > mask:  # The table starts small, to stay in the cache when pairs are few.
                mask = 4 * mask + 3
                with gil:
                    slots = np.zeros(mask + 1, dtype=np.int32)
                for old in range(count):
                    slot = mix(0, pairs[old]) & mask
                    while slots[slot]:
                        slot = (slot + 1) & mask
                    slots[slot] = old + 1
    return numbers_array, firsts_array[:count].copy()
