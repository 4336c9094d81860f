"""A retrieved sentence, with its noun chunks, names and facts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mbsp.apps.ask.keys import keys_of
from mbsp.apps.ask.kinds import KIND_OF_ENTITY, NAME
from mbsp.apps.ask.roles import COMPLEMENT, OBJECT, OF_EXTRA, SUBJECT
from mbsp.data.batch import Batch, Table
from mbsp.stages.tokens import is_one_of


class Part(NamedTuple):
    """A phrase of a fact."""

    role: str
    tokens: range
    chunk: int  # the first token of its main noun chunk


@dataclass(frozen=True)
class Statement:
    """A fact, with its phrases by their roles in the active voice."""

    verb: int  # -1 for an apposition
    status: str
    negated: bool
    source: str
    parts: list[Part]


@dataclass(eq=False)
class Reading:
    """Token numbers count from the start of the sentence."""

    words: list[str]
    lemmas: list[str]
    tags: list[str]
    noun_chunks: list[tuple[int, int]] = field(default_factory=list)
    entities: list[tuple[int, int, str]] = field(default_factory=list)  # each with its kind
    facts: list[Statement] = field(default_factory=list)

    @cached_property
    def keys(self) -> list[tuple[str, ...]]:
        """Each token's search keys."""
        return list(map(keys_of, self.lemmas))

    @cached_property
    def chunk_of(self) -> list[range]:
        """Each token's noun chunk, or the token alone."""
        spans = [range(token, token + 1) for token in range(len(self.words))]
        for start, end in self.noun_chunks:
            spans[start:end] = [range(start, end)] * (end - start)
        return spans

    @cached_property
    def equals(self) -> dict[int, list[range]]:
        """By their first tokens, the noun chunks that stand for the same thing: "Lima, the capital"."""
        equals: dict[int, list[range]] = {}
        for one, other in (fact.parts for fact in self.facts if fact.verb < 0 and len(fact.parts) == 2):
            equals.setdefault(one.chunk, []).append(self.chunk_of[other.chunk])
            equals.setdefault(other.chunk, []).append(self.chunk_of[one.chunk])
        return equals

    def word_before(self, token: int) -> str:
        """In lower case, the word before the token's noun chunk."""
        start = self.chunk_of[token].start
        return self.words[start - 1].lower() if start else ""

    def mentions(self, token: int, key: str | None) -> bool:
        """Whether the token's noun chunk has the key, or a chunk that stands for the same thing."""
        chunk = self.chunk_of[token]
        return any(key in self.keys[n] for span in (chunk, *self.equals.get(chunk.start, ())) for n in span)

    def facts_about(self, token: int) -> list[Statement]:
        """The facts of verbs that have the token in their shortest phrase."""
        sized = [
            (len(part.tokens), fact)
            for fact in self.facts
            for part in fact.parts
            if token in part.tokens and fact.verb >= 0
        ]
        shortest = min((size for size, _ in sized), default=0)
        return [fact for size, fact in sized if size == shortest]


def readings(batch: Batch) -> list[Reading]:
    """The sentences of a batch that has its facts."""
    if not len(batch):
        return []
    labels, bounds = batch.tokens.labels, batch.sentence_bounds.tolist()
    words, lemmas, tags = (labels[name].tolist() for name in ("word", "lemma", "tag"))
    found = [Reading(words[first:end], lemmas[first:end], tags[first:end]) for first, end in pairwise(bounds)]
    owners = np.repeat(np.arange(len(found)), np.diff(bounds)).tolist()

    def owner(token: int) -> tuple[Reading, int]:
        return found[owners[token]], bounds[owners[token]]

    nouns = is_one_of(batch.chunks.labels["type"], "NP").tolist()
    for is_noun, (start, end) in zip(nouns, _rows(batch.chunks, "start", "end"), strict=True):
        if is_noun:
            reading, first = owner(start)
            reading.noun_chunks.append((start - first, end - first))
    for start, end, label in _rows(batch.entities, "start", "end", "type"):
        reading, first = owner(start)
        reading.entities.append((start - first, end - first, KIND_OF_ENTITY.get(label, NAME)))

    extras: dict[int, list[tuple[int, int, str]]] = {}
    for fact, start, end, role in _rows(batch.extras, "fact", "start", "end", "role"):
        extras.setdefault(fact, []).append((start, end, role))
    sides = zip(
        *(
            _rows(batch.facts, f"{side}_start", f"{side}_end", f"{side}_head")
            for side in ("subject", "object")
        ),
        strict=True,
    )
    facts = _rows(batch.facts, "token", "verb", "predicate", "passive", "status", "negated", "source")
    for row, (fact, (subject, object_)) in enumerate(zip(facts, sides, strict=True)):
        token, verb, predicate, passive, status, negated, source = fact
        reading, first = owner(token)
        roles = _roles(predicate.split(), bool(passive), words[object_[0] - 1].lower())
        parts = [
            Part(role, range(start - first, end - first), reading.chunk_of[head - first].start)
            for role, (start, end, head) in zip(roles, (subject, object_), strict=True)
            if head >= 0
        ]
        for start, end, role in extras.get(row, ()):
            parts += _extra_parts(reading, range(start - first, end - first), role, bool(passive))
        reading.facts.append(Statement(max(verb - first, -1), status, bool(negated), source, parts))
    return found


def _rows(table: Table, *names: str) -> Iterator[tuple]:  # type: ignore[type-arg]
    return zip(*((table.ints | table.labels)[name].tolist() for name in names), strict=True)


def _roles(predicate: list[str], passive: bool, before_object: str) -> tuple[str, str]:
    """Of a fact's subject and object. A passive without an agent keeps "be" and its subject."""
    subject = OBJECT if passive and predicate[0] == "be" else SUBJECT
    if len(predicate) > 1 and predicate[-1] == before_object:
        return subject, before_object
    return subject, COMPLEMENT if predicate[0] == "be" else OBJECT


def _extra_parts(reading: Reading, tokens: range, role: str, passive: bool) -> Iterator[Part]:
    noun = next((start for start, _ in reading.noun_chunks if start in tokens), tokens.start)
    if any(reading.tags[token].startswith("VB") for token in range(tokens.start, noun)):
        return  # A clause has facts of its own.
    if role in OF_EXTRA:
        yield Part(OF_EXTRA[role], tokens, noun)
    if noun > tokens.start:
        preposition = reading.words[tokens.start].lower()
        yield Part(SUBJECT if passive and preposition == "by" else preposition, tokens, noun)
