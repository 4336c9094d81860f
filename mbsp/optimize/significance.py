"""Whether two systems really differ. Importing scipy.stats for this would take a second of a budget."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mbsp.optimize.problem import Outcomes


class McNemar(NamedTuple):
    only_first: int  # instances that only the first system has right
    only_second: int
    p: float


class PairedT(NamedTuple):
    t: float | None  # above 0 if the second system is better; None if the folds all differ equally
    p: float | None


def mcnemar(first: Outcomes, second: Outcomes) -> McNemar:
    """The exact, two-sided test."""
    counts = int((first & ~second).sum()), int((second & ~first).sum())
    n, steps = sum(counts), np.arange(min(counts))
    log_choices = np.pad(np.cumsum(np.log((n - steps) / (steps + 1))), (1, 0))
    return McNemar(*counts, min(1.0, 2 * float(np.exp(log_choices - n * math.log(2)).sum())))


def paired_t(first: Sequence[float], second: Sequence[float]) -> PairedT:
    """The two-sided test on the scores of each fold."""
    from scipy.special import stdtr

    differences = np.subtract(second, first)
    if np.ptp(differences) < 1e-9:
        return PairedT(None, None)
    t = float(differences.mean() / differences.std(ddof=1) * math.sqrt(len(differences)))
    return PairedT(t, 2 * float(stdtr(len(differences) - 1, -abs(t))))
