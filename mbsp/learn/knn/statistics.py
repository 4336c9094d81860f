"""What is learned about the features: their weights, their order and the distances between their values."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from mbsp.data.strings import Strings
from mbsp.errors import InputError, SettingsError
from mbsp.kernels.knn import _weights
from mbsp.learn.knn import codes
from mbsp.learn.knn.counts import Doubles, Integers, ValueCounts, equal_bins, narrowed
from mbsp.learn.knn.settings import CLASS_METRICS, METRICS, NUMBER_METRICS, TEXT_METRICS, Settings

# Per feature whose metric needs it, what each value id stands for: a number (or NaN) or a text.
Meanings = Mapping[int, Doubles | Strings]

MEASURES = (
    *("gain_ratio", "information_gain", "split_information", "chi_square", "shared_variance"),
    *("standard_deviation", "timbl_deviation", "values", "none"),
)
MAX_VALUES = 2**24
EPSILON = 2.0**-52


@dataclass(frozen=True, eq=False)
class Level:
    """A feature that is not ignored."""

    column: int
    metric: str
    weight: float
    codes: codes.Codes  # per value
    span: float = 1.0  # of its numbers
    table: ValueCounts | None = None
    numbers: Doubles | None = None
    texts: Strings | None = None

    @property
    def metric_id(self) -> int:
        return METRICS.index(self.metric)

    def extended(self, size: int, meanings: Meanings) -> Self:
        """Make room for new values, of which nothing is known but their meaning."""
        meaning = _meaning(self.column, self.metric, size, meanings) if size > len(self.codes) else {}
        extra = max(size, *map(len, meaning.values()), 0) - len(self.codes)
        if extra <= 0:
            return self
        table = self.table and replace(self.table, starts=np.pad(self.table.starts, (0, extra), "edge"))
        spare = np.pad(self.codes, (0, extra), constant_values=codes.SPARE_CODE)
        return replace(self, codes=spare, table=table, **meaning)

    def state(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if value is not None}
        if self.table:
            sizes = np.diff(self.table.starts)
            parts = {"sizes": sizes, "labels": self.table.labels, "counts": self.table.counts}
            state["table"] = {name: narrowed(array) for name, array in parts.items()}
        if self.texts is not None:
            state["texts"] = {"chars": self.texts.chars, "offsets": self.texts.offsets}
        return state

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        parts = dict(state)
        if table := state.get("table"):
            starts = np.zeros(len(table["sizes"]) + 1, dtype=np.int32)
            np.cumsum(table["sizes"], out=starts[1:])
            parts["table"] = ValueCounts(
                starts, table["labels"].astype(np.int32), table["counts"].astype(np.int32)
            )
        if "texts" in state:
            parts["texts"] = Strings(**state["texts"])
        if not isinstance(state["column"], int) or not np.isfinite(float(state["weight"])):
            raise ValueError("a feature's number or weight is out of range")
        return cls(**parts)


@dataclass(frozen=True, eq=False)
class Statistics:
    levels: tuple[Level, ...]  # in the order of the search
    n_labels: int
    measures: Doubles  # (features, MEASURES); zeros for an ignored feature

    @classmethod
    def of(
        cls,
        features: Integers,
        labels: Integers,
        settings: Settings,
        *,
        counts: Integers | None = None,
        meanings: Meanings | None = None,
    ) -> Self:
        """Learn from instances, each occurring `counts` times. The labels need not be the stored classes."""
        check_instances(features, labels, counts)
        n_labels = int(labels.max()) + 1
        measures = np.zeros((features.shape[1], len(MEASURES)))
        levels = {}
        for column, metric in enumerate(settings.metrics(features.shape[1])):
            if metric != "ignore":
                values = np.ascontiguousarray(features[:, column])
                meaning = _meaning(column, metric, int(values.max()) + 1, meanings or {})
                size = max([int(values.max()) + 1, *map(len, meaning.values())])
                table = ValueCounts.of(values, labels, counts, size, n_labels)
                levels[column] = _level(column, metric, table, settings, **meaning)
                measures[column] = _measure(levels[column], table, settings)
        weights = _weights_from(measures, list(levels), settings)
        order = _order(measures, weights, list(levels), settings)
        return cls(tuple(replace(levels[c], weight=float(weights[c])) for c in order), n_labels, measures)

    @property
    def n_features(self) -> int:
        return len(self.measures)

    @property
    def order(self) -> tuple[int, ...]:
        return tuple(level.column for level in self.levels)

    @property
    def weights(self) -> Doubles:
        weights = np.zeros(self.n_features)
        weights[list(self.order)] = [level.weight for level in self.levels]
        return weights

    def measure(self, name: str) -> Doubles:
        return self.measures[:, MEASURES.index(name)]

    def weights_without_each(
        self, features: Integers, labels: Integers, settings: Settings, counts: Integers | None = None
    ) -> Doubles:
        """For each instance that these statistics came from, the weights that the others would give."""
        weights = np.tile(self.weights, (len(labels), 1))
        if settings.weighting not in MEASURES[:5]:
            return weights
        measure = MEASURES.index(settings.weighting)
        for level in self.levels:
            values = features[:, level.column]
            if level.numbers is not None:
                values = equal_bins(level.numbers, np.bincount(values, counts).astype(float), settings.bins)[
                    values
                ]
            table = ValueCounts.of(values, labels, counts, int(values.max()) + 1, self.n_labels)
            changed = _weights.relevance(
                table.starts, table.labels, table.counts, level.numbers is None, measure > 2, True
            )
            weights[:, level.column] = changed[table.cells_of(values, labels), measure]
        return _diversified(weights, list(self.order)) if settings.diversify else weights

    def extended(self, features: Integers, meanings: Meanings | None = None) -> Self:
        """The same statistics, with room for any new values in these instances."""
        sizes = features.max(axis=0).astype(np.int64) + 1
        levels = (level.extended(int(sizes[level.column]), meanings or {}) for level in self.levels)
        return replace(self, levels=tuple(levels))

    def state(self) -> dict[str, Any]:
        levels = {str(number): level.state() for number, level in enumerate(self.levels)}
        return {"levels": levels, "n_labels": self.n_labels, "measures": self.measures}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        levels = (Level.from_state(state["levels"][str(number)]) for number in range(len(state["levels"])))
        return cls(tuple(levels), state["n_labels"], state["measures"].reshape(-1, len(MEASURES)))


def check_instances(
    features: Integers, classes: Integers, counts: Integers | None, weights: Doubles | None = None
) -> None:
    if features.ndim != 2 or not features.size or classes.shape != features.shape[:1]:
        raise InputError(
            f"Expected a matrix and a class per row, not shapes {features.shape} and {classes.shape}."
        )
    if features.min() < 0 or classes.min() < 0 or features.max() >= MAX_VALUES:
        raise InputError(f"Ids count from 0, and a feature can have at most {MAX_VALUES:,} values.")
    if counts is not None and (
        counts.shape != classes.shape or counts.min() < 0 or not 0 < counts.sum() < 2**31
    ):
        raise InputError(
            "Each instance needs a count of at least 0, and they must sum to between 1 and 2**31."
        )
    if weights is not None and (
        weights.shape != classes.shape or not (np.isfinite(weights) & (weights >= 0)).all()
    ):
        raise InputError("Each instance needs a finite exemplar weight of at least 0.")


def _meaning(column: int, metric: str, size: int, meanings: Meanings) -> dict[str, Any]:
    if metric not in NUMBER_METRICS | TEXT_METRICS:
        return {}
    name, kind = ("texts", Strings) if metric in TEXT_METRICS else ("numbers", np.ndarray)
    if not isinstance(meanings.get(column), kind) or len(meanings[column]) < size:
        raise SettingsError(
            f"The {metric} metric needs the {name} that the values of feature {column} stand for."
        )
    return {name: meanings[column]}


def _level(
    column: int,
    metric: str,
    table: ValueCounts,
    settings: Settings,
    numbers: Doubles | None = None,
    texts: Strings | None = None,
) -> Level:
    if metric in CLASS_METRICS:
        return Level(column, metric, 0, codes.distribution_codes(table, settings.mvdm_threshold), table=table)
    if numbers is None:
        return Level(column, metric, 0, codes.identity_codes(table.totals()), texts=texts)
    known = numbers[~np.isnan(numbers) & (table.totals() > 0)]
    span = float(known.max()) - float(known.min()) if len(known) else 0
    return Level(column, metric, 0, codes.number_codes(numbers, table.totals()), span or 1.0, numbers=numbers)


def _measure(level: Level, table: ValueCounts, settings: Settings) -> list[float]:
    totals, deviations = table.totals(), [0.0, 0.0]
    if level.numbers is not None:
        known = ~np.isnan(level.numbers) & (totals > 0)
        if known.any():
            numbers, masses = level.numbers[known], totals[known]
            with np.errstate(over="ignore"):
                variance = np.average((numbers - np.average(numbers, weights=masses)) ** 2, weights=masses)
                # TiMBL takes the sum of the distinct values for their mean.
                squares = np.cumsum((np.cumsum(numbers)[-1] - numbers) ** 2)[-1]
            deviations = [float(np.sqrt(variance)), float(np.sqrt(squares / len(numbers)))]
        bins = equal_bins(level.numbers, totals, settings.bins)
        n_labels = int(table.labels.max()) + 1
        table = ValueCounts.of(
            bins[table.values()], table.labels, table.counts, int(bins.max()) + 1, n_labels
        )
    relevance = _weights.relevance(
        table.starts, table.labels, table.counts, level.numbers is None, True, False
    )
    return [*relevance[0], *deviations, float(np.count_nonzero(totals)), 1.0]


def _weights_from(measures: Doubles, columns: list[int], settings: Settings) -> Doubles:
    if isinstance(settings.weighting, str):
        weights = measures[:, MEASURES.index(settings.weighting)]
    elif len(settings.weighting) == len(measures):
        weights = np.array(settings.weighting, dtype=np.float64)
    else:
        raise SettingsError(f"There are {len(settings.weighting)} weights for {len(measures)} features.")
    if str(settings.weighting).endswith("deviation"):
        metrics = settings.metrics(len(measures))
        if any(metrics[column] not in NUMBER_METRICS for column in columns):
            raise SettingsError("Weighting by standard deviation needs numeric features only.")
    return _diversified(weights, columns) if settings.diversify else weights


def _diversified(weights: Doubles, columns: list[int]) -> Doubles:
    return weights - weights[..., columns].min(axis=-1, keepdims=True) + EPSILON


def _order(measures: Doubles, weights: Doubles, columns: list[int], settings: Settings) -> list[int]:
    if not isinstance(settings.order, str):
        if sorted(settings.order) != columns:
            raise SettingsError("The order must list each feature that is not ignored once.")
        return list(settings.order)
    named = dict(zip(MEASURES, measures.T, strict=True))
    n_values, split = np.maximum(named["values"], 1), named["split_information"]
    if settings.order != "auto":
        weighting, _, scaling = settings.order.partition(":")
        keys = named[weighting] * (split if scaling == "times_split" else 1)
        keys = keys / {"per_value": n_values, "per_split": np.maximum(split, EPSILON)}.get(scaling, 1)
    elif settings.algorithm not in ("ib1", "ib2"):
        keys = weights
    elif isinstance(settings.weighting, tuple):
        keys = weights / n_values
    else:
        keys = named["none"] if settings.weighting.endswith("deviation") else named["gain_ratio"] / n_values
    return sorted(columns, key=lambda column: -keys[column])
