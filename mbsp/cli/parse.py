"""`mbsp parse`: text in, analysis out."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from importlib import resources
from pathlib import Path
from typing import Any

import click
import xxhash

from mbsp import formats
from mbsp.cli._files import check_files, input_size, protect_inputs
from mbsp.cli._model import ModelChoice, model_options
from mbsp.cli._progress import Progress
from mbsp.errors import InputError
from mbsp.io.files import atomic_write, is_gzip
from mbsp.io.lessons import lessons_path
from mbsp.jobs.folder import FolderOutput, output_names
from mbsp.jobs.inputs import Identity, Source, expand, identity
from mbsp.jobs.pieces import Cutter, Piece, Reading
from mbsp.jobs.stream import StreamOutput
from mbsp.jobs.work import Work, Writing
from mbsp.support.extras import require
from mbsp.support.parallel import deliver_in_order, thread_count


@click.command()
@click.argument("arguments", metavar="[FILE|FOLDER]...", nargs=-1)
@click.option(
    "-f", "--format", "format_name", type=click.Choice(list(formats.FORMATS)), default="slash",
    show_default=True, help="The output format.",
)  # fmt: skip
@click.option(
    "-o", "--output", metavar="FILE|FOLDER/", default="-",
    help="A file, written once all has gone well; or a folder, which gets an output for each input.",
)  # fmt: skip
@click.option("--gzip", "compressed", is_flag=True, help="Compress the output, as a .gz name does.")
@click.option("--tokenized", is_flag=True, help="One sentence a line, with spaces between tokens.")
@click.option("--encoding", metavar="NAME", default="utf-8", show_default=True, help="The input's encoding.")
@click.option(
    "--input-format", type=click.Choice(["text", "jsonl"]),
    help="[default: jsonl for .jsonl, .ndjson and .json files]",
)  # fmt: skip
@click.option(
    "--text-key", metavar="KEY", default="text", help="Where JSON Lines have their text. [default: text]"
)
@click.option("--id-key", metavar="KEY", help="Where JSON Lines have their id. [default: id]")
@model_options
@click.option("--threads", metavar="N", type=click.IntRange(1, 1024), help="[default: all cores]")
@click.option("--scheduler", metavar="ADDRESS", help="Parse on the Dask cluster with this scheduler.")
def command(
    arguments: tuple[str, ...],
    format_name: str,
    output: str,
    compressed: bool,
    model: ModelChoice,
    threads: int | None,
    scheduler: str | None,
    **reading_options: Any,
) -> None:
    """Tag, chunk and relate the words of text files.

    No FILE, or -, is standard input. A .gz file is read as its contents. With an output folder, the same
    command goes on where it was stopped.
    """
    arguments = arguments or ("-",)
    if scheduler:
        require("distributed", "dask")
    folders = {name for name in arguments if name != "-" and Path(name).is_dir()}
    apart = _is_folder(output, has_folders=bool(folders))
    paths = expand(arguments, identity(output) if apart else _standard_output())
    if not apart:
        check_files([name for name in arguments if name not in folders], output)
    several = bool(folders) or len(paths) > 1
    pipeline = model.load()
    protect_inputs([*paths, *_model_files(model)], output)
    reading = Reading(**reading_options, context=pipeline.context, named=several and not apart, apart=apart)
    writing = Writing(format_name, compressed or (is_gzip(output) and not apart), apart)
    failures = []

    def report(error: InputError) -> None:
        if not several or (output != "-" and not apart):
            raise error
        failures.append(error)
        _warn(str(error))

    with ExitStack() as stack:
        target: FolderOutput | StreamOutput
        if apart:
            names = output_names(arguments, paths, Path(output), f".{format_name}" + ".gz" * compressed)
            target = FolderOutput(stack, Path(output), writing, report)
            sources = target.unfinished(names, repr((_fingerprint(model), pipeline, reading, writing)))
        else:
            sink = sys.stdout.buffer if output == "-" else stack.enter_context(atomic_write(output))
            target, sources = StreamOutput(sink, writing, report), list(map(Source, paths))
        size, wanted = input_size([source.path for source in sources]), apart or not sink.isatty()
        progress = stack.enter_context(closing(Progress(size, "B", wanted=wanted)))
        _run(
            Work(pipeline, writing),
            Cutter(reading, progress.advance).pieces(sources),
            target,
            threads,
            scheduler,
        )
    if failures:
        raise InputError(f"{len(failures):,} of {len(paths):,} inputs failed. The others are done.")


def _run(
    work: Work,
    pieces: Iterable[Piece],
    target: FolderOutput | StreamOutput,
    threads: int | None,
    scheduler: str | None,
) -> None:
    if scheduler:
        from mbsp.jobs import cluster

        with closing(cluster.results(scheduler, work, pieces, _warn)) as results:
            for result in results:
                target.deliver(result)
    else:
        deliver_in_order(work, pieces, target.deliver, thread_count(threads))
    target.finish()


def _is_folder(output: str, *, has_folders: bool) -> bool:
    path = Path(output)
    if output == "-" or path.exists():
        return output != "-" and path.is_dir()
    return output.endswith(("/", os.sep)) or (has_folders and not path.suffix)


def _standard_output() -> Identity | None:
    """The shell may have sent it to a file within an input folder."""
    with suppress(OSError):
        return identity(sys.stdout.fileno())
    return None


def _model_files(model: ModelChoice) -> list[str]:
    """The files that decide what the model does, lessons included."""
    others = [text.partition("=")[2] for text in model.replace]
    names = [model.path or str(resources.files("mbsp.models") / "english.mbsp"), *others]
    if not model.no_lessons:
        names += [model.lessons or str(lessons_path(model.path)), *map(str, map(lessons_path, others))]
    return [name for name in names if Path(name).is_file()]


def _fingerprint(model: ModelChoice) -> Sequence[object]:
    from importlib.metadata import version

    contents = [xxhash.xxh3_64_hexdigest(Path(name).read_bytes()) for name in _model_files(model)]
    return version("mbsp"), contents, model.fast, [text.partition("=")[0] for text in model.replace]


def _warn(message: str) -> None:
    click.echo(f"mbsp: {message}", err=True)
