"""One pass over a corpus, counting all that an ontology is made from."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from mbsp.apps.ontology.language import section_of
from mbsp.apps.ontology.model import IsA
from mbsp.apps.ontology.patterns import listed_links, stated_links
from mbsp.apps.ontology.terms import Mentions
from mbsp.apps.parsing import fact_finder, knows_english
from mbsp.data.batch import Batch
from mbsp.data.rows import pnp_ends
from mbsp.learn.labeling.features import sequence_of
from mbsp.pipeline import Pipeline, as_pipeline
from mbsp.stages.language import language_of
from mbsp.stages.tokens import in_tag_class, is_one_of
from mbsp.support.parallel import ordered_map, thread_count

Contexts = Counter[tuple[str, str]]  # by noun and context


@dataclass
class Evidence:
    """All that was counted in a corpus."""

    tokens: int = 0
    terms: Counter[str] = field(default_factory=Counter)
    heads: dict[str, str] = field(default_factory=dict)  # of the terms
    links: list[IsA] = field(default_factory=list)
    verbs: Contexts = field(default_factory=Counter)
    phrases: Contexts = field(default_factory=Counter)  # modifiers, lists and prepositions
    windows: dict[int, Contexts] = field(default_factory=dict)  # by the words that they reach to each side
    is_english: bool = True

    def parsed_contexts(self) -> Contexts:
        """Those of verbs and of phrases together."""
        return self.verbs + self.phrases

    def add(self, other: "Evidence") -> None:
        """Count in another part of the corpus."""
        self.tokens += other.tokens
        self.terms.update(other.terms)
        self.is_english &= other.is_english
        self.heads |= other.heads
        self.links += other.links
        self.verbs.update(other.verbs)
        self.phrases.update(other.phrases)
        for width, contexts in other.windows.items():
            self.windows.setdefault(width, Counter()).update(contexts)


class Examiner:
    """Parses a batch of tokens, and counts what is in it. Threads may share it."""

    def __init__(self, pipeline: Pipeline | None = None, windows: Iterable[int] = ()) -> None:
        pipeline = as_pipeline(pipeline)
        self.parser = fact_finder(pipeline, also=["pos"])
        self._section, self._widths = section_of(pipeline), tuple(windows)
        self._is_english = knows_english(pipeline)

    def __call__(self, batch: Batch) -> Evidence:
        if not len(batch):
            return Evidence()
        mentions = Mentions.of(self.parser.run(batch), self._section)
        nouns = dict(zip(mentions.heads.tolist(), mentions.nouns, strict=True))
        return Evidence(
            len(batch),
            Counter(mentions.texts),
            dict(zip(mentions.texts, mentions.nouns, strict=True)),
            [*listed_links(batch, mentions, self._section), *stated_links(batch, mentions, self._section)],
            Counter(_verb_contexts(batch, nouns)),
            Counter(_phrase_contexts(batch, mentions, nouns)),
            {width: Counter(_window_contexts(batch, nouns, width)) for width in self._widths},
            self._is_english,
        )


def gather_evidence(
    batches: Iterable[Batch],
    pipeline: Pipeline | None = None,
    *,
    windows: Iterable[int] = (),
    threads: int | None = None,
) -> Evidence:
    """Parse batches of tokens, and count. `windows` asks for plain co-occurrence too, to compare with."""
    return summed(ordered_map(Examiner(pipeline, windows), batches, thread_count(threads)))


def summed(parts: Iterable[Evidence]) -> Evidence:
    """The evidence of a whole corpus."""
    total = Evidence()
    for part in parts:
        total.add(part)
    return total


def _verb_contexts(batch: Batch, nouns: dict[int, str]) -> Iterator[tuple[str, str]]:
    """The roles that facts give a noun. Their status does not matter: what is not eaten is still food."""
    facts, extras, lemmas = batch.facts.ints, batch.extras.ints, _lemmas(batch)
    copula = language_of(batch.profile).entry("facts.copula")
    columns = (facts[name].tolist() for name in ("verb", "subject_head", "object_head", "passive"))
    found = {}  # A verb with several objects has a fact for each, and its subject counts once.
    for verb, subject, object_, passive, predicate in zip(
        *columns, batch.facts.labels["predicate"].tolist(), strict=True
    ):
        if verb < 0:
            continue
        lacks_agent = passive and predicate.startswith(f"{copula} ")
        found[verb, subject] = f"{'object' if lacks_agent else 'subject'} of {lemmas[verb]}"
        if predicate != copula:
            found[verb, object_] = f"object of {predicate.removeprefix(f'{copula} ' * lacks_agent).lower()}"
    # An extra that starts with a preposition is about the noun of that phrase.
    chunks = batch.chunks.ints
    openers = np.flatnonzero(chunks["pnp"] == np.arange(len(chunks["pnp"])))
    ends = chunks["head"][pnp_ends(batch.chunks)[openers] - 1]
    noun_after = dict(zip(chunks["start"][openers].tolist(), ends.tolist(), strict=True))
    for verb, start in zip(facts["verb"][extras["fact"]].tolist(), extras["start"].tolist(), strict=True):
        if start in noun_after:
            found[verb, noun_after[start]] = f"object of {lemmas[verb]} {lemmas[start]}"
    return ((nouns[noun], context) for (_, noun), context in found.items() if noun in nouns)


def _lemmas(batch: Batch) -> list[str]:
    labels = batch.tokens.labels
    return labels.get("lemma", labels["word"]).renamed(str.lower).tolist()


def _phrase_contexts(batch: Batch, mentions: Mentions, nouns: dict[int, str]) -> Iterator[tuple[str, str]]:
    """A noun's modifiers, the nouns that it is listed with, and those that a preposition joins it to."""
    lemmas, chunks = _lemmas(batch), batch.chunks.ints
    joins = (in_tag_class(batch, "conjunction") | is_one_of(batch.tokens.labels["word"], ",", "、")).tolist()
    for start, end, (head, noun) in zip(
        mentions.starts.tolist(), mentions.ends.tolist(), nouns.items(), strict=True
    ):
        for token in (*range(start, head), *range(head + 1, end)):
            yield noun, f"modified by {lemmas[token]}"
        if start - 2 in nouns and joins[start - 1]:
            for member in (noun, nouns[start - 2]):
                yield noun, f"listed with {member}"
                yield nouns[start - 2], f"listed with {member}"
    if "anchor" not in chunks:
        return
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
