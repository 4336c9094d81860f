"""Cut a batch of queries into slices that suit both threads and memory."""

from collections.abc import Callable, Iterator

from mbsp.support.parallel import Result, ordered_map

LEAST_SLICE, MOST_SLICE = 256, 16384
MOST_CELLS = 2**19  # of a slice's results


def in_slices(work: Callable[[slice], Result], n: int, threads: int, width: int = 1) -> Iterator[Result]:
    """Yield the work done on successive slices of `range(n)`, whose results take `width` cells an item."""
    size = max(n // (32 * threads), LEAST_SLICE) if threads > 1 else n
    size = max(1, min(size, MOST_SLICE, MOST_CELLS // width))
    slices = (slice(start, start + size) for start in range(0, n, size))
    return ordered_map(work, slices, threads if n > size else 1)
