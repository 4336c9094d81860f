"""`mbsp optimize`: search features and learner settings together."""

import json
import time
from contextlib import closing
from typing import Any

import click

from mbsp import optimize
from mbsp.cli._experiment import ShareBar, data_arguments, data_options

PYTHON_SECONDS = 0.35  # The budget also covers the start and exit of the interpreter.


@click.command()
@click.argument("files", metavar="INSTANCES | CORPUS...", nargs=-1, required=True)
@click.option("--budget", type=float, metavar="SECONDS", help="For the whole run.  [default: 60]")
@click.option("--evaluations", type=int, metavar="N", help="Stop after N candidates; no default --budget.")
@click.option("--test", metavar="FILE", help="Score on this, not on a held-out fifth of the data.")
@click.option(
    "--method", type=click.Choice(["genetic", "grid", "forward"], case_sensitive=False), default="genetic",
    help="grid changes only parameters, forward only features.  [default: genetic]",
)  # fmt: skip
@click.option(
    "--learner",
    type=click.Choice(["memory", "tree"], case_sensitive=False),
    default="memory",
    help="tree tunes scikit-learn's decision tree, as a system for `mbsp compare`.",
    show_default=True,
)
@click.option("--checkpoint", metavar="FILE", help="Keep the results so far here, and resume from them.")
@click.option("--sample", type=int, metavar="N", help="Learn from at most N instances, or words of a corpus.")
@click.option("--settings", metavar="FILE", help="A TOML file with the stage's settings to start from.")
@data_options
def command(files: tuple[str, ...], stage: str | None, as_json: bool, **options: Any) -> None:
    """Search for the best features, metrics and learner settings, and score them on held-out data.

    For an instance file, the last line has flags for `mbsp timbl`. With --stage, the output is a TOML file
    for `mbsp train --settings`.
    """
    started = time.monotonic() - PYTHON_SECONDS
    options = data_arguments(files, stage, options)
    with closing(ShareBar()) as bar:
        options["started"] = started
        options["progress"] = lambda status: bar.show(
            status.spent, f"{status.evaluations:,} tried, {status.gain:.1%} fewer errors"
        )
        if stage is None:
            report = optimize.optimize(files[0], **options)
        else:
            report = optimize.optimize_stage(files, stage, **options)
    if report["evaluations"] < 2:
        click.echo("mbsp: warning: nothing but the default was tried.", err=True)
    elif report["best_score"] < report["default_score"]:
        click.echo("mbsp: warning: the default did better on the held-out data.", err=True)
    if as_json:
        click.echo(json.dumps(report))
    elif stage is None:
        found = report.get("timbl_options") or report["tree_options"]
        click.echo("\n".join([*_summary(report, "instances", "instances"), found]))
    else:
        comments = [f"# {line}" for line in _summary(report, "words", "decisions")]
        click.echo("\n".join([*comments, report["settings"]]), nl=False)


def _summary(report: dict[str, Any], trained_on: str, tested_on: str) -> list[str]:
    return [
        f"Tried {report['evaluations']:,} settings on {report['sample']:,} {trained_on} "
        f"in {report['seconds']:.1f} s, with seed {report['seed']}.",
        f"Held-out {report['measure']}: default {report['default_score']:.2f}, "
        f"best {report['best_score']:.2f} "
        f"({report['held_out']:,} {tested_on}, McNemar's p = {report['mcnemar_p']:.2g}).",
    ]
