"""Tokens as they were typed."""

from mbsp.kernels.cascade._block cimport Tokens, text_at
from mbsp.kernels.text._names cimport Text


cdef inline Text typed_word(const Tokens* tokens, Py_ssize_t token) noexcept nogil:
    """A word that goes on after a line end is made whole."""
    cdef Text word = text_at(&tokens.word, token)
    cdef Py_ssize_t i
    for i in range(2, word.length):
        if word.chars[i] < 32:
            return text_at(&tokens.form, token)
    return word


cdef inline bint is_spaced(const Tokens* tokens, Py_ssize_t token) noexcept nogil:
    """Whether there was any white space between a token and the one before it."""
    return not tokens.start.present or tokens.start.values[token] != tokens.end.values[token - 1]
