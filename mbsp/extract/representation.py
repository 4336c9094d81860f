"""Each word as a few real numbers: its U-measures and word classes (section 4)."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.strings import Floats, Ints
from mbsp.extract.examples import TrainingSet
from mbsp.extract.layout import LINE, bounds_at
from mbsp.extract.options import Options
from mbsp.extract.terms import TermTable, measures, number_terms, spelled
from mbsp.kernels.text import _hashtable

# By the start of the tag; the first that fits counts, and the last takes the rest.
WORD_CLASSES = {
    "PN": ("NNP", "PROPN"), "N": ("NN", "NOUN"), "ADJ": ("JJ", "ADJ"), "V": ("VB", "MD", "VERB", "AUX"),
    "DET": ("DT", "PDT", "WDT", "DET"), "CC": ("CC",), "O": ("",),
}  # fmt: skip
LOOKS = ("capital", "number", "mark", "line")
STOP = 0.99
U_BANDS = 10


def flags(batch: Batch, names: Collection[str]) -> dict[str, NDArray[np.bool_]]:
    found: dict[str, NDArray[np.bool_]] = {}
    if not WORD_CLASSES.keys().isdisjoint(names):
        starts = list(WORD_CLASSES.values())
        classes = batch.tokens.labels["tag"].map(
            lambda tag: [*map(tag.startswith, starts)].index(True), np.int8
        )
        found |= {name: classes == number for number, name in enumerate(WORD_CLASSES)}
    if not set(LOOKS).isdisjoint(names):
        shapes = spelled(batch, "shape")
        first = shapes.names.chars[shapes.names.offsets[shapes.codes]]
        found |= {"capital": first == ord("X"), "number": first == ord("0")}
        found["mark"] = ~(found["capital"] | found["number"] | (first == ord("x")))
        found["line"] = np.zeros(len(batch), dtype=np.bool_)
        found["line"][bounds_at(batch, LINE)[:-1]] = True
    return {name: found[name] for name in names}


def joined(measured: list[Floats], marked: Mapping[str, NDArray[np.bool_]]) -> Floats:
    return np.concatenate([*measured, *(flag[:, None] for flag in marked.values())], axis=1, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Representation:
    tables: tuple[TermTable, ...]
    flags: tuple[str, ...]

    def __post_init__(self) -> None:
        if not self.tables or not {*WORD_CLASSES, *LOOKS} >= set(self.flags):
            raise ValueError("a representation has unknown variables")

    @property
    def requires(self) -> tuple[str, ...]:
        tags = not WORD_CLASSES.keys().isdisjoint(self.flags)
        return ("tag",) * tags + ("entity",) * any(table.source == "name" for table in self.tables)

    @property
    def width(self) -> int:
        return sum(table.rows.shape[1] for table in self.tables) + len(self.flags)

    def __call__(self, batch: Batch) -> Floats:
        return joined([table(batch) for table in self.tables], flags(batch, self.flags))

    def state(self) -> dict[str, Any]:
        return {"tables": [table.state() for table in self.tables], "flags": self.flags}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(tuple(map(TermTable.from_state, state["tables"])), tuple(map(str, state["flags"])))


class Step(NamedTuple):
    """A row of the paper's Table 1."""

    variable: str
    information: float  # in nats, of this variable together with those before it
    ratio: float  # of the step before to this one
    selected: bool


def mutual_information(values: Ints, classes: Ints) -> float:
    def entropy(codes: Ints) -> float:
        counts = np.bincount(codes)
        shares = counts[counts > 0] / len(codes)
        return float(-(shares * np.log(shares)).sum())

    return entropy(values) + entropy(classes) - entropy(_hashtable.number_pairs(values, classes)[0])


def select(variables: Mapping[str, Ints], classes: Ints) -> list[Step]:
    """Forward selection. The steps after the stop are listed too, but not `selected`."""
    left, cells, steps = dict(variables), np.zeros_like(classes), [Step("", 0.0, 0.0, True)]
    while left:
        refined = {name: _hashtable.number_pairs(cells, values)[0] for name, values in left.items()}
        gains = {name: mutual_information(values, classes) for name, values in refined.items()}
        best = max(gains, key=gains.__getitem__)
        ratio = steps[-1].information / gains[best] if gains[best] > 1e-12 else 1.0
        steps.append(Step(best, gains[best], ratio, steps[-1].selected and ratio <= STOP))
        cells = refined[best]
        del left[best]
    return steps[1:]


def banded(measured: Floats) -> Ints:
    """The U-measures of all fields as one discrete variable: the leading field, and the band of its value."""
    highest = measured.max(axis=1)
    edges = np.linspace(highest.min(), highest.max(), U_BANDS + 1)[1:-1]
    return (measured.argmax(axis=1) * U_BANDS + np.searchsorted(edges, highest)).astype(np.int32)


def learn_representation(
    examples: TrainingSet, options: Options
) -> tuple[Representation, Floats, list[Step]]:
    """Also returns the tokens' vectors, each measured without its own fold as a new text's would be."""
    labels, rich = examples.batch.tokens.labels, options.features == "rich"
    sources = ["stem", *("shape", "suffix", "opener") * rich, *["name"] * (rich and "entity" in labels)]
    tables, measured = [], list[Floats]()
    for source in sources:
        numbers, terms, n_terms = number_terms(examples, source)
        # A few terms score in the hundreds, and would leave the others no room.
        scores: Floats = np.arcsinh(measures(examples, terms, n_terms, options.contexts, options.measure))
        scores /= 2
        tables.append(TermTable(source, numbers, scores[-1].copy()))
        measured.append(scores[examples.folds, terms])
    steps = []
    if options.features != "u" and "tag" in labels:
        rows = examples.sample()[0]
        classes = {
            name: flag[rows].astype(np.int32) for name, flag in flags(examples.batch, WORD_CLASSES).items()
        }
        steps = select({"U": banded(measured[0][rows]), **classes}, examples.targets[rows])
    names = (*(step.variable for step in steps if step.selected and step.variable != "U"), *LOOKS * rich)
    return Representation(tuple(tables), names), joined(measured, flags(examples.batch, names)), steps
