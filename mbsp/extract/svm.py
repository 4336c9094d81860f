"""Fit the default ranker with scikit-learn, which nothing that runs it imports."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from mbsp.data.strings import Floats, Ints
from mbsp.extract.bags import Bag, Words
from mbsp.extract.decoding import Doubles
from mbsp.extract.examples import TrainingSet
from mbsp.extract.options import Options
from mbsp.extract.rankers import LinearRanker, log_softmax
from mbsp.extract.tuning import class_loss, class_priors, passage_decoder
from mbsp.learn.hashtable import HashTable
from mbsp.learn.labeling.features import sequence_of

MOST_WEIGHTS = 2**24  # words times classes; beyond that, the rarest words are dropped
PENALTY, TOLERANCE = 0.7, 0.01
PRIOR_DOCUMENTS = 2  # A word's classes are counted as if it had also been in this many ordinary documents.
LEAST_BIAS, BIAS_POWER = 0.2, 0.25  # how a word's bias towards some classes adds to its importance
USUAL_SCALE, SCALES = 4.0, np.geomspace(0.5, 32, 37)
USUAL_ODDS = 3.5  # the root mean square of the log odds with which training words speak for their class


def fit_ranker(examples: TrainingSet, options: Options) -> LinearRanker:
    """Learn each word's weight for each class."""
    answers, n_classes = examples.spans.labels["type"].codes, len(examples.fields)
    words = Words.of(examples.batch)
    bounds = words.firsts[examples.bounds]
    kept = _kept_hashes(words, bounds, MOST_WEIGHTS // n_classes)
    table = HashTable.of(kept, np.arange(1, len(kept) + 1))
    rows = table.find(words.column.names.hashes, 0).take(words.column.codes)
    bag, shape = Bag.of(rows, bounds), (len(kept) + 1, n_classes)

    importance, weights, biases, _ = _fit(bag, answers, np.ones(len(answers), np.bool_), shape)
    odds = weights[rows, answers[sequence_of(bounds)]] * importance[rows]
    return LinearRanker(
        words=table,
        importance=importance,
        weights=weights,
        biases=biases,
        emphasis=USUAL_ODDS / max(float(np.sqrt(np.mean(odds**2))), 1e-3),
        scale=_scale(bag, answers, examples.folds[examples.bounds[:-1]] == 0, shape),
        decoder=passage_decoder(options.grammar, options.transition_weight),
        classes=tuple(examples.fields),
        priors=class_priors(examples),
    )


def _kept_hashes(words: Words, bounds: Ints, most: int) -> NDArray[np.uint64]:
    """The hashes of the words that most texts have. They are sorted, so that they show no order of words."""
    hashes = words.column.names.hashes
    spread = np.bincount(Bag.of(words.column.codes, bounds).words, minlength=len(hashes))
    commonest = np.lexsort((hashes, -spread))[: min(most, np.count_nonzero(spread))]
    return np.sort(hashes[commonest])


def _importance(bag: Bag, answers: Ints, known: NDArray[np.bool_], shape: tuple[int, int]) -> Floats:
    """Inverse document frequency, raised for a word whose classes differ from those of all documents."""
    texts = sequence_of(bag.bounds)
    counted = known[texts] & (bag.words > 0)
    counts = np.zeros(shape, dtype=np.float32)
    np.add.at(counts, (bag.words[counted], answers[texts[counted]]), 1)
    spread, usual = counts.sum(axis=1), np.bincount(answers[known]) / known.sum()
    shares = (counts + PRIOR_DOCUMENTS * usual) / (spread[:, None] + PRIOR_DOCUMENTS)
    bias = np.maximum((shares * np.log(shares / usual)).sum(axis=1), 0)  # Kullback-Leibler divergence
    bias /= max(bias[spread > 0].mean(), 1e-9)
    rarity = 1 + np.log((1 + known.sum()) / (1 + spread))
    return np.where(spread > 0, rarity * (LEAST_BIAS + bias) ** BIAS_POWER, 0).astype(np.float32)


def _fit(
    bag: Bag, answers: Ints, known: NDArray[np.bool_], shape: tuple[int, int]
) -> tuple[Floats, Floats, Floats, Doubles]:
    """From the `known` texts: the words' importance and weights, the biases, and the other texts' margins."""
    importance = _importance(bag, answers, known, shape)
    matrix = csr_array((bag.values(importance), bag.words, bag.bounds), shape=(len(answers), shape[0]))
    machine = LinearSVC(C=PENALTY, tol=TOLERANCE, dual=True, class_weight="balanced", random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", "The number of unique classes")  # Few examples are no mistake.
        machine.fit(matrix[known], answers[known])
    weights, biases = machine.coef_.T, machine.intercept_
    if shape[1] == 2:  # Two classes share one plane.
        weights, biases = np.hstack([-weights, weights]), np.append(-biases, biases)
    margins = matrix[~known] @ weights + biases
    return importance, np.ascontiguousarray(weights, np.float32), biases.astype(np.float32), margins


def _scale(bag: Bag, answers: Ints, held_out: NDArray[np.bool_], shape: tuple[int, int]) -> float:
    """The factor that turns margins into the best probabilities for texts that were not trained on."""
    held_out = held_out & np.isin(answers, answers[~held_out])
    if not held_out.any():
        return USUAL_SCALE
    margins = _fit(bag, answers, ~held_out, shape)[3]
    return min(
        SCALES.tolist(),
        key=lambda scale: class_loss(log_softmax(scale * margins), answers[held_out], scale / USUAL_SCALE),
    )
