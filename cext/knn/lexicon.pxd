"""Number the values of one column. Texts are read a WORD at a time, so that much must follow each."""

from mbsp.kernels.text.hashing cimport mix, scaled
from mbsp.kernels.text.buffers cimport Buffer, reserve
from mbsp.kernels.knn.sieve cimport prefetch
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcmp, memcpy

cdef enum:
    WORD = 8

cdef struct Text:
    const char* start
    Py_ssize_t size

cdef struct Slot:
    uint64_t key  # a short value itself, or the hash of a long one
    int32_t size
    int32_t number  # the id plus 1, or 0 if free

cdef struct Lexicon:
    const Lexicon* base  # has the ids below `first`, and is only read
    Py_ssize_t first
    Buffer chars
    Buffer ends  # of the values in `chars`, after a 0 that its size does not count
    Slot* slots
    size_t mask


cdef inline Py_ssize_t size_of(const Lexicon* lexicon) noexcept nogil:
    return lexicon.first + lexicon.ends.size


cdef inline Text value_of(const Lexicon* lexicon, Py_ssize_t number) noexcept nogil:
    if number < lexicon.first:
        lexicon = lexicon.base
    cdef const int64_t* bounds = <const int64_t*>lexicon.ends.data + (number - lexicon.first)
    return Text(<const char*>lexicon.chars.data + bounds[0], bounds[1] - bounds[0])


cdef inline int append(Buffer* buffer, Text text) except -1 nogil:
    reserve(buffer, text.size + WORD, 1)
    if text.size <= WORD:
        memcpy(<char*>buffer.data + buffer.size, text.start, WORD)
    else:
        memcpy(<char*>buffer.data + buffer.size, text.start, text.size)
    buffer.size += text.size
    return 0


cdef inline uint64_t key_of(Text text) noexcept nogil:
    cdef const char* masks = b"\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0\0\0\0\0"
    cdef uint64_t key = 0, word, mask
    while text.size > WORD:
        memcpy(&word, text.start, WORD)
        key, text = mix(key, word), Text(text.start + WORD, text.size - WORD)
    memcpy(&word, text.start, WORD)
    memcpy(&mask, masks + WORD - text.size, WORD)
    return key ^ (word & mask)


cdef inline size_t home_of(uint64_t key, size_t mask) noexcept nogil:
    return scaled(mix(0, key) * 0xD6E8FEB86659FD93ULL, mask + 1)


cdef inline void expect(const Lexicon* lexicon, uint64_t key) noexcept nogil:
    """Ask for a key's slot early, so that the fields of a line wait for memory together."""
    if lexicon.base != NULL:
        lexicon = lexicon.base
    prefetch(lexicon.slots + home_of(key, lexicon.mask))


cdef inline Slot* slot_for(const Lexicon* lexicon, Text text, uint64_t key) noexcept nogil:
    """The slot that holds a text, or else the free one where it belongs."""
    cdef size_t place = home_of(key, lexicon.mask)
    cdef Slot* slot = &lexicon.slots[place]
    while slot.number:
        if slot.key == key and slot.size == text.size:
            if text.size <= WORD or memcmp(value_of(lexicon, slot.number - 1).start, text.start,
                                           text.size) == 0:
                break
        place = (place + 1) & lexicon.mask
        slot = &lexicon.slots[place]
    return slot


cdef inline int grow(Lexicon* lexicon) except -1 nogil:
    cdef size_t mask = 2 * lexicon.mask + 1 if lexicon.slots else 15, old, place
    cdef Slot* slots = <Slot*>calloc(mask + 1, sizeof(Slot))
    if slots == NULL:
        with gil:
            raise MemoryError()
    for old in range(lexicon.mask + 1 if lexicon.slots else 0):
        if lexicon.slots[old].number:
            place = home_of(lexicon.slots[old].key, mask)
            while slots[place].number:
                place = (place + 1) & mask
            slots[place] = lexicon.slots[old]
    free(lexicon.slots)
    lexicon.slots, lexicon.mask = slots, mask
    return 0


cdef inline int32_t enter(Lexicon* lexicon, Text text, uint64_t key) except -1 nogil:
    # A small table is kept sparse, since a collision costs more than its room.
    if <size_t>lexicon.ends.size * (16 if lexicon.mask < 2000 else 3) >= lexicon.mask * 2:
        grow(lexicon)
    cdef Slot* slot = slot_for(lexicon, text, key)
    if not slot.number:
        append(&lexicon.chars, text)
        reserve(&lexicon.ends, 2, sizeof(int64_t))
        (<int64_t*>lexicon.ends.data)[0] = 0
        (<int64_t*>lexicon.ends.data)[lexicon.ends.size + 1] = lexicon.chars.size
        lexicon.ends.size += 1
        slot[0] = Slot(key, text.size, size_of(lexicon))
    return slot.number - 1


cdef inline int32_t intern(Lexicon* lexicon, Text text, uint64_t key) except -1 nogil:
    cdef const Lexicon* known = lexicon.base if lexicon.base != NULL else lexicon
    cdef int32_t number = slot_for(known, text, key).number if known.slots else 0
    return number - 1 if number else enter(lexicon, text, key)
