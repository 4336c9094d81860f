from libc.stdint cimport uint16_t, uint32_t
from mbsp.kernels.text.buffers cimport Buffer
from mbsp.kernels.text.token_text cimport Text


# A character's kind << 8 | its stand-in.
cdef uint16_t describe(uint32_t code) noexcept nogil

# Sets `text.kind` and `text.plain`, which lie in `scratch`, a Buffer of bytes.
cdef int read_text(const uint32_t* chars, Py_ssize_t length, Buffer* scratch, Text* text) except -1 nogil
