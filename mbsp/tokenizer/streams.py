"""Split a text piece by piece, with the same result as if it were whole."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.rows import POINTERS, extract, sentence_bounds
from mbsp.io.files import blocks_of
from mbsp.kernels.text._splitter import Splitter
from mbsp.tokenizer.batches import batch_of, check_text, checked_chars
from mbsp.tokenizer.splitters import or_english

_LONG_REMAINDER = 1 << 16
_MOST_TOKENS = 60_000  # well above what a block of prose has


def tokenize_stream(
    blocks: Iterable[str], *, tokenized: bool = False, least: int = 0, splitter: Splitter | None = None
) -> Iterator[tuple[int, Batch]]:
    """Split a text that arrives in pieces, exactly as if it were whole.

    Yields each run of sentences once it is certain, with the place that its offsets count from. It
    waits for `least` characters, for stages that read beyond the sentence.
    """
    splitter = or_english(splitter)
    pending: list[str] = []
    offset = pending_length = remainder = 0
    for block in blocks:
        pending.append(block)
        pending_length += len(block)
        # Waiting until a long remainder has doubled keeps text without any break linear.
        if pending_length < least or (remainder > _LONG_REMAINDER and pending_length < 2 * remainder):
            continue
        text = "".join(pending)
        chars = checked_chars(text)
        starts, ends, bounds, certain, multiwords = splitter.spans(chars, tokenized, offset > 0)
        if certain:
            count = bounds[certain]
            batch = batch_of(chars, starts[:count], ends[:count], bounds[: certain + 1], multiwords)
            yield from ((offset, part) for part in _bounded(batch, least))
            used = int(ends[count - 1])
            text, offset = text[used:], offset + used
        pending, pending_length, remainder = [text], len(text), len(text)
    chars = checked_chars("".join(pending))
    starts, ends, bounds, _, multiwords = splitter.spans(chars, tokenized, offset > 0)
    if len(starts):
        batch = batch_of(chars, starts, ends, bounds, multiwords)
        yield from ((offset, part) for part in _bounded(batch, least))


def _bounded(batch: Batch, least: int) -> Iterator[Batch]:
    """A text without white space is certain only at its end, and would be too much to parse at once."""
    if least or len(batch) <= _MOST_TOKENS:
        yield batch
        return
    bounds = {name: sentence_bounds(batch, name).tolist() for name in POINTERS}
    _, firsts = np.unique(batch.sentence_bounds[:-1] // (_MOST_TOKENS // 2), return_index=True)
    for first, last in pairwise([*firsts.tolist(), len(batch.sentence_bounds) - 1]):
        yield extract(batch, bounds, first, last)


def tokenize_in_parts(
    text: str, tokenized: bool, *, splitter: Splitter | None = None
) -> Iterator[tuple[int, Batch]]:
    """Batches of a bounded size, each with the place in the text that its offsets count from."""
    check_text(text)
    return tokenize_stream(blocks_of(text), tokenized=tokenized, splitter=splitter)
