"""Text to a Batch of tokens and sentences, with exact offsets."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mbsp.data.batch import Batch, Table
from mbsp.data.strings import CodePoints, Column, Ints, code_points
from mbsp.errors import InputError
from mbsp.io.files import blocks_of
from mbsp.kernels.text._tokenize import LOOKAHEAD_TOKENS, MAX_SENTENCE_TOKENS, Rules
from mbsp.tokenizer.word_lists import WORD_LISTS

__all__ = ["MAX_SENTENCE_TOKENS", "from_words", "join_words", "tokenize", "tokenize_many", "tokenize_stream"]

MAX_CHARACTERS = 1_000_000_000  # Offsets within a Batch are 32-bit.
_BLANK_LINE = "\u2029"  # Unlike "\n\n", this cannot pair up with a text's final "\r".
_LONG_REMAINDER = 1 << 16

_RULES = Rules(WORD_LISTS)


def tokenize(text: str, *, tokenized: bool = False) -> Batch:
    """Split a text. If `tokenized`, it has one sentence a line and white space between tokens."""
    chars = _chars(text)
    starts, ends, bounds, _ = _RULES.split(chars, tokenized, False)
    return _batch(chars, starts, ends, bounds)


def tokenize_many(texts: Sequence[str], *, tokenized: bool = False) -> tuple[Batch, Ints]:
    """Return one Batch, with offsets that count from each text's start, and each text's sentence bounds."""
    batch = tokenize(_BLANK_LINE.join(texts), tokenized=tokenized)
    text_starts = np.cumsum([0, *(len(text) + len(_BLANK_LINE) for text in texts)], dtype=np.int32)
    token_bounds = np.searchsorted(batch.tokens.ints["start"], text_starts)
    shifts = np.repeat(text_starts[:-1], np.diff(token_bounds))
    for offsets in batch.tokens.ints.values():
        offsets -= shifts
    batch.memo["texts"] = text_starts, token_bounds
    return batch, np.searchsorted(batch.sentence_bounds, token_bounds).astype(np.int32)


def from_words(sentences: Iterable[Sequence[str]]) -> Batch:
    """Take tokens and sentences as given, bar empty sentences. Offsets are those of `join_words`."""
    kept = [sentence for sentence in sentences if len(sentence)]
    if any(isinstance(sentence, str) for sentence in kept):
        raise TypeError("each sentence must be a list of words, not a string")
    words = [word for sentence in kept for word in sentence]
    if "" in words:
        raise InputError(f"word {words.index('') + 1} is empty. Leave it out.")
    lengths = np.fromiter(map(len, words), np.int32, len(words))
    ends = np.cumsum(lengths + 1, dtype=np.int32) - 1
    bounds = np.cumsum([0, *map(len, kept)], dtype=np.int32)
    return _batch(_chars(join_words(kept)), ends - lengths, ends, bounds)


def join_words(sentences: Iterable[Sequence[str]]) -> str:
    """One sentence a line, with spaces between its words."""
    return "\n".join(" ".join(sentence) for sentence in sentences if len(sentence))


def tokenize_stream(
    blocks: Iterable[str], *, tokenized: bool = False, least: int = 0
) -> Iterator[tuple[int, Batch]]:
    """Split a text that arrives in pieces, exactly as if it were whole.

    Yields each run of sentences once it is certain, with the place that its offsets count from. It
    waits for `least` characters, for stages that read beyond the sentence.
    """
    pending: list[str] = []
    offset = pending_length = remainder = 0
    for block in blocks:
        pending.append(block)
        pending_length += len(block)
        # Waiting until a long remainder has doubled keeps text without any break linear.
        if pending_length < least or (remainder > _LONG_REMAINDER and pending_length < 2 * remainder):
            continue
        text = "".join(pending)
        chars = _chars(text)
        starts, ends, bounds, closed = _RULES.split(chars, tokenized, offset > 0)
        certain = max(closed, _far_from_the_end(starts, ends, bounds))
        if certain:
            count = bounds[certain]
            yield offset, _batch(chars, starts[:count], ends[:count], bounds[: certain + 1])
            used = int(ends[count - 1])
            text, offset = text[used:], offset + used
        pending, pending_length, remainder = [text], len(text), len(text)
    chars = _chars("".join(pending))
    starts, ends, bounds, _ = _RULES.split(chars, tokenized, offset > 0)
    if len(starts):
        yield offset, _batch(chars, starts, ends, bounds)


def tokenize_in_parts(text: str, tokenized: bool) -> Iterator[tuple[int, Batch]]:
    """Batches of a bounded size, each with the place in the text that its offsets count from."""
    _check(text)
    return tokenize_stream(blocks_of(text), tokenized=tokenized)


def _far_from_the_end(starts: Ints, ends: Ints, bounds: Ints) -> int:
    """How many sentences more text cannot change, such that white space follows the last of them."""
    spaced = np.flatnonzero(starts[1:] > ends[:-1]) + 1
    if not len(spaced):
        return 0
    candidates = bounds[1 : np.searchsorted(bounds, spaced[-1] - LOOKAHEAD_TOKENS)]
    resumable = np.flatnonzero(starts[candidates] > ends[candidates - 1])
    return int(resumable[-1]) + 1 if len(resumable) else 0


def _chars(text: str) -> CodePoints:
    _check(text)
    return code_points(text)


def _check(text: str) -> None:
    if not isinstance(text, str):
        raise TypeError(f"expected text as a str, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a text may have {MAX_CHARACTERS:,} characters at most. Parse it in parts.")


def _batch(chars: CodePoints, starts: Ints, ends: Ints, bounds: Ints) -> Batch:
    words = Column.of_spans(chars, starts, ends)
    tokens = Table(ints={"start": starts, "end": ends}, labels={"word": words})
    return Batch(bounds, tokens, memo={"chars": chars})
