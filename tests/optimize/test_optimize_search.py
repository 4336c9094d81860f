"""The searches, on a problem whose best answer is known and whose clock is its own."""

import random

import numpy as np
import pytest

from mbsp.errors import InputError, SettingsError
from mbsp.optimize.problem import Candidate, Gene, HeldOut, scale
from mbsp.optimize.search import Search


class Toy:
    """Features a and b help, c and d harm, and the best k is 7, but only once c is gone."""

    n_rounds, held_out_cost, fingerprint = 3, 2, "toy"

    def __init__(self, fail_after=None):
        self.genes = [scale("k", range(1, 10), 1), *(Gene(f, (0, 1), 1, selects=True, off=0) for f in "abcd")]
        self.now, self.measured, self.fail_after = 0, [], fail_after

    def seeds(self):
        return [{"k": 3}]

    def candidate(self, genome):
        features = "".join(name for name in "abcd" if genome[name])
        return Candidate(f"{features} {genome['k']}") if features else None

    def errors(self, settings):
        features, k = settings.split()
        return 20 + 9 * len(set(features) ^ set("ab")) + abs(int(k) - (2 if "c" in features else 7))

    def loss(self, settings, round_number):
        if len(self.measured) == self.fail_after:
            raise KeyboardInterrupt
        self.now += 1
        self.measured.append((settings, round_number))
        return self.errors(settings)

    def held_out(self, settings):
        self.now += self.held_out_cost
        return HeldOut(100 - self.errors(settings), np.arange(100) >= self.errors(settings))


def search(problem, **options):
    best, report = Search(**{"threads": 1, "clock": lambda: problem.now} | options).run(problem)
    return best, report


@pytest.mark.parametrize(("method", "best"), [("genetic", "ab 7"), ("grid", "abcd 2"), ("forward", "ab 1")])
def test_only_the_joint_search_finds_what_needs_both_changes(method, best):
    assert search(Toy(), method=method, evaluations=1000)[0] == best


@pytest.mark.parametrize("budget", [2, 5, 8, 13, 30, 55])
def test_the_budget_covers_the_final_scoring(budget):
    problem = Toy()
    _, report = search(problem, budget=budget)
    assert budget - 6 <= problem.now == report["seconds"] <= budget


def test_a_timed_search_is_repeated_by_its_number_of_evaluations():
    best, report = search(Toy(), budget=40)
    again, repeated = search(Toy(), evaluations=report["evaluations"])
    assert (again, repeated["evaluations"]) == (best, report["evaluations"])


def test_the_seed_decides_what_is_tried_and_the_threads_do_not():
    def tried(**options):
        search(problem := Toy(), evaluations=30, **options)
        return sorted(problem.measured)

    assert tried(seed=1) == tried(seed=1, threads=3) != tried(seed=2)


def test_no_round_is_measured_twice_and_losers_are_cut_short():
    search(problem := Toy(), evaluations=40)
    assert len(set(problem.measured)) == len(problem.measured)
    assert len(problem.measured) < problem.n_rounds * len({settings for settings, _ in problem.measured})


def test_the_callers_random_state_is_left_alone():
    state = random.getstate()
    search(Toy(), evaluations=30)
    assert random.getstate() == state


def test_an_interrupted_search_resumes_where_it_was(tmp_path):
    expected = search(whole := Toy(), evaluations=40)[0]
    with pytest.raises(KeyboardInterrupt):
        search(Toy(fail_after=30), evaluations=40, checkpoint=tmp_path / "state")
    assert search(rest := Toy(), evaluations=40, checkpoint=tmp_path / "state")[0] == expected
    assert rest.measured == whole.measured[-len(rest.measured) :]
    assert len(rest.measured) <= len(whole.measured) - 30 + Toy.n_rounds


def test_a_checkpoint_of_another_search_or_any_other_file_is_refused_and_kept(tmp_path):
    path = tmp_path / "state"
    search(Toy(), evaluations=5, checkpoint=path)
    with pytest.raises(SettingsError, match="another seed"):
        search(Toy(), evaluations=5, checkpoint=path, seed=1)
    path.write_text("a,b,c\n")
    with pytest.raises(InputError, match="not a checkpoint"):
        search(Toy(), checkpoint=path)
    assert path.read_text() == "a,b,c\n"


def test_progress_rises_to_the_whole_budget():
    seen = []
    search(Toy(), evaluations=20, progress=seen.append)
    assert [status.evaluations for status in seen] == list(range(1, 21))
    assert seen[-1].spent == 1 and seen[-1].gain > 0
