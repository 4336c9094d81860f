"""A pattern's tree as a position automaton, which has a state for each step and no empty moves."""

from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from mbsp.apps.search.steps import Step
from mbsp.apps.search.syntax import Element, Node, PatternError, Repeat, Syntax
from mbsp.apps.search.words import Flags
from mbsp.data.batch import Batch
from mbsp.data.strings import Ints
from mbsp.kernels.text import _match

MOST_STEPS = 500


class _Edges(NamedTuple):
    """The steps with which a part of the pattern can begin and end, and whether it can be skipped."""

    firsts: list[int]
    lasts: list[int]
    optional: bool


class Automaton:
    """The steps of a pattern, and which may follow which."""

    def __init__(self, syntax: Syntax, steps_of: Callable[[Element], list[Step]]) -> None:
        if len(syntax.names) > _match.MOST_GROUPS:
            raise PatternError(f"a pattern may have {_match.MOST_GROUPS} groups at most.")
        self.steps: list[Step] = []
        self._anchored, self._groups = syntax.anchored, len(syntax.names) + 1
        self._following: list[list[int]] = []
        self._membership: list[int] = []
        self._edges = self._add(syntax.tree, 1, steps_of)
        runs = [*(list(dict.fromkeys(steps)) for steps in self._following), self._edges.firsts]
        self._tables = (
            np.array([0, *accumulate(map(len, runs))], dtype=np.int32),
            np.array([step for run in runs for step in run], dtype=np.int32),
            np.isin(np.arange(len(self.steps)), self._edges.lasts).astype(np.uint8),
            np.array(self._membership, dtype=np.uint64),
        )

    def steps_in(self, group: int) -> list[Step]:
        """The steps of a group; for 0, all."""
        return [step for step, bits in zip(self.steps, self._membership, strict=True) if bits >> group & 1]

    def find(self, batch: Batch) -> Ints:
        """For each match, the first and end token of the whole and then of each group, or -1."""
        lengths = np.zeros((len(self.steps), len(batch)), dtype=np.int32)
        if len(batch):
            for step, row in zip(self.steps, lengths, strict=True):
                step.measure(batch, row)
        return _match.find(lengths, batch.sentence_bounds, *self._tables, self._groups, self._anchored)

    def can_pass(self, possible: Flags) -> Flags:
        """Given in which sentences each step is possible, those in which all steps of some path are."""
        reached = np.zeros_like(possible)
        reached[self._edges.firsts] = True
        # Steps are numbered from left to right, and going back to repeat one opens no new path.
        for step, followers in enumerate(self._following):
            reached[step] &= possible[step]
            reached[[follower for follower in followers if follower > step]] |= reached[step]
        return np.logical_or.reduce(reached[self._edges.lasts])

    def _add(self, node: Node, groups: int, steps_of: Callable[[Element], list[Step]]) -> _Edges:
        if isinstance(node, Element):
            steps = steps_of(node)
            numbers = list(range(len(self.steps), len(self.steps) + len(steps)))
            self.steps += steps
            if len(self.steps) > MOST_STEPS:
                raise PatternError(f"a pattern may have {MOST_STEPS} parts at most. Use a word list.")
            self._following += [[] for _ in steps]
            self._membership += [groups] * len(steps)
            return _Edges(numbers, numbers, False)
        if isinstance(node, Repeat):
            body = self._add(node.body, groups, steps_of)
            if node.many:
                self._link(body.lasts, body.firsts)
            return body._replace(optional=body.optional or node.optional)
        options = []
        for sequence in node.sequences:
            whole = _Edges([], [], True)
            for item in sequence:
                whole = self._chain(whole, self._add(item, groups | 1 << node.group, steps_of))
            options.append(whole)
        return _Edges(
            [step for option in options for step in option.firsts],
            [step for option in options for step in option.lasts],
            any(option.optional for option in options),
        )

    def _chain(self, left: _Edges, right: _Edges) -> _Edges:
        self._link(left.lasts, right.firsts)
        return _Edges(
            left.firsts + right.firsts if left.optional else left.firsts,
            left.lasts + right.lasts if right.optional else right.lasts,
            left.optional and right.optional,
        )

    def _link(self, steps: list[int], followers: list[int]) -> None:
        for step in steps:
            self._following[step] += followers
