"""The window language: which column, respelled how, read at which distance from which anchor."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from mbsp.data.strings import Column, Ints, Strings
from mbsp.errors import SettingsError
from mbsp.kernels.text import _spelling

RARE_VALUE, OUTSIDE_VALUE = "<rare>", "<outside>"  # a string that a model lacks; a place beyond the sentence
N_FOLDS = 6
RUNS_PER_FOLD = 8
MOST_RESPELLINGS = 15
SYNTAX = re.compile(
    r"(?:(?P<anchor>\w+):)?(?P<column>\w+)"
    rf"(?P<spelling>(?:\.(?:lower|shape|(?:prefix|suffix)[1-9]|{'|'.join(_spelling.FEATURES)}))*)"
    r"(?:\.labels(?P<labels>[1-4]))?(?:\[(?P<offset>[+-]?\d{1,2})\])?"
)


@dataclass(frozen=True)
class Feature:
    """One value of an instance, written like `tag[-1]`, `form.lower.suffix3` or `verb:lemma`."""

    text: str
    anchor: str
    column: str
    spelling: tuple[str, ...]
    labels: int  # If not 0, the value is replaced by this many of the labels it most often had.
    offset: int
    source: str  # Features with the same source share a vocabulary.

    @staticmethod
    @cache
    def parse(text: str) -> "Feature":
        if not (match := SYNTAX.fullmatch(text)) or text.count(".") > MOST_RESPELLINGS:
            raise SettingsError(
                f"{text!r} is not a feature. Write [ANCHOR:]COLUMN, then any of .lower .shape .prefixN "
                ".suffixN .labelsN, then an offset: form.lower.suffix3[-1]."
            )
        spelling = tuple(match["spelling"].split(".")[1:])
        source = text.rpartition(":")[2].partition("[")[0]
        labels, offset = int(match["labels"] or 0), int(match["offset"] or 0)
        return Feature(text, match["anchor"] or "", match["column"], spelling, labels, offset, source)

    def names(self, column: Column) -> Strings:
        names = column.names
        for step in self.spelling:
            names = respell(names, step)
        return names


def respell(names: Strings, step: str) -> Strings:
    if step not in names.respelled:
        names.respelled[step] = Strings(*_spelling.respelled(names.chars, names.offsets, [step]))
    return names.respelled[step]


@dataclass(frozen=True)
class Frame:
    """The instances that a stage asks about, as places in a table of tokens or chunks."""

    columns: Mapping[str, Column]
    sequence: Ints  # each table row's sentence; windows stop at its edges
    anchors: Mapping[str, Ints]  # each instance's row for each anchor; "" is the focus
    own: Mapping[str, Column] = field(default_factory=dict)  # values of the instance, like a distance
    # Turns the guesses so far into more columns of `own`, with fixed names.
    context: Callable[..., Mapping[str, Column]] | None = None

    @classmethod
    def over(cls, columns: Mapping[str, Column], bounds: Ints) -> "Frame":
        """One instance for each row."""
        return cls(columns, sequence_of(bounds), {"": np.arange(bounds[-1], dtype=np.int32)})

    def __len__(self) -> int:
        return len(self.anchors[""])

    def sentences(self) -> Ints:
        return self.sequence[self.anchors[""]]

    def place(self, row: int, anchor: str, offset: int) -> int | None:
        """The row of the table that lies so far from an instance's anchor; None beyond its sentence."""
        start = int(self.anchors[anchor][row])
        place = start + offset
        return (
            place
            if 0 <= place < len(self.sequence) and self.sequence[place] == self.sequence[start]
            else None
        )

    def value(self, row: int, feature: Feature) -> str:
        """What the text has for one instance's feature, whether or not a model knows that string."""
        column = self.column(feature)
        place = row if feature.column in self.own else self.place(row, feature.anchor, feature.offset)
        return OUTSIDE_VALUE if place is None else feature.names(column)[column.codes[place]]

    def column(self, feature: Feature) -> Column:
        column = self.own.get(feature.column, self.columns.get(feature.column))
        if (
            column is None
            or feature.anchor not in self.anchors
            or (feature.offset and feature.column in self.own)
        ):
            raise SettingsError(
                f"this stage has no feature {feature.text}. "
                f"Its columns are {', '.join([*self.columns, *self.own])} and "
                f"its anchors {', '.join(filter(None, self.anchors)) or 'are the focus alone'}."
            )
        return column


def sequence_of(bounds: Ints) -> Ints:
    return np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))


def folds_of(n_sentences: int) -> Ints:
    """Folds are runs of sentences, so that a held-out document takes its names and topics with it."""
    runs = min(N_FOLDS * RUNS_PER_FOLD, n_sentences)
    return (np.arange(n_sentences) * runs // n_sentences % N_FOLDS).astype(np.int32)
