from mbsp.kernels.cascade._block cimport Block, Cells


cdef int write_styles(Block block, const Cells* tokens, Cells* by_sentence, Cells* styles) except -1 nogil
cdef int write_runs(Block block, Cells* firsts, Cells* lasts) except -1 nogil
cdef int write_places(Block block, const Cells* tokens, const Cells* firsts, const Cells* lasts,
                      Cells* places) except -1 nogil
