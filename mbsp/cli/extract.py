"""`mbsp extract`: train, run and score an extractor for your own fields."""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from mbsp.cli._corpus import check_output as check_model_output
from mbsp.cli._extraction import (
    checked_inputs,
    files_argument,
    load_extractor,
    model_option,
    texts_in,
    threads_option,
    write_parts,
)
from mbsp.cli._texts import output_option, reading_options
from mbsp.errors import InputError
from mbsp.extract.documents import Labelled, read_labelled
from mbsp.extract.options import CHOICES, Options
from mbsp.extract.output import FORMATS, SpanFormat
from mbsp.extract.running import extract_many, focused, labels_of
from mbsp.extract.scoring import evaluation, report
from mbsp.io.documents import Reading
from mbsp.io.files import MODEL
from mbsp.pipeline import load

format_option = click.option(
    "-f", "--format", "format_name", type=click.Choice(list(FORMATS), case_sensitive=False),
    help="The output format.  [default: by the ending of -o, or else jsonl]",
)  # fmt: skip


def records_options(*, required: bool) -> Callable[[Any], Any]:
    records = click.option(
        "--records", metavar="TABLE", required=required, help="A CSV or JSON table of each document's values."
    )
    id_column = click.option(
        "--id-column", metavar="NAME", help="The column of TABLE that names the document."
    )
    phrases = click.option(
        "--phrases",
        is_flag=True,
        help="Label the whole phrase around each value, in paragraphs that share words with two fields.",
    )
    return lambda function: records(id_column(phrases(function)))


def _choice(name: str, help: str) -> Callable[[Any], Any]:
    choices = click.Choice(CHOICES[name], case_sensitive=False)
    return click.option(f"--{name}", type=choices, default=getattr(Options, name), help=help)


@click.group()
def command() -> None:
    """Find your own fields in documents."""


@command.command()
@files_argument
@click.option("-o", "--output", metavar="MODEL", required=True, help="The model file to write.")
@_choice("method", "How words are scored.  [default: mbl for spans, svm for classes]")
@click.option("--grammar", metavar="GRAMMAR", help="The labels that a document must have, such as I-R-I.")
@records_options(required=False)
@click.option("--base", metavar="PATH", help="The cascade to build on, instead of the English model.")
@click.option("--without", metavar="STAGE", multiple=True, help="Do without a stage of the cascade.")
@click.option(
    "--transition-weight",
    type=float,
    help="How much the order of labels counts against the words.  [default: by cross-validation; 1 for svm]",
)
@_choice(
    "features",
    "For u-mlp and u-hmm: u is the stem's U-measure, paper adds word classes, and rich adds the U-measures "
    "of shape, suffix, entity and the line's first word.  [default: rich for spans, paper for classes]",
)
@_choice("measure", "For u-mlp and u-hmm: how a term is scored.")
@_choice("contexts", "For u-mlp and u-hmm: what terms are counted in.")
@click.option("--window", type=int, default=Options.window, help="For u-mlp: 0 to 10 tokens on each side.")
@_choice(
    "estimate", "For w-hmm: how counts are smoothed. as-printed normalises over labels, as the paper does."
)
@reading_options
def train(
    files: tuple[str, ...], output: str, records: str | None, id_column: str | None, phrases: bool,
    base: str | None, without: tuple[str, ...], reading: Reading, **options: Any,
) -> None:  # fmt: skip
    """Learn from documents with spans, with a table of records, or with a class each.

    A FILE has one document a line: {"id", "text", "spans": [{"label", "start", "end"}]}, or with
    "label" in the place of "spans".
    """
    from mbsp.extract import training

    if (id_column or phrases) and not records:
        raise click.UsageError("--id-column and --phrases go with --records.")
    paths = checked_inputs(files, [records, base], output, MODEL)
    check_model_output(Path(output), [])
    cascade = load(base).without(*(name.strip() for names in without for name in names.split(",")))
    documents = (
        _from_records(paths, reading, records, id_column, phrases)
        if records
        else read_labelled(paths, **asdict(reading))
    )
    try:
        pipeline = training.train(documents, base=cascade, tokenized=reading.tokenized, **options)
    except InputError as error:
        raise InputError(f"{', '.join(files)}: {error}") from None
    pipeline.save(output)
    card = pipeline.card["extractor"]
    counts = ", ".join(f"{count:,} {label}" for label, count in card["labels"].items())
    method = card["options"]["method"]
    click.echo(f"{output}: {method} from {card['documents']:,} documents ({counts})", err=True)


@command.command()
@files_argument
@model_option
@format_option
@click.option("--class", "label", metavar="NAME", help="Highlight this class, not each document's best.")
@threads_option
@reading_options
@output_option
def run(
    files: tuple[str, ...], model: str, format_name: str | None, label: str | None, threads: int | None,
    reading: Reading, output: str,
) -> None:  # fmt: skip
    """Find the spans of documents.

    A FILE is anything that `mbsp parse` reads, such as JSON Lines with "id" and "text", or a folder.
    """
    write, kind = _format(format_name, output)
    paths, pipeline = checked_inputs(files, [model], output, kind), load_extractor(model)
    texts = texts_in(paths, reading, progress_wanted=output != "-" or not sys.stdout.isatty())
    found = extract_many(
        pipeline if label is None else focused(pipeline, label),
        texts,
        tokenized=reading.tokenized,
        threads=threads,
    )
    if label is not None:
        found = (
            doc._replace(spans=[span for span in doc.spans or () if span.label == label]) for doc in found
        )
    write_parts(output, write(found, labels_of(pipeline)), kind)


@command.command()
@files_argument
@records_options(required=True)
@format_option
@reading_options
@output_option
def label(
    files: tuple[str, ...], records: str, id_column: str | None, phrases: bool, format_name: str | None,
    reading: Reading, output: str,
) -> None:  # fmt: skip
    """Turn a table of records into spans, to check or correct before training."""
    write, kind = _format(format_name, output)
    paths = checked_inputs(files, [records], output, kind)
    documents = _from_records(paths, reading, records, id_column, phrases)
    labels = sorted({span.label for document in documents for span in document.spans or ()})
    write_parts(output, write(documents, labels), kind)


@command.command()
@files_argument
@model_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@threads_option
@reading_options
def evaluate(
    files: tuple[str, ...], model: str, as_json: bool, threads: int | None, reading: Reading
) -> None:
    """Score a model against labelled documents: its exact spans, or its classes."""
    pipeline, documents = load_extractor(model), read_labelled(files, **asdict(reading))
    try:
        scores = evaluation(pipeline, documents, tokenized=reading.tokenized, threads=threads)
    except InputError as error:
        raise InputError(f"{', '.join(files)}: {error}") from None
    click.echo(json.dumps(scores) if as_json else "\n".join(report(scores)))


def _format(name: str | None, output: str) -> SpanFormat:
    ending = output.lower().removesuffix(".gz").rpartition(".")[2]
    return FORMATS[name or (ending if ending in FORMATS else "jsonl")]


def _from_records(
    paths: Sequence[str], reading: Reading, table: str, id_column: str | None, phrases: bool
) -> list[Labelled]:
    from mbsp.extract.records import label_from_records, read_records

    records, documents = read_records(table, reading.encoding, id_column), list(texts_in(paths, reading))
    try:
        labelled = label_from_records(documents, records, phrases=phrases)
    except InputError as error:
        raise InputError(f"{table}: {error}") from None
    if left_out := len(documents) - len(labelled):
        click.echo(
            f"mbsp: left out {left_out:,} of {len(documents):,} documents, which have no record.", err=True
        )
    found = {span.label for document in labelled for span in document.spans or ()}
    if absent := sorted({field for rows in records.values() for row in rows for field in row} - found):
        click.echo(f"mbsp: no value of {', '.join(absent)} occurs in its document.", err=True)
    return labelled
