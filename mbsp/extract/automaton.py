"""A label grammar as a deterministic automaton over tokens, so that a label sequence is one path."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.strings import Floats, Ints
from mbsp.errors import SettingsError
from mbsp.extract.grammar import IRRELEVANT, Grammar

MOST_STATES = 1500

# Token labels are "O" and then, for each field, one label for each of these prefixes.
PLAIN, MARKED = "I", "IBES"


class Place(NamedTuple):
    run: int
    length: int  # of the run so far, counted no further than its least
    label: int
    may_end: bool


@dataclass(frozen=True, eq=False)
class Automaton:
    labels: Ints  # each state's token label
    steps: NDArray[np.bool_]  # [previous, next]; the last row starts and the last column ends

    @classmethod
    def of(cls, grammar: Grammar, prefixes: str) -> Self:
        def grown(run: int, length: int) -> Iterator[Place]:
            """Where one more token leads in a run that has `length`."""
            field, least = grammar.runs[run]
            inside, counted = 1 + field * len(prefixes), min(length + 1, least)
            if field == IRRELEVANT or prefixes == PLAIN:
                yield Place(run, counted, 0 if field == IRRELEVANT else inside, counted == least)
                return
            yield Place(run, counted, inside + prefixes.index("I" if length else "B"), False)
            if counted == least:
                yield Place(run, counted, inside + prefixes.index("E" if length else "S"), True)

        @cache
        def opening(runs: frozenset[int]) -> list[Place]:
            return [place for run in runs for place in grown(run, 0)]

        def successors(state: frozenset[Place]) -> Iterator[Place]:
            followers: set[int] = set()
            for place in state:
                if place.may_end:
                    followers |= grammar.followers[place.run]
                if not (place.may_end and place.label and prefixes == MARKED):
                    yield from grown(place.run, place.length)
            yield from opening(frozenset(followers))

        numbers: dict[frozenset[Place], int] = {}
        states: list[frozenset[Place]] = []

        def targets(places: Iterable[Place]) -> list[int]:
            by_label = defaultdict(set)
            for place in places:
                by_label[place.label].add(place)
            found = [frozenset(by_label[label]) for label in sorted(by_label)]
            for state in found:
                if numbers.setdefault(state, len(states)) == len(states):
                    states.append(state)
            if len(states) > MOST_STATES:
                raise SettingsError(
                    f"the labels and grammar need over {MOST_STATES:,} states. "
                    "Use fewer labels, shorter durations or fewer choices."
                )
            return [numbers[state] for state in found]

        starts = targets(opening(grammar.whole.firsts))
        rows = [targets(successors(state)) for state in states]  # `states` grows meanwhile.
        steps = np.zeros((len(states) + 1,) * 2, dtype=np.bool_)
        for row, found in zip(steps, [*rows, starts], strict=True):
            row[found] = True
        steps[:-1, -1] = [any(p.may_end and p.run in grammar.whole.lasts for p in state) for state in states]
        return cls(np.array([next(iter(state)).label for state in states], dtype=np.int32), steps)

    def scored(self, pairs: Floats) -> Floats:
        """Transitions for the kernels, from the scores of pairs of labels with the text's edge last."""
        labels = np.append(self.labels, np.int32(len(pairs) - 1))
        return np.where(self.steps, pairs[np.ix_(labels, labels)], -np.inf).astype(np.float32)
