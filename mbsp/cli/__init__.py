"""The `mbsp` command. Subcommand NAME is the attribute `command` of the module `mbsp.cli.NAME`."""

import errno
import gc
import importlib
import io
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import click

from mbsp.errors import MbspError
from mbsp.io.escaping import printable
from mbsp.io.files import NO_ROOM

# As a shell reports a program that SIGINT or SIGPIPE has ended.
INTERRUPTED, PIPE_CLOSED = 130, 141
_NO_MEMORY = re.compile(
    "failed to map segment|cannot map zero-fill|annot allocate|start new thread|bad_alloc"
)


class _Commands(click.Group):
    """Imports a subcommand only when it is run, and turns expected failures into one message."""

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """Run as the whole process, which need not look for garbage while it starts or as it ends."""
        gc.set_threshold(100_000)
        try:
            return super().__call__(*arguments, **options)
        finally:
            gc.freeze()

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.stem for module in Path(__file__).parent.glob("*.py"))
        return sorted(name for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command = getattr(importlib.import_module(f"{__name__}.{cmd_name}"), "command", None)
        if command:
            command.name = cmd_name
            if ctx.resilient_parsing:
                _complete_file_names(command)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # No command gains from BLAS threads, and starting them slows NumPy's import.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        sys.setswitchinterval(0.0002)  # A thread that leaves a kernel gets the GIL back sooner.
        _use_utf8()
        try:
            with _unwinding_on_termination():
                result = super().invoke(ctx)
                sys.stdout.flush()
        except BrokenPipeError:
            _drop_unwritten_output()
            sys.exit(PIPE_CLOSED)
        except KeyboardInterrupt:
            _fail("interrupted.", INTERRUPTED)
        except MbspError as error:
            _fail(str(error))
        except Exception as error:
            if _is_lack_of_memory(error):
                _fail("out of memory. Try less input or fewer threads, or allow the process more.")
            if not isinstance(error, OSError):
                raise
            # Every file that a command writes adds its name to such an error.
            place = error.filename or ("standard output" if error.errno in NO_ROOM else None)
            _fail(f"{place}: " * bool(place) + f"{error.strerror or error}.")
        return result


def _use_utf8() -> None:
    """Output is UTF-8 whatever the locale, so that every word can be written."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


@contextmanager
def _unwinding_on_termination() -> Iterator[None]:
    """Let `kill` or a closed terminal end the command only after it has removed its temporary files."""
    process, received = os.getpid(), []

    def unwind(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        if os.getpid() != process:  # A forked worker has nothing of its own to remove.
            signal.raise_signal(number)
        received.append(number)
        raise SystemExit(128 + number)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [number for number in numbers if in_main_thread and signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, unwind)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        for number in received:
            signal.raise_signal(number)


def _is_lack_of_memory(error: BaseException | None) -> bool:
    """Without memory, a library cannot be mapped and a thread cannot start. Libraries wrap such errors."""
    while error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
            return True
        if isinstance(error, ImportError | RuntimeError | OSError | SystemError) and _NO_MEMORY.search(
            str(error)
        ):
            return True
        error = error.__cause__ or error.__context__
    return False


def _complete_file_names(command: click.Command) -> None:
    """Paths are plain strings here, and a shell would complete none. Let it try wherever a string goes."""
    for parameter in command.params:
        if parameter.type is click.STRING:
            parameter.type = click.Path(readable=False)
    for subcommand in getattr(command, "commands", {}).values():
        _complete_file_names(subcommand)


def _drop_unwritten_output() -> None:
    """Python flushes standard output as it exits, and would report the failure a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, status: int = 1) -> NoReturn:
    _drop_unwritten_output()
    click.echo(f"mbsp: {printable(message)}", err=True)
    sys.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mbsp", prog_name="mbsp")
def main() -> None:
    """A memory-based shallow parser and learner for text mining."""
