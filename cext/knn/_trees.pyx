"""Two trees over the sorted rows: branches that guide the search, and IGTree's defaults."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from mbsp.kernels.knn._votes cimport Tally, TieRule, add_vote, clear, pick
from mbsp.kernels.knn.base cimport Base, cell, code_offset, first_row_from, row_key
from mbsp.kernels.text.buffers cimport Buffer, reserve


cdef enum:
    LEAF_ROWS = 192  # so few rows are filtered faster than they are split
    LEAST_MEAN_ROWS = 48  # the same goes for a split into smaller branches, each of which misses the cache
    LEAST_CACHED_ROWS = 8  # or this, in a base of up to CACHED_CELLS
    CACHED_CELLS = 1 << 17
    RECOUNTED_ROWS = 32  # a node with no more rows keeps no class counts


cdef inline int32_t end_of_run(const Base* base, int32_t low, int32_t high, int level,
                               int64_t last_key) noexcept nogil:
    """Gallop past the rows from `low` whose key is at most `last_key`."""
    cdef Py_ssize_t step = 1
    while step < high - low and row_key(base, low + step, level) <= last_key:
        low += step
        step *= 2
    return first_row_from(base, low + 1, min(low + step, high), level, last_key + 1)


cdef int grow_branches(const Base* base, Buffer* branches) except -1 nogil:
    """Lay out the branches breadth first; branch 0 holds all rows."""
    cdef Py_ssize_t index = 0, level_end = 1, first
    cdef int level = 0
    cdef int32_t low, end
    cdef Branch parent
    cdef uint8_t code
    cdef bint cached = <int64_t>base.n_rows * base.n_levels <= CACHED_CELLS
    cdef int least_mean = LEAST_CACHED_ROWS if cached else LEAST_MEAN_ROWS
    reserve(branches, 1, sizeof(Branch))
    (<Branch*>branches.data)[0] = Branch(0, base.n_rows, 0, 0, 0)
    branches.size = 1
    while index < branches.size:
        if index == level_end:
            level, level_end = level + 1, branches.size
        parent, first = (<Branch*>branches.data)[index], branches.size
        if (level < base.n_levels and parent.high - parent.low > LEAF_ROWS and (
                level == 0 or cell(base, parent.low, level - 1) == cell(base, parent.high - 1, level - 1))):
            reserve(branches, 256, sizeof(Branch))
            low = parent.low
            while low < parent.high and branches.size < first + 256:
                code = base.blocks[code_offset(base, low, level)]
                end = end_of_run(base, low, parent.high, level, <int64_t>code << 24 | 0xFFFFFF)
                (<Branch*>branches.data)[branches.size] = Branch(low, end, 0, code, 0)
                branches.size += 1
                low = end
            if (branches.size - first) * least_mean > parent.high - parent.low:
                branches.size = first
            parent.first_child, parent.n_children = first, branches.size - first
            (<Branch*>branches.data)[index] = parent
        index += 1
    return 0


cdef inline void count_rows(const Base* base, int32_t low, int32_t high, Tally* tally) noexcept nogil:
    cdef int32_t row
    clear(tally)
    for row in range(low, high):
        add_vote(tally, base.classes[row], base.counts[row])


cdef int grow_nodes(const Base* base, int depth, bint pruned, Buffer* nodes, Buffer* counts,
                    Tally* tally) except -1 nogil:
    """Build the tree of default classes down to `depth`."""
    cdef TieRule rule = TieRule(base.class_counts, -1, 0)
    cdef Py_ssize_t index = 0, level_end = 1
    cdef int level = 0
    cdef int32_t low, end, i
    cdef Node node
    cdef uint32_t key
    reserve(nodes, 1, sizeof(Node))
    (<Node*>nodes.data)[0] = Node(0, 0, base.n_rows, 0, 0, 0, 0, 0)
    nodes.size = 1
    while index < nodes.size:
        if index == level_end:
            level, level_end = level + 1, nodes.size
        node = (<Node*>nodes.data)[index]
        count_rows(base, node.low, node.high, tally)
        node.default, node.first_child = pick(tally, &rule).winner, nodes.size
        if node.high - node.low > RECOUNTED_ROWS:
            node.first_count, node.n_counts = counts.size, tally.size
            reserve(counts, tally.size, sizeof(ClassCount))
            for i in range(tally.size):
                (<ClassCount*>counts.data)[counts.size] = ClassCount(tally.classes[i],
                                                                     tally.votes[tally.classes[i]])
                counts.size += 1
        low = node.low if level < depth and (tally.size > 1 or not pruned) else node.high
        while low < node.high:
            key = row_key(base, low, level)
            end = end_of_run(base, low, node.high, level, key)
            # Most children are single rows that pruning would remove at once.
            if not (pruned and end == low + 1 and base.classes[low] == node.default):
                reserve(nodes, 1, sizeof(Node))
                (<Node*>nodes.data)[nodes.size] = Node(key, low, end, 0, 0, 0, 0, 0)
                nodes.size += 1
            low = end
        node.n_children = nodes.size - node.first_child
        (<Node*>nodes.data)[index] = node
        index += 1
    if pruned:
        prune(<Node*>nodes.data, nodes.size)
    return 0


cdef inline void prune(Node* nodes, Py_ssize_t size) noexcept nogil:
    """Drop, bottom up, each childless node that has its parent's default."""
    cdef Py_ssize_t index
    cdef int32_t child, kept
    for index in range(size - 1, -1, -1):
        kept = nodes[index].first_child
        for child in range(kept, kept + nodes[index].n_children):
            if nodes[child].n_children or nodes[child].default != nodes[index].default:
                nodes[kept] = nodes[child]
                kept += 1
        nodes[index].n_children = kept - nodes[index].first_child


cdef void count_node(const Base* base, const Node* node, const ClassCount* counts,
                     Tally* tally) noexcept nogil:
    cdef int32_t i
    if node.n_counts == 0:
        count_rows(base, node.low, node.high, tally)
        return
    clear(tally)
    for i in range(node.first_count, node.first_count + node.n_counts):
        add_vote(tally, counts[i].class_id, counts[i].count)
