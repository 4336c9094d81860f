import numpy as np
from numpy.typing import NDArray

def decode(
    emissions: NDArray[np.float32],  # (n_rows, n_labels) log scores
    labels: NDArray[np.int32],  # each state's label
    transitions: NDArray[
        np.float32
    ],  # [previous, next] log scores; the last row starts, the last column ends
    bounds: NDArray[np.int32],  # (n_sequences + 1,) row offsets
    beam: float = ...,  # labels that score below -beam are not tried; by default all are
) -> NDArray[np.int32]:
    """Return each row's label on its sequence's best path, or -1 where -inf forbids every path."""

def forward(
    emissions: NDArray[np.float32],
    labels: NDArray[np.int32],
    transitions: NDArray[np.float32],
    bounds: NDArray[np.int32],
    best: bool = False,
) -> NDArray[np.float64]:
    """Return each sequence's log of the sum over all paths; or, if `best`, the score of its best path."""

def marginals(
    emissions: NDArray[np.float32],
    labels: NDArray[np.int32],
    transitions: NDArray[np.float32],
    bounds: NDArray[np.int32],
    beam: float = ...,
) -> NDArray[np.float32]:
    """Return the share of that sum in which each row has each label; 0 where there is no path."""
