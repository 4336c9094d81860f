"""Building, changing and restoring a memory."""

import pickle

import numpy as np
import pytest

from mbsp.data.strings import Strings
from mbsp.errors import InputError, SettingsError
from mbsp.io import modelfile
from mbsp.learn.memory import Memory, NearVector, Settings

RNG = np.random.default_rng(0)
FEATURES = RNG.integers([3, 8, 90, 90], size=(900, 4)).astype(np.int32)
CLASSES = ((FEATURES[:, 0] + RNG.integers(2, size=900)) % 3).astype(np.int32)
QUERIES = RNG.integers(-1, [4, 9, 95, 95], size=(40, 4)).astype(np.int32)
MEANINGS = {1: Strings.of("ab" * n for n in range(8)), 3: RNG.random(90)}
MIXED = {"metric": "mvdm", "feature_metrics": ((1, "levenshtein"), (3, "numeric")), "k": 3}
KINDS = [
    MIXED,
    {"algorithm": "igtree"},
    MIXED | {"algorithm": "tribl", "tribl_depth": 2},
    {"algorithm": "tribl2"},
]


def build(**settings):
    return Memory.build(FEATURES, CLASSES, Settings(**settings), meanings=MEANINGS)


def test_neighbours_come_with_their_vectors_distances_and_classes():
    features, classes = np.array([[0, 0], [0, 0], [0, 1], [1, 1]]), np.array([0, 1, 1, 0])
    memory = Memory.build(features, classes, Settings(weighting=(2.0, 0.5), k=2))
    assert memory.neighbors(np.array([[0, 0]])) == [
        [NearVector((0, 0), 0.0, {0: 1, 1: 1}, 0), NearVector((0, 1), 0.5, {1: 1}, 1)]
    ]
    assert memory.votes(np.array([[0, 0]])).tolist() == [[1, 2]]


@pytest.mark.parametrize("settings", KINDS)
def test_a_saved_or_pickled_memory_votes_the_same(settings, tmp_path):
    memory = build(**settings)
    modelfile.save(tmp_path / "memory", "test", memory.state())
    for restored in (
        Memory.from_state(modelfile.load(tmp_path / "memory", "test")),
        pickle.loads(pickle.dumps(memory)),
    ):
        assert restored.settings == memory.settings
        np.testing.assert_array_equal(restored.votes(QUERIES), memory.votes(QUERIES))


@pytest.mark.parametrize("settings", KINDS)
def test_adding_equals_building_with_the_same_statistics_and_removing_undoes_it(settings):
    first = Memory.build(FEATURES[:60], CLASSES[:60], Settings(**settings), meanings=MEANINGS)
    grown = first.added(FEATURES[60:], CLASSES[60:], meanings=MEANINGS)
    whole = Memory.build(FEATURES, CLASSES, first.settings, statistics=first.statistics, meanings=MEANINGS)
    np.testing.assert_array_equal(grown.votes(QUERIES), whole.votes(QUERIES))
    shrunk = grown.removed(FEATURES[60:], CLASSES[60:])
    np.testing.assert_array_equal(shrunk.votes(FEATURES[:60]), first.votes(FEATURES[:60]))


def test_an_added_instance_may_bring_new_values_and_a_new_class():
    new = np.array([[3, 500, 70_000, 1]])
    assert build(metric="mvdm").added(new, np.array([7])).classify(new).classes.tolist() == [7]


def test_removing_what_is_not_stored_is_refused():
    with pytest.raises(InputError, match="not stored"):
        build().removed(FEATURES[:1], CLASSES[:1] + 5)


def test_ib2_stores_fewer_instances():
    memory = Memory.build(FEATURES, FEATURES[:, 0], Settings(algorithm="ib2", bootstrap=10))
    assert memory.rows.counts.sum() < 20
    np.testing.assert_array_equal(memory.classify(FEATURES).classes, FEATURES[:, 0])


def test_ties_by_lot_depend_on_the_seed_alone():
    features, classes = np.repeat(np.arange(60), 2)[:, None], np.tile([0, 1], 60)
    memory = Memory.build(features, classes, Settings(exact_match="always"))
    draws = [memory.with_settings(tie_seed=seed).classify(features).classes.tolist() for seed in (1, 1, 2)]
    assert draws[0] == draws[1] != draws[2]
    assert 0.2 < np.mean(draws[0]) < 0.8


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"k": 0}, "k must be"),
        ({"metric": "manhattan"}, "Unknown metric"),
        ({"algorithm": "igtree", "k": 3}, "IGTree"),
        ({"algorithm": "tribl", "tribl_depth": 9}, "cannot match 9"),
        ({"weighting": (1.0, 2.0)}, "2 weights for 4"),
        ({"weighting": (1.0, -2.0, 1.0, 1.0)}, "at least 0"),
        ({"metric": "ignore"}, "All features"),
        ({"metric": "numeric"}, "needs the numbers"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(SettingsError, match=message):
        build(**settings)
