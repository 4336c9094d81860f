"""`mbsp classify`: train, test and cross-validate on a CSV or TSV file."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from mbsp.learn.knn.settings import ALGORITHMS, DECAYS, METRICS, WEIGHTINGS, Settings

LEARNER_OPTIONS = (
    "algorithm",
    "k",
    "weighting",
    "decay",
    "alpha",
    "mvdm_threshold",
    "tribl_depth",
    "bootstrap",
)
TRAINING_OPTIONS = (*LEARNER_OPTIONS, "metric", "target", "ignore", "symbolic", "folds", "seed", "save")


def _public(names: tuple[str, ...]) -> click.Choice[str]:
    return click.Choice([name for name in names if not name.startswith("timbl") and name != "ignore"])


@click.command(context_settings={"show_default": True})
@click.argument("data")
@click.option("--test", metavar="FILE", help="Train on DATA and classify this file.")
@click.option("--model", metavar="FILE", help="Classify DATA with a model saved by --save.")
@click.option("--save", metavar="FILE", help="Train on DATA and save the model, which holds its rows.")
@click.option("--folds", type=click.IntRange(2), help="Cross-validate on DATA.  [default: 10]")
@click.option("--seed", type=click.IntRange(0), default=0, help="Decides which rows share a fold.")
@click.option("--target", metavar="COLUMN", help="The column with the class.  [default: the last]")
@click.option("--ignore", metavar="COLUMN", multiple=True, help="Leave this column out.")
@click.option("--symbolic", metavar="COLUMN", multiple=True, help="Treat this column's numbers as names.")
@click.option("-k", type=click.IntRange(1), default=1, help="How many of the nearest distances vote.")
@click.option(
    "--metric", type=_public(("auto", *METRICS)), default="auto", help="For the columns of its kind."
)
@click.option("--weighting", type=_public(WEIGHTINGS), default="gain_ratio", help="How columns are weighed.")
@click.option("--decay", type=_public(DECAYS), default="majority", help="How votes fall with distance.")
@click.option("--alpha", type=float, default=1.0, help="The rate of exponential decay.")
@click.option("--mvdm-threshold", type=click.IntRange(1), default=1, help="Rarer values use overlap.")
@click.option("--algorithm", type=_public(ALGORITHMS), default="ib1", help="ib1 searches all the rows.")
@click.option("--tribl-depth", type=click.IntRange(0), default=0, help="The features that TRIBL must match.")
@click.option("--bootstrap", type=click.IntRange(0), default=0, help="The rows that IB2 starts from.")
@click.option("--header/--no-header", default=True, help="Whether the first row names the columns.")
@click.option("--separator", help="The character between cells, or 'tab'.  [default: found in the file]")
@click.option(
    "--decimal", type=click.Choice([".", ","]), help="The decimal mark.  [default: found in the file]"
)
@click.option("--encoding", default="utf-8", help="The files' encoding.")
@click.option("--threads", type=click.IntRange(1), help="[default: all cores]")
@click.option("-o", "--output", metavar="FILE", help="Write the rows with their predictions.")
@click.option("--json", "as_json", is_flag=True, help="Report as JSON.")
@click.pass_context
def command(context: click.Context, /, **options: Any) -> None:
    """Learn to predict one column of a CSV or TSV file from the others.

    With DATA alone, it cross-validates. Rows that come without a class are printed with their predictions.
    """
    from mbsp.classify.tabular import report
    from mbsp.classify.tabular.model import Examples, Model, classes_in, cross_validate
    from mbsp.classify.tabular.spreadsheet import Spreadsheet
    from mbsp.io.escaping import csv_bytes
    from mbsp.io.files import MODEL, FileKind, atomic_write, check_output
    from mbsp.support.parallel import thread_count

    _check(context, options)
    if options["save"]:
        check_output(options["save"], MODEL)
    threads, output = thread_count(options["threads"]), options["output"]
    # Its first line ends in the heading `confidence`, or in one such figure.
    kind = FileKind("a table of predictions", rb'.*(?:prediction.confidence|[01][.,]\d{4}"?)\r?\n|.{4000}')
    if output and output != "-":
        check_output(output, kind)
    reading = options["encoding"], options["header"], options["separator"], options["decimal"]
    sheet = Spreadsheet.read(options["data"], *reading)
    if options["model"]:
        model = Model.load(options["model"])
    else:
        chosen = options["target"], options["ignore"], options["symbolic"]
        examples = Examples.of(sheet, *chosen, _warn, with_numbers=options["algorithm"] != "igtree")
        settings = examples.settings(
            options["metric"], Settings(**{name: options[name] for name in LEARNER_OPTIONS})
        )
        model = Model.train(examples, settings)
    if options["save"]:
        model.save(options["save"])

    results, predictions = report.describe(model), None
    if options["model"] or options["test"]:
        sheet = Spreadsheet.read(options["test"], *reading) if options["test"] else sheet
        predictions = model.predict(model.columns_in(sheet), threads)
        target = sheet.find(model.target)
        if target is not None and any(sheet.columns[target]):
            results |= report.score(classes_in(sheet, target), predictions.classes)
        else:
            output = output or "-"
    elif options["folds"] or output or not options["save"]:
        if len(sheet) < (options["folds"] or 2):
            raise click.UsageError(f"{sheet.source} has too few rows ({len(sheet)}) for that many folds.")
        results["folds"] = options["folds"] or min(10, len(sheet))
        predictions = cross_validate(examples, settings, results["folds"], options["seed"], threads)
        results |= report.score(examples.classes, predictions.classes)

    if output and predictions:
        confidences = (f"{share:.4f}".replace(".", sheet.decimal_mark) for share in predictions.confidences)
        rows = zip(*sheet.columns, predictions.classes, confidences, strict=True)
        header = [[*sheet.names, "prediction", "confidence"]] if options["header"] else []
        with nullcontext(sys.stdout.buffer) if output == "-" else atomic_write(output, kind) as file:
            file.write(csv_bytes([*header, *rows], sheet.separator))
    text = json.dumps(results, ensure_ascii=False) if options["as_json"] else "\n".join(report.lines(results))
    click.echo(text, err=output == "-")


def _warn(message: str) -> None:
    click.echo(f"mbsp: warning: {message}", err=True)


def _check(context: click.Context, options: dict[str, Any]) -> None:
    given = [
        name
        for name in (*TRAINING_OPTIONS, "test")
        if context.get_parameter_source(name) != ParameterSource.DEFAULT
    ]
    if options["model"] and given:
        raise click.UsageError(
            f"--model is already trained, and takes no {given[0].replace('_', '-')} option."
        )
    if options["test"] and options["folds"]:
        raise click.UsageError("Choose either --test or --folds.")
    if options["separator"] in ("tab", r"\t"):
        options["separator"] = "\t"
    if options["separator"] is not None and (
        len(options["separator"]) != 1 or options["separator"] in '"\r\n'
    ):
        raise click.UsageError("--separator takes one character, or 'tab'.")
    read = {
        Path(options[name]).resolve()
        for name in ("data", "test", "model")
        if options[name] not in (None, "-")
    }
    for name in ("output", "save"):
        if options[name] and Path(options[name]).resolve() in read:
            raise click.UsageError(f"--{name} would overwrite the input {options[name]}.")
