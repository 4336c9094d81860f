"""Correct a model one sentence at a time. Corrections live in a file of their own."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from mbsp.corpus.reading import read_corpus, read_corpus_lines, recognised_format
from mbsp.correct.changes import Change, changes
from mbsp.data.batch import Batch
from mbsp.data.corpus import Example, Link
from mbsp.data.spans import span_of_each
from mbsp.errors import InputError, SettingsError
from mbsp.io.files import FilePath
from mbsp.io.lessons import LABEL_LAYERS, LINK_LAYERS, MOST_WORDS, check_count, read_lessons, write_lessons
from mbsp.pipeline import Pipeline, as_pipeline, model_path
from mbsp.tokenizer import from_words, tokenize

Labels = Mapping[str, str] | None


class Teacher:
    """A model and a file of its lessons. Each change is written at once.

    Unless `lessons` names the file, it is NAME.lessons.jsonl in the working folder, after the model.
    """

    def __init__(self, model: Pipeline | FilePath | None = None, lessons: FilePath | None = None) -> None:
        self.base = as_pipeline(model).taught([])
        name = "model" if isinstance(model, Pipeline) else Path(model_path(model)).name.removesuffix(".mbsp")
        self.path = Path(lessons or f"{name}.lessons.jsonl")

    @property
    def lessons(self) -> list[Example]:
        """Oldest first."""
        return list(read_lessons(self.path)) if self.path.exists() else []

    @property
    def model(self) -> Pipeline:
        """The model with all the lessons."""
        return self._taught(self.lessons)

    def teach(
        self, sentence: Any, *, tags: Labels = None, entities: Labels = None, lemmas: Labels = None
    ) -> Pipeline:
        """Learn a corrected sentence, and return the model as it now is.

        The sentence is a string in any corpus format, such as a slash line or word/TAG text; or a Path or
        list that `read_corpus` takes; or plain text, with labels for some of its words.
        """
        with self._editing() as lessons:
            lessons += self._new_lessons(lessons, sentence, tags, entities, lemmas)
            return self._taught(lessons)

    def preview(
        self,
        texts: str | Iterable[str],
        sentence: Any,
        *,
        tags: Labels = None,
        entities: Labels = None,
        lemmas: Labels = None,
    ) -> Iterator[Change]:
        """What `teach` would change in the parses of these texts. Nothing is saved."""
        lessons = self.lessons
        new = self._new_lessons(lessons, sentence, tags, entities, lemmas)
        texts = [texts] if isinstance(texts, str) else texts
        return changes(texts, self._taught(lessons), self._taught([*lessons, *new]))

    def undo(self, number: int | None = None) -> Example:
        """Forget the last lesson, or the one of this number, counting from 1."""
        with self._editing() as lessons:
            if not 0 < (number := len(lessons) if number is None else number) <= len(lessons):
                raise SettingsError(f"there is no such lesson to undo: {self.path} has {len(lessons)}.")
            return lessons.pop(number - 1)

    def _taught(self, lessons: Sequence[Example]) -> Pipeline:
        return self.base.taught(lessons, str(self.path))

    def _new_lessons(
        self, old: Sequence[Example], sentence: Any, tags: Labels, entities: Labels, lemmas: Labels
    ) -> list[Example]:
        if tags or entities or lemmas:
            given = {"tag": tags or {}, "lemma": lemmas or {}, "entity": entities or {}}
            new = _marked(sentence, given, self._taught(old))
        elif isinstance(sentence, str):
            new = self._typed(sentence, old)
        else:
            new = list(read_corpus(sentence))
        if not new:
            raise InputError("there is no sentence to learn.")
        check_count(len(old) + len(new))
        return [self._checked(lesson, number) for number, lesson in enumerate(new, len(old) + 1)]

    @contextmanager
    def _editing(self) -> Iterator[list[Example]]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_name(f".{self.path.name}.lock")):
            lessons = self.lessons
            yield lessons
            write_lessons(self.path, lessons)

    def _checked(self, lesson: Example, number: int) -> Example:
        teachable = [layer for layer in (*LABEL_LAYERS, *LINK_LAYERS) if layer in self._layers()]
        labels = {layer: values for layer, values in lesson.labels.items() if layer in teachable}
        links = {layer: found for layer, found in lesson.links.items() if layer in teachable}
        if not (labels or links):
            raise InputError(f"the sentence has none of this model's layers: {', '.join(teachable)}.")
        if len(lesson.words) > MOST_WORDS:
            raise InputError(f"a sentence may have {MOST_WORDS:,} words at most. Split it.")
        return Example(lesson.words, labels, links, f"lesson {number}")

    def _layers(self) -> dict[str, Any]:
        return {getattr(stage, "layer", ""): stage for stage in self.base.active}

    def _typed(self, text: str, lessons: Sequence[Example]) -> list[Example]:
        lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
        format = recognised_format(lines)
        if format == "conll" and sum(bool(line.strip()) for line in lines) == 1:
            raise InputError(
                "the sentence has no labels. Correct a line of `mbsp parse`, write word/TAG, "
                "or name a word with --tag or --entity."
            )
        new = list(read_corpus_lines("the sentence", lines, format))
        for lesson in new:
            # In our own formats, a link that is not written was taken out on purpose.
            if format in ("tagged", "jsonl") and {"chunk", "lemma"} <= lesson.labels.keys():
                lesson.links = {layer: lesson.links.get(layer, []) for layer in LINK_LAYERS}
                if format == "tagged":
                    labelled = self.base.taught([*lessons, replace(lesson, links={})])
                    _add_unwritten_links(lesson, labelled.run(from_words([lesson.words])))
        return new


def teach(
    sentence: Any,
    model: Pipeline | FilePath | None = None,
    *,
    lessons: FilePath | None = None,
    **labels: Labels,
) -> Pipeline:
    """Short for `Teacher(model, lessons).teach(sentence, **labels)`."""
    return Teacher(model, lessons).teach(sentence, **labels)


def _add_unwritten_links(lesson: Example, parsed: Batch) -> None:
    """A slash line cannot show bare adverbials or antecedents, so those stay as the model finds them."""
    chunks = parsed.chunks.ints
    for pointer, layer, kind in (("modifies", "relation", "ADV"), ("antecedent", "attachment", "REL")):
        taken = {link.dependent for link in lesson.links[layer]}
        for chunk in np.flatnonzero(chunks.get(pointer, np.zeros(0)) >= 0):
            head, dependent = (int(chunks["head"][end]) for end in (chunks[pointer][chunk], chunk))
            if taken.isdisjoint(range(chunks["start"][chunk], chunks["end"][chunk])):
                lesson.links[layer].append(Link(head, dependent, kind))
                lesson.links["function"] += [Link(head, dependent, "")] * (kind == "ADV")


def _marked(text: str, given: Mapping[str, Mapping[str, str]], model: Pipeline) -> list[Example]:
    """Lessons from plain text and the labels of some of its words."""
    batch = model.run(tokenize(text, splitter=model.splitter))
    words, bounds = batch.tokens.labels["word"].tolist(), batch.sentence_bounds.tolist()
    labels = {layer: [""] * len(words) for layer, marks in given.items() if marks}
    for layer, marks in given.items():
        for phrase, label in marks.items():
            wanted = tokenize(phrase, splitter=model.splitter).tokens.labels["word"].tolist()
            starts = [i for i in range(len(words)) if wanted and words[i : i + len(wanted)] == wanted]
            if not starts or not label.strip():
                raise InputError(
                    f"the text has no {phrase!r}." if label.strip() else f"{phrase!r} needs a label."
                )
            for start in starts:
                span = slice(start, start + len(wanted))
                labels[layer][span] = [label] * len(wanted)
                if layer == "entity":
                    _mark_entity(labels[layer], span, label, batch)
    sentences = (slice(start, end) for start, end in zip(bounds, bounds[1:], strict=False))
    found = (Example(words[s], {k: v[s] for k, v in labels.items() if any(v[s])}) for s in sentences)
    return [lesson for lesson in found if lesson.labels]


def _mark_entity(tags: list[str], span: slice, kind: str, parsed: Batch) -> None:
    """The rest of any entity that the model found there is no entity."""
    if "start" in parsed.entities.ints:
        owners = span_of_each(parsed.entities, len(parsed))
        for token in np.flatnonzero(np.isin(owners, owners[span]) & (owners >= 0)):
            tags[token] = tags[token] or "O"
    if kind != "O":
        tags[span] = [
            f"{'I' if token > span.start else 'B'}-{kind}" for token in range(span.start, span.stop)
        ]
