"""What a search needs to know about the thing that it tunes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Genome = dict[str, Any]  # a value for each gene's name
Outcomes = NDArray[np.bool_]  # whether each instance was classified rightly


@dataclass(frozen=True)
class Gene:
    name: str
    values: tuple[Any, ...]  # One that is listed twice is drawn twice as often.
    default: Any
    ordered: bool = False  # Neighbouring values behave alike.
    grid: tuple[Any, ...] = ()  # the values that the parameter grid tries
    selects: bool = False  # It is about features, not a parameter of the learner.
    off: Any = None  # the value that leaves its feature out, for forward selection


def scale(name: str, values: Sequence[Any], default: Any, grid: Sequence[Any] | None = None) -> Gene:
    """A numeric parameter."""
    ordered = tuple(sorted({*values, default}))
    return Gene(name, ordered, default, ordered=True, grid=ordered if grid is None else tuple(grid))


class Candidate(NamedTuple):
    settings: str  # as the user would write them
    surcharge: float = 0.0  # the share by which its loss must be lower to be worth its complexity


class HeldOut(NamedTuple):
    score: float  # a percentage
    outcomes: Outcomes


class Problem(Protocol):
    genes: Sequence[Gene]
    n_rounds: int  # the parts of one evaluation, such as folds
    held_out_cost: float  # how many rounds the final scoring takes as long as
    fingerprint: str  # of all that the losses depend on

    def seeds(self) -> Sequence[Mapping[str, Any]]:
        """Changes to the defaults that are often good, the likeliest first."""

    def candidate(self, genome: Genome) -> Candidate | None:
        """None if the genes make no learner."""

    def loss(self, settings: str, round_number: int) -> float:
        """About the number of errors in one round. Several threads call this at once."""

    def held_out(self, settings: str) -> HeldOut:
        """The result on data that `loss` never reads."""


def default_genome(problem: Problem) -> Genome:
    return {gene.name: gene.default for gene in problem.genes}


def soft_errors(shares: NDArray[np.floating], classes: NDArray[np.integer], width: float) -> float:
    """Count errors, with part marks where the right class wins or loses by under `width` of the votes.

    Plain accuracy jumps whenever a close vote flips, and a search would chase that noise.
    """
    rows, rivals = np.arange(len(classes)), shares.copy()
    rivals[rows, classes] = 0
    margins = shares[rows, classes] - rivals.max(axis=1)
    return float(np.clip(0.5 - margins / (2 * width), 0, 1).sum())
