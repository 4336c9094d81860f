"""Compare two systems by cross-validation on the same folds."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from mbsp.errors import SettingsError
from mbsp.io.files import FilePath
from mbsp.learn.folds import Rows, all_but, stratified_folds
from mbsp.optimize.dataset import Dataset
from mbsp.optimize.instances import classify
from mbsp.optimize.problem import Outcomes
from mbsp.optimize.search import Report
from mbsp.optimize.significance import mcnemar, paired_t
from mbsp.support.parallel import ordered_map, thread_count

CURVE_SHARES = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2)
FEWEST_ON_CURVE = 10


def compare(
    instances: FilePath,
    first: str,
    second: str,
    *,
    layout: str = "",
    folds: int = 10,
    seed: int = 0,
    curve: bool = False,
    threads: int | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Report:
    """Return what `mbsp compare --json` prints.

    A system is TiMBL flags, "default", or "tree" and its settings. With `curve`, each fold is also tested
    after training on parts of the others. `progress` is called with the share of the work that is done.
    """
    data = Dataset.read(instances, layout)
    check_folds(folds, len(data))
    names = [system.strip() or "default" for system in (first, second)]
    systems, classes = ["" if name == "default" else name for name in names], data.instances.classes

    def test(train: Rows, held_out: Rows) -> list[Outcomes]:
        return [classify(system, data, train, held_out)[0] == classes[held_out] for system in systems]

    parts = stratified_folds(np.arange(len(data)), classes, folds, np.random.default_rng(seed))
    return cross_validate(names, test, parts, "instances", curve, threads, progress)


def check_folds(folds: int, most: int) -> None:
    if not 2 <= folds <= most:
        raise SettingsError(f"this data can be cut into 2 to {most:,} folds, not {folds}.")


def cross_validate(
    names: Sequence[str],
    test: Callable[[Rows, Rows], list[Outcomes]],
    folds: list[Rows],
    unit: str,
    curve: bool,
    threads: int | None,
    progress: Callable[[float], None],
) -> Report:
    """`test` trains both systems on some rows, and says which decisions about others each got right."""
    size = sum(map(len, folds)) * (1 - 1 / len(folds))
    shares = [*(share for share in CURVE_SHARES if curve and share * size >= FEWEST_ON_CURVE), 1]

    def run(task: tuple[float, int]) -> list[Outcomes]:
        share, fold = task
        train = np.random.default_rng(fold).permutation(all_but(folds, fold))
        return test(np.sort(train[: round(share * len(train))]), folds[fold])

    tasks = list(product(shares, range(len(folds))))
    accuracies, whole = [], []
    for number, pair in enumerate(ordered_map(run, tasks, thread_count(threads))):
        accuracies.append([100 * int(right.sum()) / max(len(right), 1) for right in pair])
        if tasks[number][0] == 1:
            whole.append(pair)
        progress((number + 1) / len(tasks))
    scores = np.reshape(accuracies, (len(shares), len(folds), 2))
    means, deviations = scores.mean(axis=1).round(2), scores.std(axis=1, ddof=1).round(2)
    report: Report = {
        "systems": [
            {
                "name": name,
                "folds": scores[-1, :, system].round(2).tolist(),
                "mean": float(means[-1, system]),
                "deviation": float(deviations[-1, system]),
            }
            for system, name in enumerate(names)
        ],
        "mcnemar": mcnemar(*map(np.concatenate, zip(*whole, strict=True)))._asdict(),
        "paired_t": paired_t(*scores[-1].T)._asdict(),
    }
    if curve:
        sizes = [round(share * size) for share in shares]
        report["curve"] = {
            "unit": unit,
            "sizes": sizes,
            "means": means.T.tolist(),
            "deviations": deviations.T.tolist(),
        }
    return report
