from libc.stdint cimport int32_t
from mbsp.kernels.facts._outline cimport Outline


cdef void expect_links(Outline outline) noexcept nogil
cdef void amend_link(Outline outline, int32_t verb) noexcept nogil
cdef int clause_kind(Outline outline, int32_t verb, int32_t governor) noexcept nogil
cdef bint takes_clause(Outline outline, int32_t governor, int32_t verb) noexcept nogil
cdef int governor_kind(Outline outline, int32_t governor) noexcept nogil
