"""What each request is answered with.

A method checks its request at once, and returns the answer's parts, each of which is computed when it is
asked for. A long text is cut and parsed by the code that the commands use.
"""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice, pairwise

from mbsp.apps.facts import listing as fact_listing
from mbsp.apps.facts.choosing import Choice, Chooser
from mbsp.apps.search import Pattern
from mbsp.apps.search import listing as match_listing
from mbsp.correct.explaining import decisions
from mbsp.data.corpus import Example
from mbsp.errors import InputError
from mbsp.formats import FORMATS
from mbsp.io.documents import Reading
from mbsp.io.files import READ_SIZE
from mbsp.io.lessons import lessons_of
from mbsp.jobs.pieces import Cutter
from mbsp.jobs.work import Parsing, Task, Work, Writing
from mbsp.pipeline import Pipeline, text_groups
from mbsp.server import schemas
from mbsp.tokenizer import tokenize_many

KEPT = 4  # sets of lessons, filters and patterns, each of which has a compiled cascade of its own
CHARACTERS_AT_ONCE = 30_000  # of many texts
DECISIONS_AT_ONCE = 10

Parts = Iterable[bytes]


class Answers:
    """The answers of one model. Threads may share it."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._taught = lru_cache(KEPT)(self._teach)
        self._chooser = lru_cache(KEPT)(lambda pipeline, choice: Chooser(pipeline.with_facts(), choice))
        self._pattern = lru_cache(KEPT)(Pattern)

    def parse(self, request: schemas.ParseRequest) -> Parts:
        """A text's sentences."""
        parts = _parsed(self._pipeline_for(request), request.text, request.tokenized, _lines(request.format))
        return _listed("sentences", parts) if request.format == "json" else parts

    def parse_many(self, request: schemas.ParseManyRequest) -> Parts:
        """The sentences of each text."""
        documents = _documents(self._pipeline_for(request), request.texts, request.tokenized)
        return chain([b'{"documents":['], documents, [b"]}"])

    def facts(self, request: schemas.FactsRequest) -> Parts:
        """The facts that pass the request's filters."""
        choice = Choice(
            request.subject, request.predicate, request.object, request.status, request.min_confidence
        )
        chooser = self._chooser(self._pipeline_for(request), choice)
        task = fact_listing.Listing(chooser.pipeline, _lines(request.format), chooser, with_files=False)
        parts = _output(task, request.text, request.tokenized)
        return _listed("facts", parts) if request.format == "json" else parts

    def search(self, request: schemas.SearchRequest) -> Parts:
        """The matches of a pattern."""
        pattern = self._pattern(request.pattern, self._pipeline_for(request))
        task = match_listing.Listing(pattern.pipeline, _lines(request.format), pattern)
        parts = _output(task, request.text, request.tokenized)
        return _listed("matches", parts) if request.format == "json" else parts

    def explain(self, request: schemas.ExplainRequest) -> Parts:
        """The decisions about one word, or about all of a short text."""
        if request.at is None and len(request.text) > schemas.MOST_EXPLAINED:
            raise InputError(f'a text of over {schemas.MOST_EXPLAINED:,} characters needs "at": one word.')
        found = decisions(request.text, self._pipeline_for(request), (), None, request.at, request.tokenized)
        lines = (json.dumps(decision.to_dict()).encode() + b"\n" for decision in found)
        return _listed("decisions", iter(lambda: b"".join(islice(lines, DECISIONS_AT_ONCE)), b""))

    def _pipeline_for(self, request: schemas.Parsed) -> Pipeline:
        """A request's lessons make a new pipeline, so they change nothing for anyone else."""
        return self._taught(json.dumps(request.lessons)) if request.lessons else self._pipeline

    def _teach(self, records: str) -> Pipeline:
        lessons = lessons_of(json.loads(records))
        _check_size(lessons)
        return self._pipeline.taught(lessons, "your corrections", keep=True)


def _check_size(lessons: list[Example]) -> None:
    """Each new label makes every token of a text take more memory."""
    links = [link for lesson in lessons for layer in lesson.links.values() for link in layer]
    layers = (lesson.labels.get(name, ()) for lesson in lessons for name in ("tag", "chunk", "entity"))
    labels = {*chain.from_iterable(layers), *(kind for _, _, kind in links)}
    for count, most, what in (
        (sum(len(lesson.words) for lesson in lessons), schemas.MOST_LESSON_WORDS, "words"),
        (len(links), schemas.MOST_LESSON_WORDS, "links"),
        (len(labels), schemas.MOST_LESSON_LABELS, "different labels"),
    ):
        if count > most:
            raise InputError(
                f"the lessons of a request may have {most:,} {what} in all. "
                "For more, start the server with --lessons FILE."
            )


def _lines(format: str) -> str:
    """JSON is made from JSON Lines."""
    return "jsonl" if format == "json" else format


def _output(task: Task, text: str, tokenized: bool) -> Iterator[bytes]:
    pipeline, work = task.pipeline, Work(Writing(task))
    cutter = Cutter(Reading(tokenized=tokenized), splitter=pipeline.splitter, context=pipeline.context)
    yield task.header().encode()
    for parcel in cutter.of_string(text):
        yield bytes(work(parcel).data[0])
    yield task.footer().encode()


def _parsed(pipeline: Pipeline, text: str, tokenized: bool, format: str) -> Parts:
    if tokenized or len(text) > READ_SIZE:
        return _output(Parsing(pipeline, format), text, tokenized)
    written = FORMATS[format]
    return [written.header().encode(), pipeline.render(text, format).data, written.footer.encode()]


def _documents(pipeline: Pipeline, texts: list[str], tokenized: bool) -> Iterator[bytes]:
    for number, group in enumerate(text_groups(texts, CHARACTERS_AT_ONCE)):
        if number:
            yield b","
        if len(group) == 1:
            yield from _listed("sentences", _parsed(pipeline, group[0], tokenized, "jsonl"))
            continue
        batch, bounds = tokenize_many(group, tokenized=tokenized, splitter=pipeline.splitter)
        rendered = pipeline.render(batch, "jsonl")
        each = (bytes(rendered.sentences(first, last)) for first, last in pairwise(bounds.tolist()))
        yield b",".join(b'{"sentences":[%b]}' % _items(lines) for lines in each)


def _listed(key: str, parts: Parts) -> Iterator[bytes]:
    """JSON Lines as the one list of a JSON object."""
    yield b'{"%b":[' % key.encode()
    separator = b""
    for lines in parts:
        yield separator + _items(lines) if lines else b""
        separator = b"," if lines else separator
    yield b"]}"


def _items(lines: bytes) -> bytes:
    return lines[:-1].replace(b"\n", b",")
