"""Take words that are already split."""

from collections.abc import Iterable, Sequence

import numpy as np

from mbsp.data.batch import Batch
from mbsp.errors import InputError
from mbsp.tokenizer.batches import batch_of, checked_chars


def from_words(sentences: Iterable[Sequence[str]]) -> Batch:
    """Take tokens and sentences as given, bar empty sentences. Offsets are those of `join_words`.

    Each sentence is a text of its own.
    """
    kept = [sentence for sentence in sentences if len(sentence)]
    if any(isinstance(sentence, str) for sentence in kept):
        raise TypeError("each sentence must be a list of words, not a string")
    words = [word for sentence in kept for word in sentence]
    if "" in words:
        raise InputError(f"word {words.index('') + 1} is empty. Leave it out.")
    lengths = np.fromiter(map(len, words), np.int32, len(words))
    ends = np.cumsum(lengths + 1, dtype=np.int32) - 1
    bounds = np.cumsum([0, *map(len, kept)], dtype=np.int32)
    batch = batch_of(checked_chars(join_words(kept)), ends - lengths, ends, bounds)
    batch.text_bounds = bounds
    return batch


def join_words(sentences: Iterable[Sequence[str]]) -> str:
    """One sentence a line, with spaces between its words."""
    return "\n".join(" ".join(sentence) for sentence in sentences if len(sentence))
