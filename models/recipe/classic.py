"""The classic model: exact k-NN for the tutorial's stages, among the English model's lighter ones."""

from itertools import islice
from pathlib import Path

from mbsp.data.corpus import Corpus
from mbsp.pipeline import Pipeline
from mbsp.training.cascade import train_stages
from mbsp.training.settings import StageSettings

from .corpus import training_examples
from .english import word_knowledge

SENTENCES = 150_000  # With more, every search is slower.
OWN = ("tagger", "chunker", "relations", "entities")
WORD_KNOWLEDGE = ("lexicon", "lemmatizer")
LEFT_OUT = ("senses", "roles")


def corpus_of(work: Path, with_vectors: str) -> Corpus:
    """The start of the English model's corpus, whose sources are shuffled."""
    shards = sorted(work.glob("*.conllu"))
    *_, grammar = word_knowledge(shards, with_vectors)
    return Corpus.of(islice(training_examples(shards, grammar), SENTENCES))


def build(corpus: Corpus, english: Pipeline) -> Pipeline:
    """Train the preset `classic` on the corpus, and take the other stages from the English model."""
    settings = StageSettings.read().with_preset("classic").by_stage
    ready = [stage for stage in english.stages if stage.name in WORD_KNOWLEDGE]
    trained = train_stages(corpus, settings, ready, print, kinds=OWN)
    own = {stage.name: stage for stage in trained}
    stages = [own.get(stage.name, stage) for stage in english.stages if stage.name not in LEFT_OUT]
    return Pipeline(
        stages, english.card | {"name": "classic", "card": "classic.md", "words": len(corpus.words)}
    )
