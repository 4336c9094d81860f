"""Annotated sentences, one by one and gathered into columns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch, Table
from mbsp.data.strings import Column, Ints

MOST_SOURCES = 64


class Link(NamedTuple):
    """Two tokens of a sentence, counted from 0. Links outlast any change in how tokens are chunked."""

    head: int
    dependent: int
    type: str


class Token(NamedTuple):
    """A piece of running text. It is one word or, like French "du", several."""

    text: str
    n_words: int
    after: str  # "", a space, or a blank line where a paragraph ends


@dataclass
class Example:
    """One sentence with whatever is known of it. A layer that is absent is unknown, not empty.

    labels  tag, lemma, sense ("" for a token without one); chunk, entity (IOB2);
            pos (the universal tag), morph (UD's features, "_" for none), xpos (tags too many to be `tag`)
    links   relation    verb -> the head of its SBJ, OBJ, IOBJ, PRD or bare adverbial (ADV)
            attachment  anchor -> a preposition (PP), or antecedent -> a relative pronoun (REL)
            function    verb -> an adverbial's head or preposition: TMP, LOC, LGS ..., or "" for none
            role        verb -> the head or preposition of its ARG0, ARG1, TMP ...; and verb -> itself, as ""
            dependency  head -> dependent, with a treebank's own label; the root is its own head
    tokens  how the sentence was written, if that is known
    """

    words: list[str]
    labels: dict[str, list[str]] = field(default_factory=dict)
    links: dict[str, list[Link]] = field(default_factory=dict)
    source: str = ""
    tokens: list[Token] = field(default_factory=list, compare=False)


@dataclass
class Corpus:
    sentence_bounds: Ints
    words: Column
    labels: dict[str, Column]  # "" where unknown
    links: dict[str, Table]  # ints head and dependent, counted over the whole corpus; label type
    annotated: dict[str, NDArray[np.bool_]]  # for each layer, the sentences that have it
    sources: Column  # each sentence's
    tokens: list[list[Token]] = field(default_factory=list)  # each sentence's; empty where unknown

    @classmethod
    def of(cls, examples: Iterable[Example]) -> Self:
        words: list[str] = []
        labels: dict[str, list[str]] = {}
        links: dict[str, list[tuple[int, int, str]]] = {}
        annotated: dict[str, list[int]] = {}
        bounds, sources, tokens = [0], [], []
        for number, example in enumerate(example for example in examples if example.words):
            start = len(words)
            for layer, values in example.labels.items():
                column = labels.setdefault(layer, [])
                column += [""] * (start - len(column)) + values
            for layer, found in example.links.items():
                links.setdefault(layer, []).extend((start + h, start + d, kind) for h, d, kind in found)
            for layer in (*example.labels, *example.links):
                annotated.setdefault(layer, []).append(number)
            words += example.words
            bounds.append(len(words))
            sources.append(example.source)
            tokens.append(example.tokens)
        return cls(
            np.array(bounds, dtype=np.int32),
            Column.of(words),
            {
                layer: Column.of(values + [""] * (len(words) - len(values)))
                for layer, values in labels.items()
            },
            {layer: link_table(found) for layer, found in links.items()},
            {layer: np.isin(np.arange(len(sources)), numbers) for layer, numbers in annotated.items()},
            Column.of(sources),
            tokens,
        )

    def batch(self) -> Batch:
        """The words alone, for stages to work on. Each sentence is a text of its own."""
        return Batch(
            self.sentence_bounds, Table(labels={"word": self.words}), text_bounds=self.sentence_bounds
        )

    def source_numbers(self) -> Ints:
        """Each sentence's source. A memory tells 64 apart; any more share the last number."""
        return np.minimum(self.sources.codes, MOST_SOURCES - 1)


def link_table(links: list[tuple[int, int, str]]) -> Table:
    heads, dependents = (np.array([link[end] for link in links], dtype=np.int32) for end in (0, 1))
    return Table({"head": heads, "dependent": dependents}, {"type": Column.of(link[2] for link in links)})
