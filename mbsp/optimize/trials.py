"""Evaluate candidates: once each, on several threads, within a budget, and no longer than they deserve."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from mbsp.errors import SettingsError
from mbsp.optimize.checkpoint import Checkpoint
from mbsp.optimize.problem import Candidate, Genome, Problem
from mbsp.parallel import ordered_map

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
    complete: bool
    round_seconds: float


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
        self._ended = False
        self._seen: set[str] = set()
        self._leaders: list[Trial] = []

    def __len__(self) -> int:
        return len(self._seen)

    @property
    def leader(self) -> Trial | None:
        return self._leaders[-1] if self._leaders else None

    def is_new(self, genome: Genome) -> bool:
        candidate = self.problem.candidate(genome)
        return candidate is not None and candidate.settings not in self._seen

    def run(self, genomes: Iterable[Genome], rival: Trial | None) -> list[Trial]:
        """Race each distinct, valid genome against `rival`. The result does not depend on the threads."""
        entrants: dict[str, tuple[Genome, Candidate]] = {}
        for genome in genomes:
            if candidate := self.problem.candidate(genome):
                entrants.setdefault(candidate.settings, (dict(genome), candidate))
        new = [settings for settings in entrants if settings not in self._seen]
        for settings in new[int(min(self._budget.evaluations - len(self), len(new))) :]:
            del entrants[settings]
        finished = []
        try:
            for trial in ordered_map(lambda pair: self._race(*pair, rival), entrants.values(), self._threads):
                self._record(trial)
                finished.append(trial)
        except BaseException:
            self._ended = True  # Other threads stop at their next round.
            raise
        if len(self) >= self._budget.evaluations or not self._fits(0):
            raise BudgetSpent
        return finished

    def _race(self, genome: Genome, candidate: Candidate, rival: Trial | None) -> Trial:
        known = self._checkpoint.losses.get(candidate.settings, [])
        rounds: list[float] = []
        total, seconds, factor = self.problem.n_rounds, 0.0, 1 + candidate.surcharge
        while len(rounds) < total:
            if len(rounds) < len(known):
                rounds.append(known[len(rounds)])
            else:
                if self._ended or not self._fits(seconds):
                    raise BudgetSpent
                started = self._budget.clock()
                rounds.append(self.problem.loss(candidate.settings, len(rounds)))
                seconds = max(seconds, self._budget.clock() - started)
                self._longest = max(self._longest, seconds)
            if rival and len(rounds) < total:
                to_beat = sum(rival.rounds[: len(rounds)])
                if (behind := sum(rounds) - to_beat) > PATIENCE * math.sqrt(to_beat + 4):
                    loss = rival.loss + behind * total / len(rounds)
                    return Trial(genome, candidate.settings, loss, tuple(rounds), False, seconds)
        return Trial(genome, candidate.settings, factor * sum(rounds), tuple(rounds), True, seconds)

    def _fits(self, round_seconds: float) -> bool:
        """Whether there is time for another round, and then to score the leader or this candidate."""
        leading = (self.leader and self.leader.round_seconds) or self._usual
        reserve = self._longest + self.problem.held_out_cost * max(leading, round_seconds)
        return self._budget.elapsed + reserve < self._budget.seconds

    def _record(self, trial: Trial) -> None:
        self._seen.add(trial.settings)
        if len(trial.rounds) > len(self._checkpoint.losses.get(trial.settings, ())):
            self._checkpoint.losses[trial.settings] = list(trial.rounds)
            self._checkpoint.save_if_due()
        if trial.complete and (self.leader is None or trial.loss < self.leader.loss):
            self._leaders.append(trial)
        spent = max(self._budget.elapsed / self._budget.seconds, len(self) / self._budget.evaluations)
        self._progress(Status(len(self), min(spent, 1), self.gain))

    @property
    def gain(self) -> float:
        """The first trial is the default's."""
        if not self._leaders or not self._leaders[0].loss:
            return 0.0
        return 1 - sum(self._leaders[-1].rounds) / sum(self._leaders[0].rounds)
