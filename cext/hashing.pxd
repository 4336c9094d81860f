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
