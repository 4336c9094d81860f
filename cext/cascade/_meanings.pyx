"""The stages that look pairs of words up in a dictionary of their own: senses of nouns, and semantic roles."""

cimport cython
from libc.stdint cimport int32_t, uint64_t
from mbsp.kernels.cascade._block cimport (
    Block, Cells, Chunks, fill, floats, hash_at, labelled, number_at, own_code, push, resize, text_at,
)
from mbsp.kernels.cascade._classes cimport IOBJ, NP, OBJ, PRD, SBJ, Classes
from mbsp.kernels.cascade._framing cimport Framer, is_blank
from mbsp.kernels.cascade._pairs cimport PairFramer, reach_left, reach_right
from mbsp.kernels.cascade._relations cimport RelationTable
from mbsp.kernels.cascade._units cimport (
    ADJECTIVE_CHUNK, ADVERB_CHUNK, BARE_PREPOSITION, INFINITIVE, NOUNS, PARTICLE, PNP, SUBORDINATOR, VERBS,
    WH_ADVERB_CHUNK, kind_near, unit_of_chunk, verbs_between,
)
from mbsp.kernels.cascade._words cimport forget_if_full
from mbsp.kernels.text._names cimport Names, Text, intern
from mbsp.kernels.text._spelling cimport lower_case
from mbsp.kernels.text.buffers cimport Buffer
from mbsp.kernels.text.hashing cimport PerfectHash, chain, hash_chars, value_of

SLOTS = ["<subject>", "<passive subject>", "<object>"]
USES = ["<no complement>", "<one complement>", "<two complements>", "<passive>"]
ALL_LABELS = "<labels>"

cdef enum:
    PHRASES = NOUNS | ADJECTIVE_CHUNK | ADVERB_CHUNK | WH_ADVERB_CHUNK | PNP | BARE_PREPOSITION


cdef struct Dictionary:
    PerfectHash entries
    Names* values  # The first is "".
    Buffer* scratch


cdef Dictionary dictionary_in(Block block, dictionary) except *:
    return Dictionary(block.hash_table(dictionary.entries), block.constant(dictionary.values), block.buffer())


cdef inline int32_t find(const Dictionary* dictionary, uint64_t first, uint64_t second) noexcept nogil:
    return value_of(&dictionary.entries, chain(first, second), 0)


cdef inline uint64_t blank_key() noexcept nogil:
    return hash_chars(NULL, 0)


cdef int32_t lowered_code(Cells* column, const Cells* words, int32_t token, Buffer* scratch) except -1 nogil:
    """The code, among a column's own names, of a token's word in lower case; for -1, that of ""."""
    cdef Text text = text_at(words, token) if token >= 0 else Text(NULL, 0)
    lower_case(&text, scratch)
    return intern(&column.own_names, text)


cdef uint64_t lowered_key(const Cells* words, int32_t token, Buffer* scratch) except? 0 nogil:
    cdef Text text = text_at(words, token)
    lower_case(&text, scratch)
    return hash_chars(text.chars, text.length)


cdef int32_t* start_column(Cells* column, Py_ssize_t size) except NULL nogil:
    forget_if_full(&column.own_names)
    return labelled(column, size, &column.own_names)


cdef int32_t relation_code(Cells* column, Block block, int32_t row) except -1 nogil:
    return own_code(column, block.relations.type.names, block.relations.type.values[row] if row >= 0 else -1)


@cython.final
cdef class SenseFramer(Framer):
    cdef Classes classes
    cdef Dictionary dictionary
    cdef Names* labels_or_blank
    cdef Cells* first
    cdef Cells* instance_of  # each chunk's, or -1
    cdef Cells* relation_of
    cdef Cells* relation
    cdef Cells* preposition
    cdef Cells* governor
    cdef Cells* senses
    cdef Cells* compound

    def __init__(self, Block block not None, dictionary):
        Framer.__init__(self, block)
        self.classes, self.dictionary = block.shared(Classes), dictionary_in(block, dictionary)
        self.first, self.instance_of, self.relation_of = self.add_anchor("first"), block.scratch(), block.scratch()
        self.relation, self.preposition = self.add_own("relation"), self.add_own("preposition")
        self.governor, self.senses = self.add_own("governor"), self.add_own("senses", dictionary.values)
        self.compound = self.add_own("compound", dictionary.values)

    cdef int set_labels(self, strings) except -1:
        self.labels_or_blank = self.block.constant([*strings, ""])
        return Framer.set_labels(self, strings)

    cdef int choose(self) except -1 nogil:
        """The head of each noun chunk."""
        cdef const Chunks* chunks = &self.block.chunks
        cdef int32_t* instance_of = fill(self.instance_of, chunks.start.size, -1)
        cdef Py_ssize_t chunk
        self.block.require(&chunks.type)
        self.block.require(&chunks.head)
        self.block.require(&chunks.pnp)
        self.classes.update()
        resize(self.focus, 0)
        resize(self.first, 0)
        for chunk in range(chunks.start.size):
            if number_at(self.classes.chunk_types, chunk) == NP:
                instance_of[chunk] = self.focus.size
                push(self.focus, chunks.head.values[chunk])
                push(self.first, chunks.start.values[chunk])
        return 0

    cdef int describe(self) except -1 nogil:
        cdef int32_t* relation_of = fill(self.relation_of, self.instance_of.size, -1)
        cdef Py_ssize_t row, chunk, count = 0
        for row in range(self.block.relations.type.size):
            relation_of[self.block.relations.argument.values[row]] = row
        for chunk in range(self.instance_of.size):
            count += self.instance_of.values[chunk] >= 0
        if count != self.size:
            raise ValueError("the instances are not the batch's noun chunks")
        start_column(self.relation, self.size)
        start_column(self.preposition, self.size)
        start_column(self.governor, self.size)
        resize(self.senses, self.size)
        resize(self.compound, self.size)
        for chunk in range(self.instance_of.size):
            if self.instance_of.values[chunk] >= 0:
                self.describe_noun(chunk, self.instance_of.values[chunk])
        return 0

    cdef int describe_noun(self, Py_ssize_t chunk, Py_ssize_t row) except -1 nogil:
        """Its relation and preposition, the verb or anchor that it depends on, and its possible senses."""
        cdef const Chunks* chunks = &self.block.chunks
        cdef Cells* forms = &self.block.tokens.form
        cdef const Cells* lemmas = &self.block.tokens.lemma if self.block.tokens.lemma.present else forms
        cdef Buffer* scratch = self.dictionary.scratch
        cdef int32_t head = chunks.head.values[chunk], opener = chunks.pnp.values[chunk]
        cdef int32_t relation = self.relation_of.values[chunk], governor = -1
        if relation >= 0:
            governor = self.block.relations.verb.values[relation]
        elif opener >= 0 and chunks.anchor.present:
            governor = chunks.anchor.values[opener]
        self.relation.values[row] = relation_code(self.relation, self.block, relation)
        self.preposition.values[row] = lowered_code(
            self.preposition, lemmas, chunks.head.values[opener] if opener >= 0 else -1, scratch)
        self.governor.values[row] = lowered_code(
            self.governor, lemmas, chunks.head.values[governor] if governor >= 0 else -1, scratch)
        cdef uint64_t noun = lowered_key(lemmas, head, scratch)
        self.senses.values[row], self.compound.values[row] = find(&self.dictionary, blank_key(), noun), 0
        if head > chunks.start.values[chunk]:
            self.compound.values[row] = find(&self.dictionary, lowered_key(forms, head - 1, scratch), noun)
        return 0

    cdef int apply(self) except -1 nogil:
        """A relative pronoun has the sense of its noun."""
        cdef const Cells* antecedents = &self.block.chunks.antecedent
        cdef int32_t* senses = labelled(&self.block.chunks.sense, self.instance_of.size, self.labels_or_blank)
        cdef Py_ssize_t chunk, row
        for chunk in range(self.instance_of.size):
            row = self.instance_of.values[chunk]
            if row >= 0 and antecedents.present and antecedents.values[chunk] >= 0:
                row = self.instance_of.values[antecedents.values[chunk]]
            senses[chunk] = self.choice.values[row] if row >= 0 else self.labels.size
        return 0


@cython.final
cdef class RoleFramer(PairFramer):
    cdef RelationTable table
    cdef const int32_t* first_relation
    cdef Dictionary dictionary
    cdef Names* slots
    cdef Names* uses
    cdef uint64_t all_labels
    cdef int left, right
    cdef Cells* claims
    cdef Cells* predicate
    cdef Cells* relation
    cdef Cells* elsewhere
    cdef Cells* bond
    cdef Cells* slot
    cdef Cells* usual
    cdef Cells* numbered_labels
    cdef Cells* valency

    def __init__(self, Block block not None, dictionary):
        PairFramer.__init__(self, block)
        self.table, self.dictionary = block.shared(RelationTable), dictionary_in(block, dictionary)
        self.slots, self.uses = block.constant(SLOTS), block.constant(USES)
        self.all_labels, self.claims = block.constant([ALL_LABELS]).hashes[0], block.scratch()
        self.left, self.right = block.language.reach("roles_left"), block.language.reach("roles_right")
        self.predicate, self.relation = self.add_own("predicate"), self.add_own("relation")
        self.elsewhere, self.bond = self.add_own("elsewhere"), self.add_own("bond", ["free", "elsewhere", "attached"])
        self.slot, self.usual = self.add_own("slot"), self.add_own("usual", dictionary.values)
        self.numbered_labels = self.add_own("labels", dictionary.values)
        self.valency = self.add_own("valency", ["-", "S", "O", "SO", "I", "SI", "OI", "SOI"])

    cdef int choose(self) except -1 nogil:
        cdef Py_ssize_t verb, focus
        self.start_pairs()
        self.block.require(&self.block.tokens.lemma)
        self.block.require(&self.block.chunks.anchor)
        self.block.require(&self.block.relations.type)
        self.first_relation = self.table.index()
        for verb in range(self.units.size):
            if self.units.kind[verb] & VERBS:
                for focus in range(reach_left(self.units, verb, PHRASES, self.left),
                                   reach_right(self.units, verb, PHRASES, self.right)):
                    if self.units.kind[focus] & PHRASES and self.may_link(verb, focus):
                        self.add_pair(verb, focus)
        return 0

    cdef bint may_link(self, Py_ssize_t verb, Py_ssize_t focus) noexcept nogil:
        cdef int32_t crossed = verbs_between(self.units, verb, focus)
        if crossed == 0 or self.relation_row(verb, focus) >= 0 or self.governor(focus) == self.units.last_chunk[verb]:
            return True
        # Only a noun is reached across other verbs: an infinitive's or participle's understood subject.
        return focus < verb and self.units.kind[focus] & (NOUNS | PNP) and crossed <= 2

    cdef int32_t relation_row(self, Py_ssize_t verb, Py_ssize_t focus) noexcept nogil:
        """That of the grammatical relation between two units, or -1."""
        cdef Py_ssize_t chunk = self.units.last_chunk[verb], row
        for row in range(self.first_relation[chunk], self.first_relation[chunk + 1]):
            if unit_of_chunk(self.units, self.block.relations.argument.values[row]) == focus:
                return row
        return -1

    cdef int32_t governor(self, Py_ssize_t unit) noexcept nogil:
        cdef const Chunks* chunks = &self.block.chunks
        cdef int32_t chunk = self.units.first_chunk[unit]
        return max(chunks.anchor.values[chunk], chunks.modifies.values[chunk] if chunks.modifies.present else -1)

    cdef int describe(self) except -1 nogil:
        # What a phrase is to any verb says much of whether it is this one's understood subject.
        cdef int32_t* claims = fill(self.claims, self.units.size, -1)
        cdef int32_t verb, focus, row
        cdef Py_ssize_t pair
        for pair in range(self.size):
            verb, focus = self.head.values[pair], self.focus.values[pair]
            if self.units.last_chunk[verb] < 0 or self.units.last_chunk[focus] < 0:
                raise ValueError("a role must join two chunks")
            if self.relation_row(verb, focus) >= 0:
                claims[focus] = self.relation_row(verb, focus)
        start_column(self.predicate, self.size)
        start_column(self.relation, self.size)
        start_column(self.elsewhere, self.size)
        start_column(self.slot, self.size)
        resize(self.bond, self.size)
        resize(self.usual, self.size)
        resize(self.numbered_labels, self.size)
        resize(self.valency, self.size)
        for pair in range(self.size):
            verb, focus = self.head.values[pair], self.focus.values[pair]
            row = self.relation_row(verb, focus)
            self.describe_verb(pair, verb)
            self.relation.values[pair] = relation_code(self.relation, self.block, row)
            self.elsewhere.values[pair] = relation_code(self.elsewhere, self.block, claims[focus] if row < 0 else -1)
            self.bond.values[pair] = (self.governor(focus) >= 0) + (self.governor(focus) == self.units.last_chunk[verb])
            self.slot.values[pair] = self.slot_of(verb, focus)
            self.usual.values[pair] = find(&self.dictionary, hash_at(self.predicate, pair), hash_at(self.slot, pair))
        return PairFramer.describe(self)

    cdef int describe_verb(self, Py_ssize_t pair, Py_ssize_t verb) except -1 nogil:
        cdef Py_ssize_t chunk = self.units.last_chunk[verb], row
        cdef int32_t kind, valency = 0, complements = kind_near(self.units, verb, 1) & (SUBORDINATOR | INFINITIVE) != 0
        for row in range(self.first_relation[chunk], self.first_relation[chunk + 1]):
            kind = number_at(self.units.classes.relation_types, row)
            complements += kind == OBJ or kind == IOBJ or kind == PRD
            valency |= (kind == SBJ) | (kind == OBJ) << 1 | (kind == IOBJ) << 2
        self.valency.values[pair] = valency
        # A verb's sense depends on its use: "ran home" is not "ran a shop".
        self.predicate.values[pair] = self.predicate_of(verb, 3 if self.units.passive[verb] else min(complements, 2))
        self.numbered_labels.values[pair] = find(&self.dictionary, hash_at(self.predicate, pair), self.all_labels)
        return 0

    cdef int32_t predicate_of(self, Py_ssize_t verb, int use) except -1 nogil:
        """The verb's lemma, or the phrasal verb that it makes with a particle after it or after its object."""
        cdef const Cells* lemmas = &self.block.tokens.lemma
        cdef const Names* names = self.predicate.names
        cdef int32_t code = lowered_code(self.predicate, lemmas, self.units.head[verb], self.dictionary.scratch), found
        cdef Py_ssize_t offset = 1 if kind_near(self.units, verb, 1) == PARTICLE else 2
        cdef uint64_t particle = blank_key()
        if kind_near(self.units, verb, offset) == PARTICLE:
            particle = lowered_key(lemmas, self.units.head[verb + offset], self.dictionary.scratch)
        found = find(&self.dictionary, particle, names.hashes[code])
        code = own_code(self.predicate, self.dictionary.values, found) if found else code
        found = find(&self.dictionary, names.hashes[code], self.uses.hashes[use])
        return own_code(self.predicate, self.dictionary.values, found) if found else code

    cdef int32_t slot_of(self, Py_ssize_t verb, Py_ssize_t focus) except -1 nogil:
        """A phrase's preposition, or else its place beside the verb."""
        if self.units.kind[focus] & (PNP | BARE_PREPOSITION):
            return lowered_code(self.slot, &self.block.tokens.form, self.units.start[focus], self.dictionary.scratch)
        return own_code(self.slot, self.slots, 2 if focus > verb else self.units.passive[verb])

    cdef int apply(self) except -1 nogil:
        cdef Cells* roles = &self.block.relations.role
        cdef int32_t verb, focus, argument
        cdef Py_ssize_t pair
        roles.present = False
        self.table.reopen()
        for pair in range(self.size):
            verb, focus = self.head.values[pair], self.focus.values[pair]
            if not is_blank(self.labels, self.choice.values[pair]) and self.relation_row(verb, focus) < 0:
                argument = (self.units.first_chunk if self.units.kind[focus] == PNP else self.units.last_chunk)[focus]
                self.table.add(self.units.last_chunk[verb], argument, NULL, -1, floats(self.chance)[pair])
        self.table.sort()  # which also brings `first_relation` up to date
        start_column(roles, 0)
        fill(roles, self.block.relations.verb.size, own_code(roles, NULL, -1))
        for pair in range(self.size):
            if not is_blank(self.labels, self.choice.values[pair]):
                roles.values[self.relation_row(self.head.values[pair], self.focus.values[pair])] = self.role_name(pair)
        return 0

    cdef int32_t role_name(self, Py_ssize_t pair) except -1 nogil:
        """The label's name for this predicate, or for any, or else the label itself."""
        cdef uint64_t label = hash_at(self.choice, pair)
        cdef int32_t name = find(&self.dictionary, hash_at(self.predicate, pair), label)
        name = name or find(&self.dictionary, blank_key(), label)
        if name:
            return own_code(&self.block.relations.role, self.dictionary.values, name)
        return own_code(&self.block.relations.role, self.labels, self.choice.values[pair])
