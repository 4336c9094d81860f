"""Run an extractor over texts: its spans, and how well each text fits each class or field."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.strings import Floats, Ints
from mbsp.errors import ModelError, SettingsError
from mbsp.extract.decoding import Doubles, Mapper
from mbsp.extract.documents import FieldSpan, Labelled
from mbsp.extract.layout import TEXT, bounds_at
from mbsp.extract.rankers import Ranker, Reading
from mbsp.extract.sections import LONG_TEXT, sections_of
from mbsp.extract.stages import FinalStage
from mbsp.pipeline import BATCH_CHARACTERS, Pipeline
from mbsp.support.parallel import ordered_map, thread_count
from mbsp.tokenizer import tokenize_many

Texts = Iterable[str | Labelled]
Result = TypeVar("Result")


def is_extractor(pipeline: Pipeline) -> bool:
    """Whether the model was made by `train`, from spans or from classes."""
    return any(isinstance(stage, FinalStage) for stage in pipeline.active)


def extractor_of(pipeline: Pipeline) -> FinalStage:
    """The stage that finds fields or tells classes apart."""
    for stage in pipeline.active:
        if isinstance(stage, FinalStage):
            return stage
    raise ModelError("this model has no extractor. Make one with `mbsp extract train`.")


def labels_of(pipeline: Pipeline) -> tuple[str, ...]:
    """The fields that it finds, or the classes that it tells apart."""
    stage = extractor_of(pipeline)
    return stage.classes if isinstance(stage, Ranker) else stage.decoder.fields


def focused(pipeline: Pipeline, label: str) -> Pipeline:
    """A pipeline that highlights this class in every text (eq. 5). One that finds fields stays as it is."""
    stage, labels = extractor_of(pipeline), labels_of(pipeline)
    if label not in labels:
        raise SettingsError(f"this model has no label {label!r}. It has: {', '.join(labels)}.")
    return (
        pipeline.replace(stage.name, replace(stage, focus=label)) if isinstance(stage, Ranker) else pipeline
    )


def find_spans(pipeline: Pipeline, text: str, *, threads: int | None = None) -> list[FieldSpan]:
    """The spans of one text, found by default on all cores if it is long."""
    (document,) = extract_many(pipeline, [text], threads=threads if len(text) > LONG_TEXT else 1)
    return document.spans or []


def extract_many(
    pipeline: Pipeline, texts: Texts, *, tokenized: bool = False, threads: int | None = None
) -> Iterator[Labelled]:
    """Yield each text with its spans, and with its class if the model was trained on classes."""
    extractor_of(pipeline)

    def extract(group: list[Labelled], each: Mapper) -> list[Labelled]:
        if _is_long(group[0]):
            return [_extract_long(pipeline, group[0], tokenized, each)]
        return _extract(pipeline, group, tokenized)

    return chain.from_iterable(_in_parallel(extract, texts, thread_count(threads)))


def class_scores(
    pipeline: Pipeline, texts: Texts, *, tokenized: bool = False, threads: int | None = None
) -> Doubles:
    """[text, label]: log P(class | text), with the labels in the order of `labels_of`.

    For a model of fields, that is the probability that the text obeys the grammar and has the field.
    """
    stage = extractor_of(pipeline)
    score = partial(_class_scores, pipeline.without(stage.name), stage, tokenized)
    parts = _in_parallel(score, texts, thread_count(threads))
    return np.concatenate([np.zeros((0, len(labels_of(pipeline)))), *parts])


def _in_parallel(
    work: Callable[[list[Labelled], Mapper], Result], texts: Texts, threads: int
) -> Iterator[Result]:
    """Work on each group of texts. The sections of all long ones share a second pool, while they wait."""
    sections = ThreadPoolExecutor(threads)
    each: Mapper = sections.map if threads > 1 else map
    try:
        yield from ordered_map(lambda group: work(group, each), _groups(texts), threads)
    finally:
        sections.shutdown(wait=False, cancel_futures=True)


def _is_long(document: Labelled) -> bool:
    return len(document.text) > LONG_TEXT


def _groups(texts: Texts) -> Iterator[list[Labelled]]:
    """Enough short texts to fill a batch, or one long one."""
    if isinstance(texts, str):
        raise TypeError("expected many texts. For one text, use find_spans.")
    group: list[Labelled] = []
    size = 0
    for number, text in enumerate(texts, 1):
        document = text if isinstance(text, Labelled) else Labelled(number, text)
        if group and _is_long(document):
            yield group
            group, size = [], 0
        group.append(document)
        if (size := size + len(document.text) + 10) >= BATCH_CHARACTERS or _is_long(document):
            yield group
            group, size = [], 0
    if group:
        yield group


def _parsed(pipeline: Pipeline, texts: Sequence[str], tokenized: bool) -> tuple[Batch, Ints]:
    """One batch, and each text's token bounds in it."""
    batch, sentences = tokenize_many(texts, tokenized=tokenized)
    return batch, pipeline.run(batch).sentence_bounds[sentences]


def _field_spans(
    text: str, labels: Iterable[str], starts: Ints, ends: Ints, confidence: Floats
) -> list[FieldSpan]:
    rounded = confidence.astype(np.float64).round(4).tolist()
    return [
        FieldSpan(label, start, end, text[start:end], sure)
        for label, start, end, sure in zip(labels, starts.tolist(), ends.tolist(), rounded, strict=True)
    ]


def _extract(pipeline: Pipeline, group: Sequence[Labelled], tokenized: bool) -> list[Labelled]:
    batch, bounds = _parsed(pipeline, [document.text for document in group], tokenized)
    if not len(batch):
        return [Labelled(document.id, document.text, []) for document in group]
    found, offsets, classes = batch.entities, batch.tokens.ints, batch.tokens.labels.get("class")
    opens = found.ints["continues"] == 0
    firsts, stops = found.ints["start"][opens], found.ints["end"][np.roll(opens, -1)]
    starts, ends = offsets["start"][firsts], offsets["end"][stops - 1]
    labels, confidence = found.labels["type"].take(opens).tolist(), found.scores["confidence"][opens]
    tokens, rows, documents = bounds.tolist(), np.searchsorted(firsts, bounds).tolist(), []
    for number, document in enumerate(group):
        own = slice(rows[number], rows[number + 1])
        spans = _field_spans(document.text, labels[own], starts[own], ends[own], confidence[own])
        label = classes[tokens[number]] if classes and tokens[number] < tokens[number + 1] else None
        documents.append(Labelled(document.id, document.text, spans, label))
    return documents


def _extract_long(pipeline: Pipeline, document: Labelled, tokenized: bool, each: Mapper) -> Labelled:
    """The class is the whole text's, and so is the search for spans if a grammar ties its parts together."""
    stage, text, label = extractor_of(pipeline), document.text, None
    cascade = pipeline.without(stage.name)
    if isinstance(stage, Ranker):
        label = stage.focus
        if label is None and (reading := _read_long(cascade, stage, text, tokenized, each)):
            label = stage.classes[stage.choices(reading, each)[0]]
        stage = replace(stage, focus=label)

    def score(section: slice) -> tuple[Floats, Ints, Ints] | None:
        """Each token's scores, start and end."""
        batch = _parsed(cascade, [text[section]], tokenized)[0]
        starts, ends = (batch.tokens.ints[edge] + section.start for edge in ("start", "end"))
        return (stage.scores(batch), starts, ends) if len(batch) else None

    def search(scored: Iterable[tuple[Floats, Ints, Ints] | None]) -> list[FieldSpan]:
        if not (parts := list(filter(None, scored))):
            return []
        scores, starts, ends = map(np.concatenate, zip(*parts, strict=True))
        found = stage.decoder.spans(scores, np.array([0, len(scores)], dtype=np.int32))
        labels = [label or name for name in found.labels["type"].tolist()]
        starts, ends = starts[found.ints["start"]], ends[found.ints["end"] - 1]
        return _field_spans(text, labels, starts, ends, found.scores["confidence"])

    if stage.decoder.is_free:
        spans = list(chain.from_iterable(each(lambda section: search([score(section)]), sections_of(text))))
    else:
        spans = search(each(score, sections_of(text)))
    return Labelled(document.id, text, spans, label)


def _read(stage: FinalStage, batch: Batch) -> Reading:
    if isinstance(stage, Ranker):
        return stage.read(batch)
    return Reading(stage.scores(batch), bounds_at(batch, TEXT))


def _read_long(
    cascade: Pipeline, stage: FinalStage, text: str, tokenized: bool, each: Mapper
) -> Reading | None:
    """None if the text has no words."""

    def read(section: slice) -> Reading | None:
        batch = _parsed(cascade, [text[section]], tokenized)[0]
        return _read(stage, batch) if len(batch) else None

    if not (parts := [reading.rows for reading in each(read, sections_of(text)) if reading]):
        return None
    rows = np.concatenate(parts)
    return Reading(rows, np.array([0, len(rows)], dtype=np.int32))


def _class_scores(
    cascade: Pipeline, stage: FinalStage, tokenized: bool, group: Sequence[Labelled], each: Mapper
) -> Doubles:
    if _is_long(group[0]):
        reading, worded = _read_long(cascade, stage, group[0].text, tokenized, each), np.ones(1, np.bool_)
    else:
        batch, bounds = _parsed(cascade, [document.text for document in group], tokenized)
        reading, worded, each = _read(stage, batch) if len(batch) else None, np.diff(bounds) > 0, map
    wordless = stage.priors if isinstance(stage, Ranker) else np.full(len(stage.decoder.fields), -np.inf)
    scores = np.tile(wordless.astype(np.float64), (len(group), 1))
    if reading:
        scores[worded] = (
            stage.beliefs(reading, each)
            if isinstance(stage, Ranker)
            else stage.decoder.presence(reading.rows, reading.bounds, each)
        )
    return scores
