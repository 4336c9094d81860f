"""The commands that stream through any amount of text: their options, and how they run."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, TypeVar

import click
import xxhash

from mbsp.cli._files import check_files, input_size, protect_inputs, stream_identity
from mbsp.cli._progress import Progress
from mbsp.cli._texts import reading_options
from mbsp.errors import InputError
from mbsp.io.documents import Reading
from mbsp.io.escaping import printable
from mbsp.io.files import atomic_write, is_gzip
from mbsp.io.inputs import expand, identity
from mbsp.jobs.pieces import Cutter, Parcel, Piece, Source
from mbsp.jobs.stream import StreamOutput
from mbsp.jobs.work import Applying, Task, Work, Writing
from mbsp.support.extras import require
from mbsp.support.parallel import deliver_in_order, ordered_map, thread_count
from mbsp.tokenizer import Splitter

Found = TypeVar("Found")
LONG_INPUT = 2_000_000  # bytes


@dataclass
class Job:
    """The inputs of a command, where its output goes, and what does the work."""

    arguments: Sequence[str]
    reading: Reading
    output: str = "-"
    compressed: bool = False
    threads: int | None = None
    scheduler: str | None = None
    _failures: list[InputError] = field(default_factory=list)

    @property
    def is_long(self) -> bool:
        """Whether the inputs are known to be large enough for speed to matter more than start-up."""
        return (input_size(self.paths) or 0) > LONG_INPUT

    def write(self, task: Task, model_files: Sequence[str] = ()) -> None:
        """Write what the task makes of every piece. A change in `model_files` starts a folder afresh."""
        protect_inputs([*self.paths, *model_files], self.output)
        writing = Writing(task, self.compressed or (is_gzip(self.output) and not self._apart), self._apart)
        with ExitStack() as stack:
            target: Any
            if self._apart:
                from mbsp.jobs.folder import FolderOutput, output_names

                folder, suffix = Path(self.output), f".{task.format}" + ".gz" * self.compressed
                names = output_names(self.arguments, self.paths, folder, suffix)
                target = FolderOutput(stack, folder, writing, self._report)
                sources = target.unfinished(names, repr((_fingerprint(model_files), self.reading, writing)))
            else:
                sink = sys.stdout.buffer
                if self.output != "-":
                    sink = stack.enter_context(atomic_write(self.output, task.kind()))
                target, sources = StreamOutput(sink, writing, self._report), list(map(Source, self.paths))
            shown = self.output != "-" or not sys.stdout.isatty()
            parcels = self._parcels(
                stack, sources, task.pipeline.context, task.pipeline.splitter, with_progress=shown
            )
            if self.scheduler:
                for result in self._on_cluster(stack, Work(writing), parcels):
                    target.deliver(result)
            else:
                deliver_in_order(Work(writing), parcels, target.deliver, thread_count(self.threads))
            target.finish()
        self.check()

    def map(
        self, function: Callable[[Piece], Found], context: int = 0, splitter: Splitter | None = None
    ) -> Iterator[Found]:
        """Yield what a function makes of each piece, in order.

        `context` and `splitter` are the pipeline's. Call `check` once the result is written.
        """
        protect_inputs(self.paths, self.output)
        with ExitStack() as stack:
            parcels = self._parcels(
                stack, list(map(Source, self.paths)), context, splitter, with_progress=True
            )
            if self.scheduler:
                results = self._on_cluster(stack, Applying(function), parcels)
            else:
                results = ordered_map(Applying(function), parcels, thread_count(self.threads))
            for shares, found in results:
                for share in shares:
                    if share.error:
                        self._report(share.error)
                yield from found

    def check(self) -> None:
        """Fail if any input could not be read."""
        if self._failures:
            raise InputError(
                f"{len(self._failures):,} of {len(self.paths):,} inputs failed. The others are done."
            )

    @cached_property
    def paths(self) -> list[str]:
        """The input files."""
        if not self._apart:
            check_files([name for name in self.arguments if name not in self._folders], "-")
        # The shell may have sent standard output to a file within an input folder.
        output = identity(self.output) if self._apart else stream_identity(sys.stdout)
        return expand(self.arguments, output, warn)

    @property
    def has_several_files(self) -> bool:
        """Whether the inputs are a folder or more than one file."""
        return bool(self._folders) or len(self.arguments) > 1

    @property
    def names_files(self) -> bool:
        """Whether passages say which file they are from, since one output holds several."""
        return self.has_several_files and not self._apart

    @cached_property
    def _folders(self) -> set[str]:
        return {name for name in self.arguments if name != "-" and Path(name).is_dir()}

    @cached_property
    def _apart(self) -> bool:
        """Whether the output is a folder."""
        path = Path(self.output)
        if self.output == "-" or path.exists():
            return self.output != "-" and path.is_dir()
        return self.output.endswith(("/", os.sep)) or (bool(self._folders) and not path.suffix)

    def _parcels(
        self,
        stack: ExitStack,
        sources: list[Source],
        context: int,
        splitter: Splitter | None,
        *,
        with_progress: bool,
    ) -> Iterator[Parcel]:
        size = input_size([source.path for source in sources])
        progress = stack.enter_context(closing(Progress(size, "B", wanted=with_progress)))
        cutter = Cutter(
            self.reading,
            progress.advance,
            splitter=splitter,
            context=context,
            named=self.names_files,
            apart=self._apart,
        )
        return cutter.parcels(sources)

    def _on_cluster(
        self, stack: ExitStack, work: Callable[[Parcel], Found], parcels: Iterable[Parcel]
    ) -> Iterator[Found]:
        from mbsp.jobs import cluster

        return stack.enter_context(closing(cluster.results(str(self.scheduler), work, parcels, warn)))

    def _report(self, error: InputError) -> None:
        if not self.has_several_files or (self.output != "-" and not self._apart):
            raise error
        self._failures.append(error)
        warn(str(error))


_OPTIONS = (
    click.argument("arguments", metavar="[FILE|FOLDER]...", nargs=-1),
    click.option(
        "-o", "--output", metavar="FILE|FOLDER/", default="-",
        help="A file, written once all has gone well; or a folder, which gets an output for each input.",
    ),
    click.option("--gzip", "compressed", is_flag=True, help="Compress the output, as a .gz name does."),
    click.option("--threads", metavar="N", type=click.IntRange(1, 1024), help="[default: all cores]"),
    click.option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster with this scheduler."),
)  # fmt: skip


def job_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the inputs and the options for reading, writing and threads, and pass them as one `job: Job`."""

    @wraps(command)
    def with_job(arguments: tuple[str, ...], **options: Any) -> None:
        chosen = {
            key: options.pop(key) for key in ("reading", "output", "compressed", "threads", "scheduler")
        }
        if chosen["scheduler"]:
            require("distributed", "dask")
        command(job=Job(arguments or ("-",), **chosen), **options)

    decorated = reading_options(with_job)
    for option in reversed(_OPTIONS):
        option(decorated)
    return decorated


def _fingerprint(model_files: Sequence[str]) -> Sequence[object]:
    from importlib.metadata import version

    return version("mbsp"), [xxhash.xxh3_64_hexdigest(Path(name).read_bytes()) for name in model_files]


def warn(message: str) -> None:
    """Tell the user something, and go on."""
    click.echo(f"mbsp: {printable(message)}", err=True)
