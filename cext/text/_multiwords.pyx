"""Tokens that are several words, such as French "du" and Turkish "evdeki".

A rule takes a prefix and a suffix off a token and puts words in their place. Each rule that fits is a
candidate, and the likeliest is applied if it is likelier than not.
"""

import numpy as np

cimport cython
from libc.string cimport memcpy
from mbsp.kernels.text._deciding cimport Features, features_of, lower_word, view_of
from mbsp.kernels.text._names cimport address_of
from mbsp.kernels.text._splitter cimport Part, add_number
from mbsp.kernels.text._token_classes cimport describe
from mbsp.kernels.text.buffers cimport Buffer, reserve
from mbsp.kernels.text.hashing cimport chain, hash_chars, value_of
from mbsp.kernels.text.token_text cimport UPPER

cdef extern from "Python.h" nogil:
    uint32_t Py_UNICODE_TOUPPER(uint32_t)

cpdef enum:  # what the keys of affixes start from
    PREFIX_SEED = 1
    SUFFIX_SEED = 2

# The first five describe a token, and the rest a candidate.
COLUMNS = dict.fromkeys(("form", "usage", "ending", "capital", "length"), range(-2, 3)) | dict.fromkeys(
    "rule family stem stem_usage stem_length stem_last stem_second_last stem_third_last stem_first".split(),
    range(1),
)

cdef enum:
    FORM, USAGE, ENDING, CAPITAL, LENGTH
    RULE, FAMILY, STEM, STEM_USAGE, STEM_LENGTH, STEM_LAST, STEM_SECOND_LAST, STEM_THIRD_LAST, STEM_FIRST


cdef inline bint is_capital(uint32_t code) noexcept nogil:
    return describe(code) >> 8 == UPPER


cdef int32_t token_value(const Place* place, int column, int32_t token) noexcept nogil:
    cdef uint32_t word[LONGEST_WORD]
    if not place.first <= token < place.stop:
        return -1
    cdef int length = lower_word(place.chars + place.starts[token], place.ends[token] - place.starts[token], word)
    if column == FORM:
        return hash_chars(word, length) >> 33
    if column == USAGE:
        return value_of(place.usage, hash_chars(word, length), 0)
    if column == ENDING:
        return word[length - 1]
    return is_capital(place.chars[place.starts[token]]) if column == CAPITAL else min(length, 12)


cdef int32_t feature_value(void* state, int column, int offset) noexcept nogil:
    cdef const Place* place = <Place*>state
    cdef const uint32_t* stem = place.lowered + place.candidate.stem_start
    cdef int length = place.candidate.stem_end - place.candidate.stem_start
    if column < RULE:
        return token_value(place, column, place.token + offset)
    if column == RULE:
        return place.candidate.rule
    if column == FAMILY:
        return place.candidate.family
    if column == STEM:
        return hash_chars(stem, length) >> 33
    if column == STEM_USAGE:
        return value_of(place.usage, hash_chars(stem, length), 0)
    if column == STEM_LENGTH:
        return min(length, 8)
    if column == STEM_FIRST:
        return hash_chars(stem, min(length, 4)) >> 33
    return stem[length - 1 - (column - STEM_LAST)] if column - STEM_LAST < length else 0


@cython.final
cdef class Expander:
    def __init__(self, affixes, rules, words, usage, Decider decider):
        first, count, stem, _, has_twin, _ = rules.astype(np.int64).T
        if not (
            affixes.largest() <= len(rules) and not has_twin[len(rules) - 1]
            and np.all((first >= 0) & (count > 1) & (first + count <= len(words)) & (stem >= -1) & (stem < count))
        ):
            raise ValueError("a rule for multiword tokens points outside the rules")
        self.kept, self.decider = (affixes, rules, words, usage), decider
        self.affixes, self.usage = view_of(affixes), view_of(usage)
        self.rules = <Rule*>address_of(rules, np.int32, 6 * len(rules))
        self.word_chars = <uint32_t*>address_of(words.chars, np.uint32, len(words.chars))
        self.word_offsets = <int32_t*>address_of(words.offsets, np.int32, len(words.offsets))

    cdef int affix_keys(self, const Place* place, bint from_end, uint64_t* keys) noexcept nogil:
        """Write the keys of the token's affixes of 0, 1 ... letters while some rule's go on so. Return how many."""
        cdef int size = 0
        keys[0] = SUFFIX_SEED if from_end else PREFIX_SEED
        while size < place.length:
            keys[size + 1] = chain(keys[size], place.lowered[place.length - 1 - size if from_end else size])
            if value_of(&self.affixes, keys[size + 1], -1) < 0:
                break
            size += 1
        return size + 1

    cdef void find_candidates(self, Place* place) noexcept nogil:
        cdef uint64_t prefixes[LONGEST_WORD + 1]
        cdef uint64_t suffixes[LONGEST_WORD + 1]
        cdef int start = place.starts[place.token], length = place.ends[place.token] - start, before, after, rule
        place.n_candidates = 0
        if length > LONGEST_WORD:
            return
        place.length = lower_word(place.chars + start, length, place.lowered)
        cdef int n_prefixes = self.affix_keys(place, False, prefixes)
        cdef int n_suffixes = self.affix_keys(place, True, suffixes)
        for before in range(n_prefixes):
            for after in range(before == 0, min(n_suffixes, length - before + 1)):
                rule = value_of(&self.affixes, chain(prefixes[before], suffixes[after] | <uint64_t>1 << 63), 0) - 1
                while rule >= 0 and place.n_candidates < MOST_CANDIDATES:
                    if (self.rules[rule].stem < 0) == (before + after == length):
                        place.candidates[place.n_candidates] = Candidate(
                            rule, self.rules[rule].family, before, length - after
                        )
                        place.n_candidates += 1
                    rule = rule + 1 if self.rules[rule].has_twin else -1

    cdef Candidate* best_candidate(self, Place* place) noexcept nogil:
        """NULL if the token is one word."""
        cdef Candidate* best = NULL
        cdef float scores[2]
        cdef float odds = 0
        cdef int number
        self.find_candidates(place)
        for number in range(place.n_candidates):
            place.candidate = &place.candidates[number]
            self.decider.score(feature_value, place, scores)
            if scores[1] - scores[0] > odds:
                best, odds = place.candidate, scores[1] - scores[0]
        return best

    cdef int add_words(self, const Place* place, const Candidate* chosen, Split* out) except -1 nogil:
        """Words that are pieces of their token get those pieces' offsets, and others the whole token's."""
        cdef const Rule* rule = &self.rules[chosen.rule]
        cdef const int32_t* offsets = self.word_offsets + rule.first_word
        cdef int32_t start = place.starts[place.token], end = place.ends[place.token], at = start
        cdef const uint32_t* token = place.chars + start
        cdef int stem_length = chosen.stem_end - chosen.stem_start, number, kept, size, i
        cdef bint exact = rule.exact and offsets[rule.n_words] - offsets[0] + stem_length == place.length
        cdef bint shouts = place.length > 1 and is_capital(token[0]) and is_capital(token[place.length - 1])
        cdef uint32_t* word
        for number in range(rule.n_words):
            kept = stem_length if number == rule.stem else 0
            size = kept + offsets[number + 1] - offsets[number]
            if not size:
                continue
            reserve(&out.spelled, size, sizeof(uint32_t))
            word = <uint32_t*>out.spelled.data + out.spelled.size
            if exact:
                memcpy(word, place.chars + at, size * sizeof(uint32_t))
            else:
                memcpy(word, token + chosen.stem_start, kept * sizeof(uint32_t))
                memcpy(word + kept, self.word_chars + offsets[number], (size - kept) * sizeof(uint32_t))
                for i in range(size if shouts else number == 0 and is_capital(token[0])):
                    word[i] = Py_UNICODE_TOUPPER(word[i])
            reserve(&out.parts, 1, sizeof(Part))
            (<Part*>out.parts.data)[out.parts.size] = Part(
                out.starts.size, at > start, start, end, out.spelled.size, out.spelled.size + size
            )
            out.parts.size += 1
            out.spelled.size += size
            add_number(&out.starts, at if exact else start)
            add_number(&out.ends, at + size if exact else end)
            at += size
        return 0

    cdef int expand(self, const uint32_t* chars, Split* out) except -1 nogil:
        """Turn the tokens in `out` into words. Its second and third scratch buffers are used."""
        cdef int32_t* bounds = <int32_t*>out.bounds.data
        cdef Py_ssize_t sentence
        cdef Candidate* chosen
        cdef Place place
        place.chars, place.usage, place.stop = chars, &self.usage, 0
        place.starts, place.ends = moved(&out.starts, &out.scratch[1]), moved(&out.ends, &out.scratch[2])
        for sentence in range(1, out.bounds.size):
            place.token = place.first = place.stop
            place.stop = bounds[sentence]
            while place.token < place.stop:
                chosen = self.best_candidate(&place)
                if chosen != NULL:
                    self.add_words(&place, chosen, out)
                else:
                    add_number(&out.starts, place.starts[place.token])
                    add_number(&out.ends, place.ends[place.token])
                place.token += 1
            bounds[sentence] = out.starts.size
        return 0

    def instances(self, chars, starts, ends, firsts, stops, places):
        cdef Features features = features_of(places, COLUMNS)
        cdef Place place
        cdef int number, i
        if not (np.all((0 <= starts) & (starts < ends) & (ends <= len(chars))) and 0 <= firsts.min()
                and stops.max() <= len(starts)):
            raise ValueError("a token lies outside its text")
        place.chars, place.usage = <uint32_t*>address_of(chars, np.uint32, len(chars)), &self.usage
        place.starts = <int32_t*>address_of(starts, np.int32, len(starts))
        place.ends = <int32_t*>address_of(ends, np.int32, len(starts))
        rows = []
        for first, stop in zip(firsts.tolist(), stops.tolist()):
            place.first, place.stop = first, stop
            for token in range(first, stop):
                place.token = token
                self.find_candidates(&place)
                for number in range(place.n_candidates):
                    place.candidate = &place.candidates[number]
                    rows += token, place.candidate.rule
                    for i in range(features.size):
                        rows.append(feature_value(&place, features.columns[i], features.offsets[i]))
        return np.array(rows, np.int32).reshape(-1, features.size + 2).T


cdef const int32_t* moved(Buffer* numbers, Buffer* scratch) except NULL nogil:
    scratch.size = 0
    reserve(scratch, (numbers.size + 1) * sizeof(int32_t), 1)
    if numbers.size:
        memcpy(scratch.data, numbers.data, numbers.size * sizeof(int32_t))
    numbers.size = 0
    return <int32_t*>scratch.data
