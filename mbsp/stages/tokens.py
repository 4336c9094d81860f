"""What the stages read of tokens besides each other's labels: a canonical form, and word classes."""

import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.strings import Column, Strings
from mbsp.learn.labeling.features import sequence_of

# Penn and Universal Dependencies tags. With other tag sets, stages fall back on position.
VERB_TAGS = ("VB", "MD", "VERB", "AUX")
NOUN_TAGS = ("NN", "NOUN", "PROPN")


def with_prefix(tags: Column, prefixes: str | tuple[str, ...]) -> NDArray[np.bool_]:
    return tags.map(lambda tag: tag.startswith(prefixes))


@cache
def hashes_of(words: tuple[str, ...]) -> NDArray[np.uint64]:
    return Strings.of(words).hashes[:, None]


def is_one_of(column: Column, *words: str) -> NDArray[np.bool_]:
    """Like `column.map`, but without Python for each of a long list of names."""
    return (hashes_of(words) == column.names.hashes).any(axis=0).take(column.codes)


def token_columns(batch: Batch) -> dict[str, Column]:
    """The tokens' labels with `form` added: the word with accents composed and quotes made uniform."""
    columns = batch.tokens.labels
    if "form" not in columns:
        columns["form"] = forms(batch)
    return columns


def forms(batch: Batch) -> Column:
    words = batch.tokens.labels["word"]
    names = words.names
    if not unicodedata.is_normalized("NFC", names.text):
        names = Strings.of(unicodedata.normalize("NFC", name) for name in names)
    chars = np.where(names.chars == ord("’"), np.uint32(ord("'")), names.chars)
    opening = len(names)
    names = Strings(chars, names.offsets) + Strings.of("“”")
    codes = words.codes.copy()
    plain = Column(words.codes, names)
    codes[is_one_of(plain, "``")] = opening
    codes[is_one_of(plain, "''")] = opening + 1
    straight = np.flatnonzero(is_one_of(plain, '"'))
    codes[straight] = opening + closes(batch, straight)
    return Column(codes, names)


def closes(batch: Batch, quotes: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Whether straight quotes close: by the side they touch, or else by their count in the sentence."""
    sentences = sequence_of(batch.sentence_bounds)[quotes]
    last = quotes + 1 == batch.sentence_bounds[sentences + 1]
    closing = ((np.arange(len(quotes)) - np.searchsorted(sentences, sentences)) % 2 == 1) | last
    if "start" not in batch.tokens.ints:
        return closing
    starts, ends = batch.tokens.ints["start"], batch.tokens.ints["end"]
    left = (quotes != batch.sentence_bounds[sentences]) & (ends[quotes - 1] == starts[quotes])
    right = ~last & (starts[np.minimum(quotes + 1, len(starts) - 1)] == ends[quotes])
    return np.where(left == right, closing, left)
