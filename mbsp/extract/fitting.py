"""Fit the paper's scorers with scikit-learn, which nothing that runs them imports."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.mixture import GaussianMixture
from sklearn.neural_network import MLPClassifier

from mbsp.data.strings import Floats, Ints
from mbsp.extract.examples import TrainingSet
from mbsp.extract.options import Options
from mbsp.extract.representation import Step, learn_representation
from mbsp.extract.scorers import Mixtures, Network, Scorer, VectorScorer, Windows, WordScorer, apply
from mbsp.extract.terms import TermTable, number_terms, stemmed, tally, without_each
from mbsp.kernels.cascade._framing import RARE
from mbsp.learn.labeling.features import N_FOLDS

UNSEEN = -1e4  # the score of a label that has no examples
REFITS = 3  # for cross-validation
MOST_EXAMPLES = 100_000
COMPONENTS, EXAMPLES_PER_COMPONENT, LEAST_VARIANCE = 8, 25, 0.03
HIDDEN_UNITS, BATCH, UPDATES, MOST_EPOCHS = 48, 200, 2000, 300


def word_scores(counts: Floats, estimate: str) -> Floats:
    """log P(term | label) from counts [..., term, label]. Eq. 12 as printed normalises over the labels."""
    counts = counts + np.float32(0.1 if estimate == "add-tenth" else 1)
    return np.log(counts / counts.sum(axis=-1 if estimate == "as-printed" else -2, keepdims=True))


def fit_words(examples: TrainingSet, options: Options) -> tuple[WordScorer, Floats]:
    numbers, terms, n_terms = number_terms(examples, "stem")
    stop_stems = stemmed(sorted(ENGLISH_STOP_WORDS))
    stops = np.setdiff1d(numbers.find(stop_stems.hashes, RARE), [RARE])
    counts = tally((N_FOLDS, n_terms, len(examples.fields) + 1), examples.folds, terms, examples.targets)
    counts[:, stops] = 0
    scores = word_scores(without_each(counts, examples.folds), options.estimate)
    scores[:, stops] = 0
    if examples.by_class:  # A class with few words would claim every unknown one.
        scores[:, RARE] = 0
    rows = examples.sample()[0]
    return WordScorer(TermTable("stem", numbers, scores[-1].copy())), scores[
        examples.folds[rows], terms[rows]
    ]


def fit_mixtures(inputs: Floats, targets: Ints, n_labels: int) -> Mixtures:
    weights = np.zeros((COMPONENTS, n_labels, 2 * inputs.shape[1]), dtype=np.float32)
    biases = np.full((COMPONENTS, n_labels), UNSEEN, dtype=np.float32)
    for label in np.unique(targets):
        own = inputs[targets == label].astype(np.float64)
        size = int(np.clip(len(own) // EXAMPLES_PER_COMPONENT, 1, COMPONENTS))
        mixture = GaussianMixture(
            size, covariance_type="diag", reg_covar=LEAST_VARIANCE, tol=0.01, init_params="k-means++",
            random_state=0,
        ).fit(own if len(own) > 1 else own.repeat(2, axis=0))  # fmt: skip
        precisions, means = mixture.precisions_, mixture.means_
        weights[:size, label] = np.hstack([-precisions / 2, means * precisions])
        constants = np.log(precisions / (2 * np.pi)) - means**2 * precisions
        biases[:size, label] = np.log(mixture.weights_) + constants.sum(axis=1) / 2
    return Mixtures(weights, biases)


def fit_network(inputs: Floats, targets: Ints, priors: Floats, reach: int) -> Network:
    """The posteriors are for labels that are as common as `priors`, whatever their share of `targets`."""
    batch = min(BATCH, len(inputs))
    epochs = int(np.clip(UPDATES * batch // len(inputs), 1, MOST_EPOCHS))
    network = MLPClassifier(
        (HIDDEN_UNITS,),
        alpha=0.02,
        batch_size=batch,
        learning_rate_init=0.003,
        max_iter=epochs,
        random_state=0,
    ).fit(inputs, targets)
    seen, counts = np.unique(targets, return_counts=True)
    output = np.zeros((HIDDEN_UNITS, len(priors)), dtype=np.float32)
    biases = np.full(len(priors), UNSEEN, dtype=np.float32)
    biases[seen] = np.log(priors[seen] / counts)
    units = seen[-network.n_outputs_ :]  # Two labels share one logistic unit.
    output[:, units] = network.coefs_[1]
    biases[units] += network.intercepts_[1]
    return Network(network.coefs_[0], network.intercepts_[0], output, biases, reach)


def balanced_sample(rows: Ints, targets: Ints) -> Ints:
    """At most MOST_EXAMPLES of these rows: the common labels give way, so that the rare ones stay whole."""
    rows = np.random.default_rng(0).permutation(rows)
    rows = rows[np.argsort(targets[rows], kind="stable")]
    ranks = np.arange(len(rows)) - np.searchsorted(targets[rows], targets[rows])
    return rows[np.argsort(ranks, kind="stable")[:MOST_EXAMPLES]]


def fit_vectors(examples: TrainingSet, options: Options) -> tuple[VectorScorer, Floats, list[Step]]:
    representation, vectors, steps = learn_representation(examples, options)
    reach, n_labels = options.window if options.method == "u-mlp" else 0, len(examples.fields) + 1
    windows, targets = Windows(vectors, examples.bounds, reach), examples.targets
    priors = np.ones(n_labels, np.float32) if examples.by_class else tally((n_labels,), targets)

    def fit(rows: np.ndarray) -> Mixtures | Network:
        rows = balanced_sample(rows, targets)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            if options.method == "u-hmm":
                return fit_mixtures(windows[rows], targets[rows], n_labels)
            return fit_network(windows[rows], targets[rows], priors, reach)

    model, sample, folds = fit(np.arange(len(targets))), examples.sample()[0], examples.folds % REFITS
    held_out = np.empty((len(sample), n_labels), dtype=np.float32)
    for fold in np.unique(folds[sample]):
        others, own = np.flatnonzero(folds != fold), folds[sample] == fold
        held_out[own] = apply(fit(others) if len(others) else model, windows, sample[own])
    return VectorScorer(representation, model), held_out, steps


def fit_scorer(examples: TrainingSet, options: Options) -> tuple[Scorer, Floats, list[Step]]:
    """Also returns held-out scores for `examples.sample()`, and the steps of variable selection."""
    return (
        (*fit_words(examples, options), []) if options.method == "w-hmm" else fit_vectors(examples, options)
    )
