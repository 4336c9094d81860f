from libc.stdint cimport uint32_t, uint64_t


cdef inline uint64_t mix(uint64_t state, uint64_t value) noexcept nogil:
    state = (state ^ value) * 0x9E3779B97F4A7C15ULL
    return state ^ (state >> 32)


cdef inline uint64_t hash_chars(const uint32_t* chars, Py_ssize_t length) noexcept nogil:
    cdef uint64_t state = 0x243F6A8885A308D3ULL
    cdef Py_ssize_t i
    for i in range(length):
        state = mix(state, chars[i])
    return mix(state, length)


# A table is an array of slots, probed linearly. A slot holds a key's low half above its value; 0 is free.
cdef inline uint64_t fingerprint(uint64_t key) noexcept nogil:
    return (key | 1) & 0xFFFFFFFFULL


cdef inline Py_ssize_t home_slot(uint64_t key, uint64_t n_slots) noexcept nogil:
    return ((key >> 32) * n_slots) >> 32


cdef inline uint64_t probe(const uint64_t* slots, uint64_t n_slots, uint64_t key) noexcept nogil:
    """Return the key's slot, or 0. The last slot of every table is free, which ends the scan."""
    slots += home_slot(key, n_slots)
    while slots[0] and slots[0] >> 32 != fingerprint(key):
        slots += 1
    return slots[0]
