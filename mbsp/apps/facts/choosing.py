"""Choosing facts by the type or the words of their parts, and parsing only what can hold such a fact."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mbsp.apps.search.filtering import WordFilter, only_for, parse_chosen
from mbsp.data.batch import Batch
from mbsp.data.strings import Column, Ints
from mbsp.errors import SettingsError
from mbsp.formats import Origin
from mbsp.formats.facts import Facts
from mbsp.jobs.pieces import Piece
from mbsp.kernels.facts._verbs import STATUSES
from mbsp.pipeline import Pipeline

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Choice:
    """What a fact must have. Each part lists alternatives between `|`; None accepts anything.

    A subject or object is an entity type, or words that the phrase contains. A predicate is the words that
    the fact's predicate starts with, or its verb as written. `*` stands for any letters.
    """

    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    status: str | None = None
    least_confidence: float = 0.0

    def __post_init__(self) -> None:
        for name in ("subject", "predicate", "object", "status"):
            if getattr(self, name) is not None and not _terms(getattr(self, name)):
                raise SettingsError(f"the {name} to look for is empty.")
        if unknown := [status for status in self.statuses if status not in STATUSES]:
            raise SettingsError(f"there is no status {unknown[0]!r}. Choose from {', '.join(STATUSES)}.")

    @property
    def statuses(self) -> list[str]:
        """Those that are accepted."""
        return STATUSES if self.status is None else _terms(self.status.lower().replace(",", "|"))


@dataclass(frozen=True)
class Chooser:
    """Finds the chosen facts of tokenized text. Threads may share it."""

    pipeline: Pipeline
    choice: Choice

    def __call__(self, piece: Piece) -> tuple[Facts, Ints]:
        """The facts, and the numbers in the piece of the sentences that were parsed for them."""
        batch, origin = piece.batch, piece.origin
        chosen = self._filter(batch) if self._filter else np.ones(len(batch.sentence_bounds) - 1, np.bool_)
        parsed, sentences = parse_chosen(self._finder, batch, chosen)
        counts = np.diff(np.searchsorted(sentences, origin.bounds)).tolist()
        passages = [passage._replace(sentences=n) for passage, n in zip(origin.passages, counts, strict=True)]
        return Facts(parsed, Origin(passages, origin.offset), piece.texts, self.rows(parsed)), sentences

    def rows(self, batch: Batch) -> Ints:
        """The chosen rows of a batch that has its facts."""
        if not batch.facts.ints:
            return np.zeros(0, np.int32)
        choice, facts = self.choice, batch.facts
        accepted = facts.labels["status"].map(choice.statuses.__contains__)
        accepted &= facts.scores["confidence"] >= choice.least_confidence
        if choice.predicate:
            accepted &= self._has_predicate(batch)
        rows = np.flatnonzero(accepted).astype(np.int32)
        for slot in ("subject", "object"):
            if terms := _terms(getattr(choice, slot) or ""):
                rows = rows[self._has_phrase(batch, slot, terms, rows)]
        return rows

    def _has_predicate(self, batch: Batch) -> Flags:
        terms, facts = _terms(self.choice.predicate or ""), batch.facts
        rows = np.arange(len(facts.ints["verb"]), dtype=np.int32)
        # A passive's copula is no part of its meaning: "born" finds "be born in", and "be" does not.
        bare = [term for term in terms if term.lower() != self._copula]
        found = _matches(facts.labels["predicate"], rows, rf"^(?:{re.escape(self._copula)} )?", bare)
        found |= _matches(facts.labels["predicate"], rows, "^", terms) & (facts.ints["passive"] == 0)
        verbs = facts.ints["verb"]
        return found | (_matches(batch.tokens.labels["word"], verbs, "^", bare) & (verbs >= 0))

    def _has_phrase(self, batch: Batch, slot: str, terms: list[str], rows: Ints) -> Flags:
        types = {term.upper() for term in terms} & self._entity_types
        words = [term for term in terms if term not in self._entity_types]
        found = batch.facts.labels[f"{slot}_type"].take(rows).map(types.__contains__)
        return found | _matches(batch.facts.labels[slot], rows, r"(?<!\w)", words)

    @cached_property
    def _finder(self) -> Pipeline:
        return only_for(
            self.pipeline.with_facts(), ["facts", "link", "lemma", "entity", "anchor", "function"]
        )

    @cached_property
    def _copula(self) -> str:
        return str(self.pipeline.profile.get("facts", {}).get("copula", ""))

    @cached_property
    def _entity_types(self) -> set[str]:
        stages: list[Any] = [stage for stage in self.pipeline.active if "entity" in stage.provides]
        return {label[2:] for stage in stages for label in getattr(stage, "labels", ())} - {""}

    @cached_property
    def _filter(self) -> WordFilter | None:
        """None if any sentence will do. An apposition has a copula without the word."""
        phrases = [term.lower().split() for term in _terms(self.choice.predicate or "")]
        verbs = [words[words[0] == self._copula and len(words) > 1] for words in phrases]
        if not verbs or _pattern("^", verbs).match(self._copula):
            return None
        return WordFilter(self._finder, verbs)

    def __getstate__(self) -> dict[str, Any]:
        return {"pipeline": self.pipeline, "choice": self.choice}


def _terms(alternatives: str) -> list[str]:
    return [" ".join(words) for term in alternatives.split("|") if (words := term.split())]


def _pattern(before: str, terms: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"{before}(?:{'|'.join(map(_wildcard, terms))})(?!\w)", re.IGNORECASE)


def _wildcard(term: str) -> str:
    """A part between two stars is taken where it first fits, so that the search never has to go back."""
    first, *later = (re.escape(part).replace("'", "['’]") for part in re.split(r"\*+", term))
    return (
        first + "".join(rf"(?>\w*?{part})" for part in later[:-1]) + "".join(rf"\w*{p}" for p in later[-1:])
    )


def _matches(column: Column, rows: Ints, before: str, terms: list[str]) -> Flags:
    """Whether each of these rows has one of the terms. Each distinct string is looked at once."""
    if not terms:
        return np.zeros(len(rows), np.bool_)
    search, names = _pattern(before, terms).search, column.names.items
    codes, places = np.unique(column.codes[rows], return_inverse=True)
    return np.array([search(names[code]) is not None for code in codes.tolist()], np.bool_)[places]
