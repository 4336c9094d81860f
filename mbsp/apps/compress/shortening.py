"""Bringing every passage of a batch within its limits. A passage is a sentence, or the text of a subtitle."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mbsp.apps.compress.checking import misstated
from mbsp.apps.compress.edits import Change, Edits, Writer, changed
from mbsp.apps.compress.structure import Flags, Structure, count, where
from mbsp.data.rows import spread
from mbsp.data.strings import Ints
from mbsp.pipeline import Pipeline

NO_LIMIT = 1 << 30
RETRIES = 2  # A sentence whose facts still change after so many other choices loses no word.


class Shortened(NamedTuple):
    """A passage on one line, before and after."""

    start: int
    original: str
    text: str
    fits: bool
    changes: list[Change]


class Shortener:
    """`bounds` are the passages' first tokens in a parsed batch of `text`, and the number of tokens."""

    def __init__(self, text: str, structure: Structure, edits: Edits, bounds: Ints, tokenized: bool) -> None:
        self._text, self._structure, self._bounds = text, structure, bounds
        self._starts, self._ends = (structure.batch.tokens.ints[name] for name in ("start", "end"))
        capitals = structure.opens_sentence & structure.is_capitalized
        self._writer = Writer(text, self._starts.tolist(), self._ends.tolist(), capitals.tolist(), tokenized)
        self._passage_of = spread(np.arange(len(bounds) - 1, dtype=np.int32), bounds)
        # No word moves to another subtitle, and none is left blank.
        inside = edits.ends <= bounds[self._passage_of[edits.starts] + 1]
        words = count(structure.is_word, bounds[:-1], bounds[1:])[self._passage_of[edits.starts]]
        self._edits = edits.take(
            inside & ((count(structure.is_word, edits.starts, edits.ends) < words) | (edits.words != ""))
        )
        self._owners = self._passage_of[self._edits.starts]
        self._results = [self._whole(first, stop) for first, stop in pairwise(bounds.tolist())]
        self._wholes = self._results.copy()

    def shorten(self, rate: float | None, max_chars: Sequence[int], parser: Pipeline) -> list[Shortened]:
        """Each passage at the least loss that meets both limits, or else as short as it can be."""
        sizes = np.array([_sizes(result.text) for result in self._wholes], np.int32).reshape(-1, 2)
        max_words = (
            np.maximum((rate or 1) * sizes[:, 0] + 0.5, 1).astype(np.int32)
            if rate
            else np.full(len(sizes), NO_LIMIT)
        )
        limits = np.stack([max_words, np.minimum(max_chars, NO_LIMIT)], axis=1).astype(np.int32)
        edits, s = self._edits, self._structure
        allowed, chosen = np.ones(len(edits.starts), np.bool_), np.zeros(len(edits.starts), np.bool_)
        pending, attempt = np.asarray((sizes > limits).any(axis=1)), 0
        while pending.any():
            self._fit(pending, sizes, limits, allowed, chosen)
            deleting = chosen & (edits.words == "")
            deleted = s.tokens.covering(edits.starts[deleting], edits.ends[deleting])
            verbs = misstated(s, deleted & s.tokens.anywhere(pending[self._passage_of]), parser)
            attempt += 1
            banned = (
                self._blamed(verbs, deleting)
                if attempt <= RETRIES
                else s.tokens.anywhere(s.tokens.marking(verbs))
            )
            allowed &= ~(banned[edits.starts] & (edits.words == ""))
            pending = np.bincount(self._owners[chosen & ~allowed], minlength=len(sizes)) > 0
        return self._results

    def _fit(self, pending: Flags, sizes: Ints, limits: Ints, allowed: Flags, chosen: Flags) -> None:
        """Savings do not quite add up where edits touch, so ask for more until a passage is short enough."""
        edits, owners, savings = self._edits, self._owners, self._savings
        pending, measure = (
            pending.copy(),
            np.argmax(sizes / np.maximum(limits, 1), axis=1),
        )  # the tighter limit
        saving = savings[np.arange(len(owners)), measure[owners]]
        wanted = (sizes - limits)[np.arange(len(pending)), measure]
        while pending.any():
            rows = edits.cheapest(
                saving * (allowed & pending[owners]), self._bounds, np.maximum(wanted, 0) * pending
            )
            saved = np.bincount(owners[rows], saving[rows], len(pending)).astype(np.int32)
            rows = rows[~edits.last_resort[rows] | (saved >= wanted)[owners[rows]]]
            chosen[pending[owners]] = False
            chosen[rows] = True
            fits = self._write(where(pending), edits.take(rows), limits)
            pending[pending] = ~fits
            pending &= saved >= wanted
            wanted = saved + 1

    def _write(self, passages: Ints, edits: Edits, limits: Ints) -> Flags:
        firsts, stops = self._bounds[passages], self._bounds[passages + 1]
        rows = list(zip(edits.starts.tolist(), edits.ends.tolist(), edits.words.tolist(), strict=True))
        row_bounds = [0, *np.searchsorted(edits.starts, stops).tolist()]
        own = zip(
            passages.tolist(),
            firsts.tolist(),
            stops.tolist(),
            limits[passages].tolist(),
            pairwise(row_bounds),
            strict=True,
        )
        for passage, first, stop, (max_words, max_chars), (row, last_row) in own:
            start, original, *_ = self._wholes[passage]
            changes = list(self._writer.changes(first, stop, rows[row:last_row]))
            text = " ".join(changed(self._text, start, self._writer.ends[stop - 1], changes).split())
            if not any(map(str.isalnum, text)):
                text, changes = original, []
            words, characters = _sizes(text)
            self._results[passage] = Shortened(
                start, original, text, words <= max_words and characters <= max_chars, changes
            )
        return np.array([self._results[passage].fits for passage in passages.tolist()], np.bool_)

    def _whole(self, first: int, stop: int) -> Shortened:
        start, end = (self._writer.starts[first], self._writer.ends[stop - 1]) if first < stop else (0, 0)
        text = " ".join(self._text[start:end].split())
        return Shortened(start, text, text, True, [])

    @cached_property
    def _savings(self) -> Ints:
        """The words and the characters that each edit saves."""
        edits, is_deletion = self._edits, self._edits.words == ""
        spaced = np.append(True, self._starts[1:] > self._ends[:-1]) | self._structure.tokens.marking(
            self._bounds[:-1][np.diff(self._bounds) > 0]
        )
        inner = count(spaced, edits.starts + 1, edits.ends)
        around = spaced[edits.starts].astype(np.int32) + np.append(spaced, True)[edits.ends]
        spaces = inner + is_deletion * np.where(around == 2, 1, spaced[edits.starts])
        letters = count(self._ends - self._starts, edits.starts, edits.ends)
        savings = np.stack([spaces, spaces + letters], axis=1).astype(np.int32)
        savings[~is_deletion] -= np.array(
            [(word.count(" "), len(word)) for word in edits.words[~is_deletion]], np.int32
        ).reshape(-1, 2)
        return savings

    def _blamed(self, verbs: Ints, deleting: Flags) -> Flags:
        """The first token of the deletion that is nearest to each verb in its sentence."""
        tokens, edits = self._structure.tokens, self._edits
        starts = tokens.marking(edits.starts[deleting])
        before, after = tokens.latest(starts)[verbs], tokens.next(starts)[verbs]
        is_before = (before >= 0) & ((after == tokens.stop[verbs]) | (verbs - before <= after - verbs))
        return tokens.marking(np.where(is_before, before, after))


def _sizes(line: str) -> tuple[int, int]:
    """Its words and its characters."""
    return line.count(" ") + bool(line), len(line if line.isascii() else unicodedata.normalize("NFC", line))
