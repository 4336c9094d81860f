"""A retrieved sentence, with its noun chunks, names and slots."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from mbsp.apps.ask.keys import keys_of
from mbsp.apps.ask.kinds import KIND_OF_ENTITY, NAME
from mbsp.apps.slots import find_slots
from mbsp.data.batch import Batch
from mbsp.stages.tokens import is_one_of

# What may stand between two noun chunks that mean the same thing.
APPOSITION_LINKS = ("", ",", "(", "-LRB-", ":", "—", "--", ", or", "known as", "called", "named")


@dataclass(eq=False)
class Reading:
    """Token numbers count from the start of the sentence."""

    words: list[str]
    lemmas: list[str]
    tags: list[str]
    noun_chunks: list[tuple[int, int]] = field(default_factory=list)
    entities: list[tuple[int, int, str]] = field(default_factory=list)  # each with its kind
    slots: list[tuple[int, str, int]] = field(default_factory=list)  # verb, role and filler
    negated: set[int] = field(default_factory=set)  # verbs

    @cached_property
    def keys(self) -> list[tuple[str, ...]]:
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
        words, chunks = [*self.words, ""], [range(*span) for span in self.noun_chunks]
        equals: dict[int, list[range]] = {chunk.start: [] for chunk in chunks}
        head = None  # of a chain such as "the mayor of Lima"
        for left, right in pairwise(chunks):
            head = head or left
            between, possessed = " ".join(words[left.stop : right.start]), self.tags[right.start] == "POS"
            listed = between == "," and not {"and", "or"}.isdisjoint(words[right.stop : right.stop + 2])
            if between in APPOSITION_LINKS and not possessed and not listed:
                equals[head.start].append(right)
                equals[right.start].append(head)
            if between not in ("of", "for"):
                head = None
        return equals

    def word_before(self, token: int) -> str:
        """In lower case, the word before the token's noun chunk."""
        start = self.chunk_of[token].start
        return self.words[start - 1].lower() if start else ""

    def mentions(self, token: int, key: str | None) -> bool:
        """Whether the token's noun chunk has the key, or a chunk that stands for the same thing."""
        chunk = self.chunk_of[token]
        return any(key in self.keys[n] for span in (chunk, *self.equals.get(chunk.start, ())) for n in span)


def readings(batch: Batch) -> list[Reading]:
    if not len(batch):
        return []
    labels, bounds = batch.tokens.labels, batch.sentence_bounds.tolist()
    words, lemmas, tags = (labels[name].tolist() for name in ("word", "lemma", "tag"))
    found = [Reading(words[first:end], lemmas[first:end], tags[first:end]) for first, end in pairwise(bounds)]
    owners = np.repeat(np.arange(len(found)), np.diff(bounds)).tolist()

    def owner(token: int) -> tuple[Reading, int]:
        return found[owners[token]], bounds[owners[token]]

    nouns = is_one_of(batch.chunks.labels["type"], "NP")
    for start, end in zip(
        *(batch.chunks.ints[name][nouns].tolist() for name in ("start", "end")), strict=True
    ):
        reading, first = owner(start)
        reading.noun_chunks.append((start - first, end - first))
    spans = (batch.entities.ints[name].tolist() for name in ("start", "end"))
    for start, end, label in zip(*spans, batch.entities.labels["type"].tolist(), strict=True):
        reading, first = owner(start)
        reading.entities.append((start - first, end - first, KIND_OF_ENTITY.get(label, NAME)))
    slots = find_slots(batch)
    ends = (slots.ints[name].tolist() for name in ("verb", "filler"))
    for verb, filler, role in zip(*ends, slots.labels["role"].tolist(), strict=True):
        reading, first = owner(verb)
        reading.slots.append((verb - first, role, filler - first))
    for verb in batch.triples.ints["verb"][batch.triples.ints["negated"] > 0].tolist():
        reading, first = owner(verb)
        reading.negated.add(verb - first)
    return found
