"""A memory that takes columns of texts and numbers. The estimator and `mbsp classify` share it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np

from mbsp.classify.tabular.columns import Cells, Numbers, Symbols, as_texts, holds_numbers
from mbsp.data.strings import Strings
from mbsp.errors import InputError, SettingsError
from mbsp.io.modelfile import array
from mbsp.learn.knn.counts import Doubles, Integers, narrowed
from mbsp.learn.knn.rows import Rows, joined_weights
from mbsp.learn.knn.settings import NUMBER_METRICS, TEXT_METRICS, Settings
from mbsp.learn.knn.slices import in_slices
from mbsp.learn.knn.statistics import Meanings, check_instances
from mbsp.learn.memory import Answers, Memory, Queries

Encoder = Symbols | Numbers


def choose_metrics(
    columns: Sequence[Cells], metric: str, exceptions: Mapping[int, str]
) -> tuple[tuple[int, str], ...]:
    """A metric applies to the columns of its kind, numbers or texts; where there are none, to all."""
    metrics = ["numeric" if holds_numbers(column) else "overlap" for column in columns]
    free = [number for number in range(len(columns)) if number not in exceptions]
    if metric != "auto":
        fitting = [number for number in free if holds_numbers(columns[number]) == (metric in NUMBER_METRICS)]
        for number in free if metric == "ignore" else fitting or free:
            metrics[number] = metric
    return tuple((dict(enumerate(metrics)) | dict(exceptions)).items())


@dataclass(frozen=True, eq=False)
class Classifier:
    """Immutable. Classes are ids; of two that are equally frequent, the lower wins a tie."""

    encoders: tuple[Encoder, ...]
    memory: Memory
    ids: Integers  # (instances, features + 1) in the order given, with the class last
    exemplar_weights: Doubles | None

    @classmethod
    def train(
        cls,
        columns: Sequence[Cells],
        classes: Integers,
        settings: Settings,
        exemplar_weights: Doubles | None = None,
    ) -> Self:
        metrics = settings.metrics(len(columns))
        blank = [Numbers(np.empty(0)) if metric in NUMBER_METRICS else Symbols([]) for metric in metrics]
        encoders = _extended(blank, columns)
        features, meanings = _encode(encoders, columns), _meanings(encoders, metrics)
        memory = Memory.build(
            features, classes, settings, exemplar_weights=exemplar_weights, meanings=meanings
        )
        return cls(encoders, memory, narrowed(np.column_stack([features, classes])), exemplar_weights)

    def added(
        self, columns: Sequence[Cells], classes: Integers, exemplar_weights: Doubles | None = None
    ) -> Self:
        """Learn anew from the stored instances and these, since weights from the first few are poor."""
        _check_kinds(self.encoders, columns)
        joined = [
            np.concatenate(
                [encoder.column(ids), column if isinstance(encoder, Numbers) else as_texts(column)]
            )
            for encoder, ids, column in zip(self.encoders, self.ids.T[:-1], columns, strict=True)
        ]
        weights = joined_weights(self.exemplar_weights, len(self.ids), exemplar_weights, len(classes))
        return self.train(joined, np.concatenate([self.ids[:, -1], classes]), self.memory.settings, weights)

    def removed(self, columns: Sequence[Cells], classes: Integers) -> Self:
        """Forget, of each instance, the copy that was given last."""
        features = _encode(self.encoders, columns)
        memory = self.memory.removed(features, classes)
        both = np.vstack([self.ids, np.column_stack([features, classes])])
        _, row_of = Rows.of(memory.statistics.levels, both[:, :-1], both[:, -1])
        old, gone = row_of[: len(self.ids)], np.bincount(row_of[len(self.ids) :], minlength=len(row_of))
        order = np.argsort(old, kind="stable")
        later_copies = np.searchsorted(old[order], old[order], "right") - np.arange(len(old)) - 1
        kept = np.sort(order[later_copies >= gone[old[order]]])
        weights = None if self.exemplar_weights is None else self.exemplar_weights[kept]
        return type(self)(self.encoders, memory, self.ids[kept], weights)

    def _answers(
        self, memory: Memory, columns: Sequence[Cells], threads: int, **wanted: Any
    ) -> Iterator[Answers]:
        _check_kinds(self.encoders, columns)
        with_texts = any(level.texts is not None for level in memory.statistics.levels)

        def work(chunk: slice) -> Answers:
            part = [column[chunk] for column in columns]
            values, blank = _encode(self.encoders, part), np.zeros(len(part[0]))
            numbers = np.column_stack([column if holds_numbers(column) else blank for column in part])
            texts = Strings.of(chain(*zip(*map(as_texts, part), strict=True))) if with_texts else None
            return memory.classify(Queries(values, numbers, texts), **wanted)

        return in_slices(work, len(columns[0]), threads, len(columns) + memory.n_classes)

    def predict(self, columns: Sequence[Cells], threads: int = 1) -> Integers:
        return np.concatenate([answers.classes for answers in self._answers(self.memory, columns, threads)])

    def shares(self, columns: Sequence[Cells], threads: int = 1) -> Iterator[Doubles]:
        """Each class's share of the votes, some rows at a time. A tie's winner leads by the last bit."""
        for answers in self._answers(self.memory, columns, threads, votes=True):
            totals = answers.votes.sum(axis=1, keepdims=True)
            shares = np.divide(answers.votes, totals, out=np.zeros_like(answers.votes), where=totals > 0)
            shares[totals[:, 0] <= 0, answers.classes[totals[:, 0] <= 0]] = 1
            top = shares.max(axis=1, keepdims=True)
            shares[shares == top] = np.nextafter(shares[shares == top], 0)
            np.put_along_axis(shares, answers.classes[:, None], top, axis=1)
            yield shares

    @cached_property
    def _searchable(self) -> tuple[Memory, Integers, Integers]:
        """All instances under IB1, and where each row's instances start in a list sorted by row."""
        memory = self.memory
        settings = replace(memory.settings, algorithm="ib1", exact_match="never")
        rows, row_of = Rows.of(
            memory.statistics.levels, self.ids[:, :-1], self.ids[:, -1], None, self.exemplar_weights
        )
        starts = np.cumsum(rows.counts) - rows.counts
        return (
            Memory(settings, memory.statistics, rows, memory.class_counts),
            starts,
            np.argsort(row_of, kind="stable"),
        )

    def nearest(self, columns: Sequence[Cells], count: int, threads: int = 1) -> tuple[Doubles, Integers]:
        """The distances and numbers of the nearest instances; the earlier of two equally near comes first."""
        memory, row_starts, by_row = self._searchable
        memory = memory.with_settings(k=count)
        if count > len(self.ids):
            raise SettingsError(f"Cannot find {count} neighbours among {len(self.ids)} instances.")
        distances, numbers = [], []
        for answers in self._answers(memory, columns, threads, neighbors=True):
            found, n_queries = answers.neighbors, len(answers.classes)
            copies = np.minimum(found["count"], count)
            source = np.repeat(np.arange(len(found)), copies)
            instances = by_row[
                row_starts[found["row"]][source]
                + np.arange(len(source))
                - (np.cumsum(copies) - copies)[source]
            ]
            query = np.repeat(np.arange(n_queries), np.diff(answers.starts))[source]
            if (np.bincount(query, minlength=n_queries) < count).any():
                raise InputError("A query has too few neighbours at a finite distance.")
            order = np.lexsort((instances, found["shell"][source], query))
            chosen = order[np.searchsorted(query, np.arange(n_queries))[:, None] + np.arange(count)]
            distances.append(found["distance"][source][chosen])
            numbers.append(instances[chosen])
        return np.concatenate(distances), np.concatenate(numbers)

    def state(self) -> dict[str, Any]:
        values = [encoder.values for encoder in self.encoders]
        return {
            "values": values,
            "memory": self.memory.state(),
            "ids": self.ids,
            "weights": self.exemplar_weights,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        memory, ids = Memory.from_state(state["memory"]), state["ids"]
        encoders = tuple(map(_restored, state["values"]))
        check_instances(ids[:, :-1], ids[:, -1], None, state["weights"])
        sizes = [*(len(encoder.values) for encoder in encoders), memory.n_classes]
        metrics = memory.settings.metrics(len(encoders))
        if not (
            ids.dtype.kind in "iu"
            and len(sizes) == ids.shape[1] == memory.statistics.n_features + 1
            and (ids < sizes).all()
            and all(len(level.codes) == sizes[level.column] for level in memory.statistics.levels)
            and all(level.metric == metrics[level.column] for level in memory.statistics.levels)
        ):
            raise ValueError("its values and its instances do not fit together")
        return cls(encoders, memory, ids, state["weights"])


def _restored(values: list[str] | Doubles) -> Encoder:
    if isinstance(values, list) and all(isinstance(value, str) for value in values):
        return Symbols(values)
    return Numbers(array({"values": values}, "values", np.float64))


def _check_kinds(encoders: Sequence[Encoder], columns: Sequence[Cells]) -> None:
    for number, (encoder, column) in enumerate(zip(encoders, columns, strict=True), 1):
        if isinstance(encoder, Numbers) and not holds_numbers(column):
            raise InputError(
                f"Feature number {number} has a numeric metric, but holds text such as {max(column)!r}."
            )


def _extended(encoders: Sequence[Encoder], columns: Sequence[Cells]) -> tuple[Encoder, ...]:
    _check_kinds(encoders, columns)
    return tuple(encoder.extended(column) for encoder, column in zip(encoders, columns, strict=True))


def _encode(encoders: Sequence[Encoder], columns: Sequence[Cells]) -> Integers:
    features = np.empty((len(columns[0]), len(columns)), dtype=np.int32)
    for number, (encoder, column) in enumerate(zip(encoders, columns, strict=True)):
        features[:, number] = encoder.ids(column)
    return features


def _meanings(encoders: Sequence[Encoder], metrics: Sequence[str]) -> Meanings:
    return {
        number: encoder.values if isinstance(encoder, Numbers) else Strings.of(encoder.values)
        for number, encoder in enumerate(encoders)
        if metrics[number] in NUMBER_METRICS | TEXT_METRICS
    }
