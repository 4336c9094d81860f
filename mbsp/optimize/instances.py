"""Tune a learner on an instance file."""

import importlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xxhash

from mbsp.errors import SettingsError
from mbsp.io.files import FilePath
from mbsp.learn.folds import Rows, all_but, stratified_folds
from mbsp.learn.knn.counts import Doubles, Integers
from mbsp.optimize.dataset import Dataset
from mbsp.optimize.problem import Candidate, Genome, HeldOut, soft_errors
from mbsp.optimize.search import HELD_OUT_SHARE, Report, Search

LEARNERS = ("memory", "tree")
N_FOLDS = 5
MOST_QUERIES = 1000  # in a round
MOST_HELD_OUT = 10_000
CELLS_PER_SECOND, LEAST_CELLS = 20_000, 100_000  # instances times features in the sample
LEAST_SAMPLE = 1000
CLOSE_VOTE = 0.15


def classify(system: str, data: Dataset, train: Rows, test: Rows) -> tuple[Integers, Doubles]:
    """A system is TiMBL flags, or `tree` and its settings."""
    learner = "tree" if system.split()[:1] == ["tree"] else "memory"
    return _module(learner).classify(system, data, train, test)


def _module(learner: str) -> Any:
    """Only the tree needs scikit-learn, which is slow to import."""
    return importlib.import_module(f"mbsp.optimize.{learner}_learner")


class InstanceProblem:
    """A round is one fold of a cross-validation. Small samples are dealt into folds twice."""

    def __init__(self, data: Dataset, rows: Rows, held_out: Rows, learner: str, seed: int) -> None:
        self._data, self._rows, self._held_out = data, rows, held_out
        self._space = _module(learner).Space(data, rows)
        chance, repeats = np.random.default_rng(seed), 1 + (len(rows) < N_FOLDS * MOST_QUERIES)
        deals = [stratified_folds(rows, data.instances.classes, N_FOLDS, chance) for _ in range(repeats)]
        self._rounds = [(folds, number) for folds in deals for number in range(N_FOLDS)]
        self.genes, self.n_rounds = self._space.genes, len(self._rounds)
        self.held_out_cost = 1.3 * max(len(held_out) / min(len(rows) / N_FOLDS, MOST_QUERIES), 1)
        self.fingerprint = f"{learner} {xxhash.xxh3_64_hexdigest(data.take(rows).ids.data)}"

    def seeds(self) -> Sequence[Mapping[str, Any]]:
        return self._space.seeds()

    def candidate(self, genome: Genome) -> Candidate | None:
        return self._space.candidate(genome)

    def loss(self, settings: str, round_number: int) -> float:
        folds, number = self._rounds[round_number]
        queries = folds[number][:MOST_QUERIES]
        predicted, votes = classify(settings, self._data, all_but(folds, number), queries)
        # Where all votes have decayed to nothing, the learner's fallback decides.
        votes[np.arange(len(queries)), predicted] += np.finfo(float).tiny
        shares = votes / votes.sum(axis=1, keepdims=True)
        return soft_errors(shares, self._data.instances.classes[queries], CLOSE_VOTE)

    def held_out(self, settings: str) -> HeldOut:
        predicted, _ = classify(settings, self._data, self._rows, self._held_out)
        outcomes = predicted == self._data.instances.classes[self._held_out]
        return HeldOut(100 * float(outcomes.mean()), outcomes)


def optimize(
    instances: FilePath,
    *,
    test: FilePath | None = None,
    learner: str = "memory",
    layout: str = "",
    **options: Any,
) -> Report:
    """Search the features and settings of a learner, and return what `mbsp optimize --json` prints.

    test     the instances for the final scores; by default a random fifth of `instances` is held out
    learner  "memory" or "tree"
    layout   TiMBL's flags for reading the files, such as "-F Sparse -N 500"
    options  as in the command: budget, evaluations, method, seed, sample, threads, checkpoint; and progress

    The result has these keys:

    default_score, best_score  percentages of the `measure` on the `held_out` decisions
    mcnemar_p                  the p-value of the difference between those two
    timbl_options              the winner; it is `tree_options` for a tree, and `settings` for a stage
    search_error_reduction     the percentage of errors saved on the search's own data, which is optimistic

    It also records what was run: `instances`, `sample`, `evaluations`, `seconds`, `method` and `seed`.
    """
    search = Search(**options)
    if learner not in LEARNERS:
        raise SettingsError(f"unknown learner {learner!r}. Choose from {', '.join(LEARNERS)}.")
    data, chance = Dataset.read(instances, layout), np.random.default_rng(search.seed)
    n_instances, rows = len(data), chance.permutation(len(data))
    least = max(LEAST_CELLS // data.n_features, LEAST_SAMPLE)
    sample = search.sample_size(CELLS_PER_SECOND / data.n_features, least)
    most_held_out = min(max(sample // 5, MOST_QUERIES), MOST_HELD_OUT)
    if test is None:
        held_out, rows = np.split(rows, [min(round(HELD_OUT_SHARE * len(rows)), most_held_out)])
    else:
        data = data.followed_by(test)
        held_out = chance.permutation(np.arange(n_instances, len(data)))[:most_held_out]
    rows = rows[:sample]
    best, report = search.run(InstanceProblem(data, rows, held_out, learner, search.seed))
    found = {"timbl_options": f"{layout} {best}".strip()} if learner == "memory" else {"tree_options": best}
    return report | found | {"measure": "accuracy", "instances": n_instances, "sample": len(rows)}
