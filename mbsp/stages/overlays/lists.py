"""A user's lists: the tags that words may have, and the terms that are entities."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.strings import Column, Ints, Strings, ranges
from mbsp.io.modelfile import array
from mbsp.kernels.cascade._votes import FLOOR
from mbsp.learn.hashtable import HashTable, chained
from mbsp.learn.labeling.evidence import Match, Neighbor, Trace
from mbsp.learn.labeling.features import Feature, Frame, respell, sequence_of
from mbsp.learn.labeling.labeler import Guesses

Keys = NDArray[np.uint64]
SPAN_PARTS = "IBES"


def spellings(forms: Column) -> tuple[Keys, Keys]:
    """An entry with a capital matches only as typed; one in lower case matches in any case."""
    return forms.names.hashes.take(forms.codes), respell(forms.names, "lower").hashes.take(forms.codes)


def listed(text: str, labels: Iterable[str], source: str, found_by: str) -> Neighbor:
    counts = dict.fromkeys(labels, 1)
    return Neighbor(
        (Match("form", text, text),), 0.0, counts, dict.fromkeys(counts, -FLOOR), source, found_by
    )


@dataclass(frozen=True, eq=False)
class WordTags:
    """A listed word gets one of its listed tags; the tagger chooses among them."""

    labels: Strings
    words: HashTable  # word -> row of `allowed`
    allowed: NDArray[np.bool_]  # (sets of tags, labels)
    source: str

    kind = "lexicon"
    features: ClassVar[tuple[Feature, ...]] = ()

    def __post_init__(self) -> None:
        if self.words.largest() >= len(self.allowed) or self.allowed.shape[1] != len(self.labels):
            raise ValueError("a lexicon points outside itself")

    @classmethod
    def of(cls, tags: Mapping[str, frozenset[str]], labels: Strings, source: str) -> Self:
        sets = {group: number for number, group in enumerate(dict.fromkeys(tags.values()))}
        words = HashTable.of(Strings.of(tags).hashes, np.array([sets[group] for group in tags.values()]))
        return cls(labels, words, np.array([[label in group for label in labels] for group in sets]), source)

    def revise(self, batch: Batch, frame: Frame, guesses: Guesses, trace: Trace | None) -> None:
        guesses.widen(self.labels)
        forms = batch.tokens.labels["form"]
        typed, lowered = (self.words.find(keys, -1) for keys in spellings(forms))
        sets = np.where(typed >= 0, typed, lowered)
        rows = np.flatnonzero(sets >= 0).astype(np.int32)
        allowed = self.allowed[sets[rows]]
        guesses.scores[rows] += np.float32(-2 * FLOOR) * allowed
        guesses.rank(rows)

        def entry(place: int) -> list[Neighbor]:
            tags = (self.labels[label] for label in np.flatnonzero(allowed[place]))
            return [listed(forms[rows[place]], tags, self.source, "lexicon")]

        if trace is not None:
            trace.add(rows, 1.0, entry)

    def state(self) -> dict[str, Any]:
        return vars(self) | {"labels": self.labels.items, "words": self.words.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        labels, words = Strings.of(state["labels"]), HashTable.from_state(state["words"])
        return cls(labels, words, array(state, "allowed", np.bool_, 2), str(state["source"]))


@dataclass(frozen=True, eq=False)
class Terms:
    """A listed term is an entity wherever it stands. Of terms that overlap, the first and longest wins."""

    labels: Strings
    prefixes: HashTable  # a run of words -> 0 if it only begins a term, or else a row of `classes`
    classes: Ints  # (1 + types, 4): the label of a token inside, at the beginning, at the end, or single
    source: str

    kind = "terms"
    features: ClassVar[tuple[Feature, ...]] = ()

    def __post_init__(self) -> None:
        if (
            self.prefixes.largest() >= len(self.classes)
            or self.classes.shape[1] != len(SPAN_PARTS)
            or not 0 <= self.classes.min() <= self.classes.max() < len(self.labels)
        ):
            raise ValueError("a term list points outside itself")

    @classmethod
    def of(cls, words: Column, bounds: Ints, types: Sequence[str], known: Strings, source: str) -> Self:
        """Term i is `words[bounds[i]:bounds[i + 1]]`."""
        kinds, hashes = Column.of(types), words.names.hashes.take(words.codes)
        wanted = [f"{part}-{kind}" for kind in kinds.names for part in SPAN_PARTS]
        numbers = {label: number for number, label in enumerate(dict.fromkeys([*known, *wanted]))}
        classes = np.array([0] * len(SPAN_PARTS) + [numbers[label] for label in wanted], dtype=np.int32)
        terms, keys = np.arange(len(types)), hashes[bounds[:-1]]
        found, values = [], []
        for length in range(1, int(np.diff(bounds).max()) + 1):
            whole = bounds[terms] + length == bounds[terms + 1]
            found.append(keys)
            values.append(np.where(whole, kinds.codes[terms] + 1, 0))
            terms = terms[~whole]
            keys = chained(keys[~whole], hashes[bounds[terms] + length])
        order = np.argsort(np.concatenate(values) == 0, kind="stable")
        prefixes = HashTable.of(np.concatenate(found)[order], np.concatenate(values)[order])
        return cls(Strings.of(numbers), prefixes, classes.reshape(-1, len(SPAN_PARTS)), source)

    def find(self, batch: Batch) -> tuple[Ints, Ints, Ints]:
        """The starts, ends and types of the terms in a batch."""
        limits = batch.sentence_bounds[sequence_of(batch.sentence_bounds) + 1]
        ends, types = np.zeros((2, len(batch)), dtype=np.int32)
        for hashes in spellings(batch.tokens.labels["form"]):
            starts, keys, length = np.arange(len(batch)), hashes, 1
            while len(starts):
                found = self.prefixes.find(keys, -1)
                longer = (found > 0) & (starts + length > ends[starts])
                ends[starts[longer]], types[starts[longer]] = starts[longer] + length, found[longer]
                going = (found >= 0) & (starts + length < limits[starts])
                starts = starts[going]
                keys, length = chained(keys[going], hashes[starts + length]), length + 1
        waiting, kept = np.flatnonzero(ends), np.zeros(len(batch), dtype=np.bool_)
        while len(waiting):
            clear = waiting >= np.maximum.accumulate(np.append(0, ends[waiting[:-1]]))
            kept[waiting[clear]] = True
            waiting = waiting[waiting >= np.maximum.accumulate(ends[waiting] * clear)]
        firsts = np.flatnonzero(kept).astype(np.int32)
        return firsts, ends[firsts], types[firsts]

    def revise(self, batch: Batch, frame: Frame, guesses: Guesses, trace: Trace | None) -> None:
        guesses.widen(self.labels)
        starts, ends, types = self.find(batch)
        terms, rows = ranges(starts, ends)
        classes = self.classes[types[terms], (rows == starts[terms]) + 2 * (rows == ends[terms] - 1)]
        guesses.impose(rows, classes)

        def entry(place: int) -> list[Neighbor]:
            words = batch.tokens.labels["form"].take(np.arange(starts[terms[place]], ends[terms[place]]))
            return [listed(" ".join(words.tolist()), [self.labels[classes[place]]], self.source, "term list")]

        if trace is not None:
            trace.add(rows, 0.0, entry)

    def state(self) -> dict[str, Any]:
        return vars(self) | {"labels": self.labels.items, "prefixes": self.prefixes.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        labels, prefixes = Strings.of(state["labels"]), HashTable.from_state(state["prefixes"])
        return cls(labels, prefixes, array(state, "classes", np.int32, 2), str(state["source"]))
