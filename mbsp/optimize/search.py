"""Run one search on a problem, and score its winner and the default on held-out data."""

import math
import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from mbsp.errors import SettingsError
from mbsp.io.files import FilePath
from mbsp.optimize import baselines, genetic
from mbsp.optimize.checkpoint import Checkpoint
from mbsp.optimize.problem import Problem, default_genome
from mbsp.optimize.significance import mcnemar
from mbsp.optimize.trials import Budget, BudgetSpent, Status, Trials
from mbsp.support.parallel import thread_count

METHODS = {"genetic": genetic.evolve, "grid": baselines.grid, "forward": baselines.forward}
DEFAULT_SECONDS = 60.0
HELD_OUT_SHARE = 0.2

Report = dict[str, Any]


@dataclass
class Search:
    """The options that all searches share."""

    budget: float | None = None  # seconds, for reading, searching and scoring together
    evaluations: int | None = None  # the most candidates to try
    method: str = "genetic"
    seed: int = 0
    sample: int | None = None  # the most instances or words to learn from; by default it follows the budget
    threads: int | None = None
    checkpoint: FilePath | None = None
    progress: Callable[[Status], None] = lambda status: None
    clock: Callable[[], float] = time.monotonic
    started: float | None = None  # when, by the clock, the budget began to run; by default now

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise SettingsError(f"unknown method {self.method!r}. Choose from {', '.join(METHODS)}.")
        if self.seed < 0:
            raise SettingsError(f"the seed must be at least 0, not {self.seed}.")
        if self.budget is None:
            self.budget = DEFAULT_SECONDS if self.evaluations is None else math.inf
        evaluations = math.inf if self.evaluations is None else self.evaluations
        started = self.clock() if self.started is None else self.started
        self._budget = Budget(self.budget, evaluations, self.clock, started)
        self._threads, self._checkpoint = thread_count(self.threads), Checkpoint(self.checkpoint)

    def sample_size(self, per_second: float, least: int) -> int:
        """This never depends on measured time, or the same seed and evaluations could give two results."""
        if self.sample is not None and self.sample < 10:
            raise SettingsError(f"the sample must be at least 10, not {self.sample}.")
        seconds = self._budget.seconds if self._budget.seconds < math.inf else DEFAULT_SECONDS
        self.sample = self.sample or self._checkpoint.sample or max(int(seconds * per_second), least)
        return self.sample

    def run(self, problem: Problem) -> tuple[str, Report]:
        """The best settings, and how they did."""
        self._checkpoint.claim(f"{problem.fingerprint} {self.seed}", self.sample or 0)
        default = problem.candidate(default_genome(problem))
        assert default is not None
        started = self.clock()
        before = problem.held_out(default.settings)
        round_seconds = (self.clock() - started) / problem.held_out_cost
        trials = Trials(problem, self._budget, self._checkpoint, self._threads, self.progress, round_seconds)
        try:
            with suppress(BudgetSpent):
                METHODS[self.method](trials, random.Random(self.seed))
        finally:
            self._checkpoint.save()
        best = (trials.leader or default).settings
        after = before if best == default.settings else problem.held_out(best)
        return best, {
            "default_score": round(before.score, 2),
            "best_score": round(after.score, 2),
            "mcnemar_p": mcnemar(before.outcomes, after.outcomes).p,
            "held_out": len(after.outcomes),
            "search_error_reduction": round(100 * trials.gain, 2),
            "method": self.method,
            "seed": self.seed,
            "evaluations": len(trials),
            "seconds": round(self._budget.elapsed, 2),
        }
