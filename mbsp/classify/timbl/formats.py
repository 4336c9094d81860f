"""Instance files in TiMBL's seven formats."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.classify.timbl.flags import Flags
from mbsp.errors import InputError, SettingsError
from mbsp.io.files import input_name, open_binary
from mbsp.kernels.knn._instances import Vocabulary
from mbsp.learn.knn.counts import Doubles

FORMATS = ("Columns", "C4.5", "ARFF", "Tabbed", "Compact", "Sparse", "Binary")
PROBLEMS = (
    "",
    "expected {n_fields} fields in {format} format but found {found}.{hint}",
    "a field is empty.{hint}",
    "expected {n_fields} fields of {width} bytes but found {found} bytes.",
    "expected pairs such as (1,value) and then a class.",
    "expected feature numbers from 1 to {n_features} (-N).",
    "expected a last field with a number of at least 0 (-s or --occurrences).",
)
SPREADSHEET_HINT = " For a CSV or TSV file from a spreadsheet, use mbsp classify."
ARFF_QUOTED = re.compile(rb"""(?<![^,])\s*(['"])(?:\\.|(?!\1)[^\\])*+\1""")  # at the start of a field
BLOCK_SIZE = 2**18
MAX_LINE = 2**26
MAX_CELLS = 2**30  # instances times features, which take 4 bytes each while they are read
MAX_FEATURES = 100_000


class Block(NamedTuple):
    """Whole lines that end in LF."""

    lines: bytes
    source: str = ""  # the name of their file, if they have one
    first_number: int = 1

    def place(self, line: int) -> str:
        """What a message about one of the lines starts with."""
        return f"{self.source}:{self.first_number + line}: " if self.source else ""


@dataclass(frozen=True)
class LineFormat:
    format: str
    n_features: int
    target: int  # the field that holds the class
    width: int = 0  # of a Compact field

    @classmethod
    def of(cls, line: bytes, flags: Flags, has_trailer: bool, where: str) -> Self:
        """Take from the flags, or else from a file's first instance, how its lines are laid out."""
        line = line.rsplit(None, 1)[0] if has_trailer else line.rstrip()
        if named_format(flags) == "ARFF":
            line = ARFF_QUOTED.sub(b"", line)
        commas, gaps = line.count(b","), len(line.split()) - 1
        width = flags.integer("-l")
        guess = "Compact" if width or not commas + gaps else "C4.5" if commas >= gaps else "Columns"
        name = named_format(flags) or guess
        if name == "Compact" and not width:
            raise InputError(
                f"{where}found neither commas nor spaces. For fields of a fixed width, pass -l."
                + SPREADSHEET_HINT
            )
        if name in ("Sparse", "Binary") and ("-N" not in flags or "-T" in flags):
            raise SettingsError(f"The {name} format needs the number of features (-N), and takes no -T.")
        counts = {"Columns": gaps, "Tabbed": line.count(b"\t"), "Compact": -(-len(line) // max(width, 1)) - 1}
        n_features = flags.integer("-N") if name in ("Sparse", "Binary") else counts.get(name, commas)
        if not 0 < n_features <= MAX_FEATURES:
            raise InputError(
                f"{where}found {n_features} features in {name} format, not 1 to {MAX_FEATURES:,}."
            )
        target = flags.integer("-T", n_features + 1) - 1
        if target > n_features:
            raise SettingsError(f"-T names field {target + 1}, but there are {n_features + 1}.")
        return cls(name, n_features, target, width)

    @property
    def format_id(self) -> int:
        return FORMATS.index(self.format)


@dataclass(frozen=True, eq=False)
class Instances:
    ids: NDArray[np.int32]  # (instances, features + 1), with the class last
    counts: NDArray[np.int32] | None = None
    weights: Doubles | None = None

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def features(self) -> NDArray[np.int32]:
        return self.ids[:, :-1]

    @property
    def classes(self) -> NDArray[np.int32]:
        return self.ids[:, -1]

    def seem_headed(self) -> bool:
        """Whether the values of the first line, which have id 0, are all its own, though classes recur."""
        return self.classes.max() < len(self) // 4 and bool(self.classes[1:].all() and self.ids[1:].all())


@dataclass(frozen=True, eq=False)
class Reader:
    """Reads files of one layout into one vocabulary."""

    layout: LineFormat
    vocabulary: Vocabulary

    @classmethod
    def first(cls, path: str, flags: Flags, role: str = "train") -> tuple[Self, Instances]:
        """Read the file that decides the layout."""
        blocks = _data_blocks(path, named_format(flags) == "ARFF")
        pattern = rb"^(?![ \t]*%).*\S.*" if named_format(flags) == "ARFF" else rb"^.*\S.*"
        for block in blocks:
            if data := re.search(pattern, block.lines, re.M):
                where = block.place(block.lines.count(b"\n", 0, data.start()))
                if re.search(rb"^@relation\s", block.lines, re.I | re.M) and not named_format(flags):
                    raise InputError(f"{where}this looks like an ARFF file. Read it with -F ARFF.")
                layout = LineFormat.of(data[0], flags, bool(trailer_of(flags, role)), where)
                reader = cls(layout, Vocabulary(layout.n_features))
                return reader, reader._read(path, chain([block], blocks), trailer_of(flags, role))
        raise no_instances(path)

    def read(self, path: str, flags: Flags, role: str) -> Instances:
        return self._read(path, self.blocks(path), trailer_of(flags, role))

    def blocks(self, path: str, size: int = 0) -> Iterator[Block]:
        return _data_blocks(path, self.layout.format == "ARFF", size)

    def extension(self) -> Self:
        """A reader that leaves this one's vocabulary as it is, so that threads can each have one."""
        return type(self)(self.layout, self.vocabulary.extension())

    def parse(self, block: Block, trailer: str) -> Instances:
        layout, room = self.layout, _count_lines(block.lines) + 1
        _check_size(block.source, room, layout)
        ids = np.empty((room, layout.n_features + 1), dtype=np.int32)
        numbers = np.empty(room if trailer else 0)
        size, n_lines, problem, found = self.vocabulary.read(
            block.lines, layout.format_id, layout.width, layout.target, ids, numbers if trailer else None
        )
        if problem:
            hint = SPREADSHEET_HINT if layout.format in ("C4.5", "Columns", "Tabbed") and block.source else ""
            cause = PROBLEMS[problem].format(**vars(layout), n_fields=ids.shape[1], found=found, hint=hint)
            raise InputError(block.place(n_lines - 1) + cause)
        numbers = numbers[:size]
        if trailer != "counts":
            return Instances(ids[:size], None, numbers if trailer == "weights" else None)
        if (bad := np.flatnonzero((numbers % 1 != 0) | (numbers < 1) | (numbers >= 2**31))).size:
            lines = [number for number, line in enumerate(block.lines.split(b"\n")) if line.strip()]
            raise InputError(f"{block.place(lines[bad[0]])}occurrences are whole numbers from 1.")
        return Instances(ids[:size], numbers.astype(np.int32))

    def _read(self, path: str, blocks: Iterator[Block], trailer: str) -> Instances:
        cells, size, counts, weights = bytearray(), 0, [], []
        for block in blocks:
            part = self.parse(block, trailer)
            size += len(part)
            _check_size(block.source, size, self.layout)
            cells += part.ids.tobytes()  # grows in place where it can
            counts += [] if part.counts is None else [part.counts]
            weights += [] if part.weights is None else [part.weights]
        if not size:
            raise no_instances(path)
        ids = np.frombuffer(cells, dtype=np.int32).reshape(size, -1)
        return Instances(
            ids, np.concatenate(counts) if counts else None, np.concatenate(weights) if weights else None
        )


def no_instances(path: str) -> InputError:
    return InputError(f"{input_name(path)}: there are no instances in this file.")


def _check_size(source: str, n_lines: int, layout: LineFormat) -> None:
    if n_lines * layout.n_features > MAX_CELLS:
        raise InputError(f"{source}: instances times features may be at most {MAX_CELLS:,}.")


def named_format(flags: Flags) -> str:
    return flags.choice("-F", {name: name for name in FORMATS}, "")


def trailer_of(flags: Flags, role: str) -> str:
    """What the number that ends a "train" or "test" line is: "weights", "counts", "unused", or "" if none."""
    if "-s" in flags and "--occurrences" in flags:
        raise SettingsError("-s and --occurrences cannot be combined.")
    weights = flags.choice(
        "-s", {"": ("weights", "unused"), "0": ("unused", "unused"), "1": ("weights", "")}, None
    )
    roles = {"train": ("counts", ""), "test": ("", "unused"), "both": ("counts", "unused")}
    return (weights or flags.choice("--occurrences", roles, ("", "")))[role == "test"]


def _count_lines(block: bytes) -> int:
    """Unlike `bytes.count`, NumPy compares many bytes at once, though it is slow to start."""
    if len(block) < 2**12:
        return block.count(b"\n")
    return int(np.count_nonzero(np.frombuffer(block, dtype=np.uint8) == ord("\n")))


def _data_blocks(path: str, skip_header: bool, size: int = 0) -> Iterator[Block]:
    number = 1
    for block in _blocks(path, size or BLOCK_SIZE):
        if b"\0" in block:
            number += block.count(b"\n", 0, block.index(b"\0"))
            raise InputError(
                f"{input_name(path)}:{number}: this is binary or UTF-16. Save the file as UTF-8."
            )
        if skip_header and (marker := re.search(rb"^[ \t]*@data\b.*\n?", block, re.I | re.M)):
            number += block.count(b"\n", 0, marker.end())
            block, skip_header = block[marker.end() :], False
        if not skip_header:
            yield Block(block, input_name(path), number)
        number += _count_lines(block)
    if skip_header:
        raise InputError(f"{input_name(path)}: this ARFF file has no @data line.")


def _blocks(path: str, size: int) -> Iterator[bytes]:
    """Yield runs of whole lines that end in LF, however they ended in the file."""
    with open_binary(path) as file:
        rest = file.read(3).removeprefix(codecs.BOM_UTF8)
        while True:
            data = file.read(max(size, len(rest)))
            block = rest + data
            end = max(block.rfind(b"\n"), block.rfind(b"\r", 0, -1)) + 1 if data else len(block)
            block, rest = block[:end], block[end:]
            if len(rest) > MAX_LINE:
                raise InputError(f"{input_name(path)}: a line is longer than {MAX_LINE:,} bytes.")
            if block:
                yield block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
            if not data:
                return
