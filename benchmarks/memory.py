"""The memory of `mbsp parse` on an endless text with ever-new words. See docs/limits.md."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import click
import psutil
from common import MBSP, data_option, print_table
from texts import prose

LONG_WORD = re.compile(r"\b([a-z]{4})[a-z]{4}")


def sizes(text: str, total: int) -> Iterator[list[str]]:
    """In each copy of the text, the long words are respelled with the copy's number."""
    length, template = len(text.split()), LONG_WORD.sub("\\1\0", text).encode()
    with subprocess.Popen(
        [*MBSP, "parse", "-f", "jsonl"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
    ) as job:
        assert job.stdin
        process = psutil.Process(job.pid)
        marks, peak = [total // 100, total // 10, total // 2, total], 0
        for copy in range(1, total // length + 2):
            job.stdin.write(template.replace(b"\0", bytes(49 + digit for digit in f"{copy:04}".encode())))
            peak = max(peak, process.memory_info().rss)
            while marks and copy * length >= marks[0]:
                yield [f"{marks.pop(0):,}", f"{peak / 1e6:.0f}", f"{sum(process.cpu_times()[:2]):.0f}"]


@click.command()
@data_option
@click.option("--words", default=100_000_000)
def main(data: Path, words: int) -> None:
    print_table(
        ["Words", "Most memory so far, MB", "CPU seconds"], sizes("\n\n".join(prose(data)) + "\n\n", words)
    )


if __name__ == "__main__":
    main()
