from libc.stdint cimport int32_t, uint32_t, uint64_t
from mbsp.kernels.cascade._block cimport Cells, Step
from mbsp.kernels.text._forms cimport Forms
from mbsp.kernels.text._names cimport Names
from mbsp.kernels.text._splitter cimport Split, Splitter
from mbsp.kernels.text.buffers cimport Buffer


cdef class WordReader(Step):
    cdef Splitter splitter
    cdef Split split
    cdef Cells* multiword
    cdef Cells* joined

    cdef int read(self, const uint32_t* chars, Py_ssize_t length, bint tokenized) except -1 nogil
    cdef int spell_out(self, const uint32_t* chars) except -1 nogil


cdef class FormWriter(Step):
    cdef Forms forms
    cdef const Names* words  # those that `form_of` is about
    cdef uint64_t edition
    cdef Cells* form_of
    cdef Buffer* spelled

    cdef int32_t form_code(self, int32_t word) except -1 nogil
    cdef bint closes(self, Py_ssize_t quote, Py_ssize_t earlier_quotes) noexcept nogil


cdef void forget_if_full(Names* names) noexcept nogil
