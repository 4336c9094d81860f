"""Give each value a one-byte code, shared with values like it.

The search bounds distances by these codes. Any coding gives the same answers; a good one gives them sooner.
"""

import heapq

import numpy as np
from numpy.typing import NDArray

from mbsp.learn.knn.counts import Doubles, Integers, ValueCounts

Codes = NDArray[np.uint8]

GROUPS = 64  # of a feature with graded distances
SPARE_CODE = GROUPS - 1  # for values that are equally far from all others
OWN_CODES, SHARED_CODES = 127, 128  # under overlap; code 255 is for unseen values
CLUSTERED_LABELS = 32


def identity_codes(totals: Doubles) -> Codes:
    """Frequent values get their own code, and the others take turns."""
    ranks = np.empty(len(totals), dtype=np.int32)
    ranks[np.argsort(-totals, kind="stable")] = np.arange(len(totals))
    return np.where(ranks < OWN_CODES, ranks, OWN_CODES + (ranks - OWN_CODES) % SHARED_CODES).astype(np.uint8)


def number_codes(numbers: Doubles, totals: Doubles) -> Codes:
    """Intervals halfway between equal widths and equal frequencies."""
    codes = np.full(len(numbers), SPARE_CODE, dtype=np.uint8)
    order = np.argsort(numbers, kind="stable")[: np.count_nonzero(~np.isnan(numbers))]
    if len(order) <= SPARE_CODE:
        codes[order] = np.arange(len(order))
        return codes
    ordered, mass = numbers[order] / 2, np.cumsum(totals[order] + 1e-9)
    position = ((ordered - ordered[0]) / (ordered[-1] - ordered[0] or 1) + mass / mass[-1]) / 2
    codes[order] = np.minimum(position * SPARE_CODE, SPARE_CODE - 1)
    return codes


def distribution_codes(table: ValueCounts, threshold: int) -> Codes:
    """Cluster the values by their label distributions, always halving the most scattered cluster."""
    if table.size <= GROUPS:
        return np.arange(table.size, dtype=np.uint8)
    totals, values = table.totals(), table.values()
    label_ranks = np.argsort(np.argsort(-np.bincount(table.labels, table.counts), kind="stable"))
    ranks = label_ranks[table.labels]
    common = ranks < CLUSTERED_LABELS
    shares = np.zeros((table.size, min(len(label_ranks), CLUSTERED_LABELS)), dtype=np.float32)
    shares[values[common], ranks[common]] = (table.counts / totals[values])[common]
    weights = totals.astype(np.float32)

    def cluster(members: Integers) -> tuple[float, int, Integers, NDArray[np.bool_]]:
        points, masses = shares[members], weights[members]
        means = np.einsum("i,ij->j", masses, points) / masses.sum()
        scatter = np.einsum("i,ij->j", masses, (points - means) ** 2)
        label = scatter.argmax()
        upper = points[:, label] > means[label]
        return -float(scatter.sum()) * (upper.any() and not upper.all()), int(members[0]), members, upper

    codes = np.full(table.size, SPARE_CODE, dtype=np.uint8)
    frequent = np.flatnonzero(totals >= threshold)
    clusters = [cluster(frequent)] if len(frequent) else []
    while 0 < len(clusters) < SPARE_CODE and clusters[0][0] < 0:
        _, _, members, upper = heapq.heappop(clusters)
        heapq.heappush(clusters, cluster(members[upper]))
        heapq.heappush(clusters, cluster(members[~upper]))
    for code, (_, _, members, _) in enumerate(clusters):
        codes[members] = code
    return codes
