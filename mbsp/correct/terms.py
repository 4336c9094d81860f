"""Add a list of terms to a model's entity tagger."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mbsp.corpus.wordlists import Term, read_terms
from mbsp.data.corpus import Corpus, Example
from mbsp.data.spans import read_spans, span_of_each
from mbsp.data.strings import Column, Ints, ranges
from mbsp.errors import InputError, SettingsError
from mbsp.learn.labeling.evidence import TERM_LIST
from mbsp.pipeline import Pipeline
from mbsp.stages.learned import LearnedStage
from mbsp.stages.overlays.lists import Terms
from mbsp.stages.overlays.taught import COMMON, general_words
from mbsp.stages.tokens import in_tag_class, token_columns
from mbsp.tokenizer import from_words, tokenize_many
from mbsp.training.cascade import train

STEADY = 0.75  # of a name's occurrences must be marked alike, for it to be listed


def typed_terms(terms: Any, kind: str | None, encoding: str) -> list[Term]:
    """The terms of a file or a dictionary; given their `kind`, also of a list."""
    if isinstance(terms, str | os.PathLike):
        return read_terms(terms, encoding, kind)
    if kind:
        return [Term(text, kind) for text in terms]
    if not isinstance(terms, Mapping):
        raise SettingsError("terms without types need a term_type.")
    return [
        Term(text, meaning) if isinstance(meaning, str) else Term(text, *map(str, meaning))
        for text, meaning in terms.items()
    ]


def steady_names(corpus: Corpus) -> list[Term]:
    """The names that a corpus marks with one type nearly wherever it has their words."""
    tags, words = corpus.labels["entity"], corpus.words.tolist()
    marked, lowered = read_spans(tags, corpus.sentence_bounds), [word.lower() for word in words]
    is_free = (tags.map(bool) & (span_of_each(marked, len(tags)) < 0)).tolist()
    types = defaultdict[tuple[str, ...], Counter[str]](Counter)
    spellings: dict[tuple[str, ...], str] = {}
    for start, end, kind in zip(
        marked.ints["start"], marked.ints["end"], marked.labels["type"].tolist(), strict=True
    ):
        name, spelling = tuple(lowered[start:end]), " ".join(words[start:end])
        types[name][kind] += 1
        spellings[name] = max(spelling, spellings.get(name, ""))  # Small letters win over capitals.
    sizes = defaultdict[str, set[int]](set)
    for name in types:
        sizes[name[0]].add(len(name))
    for start, word in enumerate(lowered):
        for size in sizes.get(word, ()):
            run = tuple(lowered[start : start + size])
            # Unmarked in lower case, "as" says nothing against "AS".
            if run in types and all(is_free[start : start + size]):
                types[run][""] += spellings[run].islower() or spellings[run] == " ".join(
                    words[start : start + size]
                )
    usual = ((name, *counts.most_common(1)[0], counts.total()) for name, counts in types.items())
    return [
        Term(spellings[name], kind) for name, kind, count, total in usual if kind and count >= STEADY * total
    ]


def with_terms(pipeline: Pipeline, terms: Sequence[Term], source: str, title: str = TERM_LIST) -> Pipeline:
    """A pipeline whose entity tagger also finds these terms. `title` and `source` name them."""
    if all(stage.name != "entities" for stage in pipeline.stages):  # as in a treebank's model
        pipeline = pipeline.append(train([Example(["."], {"entity": ["O"]})])["entities"])
    stage = learned_stage(pipeline, "entities")
    terms = list({term.text: term for term in terms if term.text.strip()}.values())
    if not terms:
        raise InputError("the term list is empty.")
    if blank := [term.text for term in terms if not term.type.strip()]:
        raise InputError(f"the term {blank[0]!r} has no type.")
    meanings = [("_".join(term.type.split()), term.id) for term in terms]
    batch, sentences = tokenize_many([term.text for term in terms], splitter=pipeline.splitter)
    batch.profile, bounds = pipeline.profile, batch.sentence_bounds[sentences]
    words = token_columns(batch)["form"]
    own_types = {label[2:] for label in stage.labeler.labels}
    is_name = np.array([kind in own_types for kind, _ in meanings])
    cased = np.flatnonzero(_needs_capitals(pipeline, words, bounds, is_name))

    # Those whose capitals matter are listed as they are and all in capitals, and the others in lower case.
    chosen = np.concatenate([cased, np.arange(len(terms))])
    spellings = np.concatenate([np.full(len(cased), 2), np.isin(np.arange(len(terms)), cased)])
    owners, rows = ranges(bounds[chosen], bounds[chosen + 1])
    spelled = words.renamed(str.lower).followed_by(words).followed_by(words.renamed(str.upper))
    earlier = pipeline.stages[: pipeline.stages.index(stage)]
    overlay = Terms.of(
        spelled.take(rows + len(words) * spellings[owners]),
        np.append(0, np.cumsum(np.diff(bounds)[chosen])),
        [meanings[term] for term in chosen],
        stage.labels,
        inflected=any("lemma" in other.provides and not other.optional for other in earlier),
        source=source,
    )
    return pipeline.replace(
        "entities", replace(stage, overlays=(*stage.overlays, replace(overlay, title=title)))
    )


def _needs_capitals(pipeline: Pipeline, words: Column, bounds: Ints, is_name: np.ndarray) -> np.ndarray:
    """Whether each term would be ordinary words in lower case, as WHO, Apple and Best Buy would.

    Many lists give every term capitals, so a compound noun such as Heart Attack does not need them.
    """
    lowered, sizes = words.renamed(str.lower), np.diff(bounds)
    is_common = general_words(pipeline.stages).surprise(lowered.names)[lowered.codes] < COMMON
    n_common, n_capitals = (
        np.diff(np.append(0, np.cumsum(marks))[bounds])
        for marks in (is_common, words.map(lambda word: word != word.lower()))
    )
    needs = (n_common == sizes) & (n_capitals > 0)
    doubtful = np.flatnonzero(needs & (sizes > 1) & ~is_name)
    needs[doubtful[n_capitals[doubtful] == 1]] = False  # as in "Heart attack"
    if len(doubtful):
        phrases = [[lowered[row] for row in range(bounds[term], bounds[term + 1])] for term in doubtful]
        if "tag" in (batch := pipeline.run(from_words(phrases))).tokens.labels:
            is_noun, ends = in_tag_class(batch, "noun"), batch.sentence_bounds[1:]
            needs[doubtful[is_noun[ends - 1] & is_noun[ends - 2]]] = False
    return needs


def learned_stage(pipeline: Pipeline, name: str) -> LearnedStage:
    """The stage that something is to be added to."""
    if not isinstance(stage := pipeline[name], LearnedStage):
        raise SettingsError(f"the stage {name!r} is not memory-based, so nothing can be added to it.")
    return stage
