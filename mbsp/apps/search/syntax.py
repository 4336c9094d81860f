"""The text of a pattern as a tree. What its names mean depends on the model, and is settled later."""

import re
from dataclasses import dataclass

from mbsp.errors import SettingsError

MOST_DEPTH = 20
KINDS = ("word", "lemma", "tag", "pos", "chunk", "entity", "relation")

_CLOSERS = {"{": "}", "[": "]", "(": ")"}
_SPACE = re.compile(r"\s*")
_GROUP_NAME = re.compile(r"\s*([^\W\d]\w*):(?!\s*})")
_KIND = re.compile(r"([a-z]+)=")
_QUOTED = re.compile(r'["“]((?:\\.|[^\\"”])*)["”]', re.S)
_BARE = re.compile(r'(?:\\.|[^\\\s{}\[\]()|/?+!^"“”])+', re.S)
_LIST = re.compile(r'@([^\s{}\[\]()|?+!^"]+)')
_ESCAPE = re.compile(r"\\(.)", re.S)
_BAR = re.compile(r"\s*\|\s*")


class PatternError(SettingsError):
    """A pattern that cannot be read. Its message points at the place."""

    @classmethod
    def at(cls, source: str, place: int, cause: str) -> "PatternError":
        line = "".join(character if character.isprintable() else " " for character in source)
        return cls(f"in the pattern, at character {place + 1}: {cause}\n  {line}\n  {' ' * place}^")


@dataclass(frozen=True)
class Atom:
    """A word, a label or the name of a word list."""

    text: str
    place: int
    kind: str = ""  # one of KINDS, "list", or "" if the spelling decides
    quoted: bool = False
    wild: bool = False
    negated: bool = False


@dataclass(frozen=True)
class Element:
    """One token, chunk or entity. It meets all the atoms of one option, and all the exclusions."""

    options: tuple[tuple[Atom, ...], ...]
    exclusions: tuple[Atom, ...]


@dataclass(frozen=True)
class Choice:
    """One of several sequences. It is a group if it has a number."""

    sequences: tuple[tuple["Node", ...], ...]
    group: int = 0


@dataclass(frozen=True)
class Repeat:
    body: "Node"
    optional: bool
    many: bool


Node = Element | Choice | Repeat


class Syntax:
    """A pattern's tree, the names of its groups (None for a group without one), and whether it has `^`."""

    def __init__(self, source: str) -> None:
        self.source, self._place = source, 0
        self.names: list[str | None] = []
        self._read(_SPACE)
        self.anchored = self._accept("^")
        self.tree = Choice(self._sequences(depth=0, spaced_bars=False))
        if self._next:
            raise self._error(
                f'this {self._next} closes nothing. For the character itself, write "{self._next}".'
            )

    @property
    def _next(self) -> str:
        return self.source[self._place : self._place + 1]

    def _error(self, cause: str, place: int | None = None) -> PatternError:
        return PatternError.at(self.source, self._place if place is None else place, cause)

    def _accept(self, character: str) -> bool:
        found = self._next == character
        self._place += found
        return found

    def _read(self, expression: re.Pattern[str]) -> re.Match[str] | None:
        if found := expression.match(self.source, self._place):
            self._place = found.end()
        return found

    def _sequences(self, depth: int, spaced_bars: bool) -> tuple[tuple[Node, ...], ...]:
        """With `spaced_bars`, a bar with a space beside it parts whole sequences."""
        sequences: list[list[Node]] = [[]]
        while True:
            self._read(_SPACE)
            if self._next in ("", "|", *_CLOSERS.values()):
                if not sequences[-1] and (depth or self._next in ("", "|")):
                    raise self._error("a word or a label is missing here.")
                if self._next != "|":
                    return tuple(map(tuple, sequences))
                if not spaced_bars:
                    raise self._error("to choose between phrases, put them in square brackets: [a b | c].")
                self._place += 1
                sequences.append([])
            else:
                sequences[-1].append(self._item(depth, spaced_bars))

    def _item(self, depth: int, spaced_bars: bool) -> Node:
        marks = {"?"} if self._next == "(" else set()
        node = self._bracketed(depth) if self._next in _CLOSERS else self._element(marks, spaced_bars)
        self._marks(marks)
        if self._next == "*":
            raise self._error("* stands for letters within a word. For any number of something, write ?+.")
        if isinstance(node, Element) and self._next.strip() and self._next not in "{}[]()|":
            raise self._error(
                "a space is missing here. To search for a mark as such, put its word in quotes."
            )
        return Repeat(node, "?" in marks, "+" in marks) if marks else node

    def _marks(self, marks: set[str]) -> None:
        while self._next in ("?", "+"):
            marks.add(self._next)
            self._place += 1

    def _bracketed(self, depth: int) -> Choice:
        opener, start, group = self._next, self._place, 0
        if depth == MOST_DEPTH:
            raise self._error(f"brackets may be nested {MOST_DEPTH} deep at most.")
        self._place += 1
        if opener == "{":
            name = named[1] if (named := self._read(_GROUP_NAME)) else None
            if name and name in self.names:
                raise self._error(f"two groups are called {name}.", start + 1)
            self.names.append(name)
            group = len(self.names)
        sequences = self._sequences(depth + 1, spaced_bars=opener == "[")
        if not self._accept(_CLOSERS[opener]):
            raise self._error(f"this {opener} is not closed by a {_CLOSERS[opener]}.", start)
        return Choice(sequences, group)

    def _element(self, marks: set[str], spaced_bars: bool) -> Element:
        options: list[tuple[Atom, ...]] = []
        exclusions: list[Atom] = []
        while True:
            atoms = [self._atom()]
            while self._accept("/"):
                atoms.append(self._atom())
            if len(atoms) == 1 and atoms[0].negated:
                exclusions += atoms
            else:
                options.append(tuple(atoms))
            self._marks(marks)  # As in pattern.search, RB?|JJ? is an optional adverb or adjective.
            bar = _BAR.match(self.source, self._place)
            if not bar or (spaced_bars and bar[0] != "|") or self.source.startswith((*_CLOSERS,), bar.end()):
                return Element(tuple(options), tuple(exclusions))
            self._place = bar.end()

    def _atom(self) -> Atom:
        negated, start = self._accept("!"), self._place
        if listed := self._read(_LIST):
            return Atom(listed[1], start, "list", negated=negated)
        kind = named[1] if (named := self._read(_KIND)) else ""
        if kind and kind not in KINDS:
            raise self._error(
                f"{kind}= is not one of {'=, '.join(KINDS)}=. To name a group, write {{{kind}:...}}.", start
            )
        if quoted := self._read(_QUOTED):
            if not quoted[1].strip():
                raise self._error("there is nothing between these quotes.", start)
            return Atom(_ESCAPE.sub(r"\1", quoted[1]), start, kind, quoted=True, negated=negated)
        if bare := self._read(_BARE):
            wild = "*" in _ESCAPE.sub("", bare[0])
            if wild and "*" in _ESCAPE.findall(bare[0]):
                raise self._error("a word cannot have both a wildcard and a star of its own.", start)
            return Atom(_ESCAPE.sub(r"\1", bare[0]), start, kind, wild=wild, negated=negated)
        if self._next in ('"', "“"):
            raise self._error('this quote is not closed. For the character itself, write \\".')
        hint = f" For the character itself, write \\{self._next}" if self._next.strip() else ""
        raise self._error(f"a word or a label is missing here.{hint}")
