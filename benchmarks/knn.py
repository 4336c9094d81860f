"""Time `mbsp timbl` beside TiMBL, and check that they predict the same. See docs/learner-benchmarks.md."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import click
import numpy as np
from knn_data import Row, chunk_windows, numeric_table, resampled_windows, wide_table, write

MBSP = [sys.executable, "-c", "from mbsp.cli import main; main()", "timbl"]
# A child's peak memory starts at its parent's, so each program is started from a small process.
MEASURED = [
    *(sys.executable, "-S", "-c"),
    "import os, sys; pid = os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]);"
    "_, status, use = os.wait4(pid, 0);"
    "print('peak', use.ru_maxrss); sys.exit(bool(status))",
]
SYMBOLIC = ("-mO", "-mM -k5", "-a1")
# TiMBL's IB1 gets an even sample of about this many test lines, as the whole would take it up to hours.
SAMPLES = {"conll": 500, "wide": 100, "numeric": 10, "dimin": 6500}
TEST_LINES = 47_500  # a shorter test set is repeated, so that the timer has something to measure


@dataclass(frozen=True)
class Run:
    training: float  # seconds to read and learn
    rate: float  # test lines read, classified and written a second
    megabytes: float
    classes: list[bytes]


def run(program: list[str], train: Path, test: Path, flags: str, threads: int = 1) -> Run:
    output = train.with_name("output")
    command = [*MEASURED, *program, "-f", str(train), "-t", str(test), "-o", str(output), *flags.split()]
    clones = [f"--clones={threads}"] if program is MBSP else []
    printed = subprocess.run([*command, *clones], capture_output=True, text=True, check=True).stdout
    training = sum(
        float(seconds) + int(milli or 0) / 1e3 + int(micro or 0) / 1e6
        for seconds, milli, micro in re.findall(r"took ([\d.]+) seconds(?:, (\d+) \w+ and (\d+))?", printed)
    )
    rate, peak = re.findall(r"\(([\d.]+) p/s\)", printed)[0], printed.split()[-1]
    classes = [line.split()[-1] for line in output.read_bytes().splitlines()]
    return Run(training, float(rate), int(peak) / 1024, classes)


def best_of(repeats: int, program: list[str], train: Path, test: Path, flags: str, threads: int = 1) -> Run:
    runs = [run(program, train, test, flags, threads) for _ in range(repeats)]
    return Run(min(r.training for r in runs), max(r.rate for r in runs), runs[0].megabytes, runs[0].classes)


@dataclass(frozen=True)
class Benchmark:
    data: Path
    folder: Path
    repeats: int
    sample: int

    def conll(self) -> tuple[list[Row], list[Row]]:
        train, test = (
            list(chunk_windows(self.data / "conll2000" / f"{n}.txt.gz")) for n in ("train", "test")
        )
        return train, test

    def dimin(self) -> tuple[list[Row], list[Row]]:
        texts = ((self.data / "dimin" / f"dimin.{name}").read_text() for name in ("train", "test"))
        train, test = ([line.split(",") for line in text.split()] for text in texts)
        return train, list(islice(cycle(test), TEST_LINES))

    def wide(self) -> tuple[list[Row], list[Row]]:
        rows = wide_table(30_000)
        return rows[:20_000], rows[20_000:]

    def numeric(self) -> tuple[list[Row], list[Row]]:
        rows = numeric_table(70_000)
        return rows[:50_000], rows[50_000:]

    def files(self, train: list[Row], test: list[Row]) -> tuple[Path, Path]:
        return write(self.folder / "train", train), write(self.folder / "test", test)

    def beside_timbl(self, name: str) -> Iterator[str]:
        train_rows, test_rows = getattr(self, name)()
        train, test = self.files(train_rows, test_rows)
        yield "| Data | Flags | TiMBL lines/s | mbsp lines/s | Times | Training s | Times | MB | Differing |"
        for flags in ("-mN", "-mN -k5") if name == "numeric" else SYMBOLIC:
            step = 1 if flags == "-a1" else len(test_rows) // (self.sample * SAMPLES[name]) | 1
            sample = write(self.folder / "sample", test_rows[::step])
            theirs = best_of(self.repeats, ["timbl"], train, sample, flags)
            ours = best_of(self.repeats, MBSP, train, test, flags)
            differing = sum(a != b for a, b in zip(theirs.classes, ours.classes[::step], strict=True))
            yield (
                f"| {name} | `{flags}` | {theirs.rate:,.0f} | {ours.rate:,.0f} "
                f"| {ours.rate / theirs.rate:.1f} "
                f"| {theirs.training:.3f} / {ours.training:.3f} | {theirs.training / ours.training:.1f} "
                f"| {theirs.megabytes:.0f} / {ours.megabytes:.0f} | {differing} of {len(theirs.classes):,} |"
            )

    def threads(self) -> Iterator[str]:
        train, test = self.files(*self.conll())
        yield "| Flags | One thread | Two threads | Times |"
        for flags in SYMBOLIC:
            one, two = (best_of(self.repeats, MBSP, train, test, flags, threads) for threads in (1, 2))
            if one.classes != two.classes:
                raise click.ClickException("the output depends on the number of threads")
            yield f"| `{flags}` | {one.rate:,.0f} | {two.rate:,.0f} | {two.rate / one.rate:.2f} |"

    def growth(self) -> Iterator[str]:
        rows, test_rows = self.conll()
        test = write(self.folder / "test", test_rows[::5])
        yield "| Instances | Flags | Training s | Lines/s | MB |"
        for n in (20_000, 200_000, 2_000_000):
            train = write(self.folder / "train", resampled_windows(rows, n))
            for flags in SYMBOLIC:
                ours = best_of(self.repeats, MBSP, train, test, flags)
                yield f"| {n:,} | `{flags}` | {ours.training:.2f} | {ours.rate:,.0f} | {ours.megabytes:.0f} |"

    def sklearn(self) -> Iterator[str]:
        from sklearn.neighbors import KNeighborsClassifier
        from threadpoolctl import threadpool_limits

        from mbsp.estimators import MemoryBasedClassifier

        train, test = map(np.array, self.numeric())
        known, queries = train[:, :-1].astype(float), test[:5000, :-1].astype(float)
        yield "| Metric | Classifier | Fit s | Rows/s | Accuracy | Same as mbsp |"
        for metric, power in (("numeric", 1), ("euclidean", 2)):
            ours = MemoryBasedClassifier(metric=metric).fit(known, train[:, -1])
            scale, expected = (
                ours.feature_weights_ ** (1 / power) / np.ptp(known, axis=0),
                ours.predict(queries),
            )
            peers = {a: (KNeighborsClassifier(1, p=power, algorithm=a), scale) for a in ("brute", "kd_tree")}
            for name, (model, factor) in {"mbsp": (ours, np.ones_like(scale)), **peers}.items():
                with threadpool_limits(1):
                    fitting = self._seconds(model.fit, known * factor, train[:, -1])
                    predicting = self._seconds(model.predict, queries * factor)
                    predicted = model.predict(queries * factor)
                yield (
                    f"| {metric} | {name} | {fitting:.3f} | {len(queries) / predicting:,.0f} "
                    f"| {np.mean(predicted == test[:5000, -1]):.1%} | {np.mean(predicted == expected):.1%} |"
                )

    def _seconds(self, action: Callable[..., object], *arguments: object) -> float:
        times = []
        for _ in range(self.repeats):
            started = time.process_time()
            action(*arguments)
            times.append(time.process_time() - started)
        return min(times)


DATA_SETS = ("conll", "wide", "numeric", "dimin")
PARTS = (*DATA_SETS, "threads", "growth", "sklearn")


@click.command(context_settings={"show_default": True})
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option(
    "--data", type=click.Path(exists=True, path_type=Path), required=True, help="Has conll2000/ and dimin/."
)
@click.option("--repeats", type=click.IntRange(1), default=3, help="Runs, of which the best counts.")
@click.option("--sample", type=click.IntRange(1), default=1, help="Multiplies the samples that TiMBL gets.")
def main(parts: tuple[str, ...], data: Path, repeats: int, sample: int) -> None:
    """Run these parts, or all. Paired figures are TiMBL's, then mbsp's."""
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(data, Path(folder), repeats, sample)
        for part in parts or PARTS:
            for line in benchmark.beside_timbl(part) if part in DATA_SETS else getattr(benchmark, part)():
                click.echo(line)


if __name__ == "__main__":
    main()
