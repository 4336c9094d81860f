from cpython.ref cimport PyObject
from libc.stdint cimport int32_t, uint32_t, uint64_t
from mbsp.kernels.text.buffers cimport Buffer


cdef struct Text:
    const uint32_t* chars
    Py_ssize_t length


cdef struct Names:
    int32_t size
    const uint32_t* chars
    const int32_t* offsets
    const uint64_t* hashes
    uint64_t edition  # changes whenever the list does, other than by growing
    PyObject* lender  # the `Strings` whose arrays these are, or NULL if they are the buffers below
    Buffer own_chars, own_offsets, own_hashes, slots


cdef int32_t intern(Names* names, Text text) except -1 nogil
cdef int32_t intern_hashed(Names* names, Text text, uint64_t key) except -1 nogil
cdef void clear_names(Names* names) noexcept nogil
cdef void free_names(Names* names) noexcept nogil
cdef int borrow_names(Names* names, strings) except -1
cdef const void* address_of(array, dtype, Py_ssize_t size) except NULL
cdef object array_of(const void* data, dtype, Py_ssize_t size)
cdef str text_as_str(Text text)


cdef inline Text name_of(const Names* names, int32_t code) noexcept nogil:
    return Text(names.chars + names.offsets[code], names.offsets[code + 1] - names.offsets[code])
