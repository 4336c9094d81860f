"""Store doubtful instances for a k-NN pass, and weigh its votes by how well they predict held-out folds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mbsp.errors import SettingsError
from mbsp.kernels.cascade import _counting
from mbsp.learn import pooling
from mbsp.learn.memory import Memory, Settings
from mbsp.learn.tries.backoff import Floats, Ints
from mbsp.learn.voting import UNSEEN_SHARE, UNSEEN_SHARE_ALONE, NeighborVote, lifts


def stored_sources(memory: Memory, values: Ints, classes: Ints, sources: Ints) -> NDArray[np.uint8]:
    """For each stored row, the source of the first training instance that equals it."""

    def keys_of(columns: Ints, labels: Ints) -> NDArray[np.uint64]:
        keys = labels.astype(np.uint64)
        for feature in memory.statistics.order:
            keys = _counting.child_keys(keys, feature, np.ascontiguousarray(columns[feature]))
        return keys

    keys, firsts = np.unique(keys_of(values, classes), return_index=True)
    stored = keys_of(memory.vectors().T, memory.rows.classes)
    return sources[firsts[np.searchsorted(keys, stored)]].astype(np.uint8)


def train_neighbors(
    values: Ints, classes: Ints, learner: dict[str, Any], folds: Ints, sources: Ints, scores: Floats
) -> NeighborVote:
    """Store the instances of class >= 0, and update `scores` for each row from the other folds' instances."""
    try:
        settings = Settings(**learner)
    except TypeError as error:
        raise SettingsError(f"a learner has the settings {', '.join(vars(Settings()))}: {error}") from error

    def store(rows: np.ndarray) -> Memory:
        return Memory.build(values.T[rows], classes[rows], settings, n_classes=scores.shape[1])

    is_alone = not scores.any()
    unseen_share = UNSEEN_SHARE_ALONE if is_alone else UNSEEN_SHARE
    held_out = np.zeros_like(scores)
    for fold in np.unique(folds):
        if (others := (folds != fold) & (classes >= 0)).any():
            held_out[folds == fold] = lifts(store(others), values[:, folds == fold], unseen_share)

    known = np.flatnonzero(classes >= 0)
    sample = known[:: len(known) // pooling.MOST_ROWS + 1]
    prior = np.log(np.bincount(classes[known], minlength=scores.shape[1]) + 0.5, dtype=np.float32)
    chosen, multiples = pooling.candidates(scores[sample] + held_out[sample], classes[sample])
    evidence = np.array([scores[sample[:, None], chosen], held_out[sample[:, None], chosen], prior[chosen]])
    carry, weight, lean = pooling.fit_weights(evidence, multiples, np.array([1, 1, 0], dtype=np.float32))
    if is_alone:  # The search decides as TiMBL would.
        lean = np.float32(0)
    scores[:] = carry * scores + weight * held_out + lean * prior
    memory = store(classes >= 0)
    origins = stored_sources(memory, values, classes, sources)
    return NeighborVote(memory, float(carry), float(weight), lean * prior, origins, unseen_share)
