"""`mbsp parse`: text in, analysis out."""

import errno
import gzip
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO, cast

import click

from mbsp import formats
from mbsp.batch import Batch
from mbsp.cli._progress import Progress
from mbsp.errors import SettingsError
from mbsp.files import atomic_write, is_gzip, read_blocks
from mbsp.parallel import deliver_in_order, thread_count
from mbsp.pipeline import Pipeline, load
from mbsp.tokenizer import tokenize_stream

Piece = tuple[Batch, formats.Origin]


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option(
    "-f", "--format", "format_name", type=click.Choice(list(formats.FORMATS)), default="slash",
    show_default=True, help="The output format.",
)  # fmt: skip
@click.option("--model", metavar="PATH", help="A model file, instead of the English model.")
@click.option("--threads", metavar="N", type=click.IntRange(1, 1024), help="[default: all cores]")
@click.option("--tokenized", is_flag=True, help="One sentence a line, with spaces between tokens.")
@click.option("--encoding", metavar="NAME", default="utf-8", show_default=True, help="The input's encoding.")
@click.option("--with", "enabled", metavar="STAGE", multiple=True, help="Also run an optional stage.")
@click.option("--without", metavar="STAGE", multiple=True, help="Leave out a stage and those that need it.")
@click.option("--replace", metavar="STAGE=PATH", multiple=True, help="Take a stage from another model file.")
@click.option("-o", "--output", metavar="FILE", default="-", help="Write here, once all has gone well.")
def command(
    files: tuple[str, ...],
    format_name: str,
    model: str | None,
    threads: int | None,
    tokenized: bool,
    encoding: str,
    enabled: tuple[str, ...],
    without: tuple[str, ...],
    replace: tuple[str, ...],
    output: str,
) -> None:
    """Tag, chunk and relate the words of text files.

    No FILE, or -, is standard input. A .gz file is read as its contents.
    """
    files = files or ("-",)
    _check_files([*files, model] if model else files, output)
    pipeline = _configured(load(model), _names(enabled), _names(without), replace)
    with ExitStack() as stack:
        sink = _open_output(stack, output)
        progress = stack.enter_context(closing(Progress(_size(files), "B", wanted=not sink.isatty())))

        def render(piece: Piece) -> bytearray:
            batch, origin = piece
            return formats.render(pipeline.run(batch), format_name, origin)

        def write(data: bytearray) -> None:
            # Unbuffered output, as under `python -u`, may take only a part.
            rest = memoryview(data)
            while rest:
                rest = rest[sink.write(rest) :]
            sink.flush()

        deliver_in_order(render, _pieces(files, encoding, tokenized, progress), write, thread_count(threads))


def _check_files(files: Sequence[str], output: str) -> None:
    """Refuse at the start what would otherwise fail, or destroy an input, after long work."""
    for path in (Path(name) for name in files if name != "-"):
        path.stat()
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
        if output != "-" and Path(output).is_file() and path.samefile(output):
            raise SettingsError(f"{output}: the output would replace an input. Give -o another name.")


def _names(options: Sequence[str]) -> list[str]:
    return [name.strip() for option in options for name in option.split(",")]


def _configured(
    pipeline: Pipeline, enabled: Sequence[str], without: Sequence[str], replacements: Sequence[str]
) -> Pipeline:
    for replacement in replacements:
        name, _, path = replacement.partition("=")
        if not path:
            raise SettingsError(f"--replace takes STAGE=PATH, such as tagger=my.mbsp, not {replacement!r}.")
        pipeline = pipeline.replace(name, load(path)[name])
    pipeline = pipeline.enable(*enabled).without(*without)
    if lost := [name for name in enabled if name not in pipeline.names]:
        raise SettingsError(f"--with {lost[0]} needs a stage that --without leaves out.")
    return pipeline


def _open_output(stack: ExitStack, output: str) -> IO[bytes]:
    if output == "-":
        return sys.stdout.buffer
    file = stack.enter_context(atomic_write(output))
    if is_gzip(output):
        return cast(IO[bytes], stack.enter_context(gzip.GzipFile("", "wb", 1, file, mtime=0)))
    return file


def _size(files: Sequence[str]) -> int | None:
    """The length of the input in bytes, if it can be known."""
    if all(name != "-" and not is_gzip(name) and Path(name).is_file() for name in files):
        return sum(Path(name).stat().st_size for name in files)
    return None


def _pieces(files: Sequence[str], encoding: str, tokenized: bool, progress: Progress) -> Iterator[Piece]:
    sentences = 0
    for name in files:
        blocks = read_blocks(name, encoding, progress.advance)
        for offset, batch in tokenize_stream(blocks, tokenized=tokenized):
            yield batch, formats.Origin(offset, sentences, name if len(files) > 1 else None)
            sentences += len(batch.sentence_bounds) - 1
