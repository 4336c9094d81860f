from mbsp.kernels.text.token_text cimport Text, Token


cdef int item_number_length(const Text* text, const Token* token) noexcept nogil
cdef const Token* past_decoration(const Text* text, const Token* token) noexcept nogil
cdef bint starts_item(const Text* text, const Token* first, const Token* token) noexcept nogil
cdef bint ends_at_line(const Text* text, const Token* first, const Token* token) noexcept nogil
cdef bint ends_within_line(const Text* text, const Token* first, const Token* token) noexcept nogil
