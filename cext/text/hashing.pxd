from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t


cdef inline uint64_t mix(uint64_t state, uint64_t value) noexcept nogil:
    state = (state ^ value) * 0x9E3779B97F4A7C15ULL
    return state ^ (state >> 32)


cdef inline uint64_t hash_chars(const uint32_t* chars, Py_ssize_t length) noexcept nogil:
    cdef uint64_t state = 0x243F6A8885A308D3ULL
    cdef Py_ssize_t i
    for i in range(length):
        state = mix(state, chars[i])
    return mix(state, length)


# A perfect hash table: a key's bucket has a pilot, chosen so that no two keys share a slot.
# A slot holds the key's fingerprint above its value. A look-up thus never branches.
cdef inline uint64_t fingerprint(uint64_t key) noexcept nogil:
    return (key | 1) & 0xFFFFFFFFULL


cdef inline Py_ssize_t scaled(uint64_t key, uint64_t size) noexcept nogil:
    return ((key >> 32) * size) >> 32


cdef inline Py_ssize_t slot_of(uint64_t key, uint16_t pilot, uint64_t n_slots) noexcept nogil:
    return scaled((key + pilot * 0xD6E8FEB86659FD93ULL ^ key << 32) * 0x9E3779B97F4A7C15ULL, n_slots)


cdef struct PerfectHash:
    const uint16_t* pilots
    const uint64_t* slots
    uint64_t n_pilots, n_slots


cdef inline const uint64_t* place_of(const PerfectHash* table, uint64_t key) noexcept nogil:
    return &table.slots[slot_of(key, table.pilots[scaled(key, table.n_pilots)], table.n_slots)]


cdef inline int32_t value_of(const PerfectHash* table, uint64_t key, int32_t missing) noexcept nogil:
    cdef uint64_t slot = place_of(table, key)[0]
    return missing ^ ((missing ^ <int32_t>slot) & -<int32_t>(slot >> 32 == fingerprint(key)))


cdef inline uint64_t chain(uint64_t key, uint64_t more) noexcept nogil:
    """The key of a longer sequence. Order matters, and small numbers are spread over all bits."""
    key = (key * 0x9E3779B97F4A7C15ULL + more + 1) * 0xD6E8FEB86659FD93ULL
    return key ^ key >> 32


cdef inline uint64_t child_key(uint64_t parent, uint64_t level, int32_t value) noexcept nogil:
    """The key of a node in a back-off trie."""
    return mix(parent, (level + 1) << 32 | <uint32_t>value)


cdef extern from *:
    """
    #if defined(__GNUC__)
    #define mbsp_fetch_ahead(address) __builtin_prefetch(address)
    #else
    #define mbsp_fetch_ahead(address)
    #endif
    """
    void fetch_ahead "mbsp_fetch_ahead"(const void*) noexcept nogil
