"""One output for all the inputs."""

from collections.abc import Callable
from typing import IO

from mbsp.errors import InputError
from mbsp.io.files import write_all
from mbsp.jobs.work import Data, Result, Writing


class StreamOutput:
    """Writes all results to one file or stream."""

    def __init__(self, sink: IO[bytes], writing: Writing, report: Callable[[InputError], None]) -> None:
        self._sink, self._writing, self._report = sink, writing, report
        self._started = False

    def deliver(self, result: Result) -> None:
        """Write the next result."""
        for share in result.shares:
            if share.error:
                self._report(share.error)
        for data in filter(None, result.data):
            self._write(data)

    def finish(self) -> None:
        """End the output. One without results still has its header."""
        self._write(self._writing.footer(is_empty=not self._started))

    def _write(self, data: Data) -> None:
        if not self._started:
            self._started = True
            write_all(self._sink, self._writing.header())
        write_all(self._sink, data)
        self._sink.flush()
