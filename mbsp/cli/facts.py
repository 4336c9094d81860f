"""`mbsp facts`: what documents state, deny, leave open and report."""

import gzip
from pathlib import Path

import click

from mbsp.apps.facts.choosing import Choice, Chooser
from mbsp.apps.facts.listing import FACTS, Listing
from mbsp.cli._files import protect_inputs
from mbsp.cli._job import Job, job_options
from mbsp.cli._model import ModelChoice, model_options
from mbsp.cli._texts import write_result
from mbsp.formats.facts import LAYOUTS
from mbsp.io.files import check_output, is_gzip

GRAPHS = ("graphml", "dot")
FORMAT_OF_SUFFIX = {f".{name}": name for name in (*LAYOUTS, *GRAPHS)} | {".gv": "dot", ".ndjson": "jsonl"}


@click.command()
@click.option(
    "-f", "--format", "format_name", type=click.Choice([*LAYOUTS, *GRAPHS]),
    help="The output format. [default: that of the output's suffix, or table]",
)  # fmt: skip
@click.option("--subject", metavar="TYPE|WORDS", help="Only facts with such a subject, as in 'ORG|bank'.")
@click.option("--predicate", metavar="WORDS", help="Only facts with such a predicate, as in 'buy|take over'.")
@click.option("--object", "object_", metavar="TYPE|WORDS", help="Only facts with such an object.")
@click.option(
    "--status", metavar="STATUS", help="Only facts that are asserted, negated, possible or reported."
)
@click.option("--min-confidence", type=click.FloatRange(0, 1), default=0.0, metavar="P", help="From 0 to 1.")
@click.option("-c", "--count", is_flag=True, help="Merge equal facts, and list their sentences.")
@job_options
@model_options
def command(
    job: Job,
    format_name: str | None,
    subject: str | None,
    predicate: str | None,
    object_: str | None,
    status: str | None,
    min_confidence: float,
    count: bool,
    model: ModelChoice,
) -> None:
    """List the facts of documents, and whether each is asserted, negated, possible or reported.

    For example: mbsp facts news/ --subject ORG --predicate "buy|acquire" --status asserted
    """
    choice = Choice(subject, predicate, object_, status, min_confidence)
    suffix = Path(job.output.lower().removesuffix(".gz")).suffix
    format_name = format_name or FORMAT_OF_SUFFIX.get(suffix, "table")
    chooser = Chooser(model.load(for_much_text=job.is_long).with_facts(), choice)
    if count or format_name in GRAPHS:
        protect_inputs(model.files(), job.output)
        _write_merged(job, chooser, format_name)
    else:
        job.write(Listing(chooser.pipeline, format_name, chooser, job.names_files), model.files())


def _write_merged(job: Job, chooser: Chooser, format_name: str) -> None:
    from mbsp.apps.facts import counting, graphs

    check_output(job.output, FACTS)
    articles = chooser.pipeline.profile.get("facts", {}).get("articles", ())
    counted = counting.merged(job.map(counting.Counting(chooser), chooser.pipeline.context), articles)
    if format_name in GRAPHS:
        data = (graphs.as_dot if format_name == "dot" else graphs.as_graphml)(
            graphs.Graph.of(counted, articles)
        )
    else:
        data = {"table": counting.as_table, "jsonl": counting.as_jsonl, "csv": counting.as_csv}[format_name](
            counted
        )
    if job.compressed and not is_gzip(job.output):  # Such a name is compressed as it is written.
        data = gzip.compress(data, mtime=0)
    write_result(job.output, data, FACTS)
    job.check()
