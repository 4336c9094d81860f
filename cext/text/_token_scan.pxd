from mbsp.kernels.text.token_text cimport Text, Token


cdef int scan_tokens(const Text* text, Token* tokens, bint at_spaces_only) noexcept nogil
