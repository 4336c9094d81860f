"""What Python reads of tokens besides the stages' labels: a canonical form, and tests on columns."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.strings import Column, Strings
from mbsp.stages.compiled import empty_run
from mbsp.stages.language import language_of


def in_tag_class(batch: Batch, name: str, section: str = "grammar") -> NDArray[np.bool_]:
    """Whether each token's tag is in a class of the language profile, such as "noun"."""
    listed = language_of(batch.profile).listed(f"{section}.tags.{name}")
    prefixes = tuple(tag[:-1] for tag in listed if tag.endswith("*"))
    return batch.tokens.labels["tag"].map(lambda tag: tag in listed or tag.startswith(prefixes))


@cache
def hashes_of(words: tuple[str, ...]) -> NDArray[np.uint64]:
    return Strings.of(words).hashes[:, None]


def is_one_of(column: Column, *words: str) -> NDArray[np.bool_]:
    """Like `column.map`, but without Python for each of a long list of names."""
    return (hashes_of(words) == column.names.hashes).any(axis=0).take(column.codes)


def token_columns(batch: Batch) -> dict[str, Column]:
    """The tokens' labels with `form` added: the word with accents composed and quotes made uniform."""
    if "form" not in batch.tokens.labels:
        empty_run(batch)(batch)
    return batch.tokens.labels
