from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Cells, Lookup
from mbsp.kernels.cascade._framing cimport Framer
from mbsp.kernels.cascade._units cimport Units


cdef enum:
    N_PATHS = 3


cdef struct Contest:
    # The two strongest pairs of a group, or -1.
    int32_t first, second


cdef class PairFramer(Framer):
    cdef Units units
    cdef Cells* head  # each instance's unit that the focus may depend on
    cdef Cells* distance
    cdef Cells* side
    cdef Cells* paths[N_PATHS]
    cdef Cells* path_scratch
    cdef Cells* rival
    cdef Cells* rival_guess
    cdef Cells* mate
    cdef Cells* mate_guess
    cdef Cells* opposite
    cdef Cells* opposite_guess
    cdef Cells* unclaimed
    cdef Cells* strength
    cdef Cells* contests
    cdef Cells* leftovers
    cdef Lookup* opposite_tags

    cdef int start_pairs(self) except -1 nogil
    cdef int add_pair(self, Py_ssize_t head, Py_ssize_t focus) except -1 nogil
    cdef int write_path(self, Cells* path, int32_t kinds) except -1 nogil
    cdef const float* strengths(self) except NULL nogil
    cdef const Contest* hold_contests(self, const float* strength) except NULL nogil
    cdef int count_unclaimed(self, const float* strength) except -1 nogil


cdef Py_ssize_t reach_left(Units units, Py_ssize_t centre, int32_t kinds, int count) noexcept nogil
cdef Py_ssize_t reach_right(Units units, Py_ssize_t centre, int32_t kinds, int count) noexcept nogil
