"""The `mbsp` command. Subcommand NAME is the attribute `command` of the module `mbsp.cli.NAME`."""

import importlib
import os
import pkgutil
import sys
from typing import Any, NoReturn

import click

from mbsp.errors import MbspError

# As a shell reports a program that SIGINT or SIGPIPE has ended.
INTERRUPTED, PIPE_CLOSED = 130, 141


class _Commands(click.Group):
    """Imports a subcommand only when it is run, and turns expected failures into one message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command = getattr(importlib.import_module(f"{__name__}.{cmd_name}"), "command", None)
        if command and ctx.resilient_parsing:
            _complete_file_names(command)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # No command gains from BLAS threads, and starting them slows NumPy's import.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        sys.setswitchinterval(0.0002)  # A thread that leaves a kernel gets the GIL back sooner.
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            _drop_unwritten_output()
            sys.exit(PIPE_CLOSED)
        except KeyboardInterrupt:
            _fail("interrupted.", INTERRUPTED)
        except MbspError as error:
            _fail(str(error))
        except MemoryError:
            _fail("out of memory. Try less input or fewer threads.")
        except OSError as error:
            place = "" if error.filename is None else f"{error.filename}: "
            _fail(f"{place}{error.strerror or error}.")
        return result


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
    click.echo(f"mbsp: {message}", err=True)
    sys.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mbsp", prog_name="mbsp")
def main() -> None:
    """A memory-based shallow parser and learner for text mining."""
