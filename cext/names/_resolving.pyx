"""Finds the earlier name that each pronoun, short name and description stands for, and puts it in the facts."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from mbsp.kernels.cascade._block cimport (
    Block, Cells, Lookup, Step, fill, number_at, own_code, refresh, resize,
)
from mbsp.kernels.cascade._classes cimport (
    CONJUNCTION, COPULA, IOBJ, LGS, NP, OBJ, PARTICIPLE, POSSESSIVE_PRONOUN, PRD, PRONOUN, SBJ, TMP, WH_PRONOUN, Classes,
)
from mbsp.kernels.cascade._texts cimport Texts
from mbsp.kernels.names._referents cimport (
    FIRST_NAMED, NOBODY, SOME_COMPANY, SOME_MAN, SOME_WOMAN, SOMEONE, Memory, Referent, Topic, add_alias, add_name,
    find_name, has_word, make_safe, mention, salience_of, start_text, word_key,
)
from mbsp.kernels.names._spotting cimport (
    ARTICLE, BODY, CLAUSE_OPENER, COMMA, COMMON_TAG, COMPANY, FEMININE, GENDERS, LOC, MASCULINE, NEUTER_PRONOUN,
    OPENING_BRACKET, ORG, PERSON, PERSONAL_PRONOUN, PLURAL_TAG, POSSESSIVE, PUBLIC_BODY, REFLEXIVE, RESTRICTION,
    TITLE, UNTYPED, Name, Spotter, is_acronym, is_capitalised, letters_of, tag_class, word_class,
)
from mbsp.kernels.text._names cimport Names, Text, clear_names, intern

# These follow the order of VERB_CLASSES.
cdef enum:
    IMPERSONAL = 1 << 0
    ACTING = 1 << 1
    DEALING = 1 << 2

VERB_CLASSES = ["impersonal", "acting", "dealing"]
SLOTS = ["subject", "object", "source"]

# The salience that a mention adds, by its place in its clause.
cdef float AS_SUBJECT = 4, AS_OBJECT = 3, AS_OWNER = 2, ELSEWHERE = 1.5
# A noun may well describe someone who has a name, so it counts for less.
cdef float ANY_NOUN = 0.5, GENDERED_NOUN = 0.75
# What is left of a person's salience, if their gender is unknown or their given name suggests the other.
cdef float UNKNOWN_GENDER = 0.8, OTHER_GENDER = 0.15
# A referent is clear if it has this salience, and so many times that of the next.
cdef float LEAST_FOR_PERSON = 0.1, LEAD_OF_PERSON = 1.5
cdef float LEAST_FOR_COMPANY = 0.3, LEAD_OF_COMPANY = 2.8
cdef float DOUBTFUL = 0.5  # A name whose type is less sure than this may be a person's.


cdef struct Slot:
    Cells* start
    Cells* end
    Cells* text
    Cells* type


cdef struct Contest:
    int32_t leader
    float best, second


cdef struct Place:
    # Where a mention stands in its clause.
    int32_t role  # a type of relation, or 0
    int32_t verb  # a chunk, or -1
    int32_t chunk


@cython.final
cdef class ResolvingStep(Step):
    cdef str name
    cdef Step facts
    cdef Texts texts
    cdef Spotter spotter
    cdef Classes classes
    cdef Memory* memory
    cdef Lookup* verbs
    cdef Lookup* given_names
    cdef Lookup* people
    cdef Slot slots[3]
    cdef Cells* store
    cdef Cells* found  # each token's earlier name, among `found.own_names`, or -1
    # Of each token:
    cdef int32_t* found_type  # on the last token of a mention
    cdef int32_t* chunk_of
    # Of each chunk:
    cdef int32_t* role
    cdef int32_t* verb
    cdef int32_t* subject  # a verb's: a referent, or NOBODY
    cdef int32_t low, high  # the tokens of the sentence in hand
    cdef int32_t last_end, last_referent  # of the last mention in it

    def __init__(self, Block block not None, str name, Step facts not None):
        Step.__init__(self, block)
        language = block.language
        self.name, self.facts, self.texts = name, facts, block.shared(Texts)
        self.spotter, self.classes = block.shared(Spotter), block.shared(Classes)
        self.memory, self.store, self.found = <Memory*>block.zeros(1, sizeof(Memory)), block.scratch(), block.scratch()
        self.verbs = block.lookup(&block.tokens.lemma, language.bits("names.verbs", VERB_CLASSES))
        self.given_names = block.lookup(&block.tokens.form, language.given_names, 0, ("lower",))
        self.people = block.lookup(block.column("tokens labels supersense"), language.bits("names.lexicon", ["person"]))
        for i, slot in enumerate(SLOTS):
            self.slots[i] = Slot(
                block.column(f"facts ints {slot}_start"), block.column(f"facts ints {slot}_end"),
                block.column(f"facts labels {slot}"), block.column(f"facts labels {slot}_type"),
            )

    cdef int run(self) except -1 nogil:
        cdef const Name* name
        cdef int32_t sentence, slot
        self.facts.run()
        self.prepare()
        cdef const int32_t* opens = self.texts.take_over(self.name, self.memory, sizeof(Memory))
        if not opens[0]:
            make_safe(self.memory)
        name = self.spotter.names
        for sentence in range(self.block.n_sentences):
            if opens[sentence]:
                start_text(self.memory)
            self.memory.sentence += 1
            self.low, self.high = self.block.bounds.values[sentence], self.block.bounds.values[sentence + 1]
            self.read_sentence(&name)
        self.texts.hand_on(self.name, self.memory, sizeof(Memory))
        for slot in range(3):
            self.rewrite(&self.slots[slot])
        return 0

    cdef int prepare(self) except -1 nogil:
        """All that can be done before the earlier pieces of the text are."""
        cdef Py_ssize_t n_tokens = self.block.n_tokens, n_chunks = self.block.chunks.start.size, row, token
        cdef int32_t chunk, role
        self.spotter.update()
        self.classes.update()
        refresh(self.verbs)
        refresh(self.given_names)
        refresh(self.people)
        fill(self.found, n_tokens, -1)
        clear_names(&self.found.own_names)
        self.found_type = fill(self.store, 2 * n_tokens + 3 * n_chunks, -1)
        self.chunk_of = self.found_type + n_tokens
        self.role = self.chunk_of + n_tokens
        self.verb, self.subject = self.role + n_chunks, self.role + 2 * n_chunks
        for chunk in range(n_chunks):
            self.role[chunk] = 0
            if number_at(self.classes.chunk_types, chunk) == NP:
                for token in range(self.block.chunks.start.values[chunk], self.block.chunks.end.values[chunk]):
                    self.chunk_of[token] = chunk
        for row in range(self.block.relations.verb.size):
            chunk, role = self.block.relations.argument.values[row], number_at(self.classes.relation_types, row)
            if role and (not self.role[chunk] or role == SBJ != self.role[chunk]):
                self.role[chunk], self.verb[chunk] = role, self.block.relations.verb.values[row]
        return 0

    cdef int read_sentence(self, const Name** names) except -1 nogil:
        cdef const Name* stop = self.spotter.names + self.spotter.size
        cdef int32_t token = self.low, classes
        self.last_end, self.last_referent = -2, NOBODY
        while token < self.high:
            classes = word_class(self.spotter, token)
            if names[0] < stop and names[0].start <= token:
                self.meet_name(names[0])
                token = max(token, names[0].end - 1)
                names[0] += 1
            elif classes & PERSONAL_PRONOUN:
                self.meet_person(token)
            elif classes & NEUTER_PRONOUN and not is_acronym(&self.block.tokens.form, token):
                self.meet_thing(token)
            elif self.chunk_of[token] >= 0 and self.block.chunks.head.values[self.chunk_of[token]] == token:
                self.meet_noun(token)
            token += 1
        return 0

    cdef int meet_name(self, const Name* name) except -1 nogil:
        cdef Place place = self.place_of(name.first, name.end)
        cdef int32_t number, start = name.start
        cdef Referent* referent
        cdef bint has_article = start > self.low and word_class(self.spotter, start - 1) & ARTICLE
        if name.end - name.first == 1 and self.is_definition(name):
            return 0
        if self.is_conjunct(name):
            place.role, self.memory.topic.referent = 0, NOBODY if place.role == SBJ else self.memory.topic.referent
        number = find_name(self.memory, self.spotter, name)
        if number != NOBODY:
            referent = &self.memory.referents[number]
            if name.gender:
                referent.gender, referent.is_gender_sure = name.gender, True
            if self.spotter.key_of(name.first, name.end) != referent.whole_key:
                self.mark(start - 1 if has_article else start, name.end, number)
        elif name.end - name.first == 1 and self.is_description(name.first):
            return self.meet_noun(name.first)
        elif name.end - name.first == 1 and name.type <= PERSON and word_class(self.spotter, name.first) & TITLE and (
            has_article
        ):
            return self.note(SOMEONE, &place, name.end)  # the Vice President
        else:
            number = self.introduce(name[0])
        if place.role == SBJ and name.sureness < DOUBTFUL and self.type_of(number) != PERSON and not has_article:
            mention(self.memory, SOMEONE, AS_SUBJECT)
        if number >= FIRST_NAMED and name.alias >= 0:
            add_alias(&self.memory.referents[number], letters_of(&self.block.tokens.form, name.alias))
        if number >= FIRST_NAMED and self.follows_mention(start) and SOMEONE <= self.last_referent <= SOME_WOMAN:
            self.name_stranger(number)
        return self.note(number, &place, name.end)

    cdef int32_t introduce(self, Name name) noexcept nogil:
        """The referent of a new name. One that the tagger missed needs a title, a given name or a legal form."""
        cdef int32_t number, gender = number_at(self.given_names, name.first) * MASCULINE
        if name.type == UNTYPED and name.is_settled:
            return NOBODY
        if name.type == UNTYPED and name.has_legal_form:
            name.type = ORG
        elif name.type == UNTYPED and (name.has_title or gender and name.suffix - name.first > 1):
            name.type = PERSON
        number = add_name(self.memory, self.spotter, &name) if name.type != UNTYPED else NOBODY
        if self.type_of(number) == PERSON and not self.memory.referents[number].gender:
            self.memory.referents[number].gender = 0 if name.has_title and name.suffix - name.first == 1 else gender
        return number

    cdef inline int32_t type_of(self, int32_t number) noexcept nogil:
        return self.memory.referents[number].type if number >= 0 else UNTYPED

    cdef bint is_definition(self, const Name* name) noexcept nogil:
        return name > self.spotter.names and (name - 1).alias == name.first

    cdef bint follows_mention(self, int32_t start) noexcept nogil:
        """Whether a phrase is in apposition to the last mention."""
        return start == self.last_end or start == self.last_end + 1 and word_class(self.spotter, self.last_end) & COMMA

    cdef void name_stranger(self, int32_t number) noexcept nogil:
        """In "his father, John Byron", the name takes over from the noun."""
        cdef Referent* stranger = &self.memory.referents[self.last_referent]
        cdef Referent* referent = &self.memory.referents[number]
        if referent.type == PERSON:
            mention(self.memory, number, max(0, stranger.salience - ELSEWHERE))
            stranger.salience = 0
            if stranger.gender and not referent.is_gender_sure:
                referent.gender, referent.is_gender_sure = stranger.gender, True

    cdef int meet_person(self, int32_t token) except -1 nogil:
        """He, she, and their other forms."""
        cdef Place place = self.place_of(token, token + 1)
        cdef int32_t gender = word_class(self.spotter, token) & GENDERS, number, subject = NOBODY
        cdef bint is_possessive = self.classes.by_tag[token] & POSSESSIVE_PRONOUN != 0
        if place.verb >= 0 and place.role != SBJ and not is_possessive:
            subject = self.subject[place.verb]
        if word_class(self.spotter, token) & REFLEXIVE:
            if subject >= FIRST_NAMED and self.memory.referents[subject].type == PERSON:
                self.mark(token, token + 1, subject)
            return 0
        number = self.clear_person(gender, subject)
        if number >= FIRST_NAMED:
            self.memory.referents[number].gender, self.memory.referents[number].is_gender_sure = gender, True
            if not is_possessive:
                self.mark(token, token + 1, number)
        if number != NOBODY and is_possessive:
            mention(self.memory, number, AS_OWNER)
            return 0
        return self.note(number, &place, token + 1) if number != NOBODY else 0

    cdef int32_t clear_person(self, int32_t gender, int32_t excluded) noexcept nogil:
        """The person who stands out from all others that may be of this gender."""
        cdef const Referent* referent
        cdef Contest contest = Contest(NOBODY, 0, 0)
        cdef float score
        cdef int32_t i
        for i in range(self.memory.size):
            referent = &self.memory.referents[i]
            if referent.type != PERSON or i == excluded:
                continue
            score = salience_of(self.memory, referent)
            if referent.gender != gender:
                score *= UNKNOWN_GENDER if not referent.gender else 0 if referent.is_gender_sure else OTHER_GENDER
            enter(&contest, i, score)
        i = winner(&contest, LEAST_FOR_PERSON, LEAD_OF_PERSON)
        return i if i == NOBODY or self.memory.referents[i].gender != GENDERS ^ gender else NOBODY

    cdef int meet_thing(self, int32_t token) except -1 nogil:
        """It, and its other forms."""
        cdef Place place = self.place_of(token, token + 1)
        cdef Topic* topic = &self.memory.topic
        cdef int32_t number = NOBODY, verb = self.verb_class(&place)
        if place.role == SBJ:
            if self.is_fresh(topic) and not self.is_impersonal(&place) and not topic.names and (
                not topic.objects and not topic.phrases or self.memory.referents[topic.referent].type == ORG and (
                    verb & ACTING or not topic.objects and topic.is_acting and topic.sentence == self.memory.sentence
                )
            ):
                number = topic.referent
        elif word_class(self.spotter, token) & REFLEXIVE:
            number = self.subject[place.verb] if place.verb >= 0 else NOBODY
        elif self.classes.by_tag[token] & POSSESSIVE_PRONOUN:
            if self.is_fresh(topic) and not topic.names:
                topic.sentence = self.memory.sentence
            return 0
        elif place.role == OBJ and verb & DEALING:
            if self.subject[place.verb] == topic.referent and topic.sentence == self.memory.sentence:
                topic = &self.memory.former_topic
            if self.is_fresh(topic) and not (topic.names or topic.objects or topic.phrases) and (
                self.memory.referents[topic.referent].type == ORG and topic.referent != self.subject[place.verb]
            ):
                number = topic.referent
        if number >= FIRST_NAMED and self.memory.referents[number].type != PERSON:
            self.mark(token, token + 1, number)
        return self.note(number, &place, token + 1)

    cdef bint is_fresh(self, const Topic* topic) noexcept nogil:
        return topic.referent >= FIRST_NAMED and topic.sentence >= self.memory.sentence - 1

    cdef bint is_impersonal(self, const Place* place) noexcept nogil:
        """Whether a subject "it" may stand for nothing: it seems, it is clear that, it was thought that."""
        cdef int32_t token, head = self.block.chunks.head.values[place.verb]
        cdef bint has_copula = False
        if self.verb_class(place) & IMPERSONAL:
            return True
        for token in range(self.block.chunks.start.values[place.verb], head + 1):
            has_copula |= self.classes.by_lemma[token] & COPULA != 0
        for token in range(head + 1, min(head + 7, self.high) if has_copula else 0):
            if word_class(self.spotter, token) & CLAUSE_OPENER:
                return not self.verb_class(place) & ACTING or self.block.chunks.start.values[place.verb] == head or (
                    self.classes.by_tag[head] & PARTICIPLE
                )
        return False

    cdef int32_t verb_class(self, const Place* place) noexcept nogil:
        if place.verb < 0 or not self.block.tokens.lemma.present:
            return 0
        return number_at(self.verbs, self.block.chunks.head.values[place.verb])

    cdef int meet_noun(self, int32_t head) except -1 nogil:
        """The head of a phrase that is no name. It is a description, or else a rival to the names."""
        cdef Place place = self.place_of(head, head + 1)
        cdef int32_t classes = word_class(self.spotter, head), number = NOBODY
        cdef int32_t start = self.block.chunks.start.values[place.chunk] if place.chunk >= 0 else head
        cdef int32_t described = self.subject[place.verb] if place.role == PRD else (
            self.last_referent if self.follows_mention(start) and place.role != SBJ else NOBODY
        )
        cdef Referent* referent
        if tag_class(self.spotter, head) & PLURAL_TAG or self.classes.by_tag[head] & WH_PRONOUN:
            return 0
        if described >= FIRST_NAMED:
            referent = &self.memory.referents[described]
            if classes & GENDERS and referent.type == PERSON and not referent.is_gender_sure:
                referent.gender, referent.is_gender_sure = classes & GENDERS, True
            return 0
        if self.is_description(head) and place.role != PRD:
            number = self.clear_organisation(head)
            if number >= FIRST_NAMED:
                self.mark(head - 1, head + 1, number)
        elif classes & COMPANY:
            number = SOME_COMPANY
        elif classes & GENDERS:
            number = SOME_MAN if classes & MASCULINE else SOME_WOMAN
        elif self.people.column.present and number_at(self.people, head) and tag_class(self.spotter, head) & COMMON_TAG:
            number = SOMEONE
        elif self.classes.by_tag[head] & PRONOUN or place.role != SBJ and not tag_class(self.spotter, head):
            return 0
        if NOBODY < number < FIRST_NAMED:  # Each may be another, so their salience does not add up.
            self.memory.referents[number].salience /= 2
        return self.note(number, &place, head + 1)

    cdef bint is_description(self, int32_t head) noexcept nogil:
        """Whether this is the noun of a bare "the company"."""
        return (
            head > self.low and word_class(self.spotter, head) & (COMPANY | BODY)
            and word_class(self.spotter, head - 1) & ARTICLE
            and not (head + 1 < self.high and word_class(self.spotter, head + 1) & RESTRICTION)
        )

    cdef int32_t clear_organisation(self, int32_t noun) noexcept nogil:
        """The one that stands out from all others that the noun may describe."""
        cdef bint is_company = word_class(self.spotter, noun) & COMPANY != 0
        cdef uint64_t word = word_key(self.spotter, noun)
        cdef const Referent* referent
        cdef Contest contest = Contest(NOBODY, 0, 0)
        cdef int32_t i
        for i in range(self.memory.size):
            referent = &self.memory.referents[i]
            if referent.type == ORG and (not referent.classes & PUBLIC_BODY if is_company else has_word(referent, word)):
                enter(&contest, i, salience_of(self.memory, referent))
        return winner(&contest, LEAST_FOR_COMPANY if is_company else 0, LEAD_OF_COMPANY)

    cdef Place place_of(self, int32_t start, int32_t end) noexcept nogil:
        """A mention has the role of a chunk whose head it holds."""
        cdef Place place = Place(0, -1, self.chunk_of[end - 1])
        cdef int32_t token, chunk
        for token in range(start, end):
            chunk = self.chunk_of[token]
            if chunk >= 0 and self.block.chunks.head.values[chunk] == token and self.role[chunk] and place.role != SBJ:
                place = Place(self.role[chunk], self.verb[chunk], chunk)
        return place

    cdef bint is_conjunct(self, const Name* name) noexcept nogil:
        """Whether it is one of "Ann and Bo", of which neither stands out."""
        cdef const Name* names = self.spotter.names
        return name > names and are_joined(self.classes, name - 1, name) or (
            name + 1 < names + self.spotter.size and are_joined(self.classes, name, name + 1)
        )

    cdef int note(self, int32_t number, const Place* place, int32_t end) except -1 nogil:
        """Count a mention of a referent, or of NOBODY for any other thing."""
        cdef Topic* topic = &self.memory.topic
        cdef int32_t type = self.type_of(number)
        cdef bint is_object = place.role == OBJ or place.role == IOBJ or place.role == LGS
        cdef bint is_owner = end < self.high and word_class(self.spotter, end) & POSSESSIVE
        cdef float weight = AS_SUBJECT if place.role == SBJ else AS_OBJECT if is_object else (
            AS_OWNER if is_owner else ELSEWHERE
        )
        self.last_end, self.last_referent = end, number
        if number == SOMEONE or number == SOME_MAN or number == SOME_WOMAN:
            weight *= ANY_NOUN if number == SOMEONE else GENDERED_NOUN
        if number != NOBODY:
            mention(self.memory, number, weight)
        if place.role == SBJ:
            self.subject[place.verb] = number
        if type == PERSON or place.role == TMP:
            return 0
        if place.role == SBJ:
            self.memory.former_topic = topic[0]
            topic[0] = Topic(number, self.memory.sentence, self.verb_class(place) & ACTING, False, False, False)
        elif number == NOBODY or number != topic.referent:
            if type == ORG or type == LOC and topic.referent >= 0 and self.memory.referents[topic.referent].type == LOC:
                topic.names = True
            elif is_object:
                topic.objects = True
            elif type != LOC:
                topic.phrases = True
        return 0

    cdef int mark(self, int32_t start, int32_t end, int32_t number) except -1 nogil:
        cdef const Referent* referent = &self.memory.referents[number]
        cdef int32_t token, code = intern(&self.found.own_names, Text(&referent.chars[0], referent.length))
        for token in range(start, end):
            self.found.values[token] = code
        self.found_type[end - 1] = referent.type
        return 0

    cdef int rewrite(self, const Slot* slot) except -1 nogil:
        """Replace the phrases that are a mention and nothing more."""
        cdef int32_t row, token, last
        for row in range(slot.start.size):
            token, last = slot.start.values[row], slot.end.values[row] - 1
            while 0 <= token < last and self.found.values[token] >= 0 and self.found_type[token] < 0:
                token += 1
            if 0 <= token == last and self.found_type[last] >= 0:
                slot.text.values[row] = own_code(slot.text, &self.found.own_names, self.found.values[last])
                slot.type.values[row] = own_code(slot.type, self.spotter.type_names, self.found_type[last])
        return 0


cdef inline bint are_joined(Classes classes, const Name* one, const Name* next) noexcept nogil:
    return next.start == one.end + 1 and classes.by_tag[one.end] & CONJUNCTION and (
        classes.block.sentence_of.values[one.first] == classes.block.sentence_of.values[next.first]
    )


cdef inline void enter(Contest* contest, int32_t referent, float score) noexcept nogil:
    if score > contest.best:
        contest[0] = Contest(referent, score, contest.best)
    else:
        contest.second = max(contest.second, score)


cdef inline int32_t winner(const Contest* contest, float least, float lead) noexcept nogil:
    return contest.leader if contest.best >= max(least, lead * contest.second) else NOBODY
