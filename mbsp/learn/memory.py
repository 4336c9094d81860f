"""A memory-based classifier over integer ids. It knows nothing of language or of files.

    memory = Memory.build(features, classes, Settings(metric="mvdm", k=7, decay="exponential", alpha=20))
    votes = memory.votes(queries)

To store only some instances, or classes finer than the labels that should decide distances:

    statistics = Statistics.of(features, labels, settings)
    memory = Memory.build(features[chosen], classes[chosen], settings, statistics=statistics)
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.strings import Strings
from mbsp.errors import InputError, ModelError, SettingsError
from mbsp.kernels.knn import _neighbors
from mbsp.kernels.knn._index import SearchIndex
from mbsp.learn.knn.counts import Doubles, Integers
from mbsp.learn.knn.rows import Rows, joined_weights
from mbsp.learn.knn.settings import ALGORITHMS, DECAYS, Settings
from mbsp.learn.knn.statistics import Meanings, Statistics, check_instances

__all__ = ["Answers", "Memory", "NearVector", "Queries", "Settings", "Statistics"]

# What `Memory.with_settings` may change: the others shape the stored base.
SEARCH_SETTINGS = frozenset({"k", "decay", "alpha", "beta", "exact_match", "tie_seed", "prune", "max_visits"})
REMEMBERED = 2**14


class Queries(NamedTuple):
    """Queries with the meanings of their unseen values, for numeric and string metrics."""

    values: Integers  # (queries, features)
    numbers: Doubles | None = None  # of the same shape
    texts: Strings | None = None  # one per value, row by row


class NearVector(NamedTuple):
    vector: tuple[int, ...]  # value ids in the caller's order; -1 for an ignored feature
    distance: float
    class_counts: dict[int, int]
    shell: int  # 0 for the nearest distance


@dataclass(frozen=True, eq=False)
class Answers:
    """The outcome of each query."""

    classes: NDArray[np.int32]
    distances: Doubles  # to the nearest neighbour
    depths: NDArray[np.int32]  # features matched, for the tree algorithms
    tied: NDArray[np.bool_]  # whether the first vote was
    at_leaf: NDArray[np.bool_]
    votes: Doubles  # (queries, classes), or empty if not asked for
    # Query i's neighbours are neighbors[starts[i]:starts[i + 1]], nearest first, with the fields
    # "row" (of Memory.rows), "shell", "count", "distance" and "vote". After a tie they include one more
    # shell, whose votes are 0 if it did not settle the tie.
    starts: NDArray[np.int64]
    neighbors: NDArray[np.void]


class Memory:
    """An immutable instance base. Any number of threads may query it; the search releases the GIL.

    Features are an integer matrix of value ids that count from 0; classes count from 0 too. In a query,
    a negative or unknown id is an unseen value. Ties go to the more frequent, then the lower class.
    """

    def __init__(
        self,
        settings: Settings,
        statistics: Statistics,
        rows: Rows,
        class_counts: NDArray[np.int64],
        *,
        deferred: bool = False,
    ) -> None:
        """Index finished parts, or if `deferred` at the first search. `build` and `from_state` make them."""
        self.settings, self.statistics, self.rows, self.class_counts = (
            settings,
            statistics,
            rows,
            class_counts,
        )
        if settings.algorithm == "tribl" and settings.tribl_depth > len(statistics.levels):
            raise SettingsError(
                f"TRIBL cannot match {settings.tribl_depth} features; there are {len(statistics.levels)}."
            )
        self._voting = _voting(settings)
        if not deferred:
            self._index = self._indexed()

    def _indexed(self) -> SearchIndex:
        settings, statistics = self.settings, self.statistics
        return SearchIndex(
            self.rows,
            statistics.levels,
            self.class_counts,
            statistics.n_features,
            statistics.n_labels,
            settings.mvdm_threshold,
            ALGORITHMS.index(settings.algorithm),
            settings.tribl_depth if settings.algorithm == "tribl" else 0,
        )

    @cached_property
    def _index(self) -> SearchIndex:
        with _blaming_the_model():
            return self._indexed()

    @classmethod
    def build(
        cls,
        features: Integers,
        classes: Integers,
        settings: Settings | None = None,
        *,
        statistics: Statistics | None = None,
        n_classes: int = 0,
        counts: Integers | None = None,
        exemplar_weights: Doubles | None = None,
        meanings: Meanings | None = None,
    ) -> Self:
        """Store instances, each `counts` times, and learn `statistics` from them unless those are given.

        `n_classes` widens the votes beyond the highest class that is stored. An instance's distance is
        divided by its exemplar weight. Numeric and string metrics need the `meanings` of their values.
        """
        settings = settings or Settings()
        check_instances(features, classes, counts, exemplar_weights)
        learned = statistics is None
        if statistics is None:
            statistics = Statistics.of(features, classes, settings, counts=counts, meanings=meanings)
        else:
            _check_width(features, statistics)
            statistics = statistics.extended(features, meanings)
        class_counts = np.bincount(classes, counts, n_classes).astype(np.int64)
        if settings.algorithm == "ib2":
            counts = np.ones(len(classes), dtype=np.int32) if counts is None else counts.astype(np.int32)
            seed = np.where(np.arange(len(counts)) < settings.bootstrap, counts, 0)
            rows, _ = Rows.of(statistics.levels, features, classes, seed, exemplar_weights)
            late = cls(settings, statistics, rows, class_counts)._absorb(features, classes, counts)
            if learned:  # As in TiMBL, the instances that were stored late count twice.
                frozen = replace(settings, order=statistics.order)
                statistics = Statistics.of(features, classes, frozen, counts=counts + late, meanings=meanings)
            counts = seed + late
        rows, _ = Rows.of(statistics.levels, features, classes, counts, exemplar_weights)
        return cls(
            settings, statistics, rows if counts is None else rows.select(rows.counts > 0), class_counts
        )

    def _absorb(self, features: Integers, classes: Integers, counts: NDArray[np.int32]) -> Integers:
        """Store, in place, each instance after the bootstrap that is misclassified. Return their counts."""
        rest = slice(self.settings.bootstrap, None)
        late = np.zeros_like(counts)
        late[rest] = counts[rest] * self.searcher(0).absorb(
            features[rest], classes[rest], self.rows.counts, self.class_counts, counts[rest]
        )
        return late

    @property
    def n_classes(self) -> int:
        """The number of classes that can get votes."""
        return len(self.class_counts)

    def searcher(self, remembered: int = REMEMBERED) -> _neighbors.Searcher:
        """Scratch space with which compiled code asks one query at a time. Each thread needs its own.

        It keeps the answers to the last `remembered` queries, in case they come again.
        """
        return _neighbors.Searcher(self._index, self._voting, remembered)

    def votes(self, queries: Integers | Queries) -> Doubles:
        """Return the (queries, classes) votes. They are not normalised, and some class always has one."""
        return self.classify(queries, votes=True).votes

    def classify(
        self,
        queries: Integers | Queries,
        *,
        votes: bool = False,
        neighbors: bool = False,
        own_classes: Integers | None = None,
        own_weights: Doubles | None = None,
    ) -> Answers:
        """Classify, with the votes and neighbours on request.

        For leave-one-out, the queries are stored instances and `own_classes` their classes: each is
        classified without one copy of itself. With `own_weights`, from `Statistics.weights_without_each`,
        it is left out of the feature weights and value distances as well.
        """
        if own_classes is not None and (self.settings.algorithm != "ib1" or self.rows.weights is not None):
            raise SettingsError("Leave-one-out needs IB1 without exemplar weights.")
        values, numbers, texts = queries if isinstance(queries, Queries) else (queries, None, None)
        _check_width(values, self.statistics)
        found, *details = self.searcher(min(len(values) // 2, REMEMBERED)).classify(
            np.asarray(values, np.int32), numbers, texts, votes, neighbors, own_classes, own_weights
        )
        flags = found["tied"] != 0, found["at_leaf"] != 0
        return Answers(found["winner"], found["distance"], found["depth"], *flags, *details)  # type: ignore[arg-type]

    def neighbors(self, queries: Integers | Queries) -> list[list[NearVector]]:
        """Return the stored vectors that vote on each query, nearest first; none where a tree decides."""
        return list(self.neighbors_in(self.classify(queries, neighbors=True)))

    def neighbors_in(self, answers: Answers) -> Iterator[list[NearVector]]:
        """Spell out the neighbours that `classify` found."""
        for start, end in zip(answers.starts[:-1], answers.starts[1:], strict=True):
            found = np.sort(answers.neighbors[start:end], order=["shell", "row"])
            merged: dict[tuple[int, tuple[int, ...]], NearVector] = {}
            columns = (
                found.tolist(),
                self.vectors(found["row"]).tolist(),
                self.rows.classes[found["row"]].tolist(),
            )
            for (_, shell, count, distance, _), values, class_id in zip(*columns, strict=True):
                neighbor = NearVector(tuple(values), distance, {}, shell)
                merged.setdefault((shell, neighbor.vector), neighbor).class_counts[class_id] = count
            yield list(merged.values())

    def vectors(self, rows: Integers | slice = slice(None)) -> NDArray[np.int32]:
        """The stored vectors of these rows, with the features in the caller's order and -1 where ignored."""
        cells = self.rows.cells[rows]
        vectors = np.full((len(cells), self.statistics.n_features), -1, dtype=np.int32)
        vectors[:, list(self.statistics.order)] = cells
        return vectors

    def with_settings(self, **changes: Any) -> Self:
        """The same base, searched another way; free of cost. Only SEARCH_SETTINGS can change."""
        if fixed := changes.keys() - SEARCH_SETTINGS:
            raise SettingsError(f"Changing {', '.join(sorted(fixed))} needs a new Memory.")
        other = object.__new__(type(self))
        settings = replace(self.settings, **changes)
        vars(other).update(vars(self), settings=settings, _voting=_voting(settings))
        return other

    def added(
        self,
        features: Integers,
        classes: Integers,
        *,
        counts: Integers | None = None,
        exemplar_weights: Doubles | None = None,
        meanings: Meanings | None = None,
    ) -> Self:
        """A memory with these instances too, which may have new values and classes. The statistics stay."""
        check_instances(features, classes, counts, exemplar_weights)
        _check_width(features, self.statistics)
        counts = np.ones_like(classes) if counts is None else counts
        return self._merged(
            self.statistics.extended(features, meanings), features, classes, counts, exemplar_weights
        )

    def removed(self, features: Integers, classes: Integers) -> Self:
        """A memory without one copy of each of these instances. The statistics stay."""
        _check_width(features, self.statistics)
        for level in self.statistics.levels:
            values = features[:, level.column]
            if ((values < 0) | (values >= len(level.codes)) | (classes < 0)).any():
                raise InputError("An instance to be removed is not stored.")
        return self._merged(self.statistics, features, classes, np.full(len(classes), -1), None)

    def _merged(
        self,
        statistics: Statistics,
        features: Integers,
        classes: Integers,
        counts: Integers,
        weights: Doubles | None,
    ) -> Self:
        old = self.rows
        rows, _ = Rows.of(
            statistics.levels,
            np.concatenate([self.vectors(), features]),
            np.concatenate([old.classes, classes]),
            np.concatenate([old.counts, counts]),
            joined_weights(old.weights, len(old.classes), weights, len(classes)),
        )
        if rows.counts.min() < 0:
            raise InputError("An instance to be removed is not stored.")
        if not rows.counts.any():
            raise InputError("At least one instance must stay in memory.")
        class_counts = np.bincount(classes, counts, self.n_classes).astype(np.int64)
        class_counts[: self.n_classes] += self.class_counts
        return type(self)(self.settings, statistics, rows.select(rows.counts > 0), class_counts)

    def state(self) -> dict[str, Any]:
        """Everything, as a nested dict of JSON values and compact arrays."""
        parts = {name: getattr(self, name).state() for name in ("settings", "statistics", "rows")}
        return {**parts, "class_counts": self.class_counts}

    @classmethod
    def from_state(cls, state: dict[str, Any], *, deferred: bool = False) -> Self:
        """Restore a memory from arrays that may be read-only. Their indices are checked before use."""
        with _blaming_the_model():
            parts = Settings.from_state(state["settings"]), Statistics.from_state(state["statistics"])
            rows = Rows.from_state(state["rows"])
            check_instances(rows.cells, rows.classes, rows.counts, rows.weights)
            return cls(*parts, rows, state["class_counts"], deferred=deferred)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_state, (self.state(),)


@contextmanager
def _blaming_the_model() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise ModelError(f"The instance base is damaged: {error}") from error


def _voting(settings: Settings) -> tuple[int, int, float, float, bool, bool, float, int, int]:
    always = settings.exact_match == "always"
    return (
        settings.k,
        DECAYS.index(settings.decay),
        settings.alpha,
        settings.beta,
        always or (settings.exact_match == "auto" and settings.k == 1),
        always,
        settings.prune,
        settings.max_visits,
        0 if settings.tie_seed is None else (2 * int(settings.tie_seed) + 1) % 2**64,
    )


def _check_width(features: Integers, statistics: Statistics) -> None:
    if features.ndim != 2 or features.shape[1] != statistics.n_features:
        raise InputError(
            f"Expected a matrix with {statistics.n_features} features, not shape {features.shape}."
        )
