import json
import re
import shlex

import numpy as np
import pytest

from mbsp.optimize import instances, optimize


def timbl_accuracy(run, train, test, flags):
    result = run("timbl", "-f", train, "-t", test, *shlex.split(flags))
    return 100 * float(re.search(r"overall accuracy:\s+([\d.]+)", result.stdout)[1])


def test_the_printed_flags_give_the_printed_gain_in_mbsp_timbl(run, noisy):
    test = noisy.with_name("test")
    report = json.loads(run("optimize", noisy, "--test", test, "--evaluations", 40, "--json").stdout)
    assert report["best_score"] > report["default_score"] + 3
    for score, flags in ((report["default_score"], ""), (report["best_score"], report["timbl_options"])):
        assert timbl_accuracy(run, noisy, test, flags) == pytest.approx(score, abs=0.01)


def test_the_search_reads_no_held_out_instance(noisy, monkeypatch):
    calls, classify = [], instances.classify

    def spy(system, data, train, test):
        calls.append((set(train), set(test)))
        return classify(system, data, train, test)

    monkeypatch.setattr(instances, "classify", spy)
    optimize(noisy, evaluations=8, threads=1)
    (_, held_out), *rounds, (train, scored) = calls
    assert len(held_out) == 80 and scored == held_out and not train & held_out
    assert rounds and not any((train | test) & held_out or train & test for train, test in rounds)


def test_a_seed_and_a_number_of_evaluations_fix_the_result(noisy):
    first, second = (optimize(noisy, evaluations=36, seed=3, threads=n) | {"seconds": 0} for n in (1, 2))
    assert first == second and first["evaluations"] == 36


def test_numbers_get_a_numeric_metric_and_the_layout_is_in_the_flags(run, tmp_path):
    points = np.random.default_rng(0).normal(size=(300, 2))
    path = tmp_path / "points"
    path.write_text("".join(f"{'ab'[int(x > y)]} {x:.5f} {y:.5f}\n" for x, y in points))
    flags = run("optimize", path, "-T", 1, "--evaluations", 3).stdout.splitlines()[-1]
    assert flags.startswith("-T 1 ") and ":N1-2" in flags
    assert timbl_accuracy(run, path, "leave_one_out", flags) > 90


def test_forward_selection_keeps_the_features_that_matter(noisy):
    assert optimize(noisy, method="forward", evaluations=100)["timbl_options"] == "-a0 -mO:I3-6 -w1 -k1"


def test_a_tuned_tree_is_a_system_for_compare(run, noisy):
    report = optimize(noisy, learner="tree", method="forward", evaluations=20)
    result = run("compare", noisy, "-a", "tree", "-b", report["tree_options"], "--folds", 3, "--json")
    plain, tuned = json.loads(result.stdout)["systems"]
    assert "ignore=" in tuned["name"] and tuned["mean"] > plain["mean"]


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("", [], "no instances"),
        ("a,x\nb,y\n", [], "at least 10"),
        ("a,x\nb,x\n" * 9, [], "same class"),
        ("a,x\nb,y\n" * 9 + "a,b,c\n", [], "data:19: expected 2 fields"),
        ("a,x\nb,y\n" * 9, ["--budget", "nan"], "budget must be above 0"),
        ("a,x\nb,y\n" * 9, ["--base", "english"], "only to a corpus"),
        ("a,x\nb,y\n" * 9, ["--stage", "parser"], "no stage 'parser'"),
    ],
)
def test_bad_input_gets_one_message(run, tmp_path, text, arguments, message):
    (tmp_path / "data").write_text(text)
    result = run("optimize", tmp_path / "data", *arguments)
    assert isinstance(result.exception, SystemExit) and message in result.stderr and not result.stdout
