"""One pass over a corpus, counting all that an ontology is made from."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from mbsp.apps.ontology.model import IsA
from mbsp.apps.ontology.patterns import find_links
from mbsp.apps.ontology.terms import Mentions, head_of
from mbsp.apps.parsing import CLAUSES, parser_with
from mbsp.apps.slots import OBJECT, SUBJECT, find_slots
from mbsp.data.batch import Batch
from mbsp.data.rows import pnp_ends
from mbsp.learn.labeling.features import sequence_of
from mbsp.pipeline import Pipeline
from mbsp.support.parallel import ordered_map, thread_count

ROLE_NAMES = {SUBJECT: "subject of", OBJECT: "object of"}

Contexts = Counter[tuple[str, str]]  # by noun and context


@dataclass
class Evidence:
    tokens: int = 0
    terms: Counter[str] = field(default_factory=Counter)
    links: list[IsA] = field(default_factory=list)
    verbs: Contexts = field(default_factory=Counter)
    phrases: Contexts = field(default_factory=Counter)  # modifiers, lists and prepositions
    windows: dict[int, Contexts] = field(default_factory=dict)  # by the words that they reach to each side

    def parsed_contexts(self) -> Contexts:
        return self.verbs + self.phrases

    def add(self, other: "Evidence") -> None:
        self.tokens += other.tokens
        self.terms.update(other.terms)
        self.links += other.links
        self.verbs.update(other.verbs)
        self.phrases.update(other.phrases)
        for width, contexts in other.windows.items():
            self.windows.setdefault(width, Counter()).update(contexts)


def gather_evidence(
    batches: Iterable[Batch],
    pipeline: Pipeline | None = None,
    *,
    windows: Iterable[int] = (),
    threads: int | None = None,
) -> Evidence:
    """Parse batches of tokens, and count. `windows` asks for plain co-occurrence too, to compare with."""
    parser, widths = parser_with(pipeline, CLAUSES), tuple(windows)
    parser = parser.without(*{"entities", "functions"}.intersection(parser.names))

    def examine(batch: Batch) -> Evidence:
        mentions = Mentions.of(parser.run(batch))
        nouns = dict(zip((mentions.ends - 1).tolist(), map(head_of, mentions.texts), strict=True))
        return Evidence(
            len(batch),
            Counter(mentions.texts),
            list(find_links(batch, mentions)),
            Counter(_verb_contexts(batch, nouns)),
            Counter(_phrase_contexts(batch, mentions, nouns)),
            {width: Counter(_window_contexts(batch, nouns, width)) for width in widths},
        )

    total = Evidence()
    for evidence in ordered_map(examine, filter(len, batches), thread_count(threads)):
        total.add(evidence)
    return total


def _verb_contexts(batch: Batch, nouns: dict[int, str]) -> Iterator[tuple[str, str]]:
    slots = find_slots(batch)
    verbs = batch.tokens.labels["lemma"].take(slots.ints["verb"]).tolist()
    for verb, role, filler in zip(
        verbs, slots.labels["role"].tolist(), slots.ints["filler"].tolist(), strict=True
    ):
        if filler in nouns and role in ROLE_NAMES:
            yield nouns[filler], f"{ROLE_NAMES[role]} {verb.lower()}"
        elif filler in nouns and role.islower():
            yield nouns[filler], f"{ROLE_NAMES[OBJECT]} {verb.lower()} {role}"


def _phrase_contexts(batch: Batch, mentions: Mentions, nouns: dict[int, str]) -> Iterator[tuple[str, str]]:
    """A noun's modifiers, the nouns that it is listed with, and those that a preposition joins it to."""
    lemmas, chunks = batch.tokens.labels["lemma"].renamed(str.lower).tolist(), batch.chunks.ints
    for start, (head, noun) in zip(mentions.starts.tolist(), nouns.items(), strict=True):
        for token in range(start, head):
            yield noun, f"modified by {lemmas[token]}"
        if start - 2 in nouns and lemmas[start - 1] in (",", "and", "or"):
            for member in (noun, nouns[start - 2]):
                yield noun, f"listed with {member}"
                yield nouns[start - 2], f"listed with {member}"
    openers = np.flatnonzero(chunks["anchor"] >= 0)
    heads = chunks["head"][
        np.stack([chunks["anchor"][openers], openers, pnp_ends(batch.chunks)[openers] - 1])
    ]
    for anchor, preposition, noun_token in heads.T.tolist():
        if anchor in nouns and noun_token in nouns:
            yield nouns[anchor], f"before {lemmas[preposition]} {nouns[noun_token]}"
            yield nouns[noun_token], f"after {nouns[anchor]} {lemmas[preposition]}"


def _window_contexts(batch: Batch, nouns: dict[int, str], width: int) -> Iterator[tuple[str, str]]:
    contexts = batch.tokens.labels["lemma"].renamed(lambda lemma: f"near {lemma.lower()}")
    heads, names = np.fromiter(nouns, np.int32), np.array(list(nouns.values()), dtype=object)
    sentences = np.pad(sequence_of(batch.sentence_bounds), (0, width), constant_values=-1)
    for offset in (*range(-width, 0), *range(1, width + 1)):
        inside = sentences[heads + offset] == sentences[heads]
        yield from zip(names[inside], contexts.take(heads[inside] + offset).tolist(), strict=True)
