"""Subject-verb-object triples, read off the relations."""

cimport cython
from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, Cells, Chunks, Step, number_at, push, resize
from mbsp.kernels.cascade._classes cimport (
    CANCELS_NEGATION, COMMA, CONJUNCTION, EXISTENTIAL, LGS, LOC, NAME_JOINER, NEGATED_AFTERWARDS, NEGATION,
    NEGATIVE_OPENER, NOUN, OBJ, POSSESSIVE_PRONOUN, PRONOUN, SBJ, SINGULAR_NOUN, TMP, VERB, Classes,
)
from mbsp.kernels.cascade._relations cimport RelationTable
from mbsp.kernels.cascade._units cimport (
    BARE_VERB, LOOSE_AUXILIARY, NOUN_CHUNK, NOUNS, VERBS, Units, kind_near, sentence_start, sentence_stop,
)

cdef enum:
    VERB_SLOT, SUBJECT, OBJECT, PASSIVE, NEGATED, AGENT, TIME, PLACE, ANTECEDENT, N_COLUMNS

COLUMNS = "verb subject object passive negated agent time place antecedent".split()


cdef inline bint is_joint(Classes classes, Py_ssize_t token) noexcept nogil:
    return classes.by_tag[token] & CONJUNCTION and not classes.by_word[token] & NAME_JOINER


cdef inline bint is_nominal(Classes classes, Py_ssize_t token) noexcept nogil:
    return classes.by_tag[token] & (NOUN | PRONOUN) and not classes.by_tag[token] & POSSESSIVE_PRONOUN


cdef bint is_conjunct(Classes classes, Py_ssize_t token, Py_ssize_t last_joint, Py_ssize_t head) noexcept nogil:
    """Whether a word before the last "and" of its chunk is on a par with the head."""
    if not (is_joint(classes, token + 1) or classes.by_tag[token + 1] & COMMA):
        return False
    if classes.by_tag[token] & classes.by_tag[head] & VERB:
        return True
    # In "research and development costs" the two nouns only modify the head.
    if head > last_joint + 1 and classes.by_tag[token] & SINGULAR_NOUN and is_nominal(classes, last_joint + 1):
        return False
    return is_nominal(classes, token) and is_nominal(classes, head)


cdef int add_head_words(Classes classes, Py_ssize_t chunk, Cells* words, int32_t unwanted) except -1 nogil:
    """A chunk's head and the words conjoined with it, as in [cats and dogs]."""
    cdef const Chunks* chunks = &classes.block.chunks
    cdef Py_ssize_t start = chunks.start.values[chunk], head = chunks.head.values[chunk], token
    cdef Py_ssize_t last_joint = chunks.end.values[chunk] - 1
    while last_joint > start and not is_joint(classes, last_joint):
        last_joint -= 1
    for token in range(start, last_joint if last_joint < head else 0):
        if is_conjunct(classes, token, last_joint, head) and not classes.by_tag[token] & unwanted:
            push(words, token)
    return 0 if classes.by_tag[head] & unwanted else push(words, head)


@cython.final
cdef class TripleStep(Step):
    cdef Units units
    cdef Classes classes
    cdef RelationTable relations
    cdef const int32_t* first_relation
    cdef Cells* columns[N_COLUMNS]
    cdef Cells* verbs
    cdef Cells* subjects
    cdef Cells* objects
    cdef bint knows_negation, knows_passives

    def __init__(self, Block block not None):
        cdef int number
        Step.__init__(self, block)
        self.units, self.classes = block.shared(Units), block.shared(Classes)
        self.relations = block.shared(RelationTable)
        for number in range(N_COLUMNS):
            self.columns[number] = block.column(f"triples ints {COLUMNS[number]}")
        self.verbs, self.subjects, self.objects = block.scratch(), block.scratch(), block.scratch()
        self.knows_negation = bool(block.language.entry("grammar.words.negation"))
        self.knows_passives = bool(block.language.entry("grammar.lemmas.passive_auxiliary"))

    cdef int run(self) except -1 nogil:
        cdef Py_ssize_t unit
        cdef int number
        self.units.update()
        self.block.require(&self.block.relations.type)
        self.first_relation = self.relations.index()
        self.block.clear_table(self.columns[0])
        for number in range(N_COLUMNS):
            resize(self.columns[number], 0)
        for unit in range(self.units.size):
            if self.units.kind[unit] & VERBS:
                self.add_triples(unit)
        self.columns[NEGATED].present, self.columns[PASSIVE].present = self.knows_negation, self.knows_passives
        self.columns[ANTECEDENT].present = self.block.chunks.antecedent.present
        return 0

    cdef int add_triples(self, Py_ssize_t unit) except -1 nogil:
        """One for each verb, subject and object; every conjunct counts on its own."""
        cdef Py_ssize_t chunk = self.units.last_chunk[unit], i, j, k
        cdef int32_t row[N_COLUMNS]
        cdef int number
        self.find_fillers(chunk, SBJ, self.subjects)
        self.find_fillers(chunk, OBJ, self.objects)
        if not (self.subjects.size or self.objects.size or self.is_command(unit)):
            return 0
        resize(self.verbs, 0)
        add_head_words(self.classes, chunk, self.verbs, 0)
        row[PASSIVE], row[AGENT] = self.units.passive[unit], self.head_of(self.argument(chunk, LGS))
        row[TIME], row[PLACE] = self.argument(chunk, TMP), self.argument(chunk, LOC)
        for i in range(self.verbs.size):
            for j in range(max(self.subjects.size, 1)):
                for k in range(max(self.objects.size, 1)):
                    row[VERB_SLOT] = self.verbs.values[i]
                    row[SUBJECT] = self.subjects.values[j] if self.subjects.size else -1
                    row[OBJECT] = self.objects.values[k] if self.objects.size else -1
                    row[NEGATED] = (self.is_negated(unit, row[VERB_SLOT]) or self.is_denied(row[SUBJECT])
                                    or self.is_denied(row[OBJECT]))
                    row[ANTECEDENT] = max(self.antecedent_of(row[SUBJECT]), self.antecedent_of(row[OBJECT]))
                    for number in range(N_COLUMNS):
                        push(self.columns[number], row[number])
        return 0

    cdef int find_fillers(self, Py_ssize_t verb, int32_t kind, Cells* words) except -1 nogil:
        cdef Py_ssize_t row
        resize(words, 0)
        for row in range(self.first_relation[verb], self.first_relation[verb + 1]):
            if number_at(self.classes.relation_types, row) == kind:
                # "There is a book" is about the book.
                add_head_words(self.classes, self.block.relations.argument.values[row], words, EXISTENTIAL)
        return 0

    cdef int32_t argument(self, Py_ssize_t verb, int32_t kind) noexcept nogil:
        """The first of this kind, or -1."""
        cdef Py_ssize_t row
        for row in range(self.first_relation[verb], self.first_relation[verb + 1]):
            if number_at(self.classes.relation_types, row) == kind:
                return self.block.relations.argument.values[row]
        return -1

    cdef inline int32_t head_of(self, int32_t chunk) noexcept nogil:
        return self.block.chunks.head.values[chunk] if chunk >= 0 else -1

    cdef int32_t antecedent_of(self, int32_t token) noexcept nogil:
        cdef Py_ssize_t chunk
        if token >= 0 and self.block.chunks.antecedent.present:
            for chunk in range(self.units.first_chunk[self.units.of_token[token]],
                               self.units.last_chunk[self.units.of_token[token]] + 1):
                if self.head_of(chunk) == token:
                    return self.head_of(self.block.chunks.antecedent.values[chunk])
        return -1

    cdef bint is_command(self, Py_ssize_t verb) noexcept nogil:
        """A bare verb that opens its sentence, whether or not it has an object."""
        cdef Py_ssize_t unit
        if self.units.kind[verb] != BARE_VERB:
            return False
        for unit in range(sentence_start(self.units, verb), verb):
            if self.units.kind[unit] & (NOUNS | LOOSE_AUXILIARY | VERBS):
                return False
        return True

    cdef bint is_negated(self, Py_ssize_t unit, Py_ssize_t verb) noexcept nogil:
        """By "not" or "never" at the verb chunk or its inverted auxiliary."""
        cdef const int32_t* starts = self.units.start
        cdef const int32_t* words = self.classes.by_word
        cdef Py_ssize_t first = starts[unit] - 1, stop = starts[unit + 1], token
        cdef Py_ssize_t sentence_end = starts[sentence_stop(self.units, unit)]
        if kind_near(self.units, unit, -3) == LOOSE_AUXILIARY and kind_near(self.units, unit, -1) == NOUN_CHUNK:
            first = starts[unit - 3]
        if self.classes.by_lemma[verb] & NEGATED_AFTERWARDS:  # "is not ready", but "decided not to go"
            stop += 1
        for token in range(max(first, starts[sentence_start(self.units, unit)]), min(stop, sentence_end)):
            if words[token] & NEGATION and not (token + 1 < sentence_end and words[token + 1] & CANCELS_NEGATION):
                return True
        return False

    cdef inline bint is_denied(self, int32_t token) noexcept nogil:
        """By "no" or "nobody" at the start of its phrase."""
        return token >= 0 and self.classes.by_word[self.units.start[self.units.of_token[token]]] & NEGATIVE_OPENER
