"""The English model's training sentences: model-labelled text, some of it restyled, and generated ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from mbsp.data.corpus import Example

from .business import business_example
from .generated import Grammar
from .restyle import Restyler
from .sentences import example_of, read_sentences

GENERATED_PER_SHARD = 110
BUSINESS_PER_SHARD = 14
LEAST_NAME_COUNT = 10
THOROUGH_EVERY = 6  # shards; more would make the model larger but no better


def labelled_lemmas(shards: Sequence[Path]) -> dict[tuple[str, str], str]:
    """The lemma that each (word, tag) has most often, with the commonest entries last."""
    counts = Counter(
        (token.text.replace("’", "'"), token.tag, token.lemma.replace("’", "'"))
        for path in shards
        for sentence in read_sentences(path)
        for token in sentence
    )
    return {
        (word, tag): lemma
        for (word, tag, lemma), count in reversed(counts.most_common())
        if count >= LEAST_NAME_COUNT or tag not in ("NNP", "CD")  # Rare names and numbers teach nothing.
    }


def training_examples(shards: Sequence[Path], grammar: Grammar) -> Iterator[Example]:
    """The shards are shuffled, so that each fold has some of each source."""
    chance = grammar.chance
    restyled = Restyler(grammar.forms, grammar.names, chance)
    for number, path in enumerate(chance.sample(sorted(shards), len(shards))):
        source = f"{path.stem.rpartition('-')[0]} (model-labelled)"
        for sentence in read_sentences(path):
            yield example_of(restyled(sentence), source, thorough=number % THOROUGH_EVERY == 0)
        for _ in range(GENERATED_PER_SHARD):
            restyled.retype(sentence := grammar.sentence())
            example = example_of(sentence, "generated")
            del example.links["attachment"]  # Its prepositions attach at random.
            yield example
        for _ in range(BUSINESS_PER_SHARD):
            yield business_example(grammar.names)
