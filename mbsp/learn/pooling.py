"""Weights for pooling a few kinds of evidence, chosen to make held-out answers likeliest."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

CANDIDATES = 6
MOST_ROWS = 40_000
NEGLIGIBLE = 1e-3  # as a probability
CACHED_ROWS = 256


def candidates(scores: Floats, answers: NDArray[np.int32]) -> tuple[NDArray[np.intp], Floats]:
    """Each row's right class, its strongest rivals, and one that stands for all the others.

    Also returns the log of how many classes each candidate counts for.
    """
    ranked = -scores
    ranked[np.arange(len(answers)), answers] = -np.inf
    order = np.argsort(ranked, axis=1)
    multiples = np.zeros((len(order), min(CANDIDATES, order.shape[1])), dtype=np.float32)
    if order.shape[1] > CANDIDATES:
        # The stand-in is drawn from the tail, with a chance that falls with its rank.
        chances = 1 / np.arange(1, order.shape[1] - CANDIDATES + 2)
        chances /= chances.sum()
        drawn = np.random.default_rng(0).choice(len(chances), len(order), p=chances)
        order[:, CANDIDATES - 1] = order[np.arange(len(order)), CANDIDATES - 1 + drawn]
        multiples[:, -1] = -np.log(chances[drawn])
    return order[:, :CANDIDATES], multiples


def curvature(by_row: Floats, shares: Floats) -> Floats:
    """The covariance of each row's evidence, summed. Rows that are decided add next to nothing."""
    total = np.zeros((by_row.shape[2],) * 2, dtype=np.float32)
    doubtful = np.flatnonzero(shares.max(axis=1) < 1 - NEGLIGIBLE)
    for rows in np.array_split(doubtful, len(doubtful) // CACHED_ROWS + 1):
        evidence, own_shares = by_row[rows], shares[rows]
        evidence -= own_shares[:, None] @ evidence
        likely = own_shares > NEGLIGIBLE
        spread = evidence[likely] * np.sqrt(own_shares[likely])[:, None]
        total += spread.T @ spread
    return total


def fit_weights(evidence: Floats, multiples: Floats, start: Floats, stiffness: float = 8.0) -> Floats:
    """Newton's method on a softmax over `evidence` (weights, rows, candidates), the right class first.

    `stiffness` pulls towards `start`, which therefore decides when there are few rows. Evidence that has its
    weights side by side in memory is not copied.
    """
    by_row = np.ascontiguousarray(np.moveaxis(evidence, 0, -1))
    flat = by_row.reshape(-1, len(start))

    def assess(weights: Floats) -> tuple[float, Floats]:
        scores = (flat @ weights).reshape(multiples.shape)
        scores = (scores - scores[:, :1] + multiples).T.copy()
        top = scores.max(axis=0)
        shares = np.exp(scores - top)
        totals = shares.sum(axis=0)
        loss = (top + np.log(totals)).sum(dtype=np.float64) + stiffness / 2 * ((weights - start) ** 2).sum()
        return float(loss), (shares / totals).T

    weights = start
    loss, shares = assess(weights)
    for _ in range(12):
        errors = shares.copy()
        errors[:, 0] -= 1
        slope = errors.ravel() @ flat + stiffness * (weights - start)
        step = np.linalg.solve(curvature(by_row, shares) + stiffness * np.eye(len(start)), slope)
        for size in (1, 0.5, 0.2, 0.05, 0.01):
            tried = (weights - size * step).astype(np.float32)
            new_loss, new_shares = assess(tried)
            if new_loss < loss:
                break
        else:
            break
        gain, weights, loss, shares = loss - new_loss, tried, new_loss, new_shares
        if gain < 1e-3 * loss:
            break
    return weights
