"""Time `mbsp timbl` beside TiMBL, and check that they predict the same. See docs/figures/learner.md."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import click
import numpy as np
from common import MBSP, corpus_file, data_option, print_table, timed, timed_command
from knn_data import Row, chunk_windows, numeric_table, resampled_windows, wide_table, write

Split = tuple[list[Row], list[Row]]

TIMBL, ONE_THREAD, TWO_THREADS = ["timbl"], [*MBSP, "timbl", "--clones=1"], [*MBSP, "timbl", "--clones=2"]
SYMBOLIC = ("-mO", "-mM -k5", "-a1")
# TiMBL's IB1 gets an even sample of about this many test lines, as the whole would take it up to hours.
SAMPLES = {"conll": 500, "wide": 60, "numeric": 10, "dimin": 6500, "dimin_mixed": 6500}
TEST_LINES = 47_500  # dimin's test set is repeated, so that the timer has something to measure


@dataclass(frozen=True)
class Run:
    training: float  # seconds to read and learn
    rate: float  # test lines read, classified and written a second
    seconds: float  # of processor time, for the whole command
    megabytes: float
    classes: list[bytes]


def run(program: list[str], train: Path, test: Path, flags: str, by_clock: bool = False) -> Run:
    """The times that the program prints, less the share of its life that it waited for a core."""
    output = train.with_name("output")
    timing = timed_command(*program, "-f", train, "-t", test, "-o", output, *flags.split())
    printed, share = timing.result, 1 if by_clock else min(timing.cpu / timing.wall, 1)
    training = sum(
        float(seconds) + int(milli or 0) / 1e3 + int(micro or 0) / 1e6
        for seconds, milli, micro in re.findall(r"took ([\d.]+) seconds(?:, (\d+) \w+ and (\d+))?", printed)
    )
    rate = float(re.findall(r"\(([\d.]+) p/s\)", printed)[0])
    classes = [line.split()[-1] for line in output.read_bytes().splitlines()]
    return Run(training * share, rate / share, timing.cpu, timing.megabytes, classes)


@dataclass(frozen=True)
class Benchmark:
    data: Path
    folder: Path
    effort: int
    sets: tuple[str, ...]

    def typical(self, program: list[str], train: Path, test: Path, flags: str) -> Run:
        """The medians of as many runs as fit in the time."""
        runs: list[Run] = []
        while sum(r.seconds for r in runs) < self.effort and len(runs) < 5 * self.effort:
            runs.append(run(program, train, test, flags))
        training, rate, seconds = map(
            median, zip(*((r.training, r.rate, r.seconds) for r in runs), strict=True)
        )
        return Run(training, rate, seconds, runs[0].megabytes, runs[0].classes)

    @cached_property
    def conll(self) -> Split:
        train, test = (
            list(chunk_windows(corpus_file(self.data, "conll2000", f"{n}.txt.gz"))) for n in ("train", "test")
        )
        return train, test

    @cached_property
    def dimin(self) -> Split:
        texts = (corpus_file(self.data, "dimin", f"dimin.{name}").read_text() for name in ("train", "test"))
        train, test = ([line.split(",") for line in text.split()] for text in texts)
        return train, test

    @property
    def dimin_mixed(self) -> Split:
        """Test lines that seldom repeat: each joins the start of one word to the last syllable of another."""
        train, test = self.dimin
        pairs = np.random.default_rng(0).integers(len(test), size=(TEST_LINES, 2)).tolist()
        return train, [test[start][:8] + test[end][8:] for start, end in pairs]

    @property
    def wide(self) -> Split:
        rows = wide_table(30_000)
        return rows[:20_000], rows[20_000:]

    @cached_property
    def numeric(self) -> Split:
        rows = numeric_table(60_000)
        return rows[:50_000], rows[50_000:]

    def files(self, train: list[Row], test: list[Row]) -> tuple[Path, Path]:
        return write(self.folder / "train", train), write(self.folder / "test", test)

    def timbl(self) -> Iterator[list[str]]:
        yield ["Data", "Flags", "Lines/s", "Times", "Training s", "Times", "Peak MB", "Differing"]
        for name in self.sets or SAMPLES:
            train_rows, test_rows = getattr(self, name)
            test_rows = list(islice(cycle(test_rows), TEST_LINES)) if name == "dimin" else test_rows
            train, test = self.files(train_rows, test_rows)
            for flags in ("-mN", "-mN -k5") if name == "numeric" else SYMBOLIC:
                step = 1 if flags == "-a1" else len(test_rows) // (self.effort * SAMPLES[name]) | 1
                theirs = self.typical(TIMBL, train, write(self.folder / "sample", test_rows[::step]), flags)
                ours = self.typical(ONE_THREAD, train, test, flags)
                differing = sum(a != b for a, b in zip(theirs.classes, ours.classes[::step], strict=True))
                yield [
                    *(name, f"`{flags}`"),
                    *(f"{theirs.rate:,.0f} / {ours.rate:,.0f}", f"{ours.rate / theirs.rate:,.0f}"),
                    *(
                        f"{theirs.training:.3f} / {ours.training:.3f}",
                        f"{theirs.training / ours.training:.1f}",
                    ),
                    f"{theirs.megabytes:.0f} / {ours.megabytes:.0f}",
                    f"{differing} of {len(theirs.classes):,}",
                ]

    def startup(self) -> Iterator[list[str]]:
        train, test = self.files(*self.dimin)
        yield ["Program", "Whole command on dimin, s"]
        for name, program in (("TiMBL", TIMBL), ("mbsp", ONE_THREAD)):
            yield [name, f"{self.typical(program, train, test, '').seconds:.2f}"]

    def threads(self) -> Iterator[list[str]]:
        train_rows, test_rows = self.conll
        yield ["Flags", "One thread, lines/s", "Two threads, lines/s", "Times"]
        for flags in SYMBOLIC:
            train, test = self.files(train_rows, test_rows * (20 if flags == "-a1" else 4))
            # Taking turns spreads a machine's slow spells over both.
            turns = [
                [run(program, train, test, flags, by_clock=True) for program in (ONE_THREAD, TWO_THREADS)]
                for _ in range(5 * self.effort)
            ]
            one, two = (max(runs, key=lambda each: each.rate) for runs in zip(*turns, strict=True))
            if one.classes != two.classes:
                raise click.ClickException("the output depends on the number of threads")
            yield [f"`{flags}`", f"{one.rate:,.0f}", f"{two.rate:,.0f}", f"{two.rate / one.rate:.2f}"]

    def growth(self) -> Iterator[list[str]]:
        rows, test_rows = self.conll
        test = write(self.folder / "test", test_rows[::5])
        yield ["Instances", "Flags", "Training s", "Lines/s", "Peak MB"]
        for n in (20_000, 200_000, 2_000_000):
            train = write(self.folder / "train", resampled_windows(rows, n))
            for flags in SYMBOLIC:
                ours = self.typical(ONE_THREAD, train, test, flags)
                yield [
                    f"{n:,}",
                    f"`{flags}`",
                    f"{ours.training:.2f}",
                    f"{ours.rate:,.0f}",
                    f"{ours.megabytes:.0f}",
                ]

    def sklearn(self) -> Iterator[list[str]]:
        from sklearn.neighbors import KNeighborsClassifier
        from threadpoolctl import threadpool_limits

        from mbsp.classify.estimator import MemoryBasedClassifier

        train, test = np.array(self.numeric[0]), np.array(self.numeric[1][: 2000 * self.effort])
        known, queries = train[:, :-1].astype(float), test[:, :-1].astype(float)
        yield ["Metric", "Classifier", "Fit s", "Rows/s", "Accuracy", "Same as mbsp"]
        for metric, power in (("numeric", 1), ("euclidean", 2)):
            ours = MemoryBasedClassifier(metric=metric).fit(known, train[:, -1])
            scale = ours.feature_weights_ ** (1 / power) / np.ptp(known, axis=0)
            expected = ours.predict(queries)
            peers = {a: (KNeighborsClassifier(1, p=power, algorithm=a), scale) for a in ("brute", "kd_tree")}
            for name, (model, factor) in {"mbsp": (ours, np.ones_like(scale)), **peers}.items():
                with threadpool_limits(1):
                    fitting = timed(model.fit, known * factor, train[:, -1]).cpu
                    predicting = timed(model.predict, queries * factor)
                predicted = predicting.result
                yield [
                    *(metric, name, f"{fitting:.2f}", f"{len(queries) / predicting.cpu:,.0f}"),
                    *(f"{np.mean(predicted == test[:, -1]):.1%}", f"{np.mean(predicted == expected):.1%}"),
                ]


PARTS = ("timbl", "startup", "threads", "growth", "sklearn")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@data_option
@click.option("--effort", type=click.IntRange(1), default=1, help="Multiplies the runs and TiMBL's samples.")
@click.option("--set", "sets", type=click.Choice(list(SAMPLES)), multiple=True, help="For the part timbl.")
def main(parts: tuple[str, ...], data: Path, effort: int, sets: tuple[str, ...]) -> None:
    """Run these parts, or all. Paired figures are TiMBL's, then mbsp's."""
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(data, Path(folder), effort, sets)
        for part in parts or PARTS:
            rows = getattr(benchmark, part)()
            print_table(next(rows), rows)


if __name__ == "__main__":
    main()
