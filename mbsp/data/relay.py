"""How the pieces of a long text, which are parsed side by side, hand on what stages remember of it.

A stage that remembers waits for its own memory of the piece before, does its short ordered work, and hands
the memory on. All other work on the pieces goes on in parallel.
"""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

Memories = Mapping[str, bytes]  # by the name of the stage


class Handover:
    """The place between two pieces, where the first leaves each stage's memory for the second."""

    def __init__(self, memories: Memories | None = None) -> None:
        """With `memories` it is closed: there is nothing more to wait for."""
        self.memories = dict(memories or {})
        self._closed = memories is not None
        self._changed = threading.Condition()

    def __reduce__(self) -> tuple[Any, ...]:
        return Handover, (self.memories,)

    def put(self, stage: str, memory: bytes) -> None:
        """Leave a stage's memory."""
        with self._changed:
            self.memories[stage] = memory
            self._changed.notify_all()

    def get(self, stage: str) -> bytes:
        """Wait for a stage's memory. It is empty if none was left."""
        with self._changed:
            self._changed.wait_for(lambda: stage in self.memories or self._closed)
            return self.memories.get(stage, b"")

    def close(self) -> None:
        """Let nobody wait any longer."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()


class Relay(NamedTuple):
    """A piece's two ends. Pieces must be started in the order of their text."""

    before: Handover
    after: Handover


def relays() -> Iterator[Relay]:
    """One for each piece of a text, without end."""
    after = Handover({})
    while True:
        before, after = after, Handover()
        yield Relay(before, after)


@contextmanager
def running(relay: Relay | None) -> Iterator[None]:
    """However the work on a piece ends, the next piece is not left waiting."""
    try:
        yield
    finally:
        if relay:
            relay.after.close()
