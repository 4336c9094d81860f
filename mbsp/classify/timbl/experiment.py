"""Run what a TiMBL command line asks for: train or load, save, test."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from mbsp.classify.timbl import summary
from mbsp.classify.timbl.flags import SERVER_FLAGS, Flags, Warn
from mbsp.classify.timbl.formats import SPREADSHEET_HINT, Instances, Reader, named_format, trailer_of
from mbsp.classify.timbl.learner import Learner, load_base
from mbsp.classify.timbl.options import algorithm_of, settings_of
from mbsp.classify.timbl.output import LineWriter, output_path, write_names
from mbsp.classify.timbl.scores import Scores
from mbsp.classify.timbl.testing import Outcome, Tester
from mbsp.classify.timbl.weight_files import write_weights
from mbsp.errors import InputError, SettingsError
from mbsp.io.files import MODEL, TEXT, atomic_write, check_output, read_lines
from mbsp.learn.knn.settings import Settings


@dataclass(frozen=True)
class Experiment:
    flags: Flags
    show: Callable[[str], None]
    warn: Warn

    def run(self) -> None:
        flags, test = self.flags, self.flags.get("-t")
        if ("-f" in flags) == ("-i" in flags):
            raise SettingsError("Give either a training file with -f or a saved instance base with -i.")
        if "-S" in flags and test:
            raise SettingsError("Choose either a test (-t) or a server (-S).")
        if "-S" not in flags and (stray := [flag for flag in SERVER_FLAGS if flag in flags]):
            raise SettingsError(f"{stray[0]} applies only to a server (-S PORT).")
        if test in ("leave_one_out", "cross_validate"):
            if algorithm_of(flags) != "ib1" or "-i" in flags or trailer_of(flags, "train") == "weights":
                raise SettingsError(
                    f"-t {test} needs IB1 and a file given with -f, without exemplar weights."
                )
        elif "--sloppy" in flags:
            raise SettingsError("--sloppy applies only to -t leave_one_out.")
        elif test not in ("", "-"):
            self._input(test.removeprefix("@")).stat()  # A misspelt name should not wait for training.
        if "-I" in flags:
            check_output(self._written(flags.get("-I")), MODEL)
        if test == "cross_validate":
            self._cross_validate()
            return

        started = time.perf_counter()
        order: tuple[int, ...] = ()
        if "-i" in flags:
            reader, instances, order = load_base(str(self._input(flags.get("-i"))))
        else:
            reader, instances = Reader.first(str(self._input(flags.get("-f"))), flags)
            if instances.seem_headed():
                self.warn(f"No value of the first line occurs again. Is it a header?{SPREADSHEET_HINT}")
        learner = self._train(reader, instances, order)
        self._narrate(summary.describe_data(learner, flags))
        self._narrate([f"Learning took {time.perf_counter() - started:.6f} seconds\n"])
        self._save(learner)
        if test == "leave_one_out":
            self._leave_one_out(learner, instances)
        elif test.startswith("@"):
            self._test_listed(learner, instances, order)
        elif test:
            del instances
            self._test_file(learner)
        elif "-S" in flags:
            from mbsp.classify.timbl.server import serve

            del instances
            serve(learner, flags, self.show)

    def _input(self, name: str) -> Path:
        return Path(self.flags.get("-P"), name)

    def _narrate(self, lines: Iterable[str]) -> None:
        if "s" not in self.flags.verbosity:
            self.show("\n".join(lines))

    def _train(self, reader: Reader, instances: Instances, order: tuple[int, ...] = ()) -> Learner:
        """Given an order, the features that it leaves out are ignored."""
        settings = settings_of(self.flags, reader.layout.n_features)
        if order:
            metrics = settings.metrics(reader.layout.n_features)
            order = tuple(c for c in order if 0 <= c < len(metrics) and metrics[c] != "ignore")
            settings = replace(_keeping(settings, order, len(metrics)), order=order)
        learner = Learner.train(reader, instances, settings, self.warn)
        learner.check_quotes(reader, self.warn)
        statistics = learner.memory.statistics
        if 0 < (limit := self.flags.integer("--limit")) < len(statistics.levels):
            weights = statistics.weights
            best = sorted(sorted(statistics.order), key=lambda column: -weights[column])[:limit]
            settings = _keeping(settings, best, len(weights))
            settings = replace(settings, order=tuple(c for c in order if c in best)) if order else settings
            learner = Learner.train(reader, instances, settings, lambda _: None)
        return learner

    def _save(self, learner: Learner) -> None:
        flags = self.flags
        if "-W" in flags:
            write_weights(self._written(flags.get("-W")), learner.memory)
        if "-n" in flags:
            write_names(self._written(flags.get("-n")), learner)
        if "-I" in flags:
            learner.save(self._written(flags.get("-I")))
            if algorithm_of(flags) == "igtree":
                write_weights(self._written(f"{flags.get('-I')}.wgt"), learner.memory)

    def _written(self, path: str) -> str:
        for flag in ("-f", "-t", "-i"):
            source = self._input(self.flags.get(flag).removeprefix("@"))
            if source.is_file() and Path(path).is_file() and source.samefile(path):
                raise SettingsError(f"{path} is the input named by {flag}, and would be overwritten.")
        return path

    def _test_file(self, learner: Learner) -> None:
        path = str(self._input(self.flags.get("-t")))
        layout = learner.reader.layout
        if named_format(self.flags) not in ("", layout.format):  # A base can be saved from another format.
            layout = replace(layout, format=named_format(self.flags), width=self.flags.integer("-l"))
            learner = replace(learner, reader=replace(learner.reader, layout=layout))
        self._test(learner, lambda tester: tester.on_file(path), output_path(self.flags, path))

    def _test_listed(self, learner: Learner, instances: Instances, order: tuple[int, ...]) -> None:
        """Each line of the list has flags for one test, which overrule those of the command line."""
        path = self._input(self.flags.get("-t")[1:])
        for number, line in enumerate(read_lines(path), 1):
            if not line.strip():
                continue
            try:
                listed = replace(self, flags=self.flags.updated(line.split(), self.warn))
                if listed.flags.get("-t").startswith("@"):
                    raise SettingsError("the line needs a test file (-t).")
                retrained = listed._train(learner.reader, instances, order or learner.memory.statistics.order)
                listed._test_file(retrained)
            except SettingsError as error:
                raise SettingsError(f"{path}:{number}: {error}") from None

    def _leave_one_out(self, learner: Learner, instances: Instances) -> None:
        sloppy = self.flags.choice("--sloppy", {"": True, "true": True, "false": False}, False)
        path = output_path(self.flags, str(self._input(self.flags.get("-f"))))
        self._test(learner, lambda tester: tester.leaving_one_out(instances, sloppy), path)

    def _cross_validate(self) -> None:
        if refused := [flag for flag in ("-o", "-I", "-W", "-n") if flag in self.flags]:
            raise SettingsError(f"{refused[0]} names one file, but cross-validation has a learner per fold.")
        listing = self._input(self.flags.get("-f"))
        paths = [str(self._input(line.strip())) for line in read_lines(listing) if line.strip()]
        if len(paths) < 2:
            raise InputError(f"{listing}: cross-validation needs a list of at least two files, one a line.")
        for path in paths:
            if not Path(path).exists():
                raise InputError(
                    f"{listing}: it should list the files of the folds, but {path!r} is no file."
                )
        # As in TiMBL, the second file sets the order of the features, and the first is read last.
        reader, second = Reader.first(paths[1], self.flags)
        order = replace(self, warn=lambda _: None)._train(reader, second).memory.statistics.order
        *others, first = (reader.read(path, self.flags, "train") for path in [*paths[2:], paths[0]])
        folds = [first, second, *others]
        for path, fold in zip(paths, folds, strict=True):
            learner = self._train(reader, _joined([other for other in folds if other is not fold]), order)
            output = str(Path(self.flags.get("-O"), Path(path).name)) if "-O" in self.flags else path
            self._test(learner, partial(Tester.on_instances, instances=fold), f"{output}.cv")

    def _test(self, learner: Learner, outcomes: Callable[[Tester], Iterator[Outcome]], path: str) -> None:
        started, flags, memory = time.perf_counter(), self.flags, learner.memory
        tester = Tester(LineWriter(learner, flags), flags, self.warn)
        self._narrate([f"Writing output in:          {path}", *summary.describe_learner(learner, flags)])
        if "o" in flags.verbosity:
            self.show("\n".join(summary.describe_settings(tester.writer, flags)))
        columns, n = [], 0
        with atomic_write(self._written(path), TEXT) as file:
            for outcome in outcomes(tester):
                file.write(outcome.lines)
                columns.append((outcome.gold, outcome.predicted, outcome.exact, outcome.tied))
                for line in outcome.exact_matches.decode(errors="replace").splitlines():
                    self.show(f"Exact match: {line}")
                self._report_progress(n, n := n + len(outcome.gold), started)
            seconds = time.perf_counter() - started

        names = {
            int(c): tester.writer.class_names[c].decode(errors="replace")
            for c in np.flatnonzero(memory.class_counts)
        }
        gold, predicted, exact, tied = map(np.concatenate, zip(*columns, strict=True))
        scores = Scores(gold, predicted, exact, tied, names)
        self.show(
            "\n".join(
                [f"Seconds taken: {seconds:.4f} ({n / seconds:.2f} p/s)\n", *scores.report(flags.verbosity)]
            )
        )
        if "+%" in flags:
            with atomic_write(f"{path.removesuffix('.out')}.%", TEXT) as file:
                file.write(scores.percentage_file().encode())

    def _report_progress(self, before: int, done: int, started: float) -> None:
        step, goal = self.flags.integer("-p", 100_000), self.flags.integer("-e", least=0)
        if done // step > before // step:
            estimate = (
                f", {goal} in about {(time.perf_counter() - started) * goal / done:.0f} s" if goal else ""
            )
            self._narrate([f"Tested: {done // step * step:6} @ {time.ctime()}{estimate}"])


def _keeping(settings: Settings, features: Sequence[int], n_features: int) -> Settings:
    ignored = ((column, "ignore") for column in sorted(set(range(n_features)) - set(features)))
    return replace(settings, feature_metrics=(*settings.feature_metrics, *ignored))


def _joined(parts: Sequence[Instances]) -> Instances:
    counts = [part.counts for part in parts if part.counts is not None]
    return Instances(np.concatenate([part.ids for part in parts]), np.concatenate(counts) if counts else None)
