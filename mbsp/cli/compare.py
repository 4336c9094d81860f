"""`mbsp compare`: cross-validate two systems, and test whether they differ."""

import errno
import json
import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from mbsp import optimize
from mbsp.cli._experiment import ShareBar, data_arguments, data_options
from mbsp.errors import SettingsError

DEFAULT = "default"


@click.command()
@click.argument("files", metavar="INSTANCES | CORPUS...", nargs=-1, required=True)
@click.option("-a", "--first", metavar="SYSTEM", default=DEFAULT, show_default=True, help="System A.")
@click.option("-b", "--second", metavar="SYSTEM", required=True, help="System B.")
@click.option("--folds", type=int, metavar="K", default=10, show_default=True, help="Cross-validation folds.")
@click.option("--plot", metavar="FILE", help="Measure learning curves, and draw them as .png, .svg or .pdf.")
@data_options
def command(
    files: tuple[str, ...], first: str, second: str, plot: str | None, stage: str | None, as_json: bool,
    **options: Any,
) -> None:  # fmt: skip
    """Compare two systems: k-fold scores, McNemar's test, a paired t-test and learning curves.

    A SYSTEM is `default`, flags of `mbsp timbl` in quotes such as "-mM -k5", or a decision tree such as
    "tree criterion=entropy". With --stage, it is `default` or a TOML file of `mbsp train --settings`.
    """
    from mbsp.optimize.plot import plot_curves, plot_format

    options = data_arguments(files, stage, options)
    if plot is not None:
        plot_format(plot)
        _check_plot(Path(plot), files)
    with closing(ShareBar()) as bar:
        options |= {"curve": plot is not None, "progress": bar.show}
        if stage is None:
            report = optimize.compare(files[0], first, second, **options)
        else:
            tables = (None if system == DEFAULT else system for system in (first, second))
            report = optimize.compare_stages(files, stage, *tables, **options)
    click.echo(json.dumps(report) if as_json else "\n".join(_lines(report)))
    if plot is not None:
        plot_curves(report, plot)


def _check_plot(plot: Path, files: tuple[str, ...]) -> None:
    if not plot.parent.is_dir():
        raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), str(plot))
    if plot.is_file() and any(Path(file).is_file() and plot.samefile(file) for file in files):
        raise SettingsError(f"{plot}: the plot would replace an input. Give it another name.")


def _lines(report: dict[str, Any]) -> Iterator[str]:
    (first, second), mcnemar, t_test = report["systems"], report["mcnemar"], report["paired_t"]
    yield from (f"A: {first['name']}", f"B: {second['name']}", f"{'fold':>4}{'A':>8}{'B':>8}")
    rows: list[tuple[Any, ...]] = list(enumerate(zip(first["folds"], second["folds"], strict=True), 1))
    rows += [(label, (first[key], second[key])) for label, key in (("mean", "mean"), ("sd", "deviation"))]
    yield from (f"{label:>4}{one:8.2f}{other:8.2f}" for label, (one, other) in rows)
    yield (
        f"McNemar's test: only A is right {mcnemar['only_first']:,} times, "
        f"only B {mcnemar['only_second']:,}; p = {mcnemar['p']:.2g}"
    )
    if t_test["t"] is None:
        yield "Paired t-test: undefined, since the difference is the same in every fold"
    else:
        yield f"Paired t-test: t = {t_test['t']:.2f}; p = {t_test['p']:.2g}"
