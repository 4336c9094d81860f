"""What `mbsp extract` and `mbsp rank` share."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing

import click

from mbsp.cli._files import check_files, open_output, stream_identity
from mbsp.cli._job import warn
from mbsp.cli._progress import Progress
from mbsp.errors import ModelError
from mbsp.extract.documents import Labelled, read_texts
from mbsp.extract.running import extractor_of
from mbsp.io.documents import Reading
from mbsp.io.files import FileKind, check_output, write_all
from mbsp.io.inputs import expand, identity
from mbsp.pipeline import Pipeline, load

files_argument = click.argument("files", metavar="[FILE]...", nargs=-1, callback=lambda _, __, v: v or ("-",))
model_option = click.option(
    "--model", metavar="PATH", required=True, help="A model from `mbsp extract train`."
)
threads_option = click.option(
    "--threads", metavar="N", type=click.IntRange(1, 1024), help="[default: all cores]"
)


def checked_inputs(
    files: Sequence[str], others: Iterable[str | None], output: str, kind: FileKind
) -> list[str]:
    """The files of documents, with folders opened, once it is sure that the output can harm no file."""
    paths = expand(files, stream_identity(sys.stdout) if output == "-" else identity(output), warn)
    check_files([*paths, *filter(None, others)], output)
    if output != "-":
        check_output(output, kind)
    return paths


def load_extractor(model: str) -> Pipeline:
    """Load a model, and refuse one that `mbsp extract train` did not make."""
    pipeline = load(model)
    try:
        extractor_of(pipeline)
    except ModelError as error:
        raise ModelError(f"{model}: {error}") from None
    return pipeline


def texts_in(files: Sequence[str], reading: Reading, *, progress_wanted: bool = True) -> Iterator[Labelled]:
    """The documents without any labels, counted on the terminal as they are read."""
    with closing(Progress(None, " documents", wanted=progress_wanted)) as progress:
        for id, document in read_texts(files, reading):
            progress.advance(1)
            yield Labelled(id, document.text)


def write_parts(output: str, parts: Iterable[bytes], kind: FileKind) -> None:
    """Write each part as it comes, in place of nothing but a file of this kind."""
    with ExitStack() as stack:
        sink = open_output(stack, output, kind)
        for part in parts:
            write_all(sink, part)
