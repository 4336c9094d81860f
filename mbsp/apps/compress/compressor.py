"""Shortening sentences to a rate or a number of characters."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from mbsp.apps.compress.edits import Edit, Passage, Piece, cheapest, joined
from mbsp.apps.compress.paraphrases import Paraphrases
from mbsp.apps.compress.rules import deletions
from mbsp.apps.compress.structure import Structure, structures
from mbsp.apps.parsing import CLAUSES, parser_with
from mbsp.errors import SettingsError
from mbsp.pipeline import Pipeline
from mbsp.tokenizer import tokenize_in_parts

DEFAULT_RATE = 0.7


@dataclass(frozen=True)
class Compression:
    original: str
    text: str
    fits: bool  # If not, `text` is the shortest that the rules allow.
    start: int  # where the original begins in the input


@dataclass(frozen=True)
class Analysed:
    """A sentence's tokens as offsets in the whole text, and the edits that it allows."""

    offsets: list[tuple[int, int]]
    edits: list[Edit]


class Compressor:
    """`paraphrases` extends the built-in table: each phrase, and what may stand for it."""

    def __init__(
        self, pipeline: Pipeline | None = None, paraphrases: Mapping[str, str] | None = None
    ) -> None:
        self._parser = parser_with(pipeline, CLAUSES)
        self._paraphrases = Paraphrases(paraphrases or {})

    def compress(
        self, text: str, *, rate: float | None = None, max_chars: int | None = None, tokenized: bool = False
    ) -> list[Compression]:
        """Shorten each sentence to `rate` times its words and to `max_chars`; by default, to 0.7 times."""
        check_limits(rate, max_chars)
        if rate is None and max_chars is None:
            rate = DEFAULT_RATE
        results = []
        for sentence in self.analyse(text, tokenized):
            passage = passage_of(text, [sentence], tokenized)
            pieces, fits = shorten(passage, rate, max_chars)
            original, shortened = (_on_one_line(joined(each)) for each in (passage.written([]), pieces))
            results.append(Compression(original, shortened, fits, sentence.offsets[0][0]))
        return results

    def analyse(self, text: str, tokenized: bool = False) -> Iterator[Analysed]:
        for shift, batch in tokenize_in_parts(text, tokenized):
            for sentence in structures(self._parser.run(batch)):
                offsets = [(start + shift, end + shift) for start, end in sentence.offsets]
                yield Analysed(
                    offsets, [*_deletion_edits(sentence), *self._paraphrases.edits(sentence, tokenized)]
                )


def check_limits(rate: float | None, *lengths: float | None) -> None:
    if rate is not None and not 0 < rate <= 1:
        raise SettingsError(f"the rate is the share of words to keep, such as 0.7, and cannot be {rate:g}.")
    for length in lengths:
        if length is not None and not 1 <= length < float("inf"):
            raise SettingsError(f"a limit must be at least 1 character, not {length:g}.")


def passage_of(text: str, sentences: Sequence[Analysed], tokenized: bool) -> Passage:
    offsets: list[tuple[int, int]] = []
    edits: list[Edit] = []
    openers = set()
    for sentence in sentences:
        first = len(offsets)
        edits += (
            [replace(edit, start=edit.start + first) for edit in sentence.edits] if first else sentence.edits
        )
        offsets += sentence.offsets
        openers.add(next((n for n in range(first, len(offsets)) if text[offsets[n][0]].isalnum()), first))
    return Passage(text, offsets, edits, frozenset(openers), tokenized)


def shorten(passage: Passage, rate: float | None, max_chars: int | None) -> tuple[list[Piece], bool]:
    """The passage at the least loss that meets both limits, and whether they could be met."""
    whole = passage.written([])
    limits: list[tuple[Callable[[str], int], int]] = []
    if rate is not None:
        limits.append((_words, max(int(rate * _words(joined(whole)) + 0.5), 1)))
    if max_chars is not None:
        limits.append((_characters, max_chars))

    def fit(pieces: list[Piece]) -> bool:
        return all(size(joined(pieces)) <= limit for size, limit in limits)

    if fit(whole):
        return whole, True
    # Savings do not quite add up where edits touch, so ask for more until the result is short enough.
    searches = [_attempts(passage, size, size(joined(whole)) - limit) for size, limit in limits]
    best = whole
    fitting = []
    for search in searches:
        for cost, pieces in search:
            if fit(pieces):
                fitting.append((cost, pieces))
                break
            best = min(best, pieces, key=lambda pieces: len(joined(pieces)))
    return (min(fitting)[1], True) if fitting else (best, False)


def _attempts(
    passage: Passage, size: Callable[[str], int], wanted: int
) -> Iterator[tuple[float, list[Piece]]]:
    """Ever shorter versions with their costs, from the first that saves `wanted`."""
    savings = [passage.saving(edit, size) for edit in passage.edits]
    saving_of = dict(zip(passage.edits, savings, strict=True))
    while wanted > 0:
        edits = cheapest(passage.edits, savings, wanted)
        pieces, saved = passage.written(edits), sum(map(saving_of.__getitem__, edits))
        if not any(map(str.isalnum, joined(pieces))):
            return  # A subtitle is never left blank.
        yield sum(edit.cost for edit in edits), pieces
        wanted = saved + 1 if saved >= wanted else 0


def _deletion_edits(sentence: Structure) -> Iterator[Edit]:
    partners, words = sentence.partners, sentence.words
    for start, end, cost in deletions(sentence):
        # A quote or bracket stays unless its other half goes too.
        kept = (words[n] if not start <= partners.get(n, n) < end else "" for n in range(start, end))
        yield Edit(start, tuple(kept), cost)


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _words(text: str) -> int:
    return len(text.split())


def _characters(text: str) -> int:
    return len(unicodedata.normalize("NFC", _on_one_line(text)))
