"""Matches, or their groups, ranked by how often they occur."""

import json
from collections import Counter
from collections.abc import Iterable

import numpy as np

from mbsp.apps.search.filtering import only_for
from mbsp.apps.search.listing import Places, group_titles
from mbsp.apps.search.pattern import Pattern
from mbsp.apps.search.steps import Step, columns_of
from mbsp.apps.search.words import Flags, WordSet
from mbsp.data.batch import Batch
from mbsp.data.strings import Ints
from mbsp.io.escaping import csv_bytes, printable
from mbsp.io.files import TEXT, FileKind
from mbsp.jobs.pieces import Piece
from mbsp.pipeline import Pipeline

Texts = tuple[str, ...]  # of a match's groups; without groups, of the match

COUNT_KINDS = {
    "table": TEXT,
    "jsonl": FileKind("a list of counts", rb'\{"count":'),
    "csv": FileKind("a list of counts", rb"count,"),
}
_FUNCTION_WORDS = WordSet(["DET", "PRON", "PART", "PUNCT", "CCONJ"], keep_case=True)
_NUMBERS = WordSet(["NUM", "SYM"], keep_case=True)


class Counting:
    """Counts what a pattern finds in a piece.

    A group that is just NP is counted as a key phrase: from its first word that is no determiner or pronoun.
    A match is left out if none of its groups says anything but that.
    """

    def __init__(self, pattern: Pattern, model: Pipeline) -> None:
        self._pattern = pattern
        self._groups = range(1, len(pattern.names) + 1) if pattern.names else range(1)
        self._phrases: list[int] = []
        if any("tag" in stage.provides for stage in model.active):
            self._phrases = [
                group for group in self._groups if _is_noun_phrase(pattern.automaton.steps_in(group))
            ]
        columns = [column for stage in pattern.pipeline.active for column in stage.provides]
        self.pipeline = only_for(model, [*columns, *(("tag", "pos") if self._phrases else ())])

    def __call__(self, piece: Piece) -> Counter[Texts]:
        hits = self._pattern.scan(piece.batch, self.pipeline)
        if not len(hits.spans):
            return Counter()
        places, columns = Places(piece, hits), []
        telling = np.zeros(len(hits.spans), dtype=np.bool_)
        for group in self._groups:
            firsts, ends = hits.spans[:, group].T
            if group in self._phrases:
                firsts, has_content = _key_phrases(hits.batch, firsts, ends)
                telling |= has_content
            else:
                telling[:] = True
            columns.append(places.texts(*places.offsets(firsts, ends)))
        return Counter(zip(*(column.take(telling).tolist() for column in columns), strict=True))


def _is_noun_phrase(steps: list[Step]) -> bool:
    """Whether the steps ask for one NP, without saying what its head is."""
    step, *others = steps
    if others or not step.span or step.span.values.words.items != ["NP"]:
        return False
    return all(test.negated or test.kind == "relation" for test in step.tests)


def _key_phrases(batch: Batch, firsts: Ints, ends: Ints) -> tuple[Ints, Flags]:
    """Where each phrase starts without its function words, and whether it has more than those and numbers."""
    (tags,) = columns_of(batch, "pos")
    lexical = ~_FUNCTION_WORDS.within(tags)

    def first_of(flags: Flags) -> Ints:
        places = np.append(np.flatnonzero(flags), len(batch)).astype(np.int32)
        return places[np.searchsorted(places, firsts)]

    trimmed = first_of(lexical)
    return np.where(trimmed < ends, trimmed, firsts), first_of(lexical & ~_NUMBERS.within(tags)) < ends


def ranked(counts: Iterable[Counter[Texts]]) -> list[tuple[int, Texts]]:
    """The commonest first. Spellings that differ in case or spacing count as the commonest of them."""
    spellings: Counter[Texts] = Counter()
    for counted in counts:
        for texts, count in counted.items():
            spellings[texts] = spellings.get(texts, 0) + count
    totals: dict[Texts, tuple[int, Texts]] = {}
    for texts, count in spellings.most_common():
        spaced = tuple(map(" ".join, map(str.split, texts)))
        key = tuple(map(str.casefold, spaced))
        before, commonest = totals.get(key, (0, spaced))
        totals[key] = before + count, commonest
    return sorted(totals.values(), key=lambda row: -row[0])


def written(rows: list[tuple[int, Texts]], pattern: Pattern, format_name: str) -> bytes:
    """Ranked rows as a table, JSON Lines or CSV."""
    if format_name == "csv":
        return csv_bytes(
            [("count", *(group_titles(pattern) or ["text"])), *((n, *texts) for n, texts in rows)]
        )
    if format_name == "jsonl":
        records = (
            {"count": count, "text": " ".join(filter(None, texts)), "groups": texts if pattern.names else ()}
            for count, texts in rows
        )
        return "".join(json.dumps(record) + "\n" for record in records).encode()
    width = len(str(rows[0][0])) if rows else 0
    lines = (f"{count:>{width}}  {'  |  '.join(texts)}\n" for count, texts in rows)
    return printable("".join(lines)).encode(errors="replace")
