"""A block's names, each taken apart into title, core and suffix."""

cimport cython
from mbsp.kernels.cascade._block cimport floats, hash_at, refresh, text_at
from mbsp.kernels.text._names cimport Text
from mbsp.kernels.text.buffers cimport reserve
from mbsp.kernels.text.hashing cimport chain

cdef extern from "Python.h":
    bint Py_UNICODE_ISUPPER(Py_UCS4 character) noexcept nogil

TYPES = ["PERSON", "ORG", "LOC", "MISC"]
WORD_CLASSES = """
    article possessive title suffix legal_form masculine feminine personal_pronoun neuter_pronoun reflexive
    company body public_body clause_opener opening_bracket closing_bracket quotation_mark comma restriction
    locating
""".split()
TAG_CLASSES = ["proper", "plural", "common"]


@cython.final
cdef class Spotter:
    def __init__(self, Block block not None):
        language = block.language
        self.block, self.store, self.type_names = block, block.buffer(), block.constant(["", *TYPES])
        self.words = block.lookup(&block.tokens.form, language.bits("names.words", WORD_CLASSES), 0, ("lower",))
        self.tags = block.lookup(&block.tokens.tag, language.bits("names.tags", TAG_CLASSES))
        self.types = block.lookup(&block.entities.type, language.numbered(TYPES))
        self.settled = block.column("tokens ints settled")
        self.places = block.lookup(block.column("tokens labels gazetteer"), language.bits("names.lexicon", ["place"]))

    cdef int update(self) except -1 nogil:
        """List the entities that are names, and the runs of capitalised words outside any entity."""
        cdef const Cells* forms = &self.block.tokens.form
        cdef const int32_t* starts = self.block.entities.start.values
        cdef Py_ssize_t n_rows = self.block.entities.start.size if self.block.entities.type.present else 0
        cdef int32_t sentence, low, high, stop, end, token = 0, row = 0
        refresh(self.words)
        refresh(self.tags)
        refresh(self.types)
        refresh(self.places)
        self.size = self.store.size = 0
        for sentence in range(self.block.n_sentences):
            low, high = self.block.bounds.values[sentence], self.block.bounds.values[sentence + 1]
            while token < high:
                stop, end = min(starts[row], high) if row < n_rows else high, token + 1
                if token == stop:
                    end = self.block.entities.end.values[row]
                    if number_at(self.types, row) and end <= high:
                        self.add(token, end, row, low, high)
                    row += 1
                elif is_capitalised(forms, token) and (
                    tag_class(self, token) & PROPER_TAG or token > low and tag_class(self, token) & COMMON_TAG
                    or text_at(forms, token).length > 2 and is_acronym(forms, token)
                ):
                    while end < stop and is_capitalised(forms, end):
                        end += 1
                    if not (end == stop < high and is_capitalised(forms, end)) and not (
                        self.size and token > low and self.names[self.size - 1].end == token
                    ):
                        self.add(token, end, -1, low, high)
                token = end
        return 0

    cdef int add(self, int32_t start, int32_t end, int32_t row, int32_t low, int32_t high) except -1 nogil:
        cdef const Cells* forms = &self.block.tokens.form
        cdef const Cells* confidence = &self.block.entities.confidence
        cdef Name name = Name(start, start, end, end, row, UNTYPED, 0, False, False, False, False, 0, 0, -1)
        cdef int32_t token, earliest = max(low, self.names[self.size - 1].end) if self.size else low
        cdef bint is_known
        if row >= 0:
            name.type, name.sureness = number_at(self.types, row), floats(confidence)[row] if confidence.present else 1
        if end - start > 1 and word_class(self, end - 1) & POSSESSIVE:
            name.suffix = name.end = end - 1
        if name.end - start > 1 and word_class(self, start) & ARTICLE:
            name.start = name.first = start + 1
        while name.suffix - name.first > 1 and word_class(self, name.suffix - 1) & (SUFFIX | LEGAL_FORM | COMMA):
            name.suffix -= 1
            name.has_legal_form |= word_class(self, name.suffix) & LEGAL_FORM != 0
        while name.type == PERSON and name.suffix - name.first > 2 and is_acronym(forms, name.suffix - 1) and (
            not is_acronym(forms, name.first)
        ):
            name.suffix -= 1  # an honour or a degree
        while name.type <= PERSON and name.suffix - name.first > 1 and is_title(self, name.first):
            name.first += 1
        while name.start > earliest and is_title(self, name.start - 1):
            name.start -= 1
        for token in range(name.start, name.first):
            name.has_title, name.gender = True, word_class(self, token) & GENDERS or name.gender
        for token in range(name.first, name.end if self.settled.present else 0):
            name.is_settled |= self.settled.values[token] != 0
        if name.type == LOC:
            is_known = number_at(self.places, name.first) != 0 if self.places.column.present else False
            name.is_plainly_a_place = is_known or start > low and word_class(self, start - 1) & LOCATING != 0
        name.key, name.alias = self.key_of(name.first, name.suffix), self.alias_after(&name, high)
        reserve(self.store, 1, sizeof(Name))
        self.names = <Name*>self.store.data
        self.names[self.size] = name
        self.size = self.store.size = self.size + 1
        return 0

    cdef int32_t alias_after(self, const Name* name, int32_t high) noexcept nogil:
        """The word that is defined in: Coastal Safety Agency (CSA), or Acme Corp. (the "Company")."""
        cdef const Cells* forms = &self.block.tokens.form
        cdef int32_t token = name.end + 1
        if token >= high or not word_class(self, name.end) & OPENING_BRACKET:
            return -1
        while token < min(high - 1, name.end + 4) and word_class(self, token) & (ARTICLE | QUOTATION_MARK):
            token += 1
        if token + 1 >= high or not is_capitalised(forms, token):
            return -1
        if word_class(self, token - 1) & word_class(self, token + 1) & QUOTATION_MARK:
            return token if name.type == ORG else -1
        if word_class(self, token + 1) & CLOSING_BRACKET and name.type != PERSON and is_acronym(forms, token):
            return token if abbreviates(forms, token, name) else -1
        return -1

    cdef uint64_t key_of(self, int32_t start, int32_t end) noexcept nogil:
        cdef uint64_t key = 0
        cdef int32_t token
        for token in range(start, end):
            key = chain(key, hash_at(&self.block.tokens.form, token))
        return key

    cdef uint64_t initials_of(self, const Name* name) noexcept nogil:
        """What `letters_of` gives for its acronym, or 0 if it has fewer than three capitalised words."""
        cdef uint64_t key = 0
        cdef int32_t token, count = 0
        for token in range(name.first, name.suffix + (name.has_legal_form and name.suffix - name.first == 2)):
            if is_capitalised(&self.block.tokens.form, token):
                key, count = chain(key, text_at(&self.block.tokens.form, token).chars[0]), count + 1
        return key if count >= 3 else 0


cdef inline bint is_title(Spotter spotter, int32_t token) noexcept nogil:
    return word_class(spotter, token) & TITLE and is_capitalised(&spotter.block.tokens.form, token)


cdef bint is_capitalised(const Cells* forms, Py_ssize_t token) noexcept nogil:
    cdef Text word = text_at(forms, token)
    if not word.length:
        return False
    return u"A" <= <Py_UCS4>word.chars[0] <= u"Z" if word.chars[0] < 128 else Py_UNICODE_ISUPPER(word.chars[0])


cdef bint is_acronym(const Cells* forms, Py_ssize_t token) noexcept nogil:
    """Whether most of a word's characters are capitals, and at least two."""
    cdef Text word = text_at(forms, token)
    cdef Py_ssize_t i, capitals = 0
    for i in range(word.length):
        capitals += Py_UNICODE_ISUPPER(word.chars[i]) != 0
    return capitals >= 2 and 2 * capitals >= word.length


cdef uint64_t letters_of(const Cells* forms, Py_ssize_t token) noexcept nogil:
    """The key of an acronym, with or without its dots."""
    cdef Text word = text_at(forms, token)
    cdef uint64_t key = 0
    cdef Py_ssize_t i
    for i in range(word.length):
        if word.chars[i] != u".":
            key = chain(key, word.chars[i])
    return key


cdef bint abbreviates(const Cells* forms, int32_t acronym, const Name* name) noexcept nogil:
    """Whether its first capital, and half of all, begin words of the name. Not so in "Leeds (UK)"."""
    cdef Text letters = text_at(forms, acronym), word
    cdef Py_ssize_t i, found = 0, capitals = 0
    cdef int32_t token, reached = name.first
    for i in range(letters.length):
        if Py_UNICODE_ISUPPER(letters.chars[i]):
            capitals += 1
            for token in range(reached, name.end):
                word = text_at(forms, token)
                if word.length and word.chars[0] == letters.chars[i]:
                    found, reached = found + 1, token + 1
                    break
            if not found:
                return False
    return found >= 2 and 2 * found >= capitals
