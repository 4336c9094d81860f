"""Choose the transition weight and a few other numbers by how well held-out documents come out."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from mbsp.data.spans import read_spans
from mbsp.data.strings import Column, Floats, Ints
from mbsp.extract.automaton import PLAIN
from mbsp.extract.decoding import Decoder, Doubles, label_names
from mbsp.extract.examples import TrainingSet
from mbsp.extract.options import Options
from mbsp.extract.rankers import Reading, SequenceRanker, class_evidence, class_odds
from mbsp.extract.scorers import Scorer
from mbsp.extract.terms import tally
from mbsp.training.evaluation.scores import f1

# Of equally good values, the first is taken.
WEIGHTS = (0.5, 0.25, 1.0, 0.0, 2.0, 4.0, 8.0)
EAGERNESS = (0.0, 0.5, -0.5, 1.0, -1.0, 1.5, -2.0, -4.0, -8.0)

PASSAGE_GRAMMAR = "<I|R(3)>"
# Nothing shows how long passages are, so this is a guess: I, R and the edge, from each to each.
PASSAGE_PAIRS = np.log(np.array([[0.9, 0.1, 1], [0.25, 0.75, 1], [0.7, 0.3, 1]], dtype=np.float32))
PASSAGE_WEIGHTS = (1.0, 0.5, 2.0)
DAMPINGS, SCALES = (0.5, 0.25, 0.75), np.geomspace(0.02, 10, 28)


def pair_scores(labels: Ints, bounds: Ints, n_labels: int) -> Floats:
    """log P(next label | label), with the text's edge as one more label."""
    chain = np.append(np.insert(labels, bounds[:-1], n_labels), np.int32(n_labels))
    counts = tally((n_labels + 1,) * 2, chain[:-1], chain[1:]) + np.float32(0.5)
    return np.log(counts / counts.sum(axis=1, keepdims=True))


def tuned_decoder(examples: TrainingSet, held_out: Floats, prefixes: str, options: Options) -> Decoder:
    """The decoder with the best sum of span and token F1 on `examples.sample()`."""
    fields, labels, (rows, bounds) = tuple(examples.fields), examples.labels(prefixes), examples.sample()
    names = label_names(fields, prefixes)
    first = Decoder(fields, prefixes, options.grammar, pair_scores(labels, examples.bounds, len(names)))

    def span_keys(path: Ints) -> np.ndarray:
        found = read_spans(Column(path, names), bounds)
        starts, ends = found.ints["start"].astype(np.int64), found.ints["end"]
        return (starts * (len(path) + 1) + ends) * len(names) + path[starts]

    wanted, targets = span_keys(labels[rows]), examples.targets[rows]

    def assess(decoder: Decoder) -> float:
        path = decoder.path(held_out, bounds)
        found, guessed = span_keys(path), (path + len(prefixes) - 1) // len(prefixes)
        exact = f1(len(np.intersect1d(found, wanted, assume_unique=True)), len(found), len(wanted))
        right = np.count_nonzero((guessed == targets) & (targets > 0))
        return exact + f1(right, np.count_nonzero(guessed), np.count_nonzero(targets))

    weights = WEIGHTS if options.transition_weight is None else (options.transition_weight,)
    tried = (replace(first, weight=weight, eagerness=eager) for eager, weight in product(EAGERNESS, weights))
    return max(tried, key=assess)


def passage_decoder(grammar: str | None, weight: float | None) -> Decoder:
    """The search for a ranker's passages. None is the usual grammar or weight."""
    grammar = PASSAGE_GRAMMAR if grammar is None else grammar
    return Decoder(("R",), PLAIN, grammar, PASSAGE_PAIRS, PASSAGE_WEIGHTS[0] if weight is None else weight)


def class_priors(examples: TrainingSet) -> Floats:
    """log P(class)"""
    counts = tally((len(examples.fields),), examples.spans.labels["type"].codes)
    return np.log(counts / counts.sum())


def class_loss(beliefs: Doubles, answers: Ints, scale: float) -> float:
    """The second term keeps a handful of documents from deciding on a scale that is far from 1."""
    return float(-beliefs[np.arange(len(answers)), answers].sum() + np.log(scale) ** 2)


def tuned_ranker(examples: TrainingSet, scorer: Scorer, held_out: Floats, options: Options) -> SequenceRanker:
    """The stage under which the classes of `examples.sample()` are likeliest."""
    rows, bounds = examples.sample()
    reading, answers = Reading(class_odds(held_out), bounds), examples.targets[rows[bounds[:-1]]] - 1
    ranker = partial(
        SequenceRanker, scorer=scorer, classes=tuple(examples.fields), priors=class_priors(examples)
    )
    tried = []
    for weight in PASSAGE_WEIGHTS if options.transition_weight is None else (options.transition_weight,):
        decoder = passage_decoder(options.grammar, weight)
        evidence = class_evidence(decoder, reading)
        for damping, scale in product(DAMPINGS, SCALES.tolist()):
            stage = ranker(decoder=decoder, scale=scale, damping=damping)
            tried.append((class_loss(stage.weighed(evidence, bounds), answers, scale), stage))
    return min(tried, key=lambda trial: trial[0])[1]
