"""A memory together with the vocabulary of its files."""

from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np

from mbsp import modelfile
from mbsp._instances import Vocabulary
from mbsp.errors import ModelError
from mbsp.learn.memory import Memory, Queries
from mbsp.learn.settings import NUMBER_METRICS, TEXT_METRICS, VECTOR_METRICS, Settings
from mbsp.learn.statistics import Meanings, check_instances
from mbsp.learn.tables import Doubles, narrowed
from mbsp.strings import Strings
from mbsp.timbl.flags import Warn
from mbsp.timbl.formats import FORMATS, MAX_FEATURES, Instances, Layout, Reader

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
        """Those of the training data, and then any that only test files have."""
        return self.reader.vocabulary.values(self.reader.layout.n_features)

    def unseen(self) -> "Unseen":
        """What the values that were read since training stand for."""
        vocabulary, levels = self.reader.vocabulary, self.memory.statistics.levels
        numbers = {
            level.column: np.concatenate(
                [level.numbers, vocabulary.numbers(level.column, len(level.numbers))]
            )
            for level in levels
            if level.numbers is not None
        }
        texts = {
            level.column: _texts(vocabulary, level.column) for level in levels if level.texts is not None
        }
        return Unseen(numbers, texts)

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


@dataclass(frozen=True, eq=False)
class Unseen:
    numbers: dict[int, Doubles]  # per feature, per value id
    texts: dict[int, list[str]]

    def queries(self, instances: Instances) -> Queries:
        features, numbers, texts = instances.features, None, None
        if self.numbers:
            numbers = np.empty(features.shape)
            for column, known in self.numbers.items():
                numbers[:, column] = known[features[:, column]]
        if self.texts:
            texts = Strings.of(
                self.texts[column][value] if column in self.texts else ""
                for row in features.tolist()
                for column, value in enumerate(row)
            )
        return Queries(features, numbers, texts)


def load_base(path: str) -> tuple[Reader, Instances, tuple[int, ...]]:
    """Return a saved base's reader and instances, and its features in their order."""
    state = modelfile.load(path, KIND)
    try:
        layout = Layout(**state["layout"])
        if layout.format not in FORMATS or not 0 <= layout.target <= layout.n_features <= MAX_FEATURES:
            raise ValueError("its layout is out of range")
        vocabulary, columns = Vocabulary(layout.n_features), state["values"].tobytes().split(b"\0")
        sizes = [vocabulary.add(column, values.split(b"\n")) for column, values in enumerate(columns)]
        instances = Instances(
            state["ids"].astype(np.int32), state["counts"].astype(np.int32), state["weights"]
        )
        if instances.weights is not None and instances.weights.dtype != np.float64:
            raise ValueError("its weights are no numbers")
        check_instances(instances.features, instances.classes, instances.counts)
        if not (
            instances.ids.shape[1] == len(sizes) == layout.n_features + 1 and (instances.ids < sizes).all()
        ):
            raise ValueError("a value is out of range")
        return Reader(layout, vocabulary), instances, tuple(map(int, state["order"]))
    except modelfile.MALFORMED as error:
        raise ModelError(f"{path}: the instance base is damaged ({error}).") from None


def _texts(vocabulary: Vocabulary, column: int) -> list[str]:
    """A character per byte, since TiMBL's string metrics count bytes."""
    return [value.decode("latin-1") for value in vocabulary.values(column)]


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
