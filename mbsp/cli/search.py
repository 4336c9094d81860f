"""`mbsp search`: a grep for grammar."""

import gzip
import os
import sys
from pathlib import Path

import click

from mbsp.apps.search.counting import COUNT_KINDS, Counting, ranked, written
from mbsp.apps.search.listing import Listing
from mbsp.apps.search.pattern import Pattern
from mbsp.cli._files import protect_inputs
from mbsp.cli._job import Job, job_options
from mbsp.cli._model import ModelChoice, model_options
from mbsp.cli._texts import write_result
from mbsp.io.files import check_output, is_gzip, read_lines


class _WordFiles(dict[str, list[str]]):
    """On the command line, the name of a word list is that of its file."""

    def __missing__(self, path: str) -> list[str]:
        try:
            words = self[path] = list(read_lines(path))
        except FileNotFoundError:
            raise KeyError(path) from None
        return words


@click.command()
@click.argument("source", metavar="PATTERN")
@click.option(
    "-f", "--format", "format_name", type=click.Choice(["table", "jsonl", "csv"]), default="table",
    show_default=True, help="The output format.",
)  # fmt: skip
@click.option(
    "-c", "--count", is_flag=True, help="Rank the matches, or their groups, by how often they occur."
)
@job_options
@model_options
def command(source: str, job: Job, format_name: str, count: bool, model: ModelChoice) -> None:
    """Find a pattern of words, tags, chunks and entities in documents.

    \b
    buy          a word or its lemma      JJ NP ORG   a tag, chunk or entity
    "IBM"        a word as written        NP-SBJ      a chunk with a relation
    cell|mouse   either                   book/VB*    both
    acqui* *     wildcards                !DT         anything but
    JJ? JJ+      optional, repeated       [a b | c]   either phrase
    {who:ORG}    a group, with a name     @words.txt  any line of a file

    For example: mbsp search '{ORG} buy|acquire {ORG}' news.csv
    """
    pipeline, lists = model.load(for_much_text=job.is_long), _WordFiles()
    pattern = Pattern(source, pipeline, lists=lists)
    files = [*model.files(), *lists]
    if count:
        if job.output.endswith(("/", os.sep)) or Path(job.output).is_dir():
            raise click.UsageError("--count makes one list for all the inputs. Give -o a file, not a folder.")
        protect_inputs(files, job.output)
        check_output(job.output, COUNT_KINDS[format_name])
        counting = Counting(pattern, pipeline)
        data = written(ranked(job.map(counting, counting.pipeline.context)), pattern, format_name)
        if job.compressed and not is_gzip(job.output):  # Such a name is compressed as it is written.
            data = gzip.compress(data, mtime=0)
        write_result(job.output, data, COUNT_KINDS[format_name])
        job.check()
    else:
        colour = job.output == "-" and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        only_file = None if job.has_several_files else job.arguments[0]
        job.write(Listing(pattern.pipeline, format_name, pattern, only_file, colour), files)
