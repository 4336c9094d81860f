"""The steps of a pattern, each of which takes a token, a phrase, a chunk or an entity of a batch."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mbsp.apps.search.words import Flags, PhraseSet, WordSet
from mbsp.data.batch import Batch, Table
from mbsp.data.rows import pnp_ends
from mbsp.data.spans import span_of_each
from mbsp.data.strings import Column, Ints
from mbsp.doc.views import token_labels
from mbsp.errors import SettingsError

WORD_KINDS = ("word", "lemma", "either")
SPAN_KINDS = ("chunk", "pnp", "entity", "relation")


@dataclass(frozen=True, eq=False)
class Test:
    """A token passes if its column of this kind has one of the values, or if it is in such a span or phrase.

    The kind "either" is for the word or its lemma.
    """

    kind: str
    values: WordSet
    negated: bool = False
    phrases: tuple[PhraseSet, ...] = ()

    @property
    def is_span(self) -> bool:
        return self.kind in SPAN_KINDS and not self.negated

    def tokens(self, batch: Batch) -> Flags:
        """Whether each token passes."""
        if self.kind in SPAN_KINDS:
            passing = span_of_each(self.spans(batch), len(batch)) >= 0
        else:
            columns = columns_of(batch, self.kind)
            passing = np.logical_or.reduce([self.values.within(column) for column in columns])
            for phrases in self.phrases:
                starts = phrases.starts(columns, batch.sentence_bounds)
                passing[starts[:, None] + np.arange(phrases.length)] = True
        return ~passing if self.negated else passing

    def spans(self, batch: Batch) -> Table:
        """The `start`, `end` and `head` of the spans that have one of the values."""
        table = batch.entities if self.kind == "entity" else batch.chunks
        if "type" not in (batch.relations if self.kind == "relation" else table).labels:
            raise _missing(self.kind)
        starts, ends = table.ints["start"], table.ints["end"]
        heads = table.ints["head"] if "head" in table.ints else ends - 1
        rows: NDArray[np.integer]
        lasts: NDArray[np.integer]
        if self.kind == "relation":
            rows = np.unique(
                batch.relations.ints["argument"][self.values.within(batch.relations.labels["type"])]
            )
            lasts = pnp_ends(table)[rows] - 1
            outermost = np.append(True, rows[1:] > np.maximum.accumulate(lasts)[:-1])[: len(rows)]
            rows, lasts = rows[outermost], lasts[outermost]
        elif self.kind == "pnp":
            rows = np.flatnonzero(table.ints.get("pnp", -1) == np.arange(len(starts)))
            lasts = pnp_ends(table)[rows] - 1
        else:
            rows = lasts = np.flatnonzero(self.values.within(table.labels["type"]))
        return Table({"start": starts[rows], "end": ends[lasts], "head": heads[lasts]})


@dataclass(frozen=True, eq=False)
class Step:
    """Takes a phrase or a span if it has one, and otherwise a token. The head must pass all the tests."""

    tests: tuple[Test, ...] = ()
    span: Test | None = None
    phrases: PhraseSet | None = None
    phrase_kind: str = ""

    @property
    def kinds(self) -> set[str]:
        """What it looks at."""
        return {self.phrase_kind, *(test.kind for test in (*self.tests, self.span) if test)} - {""}

    @property
    def needed_words(self) -> list[tuple[str, WordSet]]:
        """Sets of words, with their kinds. This step needs a word of each in the sentence."""
        needed = [(self.phrase_kind, words) for words in self.phrases.by_place] if self.phrases else []
        for test in self.tests:
            if test.kind in WORD_KINDS and not test.negated and not test.phrases:
                needed.append((test.kind, test.values))
        return needed

    def measure(self, batch: Batch, lengths: Ints) -> None:
        """At each token where this step can start, write how many tokens it takes. `lengths` has zeros."""
        passing = np.ones(len(batch), dtype=np.bool_)
        for test in self.tests:
            passing &= test.tokens(batch)
        if self.phrases:
            starts = self.phrases.starts(columns_of(batch, self.phrase_kind), batch.sentence_bounds)
            lengths[starts] = self.phrases.length * passing[starts + self.phrases.length - 1]
        elif self.span:
            spans = self.span.spans(batch).ints
            lengths[spans["start"]] = (spans["end"] - spans["start"]) * passing[spans["head"]]
        else:
            lengths[:] = passing


def columns_of(batch: Batch, kind: str) -> list[Column]:
    """The columns of tokens that a test of this kind looks at."""
    labels = token_labels(batch) if kind == "pos" else batch.tokens.labels
    if kind == "either":
        return [labels[name] for name in ("word", "lemma") if name in labels]
    if kind in labels:
        return [labels[kind]]
    raise _missing(kind)


def _missing(kind: str) -> SettingsError:
    return SettingsError(f"the pattern needs {kind} labels, but this text was parsed without them.")
