"""Slow, silent and greedy clients, against a server in this process whose limits are made small."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, suppress

import httpx
import pytest
import uvicorn

import mbsp
from mbsp.server import answers, connection, guard
from mbsp.server.app import create_app

WAIT = 30  # seconds, for what should happen at once
HEAD = (
    b"POST /parse HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
)
LONG = json.dumps({"text": "Cats sleep. " * 150_000}).encode()


class Served:
    def __init__(self, stack):
        self.stack, self.listener = stack, stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        app = create_app(mbsp.Pipeline([]), threads=1)
        server = uvicorn.Server(uvicorn.Config(app, http=connection.Connection, ws="none", log_config=None))
        self.address = self.listener.getsockname()
        thread = threading.Thread(target=server.run, args=[[self.listener]])
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        url = f"http://127.0.0.1:{self.address[1]}"
        self.client = stack.enter_context(httpx.Client(base_url=url, timeout=WAIT, trust_env=False))

    def open(self, data=b""):
        opened = self.stack.enter_context(socket.create_connection(self.address, WAIT))
        opened.sendall(data)
        return opened

    def parse(self, text="Cats sleep."):
        return self.client.post("/parse", json={"text": text})


@pytest.fixture
def serve(monkeypatch, caplog):
    def start(**limits):
        for name, value in limits.items():
            monkeypatch.setattr(guard if hasattr(guard, name) else connection, name, value)
        return Served(stack)

    with ExitStack() as stack:
        yield start
    assert not caplog.get_records("call")


def test_a_client_that_falls_silent_is_told_and_dropped(serve):
    server = serve(PATIENCE_SECONDS=0.3)
    for silent in [server.open(data) for data in (b"", HEAD[:30], HEAD % 100 + b'{"text": ')]:
        with silent.makefile("rb") as answer:
            assert answer.read().startswith(b"HTTP/1.1 408")


def test_a_trickle_does_not_keep_a_connection(serve):
    slow = serve(PATIENCE_SECONDS=0.3).open(HEAD % 10_000)
    slow.settimeout(0.02)
    with pytest.raises(ConnectionError):
        for _ in range(1500):
            slow.sendall(b" ")
            with suppress(TimeoutError):
                slow.recv(1000)


def test_a_client_that_does_not_read_loses_its_place(serve):
    server = serve(PATIENCE_SECONDS=1, LARGE_AT_ONCE=1)
    assert server.open(HEAD % len(LONG) + LONG).recv(12) == b"HTTP/1.1 200"
    assert len(server.parse("Hi." + " " * 500_000).json()["sentences"]) == 1  # Its own wait does not count.


def test_silent_connections_make_room_for_a_new_one(serve):
    server = serve(MOST_CONNECTIONS=4, PATIENCE_SECONDS=999)
    silent = [server.open() for _ in range(8)]
    assert server.parse().status_code == 200
    dropped = 0
    for opened in silent:
        opened.setblocking(False)
        with suppress(BlockingIOError):
            dropped += opened.recv(12) == b"HTTP/1.1 408"
    assert dropped == 5


def test_a_slow_sender_keeps_nobody_waiting(serve):
    server = serve(PATIENCE_SECONDS=999, LARGE_AT_ONCE=1)
    server.open(HEAD % len(LONG) + LONG[:200_000])
    for _ in range(2):
        assert server.parse("Hi." + " " * 500_000).status_code == 200


@pytest.mark.parametrize("limit", [{"MOST_LARGE": 5}, {"MOST_HELD_BYTES": 10_000_000}])
def test_small_requests_go_between_large_ones_of_which_few_are_let_in(serve, monkeypatch, limit):
    started, go_on = threading.Semaphore(0), threading.Event()

    def documents(pipeline, texts, tokenized):
        started.release()
        go_on.wait(WAIT)
        yield b"{}"

    monkeypatch.setattr(answers, "_documents", documents)
    server, body = serve(LARGE_AT_ONCE=2, **limit), {"texts": ["Cats sleep. " * 15] * 10_000}
    with ThreadPoolExecutor(6) as pool:
        large = [pool.submit(server.client.post, "/parse-many", json=body) for _ in range(6)]
        try:
            assert started.acquire(timeout=WAIT)
            assert next(as_completed(large, WAIT)).result().status_code == 503
            assert server.parse().status_code == 200
            assert sum(request.done() for request in large) == 1
        finally:
            go_on.set()
    assert sorted(request.result().status_code for request in large) == [200] * 5 + [503]
