"""Groups of nouns that occur in the same contexts."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from mbsp.apps.ontology.evidence import Contexts
from mbsp.apps.ontology.model import Cluster

DIMENSIONS = 100
CONTEXT_SMOOTHING = 0.75  # keeps rare contexts from looking the most telling (Levy et al. 2015)
CONTEXTS_SHOWN = 5


def commonest_nouns(contexts: Contexts, most: int, min_count: int) -> list[str]:
    counts: Counter[str] = Counter()
    for (noun, _), count in contexts.items():
        counts[noun] += count
    frequent = [
        noun
        for noun, count in counts.items()
        if count >= min_count and not (len(noun) == 1 and noun.isascii())
    ]
    return sorted(frequent, key=lambda noun: (-counts[noun], noun))[:most]


def cluster_nouns(contexts: Contexts, nouns: Sequence[str], n_clusters: int) -> list[Cluster]:
    """Ward's clustering of the nouns' contexts. A noun that shares no context with another is left out."""
    if len(nouns) < 2:
        return []
    from sklearn.cluster import AgglomerativeClustering
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    weights, names = _association(contexts, nouns)
    rows = np.flatnonzero(weights.sum(axis=1) > 0)
    if len(rows) < 2:
        return []
    weights = normalize(weights[rows])
    axes, strengths, _ = randomized_svd(weights, min(DIMENSIONS, *weights.shape), random_state=0)
    vectors = normalize(axes * strengths)
    labels = AgglomerativeClustering(min(n_clusters, len(rows))).fit_predict(vectors)

    clusters = []
    for label in np.flatnonzero(np.bincount(labels) > 1):
        members = np.flatnonzero(labels == label)
        own, size = weights[members], len(members)
        shared = own.sum(axis=0) * ((own > 0).sum(axis=0) - 1)
        best = [names[n] for n in np.argsort(-shared, kind="stable")[:CONTEXTS_SHOWN] if shared[n] > 0]
        cohesion = (np.square(vectors[members].sum(axis=0)).sum() - size) / (size * (size - 1))
        if best:
            clusters.append(
                Cluster(tuple(nouns[row] for row in rows[members]), tuple(best), round(float(cohesion), 3))
            )
    return sorted(clusters, key=lambda cluster: (-cluster.cohesion, cluster.nouns))


def _association(contexts: Contexts, nouns: Sequence[str]) -> tuple[Any, list[str]]:
    """Positive pointwise mutual information of the nouns with the contexts that two or more of them have."""
    from scipy.sparse import coo_array

    row_of = {noun: row for row, noun in enumerate(nouns)}
    cells = [(row_of[noun], context, count) for (noun, context), count in contexts.items() if noun in row_of]
    spread = Counter(context for _, context, _ in cells)
    names = sorted(context for context, n_nouns in spread.items() if n_nouns > 1)
    column_of = {context: column for column, context in enumerate(names)}
    kept = [(row, column_of[context], count) for row, context, count in cells if context in column_of]
    rows, columns, counts = np.array(kept, dtype=np.int64).reshape(-1, 3).T
    popularity = np.bincount(columns, counts) ** CONTEXT_SMOOTHING
    expected = np.bincount(rows, counts)[rows] * popularity[columns] / popularity.sum()
    information = np.log(counts / expected).clip(min=0)
    return coo_array((information, (rows, columns)), shape=(len(nouns), len(names))).tocsr(), names
