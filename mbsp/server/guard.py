"""Refuse a request for another host, or with a body that is too large, before any work is done.

Memory is bounded in two ways. The bodies of large requests may take only so many bytes in all, and only a
few are worked on at a time. A body takes its place among those once it is whole, so a slow sender holds none.
"""

import asyncio
import ipaddress
from collections.abc import Collection
from contextlib import AsyncExitStack, suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LINGER_SECONDS = 5
LARGE_BYTES = 16_000
LARGE_AT_ONCE = 8
MOST_HELD_BYTES = 128_000_000
MOST_LARGE = 256  # They must leave connections for the small ones.


def is_loopback(host: str) -> bool:
    """Whether a name or address stands for this machine alone."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Guard:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, hosts: Collection[str] | None, max_bytes: int) -> None:
        """`hosts` are the names allowed besides loopback's; None allows any."""
        self._app, self._max_bytes = app, max_bytes
        self._hosts = None if hosts is None else set(map(_host_name, hosts)) - {""}
        self._too_large = f"a request may have {max_bytes:,} bytes at most. Send the text in parts."
        self._places = asyncio.Semaphore(LARGE_AT_ONCE)
        self._held: dict[AsyncExitStack, int] = {}  # the bytes of each large request

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received, has_more, request = 0, scope["method"] == "POST", AsyncExitStack()

        async def counted() -> Message:
            """A chunked body does not state its length."""
            nonlocal received, has_more
            message = await receive()
            if message["type"] != "http.request":
                return message
            received, has_more = received + len(message.get("body", b"")), message.get("more_body", False)
            if received > self._max_bytes:
                raise HTTPException(413, self._too_large)
            if received > LARGE_BYTES:
                self._hold(request, received)
                if not has_more:
                    await request.enter_async_context(self._places)
            return message

        async def lingering(message: Message) -> None:
            """Closing on a client that is still sending would hide the answer behind a reset."""
            if has_more and message["type"] == "http.response.body" and not message.get("more_body"):
                await send({**message, "more_body": True})
                await _discard_body(receive)
                message = {"type": "http.response.body"}
            await send(message)

        if refusal := self._refusal(scope["method"], Headers(scope=scope)):
            status, cause = refusal
            return await JSONResponse({"detail": cause}, status)(scope, receive, lingering)
        async with request:
            request.callback(self._held.pop, request, None)
            return await self._app(scope, counted, lingering)

    def _hold(self, request: AsyncExitStack, size: int) -> None:
        self._held[request] = size
        if len(self._held) > MOST_LARGE or sum(self._held.values()) > max(MOST_HELD_BYTES, self._max_bytes):
            del self._held[request]
            raise HTTPException(503, "too many large requests are waiting. Try again.", {"Retry-After": "5"})

    def _refusal(self, method: str, headers: Headers) -> tuple[int, str] | None:
        # A web page could otherwise reach this server by pointing its own name at loopback.
        host = _host_name(headers.get("host", ""))
        if self._hosts is not None and not is_loopback(host) and host not in self._hosts:
            return 403, "this server answers to localhost only. Start it with --allow-host for another name."
        length = headers.get("content-length", "")
        if length.isdecimal() and float(length) > self._max_bytes:
            return 413, self._too_large
        # Browsers let any site post the other types.
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        if method == "POST" and media_type != "application/json":
            return 415, 'send JSON, such as {"text": "..."}, with the header Content-Type: application/json.'
        return None


async def _discard_body(receive: Receive) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(LINGER_SECONDS):
            while (await receive()).get("more_body"):
                pass


def _host_name(authority: str) -> str:
    try:
        return urlsplit(f"//{authority}").hostname or ""
    except ValueError:
        return ""
