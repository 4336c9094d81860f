"""Classify test instances piece by piece, on several threads."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mbsp.classify.timbl.flags import Flags, Warn
from mbsp.classify.timbl.formats import BLOCK_SIZE, Block, Instances, Reader, no_instances, trailer_of
from mbsp.classify.timbl.output import LineWriter
from mbsp.learn.knn.counts import Doubles, Integers
from mbsp.learn.knn.slices import in_slices
from mbsp.learn.knn.statistics import EPSILON
from mbsp.support.parallel import ordered_map, thread_count

LEAST_BLOCK = 2**14


class Outcome(NamedTuple):
    lines: bytes
    gold: Integers
    predicted: Integers
    exact: NDArray[np.bool_]
    tied: NDArray[np.bool_]
    exact_matches: bytes  # their lines, under +v e


@dataclass(frozen=True, eq=False)
class Tester:
    writer: LineWriter
    flags: Flags
    warn: Warn

    @property
    def _threads(self) -> int:
        return self.flags.integer("--clones", thread_count(None))

    def on_file(self, path: str) -> Iterator[Outcome]:
        """Each thread also reads its own lines, and the values that they bring are forgotten after them."""
        learner, trailer, size = self.writer.learner, trailer_of(self.flags, "test"), BLOCK_SIZE
        if self._threads > 1 and learner.memory.settings.algorithm != "igtree":
            # A search is slow enough for small blocks, with which the threads finish together.
            length = Path(path).stat().st_size if path != "-" else 0
            size = min(size, max(length // (64 * self._threads), LEAST_BLOCK))
        if self.writer.width > 16 * learner.reader.layout.n_features:  # Answers dwarf their lines.
            size = LEAST_BLOCK

        def work(block: Block) -> list[Outcome]:
            reader = learner.reader.extension()
            instances = reader.parse(block, trailer)
            learner.check_quotes(reader, self.warn)
            return list(self._outcomes(reader, instances, 1))

        found = False
        for outcomes in ordered_map(work, learner.reader.blocks(path, size), self._threads):
            found |= bool(outcomes)
            yield from outcomes
        if not found:
            raise no_instances(path)

    def on_instances(self, instances: Instances) -> Iterator[Outcome]:
        return self._outcomes(self.writer.learner.reader.extension(), instances, self._threads)

    def leaving_one_out(self, instances: Instances, sloppy: bool) -> Iterator[Outcome]:
        learner, weights = self.writer.learner, None
        if not sloppy:
            weights = learner.memory.statistics.weights_without_each(
                instances.features, instances.classes, learner.memory.settings, instances.counts
            )
        return self._outcomes(learner.reader.extension(), instances, self._threads, True, weights)

    def _outcomes(
        self,
        reader: Reader,
        instances: Instances,
        threads: int,
        leave_out: bool = False,
        weights: Doubles | None = None,
    ) -> Iterator[Outcome]:
        searches = self.writer.learner.memory.settings.algorithm != "igtree"

        def work(rows: slice) -> Outcome:
            part = Instances(instances.ids[rows])
            answers = self.writer.classify(
                reader, part, leave_out, None if weights is None else weights[rows]
            )
            exact, matches = (answers.distances < EPSILON) & searches, b""
            if "e" in self.flags.verbosity:
                matches = reader.vocabulary.write(part.features[exact], reader.layout.format_id)
            lines = self.writer.lines(reader, part, answers)
            return Outcome(lines, part.classes.copy(), answers.classes.copy(), exact, answers.tied, matches)

        return in_slices(work, len(instances), threads, self.writer.width)
