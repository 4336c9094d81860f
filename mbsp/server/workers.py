"""Threads that compute answers. Each kind of work has its own, so that none waits behind a slower kind."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from starlette.responses import Response, StreamingResponse

Answer = Callable[[], Iterable[bytes]]


class Workers:
    """A queue of work, with its threads."""

    def __init__(self, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads)

    async def whole(self, answer: Answer, media_type: str) -> Response:
        """Compute a short answer in one turn."""
        body = await asyncio.wrap_future(self._pool.submit(lambda: b"".join(answer())))
        return Response(body, media_type=media_type)

    async def in_parts(self, answer: Answer, media_type: str) -> Response:
        """Compute each part when the one before has been sent. Other requests get their turn between them."""
        parts = await asyncio.wrap_future(self._pool.submit(answer))
        return StreamingResponse(self._computed(iter(parts)), media_type=media_type)

    async def _computed(self, parts: Iterator[bytes]) -> AsyncIterator[bytes]:
        while (part := await asyncio.wrap_future(self._pool.submit(lambda: next(parts, None)))) is not None:
            if part:
                yield part
