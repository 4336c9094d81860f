"""A user's lists: the tags that words may have, and the terms that are entities."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.strings import Column, Ints, Strings
from mbsp.io.modelfile import array
from mbsp.kernels.cascade._framing import Framer
from mbsp.kernels.cascade._votes import FLOOR
from mbsp.kernels.overlays._lists import TermsOverlay, WordTagsOverlay
from mbsp.learn.hashtable import HashTable, chained
from mbsp.learn.labeling.evidence import LEXICON, TERM_LIST, Match, Neighbor
from mbsp.learn.labeling.features import Feature, Frame
from mbsp.stages.overlays.overlay import Overlay

SPAN_PARTS = "IBES"


def listed(frame: Frame, rows: range, labels: Iterable[str], source: str, found_by: str) -> list[Neighbor]:
    """An entry of a list as a neighbour. The list holds only hashes, so the words are the text's."""
    text, counts = " ".join(frame.columns["form"][row] for row in rows), dict.fromkeys(labels, 1)
    votes = dict.fromkeys(counts, -float(FLOOR))
    return [Neighbor((Match("form", text, text),), 0.0, counts, votes, source, found_by)]


@dataclass(frozen=True, eq=False)
class WordTags(Overlay):
    """A listed word gets one of its listed tags; the tagger chooses among them.

    An entry with a capital matches only as typed, and one in lower case matches in any case.
    """

    labels: Strings
    words: HashTable  # word -> row of `allowed`
    allowed: NDArray[np.bool_]  # (sets of tags, labels)
    source: str

    kind, title, carry = "lexicon", LEXICON, 1.0

    def __post_init__(self) -> None:
        if self.words.largest() >= len(self.allowed) or self.allowed.shape[1] != len(self.labels):
            raise ValueError("a lexicon points outside itself")

    @classmethod
    def of(cls, tags: Mapping[str, frozenset[str]], labels: Strings, source: str) -> Self:
        """From each word's tags, which are among the stage's `labels`."""
        sets = {group: number for number, group in enumerate(sorted(set(tags.values()), key=sorted))}
        words = HashTable.of(Strings.of(tags).hashes, np.array([sets[group] for group in tags.values()]))
        return cls(labels, words, np.array([[label in group for label in labels] for group in sets]), source)

    def compile(self, framer: Framer) -> WordTagsOverlay:
        return WordTagsOverlay(framer, self)

    def source_of(self, entry: int) -> tuple[str, str]:
        return self.source, ""

    def cite(self, frame: Frame, row: int, rows: range, entry: int) -> list[Neighbor]:
        tags = (self.labels[label] for label in np.flatnonzero(self.allowed[entry]))
        return listed(frame, rows, tags, self.source, self.title)

    def state(self) -> dict[str, Any]:
        return vars(self) | {"labels": self.labels.items, "words": self.words.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any], stage: Any) -> Self:
        """The reverse of `state`."""
        labels, words = Strings.of(state["labels"]), HashTable.from_state(state["words"])
        return cls(labels, words, array(state, "allowed", np.bool_, 2), str(state["source"]))


@dataclass(frozen=True, eq=False)
class Terms(Overlay):
    """A listed term is an entity, unless it is part of a longer name. The first and longest term wins.

    A term with a capital matches only as typed, and one in lower case matches in any case.
    """

    labels: Strings
    prefixes: HashTable  # a run of words -> 0 if it only begins a term, or else an entry
    classes: Ints  # (entries, 4): the label of a token inside, at the beginning, at the end, or single
    ids: Strings  # each entry's; or none at all
    inflected: bool  # whether a term's last word also matches the nouns that have it as their lemma
    source: str
    title: str = TERM_LIST  # or that of an adaptation, for the names that its corpus marks

    kind = "terms"

    def __post_init__(self) -> None:
        if (
            self.prefixes.largest() >= len(self.classes)
            or self.classes.shape[1] != len(SPAN_PARTS)
            or len(self.ids) not in (0, len(self.classes))
            or not 0 <= self.classes.min() <= self.classes.max() < len(self.labels)
        ):
            raise ValueError("a term list points outside itself")

    @classmethod
    def of(
        cls,
        words: Column,
        bounds: Ints,
        meanings: Sequence[tuple[str, str]],
        known: Strings,
        *,
        inflected: bool,
        source: str,
    ) -> Self:
        """Term i is `words[bounds[i]:bounds[i + 1]]`, and `meanings[i]` is its type and its id or ""."""
        entries = {meaning: entry for entry, meaning in enumerate(sorted(set(meanings)), 1)}
        kinds = Column.of(kind for kind, _ in entries)
        wanted = [f"{part}-{kind}" for kind in kinds.names for part in SPAN_PARTS]
        numbers = {label: number for number, label in enumerate(dict.fromkeys([*known, *wanted]))}
        by_kind = np.array([numbers[label] for label in wanted], dtype=np.int32).reshape(-1, len(SPAN_PARTS))
        classes = by_kind[np.append(np.int32(0), kinds.codes)]  # Entry 0 is no term's.
        ids = Strings.of(["", *(id for _, id in entries)] if any(id for _, id in entries) else [])
        prefixes = _prefix_table(words, bounds, np.array([entries[meaning] for meaning in meanings]))
        return cls(Strings.of(numbers), prefixes, classes, ids, inflected, source)

    @property
    def features(self) -> tuple[Feature, ...]:
        return (Feature.parse("lemma"),) if self.inflected else ()

    def compile(self, framer: Framer) -> TermsOverlay:
        return TermsOverlay(framer, self)

    def source_of(self, entry: int) -> tuple[str, str]:
        return self.source, ""

    def cite(self, frame: Frame, row: int, rows: range, entry: int) -> list[Neighbor]:
        label = self.labels[self.classes[entry, (row == rows[0]) + 2 * (row == rows[-1])]]
        return listed(frame, rows, [label], self.source, self.title)

    def state(self) -> dict[str, Any]:
        strings = {"labels": self.labels.items, "ids": self.ids.items}
        return vars(self) | strings | {"prefixes": self.prefixes.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any], stage: Any) -> Self:
        """The reverse of `state`. Format version 1 had neither ids nor inflected terms."""
        return cls(
            Strings.of(state["labels"]),
            HashTable.from_state(state["prefixes"]),
            array(state, "classes", np.int32, 2),
            Strings.of(state.get("ids", ())),
            bool(state.get("inflected", False)),
            str(state["source"]),
            str(state.get("title", TERM_LIST)),
        )


def _prefix_table(words: Column, bounds: Ints, entries: np.ndarray) -> HashTable:
    hashes = words.names.hashes.take(words.codes)
    terms, keys = np.arange(len(entries)), hashes[bounds[:-1]]
    found, values = [], []
    for length in range(1, int(np.diff(bounds).max()) + 1):
        whole = bounds[terms] + length == bounds[terms + 1]
        found.append(keys)
        values.append(np.where(whole, entries[terms], 0))
        terms = terms[~whole]
        keys = chained(keys[~whole], hashes[bounds[terms] + length])
    order = np.argsort(np.concatenate(values) == 0, kind="stable")  # A term goes before a mere beginning.
    return HashTable.of(np.concatenate(found)[order], np.concatenate(values)[order])
