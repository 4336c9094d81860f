from libc.stdint cimport int32_t, uint8_t, uint32_t
from mbsp.kernels.knn._votes cimport Tally
from mbsp.kernels.knn.base cimport Base
from mbsp.kernels.text.buffers cimport Buffer

cdef struct Branch:  # rows that share their values before some level, and their code at it
    int32_t low, high, first_child
    uint8_t code
    short n_children

cdef struct Node:  # rows that share their first values
    uint32_t key
    int32_t low, high, first_child, n_children, default, first_count, n_counts

cdef struct ClassCount:
    int32_t class_id
    double count


cdef int grow_branches(const Base* base, Buffer* branches) except -1 nogil
cdef int grow_nodes(const Base* base, int depth, bint pruned, Buffer* nodes, Buffer* counts,
                    Tally* tally) except -1 nogil
cdef void count_node(const Base* base, const Node* node, const ClassCount* counts,
                     Tally* tally) noexcept nogil


cdef inline int32_t child_near(const Branch* branches, const Branch* parent, int code) noexcept nogil:
    """The child with this code, if there is one."""
    cdef int32_t child = parent.first_child, length = parent.n_children, half
    while length > 1:
        half = length >> 1
        child += half * (branches[child + half].code <= code)
        length -= half
    return child


cdef inline const Node* find_child(const Node* nodes, const Node* parent, uint32_t key) noexcept nogil:
    cdef const Node* child = nodes + parent.first_child
    cdef int32_t length = parent.n_children, half
    if length == 0:
        return NULL
    while length > 1:
        half = length >> 1
        child += half * (child[half].key <= key)
        length -= half
    return child if child.key == key else NULL
