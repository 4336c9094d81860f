"""`mbsp ontology`: terms, noun clusters and is-a links."""

import click

from mbsp.apps.ontology import FORMATS, build_ontology, render
from mbsp.apps.ontology.evidence import Examiner, summed
from mbsp.apps.ontology.extraction import MAX_NOUNS, NOUNS, TERMS
from mbsp.apps.ontology.output import FILE_KINDS, check_format
from mbsp.cli._files import protect_inputs
from mbsp.cli._job import Job
from mbsp.cli._model import ModelChoice, model_options
from mbsp.cli._texts import output_option, reading_options, write_result
from mbsp.errors import SettingsError
from mbsp.io.documents import Reading
from mbsp.io.files import check_output
from mbsp.io.kinds import suffix_of

FORMAT_OF_SUFFIX = {
    "": "text", ".txt": "text", ".rdf": "skos", ".xml": "skos", ".ttl": "turtle", ".gv": "dot",
    **{f".{name}": name for name in FORMATS},
}  # fmt: skip
POSITIVE = click.IntRange(min=1)


@click.command()
@click.argument("files", metavar="[FILE|FOLDER]...", nargs=-1)
@click.option(
    "-f",
    "--format",
    "format_name",
    type=click.Choice(FORMATS),
    help="The output format.  [default: by the name after -o, or text]",
)
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.option("--terms", metavar="N", type=POSITIVE, default=TERMS, show_default=True, help="Terms to list.")
@click.option(
    "--nouns", metavar="N", type=click.IntRange(1, MAX_NOUNS), default=NOUNS, show_default=True,
    help="Nouns to cluster.",
)  # fmt: skip
@click.option(
    "--clusters", metavar="N", type=POSITIVE, help="The most clusters.  [default: one for six nouns]"
)
@click.option(
    "--min-count",
    metavar="N",
    type=POSITIVE,
    help="How often a term must occur.  [default: 1 to 5, by the corpus's size]",
)
@click.option("--verbs-only", is_flag=True, help="Cluster by verbs alone, without modifiers and lists.")
@click.option("--threads", metavar="N", type=click.IntRange(1, 1024), help="[default: all cores]")
@output_option
@reading_options
@model_options
def command(
    files: tuple[str, ...],
    format_name: str | None,
    as_json: bool,
    terms: int,
    nouns: int,
    clusters: int | None,
    min_count: int | None,
    verbs_only: bool,
    threads: int | None,
    output: str,
    reading: Reading,
    model: ModelChoice,
) -> None:
    """Find the terms, noun clusters and is-a links of documents.

    No FILE, or -, is standard input.
    """
    if as_json and format_name not in (None, "json"):
        raise click.UsageError(f"--json and --format {format_name} ask for different things.")
    format_name = "json" if as_json else format_name or FORMAT_OF_SUFFIX.get(suffix_of(output))
    if format_name is None:
        known = ", ".join(filter(None, FORMAT_OF_SUFFIX))
        raise SettingsError(
            f"{output}: no format has this suffix. End the name in one of {known}, or give --format."
        )
    check_format(format_name)
    job = Job(files or ("-",), reading, output, threads=threads)
    protect_inputs([*job.paths, *model.files()], output)
    if output != "-":
        check_output(output, FILE_KINDS[format_name])
    examine = Examiner(model.load())
    evidence = summed(job.map(lambda piece: examine(piece.batch), splitter=examine.parser.splitter))
    ontology = build_ontology(
        evidence, terms=terms, nouns=nouns, clusters=clusters, min_count=min_count, verbs_only=verbs_only
    )
    write_result(output, render(ontology, format_name), FILE_KINDS[format_name])
    job.check()
