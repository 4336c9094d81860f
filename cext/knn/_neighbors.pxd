"""What other kernels see of the k-NN engine. `Memory.searcher()` makes a Searcher; each thread needs one."""

from libc.stdint cimport int32_t


cdef class Searcher:
    cdef object index, arena
    cdef void* workspace

    # Return the class of one query, whose feature f is values[f * stride]. An id that the memory does not
    # know is an unseen value. Unless `votes` is NULL, it gets the votes of all `Memory.n_classes` classes.
    cdef int answer(self, const int32_t* values, Py_ssize_t stride, double* votes) except -1 nogil
