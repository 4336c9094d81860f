"""Add a domain's sentences, lexicon or terms to a model, without the corpus that it was trained on."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mbsp.corpus.reading import read_corpus
from mbsp.corpus.wordlists import read_lexicon
from mbsp.correct.terms import learned_stage, steady_names, typed_terms, with_terms
from mbsp.data import spans
from mbsp.data.batch import Batch, Table
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Strings
from mbsp.errors import InputError, SettingsError
from mbsp.io.files import FilePath
from mbsp.kernels.overlays._domain import soften
from mbsp.learn.labeling.evidence import ADAPTATION
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.learn.labeling.training import classes_of, train_labeler
from mbsp.learn.labeling.vocabulary import Vocabulary
from mbsp.pipeline import Pipeline, as_pipeline
from mbsp.stages.learned import LearnedStage
from mbsp.stages.lemmatizer import Lemmatizer, commonest_lemmas
from mbsp.stages.overlays.domain import Domain, Gate
from mbsp.stages.overlays.lists import WordTags
from mbsp.stages.overlays.taught import general_words
from mbsp.stages.tokens import token_columns
from mbsp.tokenizer import from_words
from mbsp.training.cascade import FEWEST_FOR_FOLDS
from mbsp.training.evaluation import conventions
from mbsp.training.settings import StageSettings

# What the first new pass reads of the old model's guesses, so that it can learn their typical mistakes.
OLD_GUESSES = ("guess second", "guess guess[-1] guess[1]", "form.lower guess")


def adapt(
    model: Pipeline | FilePath | None = None,
    *,
    corpus: Any = None,
    lexicon: FilePath | Mapping[str, str | Iterable[str]] | None = None,
    terms: FilePath | Mapping[str, str | tuple[str, str]] | Iterable[str] | None = None,
    term_type: str | None = None,
    settings: FilePath | Mapping[str, Any] | None = None,
    encoding: str = "utf-8",
    **reading: Any,
) -> Pipeline:
    """A new model that knows all that the old one does, and this too.

    corpus    annotated sentences: anything that `read_corpus(corpus, **reading)` takes
    lexicon   a file of words with their tags and perhaps lemmas, or a dictionary from words to tags
    terms     a file of terms with their types and perhaps ids, or a dictionary from each term to its type
              or to (type, id); given a `term_type`, terms alone
    settings  the windows of the new passes, as for `train`
    """
    if corpus is None and lexicon is None and terms is None:
        raise SettingsError("there is nothing to add. Give a corpus, a lexicon or a term list.")
    pipeline = as_pipeline(model).taught([])
    added = []
    if corpus is not None:
        gold = Corpus.of(read_corpus(corpus, encoding=encoding, **reading))
        pipeline = _with_domain(pipeline, gold, StageSettings.read(settings or {}))
        added += gold.sources.names.items
    if lexicon is not None:
        added.append(_name(lexicon, "lexicon"))
        pipeline = _with_lexicon(pipeline, list(_entries(lexicon, encoding)), added[-1])
    if terms is not None:
        added.append(_name(terms, "terms"))
        pipeline = with_terms(pipeline, typed_terms(terms, term_type, encoding), added[-1])
    card = pipeline.card | {"adapted": [*pipeline.card.get("adapted", ()), *added]}
    return Pipeline(pipeline.stages, card, enable=pipeline.names, profile=pipeline.profile)


def _name(given: object, default: str) -> str:
    return Path(given).name if isinstance(given, str | os.PathLike) else default


def _with_domain(pipeline: Pipeline, corpus: Corpus, settings: StageSettings) -> Pipeline:
    stages = [stage for stage in pipeline.active if getattr(stage, "layer", "") in corpus.annotated]
    if not stages:
        raise InputError(
            f"the model has no stage for the corpus's {', '.join(['words', *corpus.annotated])}."
        )
    batch = replace(corpus.batch(), profile=pipeline.profile)
    available, general = {"word"}, general_words(pipeline.stages)
    for stage in pipeline.active[: pipeline.active.index(stages[-1]) + 1]:
        if stage in stages and isinstance(stage, Lemmatizer):
            stage = stage.extended(commonest_lemmas(batch, corpus))
        if stage in stages and isinstance(stage, LearnedStage) and stage.kind in settings.by_stage:
            stage = _refined(stage, batch, corpus, settings.fitted(stage.kind, available), general)
        else:
            stage(batch)
        available.update(stage.provides)
        pipeline = pipeline.replace(stage.name, stage)
    return _with_new_names(pipeline, corpus) if "entities" in [stage.name for stage in stages] else pipeline


def _with_new_names(pipeline: Pipeline, corpus: Corpus) -> Pipeline:
    """The passes know a new type only in the domain's kind of sentence, so its names are listed as well."""
    stage = learned_stage(pipeline, "entities")
    new_types = {kind for overlay in stage.overlays for kind in getattr(overlay, "new_types", ())}
    terms = [term for term in steady_names(corpus) if term.type in new_types]
    source = ", ".join(corpus.sources.names)
    return with_terms(pipeline, terms, source, ADAPTATION) if terms else pipeline


def _refined(
    stage: LearnedStage, batch: Batch, corpus: Corpus, settings: LabelerSettings, general: Vocabulary
) -> LearnedStage:
    """Train passes that start from the stage's guesses, and label `batch` with held-out predictions."""
    frame = stage.instances(batch)
    guesses = stage.guess(batch, frame)
    if stage.layer in ("tag", "entity"):
        found = stage.decisions(batch, frame, guesses)
        labels = _completed_entities(corpus, found) if stage.layer == "entity" else _same_tags(corpus, found)
        corpus = replace(corpus, labels=corpus.labels | {stage.layer: labels})
    answers, known = stage.answers(batch, frame, corpus)
    if not known.any():
        stage.apply(batch, frame, guesses)
        return stage
    first, *rest = settings.passes
    first = replace(first, descents=(*first.descents, *OLD_GUESSES)) if first.descents else first
    guesses.widen(classes_of(answers, known, guesses.labels)[0])
    soften(guesses.scores, len(stage.labels))
    labeler, guesses = train_labeler(
        replace(settings, passes=(first, *rest)), frame, answers, known, corpus.source_numbers(), guesses
    )
    domain = Domain.over(stage, labeler, Gate.of(batch, general), tuple(corpus.sources.names))
    stage = replace(stage, overlays=(*stage.overlays, domain))
    stage.apply(
        batch, frame, guesses if len(corpus.sources) >= FEWEST_FOR_FOLDS else stage.guess(batch, frame)
    )
    return stage


def _same_tags(corpus: Corpus, found: Column) -> Column:
    """The corpus's tags. Those of another tag set would leave the later stages with nothing to read."""
    tags = corpus.labels["tag"]
    if 2 * tags.map(set(found.names).__contains__).sum() < tags.map(bool).sum():
        raise InputError("the corpus has another tag set than the model. Train a new one with `mbsp train`.")
    return tags


def _completed_entities(corpus: Corpus, found: Column) -> Column:
    """A corpus that marks only genes says nothing against the people that the model finds in it."""
    tags, bounds = corpus.labels["entity"], corpus.sentence_bounds
    marked, guessed = spans.read_spans(tags, bounds), spans.read_spans(found, bounds)
    types = set(marked.labels["type"].tolist())
    ours = {
        theirs: own
        for own, theirs in conventions.corpus_entity_names(types, set(guessed.labels["type"].names)).items()
    }
    types = {ours.get(kind, kind) for kind in types}
    before = np.append(0, np.cumsum(spans.span_of_each(marked, len(tags)) >= 0))
    free = before[guessed.ints["start"]] == before[guessed.ints["end"]]
    kept = free & ~guessed.labels["type"].map(types.__contains__)
    both = Table(
        {end: np.append(marked.ints[end], guessed.ints[end][kept]) for end in ("start", "end")},
        {
            "type": marked.labels["type"]
            .renamed(lambda kind: ours.get(kind, kind))
            .followed_by(guessed.labels["type"].take(kept))
        },
    )
    completed = spans.write_spans(both, len(tags)).renamed(str)
    return Column(np.where(tags.map(bool), completed.codes + 1, 0), Strings.of(["", *completed.names]))


def _entries(
    lexicon: FilePath | Mapping[str, str | Iterable[str]], encoding: str
) -> Iterator[tuple[str, str, str]]:
    if not isinstance(lexicon, Mapping):
        return read_lexicon(lexicon, encoding)
    return (
        (word, tag, "")
        for word, tags in lexicon.items()
        for tag in (tags.split() if isinstance(tags, str) else tags)
    )


def _with_lexicon(pipeline: Pipeline, entries: list[tuple[str, str, str]], source: str) -> Pipeline:
    if not entries:
        raise InputError("the lexicon is empty.")
    tagger = learned_stage(pipeline, "tagger")
    spelled = {tag.lower(): tag for tag in tagger.labels} | {tag: tag for tag in tagger.labels}
    batch = replace(from_words([[word] for word, _, _ in entries]), profile=pipeline.profile)
    words = token_columns(batch)["form"].tolist()
    tags, lemmas = defaultdict[str, frozenset[str]](frozenset), {}
    for word, (_, tag, lemma) in zip(words, entries, strict=True):
        if tag not in spelled and tag.lower() not in spelled:
            raise InputError(
                f"{source}: {word!r} has the tag {tag!r}. The model's tags are {' '.join(tagger.labels)}"
            )
        tag = spelled.get(tag) or spelled[tag.lower()]
        tags[word] |= {tag}
        if lemma:
            lemmas[word, tag] = lemma
    overlays = (*tagger.overlays, WordTags.of(tags, tagger.labels, source))
    pipeline = pipeline.replace("tagger", replace(tagger, overlays=overlays))
    if lemmas and isinstance(lemmatizer := pipeline["lemmatizer"], Lemmatizer):
        pipeline = pipeline.replace("lemmatizer", lemmatizer.extended(lemmas))
    return pipeline
