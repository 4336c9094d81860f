"""Short texts that wait at the same time are parsed as one batch, and a long text a piece at a time."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterator
from concurrent.futures import Executor, Future
from typing import NamedTuple

from mbsp.io.documents import Reading
from mbsp.jobs.pieces import Cutter
from mbsp.jobs.work import Parsing, Work, Writing
from mbsp.pipeline import BATCH_CHARACTERS, Pipeline


class _Order(NamedTuple):
    texts: list[str]
    tokenized: bool
    format: str
    outputs: Future[list[str]]


class SharedParser:
    def __init__(self, pipeline: Pipeline, pool: Executor) -> None:
        self._pipeline, self._pool = pipeline, pool
        self._waiting: deque[_Order] = deque()
        self._lock = threading.Lock()

    def submit(self, texts: list[str], tokenized: bool, format: str) -> Future[list[str]]:
        """Each text in that format."""
        order = _Order(texts, tokenized, format, Future())
        self._waiting.append(order)
        self._pool.submit(self._serve)
        return order.outputs

    async def stream(self, text: str, tokenized: bool, format: str) -> AsyncIterator[bytes]:
        """The output in parts. Other requests get their turn between them."""
        writing = Writing(Parsing(self._pipeline, format))
        pieces = Cutter(Reading(tokenized=tokenized), context=self._pipeline.context).of_string(text)
        results = map(Work(writing), pieces)
        yield bytes(writing.header())
        while result := await asyncio.wrap_future(self._pool.submit(lambda: next(results, None))):
            yield bytes(result.data[0])
        yield bytes(writing.footer(is_empty=False))

    def _serve(self) -> None:
        if not (orders := self._take()):
            return  # An earlier call took this one's order along.
        try:
            texts = (text for order in orders for text in order.texts)
            docs = self._pipeline.parse_many(texts, tokenized=orders[0].tokenized, threads=1)
            for order in orders:
                order.outputs.set_result([next(docs).format(order.format) for _ in order.texts])
        except Exception as error:
            for order in orders:
                if not order.outputs.done():
                    order.outputs.set_exception(error)

    def _take(self) -> list[_Order]:
        orders: list[_Order] = []
        size = 0
        with self._lock:
            while self._waiting:
                size += sum(map(len, self._waiting[0].texts))
                if orders and (size > BATCH_CHARACTERS or self._waiting[0].tokenized != orders[0].tokenized):
                    break
                order = self._waiting.popleft()
                if order.outputs.set_running_or_notify_cancel():
                    orders.append(order)
        return orders
