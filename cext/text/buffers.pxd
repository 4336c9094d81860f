"""Memory that grows when it has to, and is then used again."""

from libc.stdlib cimport realloc


cdef struct Buffer:
    void* data
    Py_ssize_t size, capacity  # in items


cdef inline int reserve(Buffer* buffer, Py_ssize_t extra, size_t item_size) except -1 nogil:
    cdef Py_ssize_t capacity = 2 * (buffer.size + extra) + 64
    cdef void* data
    if buffer.size + extra > buffer.capacity:
        data = realloc(buffer.data, capacity * item_size)
        if data == NULL:
            with gil:
                raise MemoryError()
        buffer.data, buffer.capacity = data, capacity
    return 0
