"""Work on several threads, with results in order and a bounded amount in flight."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from mbsp.errors import SettingsError

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(threads: int | None) -> int:
    """The number asked for; for None, one for each core that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if threads < 1:
        raise SettingsError(f"threads must be at least 1, not {threads}.")
    return threads


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `map`. Only the calling thread reads `items`; if that fails, earlier results still come first."""
    if threads == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from ordered_results(lambda item: pool.submit(function, item), items, lambda: threads)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def ordered_results(
    submit: Callable[[Item], Future[Result]], items: Iterable[Item], ahead: Callable[[], int]
) -> Iterator[Result]:
    """Submit each item, but wait for the oldest while more than `ahead()` are in flight."""
    pending: deque[Future[Result]] = deque()
    source = iter(items)
    failure = None
    while True:
        try:
            pending.append(submit(next(source)))
        except StopIteration:
            break
        except Exception as error:
            failure = error
            break
        while pending and (pending[0].done() or len(pending) > ahead()):
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
    if failure:
        raise failure


def deliver_in_order(
    function: Callable[[Item], Result], items: Iterable[Item], deliver: Callable[[Result], None], threads: int
) -> None:
    """Deliver each result as soon as those before it are, even while the next item is being waited for."""

    def with_turns() -> Iterator[tuple[Item, Future[None], Future[None]]]:
        before: Future[None] = Future()
        before.set_result(None)
        for item in items:
            own: Future[None] = Future()
            yield item, before, own
            before = own

    def work(task: tuple[Item, Future[None], Future[None]]) -> None:
        item, before, own = task
        try:
            result = function(item)
            before.result()
            deliver(result)
        except BaseException as error:
            own.set_exception(error)
            raise
        own.set_result(None)

    deque(ordered_map(work, with_turns(), threads), maxlen=0)
