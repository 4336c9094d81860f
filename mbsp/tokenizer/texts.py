"""Split whole texts."""

from collections.abc import Sequence

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.strings import Ints
from mbsp.kernels.text._splitter import Splitter
from mbsp.tokenizer.batches import batch_of, checked_chars
from mbsp.tokenizer.splitters import or_english

_BLANK_LINE = "\u2029"  # Unlike "\n\n", this cannot pair up with a text's final "\r".


def tokenize(text: str, *, tokenized: bool = False, splitter: Splitter | None = None) -> Batch:
    """Split a text. If `tokenized`, it has one sentence a line and white space between tokens."""
    chars = checked_chars(text)
    starts, ends, bounds, _, multiwords = or_english(splitter).spans(chars, tokenized, False)
    return batch_of(chars, starts, ends, bounds, multiwords)


def tokenize_many(
    texts: Sequence[str], *, tokenized: bool = False, splitter: Splitter | None = None
) -> tuple[Batch, Ints]:
    """Return one Batch, with offsets that count from each text's start, and each text's sentence bounds."""
    batch = tokenize(_BLANK_LINE.join(texts), tokenized=tokenized, splitter=splitter)
    text_starts = np.cumsum([0, *(len(text) + len(_BLANK_LINE) for text in texts)], dtype=np.int32)
    token_bounds = np.searchsorted(batch.tokens.ints["start"], text_starts)
    shifts = np.repeat(text_starts[:-1], np.diff(token_bounds))
    for name in ("start", "end"):
        batch.tokens.ints[name] -= shifts
    batch.text_bounds, batch.memo["text_starts"] = token_bounds.astype(np.int32), text_starts
    return batch, np.searchsorted(batch.sentence_bounds, token_bounds).astype(np.int32)
