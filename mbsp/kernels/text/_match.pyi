import numpy as np
from numpy.typing import NDArray

MOST_GROUPS: int

def find(
    lengths: NDArray[np.int32],  # (steps, tokens): how many tokens a step takes from here; 0 if it fails
    sentence_bounds: NDArray[np.int32],
    follower_bounds: NDArray[np.int32],  # (steps + 2,) into `followers`; the last run may open a match
    followers: NDArray[np.int32],  # the steps that may come after each step, the preferred one first
    final: NDArray[np.uint8],  # whether a match may end with each step
    membership: NDArray[np.uint64],  # a bit for each group that a step is in; bit 0 is the whole match
    groups: int,  # the whole match included
    anchored: bool,  # whether a match must open its sentence
) -> NDArray[np.int32]:
    """Return (matches, groups, 2) first and end tokens, with -1 for a group that took none.

    Matches are leftmost, then longest, and do not overlap. The time is linear in the number of tokens.
    """

def fit_wildcard(
    chars: NDArray[np.uint32], offsets: NDArray[np.int32], wildcard: NDArray[np.uint32]
) -> NDArray[np.bool_]:
    """Return whether each string fits `wildcard`, in which a star stands for any characters."""
