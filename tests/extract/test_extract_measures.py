"""The U-measure and variable selection, against SciPy and scikit-learn."""

import numpy as np
import pytest
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score

from mbsp.extract.representation import mutual_information, select
from mbsp.extract.terms import u_measure


def test_the_u_measure_is_the_signed_root_of_chi_square():
    for table in np.random.default_rng(0).integers(1, 200, size=(30, 2, 2)).astype(float):
        u = u_measure(table[0, 0], table[0].sum(), table[:, 0].sum(), table.sum())
        test = chi2_contingency(table, correction=False)
        assert u == pytest.approx(np.sign(table[0, 0] - test.expected_freq[0, 0]) * test.statistic**0.5)


def test_selection_takes_what_adds_information_and_stops():
    strong, weak, noise = np.random.default_rng(0).integers(4, size=(3, 20_000), dtype=np.int32)
    classes = 2 * strong + weak % 2
    assert mutual_information(weak, classes) == pytest.approx(mutual_info_score(weak, classes))
    steps = select({"noise": noise, "weak": weak, "strong": strong, "copy": strong}, classes)
    assert [step.variable for step in steps if step.selected] == ["strong", "weak"]
    assert steps[1].ratio == pytest.approx(2 / 3, abs=0.01)
