"""Run an extractor over texts: its spans, and how well each text fits each class or field."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from mbsp.data.batch import Batch
from mbsp.errors import ModelError, SettingsError
from mbsp.extract.decoding import Doubles
from mbsp.extract.documents import FieldSpan, Labelled
from mbsp.extract.layout import TEXT, bounds_at
from mbsp.extract.stages import FinalStage, Highlighter
from mbsp.pipeline import BATCH_CHARACTERS, Pipeline
from mbsp.support.parallel import ordered_map, thread_count
from mbsp.tokenizer import tokenize_many

Texts = Iterable[str | Labelled]


def is_extractor(pipeline: Pipeline) -> bool:
    return any(isinstance(stage, FinalStage) for stage in pipeline.active)


def extractor_of(pipeline: Pipeline) -> FinalStage:
    for stage in pipeline.active:
        if isinstance(stage, FinalStage):
            return stage
    raise ModelError("this model has no extractor. Make one with `mbsp extract train`.")


def labels_of(pipeline: Pipeline) -> tuple[str, ...]:
    """The fields that it finds, or the classes that it tells apart."""
    stage = extractor_of(pipeline)
    return stage.classes if isinstance(stage, Highlighter) else stage.decoder.fields


def focused(pipeline: Pipeline, label: str) -> Pipeline:
    """A pipeline that highlights this class in every text (eq. 5). One that finds fields stays as it is."""
    stage, labels = extractor_of(pipeline), labels_of(pipeline)
    if label not in labels:
        raise SettingsError(f"this model has no label {label!r}. It has: {', '.join(labels)}.")
    return (
        pipeline.replace(stage.name, replace(stage, focus=label))
        if isinstance(stage, Highlighter)
        else pipeline
    )


def find_spans(pipeline: Pipeline, text: str) -> list[FieldSpan]:
    return next(extract_many(pipeline, [text], threads=1)).spans or []


def extract_many(pipeline: Pipeline, texts: Texts, *, threads: int | None = None) -> Iterator[Labelled]:
    """Yield each text with its spans, and with its class if the model was trained on classes."""
    extractor_of(pipeline)
    return chain.from_iterable(
        ordered_map(partial(_extract, pipeline), _groups(texts), thread_count(threads))
    )


def class_scores(pipeline: Pipeline, texts: Texts, *, threads: int | None = None) -> Doubles:
    """[text, label]: log P(class | text), summed over all label sequences (eq. 2).

    For a model of fields, that is the probability that the text obeys the grammar and has the field.
    """
    stage = extractor_of(pipeline)
    score = partial(_class_scores, pipeline.without(stage.name), stage)
    parts = ordered_map(score, _groups(texts), thread_count(threads))
    return np.concatenate([np.zeros((0, len(labels_of(pipeline)))), *parts])


def _groups(texts: Texts) -> Iterator[list[Labelled]]:
    if isinstance(texts, str):
        raise TypeError("expected many texts. For one text, use find_spans.")
    group: list[Labelled] = []
    size = 0
    for number, text in enumerate(texts, 1):
        group.append(text if isinstance(text, Labelled) else Labelled(number, text))
        if (size := size + len(group[-1].text) + 10) >= BATCH_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group


def _parsed(pipeline: Pipeline, group: Sequence[Labelled]) -> tuple[Batch, np.ndarray]:
    """One batch, and each text's token bounds in it."""
    batch, sentences = tokenize_many([document.text for document in group])
    return batch, pipeline.run(batch).sentence_bounds[sentences]


def _extract(pipeline: Pipeline, group: Sequence[Labelled]) -> list[Labelled]:
    batch, bounds = _parsed(pipeline, group)
    spans: list[list[FieldSpan]] = [[] for _ in group]
    if len(batch):
        found, offsets = batch.entities, batch.tokens.ints
        opens = found.ints["continues"] == 0
        firsts, stops = found.ints["start"][opens], found.ints["end"][np.roll(opens, -1)]
        for owner, label, start, end, confidence in zip(
            (np.searchsorted(bounds, firsts, side="right") - 1).tolist(),
            found.labels["type"].take(opens).tolist(),
            offsets["start"][firsts].tolist(),
            offsets["end"][stops - 1].tolist(),
            found.scores["confidence"][opens].astype(np.float64).round(4).tolist(),
            strict=True,
        ):
            spans[owner].append(FieldSpan(label, start, end, group[owner].text[start:end], confidence))
    classes = batch.tokens.labels.get("class")
    return [
        Labelled(document.id, document.text, own, classes[first] if classes and first < stop else None)
        for document, own, first, stop in zip(
            group, spans, bounds.tolist(), bounds[1:].tolist(), strict=False
        )
    ]


def _class_scores(cascade: Pipeline, stage: FinalStage, group: Sequence[Labelled]) -> Doubles:
    batch, bounds = _parsed(cascade, group)
    wordless = stage.priors if isinstance(stage, Highlighter) else np.full(len(stage.decoder.fields), -np.inf)
    scores = np.tile(wordless.astype(np.float64), (len(group), 1))
    if len(batch):
        texts = bounds_at(batch, TEXT)
        scores[np.diff(bounds) > 0] = (
            stage.beliefs(stage.odds(batch), texts)
            if isinstance(stage, Highlighter)
            else stage.decoder.presence(stage.scores(batch), texts)
        )
    return scores
