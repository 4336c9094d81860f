"""`mbsp ontology`: terms, noun clusters and is-a links."""

from contextlib import closing
from pathlib import Path

import click

from mbsp.apps.ontology import FORMATS, build_ontology, gather_evidence, render
from mbsp.apps.ontology.extraction import MAX_NOUNS, NOUNS, TERMS
from mbsp.apps.ontology.output import check_format
from mbsp.cli._files import check_files, input_size
from mbsp.cli._progress import Progress
from mbsp.cli._texts import output_option, text_options, write_result
from mbsp.io.files import read_blocks
from mbsp.pipeline import load
from mbsp.tokenizer import tokenize_stream

FORMAT_OF_SUFFIX = {".rdf": "skos", ".xml": "skos", ".gv": "dot"} | {f".{name}": name for name in FORMATS}
POSITIVE = click.IntRange(min=1)


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option(
    "-f",
    "--format",
    "format_name",
    type=click.Choice(FORMATS),
    help="[default: by the name after -o, or text]",
)
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.option("--terms", metavar="N", type=POSITIVE, default=TERMS, show_default=True, help="Terms to list.")
@click.option(
    "--nouns", metavar="N", type=click.IntRange(1, MAX_NOUNS), default=NOUNS, show_default=True,
    help="Nouns to cluster.",
)  # fmt: skip
@click.option("--clusters", metavar="N", type=POSITIVE, help="[default: one for six nouns]")
@click.option("--min-count", metavar="N", type=POSITIVE, help="[default: 1 to 5, by the corpus's size]")
@click.option("--verbs-only", is_flag=True, help="Cluster by verbs alone, without modifiers and lists.")
@click.option("--threads", metavar="N", type=click.IntRange(1, 1024), help="[default: all cores]")
@text_options
@output_option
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
    model: str | None,
    tokenized: bool,
    encoding: str,
    output: str,
) -> None:
    """Find the terms, noun clusters and is-a links of text files.

    No FILE, or -, is standard input. A .gz file is read as its contents.
    """
    if as_json and format_name not in (None, "json"):
        raise click.UsageError(f"--json and --format {format_name} ask for different things.")
    suffix = Path(output.lower().removesuffix(".gz")).suffix
    format_name = "json" if as_json else format_name or FORMAT_OF_SUFFIX.get(suffix, "text")
    check_format(format_name)
    files = files or ("-",)
    check_files([*files, model] if model else files, output)
    with closing(Progress(input_size(files), "B")) as progress:
        streams = (read_blocks(name, encoding, progress.advance) for name in files)
        batches = (batch for blocks in streams for _, batch in tokenize_stream(blocks, tokenized=tokenized))
        evidence = gather_evidence(batches, load(model), threads=threads)
    ontology = build_ontology(
        evidence, terms=terms, nouns=nouns, clusters=clusters, min_count=min_count, verbs_only=verbs_only
    )
    write_result(output, render(ontology, format_name))
