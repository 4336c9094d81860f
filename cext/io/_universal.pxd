from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Cells, Lookup, Step


# In the order of UNIVERSAL_TAGS in _universal.pyx, which has "" first.
cdef enum:
    NO_CLASS, ADJ, ADP, ADV, AUX, CCONJ, CONJ, DET, INTJ, NOUN, NUM, PART, PRON, PROPN, PUNCT, SCONJ, SYM, VERB, X


cdef class UniversalTags(Step):
    # Once `run` has been called:
    cdef Cells* classes  # each token's universal tag; its codes are the constants above
    cdef bint tags_are_universal  # whether the model has no tags of its own
    cdef Lookup* given
    cdef Lookup* universal
    cdef Lookup* penn
    cdef Lookup* lemmas
    cdef Lookup* chunk_tags
    cdef Lookup* marked_tags

    cdef int32_t refined(self, Py_ssize_t token, int32_t plain) noexcept nogil
    cdef int32_t chunk_tag(self, Py_ssize_t token) noexcept nogil
