"""The way in and the way out of a splitter: code points from a text, and a Batch from spans."""

import numpy as np

from mbsp.data.batch import Batch, Table
from mbsp.data.strings import CodePoints, Column, Ints, code_points
from mbsp.errors import InputError

MAX_CHARACTERS = 1_000_000_000  # Offsets within a Batch are 32-bit.


def checked_chars(text: str) -> CodePoints:
    """The code points of a text that passes `check_text`."""
    check_text(text)
    return code_points(text)


def check_text(text: str) -> None:
    """Refuse what is no string, or too long for one Batch."""
    if not isinstance(text, str):
        raise TypeError(f"expected text as a str, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a text may have {MAX_CHARACTERS:,} characters at most. Parse it in parts.")


def batch_of(
    chars: CodePoints,
    starts: Ints,
    ends: Ints,
    bounds: Ints,
    multiwords: tuple[Ints, CodePoints] | None = None,
) -> Batch:
    """The Batch of these tokens and sentence bounds."""
    words = Column.of_spans(chars, starts, ends)
    tokens = Table(ints={"start": starts, "end": ends}, labels={"word": words})
    if multiwords:
        _spell_out(tokens, chars, *multiwords)
    return Batch(bounds, tokens, memo={"chars": chars})


def _spell_out(tokens: Table, chars: CodePoints, parts: Ints, spelled: CodePoints) -> None:
    """Give the words of multiword tokens their spelling, and the columns `multiword` and `joined`."""
    starts, ends = tokens.ints["start"].copy(), tokens.ints["end"].copy()
    rows, joined, token_starts, token_ends, word_starts, word_ends = parts[parts[:, 0] < len(starts)].T
    starts[rows], ends[rows] = word_starts + len(chars), word_ends + len(chars)
    tokens.labels["word"] = Column.of_spans(np.append(chars, spelled), starts, ends)
    starts, ends, tokens.ints["joined"] = np.zeros((3, len(starts)), dtype=np.int32)
    starts[rows], ends[rows], tokens.ints["joined"][rows] = token_starts, token_ends, joined
    tokens.labels["multiword"] = Column.of_spans(chars, starts, ends)
