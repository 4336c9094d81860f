"""The people, organisations and places that a text has named so far, and the forms that their names can take."""

from libc.string cimport memcpy, memset
from mbsp.kernels.cascade._block cimport Tokens, text_at
from mbsp.kernels.facts.typed cimport is_spaced, typed_word
from mbsp.kernels.names._spotting cimport (
    BODY, COMPANY, FEMININE, GENDERS, LOC, MASCULINE, N_TYPES, ORG, PERSON, PUBLIC_BODY, UNTYPED, is_acronym,
    letters_of, word_class,
)
from mbsp.kernels.text._names cimport Text
from mbsp.kernels.text.hashing cimport chain

cdef extern from "Python.h":
    Py_UCS4 Py_UNICODE_TOLOWER(Py_UCS4 character) noexcept nogil

cdef enum:
    FADED = 40  # After so many sentences no salience is left.
    KEPT_A_MENTION = 20  # sentences for which each mention saves a referent from being forgotten
    MOST_COUNTED = 1000

cdef float FADING = 0.6  # of salience, with each sentence
# What is left of a person's salience, if their gender is unknown or their given name suggests the other.
cdef float UNKNOWN_GENDER = 0.8, OTHER_GENDER = 0.15
# A referent is clear if it has this salience, and so many times that of the next.
cdef float LEAST_FOR_PERSON = 0.1, LEAD_OF_PERSON = 1.5
cdef float LEAST_FOR_COMPANY = 0.3, LEAD_OF_COMPANY = 2.8


cdef struct Contest:
    int32_t leader
    float best, second


cdef void start_text(Memory* memory) noexcept nogil:
    cdef Referent* referents = <Referent*>memset(memory.referents, 0, FIRST_NAMED * sizeof(Referent))
    memory.sentence, memory.size = 0, FIRST_NAMED
    memory.topic = memory.former_topic = memory.actor = Topic(NOBODY, 0, False, False, False, False)
    referents[SOMEONE].type = referents[SOME_MAN].type = referents[SOME_WOMAN].type = PERSON
    referents[SOME_MAN].gender, referents[SOME_WOMAN].gender = MASCULINE, FEMININE
    referents[SOME_MAN].is_gender_sure = referents[SOME_WOMAN].is_gender_sure = True
    referents[SOME_COMPANY].type = ORG


cdef void make_safe(Memory* memory) noexcept nogil:
    """A memory that has been saved may hold anything. One that points outside itself is forgotten."""
    cdef bint fits = FIRST_NAMED <= memory.size <= MOST_REFERENTS
    cdef const Referent* referent
    cdef int32_t i
    for i in range(memory.size if fits else 0):
        referent = &memory.referents[i]
        fits &= referent.n_words <= MOST_WORDS and referent.length <= MOST_CHARACTERS and 0 <= referent.type < N_TYPES
    if not (fits and max(memory.topic.referent, memory.former_topic.referent, memory.actor.referent) < memory.size):
        start_text(memory)


cdef float salience_of(const Memory* memory, const Referent* referent) noexcept nogil:
    cdef float salience = referent.salience
    if not 0 <= memory.sentence - referent.sentence < FADED:
        return 0
    for _ in range(memory.sentence - referent.sentence):
        salience *= FADING
    return salience


cdef void mention(Memory* memory, int32_t number, float weight) noexcept nogil:
    cdef Referent* referent = &memory.referents[number]
    referent.salience, referent.sentence = salience_of(memory, referent) + weight, memory.sentence
    referent.mentions = min(referent.mentions + 1, MOST_COUNTED)


cdef int32_t clear_person(const Memory* memory, int32_t gender, int32_t excluded) noexcept nogil:
    """The person who stands out from all others that may be of this gender, or NOBODY."""
    cdef const Referent* referent
    cdef Contest contest = Contest(NOBODY, 0, 0)
    cdef float score
    cdef int32_t i
    for i in range(memory.size):
        referent = &memory.referents[i]
        if referent.type != PERSON or i == excluded:
            continue
        score = salience_of(memory, referent)
        if referent.gender != gender:
            score *= UNKNOWN_GENDER if not referent.gender else 0 if referent.is_gender_sure else OTHER_GENDER
        enter(&contest, i, score)
    i = winner(&contest, LEAST_FOR_PERSON, LEAD_OF_PERSON)
    return i if i == NOBODY or memory.referents[i].gender != GENDERS ^ gender else NOBODY


cdef int32_t clear_organisation(const Memory* memory, Spotter spotter, int32_t noun) noexcept nogil:
    """The one that stands out from all others that the noun may describe, or NOBODY."""
    cdef bint is_company = word_class(spotter, noun) & COMPANY != 0
    cdef uint64_t word = word_key(spotter, noun)
    cdef const Referent* referent
    cdef Contest contest = Contest(NOBODY, 0, 0)
    cdef int32_t i
    for i in range(memory.size):
        referent = &memory.referents[i]
        if referent.type == ORG and (not referent.classes & PUBLIC_BODY if is_company else has_word(referent, word)):
            enter(&contest, i, salience_of(memory, referent))
    return winner(&contest, LEAST_FOR_COMPANY if is_company else 0, LEAD_OF_COMPANY)


cdef inline void enter(Contest* contest, int32_t number, float score) noexcept nogil:
    if score > contest.best:
        contest[0] = Contest(number, score, contest.best)
    else:
        contest.second = max(contest.second, score)


cdef inline int32_t winner(const Contest* contest, float least, float lead) noexcept nogil:
    return contest.leader if contest.best >= max(least, lead * contest.second) else NOBODY


cdef int32_t find_name(Memory* memory, Spotter spotter, const Name* name) noexcept nogil:
    """The referent that has this name, or the only one that has a longer form of it; or else NOBODY.

    A surname that two people share thus gets a referent of its own, and stays as it is written.
    """
    cdef uint64_t words[MOST_WORDS]
    cdef uint64_t whole_key = spotter.key_of(name.first, name.end), letters = 0, sketch = 0
    cdef int32_t i, n = read_words(spotter, name, words), found = NOBODY, namesake = NOBODY, count = 0
    cdef const Referent* referent
    for i in range(n):
        sketch |= bit_of(words[i])
    if name.end - name.first == 1:
        letters = letters_of(&spotter.block.tokens.form, name.first)
    for i in range(FIRST_NAMED, memory.size):
        referent = &memory.referents[i]
        if referent.sketch & sketch != sketch and not (letters and referent.sketch & bit_of(letters)):
            continue
        if name.is_settled and name.type != referent.type:
            continue
        if letters and letters == referent.alias:
            return i
        if name.gender and referent.is_gender_sure and name.gender != referent.gender:
            continue
        if whole_key == referent.whole_key and (name.type == referent.type or n > 1 or name.type == UNTYPED):
            if n > 1 or not name.gender:
                return i
            namesake = i  # The title of "Mrs. Berg" may tell which Berg she is.
        elif letters and letters == referent.initials and is_acronym(&spotter.block.tokens.form, name.first) or (
            name.suffix == name.end and shortens(name, words, n, referent)
        ):
            found, count = i, count + 1
    return found if count == 1 else namesake


cdef bint shortens(const Name* name, const uint64_t* words, int32_t n, const Referent* referent) noexcept nogil:
    cdef int32_t i, spare = <int32_t>referent.n_words - n
    cdef bint begins = True, ends = True
    if spare < 0 or name.is_plainly_a_place and referent.type != LOC:
        return False
    for i in range(n):
        begins &= words[i] == referent.words[i]
        ends &= words[i] == referent.words[spare + i]
    if referent.type == PERSON:
        if name.gender and referent.gender and name.gender != referent.gender:
            return False
        return ends or begins and n == 1 or n == 2 and (  # A middle name is left out.
            words[0] == referent.words[0] and words[1] == referent.words[spare + 1]
        )
    if referent.type != ORG or not begins or name.has_title:
        return False
    if referent.key != referent.whole_key:
        return True
    # Without a legal form, the start of a name may as well be a word or a place: "Bank", "New York".
    return name.type == ORG and not referent.classes & (BODY | PUBLIC_BODY)


cdef int32_t add_name(Memory* memory, Spotter spotter, const Name* name) noexcept nogil:
    """A new referent, or one that has so far gone by a part of this name. NOBODY if the name is too long."""
    cdef Referent new
    cdef int32_t i, place
    memset(&new, 0, sizeof(Referent))
    # A lone surname keeps its title.
    if not spell(&new, &spotter.block.tokens, name.start if name.end - name.first == 1 else name.first, name.end):
        return NOBODY
    new.type, new.gender, new.is_gender_sure = name.type, name.gender, name.gender != 0
    new.key, new.whole_key = name.key, spotter.key_of(name.first, name.end)
    new.n_words, new.sentence = read_words(spotter, name, new.words), memory.sentence
    new.initials = spotter.initials_of(name) if name.type != PERSON else 0
    new.sketch = bit_of(new.initials) if new.initials else 0
    for i in range(<int32_t>new.n_words):
        new.sketch |= bit_of(new.words[i])
    for i in range(name.first, name.end):
        new.classes |= word_class(spotter, i)
    place = earlier_part(memory, &new)
    if place != NOBODY:
        take_history(&new, &memory.referents[place])
    else:
        place = free_place(memory)
    memory.referents[place] = new
    return place


cdef int32_t earlier_part(const Memory* memory, const Referent* new) noexcept nogil:
    """The referent, such as a headline's "Molnar", whose whole name is a word of this new one."""
    cdef const Referent* old
    cdef int32_t i, found = NOBODY
    cdef uint64_t word = new.words[new.n_words - 1 if new.type == PERSON else 0]
    for i in range(FIRST_NAMED, memory.size):
        old = &memory.referents[i]
        if not old.sketch & bit_of(word) or old.type != new.type or not has_word(old, word):
            continue
        if old.n_words > 1 or old.key != old.whole_key or old.gender and new.gender and old.gender != new.gender:
            return NOBODY
        found = i
    return found if new.type == PERSON or new.key != new.whole_key else NOBODY


cdef void take_history(Referent* new, const Referent* old) noexcept nogil:
    new.salience, new.sentence, new.mentions = old.salience, old.sentence, old.mentions
    if old.is_gender_sure:
        new.gender, new.is_gender_sure = old.gender, True


cdef int32_t free_place(Memory* memory) noexcept nogil:
    """When all are taken, that of a referent that was mentioned seldom and long ago."""
    cdef int32_t i, place = FIRST_NAMED
    if memory.size < MOST_REFERENTS:
        memory.size += 1
        return memory.size - 1
    for i in range(FIRST_NAMED + 1, MOST_REFERENTS):
        if worth(&memory.referents[i]) < worth(&memory.referents[place]):
            place = i
    if memory.topic.referent == place:
        memory.topic.referent = NOBODY
    if memory.former_topic.referent == place:
        memory.former_topic.referent = NOBODY
    if memory.actor.referent == place:
        memory.actor.referent = NOBODY
    return place


cdef inline int64_t worth(const Referent* referent) noexcept nogil:
    return referent.sentence + KEPT_A_MENTION * min(referent.mentions + 5 * (referent.alias != 0), 10)


cdef void define(Memory* memory, int32_t number, uint64_t alias) noexcept nogil:
    """From now on the alias means this referent, and no other."""
    cdef int32_t i
    for i in range(FIRST_NAMED, memory.size):
        if memory.referents[i].alias == alias:
            memory.referents[i].alias = 0
    memory.referents[number].alias = alias
    memory.referents[number].sketch |= bit_of(alias)


cdef bint has_word(const Referent* referent, uint64_t word) noexcept nogil:
    cdef uint32_t i
    for i in range(referent.n_words):
        if referent.words[i] == word:
            return True
    return False


cdef uint64_t word_key(Spotter spotter, int32_t token) noexcept nogil:
    """It is the same in any letter case."""
    cdef Text word = text_at(&spotter.block.tokens.form, token)
    cdef uint64_t key = 0
    cdef Py_ssize_t i
    for i in range(word.length):
        key = chain(key, Py_UNICODE_TOLOWER(word.chars[i]))
    return key


cdef int32_t read_words(Spotter spotter, const Name* name, uint64_t* words) noexcept nogil:
    """The keys of a name's core, and their number. A very long one keeps its first words and its last."""
    cdef int32_t i, n = min(name.suffix - name.first, MOST_WORDS)
    for i in range(n):
        words[i] = word_key(spotter, name.first + i if i < n - 1 else name.suffix - 1)
    return n


cdef inline uint64_t bit_of(uint64_t key) noexcept nogil:
    return <uint64_t>1 << (key >> 58)


cdef bint spell(Referent* referent, const Tokens* tokens, int32_t start, int32_t end) noexcept nogil:
    """Write out a name, if it fits."""
    cdef int32_t token
    cdef bint spaced
    cdef Text word
    for token in range(start, end):
        word = typed_word(tokens, token)
        spaced = token > start and is_spaced(tokens, token)
        if referent.length + spaced + word.length > MOST_CHARACTERS:
            return False
        if spaced:
            referent.chars[referent.length] = u" "
        memcpy(referent.chars + referent.length + spaced, word.chars, word.length * sizeof(uint32_t))
        referent.length += spaced + word.length
    return True
