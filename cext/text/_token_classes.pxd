from libc.stdint cimport uint8_t, uint32_t


# Each character's kind and stand-in, as token_text.pxd lists them.
cdef void classify(const uint32_t* chars, Py_ssize_t length, uint8_t* kinds, uint8_t* plain) noexcept nogil
