from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from mbsp.kernels.names._spotting cimport Name, Spotter


cdef enum:
    MOST_REFERENTS = 200
    MOST_WORDS = 8
    MOST_CHARACTERS = 80

# The first referents have no name. They compete with those that have one.
cdef enum:
    NOBODY = -1
    SOMEONE, SOME_MAN, SOME_WOMAN, SOME_COMPANY, FIRST_NAMED


cdef struct Referent:
    # Whom or what a name stands for.
    uint64_t sketch  # a bit for each of its words, its initials and its alias
    int64_t sentence  # of its last mention
    float salience  # as it was then
    int32_t type, mentions
    int32_t gender  # MASCULINE, FEMININE or 0
    bint is_gender_sure  # It comes from a title, a noun or a pronoun, and not from a given name.
    int32_t classes  # of all its words
    uint64_t key, whole_key, initials, alias
    uint32_t n_words, length
    uint64_t words[MOST_WORDS]
    uint32_t chars[MOST_CHARACTERS]


cdef struct Topic:
    # The last singular subject that is no person, and what else "it" might stand for since.
    int32_t referent
    int64_t sentence
    bint is_acting  # as in "Acme said on the radio that it grew"
    bint objects, phrases, names


cdef struct Memory:
    int64_t sentence  # the number of the one in hand, in its text
    int32_t size
    Topic topic, former_topic
    Topic actor  # the last subject that said or did what organisations do
    Referent referents[MOST_REFERENTS]


cdef void start_text(Memory* memory) noexcept nogil
cdef void make_safe(Memory* memory) noexcept nogil
cdef void mention(Memory* memory, int32_t number, float weight) noexcept nogil
cdef int32_t find_name(Memory* memory, Spotter spotter, const Name* name) noexcept nogil
cdef int32_t add_name(Memory* memory, Spotter spotter, const Name* name) noexcept nogil
cdef void define(Memory* memory, int32_t number, uint64_t alias) noexcept nogil
cdef int32_t clear_person(const Memory* memory, int32_t gender, int32_t excluded) noexcept nogil
cdef int32_t clear_organisation(const Memory* memory, Spotter spotter, int32_t noun) noexcept nogil
