"""Weights for pooling a few kinds of evidence, chosen to make held-out answers likeliest."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

CANDIDATES = 6
MOST_ROWS = 40_000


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


def fit_weights(evidence: Floats, multiples: Floats, start: Floats, stiffness: float = 8.0) -> Floats:
    """Newton's method on a softmax over `evidence` (weights, rows, candidates), the right class first.

    `stiffness` pulls towards `start`, which therefore decides when there are few rows.
    """
    n_weights = len(evidence)
    evidence = evidence - evidence[:, :, :1]
    flat = evidence.reshape(n_weights, -1)

    def assess(weights: Floats) -> tuple[float, Floats]:
        scores = (weights @ flat).reshape(multiples.shape) + multiples
        top = scores.max(axis=1, keepdims=True)
        shares = np.exp(scores - top)
        totals = shares.sum(axis=1, keepdims=True)
        loss = (top + np.log(totals)).sum(dtype=np.float64) + stiffness / 2 * ((weights - start) ** 2).sum()
        return float(loss), shares / totals

    weights = start
    loss, shares = assess(weights)
    for _ in range(12):
        expected = np.einsum("wrc,rc->wr", evidence, shares)
        likely = np.flatnonzero(shares > 1e-3)
        spread = flat[:, likely] * np.sqrt(shares.ravel()[likely])
        curvature = spread @ spread.T - expected @ expected.T + stiffness * np.eye(n_weights)
        step = np.linalg.solve(curvature, expected.sum(axis=1) + stiffness * (weights - start))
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
