import json

import numpy as np
import pytest
from scipy import stats

from mbsp.learn.folds import stratified_folds
from mbsp.optimize import compare
from mbsp.optimize.significance import mcnemar, paired_t


@pytest.mark.parametrize("size", [5, 40, 5000])
def test_both_tests_agree_with_scipy(size):
    rng = np.random.default_rng(size)
    first, second = rng.random((2, size)) < [[0.7], [0.73]]
    found = mcnemar(first, second)
    assert found.only_first == sum(a and not b for a, b in zip(first, second, strict=True))
    assert found.p == pytest.approx(stats.binomtest(found.only_first, (first != second).sum()).pvalue)
    first, second = rng.normal(size=(2, size))
    assert paired_t(first, second) == pytest.approx(tuple(stats.ttest_rel(second, first)))


def test_folds_share_out_every_class():
    classes = np.repeat([0, 1], [90, 10])
    folds = stratified_folds(np.arange(100), classes, 5, np.random.default_rng(0))
    assert sorted(np.concatenate(folds)) == list(range(100))
    assert [classes[fold].sum() for fold in folds] == [2] * 5


def test_a_system_does_not_differ_from_itself(noisy):
    report = compare(noisy, "default", "-k1", folds=4)
    assert report["mcnemar"] == {"only_first": 0, "only_second": 0, "p": 1}
    assert report["paired_t"] == {"t": None, "p": None}


def test_a_better_system_wins_both_tests_and_its_curve_is_drawn(run, noisy, tmp_path):
    pytest.importorskip("matplotlib")
    plot = tmp_path / "curve.svg"
    report = json.loads(run("compare", noisy, "-b", "-mO:I3-6", "--plot", plot, "--json").stdout)
    assert report["mcnemar"]["p"] < 0.05 and report["paired_t"]["p"] < 0.05 and report["paired_t"]["t"] > 0
    assert report["curve"]["sizes"] == [11, 22, 45, 90, 180, 360]
    assert [means[-1] for means in report["curve"]["means"]] == [one["mean"] for one in report["systems"]]
    assert "-mO:I3-6" in plot.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-b", "-k0"], "-k needs a whole number"),
        (["-b", "-o out"], "no setting of the learner"),
        (["-b", "tree depth=3"], "cannot read 'depth=3'"),
        (["-b", "tree criterion=luck"], "criterion"),
        (["-b", "tree", "--folds", "1"], "2 to 400 folds"),
        (["-b", "tree", "--plot", "curve.doc"], "must end in"),
    ],
)
def test_a_bad_system_gets_one_message(run, noisy, arguments, message):
    result = run("compare", noisy, *arguments)
    assert isinstance(result.exception, SystemExit) and message in result.stderr
