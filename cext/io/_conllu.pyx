"""CoNLL-U. Its tools need a tree, so the chunks and their links are written as one."""

cimport cython
cimport mbsp.kernels.io._universal as pos
from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, Cells, Chunks, Relations, fill, number_at, text_at
from mbsp.kernels.cascade._classes cimport IOBJ, NP, OBJ, PRD, SBJ, VP, Classes
from mbsp.kernels.io._link_labels cimport LinkLabels
from mbsp.kernels.io._output cimport Escapes, Literal, write, write_literal, write_number
from mbsp.kernels.io._universal cimport UniversalTags
from mbsp.kernels.io._writing cimport Label, Writer, has_text, write_label

DEPRELS = "dep root nsubj obj iobj xcomp obl nmod advmod case det amod nummod aux compound punct".split()
MISC_KEYS = ["Chunk", "PNP", "Relation", "Anchor", "NER"]

cdef enum:  # in the order of DEPRELS
    DEP, ROOT, NSUBJ, DOBJ, DIOBJ, XCOMP, OBL, NMOD, ADVMOD, CASE, DET, AMOD, NUMMOD, AUX, COMPOUND, PUNCT

cdef enum:
    N_MISC = 5
    HEADLESS = -1


cdef int32_t label_in_chunk(int32_t word_class, bint in_noun_chunk) noexcept nogil:
    if word_class == pos.PUNCT:
        return PUNCT
    if word_class == pos.ADV:
        return ADVMOD
    if not in_noun_chunk:
        return AUX if word_class == pos.AUX else DEP
    if word_class == pos.NOUN or word_class == pos.PROPN:
        return COMPOUND
    if word_class == pos.ADP:
        return CASE
    return DET if word_class == pos.DET else AMOD if word_class == pos.ADJ else NUMMOD if word_class == pos.NUM else DEP


@cython.final
cdef class ConlluWriter(Writer):
    cdef Escapes escapes
    cdef Classes classes
    cdef LinkLabels links
    cdef UniversalTags universal
    cdef Cells* joined
    cdef Cells* heads
    cdef Cells* deprels
    cdef Label* words
    cdef Label* multiwords
    cdef Label* lemmas
    cdef Label* universal_tags
    cdef Label* tags
    cdef Label* own_tags
    cdef Label* features
    cdef Label* deprel_names
    cdef Label* misc[N_MISC]
    cdef Literal misc_keys[N_MISC]

    def __init__(self, Block block not None, Escapes escapes not None, Escapes in_misc not None):
        Writer.__init__(self, block)
        self.escapes, self.classes = escapes, block.shared(Classes)
        self.links, self.universal = LinkLabels(block), UniversalTags(block)
        self.joined, self.heads, self.deprels = block.column("tokens ints joined"), block.scratch(), block.scratch()
        self.deprels.names = block.constant(DEPRELS)
        self.words, self.lemmas = self.label(&block.tokens.word, escapes), self.label(&block.tokens.lemma, escapes)
        self.multiwords = self.label(block.column("tokens labels multiword"), escapes)
        self.tags, self.features = self.label(&block.tokens.tag, escapes), self.label(&block.tokens.morph, escapes)
        self.own_tags = self.label(block.column("tokens labels xpos"), escapes)
        self.universal_tags = self.label(self.universal.classes, escapes)
        self.deprel_names = self.label(self.deprels, escapes)
        self.misc[0], self.misc[1] = self.label(&block.tokens.chunk, in_misc), self.label(self.links.pnp, in_misc)
        self.misc[2], self.misc[3] = self.label(self.links.relation, in_misc), self.label(self.links.anchor, in_misc)
        self.misc[4] = self.label(&block.tokens.entity, in_misc)
        for number, key in enumerate(MISC_KEYS):
            self.misc_keys[number] = self.literal(f"{key}=")

    cdef int prepare(self) except -1 nogil:
        self.links.run()
        self.universal.run()
        fill(self.heads, self.block.n_tokens, HEADLESS)
        fill(self.deprels, self.block.n_tokens, DEP)
        if self.block.chunks.head.present and self.block.chunks.type.present:
            self.classes.update()
            self.attach_arguments()
            self.attach_chunks()
        return 0

    cdef inline bint is_verb(self, Py_ssize_t chunk) noexcept nogil:
        return chunk >= 0 and number_at(self.classes.chunk_types, chunk) == VP

    cdef void attach(self, Py_ssize_t chunk, Py_ssize_t governor, int32_t deprel) noexcept nogil:
        """A chunk keeps its first governor. A verb has none, so that no links lead in a circle."""
        cdef const int32_t* heads = self.block.chunks.head.values
        if self.heads.values[heads[chunk]] == HEADLESS and not self.is_verb(chunk):
            self.heads.values[heads[chunk]], self.deprels.values[heads[chunk]] = heads[governor], deprel

    cdef void attach_arguments(self) noexcept nogil:
        cdef const Relations* relations = &self.block.relations
        cdef Py_ssize_t row
        cdef int32_t kind
        for row in range(relations.type.size):
            kind = number_at(self.classes.relation_types, row)
            if kind in (SBJ, OBJ, IOBJ, PRD) and self.is_verb(relations.verb.values[row]):
                self.attach(relations.argument.values[row], relations.verb.values[row],
                            NSUBJ if kind == SBJ else DOBJ if kind == OBJ else DIOBJ if kind == IOBJ else XCOMP)

    cdef void attach_chunks(self) noexcept nogil:
        """Words to the head of their chunk, a preposition to its noun, and that noun to the PNP's anchor."""
        cdef const Chunks* chunks = &self.block.chunks
        cdef const int32_t* word_classes = self.universal.classes.values
        cdef Py_ssize_t chunk, token, noun, anchor
        cdef bint nominal
        for chunk in range(chunks.start.size):
            nominal = number_at(self.classes.chunk_types, chunk) == NP
            for token in range(chunks.start.values[chunk], chunks.end.values[chunk]):
                if token != chunks.head.values[chunk]:
                    self.heads.values[token] = chunks.head.values[chunk]
                    self.deprels.values[token] = label_in_chunk(word_classes[token], nominal)
            if chunks.modifies.present and self.is_verb(chunks.modifies.values[chunk]):
                self.attach(chunk, chunks.modifies.values[chunk], OBL if nominal else ADVMOD)
            if not (chunks.pnp.present and chunks.pnp.values[chunk] == chunk):
                continue
            noun, anchor = chunk, chunks.anchor.values[chunk] if chunks.anchor.present else -1
            while noun + 1 < chunks.start.size and chunks.pnp.values[noun + 1] == chunk:
                noun += 1
            for token in range(chunk, noun):
                self.attach(token, noun, NMOD if number_at(self.classes.chunk_types, token) == NP else CASE)
            if self.is_verb(anchor) or 0 <= anchor < chunk:
                self.attach(noun, anchor, OBL if self.is_verb(anchor) else NMOD)

    cdef Py_ssize_t root_of(self, Py_ssize_t sentence) noexcept nogil:
        """The head of the first verb chunk that has a subject, or else of the first; or the first word left over."""
        cdef Py_ssize_t start = self.block.bounds.values[sentence], stop = self.block.bounds.values[sentence + 1]
        cdef Py_ssize_t token, chunk, root = stop
        for token in range(start, stop):
            if self.deprels.values[token] == NSUBJ and start <= self.heads.values[token]:
                root = min(root, self.heads.values[token])
        if root < stop:
            return root
        for chunk in range(self.first_chunk.values[sentence], self.first_chunk.values[sentence + 1]):
            if self.block.chunks.head.present and self.block.chunks.type.present and self.is_verb(chunk):
                return self.block.chunks.head.values[chunk]
        for token in range(start, stop):
            if self.heads.values[token] == HEADLESS and self.universal.classes.values[token] != pos.PUNCT:
                return token
        return start

    cdef inline Py_ssize_t token_stop(self, Py_ssize_t word, Py_ssize_t stop) noexcept nogil:
        """The word after the last of this one's token."""
        word += 1
        while self.joined.present and word < stop and self.joined.values[word]:
            word += 1
        return word

    cdef inline bint touches_last(self, Py_ssize_t word) noexcept nogil:
        return self.block.tokens.start.present and self.block.tokens.end.present and word < self.block.n_tokens and (
            self.block.tokens.start.values[word] == self.block.tokens.end.values[word - 1]
        )

    cdef inline int write_token(self, Py_ssize_t word) except -1 nogil:
        return write_label(self.out, self.multiwords if has_text(self.multiwords.column, word) else self.words, word)

    cdef inline int write_cell(self, const Label* label, Py_ssize_t word) except -1 nogil:
        write(self.out, "\t")
        return write_label(self.out, label, word) if has_text(label.column, word) else write(self.out, "_")

    cdef int write_sentence(self, Py_ssize_t sentence) except -1 nogil:
        cdef Py_ssize_t start = self.block.bounds.values[sentence], stop = self.block.bounds.values[sentence + 1]
        cdef Py_ssize_t first = start, after, word, root = self.root_of(sentence)
        self.write_id_comment(self.escapes.table)
        write(self.out, "# sent_id = ")
        write_number(self.out, self.number)
        write(self.out, "\n# text = ")
        while first < stop:
            self.write_token(first)
            first = self.token_stop(first, stop)
            write(self.out, "\n" if first == stop else "" if self.touches_last(first) else " ")
        first = start
        while first < stop:
            after = self.token_stop(first, stop)
            if after > first + 1:
                write_number(self.out, first - start + 1)
                write(self.out, "-")
                write_number(self.out, after - start)
                write(self.out, "\t")
                self.write_token(first)
                write(self.out, "\t_\t_\t_\t_\t_\t_\t_\t")
                write(self.out, "SpaceAfter=No\n" if self.touches_last(after) else "_\n")
            for word in range(first, after):
                self.write_word(word, start, stop, root)
                self.write_misc(word, after == first + 1 and self.touches_last(after))
            first = after
        return write(self.out, "\n")

    cdef int write_word(self, Py_ssize_t word, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t root) except -1 nogil:
        cdef Py_ssize_t head = self.heads.values[word]
        if word == root:
            head, self.deprels.values[word] = start - 1, ROOT
        elif not start <= head < stop:
            head, self.deprels.values[word] = root, PUNCT if self.universal.classes.values[word] == pos.PUNCT else DEP
        write_number(self.out, word - start + 1)
        self.write_cell(self.words, word)
        self.write_cell(self.lemmas, word)
        self.write_cell(self.universal_tags, word)
        self.write_cell(self.own_tags if self.own_tags.column.present or self.universal.tags_are_universal
                        else self.tags, word)
        self.write_cell(self.features, word)
        write(self.out, "\t")
        write_number(self.out, head - start + 1)
        self.write_cell(self.deprel_names, word)
        return write(self.out, "\t_\t")

    cdef int write_misc(self, Py_ssize_t word, bint touches_next) except -1 nogil:
        cdef Py_ssize_t opening = self.out.size
        cdef const Label* entities = self.misc[N_MISC - 1]
        cdef int number
        for number in range(N_MISC):
            if has_text(self.misc[number].column, word):
                write_literal(self.out, &self.misc_keys[number])
                write_label(self.out, self.misc[number], word)
                write(self.out, "|")
        if has_text(entities.column, word) and text_at(entities.column, word).length > 1:  # as spaCy reads it
            write(self.out, "NE=")
            write_label(self.out, entities, word)
            write(self.out, "|")
        if touches_next:
            return write(self.out, "SpaceAfter=No\n")
        if self.out.size == opening:
            return write(self.out, "_\n")
        self.out.size -= 1  # the last bar
        return write(self.out, "\n")
