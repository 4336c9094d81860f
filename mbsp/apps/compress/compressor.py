"""Shortening sentences to a rate or a number of characters."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mbsp.apps.compress.guards import Guards
from mbsp.apps.compress.paraphrases import Paraphrases
from mbsp.apps.compress.rules import deletions
from mbsp.apps.compress.shortening import NO_LIMIT, Shortened, Shortener
from mbsp.apps.compress.structure import Structure
from mbsp.apps.parsing import english_parser
from mbsp.data.batch import Batch
from mbsp.data.strings import Ints
from mbsp.errors import SettingsError
from mbsp.io.files import blocks_of
from mbsp.pipeline import BATCH_CHARACTERS, Pipeline
from mbsp.tokenizer import tokenize, tokenize_stream
from mbsp.tokenizer.batches import check_text

DEFAULT_RATE = 0.7


@dataclass(frozen=True)
class Compression:
    """A sentence or subtitle, and its shorter form."""

    original: str
    text: str
    fits: bool  # If not, `text` is the shortest that the rules allow.
    start: int  # where the original begins in the input


class Compressor:
    """Shortens English. `paraphrases` extends the built-in table: each phrase, and what may stand for it."""

    def __init__(
        self, pipeline: Pipeline | None = None, paraphrases: Mapping[str, str] | None = None
    ) -> None:
        self._parser = english_parser(pipeline, "compress")
        self._paraphrases = Paraphrases(paraphrases or {})

    def compress(
        self, text: str, *, rate: float | None = None, max_chars: int | None = None, tokenized: bool = False
    ) -> list[Compression]:
        """Shorten each sentence to `rate` times its words and to `max_chars`; by default, to 0.7 times."""
        return list(self.compress_lazily(text, rate=rate, max_chars=max_chars, tokenized=tokenized))

    def compress_lazily(
        self, text: str, *, rate: float | None = None, max_chars: int | None = None, tokenized: bool = False
    ) -> Iterator[Compression]:
        """Like `compress`, but yield the sentences as they are done."""
        check_limits(rate, max_chars)
        if rate is None and max_chars is None:
            rate = DEFAULT_RATE
        check_text(text)
        parts = tokenize_stream(
            blocks_of(text), tokenized=tokenized, least=BATCH_CHARACTERS, splitter=self._parser.splitter
        )
        for shift, batch in parts:
            if len(batch):
                own, bounds = text[shift : shift + batch.tokens.ints["end"][-1]], batch.sentence_bounds
                limits = [min(max_chars or NO_LIMIT, NO_LIMIT)] * (len(bounds) - 1)
                for start, original, short, fits, _ in self._shortener(own, batch, bounds, tokenized).shorten(
                    rate, limits, self._parser
                ):
                    yield Compression(original, short, fits, start + shift)

    def compress_passages(
        self, text: str, starts: Sequence[int], rate: float | None, max_chars: Sequence[int]
    ) -> list[Shortened]:
        """Shorten the stretches of a text that begin at `starts`. A sentence may run through several."""
        batch = tokenize(text.replace("\n", " "), splitter=self._parser.splitter)
        if not len(batch):
            return [Shortened(start, "", "", True, []) for start in starts]
        bounds = np.searchsorted(batch.tokens.ints["start"], [*starts, len(text)]).astype(np.int32)
        return self._shortener(text, batch, bounds, tokenized=False).shorten(rate, max_chars, self._parser)

    def _shortener(self, text: str, batch: Batch, bounds: Ints, tokenized: bool) -> Shortener:
        structure = Structure(self._parser.run(batch))
        guards = Guards(structure)
        edits = deletions(structure, guards) + self._paraphrases.edits(structure, guards, tokenized)
        return Shortener(text, structure, edits, bounds, tokenized)


def check_limits(rate: float | None, *lengths: float | None) -> None:
    """Refuse limits that make no sense."""
    if rate is not None and not 0 < rate <= 1:
        raise SettingsError(f"the rate is the share of words to keep, such as 0.7, and cannot be {rate:g}.")
    for length in lengths:
        if length is not None and not 1 <= length < float("inf"):
            raise SettingsError(f"a limit must be at least 1 character, not {length:g}.")
