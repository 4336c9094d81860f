"""What `mbsp extract` and `mbsp rank` share."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing

import click

from mbsp.cli._files import check_files, open_output
from mbsp.cli._progress import Progress
from mbsp.errors import ModelError
from mbsp.extract.documents import Labelled, read_texts
from mbsp.extract.running import extractor_of
from mbsp.io.files import write_all
from mbsp.pipeline import Pipeline, load

files_argument = click.argument("files", metavar="[FILE]...", nargs=-1, callback=lambda _, __, v: v or ("-",))
model_option = click.option(
    "--model", metavar="PATH", required=True, help="A model from `mbsp extract train`."
)
encoding_option = click.option(
    "--encoding", metavar="NAME", default="utf-8", show_default=True, help="The input's encoding."
)
threads_option = click.option(
    "--threads", metavar="N", type=click.IntRange(1, 1024), help="[default: all cores]"
)


def load_extractor(model: str, files: Sequence[str], output: str) -> Pipeline:
    check_files([*files, model], output)
    pipeline = load(model)
    try:
        extractor_of(pipeline)
    except ModelError as error:
        raise ModelError(f"{model}: {error}") from None
    return pipeline


def texts_in(files: Sequence[str], encoding: str, *, progress_wanted: bool = True) -> Iterator[Labelled]:
    with closing(Progress(None, " documents", wanted=progress_wanted)) as progress:
        for path in files:
            for document in read_texts(path, encoding):
                progress.advance(1)
                yield Labelled(document.id, document.text)


def write_parts(output: str, parts: Iterable[bytes]) -> None:
    with ExitStack() as stack:
        sink = open_output(stack, output)
        for part in parts:
            write_all(sink, part)
