from mbsp.kernels.cascade._block cimport Cells
from mbsp.kernels.cascade._framing cimport Framer
from mbsp.kernels.cascade._viterbi cimport Automaton
from mbsp.kernels.text.buffers cimport Buffer


cdef class SequenceFramer(Framer):
    cdef object steps
    cdef Automaton automaton
    cdef Buffer* trellis
    cdef Cells* style
    cdef Cells* sentence_styles

    cdef Py_ssize_t search_from(self, Py_ssize_t start) except -1 nogil
