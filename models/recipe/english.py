"""From the sources to the English model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import spacy

from mbsp.corpus.universal import follow_guidelines
from mbsp.data.corpus import Corpus
from mbsp.pipeline import Pipeline
from mbsp.stages import STAGES, Lemmatizer, Lexicon, NameKeeper, TripleFinder
from mbsp.training.cascade import train_stages
from mbsp.training.distill.labelling import label
from mbsp.training.distill.teacher import SpacyTeacher

from . import texts, wordlists
from .caution import cautious
from .chance import Chance
from .corpus import labelled_lemmas, training_examples
from .generated import Grammar
from .propbank import Roleset
from .semantic import read_settings, train_semantic_stages
from .sentences import read_sentences
from .vectors import Vectors, organisations, vector_lists


def label_sources(folder: Path, rolesets: Sequence[Roleset], teacher: str, work: Path) -> None:
    """Write the shards of labelled text that `work` still lacks."""
    labeller = SpacyTeacher(teacher)
    for name, passages in texts.sources(folder, rolesets):
        label(passages, labeller, work, name, print)


def word_knowledge(shards: Sequence[Path], with_vectors: str) -> tuple[Lexicon, Lemmatizer, Grammar]:
    """The two stages that need no training, and a generator of sentences with the same words."""
    vectors, lemmas = Vectors.of(spacy.load(with_vectors).vocab), labelled_lemmas(shards)
    guessed = vector_lists(vectors, (sentence for path in shards for sentence in read_sentences(path)))
    verbs = wordlists.new_verbs(vectors.spellings)
    return (
        Lexicon.of(wordlists.word_lists(verbs) | guessed),
        replace(Lemmatizer.of(wordlists.corrected_lemmas(lemmas, verbs)), perfect=wordlists.PERFECT),
        Grammar(lemmas, organisations(vectors, guessed["naming"]), Chance(0)),
    )


def build(work: Path, with_vectors: str, rolesets: Sequence[Roleset]) -> Pipeline:
    """Train every stage on the shards in `work`."""
    shards = sorted(work.glob("*.conllu"))
    *ready, grammar = word_knowledge(shards, with_vectors)
    corpus = Corpus.of(training_examples(shards, grammar))
    follow_guidelines(corpus)
    settings = read_settings("english.toml", "links.toml")
    stages = list(train_stages(corpus, settings, ready, print, kinds=settings))
    stages += [*train_semantic_stages(stages, shards, rolesets, grammar), TripleFinder(), NameKeeper()]
    stages = [cautious(stage) if stage.kind == "relations" else stage for stage in stages]
    card = {"name": "english", "card": "english.md", "licence": "CC-BY-SA-4.0", "words": len(corpus.words)}
    return Pipeline(sorted(stages, key=lambda stage: STAGES.index(type(stage))), card)
