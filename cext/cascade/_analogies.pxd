from libc.stdint cimport int32_t, uint64_t
from mbsp.kernels.text._names cimport Names, Text
from mbsp.kernels.text.buffers cimport Buffer
from mbsp.kernels.text.hashing cimport PerfectHash


cpdef enum:
    LONGEST_ENDING = 7
    MOST_ANSWERS = 8  # of one ending


cdef struct Proposal:
    int32_t answer
    float share


cdef class Proposer:
    cdef PerfectHash words, endings
    cdef const int32_t* firsts
    cdef const int32_t* totals
    cdef const int32_t* answers
    cdef const int32_t* counts
    cdef float smoothing
    cdef Proposal proposals[(LONGEST_ENDING + 1) * MOST_ANSWERS]

    cdef int32_t listed(self, uint64_t context, Text word) noexcept nogil
    cdef int propose(self, uint64_t context, Text word) noexcept nogil
    cdef int32_t answer(self, uint64_t context, Text word) noexcept nogil


cdef class LemmaRanker:
    cdef Proposer proposer
    cdef PerfectHash lemmas, verbatim
    cdef const int32_t* cuts
    cdef Names* pieces
    cdef Py_ssize_t longest_piece
    cdef Buffer* spelled

    cdef Text edited(self, Text word, Text lowered, int32_t rule) noexcept nogil
    cdef int32_t likeliest_rule(self, Text lowered, uint64_t tag) noexcept nogil
    cdef int32_t lemma(self, Text form, Text lowered, uint64_t tag, bint cased, Names* names) except -1 nogil
