"""Label text with a teacher, train a model on most of it, and compare the two on the rest."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import Any

from mbsp.corpus.reading import read_corpus
from mbsp.data.corpus import Example
from mbsp.errors import InputError
from mbsp.io.documents import Document, read_documents
from mbsp.io.files import FilePath
from mbsp.pipeline import Pipeline
from mbsp.training.cascade import train
from mbsp.training.distill.labelling import has_unknown_scheme, label
from mbsp.training.distill.passages import passages_of
from mbsp.training.distill.teacher import SpacyTeacher
from mbsp.training.evaluation.run import evaluate

FEWEST_SENTENCES = 20
HELD_OUT_SHARE = 0.1
MOST_HELD_OUT = 2000  # sentences
HELD_OUT_RUNS = 10

Text = str | os.PathLike[str] | Document


def distill(
    texts: Text | Iterable[Text],
    teacher: Any,
    *,
    labelled: FilePath | None = None,
    progress: Callable[[str], None] = lambda message: None,
    **training: Any,
) -> Pipeline:
    """Copy a spaCy pipeline into a memory-based model. `card["agreement"]` compares them on held-out text.

    texts     strings of text, or `Path`s of files and folders
    teacher   a spaCy pipeline: its name, its folder or the object
    labelled  a folder that keeps the labelled text, from which a later call resumes; by default none is kept
    progress  called with a line about each step as it starts
    training  `stages`, `settings` and `preset`, as for `train`
    """
    passages = list(passages_of(_documents(texts)))
    if not passages:
        raise InputError("there is no text to label.")
    teacher = SpacyTeacher(teacher)
    if has_unknown_scheme(teacher):
        progress(
            "the teacher's dependency labels are of an unknown kind, so no chunks or relations are learned"
        )
    with TemporaryDirectory() if labelled is None else nullcontext(labelled) as folder:
        shards = label(passages, teacher, folder, progress=progress)
        source = f"text model-labelled by {teacher.name}"
        sentences = [replace(sentence, source=source) for sentence in read_corpus(shards, "conllu")]
    learned, held_out = hold_out(sentences)
    model = train(learned, progress=lambda kind: progress(f"training: {kind}"), **training)
    card = model.card | {"teacher": teacher.name, "agreement": evaluate(held_out, model)}
    return Pipeline(model.stages, card, profile=model.profile)


def hold_out(sentences: list[Example]) -> tuple[list[Example], list[Example]]:
    """The sentences to learn from, and runs of others from all over the text, of which these have no copy."""
    distinct = list(dict.fromkeys(tuple(sentence.words) for sentence in sentences))
    if len(distinct) < FEWEST_SENTENCES:
        raise InputError(
            f"the text has too few different sentences to learn from: {len(distinct)}, "
            f"where at least {FEWEST_SENTENCES} are needed and thousands are better."
        )
    size = min(int(HELD_OUT_SHARE * len(distinct)), MOST_HELD_OUT)
    runs = min(HELD_OUT_RUNS, size)
    ends = (run * len(distinct) // runs for run in range(1, runs + 1))
    chosen = {words for end in ends for words in distinct[end - size // runs : end]}
    held_out = {tuple(sentence.words): sentence for sentence in sentences if tuple(sentence.words) in chosen}
    return [sentence for sentence in sentences if tuple(sentence.words) not in chosen], [*held_out.values()]


def _documents(texts: Text | Iterable[Text]) -> Iterator[Document]:
    for text in [texts] if isinstance(texts, str | os.PathLike | Document) else texts:
        if isinstance(text, os.PathLike):
            yield from read_documents(text)
        else:
            yield text if isinstance(text, Document) else Document(None, text)
