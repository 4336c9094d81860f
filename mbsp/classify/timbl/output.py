"""TiMBL's output files: their names, and a line per instance with the details that +v asks for."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from mbsp.classify.timbl.flags import Flags, choose
from mbsp.classify.timbl.formats import Instances, Reader
from mbsp.classify.timbl.learner import Learner
from mbsp.classify.timbl.options import ALGORITHMS, algorithm_of, weighting_code
from mbsp.errors import SettingsError
from mbsp.io.files import FileKind, atomic_write
from mbsp.learn.knn.counts import Doubles
from mbsp.learn.knn.statistics import EPSILON
from mbsp.learn.memory import Answers, NearVector

NORMALISATIONS = {"": 0, "0": 0, "Probability": 0, "1": 1, "addFactor": 1, "2": 2, "logProbability": 2}


def algorithm_name(flags: Flags) -> str:
    special = {"leave_one_out": "LOO", "cross_validate": "CV"}
    name = next(name for name, algorithm in ALGORITHMS.items() if algorithm == algorithm_of(flags))
    return special.get(flags.get("-t"), f"TRIBL-{flags.get('-q')}" if name == "TRIBL" else name)


def output_path(flags: Flags, test: str) -> str:
    """`-o`, or a name made of the test file's and the settings; in the folder `-O` if there is one."""
    parts = [test, algorithm_name(flags), weighting_code(flags)]
    if parts[1] != "IGTree":
        parts[2:2] = [flags.get("-m", "O"), f"L{flags.get('-L')}" if "-L" in flags else ""]
        parts += [f"k{flags.get('-k', '1')}", flags.get("-d"), "X" if "+x" in flags else ""]
    path = flags.get("-o") or ".".join([*filter(None, parts), "out"])
    return str(Path(flags.get("-O"), Path(path).name)) if "-O" in flags else path


def _escaped(value: bytes) -> bytes:
    """Keep a value one word, as TiMBL does in distributions and names files."""
    return value.replace(b" ", rb"\_")


def _joined(columns: list[Iterable[bytes]]) -> bytes:
    return b"\n".join([*map(b"".join, zip(*columns, strict=True)), b""])


def write_names(path: str, learner: Learner) -> None:
    """Write the classes and each feature's values, as in a C4.5 names file."""
    levels = {level.column: level for level in learner.memory.statistics.levels}
    with atomic_write(path, FileKind("a names file", rb".*\.\s+\w+: |[^\n]*,[^\n]{4000}")) as file:
        file.write(b",".join(map(_escaped, learner.class_names)) + b".\n\n")
        for column in range(learner.reader.layout.n_features):
            if column in levels and levels[column].numbers is None:
                values = b",".join(map(_escaped, learner.reader.vocabulary.values(column))) + b"."
            else:
                values = b"Numeric" if column in levels else b"Ignore"
            file.write(b"a%d: %s\n" % (column + 1, values))


class LineWriter:
    """Spells out answers. Threads can share it."""

    def __init__(self, learner: Learner, flags: Flags) -> None:
        self.learner, self.class_names = learner, list(map(_escaped, learner.class_names))
        self.shown = flags.verbosity & {"cf", "db", "di", "md", "n", "k"}
        self._needs_votes, self._needs_neighbors = (
            bool(self.shown & {"cf", "db"}),
            bool(self.shown & {"n", "k"}),
        )
        self.beam, self.most_listed = flags.integer("--Beam"), flags.integer("-M", 500)
        name, _, factor = flags.get("-G").partition(":")
        self.normalisation = choose("-G", name, NORMALISATIONS) if "-G" in flags else None
        try:
            self.added = float(factor or 1)
        except ValueError:
            self.added = -1
        if not 0 <= self.added < np.inf:
            raise SettingsError(f"-G needs a factor of at least 0, not {factor!r}.")
        if "cf" in self.shown and self.normalisation is None:
            raise SettingsError("+v cf needs -G, since a confidence is a normalised vote.")

    @property
    def width(self) -> int:
        """Roughly the cells that one instance's answer takes."""
        memory = self.learner.memory
        return (
            memory.n_classes * self._needs_votes + 2048 * self._needs_neighbors + memory.statistics.n_features
        )

    def classify(
        self, reader: Reader, instances: Instances, leave_out: bool = False, weights: Doubles | None = None
    ) -> Answers:
        """Answer in as much detail as is shown."""
        return self.learner.memory.classify(
            self.learner.queries(reader, instances),
            votes=self._needs_votes,
            neighbors=self._needs_neighbors,
            own_classes=instances.classes if leave_out else None,
            own_weights=weights,
        )

    def lines(self, reader: Reader, instances: Instances, answers: Answers) -> bytes:
        """The lines of an output file."""
        plain = reader.vocabulary.write(instances.ids, reader.layout.format_id, answers.classes)
        if not self.shown:
            return plain
        columns: list[Iterable[bytes]] = [plain.split(b"\n")[:-1]]
        if "cf" in self.shown:
            columns.append(b" [%g]" % confidence for confidence in self._confidences(answers))
        if "db" in self.shown:
            columns.append(self._distributions(answers.votes))
        if "di" in self.shown:
            columns.append(b"        %#.14g" % distance for distance in answers.distances.tolist())
        if "md" in self.shown:
            depths = zip(answers.depths.tolist(), answers.at_leaf.tolist(), strict=True)
            columns.append(b" %d:%s" % (depth, b"L" if at_leaf else b"N") for depth, at_leaf in depths)
        if self._needs_neighbors:
            columns.append(self._neighbors(answers))
        return _joined(columns)

    def replies(self, answers: Answers) -> bytes:
        """The same details, as timblserver words them."""
        columns: list[Iterable[bytes]] = [
            [b"CATEGORY {%s}" % self.class_names[winner] for winner in answers.classes.tolist()]
        ]
        if "db" in self.shown:
            columns.append(b" DISTRIBUTION" + votes for votes in self._distributions(answers.votes))
        if "di" in self.shown:
            columns.append(b" DISTANCE {%g}" % distance for distance in answers.distances.tolist())
        if "md" in self.shown:
            columns.append(b" MATCH_DEPTH {%d}" % depth for depth in answers.depths.tolist())
        if "cf" in self.shown:
            columns.append(b" CONFIDENCE {%g}" % confidence for confidence in self._confidences(answers))
        if "n" in self.shown:
            columns.append(b" NEIGHBORS%s\nENDNEIGHBORS" % shells for shells in self._neighbors(answers))
        return _joined(columns)

    def _confidences(self, answers: Answers) -> list[float]:
        return self._normalised(answers.votes)[np.arange(len(answers.classes)), answers.classes].tolist()

    def _neighbors(self, answers: Answers) -> Iterator[bytes]:
        return (b"".join(self._shells(found)) for found in self.learner.memory.neighbors_in(answers))

    def _normalised(self, votes: Doubles) -> Doubles:
        if self.normalisation == 1:
            votes = votes + self.added * (self.learner.memory.class_counts > 0)
        elif self.normalisation == 2:
            votes = np.log1p(votes)
        totals = votes.sum(axis=1, keepdims=True)
        return votes / np.where(totals > 0, totals, 1)

    def _distributions(self, votes: Doubles) -> Iterator[bytes]:
        if self.beam:
            votes = np.array([row * (row >= np.unique(row)[-self.beam :][0]) for row in votes])
        elif self.normalisation is not None:
            votes = self._normalised(votes)
        rows, classes = np.nonzero(votes >= EPSILON)
        pairs = list(zip(classes.tolist(), votes[rows, classes].tolist(), strict=True))
        bounds = np.searchsorted(rows, np.arange(len(votes) + 1)).tolist()
        for start, end in zip(bounds[:-1], bounds[1:], strict=True):
            yield b" " + self._braces(pairs[start:end])

    def _braces(self, votes: Iterable[tuple[int, float]]) -> bytes:
        return b"{ %s }" % b", ".join([b"%s %#.6g" % (self.class_names[c], vote) for c, vote in votes])

    def _shells(self, neighbors: list[NearVector]) -> Iterator[bytes]:
        reader = self.learner.reader
        for shell, group in groupby(neighbors, lambda neighbor: neighbor.shell):
            members = list(group)
            counts: Counter[int] = Counter()
            for member in members:
                counts.update(member.class_counts)
            distance = b"%#.14g" % members[0].distance
            if "n" not in self.shown:
                yield b"\n# k=%d\t%s" % (shell + 1, self._braces(sorted(counts.items())))
                yield distance if "di" in self.shown else b""
                continue
            yield b"\n# k=%d, %d Neighbor(s) at distance: \t%s" % (shell + 1, counts.total(), distance)
            listed = members[: self.most_listed]
            vectors = np.array([member.vector for member in listed], dtype=np.int32)
            lines = reader.vocabulary.write(vectors, reader.layout.format_id).split(b"\n")
            for member, line in zip(listed, lines, strict=False):
                yield b"\n#\t" + line
                yield self._braces(sorted(member.class_counts.items())) if "db" in self.shown else b" -*-"
