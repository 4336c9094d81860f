"""The latency of `mbsp serve`, and its memory under concurrent clients. No text is sent twice."""

import http.client
import json
import statistics
import subprocess
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import click
import psutil
from common import MBSP, data_option, print_table, read_jsonl, timed

from mbsp import Pipeline

PAGE_SENTENCES = 25
CLIENTS = 16
ROUNDS = 2
REQUESTS = 200  # of each kind, from one client
LARGE_REQUESTS, LARGE_BYTES = 6, 1_800_000

Request = tuple[str, dict[str, Any]]


class Server:
    def __init__(self, process: psutil.Process, address: str) -> None:
        self.process, self._address, self._local = process, address, threading.local()

    def post(self, request: Request) -> float:
        """The seconds that it takes. Each thread keeps its connection."""
        if not hasattr(self._local, "connection"):
            self._local.connection = http.client.HTTPConnection(self._address)
        return timed(self._exchange, *request).wall

    def _exchange(self, path: str, body: dict[str, Any]) -> None:
        self._local.connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
        response = self._local.connection.getresponse()
        answer = response.read()
        if response.status != 200:
            raise click.ClickException(answer.decode())

    def disconnect(self) -> None:
        self._local = threading.local()

    def cpu_seconds(self) -> float:
        return float(sum(self.process.cpu_times()[:2]))


@contextmanager
def serving(*options: str) -> Iterator[Server]:
    with subprocess.Popen(
        [*MBSP, "serve", "--port", "0", *options], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            assert process.stderr
            if "http://" not in (line := process.stderr.readline()):
                raise click.ClickException(line)
            yield Server(psutil.Process(process.pid), line.split("/")[2])
        finally:
            process.terminate()


def sentences_of(data: Path) -> Iterator[str]:
    posts = (post["text"] for post in read_jsonl(data, "20newsgroups", "test"))
    docs = Pipeline([]).parse_many(posts, threads=1)
    return iter(dict.fromkeys(s.text for doc in docs for s in doc.sentences if 10 <= len(s) <= 35))


def request_of(kind: str, sentences: Iterator[str]) -> Request:
    if kind == "explain one word":
        return "/explain", {"text": next(sentences), "at": 0}
    if kind == "facts of a sentence":
        return "/facts", {"text": next(sentences)}
    if kind == "parse 100 sentences as texts":
        return "/parse-many", {"texts": list(islice(sentences, 100))}
    count = PAGE_SENTENCES if kind == "parse a page" else 1
    return "/parse", {"text": "\n\n".join(islice(sentences, count))}


def measure(server: Server, requests: Sequence[Request], clients: int) -> list[str]:
    """The median and 95th percentile, the server's CPU time for each request, and requests a second."""
    before = server.cpu_seconds()
    with ThreadPoolExecutor(clients) as pool:
        timing = timed(lambda: list(pool.map(server.post, requests)))
    cuts = statistics.quantiles(timing.result, n=20)
    rate, cpu = len(requests) / timing.wall, (server.cpu_seconds() - before) / len(requests)
    return [*(f"{1000 * seconds:.2f}" for seconds in (cuts[9], cuts[18], cpu)), f"{rate:,.0f}"]


def under_load(server: Server, sentences: Iterator[str], total: int) -> Iterator[list[str]]:
    kinds, size = ["parse a sentence"] * 48 + ["parse a page", "explain one word"], total // ROUNDS
    for done in range(size, total + 1, size):
        requests = [request_of(kinds[number % len(kinds)], sentences) for number in range(size)]
        figures = measure(server, requests, CLIENTS)
        yield [f"{done:,}", *figures, f"{server.process.memory_info().rss / 1e6:.0f}"]


def beside_large(server: Server, sentences: Iterator[str]) -> list[str]:
    """Two words are sent every 50 ms while large requests are under way. These do repeat their texts."""
    texts, size = [], 0
    for text in cycle(" ".join(islice(sentences, 5)) for _ in range(500)):
        if (size := size + len(json.dumps(text)) + 2) > LARGE_BYTES:
            break
        texts.append(text)
    waits, memory = [], 0
    with ThreadPoolExecutor(LARGE_REQUESTS) as pool:
        large = [pool.submit(server.post, ("/parse-many", {"texts": texts})) for _ in range(LARGE_REQUESTS)]
        while wait(large, 0.05).not_done:
            waits.append(server.post(("/parse", {"text": "Cats sleep"})))
            memory = max(memory, server.process.memory_info().rss)
    slowest = max(request.result() for request in large)
    milliseconds = (f"{1000 * seconds:.1f}" for seconds in (statistics.median(waits), max(waits)))
    return [*milliseconds, f"{slowest:.1f}", f"{memory / 1e6:.0f}"]


@click.command()
@data_option
@click.option("--requests", "total", type=click.IntRange(100, 10_000), default=4_000)
@click.option("--threads", help="As for mbsp serve.")
def main(data: Path, total: int, threads: str | None) -> None:
    sentences = sentences_of(data)
    figures = ["Median, ms", "95th percentile, ms", "Server CPU, ms", "Requests a second"]
    kinds = (
        "parse a sentence",
        "facts of a sentence",
        "parse a page",
        "parse 100 sentences as texts",
        "explain one word",
    )
    with serving(*(["--threads", threads] if threads else [])) as server:
        measure(server, [request_of(kind, sentences) for kind in kinds], 1)
        rows = (
            [kind, *measure(server, [request_of(kind, sentences) for _ in range(REQUESTS)], 1)]
            for kind in kinds
        )
        print_table(["One client", *figures], rows)
        print_table(
            [f"Requests from {CLIENTS} clients", *figures, "Memory, MB"], under_load(server, sentences, total)
        )
        print_table(
            ["Two words: median, ms", "Slowest, ms", "Large requests, s", "Memory, MB"],
            [beside_large(server, sentences)],
        )


if __name__ == "__main__":
    main()
