"""Evaluate candidates: once each, on several threads, within a budget, and no longer than they deserve."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from mbsp.errors import SettingsError
from mbsp.optimize.checkpoint import Checkpoint
from mbsp.optimize.problem import Candidate, Genome, Problem, default_genome
from mbsp.support.parallel import ordered_map

# A candidate is dropped once it is behind by this times the root of its rival's errors, which is about one
# standard deviation of the difference between two similar learners.
PATIENCE = 0.5


class BudgetSpent(Exception):
    """Ends a search, wherever it is."""


@dataclass(frozen=True)
class Budget:
    seconds: float
    evaluations: float
    clock: Callable[[], float]
    started: float

    def __post_init__(self) -> None:
        for name, value in (("budget", self.seconds), ("number of evaluations", self.evaluations)):
            if not value > 0:
                raise SettingsError(f"the {name} must be above 0, not {value}.")

    @property
    def elapsed(self) -> float:
        return self.clock() - self.started


class Trial(NamedTuple):
    genome: Genome
    settings: str
    loss: float  # with the surcharge; extrapolated if the trial was cut short
    rounds: tuple[float, ...]


class Status(NamedTuple):
    evaluations: int
    spent: float  # the share of the budget
    gain: float  # the share of the default's errors that the leader avoids, on the search's own data


class Trials:
    def __init__(
        self,
        problem: Problem,
        budget: Budget,
        checkpoint: Checkpoint,
        threads: int,
        progress: Callable[[Status], None],
        round_seconds: float,
    ) -> None:
        """`round_seconds` is a guess at a round's duration, for as long as none has been timed."""
        self.problem, self._budget, self._checkpoint = problem, budget, checkpoint
        self._threads, self._progress = threads, progress
        self._longest = self._usual = round_seconds
        self._seconds: dict[str, float] = {}  # of the latest round, by settings
        self._ended = False
        self._seen: set[tuple[str, int]] = set()  # settings, and the rounds that they were allowed
        self._default_rounds: tuple[float, ...] = ()
        self._default = problem.candidate(default_genome(problem))
        self.leader: Trial | None = None  # the best of those that ran for the most rounds

    def __len__(self) -> int:
        return len(self._seen)

    def is_new(self, genome: Genome) -> bool:
        candidate = self.problem.candidate(genome)
        return candidate is not None and (candidate.settings, self.problem.n_rounds) not in self._seen

    def run(self, genomes: Iterable[Genome], rival: Trial | None, n_rounds: int = 0) -> list[Trial]:
        """Race each distinct, valid genome against `rival`. The result does not depend on the threads."""
        n_rounds = n_rounds or self.problem.n_rounds
        entrants: dict[str, tuple[Genome, Candidate]] = {}
        for genome in genomes:
            if candidate := self.problem.candidate(genome):
                entrants.setdefault(candidate.settings, (dict(genome), candidate))
        new = [settings for settings in entrants if (settings, n_rounds) not in self._seen]
        for settings in new[int(min(self._budget.evaluations - len(self), len(new))) :]:
            del entrants[settings]
        finished = []
        races = ordered_map(lambda pair: self._race(*pair, rival, n_rounds), entrants.values(), self._threads)
        try:
            for trial in races:
                self._record(trial, n_rounds)
                finished.append(trial)
        except BaseException:
            self._ended = True  # Other threads stop at their next round.
            raise
        if len(self) >= self._budget.evaluations or not self._fits(0):
            raise BudgetSpent
        return finished

    def _race(self, genome: Genome, candidate: Candidate, rival: Trial | None, n_rounds: int) -> Trial:
        known = self._checkpoint.losses.get(candidate.settings, [])
        rounds: list[float] = []
        while len(rounds) < n_rounds:
            is_known = len(rounds) < len(known)
            rounds.append(known[len(rounds)] if is_known else self._measure(candidate.settings, len(rounds)))
            if rival and len(rounds) < n_rounds:
                to_beat = sum(rival.rounds[: len(rounds)])
                if (behind := sum(rounds) - to_beat) > PATIENCE * math.sqrt(to_beat + 4):
                    loss = rival.loss + behind * n_rounds / len(rounds)
                    return Trial(genome, candidate.settings, loss, tuple(rounds))
        return Trial(genome, candidate.settings, (1 + candidate.surcharge) * sum(rounds), tuple(rounds))

    def _measure(self, settings: str, round_number: int) -> float:
        if self._ended or not self._fits(self._seconds.get(settings, 0)):
            raise BudgetSpent
        started = self._budget.clock()
        loss = self.problem.loss(settings, round_number)
        self._seconds[settings] = seconds = self._budget.clock() - started
        self._longest = max(self._longest, seconds)
        if self._budget.elapsed + self.problem.held_out_cost * seconds > self._budget.seconds:
            raise BudgetSpent  # If it won, it could not be scored in time.
        return loss

    def _fits(self, round_seconds: float) -> bool:
        """Whether there is time for another round, and then to score the leader or this candidate."""
        leading = self._seconds.get(self.leader.settings if self.leader else "", self._usual)
        reserve = self._longest + self.problem.held_out_cost * max(leading, round_seconds)
        return self._budget.elapsed + reserve < self._budget.seconds

    def _record(self, trial: Trial, n_rounds: int) -> None:
        self._seen.add((trial.settings, n_rounds))
        if len(trial.rounds) > len(self._checkpoint.losses.get(trial.settings, ())):
            self._checkpoint.losses[trial.settings] = list(trial.rounds)
            self._checkpoint.save_if_due()
        if self._default and trial.settings == self._default.settings:
            self._default_rounds = max(trial.rounds, self._default_rounds, key=len)
        if len(trial.rounds) == n_rounds:
            self.leader = min(self.leader or trial, trial, key=lambda one: (-len(one.rounds), one.loss))
        spent = max(self._budget.elapsed / self._budget.seconds, len(self) / self._budget.evaluations)
        self._progress(Status(len(self), min(spent, 1), self.gain))

    @property
    def gain(self) -> float:
        """Over the rounds that the leader and the default have both run."""
        ours, theirs = self.leader.rounds if self.leader else (), self._default_rounds
        errors = sum(theirs[: len(ours)])
        return 1 - sum(ours[: len(theirs)]) / errors if errors else 0.0
