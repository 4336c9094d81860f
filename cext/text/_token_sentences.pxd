from mbsp.kernels.text.token_text cimport Text, Token


cdef const Token* sentence_end(const Text* text, const Token* first) noexcept nogil
cdef const Token* line_as_sentence(const Text* text, const Token* first) noexcept nogil
