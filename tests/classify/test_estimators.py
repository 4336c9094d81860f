"""MemoryBasedClassifier as scikit-learn users meet it."""

from decimal import Decimal

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from mbsp import MemoryBasedClassifier

FRUIT = pd.DataFrame(
    {
        "colour": ["red", "red", "yellow", None, "green", "yellow"],
        "grams": pd.array([150, 8, 120, 160, None, 110], dtype="Int64"),
        "crate": pd.Categorical([1, 2, 3, 1, 1, 3]),
    }
)
NAMES = ["apple", "cherry", "banana", "apple", "apple", "banana"]


@parametrize_with_checks([MemoryBasedClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_each_column_of_a_data_frame_gets_the_metric_of_its_type():
    model = MemoryBasedClassifier(metric="mvdm").fit(FRUIT, NAMES)
    assert model._classifier.memory.settings.metrics(3) == ["mvdm", "numeric", "mvdm"]
    assert model.predict(FRUIT).tolist() == NAMES
    assert model.predict(pd.DataFrame({"colour": ["black"], "grams": [9.5], "crate": [7]})).tolist() == [
        "cherry"
    ]


def test_lists_keep_their_numbers_and_features_can_be_ignored_by_name():
    model = MemoryBasedClassifier().fit([["a", 1], ["a", 10], ["a", 100]], ["low", "middle", "high"])
    assert model.predict([["a", 90], ["b", 2]]).tolist() == ["high", "low"]
    assert (
        MemoryBasedClassifier(feature_metrics={"grams": "ignore"}).fit(FRUIT, NAMES).feature_weights_[1] == 0
    )


@pytest.mark.parametrize("metric", ["levenshtein", "dice"])
def test_string_metrics_compare_unseen_words(metric):
    model = MemoryBasedClassifier(metric=metric).fit(
        [["walking"], ["größer"], ["table"]], ["verb", "more", "noun"]
    )
    assert model.predict([["talking"], ["größte"], ["cable"]]).tolist() == ["verb", "more", "noun"]


@pytest.mark.parametrize(("metric", "power"), [("numeric", 1), ("euclidean", 2)])
def test_kneighbors_agrees_with_scikit_learn(metric, power):
    rng = np.random.default_rng(0)
    known, queries = rng.normal(size=(700, 4)), rng.normal(size=(50, 4))
    model = MemoryBasedClassifier(metric=metric, weighting="none").fit(known, known[:, 0] > 0)
    spans = np.ptp(known, axis=0)
    distances, indices = NearestNeighbors(p=power).fit(known / spans).kneighbors(queries / spans, 6)
    np.testing.assert_allclose(model.kneighbors(queries, 6)[0], distances)
    np.testing.assert_array_equal(model.kneighbors(queries, 6, return_distance=False), indices)


def test_kneighbors_lists_equal_instances_in_order():
    model = MemoryBasedClassifier().fit([["b"], ["a"], ["a"], ["a"]], [0, 1, 0, 1])
    assert model.kneighbors([["a"], ["b"]], 3, return_distance=False).tolist() == [[1, 2, 3], [0, 1, 2]]


def test_the_likeliest_class_is_the_predicted_one_even_in_a_tie():
    model = MemoryBasedClassifier().fit([["a"], ["a"]], ["z", "y"])
    assert model.predict([["a"]])[0] == model.classes_[model.predict_proba([["a"]]).argmax()] == "z"
    np.testing.assert_allclose(model.predict_proba([["a"]]), [[0.5, 0.5]])


def test_instances_can_be_added_and_forgotten():
    model, plum = MemoryBasedClassifier().fit(FRUIT, NAMES), FRUIT[:1].assign(colour="blue", grams=30.5)
    before = model.predict(plum)
    assert model.partial_fit(plum, ["plum"]).predict(plum).tolist() == ["plum"]
    assert model.kneighbors(plum, 1, return_distance=False).tolist() == [[6]]
    assert model.forget(plum, ["plum"]).predict(plum) == before
    assert model.forget(FRUIT[:1], NAMES[:1]).kneighbors(FRUIT[1:2], 1, return_distance=False).tolist() == [
        [0]
    ]
    with pytest.raises(ValueError, match="not stored"):
        model.forget(plum, ["plum"])


def test_a_grid_search_over_a_pipeline_survives_joblib(tmp_path):
    features, classes = load_iris(return_X_y=True)
    grid = {
        "memorybasedclassifier__k": np.array([1, 5]),
        "memorybasedclassifier__metric": ["auto", "euclidean"],
    }
    search = GridSearchCV(
        make_pipeline(StandardScaler(), MemoryBasedClassifier()), grid, cv=3, error_score="raise"
    )
    assert search.fit(features, classes).best_score_ > 0.93
    joblib.dump(search, tmp_path / "search")
    loaded = joblib.load(tmp_path / "search", mmap_mode="r")
    np.testing.assert_array_equal(loaded.predict(features), search.predict(features))


@pytest.mark.parametrize(
    "parameters", [{"k": 2, "feature_metrics": {"colour": "dice"}}, {"algorithm": "igtree"}]
)
def test_save_and_load(parameters, tmp_path):
    model = MemoryBasedClassifier(**parameters).fit(FRUIT, NAMES)
    model.save(tmp_path / "model")
    loaded = MemoryBasedClassifier.load(tmp_path / "model")
    assert loaded.get_params() == model.get_params()
    np.testing.assert_array_equal(loaded.predict_proba(FRUIT), model.predict_proba(FRUIT))


def test_text_in_a_numeric_column_is_named():
    with pytest.raises(ValueError, match="Feature number 2 .* 'heavy'"):
        MemoryBasedClassifier().fit(FRUIT, NAMES).predict(FRUIT.assign(grams="heavy"))


def test_learning_a_row_at_a_time_equals_fit():
    X, y = load_iris(return_X_y=True)
    X, y, model = X[::3], y[::3], MemoryBasedClassifier(k=3)
    for row, label in zip(X, y, strict=True):
        model.partial_fit([row], [label])
    whole = MemoryBasedClassifier(k=3).fit(X, y)
    np.testing.assert_array_equal(model.feature_weights_, whole.feature_weights_)
    np.testing.assert_array_equal(model.predict_proba(X + 0.13), whole.predict_proba(X + 0.13))


DAYS = np.array(["2020-01-01", "2020-01-31", "NaT", "2020-01-25"], dtype="datetime64[D]")


@pytest.mark.parametrize(
    "column",
    [
        DAYS,
        DAYS.astype("datetime64[ns]"),
        DAYS.astype(object),
        DAYS - DAYS[0],
        (DAYS - DAYS[0]).astype(object),
        pd.Series(DAYS).dt.tz_localize("UTC").to_numpy(),
        np.array([Decimal(0), Decimal("30.0"), None, Decimal(24)]),
        pd.array([0, 30, None, 24], dtype="Int64").to_numpy(dtype=object),
    ],
)
def test_dates_decimals_and_nullable_integers_in_arrays_are_numbers(column):
    model = MemoryBasedClassifier(weighting="none").fit(column[:3, None], ["early", "late", "unknown"])
    distances, rows = model.kneighbors(column[3:, None])
    assert (distances.item(), rows.item()) == (pytest.approx(0.2), 1)
