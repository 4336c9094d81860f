"""Frozen tables from 64-bit hashes to 32-bit values."""

import numpy as np

from mbsp.kernels.text.hashing cimport fingerprint, mix, scaled, slot_of
from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t


def build(const uint64_t[::1] keys, const uint32_t[::1] values, Py_ssize_t n_slots):
    cdef Py_ssize_t n = keys.shape[0], n_buckets = n // 3 + 1, i, j, bucket, first, slot, pilot = 0
    if values.shape[0] != n or n_slots <= n:
        raise ValueError("a table needs one value a key, and a slot to spare")
    slots_array, pilots_array = np.zeros(n_slots, dtype=np.uint64), np.zeros(n_buckets, dtype=np.uint16)
    cdef uint64_t[::1] slots = slots_array
    cdef uint16_t[::1] pilots = pilots_array
    cdef int64_t[::1] starts = np.zeros(n_buckets + 1, dtype=np.int64)
    for i in range(n):  # Sorted keys keep each bucket together.
        starts[scaled(keys[i], n_buckets) + 1] += 1
    cdef int64_t[::1] largest_first = np.argsort(-np.asarray(starts[1:]), kind="stable")
    starts = np.cumsum(starts)
    with nogil:
        for j in range(n_buckets):
            bucket = largest_first[j]
            first = i = starts[bucket]
            pilot = 0
            while i < starts[bucket + 1] and pilot <= 0xFFFF:
                slot = slot_of(keys[i], pilot, n_slots)
                if slots[slot] == 0:
                    slots[slot] = fingerprint(keys[i]) << 32 | values[i]
                    i += 1
                    continue
                while i > first:
                    i -= 1
                    slots[slot_of(keys[i], pilot, n_slots)] = 0
                pilot += 1
            if pilot > 0xFFFF:
                break
            pilots[bucket] = pilot
    return None if pilot > 0xFFFF else (pilots_array, slots_array)


def find(const uint16_t[::1] pilots, const uint64_t[::1] slots, const uint64_t[::1] keys, int32_t missing):
    found_array = np.empty(keys.shape[0], dtype=np.int32)
    cdef int32_t[::1] found = found_array
    cdef Py_ssize_t i
    cdef uint64_t slot
    with nogil:
        for i in range(keys.shape[0]):
            slot = slots[slot_of(keys[i], pilots[scaled(keys[i], pilots.shape[0])], slots.shape[0])]
            found[i] = missing ^ ((missing ^ <int32_t>slot) & -<int32_t>(slot >> 32 == fingerprint(keys[i])))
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


def largest_of(const uint32_t[::1] words, uint32_t even_mask, uint32_t odd_mask):
    cdef uint32_t largest = words[words.shape[0] - 1] & even_mask if words.shape[0] % 2 else 0
    cdef Py_ssize_t i
    with nogil:
        for i in range(words.shape[0] // 2):
            largest = max(largest, max(words[2 * i] & even_mask, words[2 * i + 1] & odd_mask))
    return largest
