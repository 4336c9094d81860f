"""The tutorial's two experiments on optimisation, on NLTK's senseval words and TiMBL's diminutives."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import click
import numpy as np
from common import corpus_file, cpu_seconds, data_option, print_table
from optimize_data import WORDS, write_word

from mbsp.optimize import compare, optimize
from mbsp.optimize.dataset import Dataset
from mbsp.optimize.instances import classify
from mbsp.optimize.plot import plot_curves
from mbsp.optimize.search import Report

TASKS = (*WORDS, "dimin")
METHODS = {"grid": "Parameters (grid)", "forward": "Features (forward)", "genetic": "Both (genetic)"}


def search(folder: Path, task: str, seconds: float, **options: Any) -> Report:
    """CPU seconds on one thread, so that other work on the machine changes nothing."""
    train, test = (folder / f"{task}.{part}" for part in ("train", "test"))
    return optimize(train, test=test, budget=seconds, clock=cpu_seconds, threads=1, sample=10**6, **options)


def accuracy(folder: Path, task: str, flags: str) -> float:
    train = Dataset.read(folder / f"{task}.train")
    data = train.followed_by(folder / f"{task}.test")
    rows, test = np.split(np.arange(len(data)), [len(train)])
    return 100 * float((classify(flags, data, rows, test)[0] == data.instances.classes[test]).mean())


def error_reduction(report: Report) -> float:
    return (report["best_score"] - report["default_score"]) / (100 - report["default_score"])


def row(names: Sequence[str], scores: Sequence[float]) -> list[str]:
    return [*names, *(f"{score:.1f}" for score in scores), f"{mean(scores):.2f}"]


def first_experiment(reports: Mapping[tuple[str, str], Sequence[Report]]) -> Iterator[list[str]]:
    for (learner, method), found in reports.items():
        if method == "grid":
            yield [*row([learner, "Default"], [report["default_score"] for report in found]), ""]
        evaluations = round(mean(report["evaluations"] for report in found))
        yield [*row([learner, METHODS[method]], [report["best_score"] for report in found]), str(evaluations)]


def second_experiment(folder: Path, local: Sequence[Report], seconds: float) -> Iterator[list[str]]:
    tasks = [f"{word}-keywords" for word in WORDS]
    wider = [search(folder, task, seconds, method="grid") for task in tasks]
    carried = [accuracy(folder, task, one["timbl_options"]) for task, one in zip(tasks, local, strict=True)]
    yield row(["Local context", "Default"], [report["default_score"] for report in local])
    yield row(["Local context", "Optimised"], [report["best_score"] for report in local])
    yield row(["With keywords", "Default"], [report["default_score"] for report in wider])
    yield row(["With keywords", "Optimised for local context"], carried)
    tried = round(mean(report["evaluations"] for report in wider))
    yield row(
        ["With keywords", f"Optimised ({tried} evaluations)"], [report["best_score"] for report in wider]
    )


@click.command(help=__doc__)
@data_option
@click.option("--seconds", default=120.0, show_default=True, help="CPU time of a memory-based search.")
@click.option("--tree-seconds", default=120.0, show_default=True, help="CPU time of a tree's search.")
@click.option("--plot", metavar="FILE", help="Also draw learning curves for `line`.")
def main(data: Path, seconds: float, tree_seconds: float, plot: str | None) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for word in WORDS:
            write_word(word, folder)
        for part in ("train", "test"):
            shutil.copy(corpus_file(data, "dimin", f"dimin.{part}"), folder)
        reports = {
            (learner, method): [
                search(folder, task, budget, learner=learner, method=method) for task in TASKS
            ]
            for learner, budget in (("memory", seconds), ("tree", tree_seconds))
            for method in METHODS
        }
        print_table(["Learner", "Optimised", *TASKS, "Mean", "Evaluations"], first_experiment(reports))
        print_table(
            ["Task", "Fewer errors", "McNemar's p", "Flags"],
            (
                [
                    task,
                    f"{error_reduction(report):.0%}",
                    f"{report['mcnemar_p']:.1g}",
                    f"`{report['timbl_options']}`",
                ]
                for task, report in zip(TASKS, reports["memory", "genetic"], strict=True)
            ),
        )
        local = reports["memory", "grid"][: len(WORDS)]
        print_table(["Features", "Parameters", *WORDS, "Mean"], second_experiment(folder, local, seconds))
        if plot:
            plot_curves(compare(folder / "line.train", "default", "-mM -k7 -dIL", curve=True), plot)


if __name__ == "__main__":
    main()
