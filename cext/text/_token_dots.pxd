from mbsp.kernels.text.token_text cimport Text


cdef bint dot_joins(const Text* text, int start, int dot) noexcept nogil
cdef bint owns_dot(const Text* text, int start, int dot) noexcept nogil
