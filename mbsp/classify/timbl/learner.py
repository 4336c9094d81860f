"""A memory together with the vocabulary of its files."""

import operator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from mbsp.classify.timbl.flags import Warn
from mbsp.classify.timbl.formats import FORMATS, MAX_FEATURES, Instances, LineFormat, Reader
from mbsp.data.strings import Strings
from mbsp.errors import ModelError
from mbsp.io import modelfile
from mbsp.kernels.knn._instances import Vocabulary
from mbsp.learn.knn.counts import Doubles, narrowed
from mbsp.learn.knn.settings import NUMBER_METRICS, TEXT_METRICS, VECTOR_METRICS, Settings
from mbsp.learn.knn.statistics import Meanings, check_instances
from mbsp.learn.memory import Memory, Queries

KIND = "timbl instance base"


@dataclass(frozen=True, eq=False)
class Learner:
    reader: Reader
    memory: Memory

    @classmethod
    def train(cls, reader: Reader, instances: Instances, settings: Settings, warn: Warn) -> Self:
        settings, meanings = _interpret(reader.vocabulary, instances, settings, warn)
        memory = Memory.build(
            instances.features,
            instances.classes,
            settings,
            counts=instances.counts,
            exemplar_weights=instances.weights,
            meanings=meanings,
        )
        return cls(reader, memory)

    @property
    def class_names(self) -> list[bytes]:
        return self.reader.vocabulary.values(self.reader.layout.n_features)

    @cached_property
    def _sizes(self) -> tuple[bool, dict[int, int]]:
        """Whether any feature is numeric, and how many values each one with a string metric has."""
        levels = self.memory.statistics.levels
        texts = {level.column: len(level.texts) for level in levels if level.texts is not None}
        return any(level.numbers is not None for level in levels), texts

    @cached_property
    def _spellings(self) -> list[dict[bytes, bytes]]:
        """Per field, how each value was first written, by its text without quotes."""
        vocabulary = self.reader.vocabulary
        columns = map(vocabulary.values, range(vocabulary.n_features + 1))
        return [{_unquoted(value): value for value in reversed(values)} for values in columns]

    def check_quotes(self, reader: Reader, warn: Warn) -> None:
        """ARFF has several ways to write one value, which TiMBL takes for different values."""
        for column, spellings in enumerate(self._spellings if reader.layout.format == "ARFF" else ()):
            known = 0 if reader.vocabulary is self.reader.vocabulary else len(spellings)
            for value in reader.vocabulary.values(column, known):
                if (first := spellings.get(_unquoted(value), value)) != value:
                    one, other = (text.decode(errors="replace") for text in (first, value))
                    warn(
                        f"Field {column + 1} has both {one} and {other}. As in TiMBL, quotes are part of a "
                        "value, so these differ. Write each value in one way."
                    )
                    break

    def queries(self, reader: Reader, instances: Instances) -> Queries:
        """Instances that an extension of the learner's reader can spell, with what new values stand for."""
        features, (numeric, sizes), texts = instances.features, self._sizes, None
        if sizes:
            cells = np.full(features.shape, "", dtype=object)
            for column, size in sizes.items():
                spelled = np.array(["", *_texts(reader.vocabulary, column, size)], dtype=object)
                cells[:, column] = spelled[np.maximum(features[:, column] - size + 1, 0)]
            texts = Strings.of(cells.flat)
        return Queries(features, reader.vocabulary.new_numbers(features) if numeric else None, texts)

    def save(self, path: str) -> None:
        """Save the stored instances. Statistics are quick to redo, and later flags may ask for others."""
        rows, vocabulary = self.memory.rows, self.reader.vocabulary
        values = (b"\n".join(vocabulary.values(column)) for column in range(vocabulary.n_features + 1))
        state = {
            "layout": asdict(self.reader.layout),
            "values": np.frombuffer(b"\0".join(values), dtype=np.uint8),
            "order": self.memory.statistics.order,
            "ids": narrowed(np.column_stack([np.maximum(self.memory.vectors(), 0), rows.classes])),
            "counts": narrowed(rows.counts),
            "weights": rows.weights,
        }
        modelfile.save(path, KIND, state)


def load_base(path: str) -> tuple[Reader, Instances, tuple[int, ...]]:
    """Return a saved base's reader and instances, and its features in their order."""
    state = modelfile.load(path, KIND)
    try:
        layout = LineFormat(**state["layout"])
        numbers = map(operator.index, (layout.target, layout.n_features, layout.width))
        if layout.format not in FORMATS or not all(0 <= n < 2**31 for n in numbers):
            raise ValueError("its layout is out of range")
        if not layout.target <= layout.n_features <= MAX_FEATURES:
            raise ValueError("it has too many features")
        vocabulary, columns = Vocabulary(layout.n_features), state["values"].tobytes().split(b"\0")
        sizes = [vocabulary.add(column, values.split(b"\n")) for column, values in enumerate(columns)]
        instances = Instances(
            state["ids"].astype(np.int32, casting="safe"),
            state["counts"].astype(np.int32, casting="safe"),
            state["weights"],
        )
        check_instances(instances.features, instances.classes, instances.counts, instances.weights)
        if not (
            instances.ids.shape[1] == len(sizes) == layout.n_features + 1 and (instances.ids < sizes).all()
        ):
            raise ValueError("a value is out of range")
        return Reader(layout, vocabulary), instances, tuple(map(int, state["order"]))
    except modelfile.MALFORMED as error:
        raise ModelError(f"{path}: the instance base is damaged ({error}).") from None


def _unquoted(value: bytes) -> bytes:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in b"'\"" else value


def _texts(vocabulary: Vocabulary, column: int, first: int = 0) -> list[str]:
    """A character per byte, since TiMBL's string metrics count bytes."""
    return [value.decode("latin-1") for value in vocabulary.values(column, first)]


def _interpret(
    vocabulary: Vocabulary, instances: Instances, settings: Settings, warn: Warn
) -> tuple[Settings, Meanings]:
    """Find what the values stand for. A numeric feature that is constant or has other text turns symbolic."""
    metrics = settings.metrics(vocabulary.n_features)
    fallback = "overlap" if settings.metric in NUMBER_METRICS | {"ignore"} else settings.metric
    meanings: dict[int, Doubles | Strings] = {}
    for column, metric in enumerate(metrics):
        if metric in NUMBER_METRICS:
            meanings[column] = numbers = vocabulary.numbers(column)
            used = np.flatnonzero(np.bincount(instances.features[:, column]))
            spoiled = used[np.isnan(numbers[used])]
            if spoiled.size:
                value = vocabulary.values(column)[spoiled[0]].decode(errors="replace")
                outcome = "counts as 0" if metric in VECTOR_METRICS else f"makes it symbolic ({fallback})"
                warn(f"Feature {column + 1} has the value {value!r}, which is no number and {outcome}.")
            if metric not in VECTOR_METRICS and (spoiled.size or np.ptp(numbers[used]) < 2**-52):
                metrics[column] = fallback
        if metrics[column] in TEXT_METRICS:
            meanings[column] = Strings.of(_texts(vocabulary, column))
    exceptions = tuple((column, metric) for column, metric in enumerate(metrics) if metric != settings.metric)
    return replace(settings, feature_metrics=exceptions), meanings
