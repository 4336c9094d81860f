"""The routes. A request holds text and options, and never names a file or a model."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata, resources
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import StreamingResponse

from mbsp.correct.explaining import explain
from mbsp.errors import InputError, MbspError, SettingsError
from mbsp.extract import find_spans, is_extractor
from mbsp.formats import FORMATS, html
from mbsp.pipeline import BATCH_CHARACTERS, Pipeline
from mbsp.server import schemas
from mbsp.server.guard import Guard
from mbsp.server.parsing import SharedParser
from mbsp.support.parallel import thread_count

MAX_BYTES = 2_000_000

_PAGE_FILES = {
    "/": ("page.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/docs": ("docs.html", "text/html"),
    "/docs.js": ("docs.js", "text/javascript"),
    "/common.js": ("common.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}
_POLICY = {"Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:"}
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    413: {"model": schemas.Problem, "description": "The body is too large."},
    415: {"model": schemas.Problem, "description": "The body is not sent as JSON."},
    422: {"model": schemas.Problem, "description": "A field is missing, unknown or wrong."},
}
_OTHER_FORMATS: dict[str, Any] = {"content": {format.media_type: {} for format in FORMATS.values()}}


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
    pool = ThreadPoolExecutor(thread_count(threads))
    parser = SharedParser(pipeline, pool)

    async def answer(compute: Callable[[], object]) -> Response:
        return _json(await asyncio.wrap_future(pool.submit(lambda: json.dumps(compute()))))

    @app.post("/parse", response_model=schemas.Parse, responses=_PROBLEMS | {200: _OTHER_FORMATS})
    async def parse(request: schemas.ParseRequest) -> Response:
        """The tokens, chunks, relations, entities and triples of a text."""
        name = "jsonl" if request.format == "json" else request.format
        if len(request.text) > BATCH_CHARACTERS:
            parts = parser.stream(request.text, request.tokenized, name)
            if request.format == "json":
                return StreamingResponse(_as_object_in_parts(parts), media_type="application/json")
            return StreamingResponse(parts, media_type=FORMATS[name].media_type)
        (output,) = await asyncio.wrap_future(parser.submit([request.text], request.tokenized, name))
        if request.format == "json":
            return _json(_as_object(output))
        return Response(output, media_type=FORMATS[name].media_type)

    @app.post("/parse-many", response_model=schemas.Parses, responses=_PROBLEMS)
    async def parse_many(request: schemas.ParseManyRequest) -> Response:
        """The same for many texts, much faster than with a request for each."""
        outputs = await asyncio.wrap_future(parser.submit(request.texts, request.tokenized, "jsonl"))
        return _json(f'{{"documents":[{",".join(map(_as_object, outputs))}]}}')

    @app.post("/explain", name="explain", response_model=schemas.Explanation, responses=_PROBLEMS)
    async def explain_text(request: schemas.ExplainRequest) -> Response:
        """The stored instances behind the decisions about one word, or about a short text."""
        if request.at is None and len(request.text) > schemas.MOST_EXPLAINED:
            raise InputError(f'a text of over {schemas.MOST_EXPLAINED:,} characters needs "at": one word.')

        def decisions() -> object:
            found = explain(request.text, model=pipeline, at=request.at, tokenized=request.tokenized)
            return {"decisions": [decision.to_dict() for decision in found]}

        return await answer(decisions)

    no_extractor = {"model": schemas.Problem, "description": "The server has no extractor."}

    @app.post("/extract", response_model=schemas.Extraction, responses=_PROBLEMS | {404: no_extractor})
    async def extract(request: schemas.TextRequest) -> Response:
        """The spans that the server's extractor finds."""
        if extractor is None:
            raise HTTPException(404, "this server has no extractor. Start it with --extractor MODEL.")
        return await answer(
            lambda: {"spans": [span._asdict() for span in find_spans(extractor, request.text)]}
        )

    @app.get("/status")
    async def status() -> schemas.Status:
        """What this server runs."""
        return schemas.Status(
            version=app.version, stages=list(pipeline.names), extracts=extractor is not None
        )

    for path, (name, media_type) in _PAGE_FILES.items():
        _add_file(app, path, resources.files("mbsp.server").joinpath(name).read_text("utf-8"), media_type)
    _add_file(app, "/drawing.css", html.style(), "text/css")
    return app


def _add_file(app: FastAPI, path: str, content: str, media_type: str) -> None:
    async def send(request: Request) -> Response:
        return Response(content, headers=_POLICY, media_type=media_type)

    app.add_route(path, send, include_in_schema=False)


def _as_object(lines: str) -> str:
    return '{"sentences":[' + lines[:-1].replace("\n", ",") + "]}"


async def _as_object_in_parts(parts: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    yield b'{"sentences":['
    separator = b""
    async for lines in parts:
        if lines:
            yield separator + lines[:-1].replace(b"\n", b",")
            separator = b","
    yield b"]}"


def _json(text: str, status: int = 200) -> Response:
    return Response(text, status, media_type="application/json")


async def _refused(request: Request, error: Exception) -> Response:
    """One message, which does not repeat the text."""
    message = str(error) if isinstance(error, MbspError) else ""
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][1:]))[:100]
        message = f"{place or 'the body'}: {first['msg']}."
        if first["type"] == "json_invalid":
            message = f"the body is not valid JSON ({first['ctx']['error']}: character {place})."
    return _json(json.dumps({"detail": message}), 422)
