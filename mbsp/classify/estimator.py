"""The memory-based learner as a scikit-learn classifier."""

import operator
from collections.abc import Mapping, Sequence
from itertools import repeat
from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from mbsp.classify.arrays import from_array, from_series
from mbsp.classify.tabular.classifier import Classifier, choose_metrics
from mbsp.classify.tabular.columns import Cells, as_texts
from mbsp.errors import InputError, ModelError, SettingsError
from mbsp.io import modelfile
from mbsp.io.files import FilePath
from mbsp.learn.knn.counts import Doubles, Integers
from mbsp.learn.knn.settings import Settings

KIND = "classifier"


class MemoryBasedClassifier(ClassifierMixin, BaseEstimator):
    """Classify by analogy with stored instances, whose features are texts, numbers or both.

    k                how many of the nearest distances vote, each with all its instances. A tie adds the
                     next distance; if it remains, the more frequent class wins.
    metric           "auto" compares texts by overlap, and numbers by their difference over their range.
                     "mvdm", "jeffrey", "jensen_shannon", "levenshtein", "dice" and "overlap" apply to the
                     text columns, or to all if there are none; "numeric", "euclidean", "cosine" and
                     "dot_product" to the columns of numbers.
    feature_metrics  a metric, or "ignore", per column name or index
    weighting        "gain_ratio", "information_gain", "chi_square", "shared_variance",
                     "standard_deviation", "none", or a weight per feature
    decay            how a vote falls with distance: "majority", "inverse_distance", "inverse_linear", or
                     "exponential", which is exp(-alpha * distance ** beta)
    algorithm        "ib1" searches all instances. "igtree" follows a decision tree, and takes numbers as
                     symbols. "tribl" matches `tribl_depth` features and then searches; "tribl2" matches
                     as many as it can. "ib2" stores `bootstrap` instances, then those that it gets wrong.
    mvdm_threshold   under mvdm, jeffrey and jensen_shannon, rarer values are compared by overlap
    bins             the bins for weighting numeric features
    exact_match      whether an identical instance decides alone: "always", "never", or "auto" if k is 1
    n_jobs           threads for predicting; -1 means all cores

    Once fitted, it has `feature_weights_`, and scikit-learn's `classes_`, `n_features_in_` and
    `feature_names_in_`.
    """

    def __init__(
        self,
        k: int = 1,
        *,
        metric: str = "auto",
        feature_metrics: Mapping[Any, str] | None = None,
        weighting: str | Sequence[float] = "gain_ratio",
        decay: str = "majority",
        alpha: float = 1.0,
        beta: float = 1.0,
        algorithm: str = "ib1",
        tribl_depth: int = 0,
        bootstrap: int = 0,
        mvdm_threshold: int = 1,
        bins: int = 20,
        exact_match: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.metric = metric
        self.feature_metrics = feature_metrics
        self.weighting = weighting
        self.decay = decay
        self.alpha = alpha
        self.beta = beta
        self.algorithm = algorithm
        self.tribl_depth = tribl_depth
        self.bootstrap = bootstrap
        self.mvdm_threshold = mvdm_threshold
        self.bins = bins
        self.exact_match = exact_match
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, exemplar_weights: ArrayLike | None = None) -> Self:
        """Store the instances. An instance's distance is divided by its exemplar weight."""
        columns = self._columns(X, reset=True)
        labels = self._labels_of(y, columns)
        parameters = self.get_params()
        del parameters["n_jobs"], parameters["metric"]
        metric = "overlap" if (self.metric, self.algorithm) == ("auto", "igtree") else self.metric
        if self.algorithm == "igtree":  # It can only match values, so numbers are symbols to it.
            columns = list(map(as_texts, columns))
        parameters["feature_metrics"] = choose_metrics(columns, metric, self._named_metrics())
        settings = Settings(metric=parameters["feature_metrics"][0][1], **parameters)
        names = _in_order_of_appearance(labels)
        classifier = Classifier.train(columns, _ids(names, labels), settings, _doubles(exemplar_weights))
        return self._keep(classifier, names)

    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        exemplar_weights: ArrayLike | None = None,
    ) -> Self:
        """Add instances, which may bring new values and classes.

        The result is that of `fit` on all instances so far, and takes as long.
        """
        if not hasattr(self, "classes_"):
            self.fit(X, y, exemplar_weights)
            classifier, names = self._classifier, self._names
        else:
            columns = self._columns(X)
            labels = self._labels_of(y, columns)
            unique_labels(self._names, labels)  # refuses a mix of texts and numbers
            names = _in_order_of_appearance(np.concatenate([self._names, labels]))
            classifier = self._classifier.added(columns, _ids(names, labels), _doubles(exemplar_weights))
        if classes is not None:
            names = _in_order_of_appearance(np.concatenate([names, np.asarray(classes)]))
        return self._keep(classifier, names)

    def forget(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Remove one stored copy of each instance. The weights, ranges and value distances stay."""
        columns = self._columns(X)
        classes = _ids(self._names, self._labels_of(y, columns))
        return self._keep(self._classifier.removed(columns, classes), self._names)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The winning class of each row."""
        columns = self._columns(X)
        return self._names[self._classifier.predict(columns, effective_n_jobs(self.n_jobs))]

    def predict_proba(self, X: ArrayLike) -> Doubles:
        """Each class's share of the votes, in the order of `classes_`."""
        columns = self._columns(X)
        shares = np.concatenate(list(self._classifier.shares(columns, effective_n_jobs(self.n_jobs))))
        return np.pad(shares, ((0, 0), (0, len(self._names) - shares.shape[1])))[:, np.argsort(self._names)]

    def kneighbors(
        self, X: ArrayLike, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[Doubles, Integers] | Integers:
        """The distances and indices of the `n_neighbors` (by default k) nearest training instances."""
        columns = self._columns(X)
        count = self.k if n_neighbors is None else n_neighbors
        distances, indices = self._classifier.nearest(columns, count, effective_n_jobs(self.n_jobs))
        return (distances, indices) if return_distance else indices

    def save(self, path: FilePath) -> None:
        """Write a file that, unlike a pickle, runs no code when it is loaded. It holds the instances."""
        check_is_fitted(self)
        parameters = self.get_params() | {"feature_metrics": list((self.feature_metrics or {}).items())}
        parameters["weighting"] = self._classifier.memory.settings.weighting
        state = {
            "parameters": parameters,
            "classes": self._names.tolist(),
            "features": list(getattr(self, "feature_names_in_", [])),
            "classifier": self._classifier.state(),
        }
        modelfile.save(path, KIND, state)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a classifier that `save` wrote."""
        state = modelfile.load(path, KIND)
        try:
            estimator = cls(**state["parameters"])
            estimator.feature_metrics = dict(state["parameters"]["feature_metrics"]) or None
            classifier, names = Classifier.from_state(state["classifier"]), np.array(state["classes"])
            if names.ndim != 1 or len(names) < classifier.memory.n_classes:
                raise ValueError("classes are missing")
            effective_n_jobs(estimator.n_jobs and operator.index(estimator.n_jobs))
            estimator.n_features_in_ = len(classifier.encoders)
            if state["features"]:
                estimator.feature_names_in_ = np.array(state["features"], dtype=object)
            return estimator._keep(classifier, names)
        except modelfile.MALFORMED as error:
            raise ModelError(f"{path}: the classifier is damaged ({error}).") from None

    def _keep(self, classifier: Classifier, names: NDArray[Any]) -> Self:
        self._classifier, self._names = classifier, names
        self.classes_, self.feature_weights_ = np.sort(names), classifier.memory.statistics.weights
        return self

    def _columns(self, X: Any, reset: bool = False) -> list[Cells]:
        if not reset:
            check_is_fitted(self, "classes_")
        if hasattr(X, "iloc") and X.ndim == 2 and X.size:  # A DataFrame keeps a type per column.
            columns = [from_series(X.iloc[:, number]) for number in range(X.shape[1])]
        else:
            # NumPy would turn the numbers in a list that also has texts into texts.
            table = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
            table = check_array(table, dtype=None, ensure_all_finite=False, estimator=self)
            columns = [from_array(column) for column in table.T]
            X = X if hasattr(X, "columns") else table
        validate_data(self, X, reset=reset, skip_check_array=True)
        return columns

    def _labels_of(self, y: Any, columns: list[Cells]) -> NDArray[Any]:
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        labels = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        if set(map(type, labels.tolist())) != {str}:  # Texts are classes, and slow to check.
            check_classification_targets(labels)
        check_consistent_length(columns[0], labels)
        return labels

    def _named_metrics(self) -> dict[int, str]:
        names = {name: number for number, name in enumerate(getattr(self, "feature_names_in_", []))}
        metrics = {}
        for feature, metric in (self.feature_metrics or {}).items():
            if feature not in names and not isinstance(feature, Integral):
                raise SettingsError(f"feature_metrics names {feature!r}, which is no column of X.")
            metrics[int(names.get(feature, feature))] = metric
        return metrics


def _doubles(values: ArrayLike | None) -> Doubles | None:
    return None if values is None else np.array(values, dtype=np.float64)


def _in_order_of_appearance(labels: NDArray[Any]) -> NDArray[Any]:
    return np.array(list(dict.fromkeys(labels.tolist())), dtype=labels.dtype)


def _ids(names: NDArray[Any], labels: NDArray[Any]) -> Integers:
    ids = {name: number for number, name in enumerate(names.tolist())}
    return np.fromiter(map(ids.get, labels.tolist(), repeat(-1)), np.int32, len(labels))
