"""Subject-verb-object triples, read off the relations."""

from mbsp.kernels.facts._verbs import STATUSES

cimport cython
from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, Cells, Chunks, Step, number_at, push, resize
from mbsp.kernels.cascade._classes cimport EXISTENTIAL, LGS, LOC, OBJ, SBJ, TMP, Classes
from mbsp.kernels.cascade._relations cimport RelationTable
from mbsp.kernels.cascade._units cimport BARE_VERB, LOOSE_AUXILIARY, NOUNS, VERBS, Units, sentence_start
from mbsp.kernels.facts._expecting cimport expect_links
from mbsp.kernels.facts._judging cimport Judge
from mbsp.kernels.facts._outline cimport Node, is_conjunct, last_joint
from mbsp.kernels.facts._verbs cimport Stance, status_of
from mbsp.kernels.text._names cimport Names

cdef enum:
    VERB_SLOT, SUBJECT, OBJECT, PASSIVE, POLARITY, AGENT_SLOT, TIME, PLACE, ANTECEDENT, STATUS, N_COLUMNS

COLUMNS = [f"ints {name}" for name in "verb subject object passive negated agent time place antecedent".split()]
COLUMNS.append("labels status")


cdef int add_head_words(Classes classes, Py_ssize_t chunk, Cells* words, int32_t unwanted) except -1 nogil:
    """A chunk's head and the words conjoined with it, as in [cats and dogs]."""
    cdef const Chunks* chunks = &classes.block.chunks
    cdef Py_ssize_t start = chunks.start.values[chunk], head = chunks.head.values[chunk], token
    cdef Py_ssize_t joint = last_joint(classes, start, chunks.end.values[chunk])
    for token in range(start, joint if joint < head else 0):
        if is_conjunct(classes, token, joint, head) and not classes.by_tag[token] & unwanted:
            push(words, token)
    return 0 if classes.by_tag[head] & unwanted else push(words, head)


@cython.final
cdef class TripleStep(Step):
    cdef Units units
    cdef Classes classes
    cdef Judge judge
    cdef Names* statuses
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
        self.relations, self.judge = block.shared(RelationTable), block.shared(Judge)
        self.statuses = block.constant(STATUSES)
        for number in range(N_COLUMNS):
            self.columns[number] = block.column(f"triples {COLUMNS[number]}")
        self.verbs, self.subjects, self.objects = block.scratch(), block.scratch(), block.scratch()
        self.knows_negation = block.language.knows_negation
        self.knows_passives = block.language.knows_passives

    cdef int run(self) except -1 nogil:
        cdef Py_ssize_t unit
        cdef int number
        self.units.update()
        self.block.require(&self.block.relations.type)
        self.first_relation = self.relations.index()
        self.judge.outline.update()
        expect_links(self.judge.outline)
        self.judge.run()
        self.block.clear_table(self.columns[0])
        for number in range(N_COLUMNS):
            resize(self.columns[number], 0)
        for unit in range(self.units.size):
            if self.units.kind[unit] & VERBS:
                self.add_triples(unit)
        self.columns[POLARITY].present, self.columns[PASSIVE].present = self.knows_negation, self.knows_passives
        self.columns[STATUS].present, self.columns[STATUS].names = self.knows_negation, self.statuses
        self.columns[ANTECEDENT].present = self.block.chunks.antecedent.present
        return 0

    cdef int add_triples(self, Py_ssize_t unit) except -1 nogil:
        """One for each verb, subject and object; every conjunct counts on its own."""
        cdef Py_ssize_t chunk = self.units.last_chunk[unit], i, j, k
        cdef int32_t row[N_COLUMNS]
        cdef const Stance* stance
        cdef int number
        self.find_fillers(chunk, SBJ, self.subjects)
        self.find_fillers(chunk, OBJ, self.objects)
        if not (self.subjects.size or self.objects.size or self.is_command(unit)):
            return 0
        resize(self.verbs, 0)
        add_head_words(self.classes, chunk, self.verbs, 0)
        row[PASSIVE], row[AGENT_SLOT] = self.units.passive[unit], self.head_of(self.argument(chunk, LGS))
        row[TIME], row[PLACE] = self.argument(chunk, TMP), self.argument(chunk, LOC)
        for i in range(self.verbs.size):
            stance = self.stance_of(unit, self.verbs.values[i])
            row[POLARITY], row[STATUS] = stance.negated, status_of(stance)
            for j in range(max(self.subjects.size, 1)):
                for k in range(max(self.objects.size, 1)):
                    row[VERB_SLOT] = self.verbs.values[i]
                    row[SUBJECT] = self.subjects.values[j] if self.subjects.size else -1
                    row[OBJECT] = self.objects.values[k] if self.objects.size else -1
                    row[ANTECEDENT] = max(self.antecedent_of(row[SUBJECT]), self.antecedent_of(row[OBJECT]))
                    for number in range(N_COLUMNS):
                        push(self.columns[number], row[number])
        return 0

    cdef const Stance* stance_of(self, Py_ssize_t unit, int32_t token) noexcept nogil:
        cdef const Node* node = &self.judge.nodes[unit]
        cdef int32_t row = node.first_verb
        while row < node.last_verb and self.judge.verbs.rows[row].token < token:
            row += 1
        return &self.judge.verbs.rows[row].stance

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
