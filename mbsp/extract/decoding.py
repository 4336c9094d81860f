"""From token scores to spans that obey a grammar."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data import spans
from mbsp.data.batch import Batch, Table
from mbsp.data.strings import Column, Floats, Ints, Strings, ranges
from mbsp.extract.automaton import MARKED, PLAIN, Automaton
from mbsp.extract.grammar import Grammar
from mbsp.io.modelfile import array
from mbsp.kernels.cascade import _viterbi

Doubles = NDArray[np.float64]
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]  # `map`, or that of a pool

FLOOR = -30.0  # No label is impossible, so that every text that is long enough has a path.
BEAM = 10.0


def normalized(scores: Floats) -> Floats:
    """Log scores whose rows sum to 1."""
    columns = np.array(scores.T, order="C")  # NumPy is slow along short rows.
    columns -= columns.max(axis=0)
    np.maximum(columns, FLOOR, out=columns)
    columns -= np.log(np.exp(columns).sum(axis=0))
    return np.ascontiguousarray(columns.T)


def label_names(fields: tuple[str, ...], prefixes: str) -> Strings:
    """The token labels: O, and each field with each prefix."""
    return Strings.of(["O", *(f"{prefix}-{name}" for name in fields for prefix in prefixes)])


@dataclass(frozen=True, eq=False)
class Decoder:
    """Searches the label sequences that a grammar allows, given each token's scores."""

    fields: tuple[str, ...]
    prefixes: str
    grammar: str | None
    pairs: Floats  # log P(next label | label), with the text's edge last
    weight: float = 1.0  # of `pairs`
    eagerness: float = 0.0  # taken from the score of each irrelevant token

    names: Strings = field(init=False)
    states: Ints = field(init=False)
    transitions: Floats = field(init=False)
    is_free: bool = field(init=False)  # whether the parts of a text can be searched one by one

    def __post_init__(self) -> None:
        names = label_names(self.fields, self.prefixes)
        if self.prefixes not in (PLAIN, MARKED) or self.pairs.shape != (len(names) + 1,) * 2:
            raise ValueError("the transition scores do not fit the labels")
        pairs = self.pairs * np.float32(self.weight)
        pairs[:, 0] -= self.eagerness
        if not np.isfinite(pairs).all():
            raise ValueError("a transition score is not a number")
        grammar = Grammar.read(self.grammar, self.fields)
        automaton = Automaton.of(grammar, self.prefixes)
        vars(self).update(
            names=names, states=automaton.labels, transitions=automaton.scored(pairs), is_free=grammar.is_free
        )

    def _search(self, scores: Floats, bounds: Ints) -> tuple[Floats, Ints, Floats, Ints, float]:
        """Unlikely labels are skipped only where there are many and no grammar can force them."""
        if self.grammar is not None or self.prefixes == PLAIN:
            return scores, self.states, self.transitions, bounds, np.inf
        scores = scores.copy()
        np.maximum(scores[:, 0], -BEAM, out=scores[:, 0])
        return scores, self.states, self.transitions, bounds, BEAM

    def path(self, scores: Floats, bounds: Ints) -> Ints:
        """Each token's label. A text that is too short for the grammar is irrelevant throughout."""
        return np.maximum(_viterbi.decode(*self._search(scores, bounds)), 0)

    def marginals(self, scores: Floats, bounds: Ints) -> Floats:
        """[token, label]: the share of all sequences in which the token has that label."""
        return _viterbi.marginals(*self._search(scores, bounds))

    def totals(self, scores: Floats, bounds: Ints, *, best: bool = False) -> Doubles:
        """Each text's log sum over the label sequences that the grammar allows, or the best one's score."""
        return _viterbi.forward(scores, self.states, self.transitions, bounds, best)

    def presence(self, scores: Floats, bounds: Ints, each: Mapper = map) -> Doubles:
        """[text, field]: the log share of all label sequences that obey the grammar and have the field."""
        fields = np.append((self.states - 1) // len(self.prefixes), np.intp(-1))

        def total(banned: int | None) -> Doubles:
            """Of the sequences without this field."""
            transitions = np.where(fields == banned, np.float32(-np.inf), self.transitions)
            return _viterbi.forward(scores, self.states, transitions, bounds)

        totals = np.stack(list(each(total, [None, *range(len(self.fields))])), axis=1)
        everything = allowed = totals[:, :1]
        if self.grammar is not None:
            everything = replace(self, grammar=None).totals(scores, bounds)[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            shares = allowed - everything + np.log(-np.expm1(np.minimum(totals[:, 1:] - allowed, 0)))
        return np.where(np.isnan(shares), -np.inf, shares)

    def spans(self, scores: Floats, bounds: Ints) -> Table:
        """The spans of the best sequence, each as sure as its least sure token."""
        path = self.path(scores, bounds)
        found = spans.read_spans(Column(path, self.names), bounds)
        shares = self.marginals(scores, bounds)[np.arange(len(path)), path]
        found.scores["confidence"] = spans.weakest(found, np.minimum(shares, 1))
        return found

    def state(self) -> dict[str, Any]:
        keys = ("fields", "prefixes", "grammar", "pairs", "weight", "eagerness")
        return {key: getattr(self, key) for key in keys}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        fields, pairs = tuple(map(str, state["fields"])), array(state, "pairs", np.float32, 2)
        return cls(
            fields,
            state["prefixes"],
            state["grammar"],
            pairs,
            float(state["weight"]),
            float(state["eagerness"]),
        )


def set_entities(batch: Batch, found: Table) -> None:
    """Make spans the batch's entities. An entity lies in one sentence, so a longer span is several."""
    starts, ends, bounds = found.ints["start"], found.ints["end"], batch.sentence_bounds
    firsts = np.searchsorted(bounds, starts, side="right").astype(np.int32) - 1
    owners, sentences = ranges(firsts, np.searchsorted(bounds, ends).astype(np.int32))
    batch.entities = Table(
        {
            "start": np.maximum(starts[owners], bounds[sentences]),
            "end": np.minimum(ends[owners], bounds[sentences + 1]),
            "continues": (sentences > firsts[owners]).astype(np.int32),
        },
        {"type": found.labels["type"].take(owners)},
        {"confidence": found.scores["confidence"][owners]},
    )
    batch.tokens.labels["entity"] = spans.write_spans(batch.entities, len(batch))
