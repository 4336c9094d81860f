"""The eager learner: scikit-learn's decision tree, on one binary feature for each value."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier

from mbsp.classify.timbl.options import settings_of
from mbsp.errors import SettingsError
from mbsp.learn.folds import Rows
from mbsp.learn.knn.counts import Doubles, Integers
from mbsp.optimize.dataset import Dataset, flags_of
from mbsp.optimize.memory_learner import FOLLOW, IGNORE, SHARES_KEPT, ranks_of, spans
from mbsp.optimize.problem import Candidate, Gene, Genome, scale

PARAMETERS = (
    Gene("criterion", ("gini", "entropy"), "gini", grid=("gini", "entropy")),
    scale("min_samples_leaf", (1, 2, 3, 5, 10), 1, (1, 2, 5)),
    scale("min_samples_split", (2, 5, 10, 20, 40), 2, (2, 10, 40)),
    scale("ccp_alpha", (0.0, 0.0002, 0.0005, 0.001, 0.002, 0.005), 0.0, (0.0, 0.0005, 0.002)),
    scale("least_count", (1, 2, 3, 5, 10), 1, (1, 3)),  # Rarer values are not tested for.
)


class Space:
    def __init__(self, data: Dataset, rows: Rows) -> None:
        self._ranks = ranks_of(data, rows).tolist()
        self.genes = [
            *PARAMETERS,
            Gene("kept", SHARES_KEPT, 1.0, ordered=True, selects=True),
            *(
                Gene(str(number), (FOLLOW, IGNORE), FOLLOW, selects=True, off=IGNORE)
                for number in range(1, data.n_features + 1)
            ),
        ]

    def seeds(self) -> Sequence[Mapping[str, Any]]:
        pruned = {"ccp_alpha": 0.0005, "least_count": 2}
        return [pruned, pruned | {"kept": 0.5}, pruned | {"criterion": "entropy"}, {"min_samples_split": 20}]

    def candidate(self, genome: Genome) -> Candidate | None:
        ignored = [n for n, rank in enumerate(self._ranks, 1) if genome[str(n)] or rank >= genome["kept"]]
        if len(ignored) == len(self._ranks):
            return None
        words = [
            f"{gene.name}={genome[gene.name]}" for gene in PARAMETERS if genome[gene.name] != gene.default
        ]
        return Candidate(" ".join(["tree", *words, *([f"ignore={spans(ignored)}"] if ignored else [])]))


def _read(system: str, n_features: int) -> tuple[dict[str, Any], list[int]]:
    """The parameters and the features of a text like `tree criterion=entropy ignore=1-3`."""
    parameters, columns = {gene.name: gene.default for gene in PARAMETERS}, list(range(n_features))
    for word in system.split()[1:]:
        name, _, value = word.partition("=")
        try:
            if name == "ignore":
                metrics = settings_of(flags_of(f"-mO:I{value}"), n_features).metrics(n_features)
                columns = [column for column in columns if metrics[column] != "ignore"]
            else:
                parameters[name] = type(parameters[name])(value)
        except (KeyError, ValueError):
            usual = " ".join(f"{gene.name}={gene.default}" for gene in PARAMETERS)
            raise SettingsError(
                f"cannot read {word!r}. A tree's settings are like: {usual} ignore=1-{n_features}."
            ) from None
    return parameters, columns


def classify(system: str, data: Dataset, train: Rows, test: Rows) -> tuple[Integers, Doubles]:
    """The class of each test row, and the class shares of its leaf."""
    parameters, columns = _read(system, data.n_features)
    values = data.take(np.concatenate([train, test])).features[:, columns]
    sizes = values.max(axis=0) + 1
    places = values + (np.cumsum(sizes) - sizes).astype(np.int32)
    starts = np.arange(0, places.size + 1, len(columns), dtype=np.int32)
    matrix = sparse.csr_array((np.ones(places.size, dtype=np.float32), places.ravel(), starts))
    counts = np.bincount(places[: len(train)].ravel())
    matrix = matrix[:, np.flatnonzero(counts >= min(parameters.pop("least_count"), counts.max()))]
    try:
        tree = DecisionTreeClassifier(**parameters, random_state=0)
        tree.fit(matrix[: len(train)], data.instances.classes[train])
    except ValueError as error:
        raise SettingsError(f"{system!r}: {error}") from None
    shares = np.zeros((len(test), data.n_classes))
    shares[:, tree.classes_] = tree.predict_proba(matrix[len(train) :])
    return shares.argmax(axis=1), shares
