"""A connection that is closed when its client keeps the server waiting, which uvicorn's own is not."""

import asyncio
import json
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

MOST_CONNECTIONS = 512
PATIENCE_SECONDS = 15.0
SLOWEST_RATE = 10_000  # bytes a second; a client that sends more slowly uses up its time
CHECKS = 15  # within that time

_CAUSE = json.dumps({"detail": "the request took too long to arrive."}).encode()
_TIMED_OUT = (
    b"HTTP/1.1 408 Request Timeout\r\ncontent-type: application/json\r\nconnection: close\r\n"
    b"content-length: %d\r\n\r\n%b" % (len(_CAUSE), _CAUSE)
)


class Connection(H11Protocol):
    """It counts the time in which the client should be sending its request or reading the answer."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._waited, self._unsent = 0.0, 0
        self._timer = self._next_check()
        if len(self.connections) > MOST_CONNECTIONS:
            self._make_room()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._waited = max(self._waited - len(data) / SLOWEST_RATE, 0)
        super().data_received(data)

    def on_response_complete(self) -> None:
        self._waited = 0
        super().on_response_complete()

    def _next_check(self) -> asyncio.TimerHandle:
        return self.loop.call_later(PATIENCE_SECONDS / CHECKS, self._check)

    def _check(self) -> None:
        unsent = self.transport.get_write_buffer_size()
        if unsent != self._unsent:
            self._waited, self._unsent = 0, unsent
        elif unsent or self._awaits_request():
            self._waited += PATIENCE_SECONDS / CHECKS
        if self._waited < PATIENCE_SECONDS:
            self._timer = self._next_check()
        else:
            self._give_up()

    def _awaits_request(self) -> bool:
        return self.transport.is_reading() and self.conn.their_state in (h11.IDLE, h11.SEND_BODY)

    def _give_up(self) -> None:
        if self._awaits_request() and self.conn.our_state in (h11.IDLE, h11.SEND_RESPONSE):
            self.transport.write(_TIMED_OUT)
        self.transport.abort()

    def _make_room(self) -> None:
        """Silent connections must not keep out a client that has something to ask."""
        others = [other for other in self.connections if isinstance(other, Connection) and other is not self]
        if waiting := [other for other in others if other._awaits_request()]:
            max(waiting, key=lambda other: other._waited)._give_up()
