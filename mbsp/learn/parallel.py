"""Spread a batch over threads, which the kernels let run side by side."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from typing import TypeVar

Result = TypeVar("Result")

LEAST_CHUNK = 256
MOST_CELLS = 2**19  # of a chunk's votes


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_chunks(work: Callable[[slice], Result], n: int, threads: int, width: int = 1) -> Iterator[Result]:
    """Yield the work done on successive slices of `range(n)`, whose results take `width` cells an item."""
    size = max(1, min(max(n // (32 * threads), LEAST_CHUNK) if threads > 1 else n, 4096, MOST_CELLS // width))
    chunks = (slice(start, start + size) for start in range(0, n, size))
    if threads == 1 or n <= size:
        yield from map(work, chunks)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Result]] = deque()
    try:
        for chunk in chunks:
            running.append(pool.submit(work, chunk))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
