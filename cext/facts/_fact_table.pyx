"""The tables `facts` and `extras` of a block, with the text of each phrase."""

from mbsp.kernels.facts._verbs import STATUSES

cimport cython
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy
from mbsp.kernels.cascade._block cimport Block, Cells, Tokens, floats, own_code, push, resize, text_at
from mbsp.kernels.facts._cues cimport NEGATIVE_DETERMINER
from mbsp.kernels.facts._extents cimport Extents, Phrase
from mbsp.kernels.facts._outline cimport NOMINAL
from mbsp.kernels.facts._verbs cimport Stance, status_of
from mbsp.kernels.facts.typed cimport is_spaced, typed_word
from mbsp.kernels.text._names cimport Text, clear_names, intern, name_of
from mbsp.kernels.text._spelling cimport respell, spelling_of
from mbsp.kernels.text.buffers cimport reserve

ROLES = "other time place direction manner reason extent recipient complement condition".split()


@cython.final
cdef class FactTable:
    def __init__(self, Block block not None):
        self.block, self.extents = block, block.shared(Extents)
        self.token, self.verb = self.column("facts ints token"), self.column("facts ints verb")
        self.subject, self.object, self.source = self.slot("subject"), self.slot("object"), self.slot("source")
        self.cue, self.negator = self.column("facts ints cue"), self.column("facts ints negator")
        self.negated, self.passive = self.column("facts ints negated"), self.column("facts ints passive")
        self.predicate, self.status = self.column("facts labels predicate"), self.column("facts labels status")
        self.left, self.right = self.column("facts labels left"), self.column("facts labels right")
        self.relation, self.confidence = self.column("facts labels relation"), self.column("facts scores confidence")
        self.extra_fact, self.extra_text = self.column("extras ints fact"), self.column("extras labels text")
        self.extra_start, self.extra_end = self.column("extras ints start"), self.column("extras ints end")
        self.extra_role = self.column("extras labels role")
        self.multiword, self.joined = block.column("tokens labels multiword"), block.column("tokens ints joined")
        self.statuses, self.roles = block.constant(STATUSES), block.constant(ROLES)
        self.copula = block.constant([str(block.language.entry("facts.copula") or "")])
        self.chars, self.respelled, self.lower = block.buffer(), block.buffer(), spelling_of(["lower"])

    cdef Cells* column(self, str key) except NULL:
        self.columns[self.n_columns], self.is_text[self.n_columns] = self.block.column(key), " labels " in key
        self.n_columns += 1
        return self.columns[self.n_columns - 1]

    cdef Slot slot(self, str name) except *:
        return Slot(
            self.column(f"facts ints {name}_start"), self.column(f"facts ints {name}_end"),
            self.column(f"facts ints {name}_head"), self.column(f"facts labels {name}"),
            self.column(f"facts labels {name}_type"),
        )

    cdef int start(self) except -1 nogil:
        cdef Cells* column
        cdef Py_ssize_t i
        self.block.clear_table(self.token)
        self.block.clear_table(self.extra_fact)
        for i in range(self.n_columns):
            column = self.columns[i]
            resize(column, 0)
            if self.is_text[i]:
                column.names = &column.own_names
                clear_names(column.names)
        self.status.names, self.extra_role.names = self.statuses, self.roles
        return 0

    cdef int add(
        self, const Statement* statement, const Phrase* subject, const Phrase* object, float confidence
    ) except -1 nogil:
        """`subject` and `object` are as written: those of a passive that is turned change places here."""
        cdef Stance stance = statement.stance
        cdef const Extra* extra
        cdef int32_t row = self.token.size
        cdef int i
        stance.negated ^= subject.excepted or object.excepted
        push(self.token, statement.token)
        push(self.verb, statement.token if statement.has_verb else -1)
        push(self.cue, stance.cue if stance.open or stance.reported else -1)
        push(self.negator, stance.negator if stance.negated else -1)
        push(self.negated, stance.negated)
        push(self.passive, statement.passive)
        push(self.status, status_of(&stance))
        push(self.confidence, 0)
        floats(self.confidence)[row] = confidence
        self.write_phrase(&self.subject, object if statement.turned else subject, True)
        self.write_phrase(&self.object, subject if statement.turned else object, True)
        self.write_phrase(&self.source, &statement.source, False)
        self.write_predicate(statement)
        self.write_relation(statement)
        self.spell(subject.start, subject.end)
        self.finish(self.left)
        self.spell(object.start, object.end)
        self.finish(self.right)
        for i in range(statement.n_extras):
            extra = &statement.extras[i]
            push(self.extra_fact, row)
            push(self.extra_start, extra.start)
            push(self.extra_end, extra.end)
            push(self.extra_role, extra.role)
            self.spell(extra.start, extra.end)
            self.finish(self.extra_text)
        return 0

    cdef int write_phrase(self, const Slot* slot, const Phrase* phrase, bint bare) except -1 nogil:
        """A `bare` phrase goes without the "no" that has become its fact's negation."""
        cdef const int32_t* cues = self.extents.outline.cues.by_word
        cdef const Cells* types = &self.block.entities.type
        cdef int32_t start = phrase.start, entity = -1
        if start >= 0 and self.extents.nodes[phrase.unit].kind & NOMINAL:
            entity = self.extents.entity[phrase.head]
            while (
                bare and start < phrase.head and cues[start] & NEGATIVE_DETERMINER
                and self.extents.nodes[phrase.unit].role
            ):
                start += 1
        push(slot.start, start)
        push(slot.end, phrase.end)
        push(slot.head, phrase.head)
        push(slot.type, own_code(slot.type, types.names, types.values[entity] if entity >= 0 else -1))
        self.spell(start, phrase.end)
        return self.finish(slot.text)

    cdef int write_predicate(self, const Statement* statement) except -1 nogil:
        cdef const Tokens* tokens = &self.block.tokens
        cdef bint stays_passive = statement.passive and not statement.turned
        if stays_passive or not statement.has_verb:
            self.append(name_of(self.copula, 0), True)
        if statement.has_verb:
            self.spell_lower(&tokens.form if stays_passive or not tokens.lemma.present else &tokens.lemma,
                             statement.token, statement.token + 1)
        if statement.particle >= 0:
            self.spell_lower(&tokens.form, statement.particle, statement.particle + 1)
        if not statement.turned:
            self.spell_lower(&tokens.form, statement.preposition_start, statement.preposition_end)
        return self.finish(self.predicate)

    cdef int write_relation(self, const Statement* statement) except -1 nogil:
        if not statement.has_verb:
            self.append(name_of(self.copula, 0), True)
        self.spell(statement.relation_start, statement.relation_end)
        if statement.particle >= statement.relation_end:
            self.spell(statement.particle, statement.particle + 1)
        self.spell(statement.preposition_start, statement.preposition_end)
        if statement.complementizer >= 0:
            self.spell(statement.complementizer, statement.complementizer + 1)
        return self.finish(self.relation)

    cdef int spell(self, int32_t start, int32_t end) except -1 nogil:
        """Add tokens as they were typed, with one space wherever there was any white space."""
        cdef const Tokens* tokens = &self.block.tokens
        cdef int32_t token = start, stop
        cdef bint is_whole
        while token < end:
            stop = token + 1
            while self.joined.present and stop < self.block.n_tokens and self.joined.values[stop]:
                stop += 1
            # French "du" stands for its two words, unless the phrase has only one of them.
            is_whole = token + 1 < stop <= end and self.multiword.present and not self.joined.values[token]
            self.append(
                text_at(self.multiword, token) if is_whole else typed_word(tokens, token),
                token == start or is_spaced(tokens, token),
            )
            token = stop if is_whole else token + 1
        return 0

    cdef int spell_lower(self, const Cells* column, int32_t start, int32_t end) except -1 nogil:
        cdef int32_t token
        cdef Text text
        for token in range(start, end):
            text = text_at(column, token)
            respell(&self.lower, &text, self.respelled)
            self.append(text, True)
        return 0

    cdef int append(self, Text text, bint spaced) except -1 nogil:
        reserve(self.chars, text.length + 1, sizeof(uint32_t))
        cdef uint32_t* chars = <uint32_t*>self.chars.data
        if spaced and self.chars.size:
            chars[self.chars.size] = u" "
            self.chars.size += 1
        memcpy(chars + self.chars.size, text.chars, text.length * sizeof(uint32_t))
        self.chars.size += text.length
        return 0

    cdef int finish(self, Cells* column) except -1 nogil:
        """Make what has been spelled the column's next row."""
        push(column, intern(column.names, Text(<uint32_t*>self.chars.data, self.chars.size)))
        self.chars.size = 0
        return 0
