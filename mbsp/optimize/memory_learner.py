"""The memory-based learner's genes. A candidate is TiMBL flags, and runs as `mbsp timbl` runs them."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from mbsp.classify.timbl.learner import Learner
from mbsp.classify.timbl.options import settings_of
from mbsp.errors import SettingsError
from mbsp.learn.folds import Rows
from mbsp.learn.knn.counts import Doubles, Integers
from mbsp.learn.memory import Settings, Statistics
from mbsp.optimize.dataset import Dataset, flags_of
from mbsp.optimize.problem import Candidate, Gene, Genome, scale

LEARNER_FLAGS = "-a -b -B -d -k -L -m -q -R -w +x -x --Diversify --Treeorder --timbl-formulas".split()
GRID_K = (1, 3, 5, 7, 9, 11, 15, 25, 35, 45)
DECAYS = ("Z", "ID", "IL", "ED")
SHARES_KEPT = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1.0)
EXCEPTION_SURCHARGE = 0.002
FOLLOW, IGNORE = "", "I"

# Settings that win on many language tasks, then some for data where MVDM or weights mislead.
GOOD_SETTINGS: tuple[dict[str, Any], ...] = (
    {"metric": "M", "k": 7, "decay": "IL"},
    {"metric": "M", "k": 19, "decay": "IL", "weighting": 0},
    {"metric": "M", "k": 15, "decay": "ID", "weighting": 2},
    {"metric": "M", "k": 3, "decay": "ID"},
    {"metric": "O", "k": 7, "decay": "IL"},
    {"metric": "M", "k": 7, "decay": "IL", "kept": 0.5},
    {"metric": "M", "k": 25, "decay": "IL"},
    {"metric": "J", "k": 9, "decay": "IL", "threshold": 2},
    {"metric": "M", "k": 11, "decay": "IL", "weighting": 4},
    {"metric": "O", "k": 15, "decay": "IL", "weighting": 2},
    {"metric": "O", "k": 3, "decay": "ID", "weighting": 0},
    {"metric": "M", "k": 7, "decay": "IL", "kept": 0.2},
    {"metric": "M"},
    {"kept": 0.5},
    {"algorithm": 1},
)


def ranks_of(data: Dataset, rows: Rows) -> Doubles:
    """The share of the features that tell more about the class than each one, beyond chance."""
    instances = data.take(rows)
    shuffled = np.random.default_rng(0).permutation(instances.classes)
    real, by_chance = (
        Statistics.of(instances.features, classes, Settings()).measure("information_gain")
        for classes in (instances.classes, shuffled)
    )
    return np.argsort(np.argsort(by_chance - real, kind="stable")) / data.n_features


def spans(numbers: Sequence[int]) -> str:
    """Like 1-3,7."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


class Space:
    def __init__(self, data: Dataset, rows: Rows) -> None:
        self._ranks = ranks_of(data, rows).tolist()
        self._numeric = [_is_numeric(data, column, rows) for column in range(data.n_features)]
        choices = (*[FOLLOW] * 3, *[IGNORE] * 4, "O", "O", "M", "J")
        self.genes = [
            Gene("algorithm", (0, 0, 0, 1, 4), 0, grid=(0, 1)),
            Gene("metric", ("O", "M", "M", "J", "S"), "O", grid=("O", "M")),
            Gene("weighting", (0, 1, 2, 3, 4), 1, grid=(0, 1, 2, 3, 4)),
            scale("k", (*GRID_K, 2, 19, 60), 1, GRID_K),
            Gene("decay", DECAYS, "Z", grid=DECAYS),
            scale("alpha", (0.5, 1, 2, 4, 8, 16, 32), 4, ()),
            scale("threshold", (1, 2, 3, 5), 1, ()),
            Gene("numbers", (FOLLOW, "N", "E") if any(self._numeric) else (FOLLOW,), FOLLOW),
            Gene("kept", SHARES_KEPT, 1.0, ordered=True, selects=True),
            *(
                Gene(str(number), choices + ("N",) * 2 * numeric, FOLLOW, selects=True, off=IGNORE)
                for number, numeric in enumerate(self._numeric, 1)
            ),
        ]

    def seeds(self) -> Sequence[Mapping[str, Any]]:
        if not any(self._numeric):
            return GOOD_SETTINGS
        numeric = [changes | {"numbers": "N"} for changes in GOOD_SETTINGS[:-1]]
        return [numeric[0], GOOD_SETTINGS[0], *numeric[1:], *GOOD_SETTINGS[1:]]

    def candidate(self, genome: Genome) -> Candidate | None:
        """Genes without effect leave no trace in the flags, so that equal learners are tried once."""
        searches = genome["algorithm"] != 1
        main = genome["metric"] if searches else "O"
        metrics, n_exceptions = [], 0
        for number, (rank, numeric) in enumerate(zip(self._ranks, self._numeric, strict=True), 1):
            usual = (numeric and genome["numbers"]) or main
            metric = genome[str(number)] or (usual if rank < genome["kept"] else IGNORE)
            metrics.append(metric if searches or metric == IGNORE else main)
            n_exceptions += searches and metric not in (usual, IGNORE)
        if set(metrics) == {IGNORE}:
            return None
        exceptions = (
            f":{metric}{spans([number for number, own in enumerate(metrics, 1) if own == metric])}"
            for metric in sorted(set(metrics) - {main})
        )
        flags = [f"-a{genome['algorithm']}", f"-m{main}{''.join(exceptions)}", f"-w{genome['weighting']}"]
        if searches:
            flags.append(f"-k{genome['k']}")
            if genome["k"] > 1 and genome["decay"] != "Z":
                flags.append(f"-dED:{genome['alpha']}" if genome["decay"] == "ED" else f"-d{genome['decay']}")
            if genome["threshold"] > 1 and set(metrics) & set("MJS"):
                flags.append(f"-L{genome['threshold']}")
        return Candidate(" ".join(flags), EXCEPTION_SURCHARGE * n_exceptions)


def _is_numeric(data: Dataset, column: int, rows: Rows) -> bool:
    numbers = data.reader.vocabulary.numbers(column)
    return not np.isnan(numbers).any() and len(np.unique(data.instances.ids[rows, column])) > 2


def classify(system: str, data: Dataset, train: Rows, test: Rows) -> tuple[Integers, Doubles]:
    """The class of each test row, and the votes."""
    flags = flags_of(system)
    if others := [
        flag for flag in flags.values if flag not in (*LEARNER_FLAGS, *flags_of(data.layout).values)
    ]:
        raise SettingsError(f"{others[0]} is no setting of the learner. Those are {' '.join(LEARNER_FLAGS)}.")
    learner = Learner.train(
        data.reader, data.take(train), settings_of(flags, data.n_features), lambda _: None
    )
    answers = learner.memory.classify(learner.queries(data.reader, data.take(test)), votes=True)
    return answers.classes, np.pad(answers.votes, ((0, 0), (0, data.n_classes - answers.votes.shape[1])))
