"""Send instances through a labeler's passes. Each takes up only those that are still in doubt."""

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcpy, memset
from mbsp.kernels.cascade._block cimport Block, fill, floats, refresh, resize
from mbsp.kernels.cascade._framing cimport OUTSIDE, RARE
from mbsp.kernels.cascade._votes cimport SLICE, Voter, rank_rows
from mbsp.kernels.text._names cimport address_of, array_of


cdef int prepare(const Reader* reader, Framer framer) except -1 nogil:
    """Call this once the instances are framed, before `gather`."""
    if reader.lookup != NULL:
        framer.block.require(reader.column)
        refresh(reader.lookup)
    return 0


cdef inline int32_t* follow(const int32_t* table, const int32_t* rows, Py_ssize_t n, int32_t* out) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] = table[rows[i]]
    return out


cdef void gather(const Reader* reader, const int32_t* rows, Py_ssize_t n, int32_t* out) noexcept nogil:
    """One feature's values for these instances. A window stops at the edges of its sentence."""
    cdef const int32_t* sequence = reader.sequence.values
    cdef int32_t offset = reader.offset, shift = reader.shift, last = reader.sequence.size - 1, at
    cdef int32_t inside[SLICE]
    cdef Py_ssize_t i
    while n > SLICE:
        gather(reader, rows, SLICE, out)
        rows, out, n = rows + SLICE, out + SLICE, n - SLICE
    if reader.anchor != NULL:
        rows = follow(reader.anchor.values, rows, n, out)
    if offset:
        for i in range(n):
            at = min(max(rows[i] + offset, 0), last)
            inside[i] = -((at == rows[i] + offset) & (sequence[at] == sequence[rows[i]]))
            out[i] = at
        rows = out
    if reader.via != NULL:
        rows = follow(reader.via.values, rows, n, out)
    follow(reader.column.values, rows, n, out)
    if reader.lookup != NULL:
        follow(reader.lookup.numbers, out, n, out)
    else:
        for i in range(n):
            out[i] += shift
    for i in range(n if offset else 0):
        out[i] = OUTSIDE + ((out[i] - OUTSIDE) & inside[i])


cdef Py_ssize_t reaching(
    const Pass* step, const float* confidence, const int32_t* among, Py_ssize_t n, int32_t* rows, int32_t* scratch
) noexcept nogil:
    """Write the instances that a pass takes up, of those `among` or else of all, and return how many."""
    cdef Py_ssize_t i, count = 0
    cdef float below = step.below
    for i in range(n):
        rows[count] = among[i] if among != NULL else i
        count += confidence[rows[count]] < below
    if step.gate == NULL:
        return count
    gather(step.gate, rows, count, scratch)
    n, count = count, 0
    for i in range(n):
        rows[count] = rows[i]
        count += (scratch[i] == RARE) == step.wants_rare
    return count


cdef int update_beliefs(Framer framer, const Pass* step) except -1 nogil:
    cdef const float* confidence = floats(framer.confidence)
    cdef int32_t* bands
    cdef Py_ssize_t row
    if step.reads_certainty:
        bands = resize(framer.certainty, framer.size)
        for row in range(framer.size):
            bands[row] = (confidence[row] > <float>0.6) + (confidence[row] > <float>0.8) + (
                confidence[row] > <float>0.95)
    return framer.believe() if step.reads_beliefs else 0


cdef int make_pass(Pass* step, Framer framer, features, gate, vocabularies) except -1:
    step.n_readers, step.readers = len(features), <Reader*>framer.block.zeros(len(features) + 1, sizeof(Reader))
    for number, feature in enumerate([*features, gate] if gate else features):
        framer.make_reader(feature, vocabularies, &step.readers[<int>number])
        step.reads_certainty |= feature.column == "certainty"
        if feature.column not in ("guess", "second", "certainty", "label"):
            step.reads_beliefs |= feature.column in framer.beliefs
    step.gate = step.readers + step.n_readers if gate else NULL
    return 0


cdef int set_entry(Pass* step, settings) except -1:
    step.below, step.wants_rare = settings.below if settings.below < 1 else INFINITY, bool(settings.unknown)
    return 0


cdef int prepare_pass(const Pass* step, Framer framer) except -1 nogil:
    cdef int i
    for i in range(step.n_readers + (step.gate != NULL)):
        prepare(&step.readers[i], framer)
    return 0


@cython.final
cdef class Passes:
    def __init__(self, Framer framer not None, labeler):
        cdef Block block = framer.block
        cdef Voter voter
        cdef int number
        self.framer, self.n_passes = framer, len(labeler.memories)
        self.passes, self.voters = <Pass*>block.zeros(self.n_passes, sizeof(Pass)), []
        for number, (settings, memory) in enumerate(labeler.passes()):
            make_pass(&self.passes[number], framer, settings.features, settings.gate, labeler.vocabularies)
            set_entry(&self.passes[number], settings)
            voter = memory.voter()
            if voter.n_features != len(settings.features) or voter.n_classes != framer.labels.size:
                raise ValueError("an instance base does not fit its window")
            self.voters.append(voter)
            self.passes[number].voter = <PyObject*>voter
        self.in_turns = any([feature.column == "label" for feature in labeler.settings.features])
        self.values = <int32_t*>block.zeros(len(labeler.settings.features) * SLICE, sizeof(int32_t))
        self.rows, self.ranks = block.scratch(), block.scratch()
        self.turn, self.cursors = block.scratch(), block.scratch()

    cdef int guess(self) except -1 nogil:
        """Start from no belief at all."""
        cdef Py_ssize_t size = self.framer.size, width = self.framer.labels.size, row
        cdef float* scores = <float*>resize(self.framer.scores, size * width)
        cdef const int32_t* confidence = fill(self.framer.confidence, size, 0)
        fill(self.framer.second, size, 0)
        self.framer.earlier.values = fill(self.framer.best, size, 0)
        self.starts_blank = True
        self.refine(NULL, size)
        self.starts_blank = False
        for row in range(size):
            if not confidence[row]:  # No pass took it up.
                memset(scores + row * width, 0, width * sizeof(float))
        return 0

    cdef int refine(self, const int32_t* among, Py_ssize_t n) except -1 nogil:
        """All at once; or, if the instances read decisions to their left, the k-th of each sentence together."""
        cdef const int32_t* sentence = self.framer.sentence.values
        cdef Py_ssize_t i, n_going = 0, n_turn
        cdef int number
        for number in range(self.n_passes):
            prepare_pass(&self.passes[number], self.framer)
        if not self.in_turns:
            for number in range(self.n_passes):
                self.consult(number, among, n)
            return 0
        cdef int32_t* cursors = resize(self.cursors, n)
        cdef int32_t* turn = resize(self.turn, n)
        for i in range(n):
            if i == 0 or sentence[row_at(among, i)] != sentence[row_at(among, i - 1)]:
                cursors[n_going] = i
                n_going += 1
        while n_going:
            n_turn, n_going = n_going, 0
            for i in range(n_turn):
                turn[i], cursors[n_going] = row_at(among, cursors[i]), cursors[i] + 1
                if cursors[n_going] < n and sentence[row_at(among, cursors[n_going])] == sentence[turn[i]]:
                    n_going += 1
            for number in range(self.n_passes):
                self.consult(number, turn, n_turn)
        return 0

    cdef int consult(self, int number, const int32_t* among, Py_ssize_t n) except -1 nogil:
        cdef const Pass* step = &self.passes[number]
        cdef float* scores = floats(self.framer.scores)
        cdef float* confidence = floats(self.framer.confidence)
        cdef int32_t* rows = resize(self.rows, n)
        cdef int32_t* ranks = resize(self.ranks, 3 * n)
        cdef Py_ssize_t width = self.framer.labels.size, start = 0, size, i
        if step.gate != NULL and step.gate.lookup == NULL:
            update_beliefs(self.framer, step)
        n = reaching(step, confidence, among, n, rows, ranks)
        if not n:
            return 0
        update_beliefs(self.framer, step)
        if self.listener is not None:
            with gil:
                self.listener(number, array_of(rows, np.int32, n), matrix_of(step, rows, n))
        while start < n:
            size = min(<Py_ssize_t>SLICE, n - start)
            for i in range(step.n_readers):
                gather(&step.readers[i], rows + start, size, self.values + i * SLICE)
            for i in range(start, start + size if self.starts_blank else 0):
                if not confidence[rows[i]]:  # Cleared only now, while the row is about to be used.
                    memset(scores + rows[i] * width, 0, width * sizeof(float))
            (<Voter>step.voter).vote(self.values, rows + start, size, scores)
            rank_rows(scores, width, rows + start, size, ranks + start, ranks + n + start,
                      <float*>ranks + 2 * n + start)
            start += SLICE
        # The guesses change only now, because the windows of this pass read them.
        for i in range(n):
            self.framer.best.values[rows[i]], self.framer.second.values[rows[i]] = ranks[i], ranks[n + i]
            memcpy(&confidence[rows[i]], &ranks[2 * n + i], sizeof(float))
        return 0

    def run(self, among=None, listener=None):
        cdef Py_ssize_t n = self.framer.size if among is None else len(among)
        cdef const int32_t* rows = NULL
        if among is not None:
            rows = checked_rows(self.framer, among)
        self.listener = listener
        with nogil:
            self.refine(rows, n)


cdef inline int32_t row_at(const int32_t* among, Py_ssize_t place) noexcept nogil:
    return among[place] if among != NULL else place


cdef const int32_t* checked_rows(Framer framer, rows) except NULL:
    if len(rows) and not 0 <= rows.min() <= rows.max() < framer.size:
        raise ValueError("there is no such instance")
    return <int32_t*>address_of(rows, np.int32, len(rows))


cdef object matrix_of(const Pass* step, const int32_t* rows, Py_ssize_t n):
    matrix = np.empty((step.n_readers, n), np.int32)
    cdef int32_t* values = <int32_t*>address_of(matrix, np.int32, matrix.size)
    cdef int i
    with nogil:
        for i in range(step.n_readers):
            gather(&step.readers[i], rows, n, values + i * n)
    return matrix


cdef Pass* pass_for_training(Framer framer, features, gate, vocabularies, encoded) except NULL:
    cdef Pass* step = <Pass*>framer.block.zeros(1, sizeof(Pass))
    cdef Cells* ids
    cdef int number
    make_pass(step, framer, features, gate, vocabularies)
    for number, feature in enumerate([*features, gate] if gate else features):
        if feature.source in encoded:
            ids = framer.block.scratch()
            ids.values = <int32_t*>framer.block.keep(
                encoded[feature.source], np.int32, step.readers[number].column.size)
            step.readers[number].column, step.readers[number].lookup, step.readers[number].shift = ids, NULL, 0
    prepare_pass(step, framer)
    update_beliefs(framer, step)
    return step


def values_of(Framer framer not None, features, vocabularies, encoded, rows):
    cdef const Pass* step = pass_for_training(framer, features, None, vocabularies, encoded)
    return matrix_of(step, checked_rows(framer, rows), len(rows))


def rows_reaching(Framer framer not None, settings, vocabularies, encoded):
    cdef Pass* step = pass_for_training(framer, (), settings.gate, vocabularies, encoded)
    set_entry(step, settings)
    both = np.empty(2 * framer.size + 2, np.int32)
    cdef int32_t* rows = <int32_t*>address_of(both, np.int32, len(both))
    return both[:reaching(step, floats(framer.confidence), NULL, framer.size, rows, rows + framer.size + 1)]
