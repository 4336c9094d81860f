"""What a memory-based learner can be told. The defaults are TiMBL's."""

import math
from dataclasses import asdict, dataclass
from numbers import Integral, Real
from typing import Any, Self

from mbsp.errors import SettingsError

# The kernels number algorithms, metrics and decays in these orders.
ALGORITHMS = ("ib1", "igtree", "tribl", "ib2", "tribl2")
METRICS = (
    *("overlap", "mvdm", "jeffrey", "jensen_shannon", "numeric", "euclidean", "timbl_euclidean"),
    *("levenshtein", "dice", "cosine", "dot_product", "ignore"),
)
DECAYS = ("majority", "inverse_distance", "inverse_linear", "exponential")
WEIGHTINGS = (
    *("none", "gain_ratio", "information_gain", "chi_square", "shared_variance"),
    *("standard_deviation", "timbl_deviation"),
)
EXACT_MATCH_RULES = ("auto", "always", "never")
ORDER_SCALINGS = ("", "per_value", "times_split", "per_split")

CLASS_METRICS = frozenset({"mvdm", "jeffrey", "jensen_shannon"})
VECTOR_METRICS = frozenset({"cosine", "dot_product"})
NUMBER_METRICS = frozenset({"numeric", "euclidean", "timbl_euclidean"}) | VECTOR_METRICS
TEXT_METRICS = frozenset({"levenshtein", "dice"})


@dataclass(frozen=True)
class Settings:
    """How a `Memory` learns and searches. Features count from 0.

    Most settings are described at `MemoryBasedClassifier`. `order`, `diversify` and `tie_seed` are TiMBL's
    --Treeorder, --Diversify and -R. Two trade exactness for speed: `prune` skips what lies beyond a fraction
    of the k-th distance, and `max_visits` caps the work on a query.
    """

    algorithm: str = "ib1"
    metric: str = "overlap"
    feature_metrics: tuple[tuple[int, str], ...] = ()  # (feature, metric) exceptions to `metric`
    weighting: str | tuple[float, ...] = "gain_ratio"  # or one weight per feature
    k: int = 1  # nearest distances, not nearest instances
    decay: str = "majority"
    alpha: float = 1.0  # exponential decay is exp(-alpha * distance ** beta)
    beta: float = 1.0
    tribl_depth: int = 0  # TiMBL's q: this many features must match
    mvdm_threshold: int = 1  # values seen less often are at distance 1 from all others
    bins: int = 20  # for weighting numeric features
    bootstrap: int = 0  # the instances that IB2 stores untested
    exact_match: str = "auto"  # whether an identical instance decides alone; "auto" means if k is 1
    order: str | tuple[int, ...] = "auto"  # "WEIGHTING", "WEIGHTING:SCALING", or the features in order
    diversify: bool = False  # subtract the least weight from all
    tie_seed: int | None = None  # settle ties by lot, not by class frequency
    prune: float = 1.0  # below 1, skip what lies beyond this fraction of the k-th distance (approximate)
    max_visits: int = 0  # above 0, stop after this many instances and blocks of 32 (approximate)

    def __post_init__(self) -> None:
        object.__setattr__(self, "feature_metrics", tuple((f, m) for f, m in self.feature_metrics))
        for name in ("weighting", "order"):
            if not isinstance(getattr(self, name), str):
                object.__setattr__(self, name, tuple(getattr(self, name)))
        self._check_names()
        self._check_numbers()
        self._check_combination()

    def _check_names(self) -> None:
        _choose("algorithm", self.algorithm, ALGORITHMS)
        _choose("decay", self.decay, DECAYS)
        _choose("exact_match", self.exact_match, EXACT_MATCH_RULES)
        for metric in (self.metric, *(metric for _, metric in self.feature_metrics)):
            _choose("metric", metric, METRICS)
        if isinstance(self.weighting, str):
            _choose("weighting", self.weighting, WEIGHTINGS)
        if isinstance(self.order, str) and self.order != "auto":
            weighting, _, scaling = self.order.partition(":")
            _choose("order", weighting, WEIGHTINGS)
            _choose("order's scaling", scaling, ORDER_SCALINGS)

    def _check_numbers(self) -> None:
        least = {"k": 1, "mvdm_threshold": 1, "bins": 2, "tribl_depth": 0, "bootstrap": 0, "max_visits": 0}
        for name, minimum in least.items():
            value = getattr(self, name)
            if not isinstance(value, Integral) or not minimum <= int(value) < 2**31:
                raise SettingsError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")
        weights = () if isinstance(self.weighting, str) else self.weighting
        for name, value in (("alpha", self.alpha), ("beta", self.beta), *(("a weight", w) for w in weights)):
            if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
                raise SettingsError(f"{name} must be a number of at least 0, not {value!r}.")
        if not 0 < self.prune <= 1:
            raise SettingsError(f"prune must be above 0 and at most 1, not {self.prune!r}.")

    def _check_combination(self) -> None:
        metrics = {self.metric, *(metric for _, metric in self.feature_metrics)} - {"ignore"}
        if metrics & VECTOR_METRICS and len(metrics) > 1:
            raise SettingsError("Cosine and dot product apply to all features that are not ignored.")
        if self.algorithm == "igtree" and (self.k > 1 or metrics - {"overlap"} or self.decay != "majority"):
            raise SettingsError("IGTree does not search, so it takes only k=1, overlap and majority voting.")
        if self.algorithm == "tribl" and not self.tribl_depth:
            raise SettingsError("TRIBL needs the number of features that must match (tribl_depth, -q).")
        if self.algorithm == "ib2" and not self.bootstrap:
            raise SettingsError("IB2 needs the number of instances to start from (bootstrap, -b).")

    def metrics(self, n_features: int) -> list[str]:
        """The metric of each feature."""
        metrics = [self.metric] * n_features
        for feature, metric in self.feature_metrics:
            if not 0 <= feature < n_features:
                raise SettingsError(
                    f"A metric is given for feature number {feature + 1}, but there are only {n_features}."
                )
            metrics[feature] = metric
        if all(metric == "ignore" for metric in metrics):
            raise SettingsError("All features are ignored.")
        return metrics

    def state(self) -> dict[str, Any]:
        """The settings as JSON values."""
        return asdict(self)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """The reverse of `state`."""
        return cls(**state)


def _choose(what: str, name: str, names: tuple[str, ...]) -> None:
    if name not in names:
        raise SettingsError(f"Unknown {what} {name!r}. Choose from: {', '.join(filter(None, names))}.")
