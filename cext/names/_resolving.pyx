"""Finds the earlier name that each pronoun, short name and description stands for, and puts it in the facts."""

cimport cython
from libc.stdint cimport int32_t
from mbsp.kernels.cascade._block cimport Block, Cells, Lookup, Step, fill, number_at, own_code, refresh
from mbsp.kernels.cascade._classes cimport (
    IOBJ, LGS, OBJ, POSSESSIVE_PRONOUN, PRD, PRONOUN, SBJ, TMP, WH_PRONOUN, Classes,
)
from mbsp.kernels.cascade._texts cimport Texts
from mbsp.kernels.names._places cimport ACTING, DEALING, Place, Places
from mbsp.kernels.names._referents cimport (
    FIRST_NAMED, NOBODY, SOME_COMPANY, SOME_MAN, SOME_WOMAN, SOMEONE, Memory, Referent, Topic, add_name,
    clear_organisation, clear_person, define, find_name, make_safe, mention, start_text,
)
from mbsp.kernels.names._spotting cimport (
    ARTICLE, BODY, COMMA, COMMON_TAG, COMPANY, GENDERS, LEGAL_FORM, LOC, MASCULINE, MISC, NEUTER_PRONOUN, ORG, PERSON,
    PERSONAL_PRONOUN, PLURAL_TAG, POSSESSIVE, REFLEXIVE, RESTRICTION, TITLE, UNTYPED, Name, Spotter, is_acronym,
    letters_of, tag_class, word_class,
)
from mbsp.kernels.text._names cimport Text, clear_names, intern

SLOTS = ["subject", "object", "source"]

# The salience that a mention adds, by its place in its clause.
cdef float AS_SUBJECT = 4, AS_OBJECT = 3, AS_OWNER = 2, ELSEWHERE = 1.5
# A noun may well describe someone who has a name, so it counts for less.
cdef float ANY_NOUN = 0.5, GENDERED_NOUN = 0.75
cdef float DOUBTFUL = 0.5  # A name whose type is less sure than this may be a person's.


cdef struct Slot:
    Cells* start
    Cells* end
    Cells* text
    Cells* type


@cython.final
cdef class ResolvingStep(Step):
    cdef str name
    cdef Step facts
    cdef Texts texts
    cdef Spotter spotter
    cdef Classes classes
    cdef Places places
    cdef Memory* memory
    cdef Lookup* given_names
    cdef Lookup* people
    cdef Slot slots[3]
    cdef Cells* found  # each token's earlier name, among `found.own_names`, or -1
    cdef Cells* found_types  # that name's, on the last token of a mention; or -1
    cdef Cells* subjects  # each verb chunk's referent, or NOBODY
    cdef int32_t low, high  # the tokens of the sentence in hand
    cdef int32_t last_end, last_referent  # of the last mention in it

    def __init__(self, Block block not None, str name, Step facts not None):
        Step.__init__(self, block)
        language = block.language
        self.name, self.facts, self.texts = name, facts, block.shared(Texts)
        self.spotter, self.classes = block.shared(Spotter), block.shared(Classes)
        self.places, self.memory = Places(block), <Memory*>block.zeros(1, sizeof(Memory))
        self.found, self.found_types, self.subjects = block.scratch(), block.scratch(), block.scratch()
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
        self.spotter.update()
        self.places.update()
        refresh(self.given_names)
        refresh(self.people)
        clear_names(&self.found.own_names)
        fill(self.found, self.block.n_tokens, -1)
        fill(self.found_types, self.block.n_tokens, -1)
        fill(self.subjects, self.block.chunks.start.size, NOBODY)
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
            elif self.places.is_head(token):
                self.meet_noun(token)
            token += 1
        return 0

    cdef int meet_name(self, const Name* name) except -1 nogil:
        cdef Place place = self.places.of(name.first, name.end)
        cdef bint is_one_word = name.end - name.first == 1
        cdef bint has_article = name.start > self.low and word_class(self.spotter, name.start - 1) & ARTICLE
        if is_one_word and self.is_definition(name):
            return 0
        if self.places.is_conjunct(name):
            if place.role == SBJ:
                self.memory.topic.referent = NOBODY
            place.role = 0
        cdef int32_t number = find_name(self.memory, self.spotter, name)
        if number != NOBODY:
            self.settle_gender(number, name.gender)
            if self.spotter.key_of(name.first, name.end) != self.memory.referents[number].whole_key:
                self.mark(name.start - 1 if has_article else name.start, name.end, number)
        elif is_one_word and self.is_description(name.first):
            return self.meet_noun(name.first)
        elif is_one_word and has_article and name.type <= PERSON and word_class(self.spotter, name.first) & TITLE:
            return self.note(SOMEONE, &place, name.end)  # the Vice President
        else:
            number = self.introduce(name[0])
        if place.role == SBJ and name.sureness < DOUBTFUL and self.type_of(number) != PERSON and not has_article:
            mention(self.memory, SOMEONE, AS_SUBJECT)
        if number >= FIRST_NAMED and name.alias >= 0:
            define(self.memory, number, letters_of(&self.block.tokens.form, name.alias))
        if self.type_of(number) == PERSON and self.follows_mention(name.start) and is_stranger(self.last_referent):
            self.name_stranger(number)
        return self.note(number, &place, name.end)

    cdef int32_t introduce(self, Name name) noexcept nogil:
        """The referent of a new name. One that the tagger missed needs a title, a given name or a legal form."""
        cdef int32_t number, gender = number_at(self.given_names, name.first) * MASCULINE
        if name.type == UNTYPED and name.is_settled:
            return NOBODY
        if name.suffix - name.first == 1 and word_class(self.spotter, name.first) & LEGAL_FORM:
            return SOME_COMPANY  # The tagger has cut "Co. Ltd." off its name.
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
        mention(self.memory, number, max(0, stranger.salience - ELSEWHERE))
        stranger.salience = 0
        if not self.memory.referents[number].gender:
            self.settle_gender(number, stranger.gender)

    cdef void settle_gender(self, int32_t number, int32_t gender) noexcept nogil:
        if gender:
            self.memory.referents[number].gender, self.memory.referents[number].is_gender_sure = gender, True

    cdef int meet_person(self, int32_t token) except -1 nogil:
        """He, she, and their other forms."""
        cdef Place place = self.places.of(token, token + 1)
        cdef int32_t gender = word_class(self.spotter, token) & GENDERS, number, subject = NOBODY
        cdef bint is_possessive = self.classes.by_tag[token] & POSSESSIVE_PRONOUN != 0
        if place.verb >= 0 and place.role != SBJ and not is_possessive:
            subject = self.subjects.values[place.verb]
        if word_class(self.spotter, token) & REFLEXIVE:
            if subject >= FIRST_NAMED and self.type_of(subject) == PERSON:
                self.mark(token, token + 1, subject)
            return 0
        number = clear_person(self.memory, gender, subject)
        if number >= FIRST_NAMED:
            self.settle_gender(number, gender)
            if not is_possessive:
                self.mark(token, token + 1, number)
        if number != NOBODY and is_possessive:
            mention(self.memory, number, AS_OWNER)
            return 0
        return self.note(number, &place, token + 1) if number != NOBODY else 0

    cdef int meet_thing(self, int32_t token) except -1 nogil:
        """It, and its other forms."""
        cdef Place place = self.places.of(token, token + 1)
        cdef Topic* topic = &self.memory.topic
        cdef int32_t number = NOBODY
        if place.role == SBJ:
            if self.continues_topic(&place):
                number = topic.referent
            elif self.acts_again(&place):
                number = self.memory.actor.referent
        elif word_class(self.spotter, token) & REFLEXIVE:
            number = self.subjects.values[place.verb] if place.verb >= 0 else NOBODY
        elif self.classes.by_tag[token] & POSSESSIVE_PRONOUN:
            if self.is_fresh(topic) and not topic.names:
                topic.sentence = self.memory.sentence
            return 0
        elif place.role == OBJ and place.verb_class & DEALING:
            number = self.dealt_with(self.subjects.values[place.verb])
        if number >= FIRST_NAMED and self.type_of(number) != PERSON:
            self.mark(token, token + 1, number)
        return self.note(number, &place, token + 1)

    cdef bint continues_topic(self, const Place* place) noexcept nogil:
        """Whether a subject "it" is the topic. An organisation stays so in spite of things that cannot act."""
        cdef const Topic* topic = &self.memory.topic
        if not self.is_fresh(topic) or topic.names or self.places.is_impersonal(place):
            return False
        if not (topic.objects or topic.phrases):
            return self.type_of(topic.referent) != MISC  # which may be "the Japanese"
        cdef bint is_quoted = topic.is_acting and topic.sentence == self.memory.sentence and not topic.objects
        return self.type_of(topic.referent) == ORG and (place.verb_class & ACTING or is_quoted)

    cdef bint acts_again(self, const Place* place) noexcept nogil:
        """As in "Acme said that sales rose. It expects more", where no other organisation has come up."""
        cdef const Topic* actor = &self.memory.actor
        return place.verb_class & ACTING and self.is_fresh(actor) and not actor.names and (
            self.type_of(actor.referent) == ORG
        )

    cdef int32_t dealt_with(self, int32_t subject) noexcept nogil:
        """The organisation, if any, that is the object of "Borg bought it"."""
        cdef const Topic* topic = &self.memory.topic
        if subject == topic.referent and topic.sentence == self.memory.sentence:
            topic = &self.memory.former_topic
        if not self.is_fresh(topic) or topic.names or topic.objects or topic.phrases or topic.referent == subject:
            return NOBODY
        return topic.referent if self.type_of(topic.referent) == ORG else NOBODY

    cdef bint is_fresh(self, const Topic* topic) noexcept nogil:
        return topic.referent >= FIRST_NAMED and topic.sentence >= self.memory.sentence - 1

    cdef int meet_noun(self, int32_t head) except -1 nogil:
        """The head of a phrase that is no name. It is a description, or else a rival to the names."""
        cdef Place place = self.places.of(head, head + 1)
        cdef int32_t classes = word_class(self.spotter, head), number = NOBODY
        cdef int32_t start = self.block.chunks.start.values[place.chunk] if place.chunk >= 0 else head
        cdef int32_t described = self.subjects.values[place.verb] if place.role == PRD else (
            self.last_referent if self.follows_mention(start) and place.role != SBJ else NOBODY
        )
        if tag_class(self.spotter, head) & PLURAL_TAG or self.classes.by_tag[head] & WH_PRONOUN:
            return 0
        if described >= FIRST_NAMED:
            if not self.memory.referents[described].gender:
                self.settle_gender(described, classes & GENDERS)
            return 0
        if self.is_description(head) and place.role != PRD:
            number = clear_organisation(self.memory, self.spotter, head)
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
        if is_stranger(number):
            weight *= ANY_NOUN if number == SOMEONE else GENDERED_NOUN
        if number != NOBODY:
            mention(self.memory, number, weight)
        if place.role == SBJ:
            self.subjects.values[place.verb] = number
        if place.role == SBJ and place.verb_class & ACTING:
            self.memory.actor = Topic(number, self.memory.sentence, True, False, False, False)
        elif type == ORG and number != self.memory.actor.referent:
            self.memory.actor.names = True
        if type == PERSON or place.role == TMP:
            return 0
        if place.role == SBJ:
            self.memory.former_topic = topic[0]
            topic[0] = Topic(number, self.memory.sentence, place.verb_class & ACTING, False, False, False)
        elif number == NOBODY or number != topic.referent:
            if type == ORG or type == LOC and self.type_of(topic.referent) == LOC:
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
        self.found_types.values[end - 1] = referent.type
        return 0

    cdef int rewrite(self, const Slot* slot) except -1 nogil:
        """Replace the phrases that are a mention and nothing more."""
        cdef int32_t row, token, last
        for row in range(slot.start.size):
            token, last = slot.start.values[row], slot.end.values[row] - 1
            while 0 <= token < last and self.found.values[token] >= 0 and self.found_types.values[token] < 0:
                token += 1
            if 0 <= token == last and self.found_types.values[last] >= 0:
                slot.text.values[row] = own_code(slot.text, &self.found.own_names, self.found.values[last])
                slot.type.values[row] = own_code(slot.type, self.spotter.type_names, self.found_types.values[last])
        return 0


cdef inline bint is_stranger(int32_t number) noexcept nogil:
    return SOMEONE <= number <= SOME_WOMAN
