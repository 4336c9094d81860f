"""A parsed batch as compression sees it: rows of tokens and of units, which rules test all at once."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mbsp.apps.compress.words import classified_phrases, plain, word_classes
from mbsp.data.batch import Batch
from mbsp.data.rows import spread
from mbsp.data.strings import Column, Ints, code_points
from mbsp.stages.tokens import is_one_of, token_columns
from mbsp.stages.units import Units

Flags = NDArray[np.bool_]


class Rows:
    """Tokens or units, sentence by sentence. Its methods never look beyond a row's sentence."""

    def __init__(self, bounds: Ints) -> None:
        self.numbers = np.arange(bounds[-1], dtype=np.int32)
        self.first, self.stop = spread(bounds[:-1], bounds), spread(bounds[1:], bounds)

    def at(self, flags: Flags, offset: int) -> Flags:
        """The flag of the row so many places on."""
        other = self.numbers + offset
        return flags.take(other, mode="clip") & (other < self.stop if offset > 0 else other >= self.first)

    def latest(self, flags: Flags) -> Ints:
        """The last flagged row up to each row, or -1."""
        found = np.maximum.accumulate(np.where(flags, self.numbers, -1))
        return np.where(found >= self.first, found, -1)

    def next(self, flags: Flags) -> Ints:
        """The first flagged row from each row on, or the end of the sentence."""
        return np.minimum.accumulate(np.where(flags, self.numbers, self.stop)[::-1])[::-1]

    def anywhere(self, flags: Flags) -> Flags:
        """Whether any row of the sentence is flagged."""
        return count(flags, self.first, self.stop) > 0

    def marking(self, rows: Ints) -> Flags:
        """Flags for these rows. -1 is no row."""
        flags = np.zeros(len(self.numbers), np.bool_)
        flags[rows[rows >= 0]] = True
        return flags

    def covering(self, starts: Ints, ends: Ints) -> Flags:
        """Flags for the rows within any of these spans."""
        size, real = len(self.numbers) + 1, starts < ends
        steps = np.bincount(starts[real], minlength=size) - np.bincount(ends[real], minlength=size)
        return np.cumsum(steps[:-1]) > 0


def count(values: NDArray[Any], starts: Ints, ends: Ints) -> NDArray[Any]:
    """The sum of the values in each span."""
    sums = np.concatenate([[0], np.cumsum(values)])
    return sums[ends] - sums[starts]


def where(flags: Flags) -> Ints:
    """The flagged rows."""
    return np.flatnonzero(flags).astype(np.int32)


class Structure:
    """Tests on the tokens and units of a batch that has its facts."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.labels = batch, token_columns(batch)
        self.table = Units.of(Batch(batch.sentence_bounds, batch.tokens, batch.chunks, profile=batch.profile))
        self.tokens, self.units = Rows(batch.sentence_bounds), Rows(self.table.bounds)
        self.starts, self.heads, self.unit_of = self.table.starts, self.table.heads, self.table.of_token
        self.ends = np.append(self.starts[1:], np.int32(len(batch)))
        self.forms = self.labels["form"].renamed(plain)
        self._tags: dict[tuple[str, ...], Flags] = {}
        self._bits = {name: 1 << bit for bit, name in enumerate(word_classes())}
        book, bits = classified_phrases()
        self._classes = np.zeros(len(batch), np.int64)
        for starts, length, phrases in book.find(self.forms, self.tokens.stop):
            for place in range(length):
                self._classes[starts + place] |= bits[phrases]

    def word(self, *classes: str) -> Flags:
        """Whether each token is part of a phrase in any of these word classes."""
        return self._classes & sum(map(self._bits.__getitem__, classes)) != 0

    def form(self, *words: str) -> Flags:
        """Whether each token is one of these, in any case."""
        return is_one_of(self.forms, *words)

    def tag(self, *prefixes: str) -> Flags:
        """Whether each token's tag starts so."""
        if prefixes not in self._tags:
            self._tags[prefixes] = self.labels["tag"].map(lambda tag: tag.startswith(prefixes))
        return self._tags[prefixes]

    def ending(self, *suffixes: str) -> Flags:
        """Whether each token ends so, in any case."""
        names, found = self.forms.names, np.zeros(len(self.forms.names), np.bool_)
        for suffix in suffixes:
            places = names.offsets[1:, None] + np.arange(-len(suffix), 0)
            same = names.chars.take(places, mode="clip") == code_points(suffix)
            found |= same.all(axis=1) & (np.diff(names.offsets) >= len(suffix))
        return found[self.forms.codes]

    def entity(self, *types: str) -> Flags:
        """Whether each token is in an entity of these types."""
        return self.entities.map(lambda label: label[2:] in types)

    def unit(self, symbols: str) -> Flags:
        """Whether each unit has one of these symbols; see `Units`."""
        return self.table.are(symbols)

    def holding(self, flags: Flags) -> Flags:
        """Whether each unit has a flagged token."""
        return np.logical_or.reduceat(flags, self.starts)

    def linked(self, *types: str) -> Flags:
        """Whether each unit depends on another by a link of these types."""
        chunks = self.batch.chunks
        if "link" not in chunks.labels:
            return np.zeros(len(self.starts), np.bool_)
        return self.units.marking(self.unit_of[chunks.ints["head"][is_one_of(chunks.labels["link"], *types)]])

    def related(self, *types: str) -> tuple[Ints, Ints]:
        """The units of the verb and the argument of each relation of these types."""
        relations, units = self.batch.relations, self.unit_of[self.batch.chunks.ints["head"]]
        chosen = is_one_of(relations.labels["type"], *types)
        return units[relations.ints["verb"][chosen]], units[relations.ints["argument"][chosen]]

    @cached_property
    def entities(self) -> Column:
        """Each token's IOB label."""
        return self.labels["entity"] if "entity" in self.labels else Column.of(["O"] * len(self.batch))

    @cached_property
    def is_capitalized(self) -> Flags:
        """Whether each token starts with a capital."""
        return np.char.isupper(_letters(self.labels["word"], 0))

    @cached_property
    def is_word(self) -> Flags:
        """Whether each token starts with a letter or a digit."""
        return np.char.isalnum(_letters(self.forms, 0))

    @cached_property
    def opens_sentence(self) -> Flags:
        """Whether each token is its sentence's first word."""
        return self.tokens.next(self.is_word)[self.tokens.first] == self.tokens.numbers

    @cached_property
    def is_name(self) -> Flags:
        """Whether each token is a word of a name."""
        words, forms = self.labels["word"], self.forms
        has_capital = words.names.hashes[words.codes] != forms.names.hashes[forms.codes]
        has_capital &= ~self.word("clitic")  # Its form differs in the apostrophe.
        inner_capital = has_capital & self.is_word & ~self.opens_sentence & ~self.tag("PRP")
        return self.tag("NNP") | inner_capital | self.entity("PERSON", "ORG", "LOC")

    @cached_property
    def is_date(self) -> Flags:
        """Whether each token is part of a date or a time."""
        return self.entity("DATE", "TIME")

    @cached_property
    def is_number(self) -> Flags:
        """Whether each token is a number, or a sign or unit that goes with one."""
        has_digit = np.char.isdigit(_letters(self.forms, 0)) | np.char.isdigit(_letters(self.forms, -1))
        return self.tag("CD", "$") | has_digit | self.entity("MONEY", "PERCENT", "QUANTITY")

    @cached_property
    def is_subject(self) -> Flags:
        """Whether each unit is a verb's subject."""
        return self.units.marking(self.related("SBJ")[1])

    @cached_property
    def opens_clause(self) -> Flags:
        """Whether each unit is a subject that its finite verb follows."""
        verbs, subjects = self.related("SBJ")
        return self.units.marking(subjects[self.unit("V")[verbs] & (subjects < verbs)]) & self.unit("N")


def _letters(words: Column, place: int) -> NDArray[np.str_]:
    """Each word's first character, or for -1 its last."""
    offsets = words.names.offsets
    return words.names.chars[(offsets[1:] - 1 if place else offsets[:-1])[words.codes]].view("U1")
