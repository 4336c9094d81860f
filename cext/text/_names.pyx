"""Lists of strings for kernels: borrowed from a `Strings`, or growing as new ones are met."""

import numpy as np

from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdlib cimport free
from libc.string cimport memcpy, memset
from mbsp.kernels.text.buffers cimport reserve
from mbsp.kernels.text.hashing cimport hash_chars


cdef int32_t intern(Names* names, Text text) except -1 nogil:
    """The code of a string, which is added if it is new."""
    return intern_hashed(names, text, hash_chars(text.chars, text.length))


cdef int32_t intern_hashed(Names* names, Text text, uint64_t key) except -1 nogil:
    if 2 * names.size >= names.slots.size:
        make_room(names)
    cdef uint64_t* slots = <uint64_t*>names.slots.data  # a hash's top half above code + 1, or 0 when free
    cdef Py_ssize_t mask = names.slots.size - 1, slot = key & mask
    while slots[slot]:
        if slots[slot] >> 32 == key >> 32 and is_same(name_of(names, <int32_t>slots[slot] - 1), text):
            return <int32_t>slots[slot] - 1
        slot = (slot + 1) & mask
    append(names, text, key)
    slots[slot] = key >> 32 << 32 | <uint32_t>names.size
    return names.size - 1


cdef inline bint is_same(Text one, Text other) noexcept nogil:
    cdef Py_ssize_t i
    if one.length != other.length:
        return False
    for i in range(one.length):
        if one.chars[i] != other.chars[i]:
            return False
    return True


cdef int make_room(Names* names) except -1 nogil:
    cdef Py_ssize_t size = max(256, 2 * names.slots.size), slot
    cdef int32_t code
    names.slots.size = 0
    reserve(&names.slots, size, sizeof(uint64_t))
    names.slots.size = size
    cdef uint64_t* slots = <uint64_t*>memset(names.slots.data, 0, size * sizeof(uint64_t))
    for code in range(names.size):
        slot = names.hashes[code] & (size - 1)
        while slots[slot]:
            slot = (slot + 1) & (size - 1)
        slots[slot] = names.hashes[code] >> 32 << 32 | <uint32_t>(code + 1)
    return 0


cdef int append(Names* names, Text text, uint64_t key) except -1 nogil:
    cdef Py_ssize_t start = names.own_chars.size, code = names.size
    names.own_offsets.size = names.own_hashes.size = code
    reserve(&names.own_chars, text.length + 1, sizeof(uint32_t))
    names.chars = <uint32_t*>names.own_chars.data
    reserve(&names.own_offsets, 2, sizeof(int32_t))
    names.offsets = <int32_t*>names.own_offsets.data
    reserve(&names.own_hashes, 1, sizeof(uint64_t))
    names.hashes = <uint64_t*>names.own_hashes.data
    memcpy(<uint32_t*>names.chars + start, text.chars, text.length * sizeof(uint32_t))
    (<int32_t*>names.offsets)[code], (<int32_t*>names.offsets)[code + 1] = start, start + text.length
    (<uint64_t*>names.hashes)[code] = key
    names.own_chars.size += text.length
    names.size += 1
    return 0


cdef void clear_names(Names* names) noexcept nogil:
    """Start again as an empty list that can grow."""
    names.size = names.own_chars.size = names.slots.size = 0
    names.lender = NULL
    names.edition += 1


cdef void free_names(Names* names) noexcept nogil:
    free(names.own_chars.data)
    free(names.own_offsets.data)
    free(names.own_hashes.data)
    free(names.slots.data)


cdef int borrow_names(Names* names, strings) except -1:
    """Point at a `Strings`, which the caller keeps alive."""
    cdef Py_ssize_t size = len(strings), i
    cdef const int32_t* offsets = <int32_t*>address_of(strings.offsets, np.int32, size + 1)
    cdef bint rising = offsets[0] >= 0 and offsets[size] <= len(strings.chars)
    for i in range(size):
        rising &= offsets[i] <= offsets[i + 1]
    if not rising:
        raise ValueError("a list of strings points outside itself")
    clear_names(names)
    names.chars = <uint32_t*>address_of(strings.chars, np.uint32, len(strings.chars))
    names.hashes = <uint64_t*>address_of(strings.hashes, np.uint64, size)
    names.offsets, names.size, names.lender = offsets, size, <PyObject*>strings
    return 0


cdef const void* address_of(array, dtype, Py_ssize_t size) except NULL:
    """Where a contiguous array of this type and size lies. The caller keeps it alive."""
    cdef Py_buffer view
    if not isinstance(array, np.ndarray) or array.dtype != dtype or array.size != size:
        raise ValueError(f"expected an array of {size} {np.dtype(dtype)}")
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    PyBuffer_Release(&view)
    return view.buf


cdef object array_of(const void* data, dtype, Py_ssize_t size):
    """A copy, as a new array."""
    array = np.empty(size, dtype)
    if size:
        memcpy(<void*>address_of(array, dtype, size), data, array.nbytes)
    return array


cdef str text_as_str(Text text):
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, text.chars, text.length)
