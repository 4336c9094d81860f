"""Lessons at work: they decide their own sentences exactly, and elsewhere what is like their corrections."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport qsort
from mbsp.kernels.cascade._block cimport (
    Block, Cells, Step, fill, hash_at, own_code, resize, text_at,
)
from mbsp.kernels.cascade._framing cimport Framer, Reader
from mbsp.kernels.cascade._pairs cimport PairFramer
from mbsp.kernels.cascade._passes cimport gather, prepare
from mbsp.kernels.overlays._overlay cimport Chooser, Finding, NameMap, Overlay, finding_at
from mbsp.kernels.text._names cimport Names, Text, address_of
from mbsp.kernels.text._spelling cimport lower_case
from mbsp.kernels.text.buffers cimport Buffer, reserve
from mbsp.kernels.text.hashing cimport PerfectHash, chain, hash_chars, value_of

cdef enum:
    MOST_FEATURES = 32
    MOST_COMPARED = 256  # of the corrections of one word, the latest; this keeps the time linear
    PLACE_BITS = 20


cdef struct Reach:  # the instances that speak for other sentences, in the order of one feature's values
    Py_ssize_t size
    const int32_t* bounds
    const int32_t* instances
    const int32_t* values
    const int32_t* needed


cdef uint64_t sentence_key(Block block, Py_ssize_t sentence) noexcept nogil:
    cdef uint64_t key = 0
    cdef Py_ssize_t token
    for token in range(block.bounds.values[sentence], block.bounds.values[sentence + 1]):
        key = chain(key, hash_at(&block.tokens.word, token))
    return key


def sentence_keys(Block block not None):
    keys = np.empty(block.n_sentences, np.uint64)
    cdef uint64_t* out = <uint64_t*>address_of(keys, np.uint64, block.n_sentences)
    cdef Py_ssize_t sentence
    for sentence in range(block.n_sentences):
        out[sentence] = sentence_key(block, sentence)
    return keys


@cython.final
cdef class Places:
    """Names an instance by a number for its sentence, and by where its head and focus stand in that."""

    cdef Framer framer
    cdef const Cells* heads
    cdef Cells* firsts  # each sentence's first row of the framer's table

    def __init__(self, Framer framer not None):
        self.framer, self.firsts = framer, framer.block.scratch()
        self.heads = <Cells*><size_t>framer.anchors.get("head", framer.anchors[""])

    cdef int update(self) except -1 nogil:
        cdef int32_t* firsts = resize(self.firsts, self.framer.block.n_sentences)
        cdef Py_ssize_t row
        for row in range(self.framer.sequence.size - 1, -1, -1):
            firsts[self.framer.sequence.values[row]] = row
        return 0

    cdef int64_t of(self, Py_ssize_t row, int64_t number) noexcept nogil:
        cdef int32_t first = self.firsts.values[self.framer.sentence.values[row]]
        return (number << PLACE_BITS | self.heads.values[row] - first) << PLACE_BITS | (
            self.framer.focus.values[row] - first)

    def all(self):
        places = np.empty(self.framer.size, np.int64)
        cdef int64_t* out = <int64_t*>address_of(places, np.int64, self.framer.size)
        cdef Py_ssize_t row
        self.update()
        for row in range(self.framer.size):
            out[row] = self.of(row, self.framer.sentence.values[row])
        return places


@cython.final
cdef class RecallOverlay(Overlay):
    # Of each instance of the lessons; mbsp/stages/overlays/recall.py says what these hold.
    cdef Py_ssize_t n_taught
    cdef const int64_t* places
    cdef const int32_t* by_place
    cdef const int32_t* classes
    cdef const int32_t* before
    cdef const int32_t* after
    cdef const int32_t* words
    cdef const uint8_t* capitals
    cdef Reach reaches[2]  # one for each key

    cdef PerfectHash sentences
    cdef Reader* readers
    cdef int n_features, n_words, n_keys
    cdef const float* weights
    cdef const float* rarity
    cdef float enough
    cdef NameMap names  # None, unless the stage finds names
    cdef Cells* settled
    cdef Places own_places
    cdef Cells* lessons  # each sentence's, or -1
    cdef Cells* every_row
    cdef Cells* keys
    cdef Cells* matches  # for each instance, the taught one with which the longest match there starts, or -1
    cdef Cells* stops  # and where that match stops
    cdef Buffer* scratch

    def __init__(self, Framer framer not None, recall):
        cdef Block block = framer.block
        cdef int number
        Overlay.__init__(self, framer)
        likeness, taught = recall.likeness, recall.taught
        self.n_taught, self.sentences = len(taught.classes), block.hash_table(recall.sentences)
        self.places = <int64_t*>block.keep(taught.places, np.int64, self.n_taught)
        self.by_place, self.classes = ints(block, taught.by_place), ints(block, taught.classes)
        if recall.names:
            self.names, self.words = NameMap(framer), ints(block, recall.names.words)
            self.before, self.after = ints(block, recall.names.before), ints(block, recall.names.after)
            self.settled = block.column("tokens ints settled")
            self.capitals = <uint8_t*>block.keep(recall.names.capitals, np.bool_, self.n_taught)
        self.n_features, self.n_words, self.n_keys = len(likeness.features), len(likeness.words), len(recall.reaches)
        if self.n_features >= MOST_FEATURES or self.n_keys > 2:
            raise ValueError("a likeness has too many features")
        for number, reach in enumerate(recall.reaches):
            self.reaches[number] = Reach(len(reach.instances), ints(block, reach.bounds), ints(block, reach.instances),
                                         ints(block, reach.values), ints(block, reach.needed))
        self.readers = <Reader*>block.zeros(self.n_features, sizeof(Reader))
        for number, feature in enumerate(likeness.features):
            framer.make_reader(feature, {feature.source: recall.values}, &self.readers[number])
        self.weights = <float*>block.keep(likeness.weights, np.float32, self.n_features)
        self.rarity = <float*>block.keep(recall.values.rarity, np.float32, len(recall.values.rarity))
        self.enough, self.own_places, self.scratch = likeness.enough, Places(framer), block.buffer()
        self.lessons, self.every_row, self.keys = block.scratch(), block.scratch(), block.scratch()
        self.matches, self.stops = block.scratch(), block.scratch()

    cdef int revise(self) except -1 nogil:
        cdef Finding match
        cdef Py_ssize_t number, row
        self.find()
        for number in range(self.findings.size):
            match = finding_at(self, number)[0]
            for row in range(match.start, match.stop if match.stands else 0):
                if self.classes[match.entry + row - match.start] >= 0:
                    self.impose(row, self.classes[match.entry + row - match.start])
        return 0

    cdef int apply(self) except -1 nogil:
        return self.settle(self.settled) if self.names is not None else 0

    cdef int find(self) except -1 nogil:
        """Note the instances that lessons decide. Of names that overlap, the first and longest wins."""
        cdef Py_ssize_t row = 0, stop
        cdef bint has_read_names = False, may_yield
        self.findings.size = 0
        self.match_all()
        while row < self.framer.size:
            if self.matches.values[row] < 0:
                row += 1
                continue
            stop = self.stops.values[row]
            may_yield = self.names is not None and self.lessons.values[self.framer.sentence.values[row]] < 0
            if may_yield and not has_read_names:
                has_read_names = self.names.read() == 0
            self.note(row, stop, self.matches.values[row], not (may_yield and self.names.has_longer(row, stop)))
            row = stop
        return 0

    cdef int match_all(self) except -1 nogil:
        cdef Py_ssize_t n = self.framer.size, row, start, stop, number
        cdef int32_t* matches = fill(self.matches, n, -1)
        cdef int32_t* stops = fill(self.stops, n, 0)
        cdef int32_t* lessons = resize(self.lessons, self.block.n_sentences)
        cdef int32_t* rows = resize(self.every_row, n)
        cdef int32_t* keys = resize(self.keys, self.n_keys * n)
        cdef int32_t taught
        self.own_places.update()
        for number in range(self.block.n_sentences):
            lessons[number] = value_of(&self.sentences, sentence_key(self.block, number), -1)
        for row in range(n):
            rows[row] = row
        for number in range(self.n_features):
            prepare(&self.readers[number], self.framer)
        for number in range(self.n_keys):
            gather(&self.readers[number], rows, n, keys + number * n)
        for row in range(n):
            start, stop = row, row + 1
            if lessons[self.framer.sentence.values[row]] >= 0:
                taught = self.taught_at(self.own_places.of(row, lessons[self.framer.sentence.values[row]]))
            else:
                taught = self.nearest(row)
                if taught >= 0 and self.names is not None:
                    start, stop = row - self.before[taught], row + self.after[taught] + 1
            if taught >= 0 and stop > stops[start]:
                matches[start], stops[start] = taught - (row - start), stop
        return 0

    cdef int32_t taught_at(self, int64_t place) noexcept nogil:
        """The instance that a lesson has at this place, if it was given a label; or else -1."""
        cdef Py_ssize_t low = 0, high = self.n_taught, middle
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if self.places[middle] < place else (low, middle)
        if low == self.n_taught or self.places[low] != place or self.classes[self.by_place[low]] < 0:
            return -1
        return self.by_place[low]

    cdef int32_t nearest(self, int32_t row) except -2 nogil:
        """The reaching instance that is likest this one, and of equals the latest; -1 if none is like it."""
        cdef int32_t query[MOST_FEATURES]
        cdef float worth[MOST_FEATURES]
        cdef float evidence[MOST_COMPARED]
        cdef const Reach* reach
        cdef int32_t best = -1, key, start, stop, place
        cdef float most = 0, all_shared = -1, shared
        cdef int number
        for number in range(self.n_keys):
            reach, key = &self.reaches[number], self.keys.values[number * self.framer.size + row]
            start, stop = max(reach.bounds[key], reach.bounds[key + 1] - MOST_COMPARED), reach.bounds[key + 1]
            if start < stop and all_shared < 0:
                all_shared = self.read_query(row, query, worth)
                # Even the commonest words count if all are shared, and a name may need no more than itself.
                most = min(all_shared, self.enough) if self.names is None else 0
            weigh(reach, start, stop - start, self.n_features, query, worth, evidence)
            for place in range(start, stop):
                shared = evidence[place - start]
                if shared > most or (shared == most and reach.instances[place] > best):
                    if self.is_like(reach, place, query, shared, row):
                        most, best = shared, reach.instances[place]
        return best

    cdef float read_query(self, int32_t row, int32_t* query, float* worth) noexcept nogil:
        """Write an instance's values and what sharing each is worth, and return the sum of that."""
        cdef float total = 0
        cdef int feature
        for feature in range(self.n_features):
            gather(&self.readers[feature], &row, 1, &query[feature])
            worth[feature] = self.weights[feature] * (self.rarity[query[feature]] if feature < self.n_words else 1)
            total += worth[feature]
        return total

    cdef bint is_like(
        self, const Reach* reach, int32_t place, const int32_t* query, float evidence, int32_t row
    ) except -1 nogil:
        cdef int32_t different = 0, taught = reach.instances[place]
        cdef int feature
        for feature in range(self.n_features):
            different |= (reach.values[feature * reach.size + place] != query[feature]) << feature
        if different & reach.needed[place]:
            return False
        if self.names is not None:
            if not self.has_whole_name(taught, row):
                return False
            if self.names.reader.labels[self.classes[taught]].type >= 0 and self.before[taught] + self.after[taught]:
                return True  # Several words of a name are evidence enough.
        return evidence >= self.enough or not different

    cdef bint has_whole_name(self, int32_t taught, int32_t row) except -1 nogil:
        """Whether all the words of the name that a taught word is part of stand around this row."""
        cdef const int32_t* bounds = self.block.bounds.values + self.framer.sentence.values[row]
        cdef int32_t offset
        cdef Text word
        if row - self.before[taught] < bounds[0] or row + self.after[taught] >= bounds[1]:
            return False
        for offset in range(-self.before[taught], self.after[taught] + 1):
            if self.keys.values[row + offset] != self.words[taught + offset]:
                return False
            if self.capitals[taught + offset]:
                word = text_at(&self.block.tokens.form, row + offset)
                lower_case(&word, self.scratch)
                if hash_chars(word.chars, word.length) == hash_at(&self.block.tokens.form, row + offset):
                    return False
        return True

    def search(self):
        with nogil:
            self.find()
        return self.found()


cdef void weigh(
    const Reach* reach, int32_t start, int32_t n, int n_features, const int32_t* query, const float* worth,
    float* evidence,
) noexcept nogil:
    """The worth of what each of `n` instances shares with a query. The inner loop becomes vector code."""
    cdef const int32_t* values
    cdef int32_t place, value
    cdef float gain
    cdef int feature
    for place in range(n):
        evidence[place] = 0
    for feature in range(n_features if n else 0):
        values, value, gain = reach.values + feature * reach.size + start, query[feature], worth[feature]
        for place in range(n):
            evidence[place] += gain if values[place] == value else <float>0


cdef const int32_t* ints(Block block, array) except NULL:
    return <int32_t*>block.keep(array, np.int32, array.size)


@cython.final
cdef class TaughtLemmaStep(Step):
    cdef Step lemmatizer
    cdef RecallOverlay recall
    cdef Names* lemmas

    def __init__(self, Step lemmatizer not None, recall):
        Step.__init__(self, lemmatizer.block)
        self.lemmatizer, self.lemmas = lemmatizer, self.block.constant(recall.labels)
        self.recall = RecallOverlay(Framer(self.block), recall)

    cdef int run(self) except -1 nogil:
        cdef Cells* column = &self.block.tokens.lemma
        cdef const Finding* match
        cdef Py_ssize_t number
        self.lemmatizer.run()
        self.recall.framer.frame(False)
        self.recall.find()
        for number in range(self.recall.findings.size):
            match = finding_at(self.recall, number)
            column.values[match.start] = own_code(column, self.lemmas, self.recall.classes[match.entry])
        self.block.edition += 1
        return 0


cdef int compare_pairs(const void* one, const void* other) noexcept nogil:
    return ((<int64_t*>one)[0] > (<int64_t*>other)[0]) - ((<int64_t*>one)[0] < (<int64_t*>other)[0])


@cython.final
cdef class LinkChooser(Chooser):
    cdef Chooser earlier
    cdef PerfectHash sentences
    cdef const int32_t* bounds
    cdef const int32_t* heads
    cdef const int32_t* dependents
    cdef bint by_head  # whether the instances are in the order of their heads, and not of their focuses
    cdef Buffer* pairs  # each as one number that sorts in that order

    def __init__(self, Block block not None, links, Chooser earlier not None):
        self.earlier = earlier
        self.sentences, self.bounds = block.hash_table(links.sentences), ints(block, links.bounds)
        self.heads, self.dependents = ints(block, links.heads), ints(block, links.dependents)
        self.by_head, self.pairs = links.by_head, block.buffer()

    cdef int choose(self, Framer framer) except -1 nogil:
        """Also ask about each taught link, however far it reaches, if it joins two chunks."""
        self.earlier.choose(framer)
        self.pairs.size = 0
        self.add_taught(<PairFramer>framer)
        return self.merge(<PairFramer>framer) if self.pairs.size else 0

    cdef int add(self, int64_t head, int64_t focus) except -1 nogil:
        reserve(self.pairs, 1, sizeof(int64_t))
        (<int64_t*>self.pairs.data)[self.pairs.size] = head << 32 | focus if self.by_head else focus << 32 | head
        self.pairs.size += 1
        return 0

    cdef int add_taught(self, PairFramer framer) except -1 nogil:
        cdef const int32_t* bounds = framer.block.bounds.values
        cdef Py_ssize_t sentence, link
        cdef int32_t lesson, head, focus
        for sentence in range(framer.block.n_sentences):
            lesson = value_of(&self.sentences, sentence_key(framer.block, sentence), -1)
            if lesson < 0:
                continue
            for link in range(self.bounds[lesson], self.bounds[lesson + 1]):
                if bounds[sentence] + max(self.heads[link], self.dependents[link]) < bounds[sentence + 1]:
                    head = framer.units.of_token[bounds[sentence] + self.heads[link]]
                    focus = framer.units.of_token[bounds[sentence] + self.dependents[link]]
                    if head != focus and min(framer.units.last_chunk[head], framer.units.last_chunk[focus]) >= 0:
                        self.add(head, focus)
        return 0

    cdef int merge(self, PairFramer framer) except -1 nogil:
        cdef Py_ssize_t number
        cdef int32_t major, minor
        for number in range(framer.focus.size):
            self.add(framer.head.values[number], framer.focus.values[number])
        cdef int64_t* pairs = <int64_t*>self.pairs.data
        qsort(pairs, self.pairs.size, sizeof(int64_t), compare_pairs)
        framer.start_pairs()
        for number in range(self.pairs.size):
            if number == 0 or pairs[number] != pairs[number - 1]:
                major, minor = pairs[number] >> 32, <int32_t>pairs[number]
                framer.add_pair(major if self.by_head else minor, minor if self.by_head else major)
        return 0
