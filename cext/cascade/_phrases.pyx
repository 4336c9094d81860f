"""Structure that follows from the chunks alone: their heads, and prepositional noun phrases (PNPs)."""

cimport cython
from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, Chunks, fill, number_at, resize
from mbsp.kernels.cascade._classes cimport (
    HELPING_VERB, NEVER_HEAD, NP, OPENING_QUOTE, PARTICIPLE, POSSESSIVE_ENDING, PP, VERB, VP,
)


cdef int32_t head_of(Classes classes, Py_ssize_t chunk) noexcept nogil:
    """A chunk's last word; for a verb chunk its last verb, and for a noun chunk its last nominal word."""
    cdef const Chunks* chunks = &classes.block.chunks
    cdef int32_t kind = number_at(classes.chunk_types, chunk), last = chunks.end.values[chunk] - 1, token
    for token in range(last, chunks.start.values[chunk] - 1 if kind == VP else last, -1):
        if classes.by_tag[token] & (VERB | PARTICIPLE) and not classes.by_tag[token] & HELPING_VERB:
            return token  # In many languages, auxiliaries follow their verb.
    if kind == VP or kind == NP:
        for token in range(last, chunks.start.values[chunk] - 1, -1):
            if (kind == VP and classes.by_tag[token] & VERB) or (kind == NP and not classes.by_tag[token] & NEVER_HEAD):
                return token
    return last


cdef bint adjoins(Classes classes, Py_ssize_t chunk) noexcept nogil:
    """Whether a chunk directly follows another in its sentence, but for an opening quote."""
    if chunk == 0:
        return False
    cdef int32_t start = classes.block.chunks.start.values[chunk], gap = classes.block.chunks.end.values[chunk - 1]
    if classes.block.sentence_of.values[gap - 1] != classes.block.sentence_of.values[start]:
        return False
    return start == gap or (start == gap + 1 and classes.by_word[gap] & OPENING_QUOTE)


cdef bint is_possessed(Classes classes, Py_ssize_t chunk) noexcept nogil:
    """Whether a noun chunk continues the one before: [Maria] ['s tea]."""
    return (
        classes.by_tag[classes.block.chunks.start.values[chunk]] & POSSESSIVE_ENDING and adjoins(classes, chunk)
        and number_at(classes.chunk_types, chunk) == NP == number_at(classes.chunk_types, chunk - 1)
    )


cdef bint continues_phrase(Classes classes, Py_ssize_t chunk) noexcept nogil:
    cdef int32_t kind = number_at(classes.chunk_types, chunk)
    if number_at(classes.chunk_types, chunk - 1) == PP:
        return (kind == NP or kind == PP) and adjoins(classes, chunk)
    return is_possessed(classes, chunk)


@cython.final
cdef class PhraseFinder(Step):
    def __init__(self, Block block not None):
        Step.__init__(self, block)
        self.classes = block.shared(Classes)

    cdef int run(self) except -1 nogil:
        cdef Chunks* chunks = &self.block.chunks
        cdef Py_ssize_t n = chunks.start.size, chunk, first = 0, stop
        self.block.require(&chunks.type)
        self.classes.update()
        cdef int32_t* heads = resize(&chunks.head, n)
        cdef int32_t* openers = fill(&chunks.pnp, n, -1)
        for chunk in range(n):
            heads[chunk] = head_of(self.classes, chunk)
        while first < n:
            stop = first + 1
            if number_at(self.classes.chunk_types, first) == PP:
                while stop < n and continues_phrase(self.classes, stop):
                    stop += 1
                for chunk in range(first, stop if number_at(self.classes.chunk_types, stop - 1) == NP else 0):
                    openers[chunk] = first
            first = stop
        return 0
