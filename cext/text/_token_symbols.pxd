from libc.stdint cimport uint8_t
from mbsp.kernels.text.token_text cimport Text


cdef int address_end(const Text* text, int at) noexcept nogil
cdef int picture_end(const Text* text, int start) noexcept nogil
cdef int prefix_length(const Text* text, int at) noexcept nogil
cdef int symbol_end(const Text* text, int start, uint8_t* kind) noexcept nogil
