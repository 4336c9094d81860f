"""From documents with spans, or with only a class each, to a pipeline that ends in an extractor."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from mbsp.data.batch import Batch, Table
from mbsp.data.strings import Column, Ints, Strings
from mbsp.errors import InputError, SettingsError
from mbsp.extract.automaton import MARKED, PLAIN, Automaton
from mbsp.extract.decoding import normalized
from mbsp.extract.documents import FieldSpan, Labelled, read_labelled
from mbsp.extract.examples import TrainingSet
from mbsp.extract.grammar import Grammar
from mbsp.extract.layout import GapMarker, joined_starts
from mbsp.extract.memory import MemoryExtractor, default_settings, fit_labeler, needs_of
from mbsp.extract.options import Options
from mbsp.extract.privacy import without_private_names
from mbsp.extract.representation import Step
from mbsp.extract.stages import STAGES, Extractor, FinalStage
from mbsp.extract.tuning import tuned_decoder, tuned_ranker
from mbsp.io.files import FilePath
from mbsp.pipeline import Pipeline, Stage, load
from mbsp.tokenizer import tokenize_many

MOST_LABELS = 200
FOR_SPANS, FOR_CLASSES = Options("mbl", features="rich"), Options("svm", features="paper")


def train(
    documents: FilePath | Iterable[Labelled | Mapping[str, Any]],
    *,
    base: Pipeline | FilePath | None = None,
    tokenized: bool = False,
    **chosen: Any,
) -> Pipeline:
    """Learn from the documents' spans or, if none has any, from their classes.

    `base` is the cascade to build on, by default the English one; only the stages that the extractor
    reads are kept. If `tokenized`, the texts have one sentence a line and spaces between tokens. The
    other keywords are options of `mbsp extract train`: `method`, `grammar`, `features`, `measure`,
    `contexts`, `estimate`, `window` and `transition_weight`.
    """
    labelled, options = _checked(documents), Options(**chosen)
    by_class = not any(document.spans for document in labelled)
    usual = FOR_CLASSES if by_class else FOR_SPANS
    options = replace(
        options, method=options.method or usual.method, features=options.features or usual.features
    )
    if by_class and options.method == "mbl":
        raise SettingsError("mbl learns from spans. For classes, use svm, w-hmm, u-mlp or u-hmm.")
    if not by_class and options.method == "svm":
        raise SettingsError("svm learns classes of documents. For spans, use mbl, w-hmm, u-mlp or u-hmm.")
    labelled = _with_class_spans(labelled) if by_class else labelled
    fields = _fields(labelled, options, by_class)

    base = base if isinstance(base, Pipeline) else load(base)
    cascade = [stage for stage in base.active if not isinstance(stage, STAGES)]
    cascade = needed(cascade, _wanted(options, {column for stage in cascade for column in stage.provides}))
    batch, _ = tokenize_many([document.text for document in labelled], tokenized=tokenized)
    if not len(batch):
        raise InputError("the documents have no words.")
    marks = _marks(labelled, fields, batch.memo["text_starts"])
    marker = GapMarker(np.zeros(0, np.int64)) if by_class else GapMarker.learn(batch, marks[:, :2].ravel())
    marker(batch)
    spans = _token_spans(batch, marks, fields)
    for stage in cascade:
        stage(batch)
    batch.memo.clear()

    final, steps = fit(TrainingSet(batch, spans, by_class), options, cascade)
    card = {
        "options": asdict(options),
        "documents": len(labelled),
        "labels": dict(zip(fields, np.bincount(marks[:, 2]).tolist(), strict=True)),
        "transition_weight": final.decoder.weight,
        "selection": [step._asdict() for step in steps],
    }
    kept = needed(cascade, final.requires)
    return Pipeline([marker, *kept, final], {"extractor": card} | ({"base": base.card} if kept else {}))


def fit(examples: TrainingSet, options: Options, cascade: Sequence[Stage]) -> tuple[FinalStage, list[Step]]:
    """The final stage, and the steps of variable selection."""
    if options.method == "mbl":
        settings = default_settings({column for stage in cascade for column in stage.provides})
        labeler, held_out = fit_labeler(examples, settings)
        decoder = tuned_decoder(examples, held_out[examples.sample()[0]], MARKED, options)
        labeler = without_private_names(labeler, examples)
        return MemoryExtractor(labeler, ("training documents",), decoder=decoder), []

    from mbsp.extract import fitting, svm  # scikit-learn takes a second to import

    if options.method == "svm":
        return svm.fit_ranker(examples, options), []
    scorer, held_out, steps = fitting.fit_scorer(examples, options)
    if examples.by_class:
        return tuned_ranker(examples, scorer, held_out, options), steps
    decoder = tuned_decoder(examples, normalized(held_out), PLAIN, options)
    return Extractor(scorer, decoder), steps


def needed(stages: Sequence[Stage], columns: Iterable[str]) -> list[Stage]:
    """The stages that provide these columns, and those that they need in turn."""
    wanted, kept = set(columns), []
    for stage in reversed(stages):
        if wanted.intersection(stage.provides):
            kept.append(stage)
            wanted.update(stage.requires)
    return kept[::-1]


def _wanted(options: Options, available: set[str]) -> Sequence[str]:
    if options.method == "mbl":
        return needs_of(default_settings(available))
    if options.method in ("svm", "w-hmm") or options.features == "u":
        return ()
    return ("tag", "entity") if options.features == "rich" else ("tag",)


def _checked(documents: FilePath | Iterable[Labelled | Mapping[str, Any]]) -> list[Labelled]:
    if isinstance(documents, str | os.PathLike):
        documents = read_labelled(documents)
    records = (item.record() if isinstance(item, Labelled) else item for item in documents)
    labelled = [Labelled.of(record, record.get("id", number)) for number, record in enumerate(records, 1)]
    if not any(document.spans or document.label for document in labelled):
        raise InputError(
            'there is nothing to learn from: no document has "spans" or a "label". '
            "Add those, or give a table of field values with --records."
        )
    return labelled


def _with_class_spans(documents: Sequence[Labelled]) -> list[Labelled]:
    return [
        document._replace(spans=[FieldSpan(document.required_label(), 0, len(document.text), document.text)])
        for document in documents
        if document.text.strip()
    ]


def _fields(documents: Sequence[Labelled], options: Options, by_class: bool) -> list[str]:
    """The labels to learn. A bad grammar is found here, before the long work."""
    fields = sorted({span.label for document in documents for span in document.spans or ()})
    if by_class and len(fields) < 2:
        raise InputError("documents of at least two classes are needed, such as relevant and other.")
    if len(fields) > MOST_LABELS:
        raise InputError(f"there are {len(fields):,} different labels, and the limit is {MOST_LABELS}.")
    grammar = Grammar.read(options.grammar, ["R"] if by_class else fields)
    Automaton.of(grammar, MARKED if options.method == "mbl" else PLAIN)
    return fields if by_class else [fields[number] for number in grammar.fields]


def _marks(documents: Sequence[Labelled], fields: Sequence[str], text_starts: Ints) -> Ints:
    """A row for each span: its start and end in the joined text, and its field."""
    numbers = {name: number for number, name in enumerate(fields)}
    rows = [
        (shift + span.start, shift + span.end, numbers[span.label])
        for document, shift in zip(documents, text_starts.tolist(), strict=False)
        for span in document.spans or ()
        if span.label in numbers
    ]
    return np.array(rows, dtype=np.int32)


def _token_spans(batch: Batch, marks: Ints, fields: Sequence[str]) -> Table:
    """Spans grow to whole tokens. Of two that share a token, the first keeps it."""
    starts = joined_starts(batch)
    ends = starts + batch.tokens.ints["end"] - batch.tokens.ints["start"]
    firsts, stops = np.searchsorted(ends, marks[:, 0], side="right"), np.searchsorted(starts, marks[:, 1])
    firsts[1:] = np.maximum(firsts[1:], stops[:-1])
    kept = firsts < stops
    if not kept.any():
        raise InputError("no span covers a word.")
    ints = {"start": firsts[kept].astype(np.int32), "end": stops[kept].astype(np.int32)}
    return Table(ints, {"type": Column(marks[kept, 2], Strings.of(fields))})
