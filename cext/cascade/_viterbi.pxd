from libc.stdint cimport int32_t
from mbsp.kernels.text.buffers cimport Buffer


cdef struct Automaton:
    Py_ssize_t n_states, n_labels
    const int32_t* labels  # each state's
    const float* transitions  # [previous, next], with the sequence's edge last
    float beam


cdef int best_path(
    const Automaton* automaton, const float* emissions, Py_ssize_t length, int32_t before, int32_t after,
    Buffer* trellis, int32_t* path,
) except -1 nogil
