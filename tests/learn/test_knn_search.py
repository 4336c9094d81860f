"""The pruned search against measuring every instance."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mbsp.kernels.knn import _neighbors
from mbsp.learn.memory import Memory, Queries, Settings, Statistics

EPSILON = 2.0**-52


def skewed_data(seed, n=2500, n_classes=None):
    """Features with few and with many values, so that there are branches, shared codes and ties."""
    rng = np.random.default_rng(seed)
    sizes = rng.choice([2, 5, 40, 400], size=rng.choice([1, 3, 6, 24]))
    features = (rng.zipf(1.3, size=(n + 25, len(sizes))) % sizes).astype(np.int32)
    n_classes = n_classes or rng.choice([2, 7, 40, 90])
    noise = rng.integers(n_classes, size=len(features)) * (rng.random(len(features)) < 0.5)
    classes = ((features[:, 0] + features[:, -1] + noise) % n_classes).astype(np.int32)
    queries = np.where(rng.random((25, len(sizes))) < 0.1, rng.choice([-1, 9999]), features[n:])
    return features[:n], classes[:n], queries.astype(np.int32), rng


def value_distances(metric, column, classes, value, threshold):
    """From a query's value to each stored value."""
    table = np.zeros((max(column.max(), value) + 1, classes.max() + 1))
    np.add.at(table, (column, classes), 1)
    totals = table.sum(axis=1)
    distances = np.ones(len(table))
    if metric != "overlap" and value >= 0 and totals[value] >= threshold:
        known = totals >= threshold
        p, q = table[value] / totals[value], table[known] / totals[known, None]
        with np.errstate(all="ignore"):
            middle_p, middle_q = (q, p) if metric == "jeffrey" else ((p + q) / 2,) * 2
            divergence = np.where(p * q > 0, p * np.log2(p / middle_p) + q * np.log2(q / middle_q), p + q)
        distances[known] = np.cumsum(np.abs(p - q) if metric == "mvdm" else divergence, axis=1)[:, -1] / 2
    return np.where(column == value, 0, distances[column])


def assert_nearest(found, distances, k):
    """The neighbours are all instances up to some distance, which is at least the k-th."""
    reported = np.repeat([n.distance for n in found], [sum(n.class_counts.values()) for n in found])
    ordered = np.sort(distances)
    np.testing.assert_allclose(reported, ordered[: len(reported)], rtol=1e-9, atol=1e-12)
    assert len(reported) == len(ordered) or found[-1].shell >= k - 1
    return ordered[len(reported) :], reported[-1]


@pytest.mark.parametrize("seed", range(32))
def test_symbolic_search_finds_what_brute_force_finds(seed):
    features, classes, queries, rng = skewed_data(seed)
    metric = ["overlap", "mvdm", "mvdm", "jeffrey", "overlap", "mvdm", "mvdm", "jensen_shannon"][seed % 8]
    k, threshold = int(rng.choice([1, 3, 12])), int(rng.choice([1, 3]))
    weighting = str(rng.choice(["none", "gain_ratio", "chi_square"]))
    settings = Settings(
        metric=metric, k=k, weighting=weighting, mvdm_threshold=threshold, exact_match="never"
    )
    exemplar = rng.uniform(0.5, 2, size=400)[features[:, 0]] if seed % 5 == 0 else None
    memory = Memory.build(features, classes, settings, exemplar_weights=exemplar)
    for query, found in zip(queries[:8], memory.neighbors(queries[:8]), strict=True):
        distances = np.zeros(len(features))
        for level in memory.statistics.levels:
            value = int(query[level.column]) if query[level.column] < 400 else -1
            distances += level.weight * value_distances(
                metric, features[:, level.column], classes, value, threshold
            )
        distances /= 1 if exemplar is None else exemplar + EPSILON
        others, furthest = assert_nearest(found, distances, k)
        if metric in ("overlap", "mvdm"):  # These are added up as the kernel does, to the last bit.
            assert (others - furthest >= EPSILON).all()


@pytest.mark.parametrize("seed", range(12))
def test_numeric_search_finds_what_brute_force_finds(seed):
    features, classes, queries, rng = skewed_data(seed)
    metric = ["numeric", "euclidean"][seed % 2]
    meanings = (
        rng.standard_cauchy(size=(features.shape[1], 400))
        if seed % 3
        else rng.random((features.shape[1], 400))
    )
    meanings[:, 3] = math.nan
    unseen = rng.normal(size=queries.shape) * 30
    settings = Settings(metric=metric, k=4)
    memory = Memory.build(features, classes, settings, meanings=dict(enumerate(meanings)))
    stored = np.take_along_axis(meanings.T, features, axis=0)
    spans = np.nanmax(stored, axis=0) - np.nanmin(stored, axis=0)
    for query, extra, found in zip(queries, unseen, memory.neighbors(Queries(queries, unseen)), strict=True):
        numbers = [meanings[c, value] if 0 <= value < 400 else extra[c] for c, value in enumerate(query)]
        gaps = np.where(features == query, 0, np.nan_to_num(np.abs(stored - numbers) / spans, nan=1))
        power = 2 if metric == "euclidean" else 1
        assert_nearest(found, (gaps**power @ memory.statistics.weights) ** (1 / power), 4)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("k", [1, 3, 70])
def test_every_instruction_set_gives_the_same_votes(seed, k):
    features, classes, queries, _ = skewed_data(seed)
    memory = Memory.build(features, classes, Settings(feature_metrics=((0, "mvdm"),), k=k))
    for vectors in (0, 1):
        searcher = _neighbors.Searcher(memory._index, memory._voting, vectors=vectors)
        np.testing.assert_array_equal(searcher.classify(queries, with_votes=True)[1], memory.votes(queries))


@pytest.mark.parametrize("remembered", [1, 7, 1000])
@pytest.mark.parametrize("n_classes", [3, 40])
def test_a_repeated_query_gets_the_answer_of_a_fresh_search(remembered, n_classes):
    features, classes, queries, _ = skewed_data(1, n_classes=n_classes)
    memory = Memory.build(features, classes, Settings(metric="mvdm", k=12, decay="inverse_distance"))
    asked = queries[np.random.default_rng(0).integers(20, size=300)]
    fresh, recalled = (memory.searcher(n).classify(asked, with_votes=True) for n in (0, remembered))
    np.testing.assert_array_equal(recalled[0], fresh[0])
    np.testing.assert_array_equal(recalled[1], fresh[1])


def test_a_query_first_asked_without_votes_is_recalled_with_them():
    features, classes, queries, _ = skewed_data(2, n_classes=3)
    memory = Memory.build(features, classes, Settings(algorithm="tribl", tribl_depth=features.shape[1] - 1))
    searcher = memory.searcher()
    searcher.classify(queries)
    np.testing.assert_array_equal(searcher.classify(queries, with_votes=True)[1], memory.votes(queries))


@pytest.mark.parametrize("metric", ["overlap", "mvdm"])
def test_leave_one_out_equals_training_without_the_instance(metric):
    features, classes, _, _ = skewed_data(3, n=600, n_classes=4)
    settings = Settings(metric=metric, k=2, decay="exponential")
    memory = Memory.build(features, classes, settings)
    weights = memory.statistics.weights_without_each(features, classes, settings)
    answers = memory.classify(features, own_classes=classes, own_weights=weights)
    for row in range(0, 600, 60):
        rest = Memory.build(np.delete(features, row, axis=0), np.delete(classes, row), settings)
        np.testing.assert_allclose(weights[row], rest.statistics.weights)
        assert answers.distances[row] == pytest.approx(rest.classify(features[row : row + 1]).distances[0])


@pytest.mark.parametrize("limits", [{"prune": 0.6}, {"max_visits": 60}, {"max_visits": 1}])
def test_an_approximate_search_finds_real_neighbours_no_nearer_than_the_true_ones(limits):
    features, classes, queries, _ = skewed_data(1, n_classes=7)
    exact = Memory.build(features, classes, Settings(metric="mvdm", k=5))
    truth, rough = exact.classify(queries), exact.with_settings(**limits).classify(queries, votes=True)
    assert (rough.votes.sum(axis=1) > 0).all()
    assert (rough.distances >= truth.distances - 1e-3).all()
    assert np.isclose(rough.distances, truth.distances, atol=1e-3).mean() > 0.3


def test_statistics_can_come_from_more_instances_and_other_labels_than_are_stored():
    features, labels, queries, _ = skewed_data(2, n_classes=7)
    settings = Settings(metric="mvdm", k=3)
    statistics = Statistics.of(features, labels, settings)
    fine = labels[:300] * 400 + features[:300, 0]
    memory = Memory.build(features[:300], fine, settings, statistics=statistics, n_classes=3000)
    assert memory.votes(queries).shape == (25, 3000)
    query = features[-1]
    distances = sum(
        level.weight * value_distances("mvdm", features[:, level.column], labels, query[level.column], 1)
        for level in statistics.levels
    )
    assert_nearest(memory.neighbors(query[None])[0], distances[:300], 3)


@pytest.mark.parametrize("decay", ["majority", "inverse_distance", "inverse_linear", "exponential"])
@pytest.mark.parametrize("k", [1, 3])
def test_the_neighbours_votes_add_up_to_the_classes_votes(k, decay):
    rng = np.random.default_rng(0)
    features, classes = rng.integers(4, size=(300, 4)), rng.integers(3, size=150)
    memory = Memory.build(features[:150], classes, Settings(k=k, decay=decay))
    answers = memory.classify(features, votes=True, neighbors=True)
    found, sums = answers.neighbors, np.zeros_like(answers.votes)
    queries = np.repeat(np.arange(300), np.diff(answers.starts))
    np.add.at(sums, (queries, memory.rows.classes[found["row"]]), found["vote"])
    assert answers.tied.any()
    np.testing.assert_allclose(sums, answers.votes)


def test_threads_can_share_a_memory():
    features, classes, _, _ = skewed_data(4)
    memory = Memory.build(features[:2000], classes[:2000], Settings(metric="mvdm", k=3))
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(memory.votes, np.array_split(features[2000:], 20)))
    np.testing.assert_array_equal(np.vstack(parts), memory.votes(features[2000:]))
