"""The classic model: exact k-NN for the tutorial's stages, among the English model's lighter ones."""

from mbsp.data.corpus import Corpus
from mbsp.pipeline import Pipeline
from mbsp.training.cascade import train_stages
from mbsp.training.settings import StageSettings

OWN = ("tagger", "chunker", "relations", "entities")
WORD_KNOWLEDGE = ("lexicon", "lemmatizer")
LEFT_OUT = ("senses", "roles")


def build(corpus: Corpus, english: Pipeline) -> Pipeline:
    """Train the preset `classic` on the corpus of the English model, and take the other stages from that."""
    settings = StageSettings.read().with_preset("classic").by_stage
    ready = [stage for stage in english.stages if stage.kind in WORD_KNOWLEDGE]
    trained = train_stages(corpus, settings, ready, print, kinds=OWN)
    own = {stage.kind: stage for stage in trained}
    stages = [own.get(stage.kind, stage) for stage in english.stages if stage.kind not in LEFT_OUT]
    return Pipeline(
        stages, english.card | {"name": "classic", "card": "classic.md", "words": len(corpus.words)}
    )
