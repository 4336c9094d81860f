"""Where a mention stands in its clause: its role, and the kind of its verb."""

cimport cython
from mbsp.kernels.cascade._block cimport fill, number_at, refresh
from mbsp.kernels.cascade._classes cimport CONJUNCTION, COPULA, GERUND, NP, SBJ
from mbsp.kernels.names._spotting cimport CLAUSE_OPENER, word_class

VERB_CLASSES = ["impersonal", "acting", "dealing"]

cdef enum:
    OPENER_REACH = 6  # tokens from a copula to the word that opens its true subject


@cython.final
cdef class Places:
    def __init__(self, Block block not None):
        self.block, self.store = block, block.scratch()
        self.classes, self.spotter = block.shared(Classes), block.shared(Spotter)
        self.verbs = block.lookup(&block.tokens.lemma, block.language.bits("names.verbs", VERB_CLASSES))

    cdef int update(self) except -1 nogil:
        """A chunk with several roles is a subject if it can be."""
        cdef Py_ssize_t n_chunks = self.block.chunks.start.size, row, token
        cdef int32_t chunk, role
        self.classes.update()
        refresh(self.verbs)
        self.chunk_of = fill(self.store, self.block.n_tokens + 2 * n_chunks, -1)
        self.role = self.chunk_of + self.block.n_tokens
        self.verb = self.role + n_chunks
        for chunk in range(n_chunks):
            self.role[chunk] = 0
            if number_at(self.classes.chunk_types, chunk) == NP:
                for token in range(self.block.chunks.start.values[chunk], self.block.chunks.end.values[chunk]):
                    self.chunk_of[token] = chunk
        for row in range(self.block.relations.verb.size):
            chunk, role = self.block.relations.argument.values[row], number_at(self.classes.relation_types, row)
            if role and (not self.role[chunk] or role == SBJ and self.role[chunk] != SBJ):
                self.role[chunk], self.verb[chunk] = role, self.block.relations.verb.values[row]
        return 0

    cdef Place of(self, int32_t start, int32_t end) noexcept nogil:
        """These tokens have the role of a chunk whose head they hold."""
        cdef Place place = Place(0, -1, 0, self.chunk_of[end - 1])
        cdef int32_t token, chunk
        for token in range(start, end):
            chunk = self.chunk_of[token]
            if self.is_head(token) and self.role[chunk] and place.role != SBJ:
                place = Place(self.role[chunk], self.verb[chunk], 0, chunk)
        if place.verb >= 0 and self.block.tokens.lemma.present:
            place.verb_class = number_at(self.verbs, self.block.chunks.head.values[place.verb])
            if self.has_copula(place.verb):
                place.verb_class &= ~ACTING  # "It was sold" is said of things.
        return place

    cdef bint has_copula(self, int32_t verb) noexcept nogil:
        """Whether a verb chunk is a copula or a passive."""
        cdef int32_t token, head = self.block.chunks.head.values[verb]
        for token in range(self.block.chunks.start.values[verb], head + 1):
            if self.classes.by_lemma[token] & COPULA:
                return not self.classes.by_tag[head] & GERUND
        return False

    cdef bint is_head(self, int32_t token) noexcept nogil:
        return self.chunk_of[token] >= 0 and self.block.chunks.head.values[self.chunk_of[token]] == token

    cdef bint is_conjunct(self, const Name* name) noexcept nogil:
        """Whether it is one of "Ann and Bo", of which neither stands out."""
        cdef const Name* names = self.spotter.names
        return name > names and are_joined(self.classes, name - 1, name) or (
            name + 1 < names + self.spotter.size and are_joined(self.classes, name, name + 1)
        )

    cdef bint is_impersonal(self, const Place* place) noexcept nogil:
        """Whether a subject "it" may stand for nothing: it seems, it is clear that, it was thought that."""
        cdef int32_t token, head = self.block.chunks.head.values[place.verb]
        cdef int32_t high = self.block.bounds.values[self.block.sentence_of.values[head] + 1]
        if place.verb_class & IMPERSONAL:
            return True
        if self.has_copula(place.verb):
            for token in range(head + 1, min(head + 1 + OPENER_REACH, high)):
                if word_class(self.spotter, token) & CLAUSE_OPENER:
                    return True
        return False


cdef inline bint are_joined(Classes classes, const Name* one, const Name* next) noexcept nogil:
    return next.start == one.end + 1 and classes.by_tag[one.end] & CONJUNCTION and (
        classes.block.sentence_of.values[one.first] == classes.block.sentence_of.values[next.first]
    )
