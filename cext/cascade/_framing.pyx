"""What is particular to one learned stage: which instances it asks about, and what it does with the answers.

A subclass overrides `choose`, `describe`, `believe`, `decide` and `apply`, which run in that order.
"""

import numpy as np

from mbsp.errors import ModelError, SettingsError

cimport cython
from libc.string cimport memcpy
from mbsp.kernels.cascade._block cimport exported, labelled, resize
from mbsp.kernels.text._names cimport address_of

CERTAINTIES = ["doubtful", "leaning", "likely", "sure"]


cdef class Framer:
    def __init__(self, Block block not None):
        self.block, self.anchors, self.own, self.beliefs, self.lookups = block, {}, {}, {}, {}
        self.focus, self.sentence, self.sequence = self.add_anchor(""), block.scratch(), &block.sentence_of
        self.best, self.second = self.add_belief("guess"), self.add_belief("second")
        self.certainty, self.earlier = self.add_belief("certainty", CERTAINTIES), self.add_belief("label")
        self.scores, self.confidence = &block.scores, block.scratch()
        self.choice, self.chance = block.scratch(), block.scratch()

    cdef Cells* add_anchor(self, str name) except NULL:
        """A column with a row of the table for each instance, from which features can read."""
        self.anchors[name] = <size_t>self.block.scratch()
        return <Cells*><size_t>self.anchors[name]

    cdef Cells* add_own(self, str name, names=None) except NULL:
        """A column of labels that `describe` writes, with these fixed names or else with its own."""
        cdef Cells* column = self.block.scratch()
        column.names = &column.own_names if names is None else self.block.constant(names)
        self.own[name] = <size_t>column
        return column

    cdef Cells* add_belief(self, str name, names=None) except NULL:
        """A column that `believe` writes, with these fixed names or else with the stage's labels."""
        cdef Cells* column = self.block.scratch()
        column.names = NULL if names is None else self.block.constant(names)
        self.beliefs[name] = <size_t>column, names is None
        return column

    cdef int set_labels(self, strings) except -1:
        self.label_strings, self.labels = strings, self.block.constant(strings)
        self.choice.names = self.labels
        for address, has_labels in self.beliefs.values():
            if has_labels:
                (<Cells*><size_t>address).names = self.labels
        return 0

    cdef int read_table(self, feature, Reader* reader) except -1:
        reader.column = self.block.column(f"tokens labels {feature.column}")
        return 0

    cdef int make_reader(self, feature, vocabularies, Reader* reader) except -1:
        reader[0] = Reader(NULL, NULL, N_RESERVED, NULL, feature.offset, self.sentence, NULL)
        if feature.column in self.beliefs:
            reader.column = <Cells*><size_t>self.beliefs[feature.column][0]
            return 0
        if feature.anchor not in self.anchors or (feature.offset and feature.column in self.own):
            raise SettingsError(f"this stage has no feature {feature.text}.")
        if feature.column in self.own:
            reader.column = <Cells*><size_t>self.own[feature.column]
            (<Cells*>reader.column).unread = False
        else:
            reader.anchor, reader.sequence = <Cells*><size_t>self.anchors[feature.anchor], self.sequence
            self.read_table(feature, reader)
        if feature.source not in vocabularies:
            raise ModelError(f"the model is malformed: it has no vocabulary for {feature.source}.")
        vocabulary = vocabularies[feature.source]
        key = feature.source, vocabulary
        if key not in self.lookups:
            self.lookups[key] = <size_t>self.block.lookup(reader.column, vocabulary.table, RARE, feature.spelling)
        reader.lookup = <Lookup*><size_t>self.lookups[key]
        return 0

    cdef int choose(self) except -1 nogil:
        """Write the anchors. By default, each token is an instance."""
        cdef int32_t* focus = resize(self.focus, self.block.n_tokens)
        cdef Py_ssize_t token
        for token in range(self.block.n_tokens):
            focus[token] = token
        return 0

    cdef int describe(self) except -1 nogil:
        """Write the instances' own columns."""
        return 0

    cdef int believe(self) except -1 nogil:
        """Write the columns that follow from the guesses so far."""
        return 0

    cdef int decide(self) except -1 nogil:
        """Write `choice` and `chance`. By default, each instance gets its likeliest label."""
        memcpy(labelled(self.choice, self.size, self.labels), self.best.values, self.size * sizeof(int32_t))
        memcpy(resize(self.chance, self.size), self.confidence.values, self.size * sizeof(float))
        return 0

    cdef int apply(self) except -1 nogil:
        """Write the choices into the block's tables."""
        return 0

    cdef int frame(self, bint chosen) except -1 nogil:
        if not chosen:
            self.choose()
        self.size = self.focus.size
        self.describe()
        cdef int32_t* sentence = resize(self.sentence, self.size)
        cdef Py_ssize_t row
        for row in range(self.size):
            sentence[row] = self.sequence.values[self.focus.values[row]]
        return 0

    def label_with(self, labels):
        if labels is not self.label_strings:
            self.set_labels(labels)

    def make_frame(self, anchors=None):
        cdef bint chosen = anchors is not None
        with nogil:
            self.choose()  # This also makes the table that given anchors are rows of.
        for name, address in self.anchors.items() if chosen else ():
            rows = anchors[name]
            if len(rows) != len(anchors[""]) or len(rows) and not 0 <= rows.min() <= rows.max() < self.sequence.size:
                raise ValueError("an instance lies outside the batch")
            self.block.borrow(<Cells*><size_t>address, rows)
        with nogil:
            self.frame(True)

    def parts(self):
        anchors = {name: exported(<Cells*><size_t>address, np.int32) for name, address in self.anchors.items()}
        own = {name: exported(<Cells*><size_t>address, np.int32) for name, address in self.own.items()}
        return exported(self.sequence, np.int32), anchors, own

    def hold(self, guesses, earlier=None):
        self.label_with(guesses.labels)
        self.held = vars(guesses).copy(), earlier
        lend(self.scores, guesses.scores, np.float32, self.size * self.labels.size)
        lend(self.confidence, guesses.confidence, np.float32, self.size)
        lend(self.best, guesses.best, np.int32, self.size)
        lend(self.second, guesses.second, np.int32, self.size)
        lend(self.earlier, guesses.best if earlier is None else earlier, np.int32, self.size)

    def belief_names(self):
        return {name: <object>(<Cells*><size_t>address).names.lender for name, (address, _) in self.beliefs.items()}

    def context(self):
        self.believe()
        return {
            name: exported(<Cells*><size_t>address, np.int32)
            for name, (address, _) in self.beliefs.items()
            if name not in ("guess", "second", "certainty", "label")
        }

    def decisions(self):
        with nogil:
            self.decide()
        return exported(self.choice, np.int32)

    def write(self):
        with nogil:
            self.decide()
            self.apply()


cdef int lend(Cells* column, array, dtype, Py_ssize_t size) except -1:
    column.values, column.size, column.present = <int32_t*>address_of(array, dtype, size), size, True
    return 0


@cython.final
cdef class GivenFrame(Framer):
    cdef object given, guesses
    cdef dict table_columns

    def __init__(self, frame, guesses):
        Framer.__init__(self, Block())
        self.given, self.guesses, self.table_columns = frame, guesses, {}
        cdef Cells* sequence = self.block.scratch()
        self.block.borrow(sequence, frame.sequence)
        self.sequence = sequence
        for name in frame.anchors.keys() - {""}:
            self.add_anchor(name)
        for name, column in frame.own.items():
            if len(column) != len(frame):
                raise ValueError(f"the column {name!r} does not fit its instances")
            self.block.borrow(self.add_own(name), column)
        for name, column in (frame.context(guesses) if frame.context else {}).items():
            self.add_belief(name, column.names)
        self.make_frame(frame.anchors)

    cdef int choose(self) except -1 nogil:
        return 0

    cdef int make_reader(self, feature, vocabularies, Reader* reader) except -1:
        if feature.column not in self.beliefs:
            self.given.column(feature)  # which says what the frame does have
        return Framer.make_reader(self, feature, vocabularies, reader)

    cdef int read_table(self, feature, Reader* reader) except -1:
        if feature.column not in self.table_columns:
            self.table_columns[feature.column] = <size_t>self.block.scratch()
            self.block.borrow(<Cells*><size_t>self.table_columns[feature.column], self.given.column(feature))
        reader.column = <Cells*><size_t>self.table_columns[feature.column]
        if reader.column.size != self.sequence.size:
            raise ValueError(f"the column {feature.column!r} does not fit its table")
        return 0

    cdef int believe(self) except -1 nogil:
        cdef Cells* belief
        with gil:
            for name, column in self.given.context(self.guesses).items():
                belief, codes = <Cells*><size_t>self.beliefs[name][0], column.codes.astype(np.int32, copy=False)
                memcpy(resize(belief, self.size), address_of(codes, np.int32, self.size), 4 * self.size)
        return 0
