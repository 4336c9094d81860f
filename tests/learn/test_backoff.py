from collections import Counter

import numpy as np
import pytest

from mbsp.kernels.cascade import _votes
from mbsp.learn.hashtable import HashTable
from mbsp.learn.tries.counting import Smoothing, Tries, train_backoff

ORDERS = [[0, 1, 2], [0, 3], [2, 1]]


def trained(seed, n_classes):
    rng = np.random.default_rng(seed)
    values = rng.integers(0, 6, (4, 900), dtype=np.int32)
    classes = ((values[0] * values[1] + (rng.random(900) < 0.2) * values[2]) % n_classes).astype(np.int32)
    tries = Tries(values, classes, n_classes, ORDERS, Smoothing())
    folds, sources = np.arange(900, dtype=np.int32) % 3, (values[0] == 5).astype(np.int32)
    held_out = np.zeros((900, n_classes), np.float32)
    return train_backoff(tries, folds, sources, held_out, informed=False), values, classes, held_out


@pytest.mark.parametrize("n_classes", [2, 5, 40])
def test_descent_adds_up_the_votes_of_the_nodes_that_match(n_classes):
    memory, *_ = trained(n_classes, n_classes)
    queries = np.random.default_rng(0).integers(0, 8, (4, 300), dtype=np.int32)
    scores = np.zeros((300, n_classes), np.float32)
    memory.voter().add_votes(queries, scores)
    for query, found in zip(queries.T, scores, strict=True):
        expected = np.zeros(n_classes)
        for node in memory.reached(query.copy()):
            expected[list(node.votes)] += list(node.votes.values())
        assert found == pytest.approx(expected, abs=1e-4)


def test_a_node_holds_the_counts_and_source_of_its_instances():
    memory, values, classes, _ = trained(1, 5)
    nodes = [node for query in values.T[:50] for node in memory.reached(query.copy()) if node.values]
    assert len(nodes) > 100
    for node in nodes:
        rows = np.all([values[feature] == value for feature, value in node.values], axis=0)
        assert node.counts.items() <= Counter(classes[rows].tolist()).items()
        assert ((values[0, rows] == 5) == node.source).mean() >= 0.5


def test_held_out_predictions_learn_the_rule_but_not_the_noise():
    _, values, classes, held_out = trained(2, 5)
    assert (held_out.argmax(axis=1) == values[0] * values[1] % 5).mean() > 0.95
    assert (held_out.argmax(axis=1) == classes).mean() < 0.92


@pytest.mark.parametrize("n_classes", [1, 2, 7, 300])
def test_ranking_agrees_with_a_softmax(n_classes):
    scores = np.random.default_rng(0).normal(0, 3, (200, n_classes)).astype(np.float32)
    expected = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    best, _, confidence = _votes.rank(scores, np.arange(200, dtype=np.int32))
    assert np.exp(scores) == pytest.approx(expected, abs=2e-3)
    assert confidence == pytest.approx(expected.max(axis=1), abs=3e-3)
    assert expected[np.arange(200), best] == pytest.approx(expected.max(axis=1), abs=3e-3)


@pytest.mark.parametrize("size", [0, 1, 50, 20_000])
def test_hash_table_is_a_dictionary(size):
    keys = np.random.default_rng(size).integers(0, 2**64, 2 * size + 5, dtype=np.uint64)
    table = HashTable.of(keys[:size], np.arange(size))
    assert table.find(keys, -1).tolist() == [*range(size), *[-1] * (size + 5)]
