"""Check an instance base and index it for searching."""

import numpy as np

cimport cython
from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from mbsp.kernels.knn._filter cimport AVX512, TILE, best_vectors
from mbsp.kernels.knn._metrics cimport fill_intervals, fill_profiles, fill_table
from mbsp.kernels.knn._trees cimport ClassCount, Node, grow_branches, grow_nodes
from mbsp.kernels.knn._votes cimport Tally
from mbsp.kernels.knn.base cimport (
    BLOCK, COSINE, DICE, DOT_PRODUCT, EUCLIDEAN, GROUPS, IB1, IGTREE, LEVENSHTEIN, OVERLAP, PROFILE,
    SLOTS_PER_ROW, TRIBL, Base, Feature, cell, code_offset, compares_classes, epsilon, hashed, stored_slot,
)
from mbsp.kernels.text.buffers cimport reserve

cdef enum:
    TABLE_VALUES = 128  # A feature with no more values has all their distances worked out.
    TILED_LEVELS = 24  # More levels than this need scores of more than a byte.
    TILED_ROWS = 2048  # for each level; twice that if distances are graded


cdef int require(bint condition, str problem) except -1:
    if not condition:
        raise ValueError(problem)
    return 0


cdef void* address(array) except? NULL:
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef void* start = view.buf
    PyBuffer_Release(&view)
    return start


cdef bint is_quick_to_score(const Base* base) noexcept:
    """Whether scoring every row beats following branches, which rule less out the more levels there are."""
    cdef bint graded = base.features[0].metric != OVERLAP
    return (best_vectors() == AVX512 and base.n_levels <= TILED_LEVELS and base.features[0].metric < COSINE
            and base.n_rows <= (TILED_ROWS << graded) * base.n_levels)


@cython.final
cdef class Arena:
    """Owns the memory that raw pointers refer to."""

    def __cinit__(self):
        self.arrays = []

    def __dealloc__(self):
        cdef Py_ssize_t i
        for i in range(self.blocks.size):
            free((<void**>self.blocks.data)[i])
        free(self.blocks.data)

    cdef void* zeros(self, size_t count, size_t item_size) except NULL:
        reserve(&self.blocks, 1, sizeof(void*))
        cdef void* block = calloc(count * item_size + 64, 1)
        if block == NULL:
            raise MemoryError()
        (<void**>self.blocks.data)[self.blocks.size] = block
        self.blocks.size += 1
        return <void*>((<size_t>block + 63) & ~<size_t>63)  # a cache line

    cdef const void* borrow(self, array, dtype, tuple shape, str name) except? NULL:
        """Point at an array of this shape, converted to this type if it has another."""
        if array is None:
            return NULL
        array = np.asarray(array).astype(dtype, order="C", casting="same_kind", copy=False)
        if not array.flags.aligned:
            array = array.copy()
        require(array.shape == shape, f"{name} have the shape {array.shape}, not {shape}")
        self.arrays.append(array)
        return address(array)

    cdef const int32_t* borrow_offsets(self, array, Py_ssize_t count, Py_ssize_t end, str name) except NULL:
        cdef const int32_t* offsets = <const int32_t*>self.borrow(array, np.int32, (count + 1,), name)
        cdef Py_ssize_t i
        cdef bint rising = offsets != NULL and offsets[0] == 0 and offsets[count] == end
        for i in range(count if rising else 0):
            rising &= offsets[i] <= offsets[i + 1]
        require(rising, f"{name} do not rise from 0 to {end}")
        return offsets

    cdef int make_tally(self, Tally* tally, int32_t n_classes) except -1:
        tally.votes = <double*>self.zeros(n_classes + 1, sizeof(double) + sizeof(int32_t) + 1)
        tally.classes = <int32_t*>(tally.votes + n_classes + 1)
        tally.present = <uint8_t*>(tally.classes + n_classes + 1)
        tally.size = 0
        return 0


@cython.final
cdef class SearchIndex:
    def __cinit__(self, rows, levels, class_counts, int n_columns, int n_labels, int threshold,
                  int algorithm, int tribl_depth):
        cdef Base* base = &self.base
        cdef Tally tally
        cdef int level
        self.arena, self.n_columns = Arena(), n_columns
        base.n_rows, base.n_levels = len(rows.classes), len(levels)
        base.n_classes, self.n_labels = len(class_counts), n_labels
        require(0 < base.n_rows < 2 ** 30 and base.n_levels > 0, "there are no instances or no features")
        require(n_labels >= 0 and threshold > 0 and 0 <= tribl_depth <= base.n_levels, "a size is wrong")
        base.class_counts = <int64_t*>self.arena.borrow(class_counts, np.int64, (base.n_classes,), "classes")
        cdef Feature* features = <Feature*>self.arena.zeros(base.n_levels, sizeof(Feature))
        base.features = features
        for level in range(base.n_levels):
            features[level].threshold = threshold
            self.read_feature(&features[level], levels[level])
        self.read_rows(rows)
        if algorithm == IB1 and is_quick_to_score(base):
            self.lay_tiles()
        self.rules.algorithm, self.rules.tribl_depth = <object>algorithm, tribl_depth
        self.rules.commonest_class, self.rules.n_columns = np.argmax(class_counts), n_columns
        self.arena.make_tally(&tally, base.n_classes)
        with nogil:
            if algorithm != IGTREE:
                grow_branches(base, &self.branches)
            if algorithm == IGTREE or algorithm == TRIBL:
                grow_nodes(base, base.n_levels if algorithm == IGTREE else tribl_depth - 1,
                           algorithm == IGTREE, &self.nodes, &self.node_counts, &tally)
        self.rules.nodes, self.rules.node_counts = <Node*>self.nodes.data, <ClassCount*>self.node_counts.data

    def __dealloc__(self):
        free(self.branches.data)
        free(self.nodes.data)
        free(self.node_counts.data)

    cdef int read_feature(self, Feature* feature, level) except -1:
        cdef Arena arena = self.arena
        cdef int metric = level.metric_id
        require(0 <= metric <= DOT_PRODUCT and 0 <= level.column < self.n_columns, "a feature is unknown")
        feature.metric, feature.column, feature.size = <object>metric, level.column, len(level.codes)
        require(feature.size <= 1 << 24, "a feature has too many values")
        feature.weight, feature.span = level.weight, level.span
        feature.codes = <uint8_t*>arena.borrow(level.codes, np.uint8, (feature.size,), "codes")
        feature.n_codes = min(int(level.codes.max()) + 1, GROUPS)
        if compares_classes(feature.metric):
            self.read_class_counts(feature, level.table)
        elif metric == LEVENSHTEIN or metric == DICE:
            chars, self.needs_texts = level.texts.chars, True
            feature.chars = <uint32_t*>arena.borrow(chars, np.uint32, (len(chars),), "characters")
            feature.text_starts = arena.borrow_offsets(level.texts.offsets, feature.size, len(chars), "texts")
        elif metric != OVERLAP:
            feature.numbers = <double*>arena.borrow(level.numbers, np.float64, (feature.size,), "numbers")
            require(feature.numbers != NULL, "a numeric feature has no numbers")
            self.needs_numbers, self.rooted = True, self.rooted or metric == EUCLIDEAN
            fill_intervals(feature)
        require(self.base.features[0].metric <= DICE or metric == self.base.features[0].metric,
                "cosine and dot product cannot be mixed with other metrics")
        return 0

    cdef int read_class_counts(self, Feature* feature, table) except -1:
        cdef Arena arena = self.arena
        cdef Py_ssize_t size = len(table.counts), n_labels = self.n_labels
        cdef const int32_t* labels = <int32_t*>arena.borrow(table.labels, np.int32, (size,), "labels")
        cdef int64_t* totals = <int64_t*>arena.zeros(feature.size, sizeof(int64_t))
        cdef int32_t* profile_rows = <int32_t*>arena.zeros(feature.size, sizeof(int32_t))
        cdef int32_t value, i, n_profiles = 1
        cdef bint valid = labels != NULL, own_codes = feature.size <= GROUPS
        feature.counts = <int32_t*>arena.borrow(table.counts, np.int32, (size,), "counts")
        feature.starts = arena.borrow_offsets(table.starts, feature.size, size, "class counts")
        feature.labels, feature.totals = labels, totals
        for value in range(feature.size if valid else 0):
            own_codes &= feature.codes[value] == value
            for i in range(feature.starts[value], feature.starts[value + 1]):
                valid &= 0 <= labels[i] < n_labels and feature.counts[i] > 0
                totals[value] += feature.counts[i]
            if totals[value] >= feature.threshold:
                profile_rows[value], n_profiles = n_profiles, n_profiles + 1
        require(valid, "a value's class counts are out of range")
        feature.profile_width = PROFILE if n_labels <= PROFILE else 2 * PROFILE
        feature.profile_rows = profile_rows
        fill_profiles(feature, <int16_t*>arena.zeros(n_profiles, 2 * feature.profile_width),
                      <int16_t*>arena.zeros(2 * GROUPS, 2 * feature.profile_width))
        feature.own_codes = own_codes
        if feature.size <= TABLE_VALUES:
            fill_table(feature, <double*>arena.zeros(feature.size * feature.size, sizeof(double)),
                       <uint16_t*>arena.zeros(feature.size * GROUPS, sizeof(uint16_t)))
        return 0

    cdef int read_rows(self, rows) except -1:
        cdef Base* base = &self.base
        cdef Arena arena = self.arena
        cdef tuple shape = (base.n_rows,)
        base.wide = rows.cells.dtype != np.uint16
        base.cells = arena.borrow(rows.cells, np.int32 if base.wide else np.uint16,
                                  (base.n_rows, base.n_levels), "stored vectors")
        base.classes = <int32_t*>arena.borrow(rows.classes, np.int32, shape, "classes")
        base.counts = <int32_t*>arena.borrow(rows.counts, np.int32, shape, "counts")
        base.exemplar_weights = <double*>arena.borrow(rows.weights, np.float64, shape, "exemplar weights")
        base.heaviest = 1 if rows.weights is None else np.max(rows.weights) + epsilon()
        require(base.counts != NULL, "the counts are missing")
        cdef uint8_t* blocks = <uint8_t*>arena.zeros(base.n_rows + BLOCK, base.n_levels)
        cdef Base local = base[0]  # a copy that writes to `blocks` cannot alias
        cdef const uint8_t* codes
        cdef uint8_t* lanes
        cdef uint32_t value, size
        cdef Py_ssize_t start = 0, row
        cdef int level
        cdef bint valid = True
        with nogil:
            for row in range(local.n_rows):
                valid &= <uint32_t>local.classes[row] < <uint32_t>local.n_classes
            while valid and start < local.n_rows:
                for level in range(local.n_levels):
                    codes, size = local.features[level].codes, local.features[level].size
                    lanes = blocks + code_offset(&local, start, level)
                    for row in range(min(<Py_ssize_t>BLOCK, local.n_rows - start)):
                        value = cell(&local, start + row, level)
                        if value >= size:
                            valid = False
                            break
                        lanes[row] = codes[value]
                start += BLOCK
        require(valid, "a stored value or class is out of range")
        base.blocks = blocks
        return 0

    cdef int lay_tiles(self) except -1:
        """The last tile is filled up with copies of the last row."""
        cdef Base* base = &self.base
        cdef Py_ssize_t n_tiles = (base.n_rows + TILE - 1) // TILE, row, source
        cdef uint8_t* tiles = <uint8_t*>self.arena.zeros(n_tiles * TILE, base.n_levels)
        cdef uint8_t* stored = <uint8_t*>self.arena.zeros(base.n_rows, SLOTS_PER_ROW)
        cdef uint64_t vector_hash
        cdef int level
        for row in range(n_tiles * TILE):
            source, vector_hash = min(row, base.n_rows - 1), 0
            for level in range(base.n_levels):
                tiles[(row // TILE * base.n_levels + level) * TILE + row % TILE] = (
                    base.blocks[code_offset(base, source, level)])
                vector_hash = hashed(vector_hash, cell(base, source, level))
            stored[stored_slot(base, vector_hash)] = True
        base.tiles, base.stored = tiles, stored
        return 0
