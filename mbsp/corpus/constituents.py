"""A Penn Treebank tree with what its brackets leave implicit: token numbers, heads and traces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

EMPTY = "-NONE-"
CLAUSES = frozenset({"S", "SQ", "SINV", "SBARQ"})
NOMINALS = frozenset({"NP", "WHNP", "NML", "NX"})
PUNCTUATION = frozenset({",", ".", ":", "``", "''", "-LRB-", "-RRB-", "(", ")", "HYPH", "NFP"})
NOUN_TAGS = ("NN", "PRP", "CD", "EX", "WP", "FW")
VERB_TAGS = ("VB", "MD", "AUX")
ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "-LSB-": "[", "-RSB-": "]"}
# Displaced phrases count where their trace is. The traces of passives and control (*) are not followed.
DISPLACEMENT = re.compile(r"\*(?:T|ICH|RNR)\*-(\d+)")


def unescaped(word: str) -> str:
    return ESCAPES.get(word) or word.replace("\\/", "/").replace("\\*", "*")


@dataclass(eq=False)
class Node:
    """A phrase, or a word under its tag. It covers the tokens from `start` to `end`, none if it is empty."""

    category: str
    start: int
    end: int
    word: str = ""
    functions: tuple[str, ...] = ()
    index: str = ""
    children: list["Node"] = field(default_factory=list)

    @classmethod
    def of(cls, tree: Any, start: int = 0) -> Self:
        """Take an `nltk.Tree`."""
        label = tree.label()
        if len(tree) == 1 and isinstance(tree[0], str):
            return cls(label, start, start + (label != EMPTY), tree[0])
        category, *marks = label.partition("=")[0].partition("|")[0].split("-")
        node = cls(category, start, start, functions=tuple(filter(str.isalpha, marks)))
        node.index = next(filter(str.isdigit, marks), "")
        for child in tree:
            if isinstance(child, str):
                raise ValueError(f"the word {child!r} has no tag of its own")
            node.children.append(cls.of(child, node.end))
            node.end = node.children[-1].end
        return node

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self) -> list["Node"]:
        return [node for node in self.walk() if node.word and node.is_overt]

    @property
    def is_overt(self) -> bool:
        return self.start < self.end

    @property
    def is_verb(self) -> bool:
        return bool(self.word) and self.category.startswith(VERB_TAGS)

    @cached_property
    def parts(self) -> list["Node"]:
        """The children that are neither empty nor punctuation."""
        return [child for child in self.children if child.is_overt and child.category not in PUNCTUATION]

    @property
    def trace(self) -> str:
        """The index of the displaced phrase that this empty one stands for, or ""."""
        if self.is_overt:
            return ""
        return next((match[1] for node in self.walk() if (match := DISPLACEMENT.fullmatch(node.word))), "")

    @cached_property
    def head_part(self) -> "Node | None":
        words = [part for part in self.parts if part.word]
        alike = [part for part in self.parts if part.category == self.category.removeprefix("WH")]
        if self.category in NOMINALS:
            nouns = [p for p in self.parts if p.category.startswith((*NOUN_TAGS, "NML", "NX", "QP"))]
            phrases = [part for part in self.parts if part.category in NOMINALS]
            choices = nouns[::-1] + phrases + words[::-1]
        elif self.category in ("PP", "WHPP"):
            choices = [word for word in words if word.category in ("IN", "TO")] + alike + words
        elif self.category == "VP" or self.category in CLAUSES:
            verbs = [part for part in self.parts if part.category == "VP"] + [w for w in words if w.is_verb]
            choices = verbs + [p for p in self.parts if "PRD" in p.functions or p.category in CLAUSES]
        elif self.category == "UCP":
            choices = [part for part in self.parts if part.children]
        else:
            choices = [word for word in words[::-1] if word.category != "CC"] + alike
        return next(iter(choices + self.parts), None)

    @property
    def head(self) -> "Node":
        """The head word; of a coordination, its first member's."""
        return self.head_part.head if self.head_part else self

    def conjuncts(self) -> list["Node"]:
        """The members of a coordination of phrases, or else the phrase itself."""
        head = self.head_part
        if head is None or head.word:
            return [self]
        if any(part.category in ("CC", "CONJP") for part in self.parts):
            members = [
                part
                for part in self.parts
                if part.category == head.category or (self.category == "UCP" and part.children)
            ]
            return [conjunct for member in members for conjunct in member.conjuncts()]
        return head.conjuncts() if head.category == self.category else [self]

    def verbs(self) -> list["Node"]:
        """The main verbs of a clause or verb phrase: auxiliaries are passed over, conjuncts all count."""
        if self.category != "VP" and self.category not in CLAUSES:
            return []
        below = [part for part in self.parts if part.category in ("VP", "SQ")]
        return [verb for part in below for verb in part.verbs()] or [p for p in self.parts if p.is_verb]
