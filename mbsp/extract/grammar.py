"""The language of label grammars, such as `I-<Per-Pos-I>` and `<I|R(3)>`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

from mbsp.errors import SettingsError

IRRELEVANT = -1  # in the place of a field's number
LONGEST_DURATION = 100
LONGEST_GRAMMAR = 5000
DEEPEST = 50

_CLOSERS = {"<": ">", "(": ")", "[": "]"}
_NAME_ENDS = r"""\s<>()\[\]|"'-"""


class Run(NamedTuple):
    """At least `least` tokens with one label."""

    field: int
    least: int


class Part(NamedTuple):
    """A piece of a grammar: the runs that can begin and end it, and whether it may be left out."""

    firsts: frozenset[int]
    lasts: frozenset[int]
    optional: bool = False

    def __or__(self, other: "Part") -> "Part":
        return Part(self.firsts | other.firsts, self.lasts | other.lasts, self.optional or other.optional)


@dataclass
class Grammar:
    """The runs that a grammar names, and which may follow which (Glushkov's construction)."""

    runs: list[Run] = field(default_factory=list)
    followers: list[set[int]] = field(default_factory=list)
    whole: Part = Part(frozenset(), frozenset())

    @classmethod
    def read(cls, text: str | None, fields: Sequence[str]) -> "Grammar":
        """No text allows any labels in any order."""
        grammar = cls()
        if text is None:
            grammar.whole = grammar.any_of(range(IRRELEVANT, len(fields)), 1)
            grammar.link(grammar.whole, grammar.whole)
        else:
            grammar.whole = _Parser(text, fields, grammar).whole()
        return grammar

    @property
    def fields(self) -> list[int]:
        return sorted({run.field for run in self.runs} - {IRRELEVANT})

    @property
    def is_free(self) -> bool:
        """Whether runs may come in any order and number, as in `<I|R(3)>`."""
        every = set(range(len(self.runs)))
        return all(runs == every for runs in (self.whole.firsts, self.whole.lasts, *self.followers))

    def any_of(self, fields: Sequence[int], least: int) -> Part:
        numbers = frozenset(range(len(self.runs), len(self.runs) + len(fields)))
        self.runs += [Run(field, least) for field in fields]
        self.followers += [set() for _ in fields]
        return Part(numbers, numbers)

    def link(self, left: Part, right: Part) -> Part:
        for run in left.lasts:
            self.followers[run] |= right.firsts
        return Part(
            left.firsts | right.firsts if left.optional else left.firsts,
            left.lasts | right.lasts if right.optional else right.lasts,
            left.optional and right.optional,
        )


class _Parser:
    def __init__(self, text: str, fields: Sequence[str], grammar: Grammar) -> None:
        if len(text) > LONGEST_GRAMMAR:
            raise SettingsError(f"a grammar may have {LONGEST_GRAMMAR:,} characters at most.")
        self.text, self.fields, self.grammar, self.place = text, list(fields), grammar, 0
        # The longest known label comes first, so that `start-time` needs no quotes.
        known = "".join(f"{re.escape(name)}|" for name in sorted(fields, key=len, reverse=True))
        self.name = re.compile(rf"({known}[^{_NAME_ENDS}]+)(?![^{_NAME_ENDS}])")

    def fail(self, cause: str, place: int | None = None) -> NoReturn:
        place = self.place if place is None else place
        shown = re.sub(r"\s", " ", self.text)
        raise SettingsError(f"bad grammar at character {place + 1}: {cause}.\n  {shown}\n  {' ' * place}^")

    def peek(self) -> str:
        while self.text[self.place : self.place + 1].isspace():
            self.place += 1
        return self.text[self.place : self.place + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self.place += found
        return found

    def whole(self) -> Part:
        part = self.choice(0)
        if extra := self.peek():
            self.fail(f"this {extra} closes nothing" if extra in _CLOSERS.values() else "expected - or |")
        if not self.grammar.fields:
            self.fail("it has no label but I, so nothing could be found", 0)
        return part

    def choice(self, depth: int) -> Part:
        part = self.sequence(depth)
        while self.take("|"):
            part |= self.sequence(depth)
        return part

    def sequence(self, depth: int) -> Part:
        part = self.item(depth)
        while self.take("-"):
            part = self.grammar.link(part, self.item(depth))
        return part

    def item(self, depth: int) -> Part:
        if (opener := self.peek()) not in _CLOSERS:
            return self.grammar.any_of(self.label(), self.duration())
        if depth == DEEPEST:
            self.fail(f"brackets may be {DEEPEST} deep at most")
        self.take(opener)
        start, part = self.place, self.choice(depth + 1)
        if not self.take(_CLOSERS[opener]):
            self.fail(f"expected -, | or the {_CLOSERS[opener]} that closes character {start}")
        if opener == "<":
            self.grammar.link(part, part)
        return part._replace(optional=True) if opener == "[" else part

    def label(self) -> Sequence[int]:
        start, quoted = self.place, self.peek() in ("'", '"')
        match = (re.compile(r"""("[^"]*"|'[^']*')""") if quoted else self.name).match(self.text, start)
        if not match:
            self.fail("this quote is not closed" if quoted else "expected a label")
        self.place, name = match.end(), match[0][1:-1] if quoted else match[0]
        if name == "I" and not quoted:
            return [IRRELEVANT]
        if name in self.fields:
            return [self.fields.index(name)]
        if name != "R" or quoted:
            others = "".join(f", {field}" for field in self.fields if field != "R")
            self.fail(f"there is no label {name!r}. There are: I (irrelevant), R (relevant){others}", start)
        return range(len(self.fields))

    def duration(self) -> int:
        if not self.take("("):
            return 1
        self.peek()
        digits = re.compile(r"[0-9]{1,9}").match(self.text, self.place)
        if not digits or not 1 <= int(digits[0]) <= LONGEST_DURATION:
            self.fail(f"expected a least number of tokens, from 1 to {LONGEST_DURATION}")
        self.place = digits.end()
        if not self.take(")"):
            self.fail("expected )")
        return int(digits[0])
