"""The routes. A request holds text and options, and never names a file or a model."""

import json
from collections.abc import Collection
from functools import partial
from importlib import metadata, resources
from pathlib import PurePath
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from mbsp.errors import MbspError, SettingsError
from mbsp.extract import find_spans, is_extractor
from mbsp.formats import FORMATS, html
from mbsp.pipeline import Pipeline
from mbsp.server import schemas
from mbsp.server.answers import Answers
from mbsp.server.guard import Guard
from mbsp.server.workers import Answer, Workers
from mbsp.support.parallel import thread_count
from mbsp.tags import LABELS

MAX_BYTES = 2_000_000
TINY_TEXT = 400  # characters; to hand it to a thread would cost as much as to parse it
SHORT_TEXT = 25_000  # characters; a longer one waits its turn among the other long ones

_JSON = "application/json"
_MEDIA_TYPES = {"json": _JSON, "csv": "text/csv"} | {name: FORMATS[name].media_type for name in FORMATS}
_FILE_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_PAGES = {"page.html": "/", "docs.html": "/docs"}
_FILE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:",
    "Cache-Control": "no-cache",
}
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    413: {"model": schemas.Problem, "description": "The body is too large."},
    415: {"model": schemas.Problem, "description": "The body is not sent as JSON."},
    422: {"model": schemas.Problem, "description": "A field is missing, unknown or wrong."},
    503: {"model": schemas.Problem, "description": "The server is too busy, or out of memory."},
}
_CONTENT: dict[str, Any] = {media_type: {} for media_type in _MEDIA_TYPES.values()}
_ANY_FORMAT = _PROBLEMS | {200: {"content": _CONTENT}}


def create_app(
    pipeline: Pipeline,
    extractor: Pipeline | None = None,
    *,
    threads: int | None = None,
    hosts: Collection[str] | None = (),
    max_bytes: int = MAX_BYTES,
) -> FastAPI:
    """The ASGI application. It answers to loopback's names and to `hosts`; with None, to any."""
    if extractor is not None and not is_extractor(extractor):
        raise SettingsError("--extractor takes a model from `mbsp extract train`, and this is not one.")
    # FastAPI's own pages of documentation load their scripts from the network.
    app = FastAPI(title="mbsp", version=metadata.version("mbsp"), docs_url=None, redoc_url=None)
    app.add_middleware(Guard, hosts=hosts, max_bytes=max_bytes)
    app.add_exception_handler(MbspError, _refused)
    app.add_exception_handler(RequestValidationError, _refused)
    app.add_exception_handler(MemoryError, _out_of_memory)
    answers = Answers(pipeline)
    # Short texts; short texts with more to do than parse them; and long texts.
    quick, careful, bulk = (Workers(thread_count(threads)) for _ in range(3))

    async def respond(answer: Answer, length: int, format: str = "json", *, plain: bool = False) -> Response:
        if length > SHORT_TEXT:
            return await bulk.in_parts(answer, _MEDIA_TYPES[format])
        if plain and length <= TINY_TEXT:
            return Response(b"".join(answer()), media_type=_MEDIA_TYPES[format])
        return await (quick if plain else careful).whole(answer, _MEDIA_TYPES[format])

    @app.post("/parse", response_model=schemas.Parse, responses=_ANY_FORMAT)
    async def parse(request: schemas.ParseRequest) -> Response:
        """The tokens, chunks, relations, entities and triples of a text."""
        answer = partial(answers.parse, request)
        return await respond(answer, len(request.text), request.format, plain=not request.lessons)

    @app.post("/parse-many", response_model=schemas.Parses, responses=_PROBLEMS)
    async def parse_many(request: schemas.ParseManyRequest) -> Response:
        """The same for many texts, much faster than with a request for each."""
        length = sum(map(len, request.texts)) + len(request.texts)
        return await respond(partial(answers.parse_many, request), length, plain=not request.lessons)

    @app.post("/facts", response_model=schemas.Facts, responses=_ANY_FORMAT)
    async def facts(request: schemas.FactsRequest) -> Response:
        """What a text says, and whether it asserts, denies or reports it, or leaves it open."""
        return await respond(partial(answers.facts, request), len(request.text), request.format)

    @app.post("/search", response_model=schemas.Matches, responses=_ANY_FORMAT)
    async def search(request: schemas.SearchRequest) -> Response:
        """The matches of a pattern of words, tags, chunks and entities."""
        return await respond(partial(answers.search, request), len(request.text), request.format)

    @app.post("/explain", response_model=schemas.Explanation, responses=_PROBLEMS)
    async def explain(request: schemas.ExplainRequest) -> Response:
        """The reasons for the decisions about one word, or about a short text."""
        if request.at is None:
            return await bulk.in_parts(partial(answers.explain, request), _JSON)
        return await respond(partial(answers.explain, request), len(request.text))

    no_extractor = {"model": schemas.Problem, "description": "The server has no extractor."}

    @app.post("/extract", response_model=schemas.Extraction, responses=_PROBLEMS | {404: no_extractor})
    async def extract(request: schemas.TextRequest) -> Response:
        """The spans that the server's extractor finds."""
        if extractor is None:
            raise HTTPException(404, "this server has no extractor. Start it with --extractor MODEL.")
        return await respond(partial(_spans, extractor, request.text, threads), len(request.text))

    @app.get("/labels")
    async def labels() -> schemas.Labels:
        """The tags and the types of entities that the model gives."""
        return schemas.Labels(tag=_labels(pipeline, "tag"), entity=_labels(pipeline, "entity"))

    @app.get("/status")
    async def status() -> schemas.Status:
        """What this server runs."""
        return schemas.Status(
            version=app.version, stages=list(pipeline.names), extracts=extractor is not None
        )

    for file in resources.files("mbsp.server.page").iterdir():
        if PurePath(file.name).suffix in _FILE_TYPES:
            _add_file(app, file.name, file.read_text("utf-8"))
    _add_file(app, "drawing.css", html.style())
    return app


def _spans(extractor: Pipeline, text: str, threads: int | None) -> list[bytes]:
    spans = find_spans(extractor, text, threads=threads)
    return [json.dumps({"spans": [span._asdict() for span in spans]}).encode()]


def _labels(pipeline: Pipeline, kind: str) -> dict[str, str]:
    stages = (stage for stage in pipeline.active if kind in stage.provides)
    labels = {label for stage in stages for label in getattr(stage, "labels", ())}
    names = {label[2:] for label in labels} if kind == "entity" else labels  # without B- or I-
    return {
        name: LABELS[kind][name].description if name in LABELS[kind] else "" for name in sorted(names) if name
    }


def _add_file(app: FastAPI, name: str, content: str) -> None:
    async def send(request: Request) -> Response:
        return Response(content, headers=_FILE_HEADERS, media_type=_FILE_TYPES[PurePath(name).suffix])

    app.add_route(_PAGES.get(name, f"/{name}"), send, include_in_schema=False)


async def _out_of_memory(request: Request, error: Exception) -> Response:
    return JSONResponse({"detail": "the server is out of memory. Send the text in parts."}, 503)


async def _refused(request: Request, error: Exception) -> Response:
    """One message, which does not repeat the text."""
    message = str(error) if isinstance(error, MbspError) else ""
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][1:]))[:100]
        message = f"{place or 'the body'}: {first['msg']}."
        if first["type"] == "json_invalid":
            message = f"the body is not valid JSON ({first['ctx']['error']}: character {place})."
    return Response(json.dumps({"detail": message}), 422, media_type=_JSON)  # It escapes lone surrogates.
