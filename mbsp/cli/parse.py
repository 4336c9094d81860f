"""`mbsp parse`: text in, analysis out."""

import click

from mbsp import formats
from mbsp.cli._job import Job, job_options
from mbsp.cli._model import ModelChoice, model_options
from mbsp.errors import SettingsError
from mbsp.formats import csv
from mbsp.jobs.work import Parsing, Tabulating, Task


@click.command()
@click.option(
    "-f", "--format", "format_name", type=click.Choice([*formats.FORMATS, "csv"]),
    help="The output format. [default: slash]",
)  # fmt: skip
@click.option("--table", type=click.Choice(list(csv.COLUMNS)), help="The rows of a CSV. [default: tokens]")
@job_options
@model_options
def command(job: Job, format_name: str | None, table: str | None, model: ModelChoice) -> None:
    """Tag, chunk and relate the words of documents.

    No FILE, or -, is standard input. A .gz file is read as its contents. With an output folder, the same
    command goes on where it was stopped.

    With --format csv, each row has its id, its sentence, its file if there are several, and these columns:

    \b
      tokens     text start end lemma tag chunk entity confidence
      chunks     text start end type head lemma confidence
      relations  type verb argument verb_start argument_start confidence
      entities   text start end type confidence term_id
      triples    subject verb object negated status passive agent time place
                 subject_start verb_start object_start
    """
    format_name = format_name or ("csv" if table else "slash")
    if table and format_name != "csv":
        raise SettingsError(
            f"--table chooses the rows of a CSV, so it cannot go with --format {format_name}."
        )
    task: Task
    if format_name == "csv":
        task = Tabulating(
            model.load(for_much_text=job.is_long), format_name, table or "tokens", job.names_files
        )
    else:
        task = Parsing(model.load(for_much_text=job.is_long), format_name)
    job.write(task, model.files())
