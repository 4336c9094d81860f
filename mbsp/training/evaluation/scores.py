"""Percentages from gold and predicted items."""

from collections import Counter
from collections.abc import Hashable, Iterable, Set
from typing import Any, SupportsInt

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Table
from mbsp.data.strings import Column

Scores = dict[str, Any]
Item = tuple[Hashable, str]  # a place, and the type of what is there

MOST_CONFUSIONS = 10
NOTHING = "O"


def percent(part: float, whole: float) -> float:
    """The share as a percentage with two decimals; 0 if the whole is."""
    return round(100 * float(part) / float(whole), 2) if whole else 0.0


def f1(right: SupportsInt, predicted: SupportsInt, gold: SupportsInt) -> float:
    """The harmonic mean of precision and recall, from 0 to 1, given the three counts."""
    return 2 * int(right) / max(int(predicted) + int(gold), 1)


def f_scores(right: int, predicted: int, gold: int) -> Scores:
    """F1, precision and recall as percentages."""
    return {
        "f1": percent(f1(right, predicted, gold), 1),
        "precision": percent(right, predicted),
        "recall": percent(right, gold),
    }


def scores_by_label(
    right: Iterable[str], predicted: Iterable[str], gold: Iterable[str], count_name: str = "gold"
) -> dict[str, Scores]:
    """Each label's `f_scores` and its count in `gold`, commonest first, given the labels of the items."""
    hits, guessed, wanted = Counter(right), Counter(predicted), Counter(gold)
    return {
        label: f_scores(hits[label], guessed[label], wanted[label]) | {count_name: wanted[label]}
        for label in sorted({*wanted, *guessed}, key=lambda label: (-wanted[label], label))
    }


def commonest(confusions: Counter[tuple[str, str]]) -> list[Scores]:
    """The most frequent pairs of a gold and a predicted label."""
    ranked = sorted(confusions.items(), key=lambda item: (-item[1], item[0]))[:MOST_CONFUSIONS]
    return [{"gold": gold, "predicted": predicted, "count": count} for (gold, predicted), count in ranked]


def item_scores(name: str, gold: Set[Item], predicted: Set[Item]) -> Scores:
    """Overall and by type. A confusion is two types at one place, where O stands for nothing."""
    right, guessed, wanted = ([kind for _, kind in items] for items in (gold & predicted, predicted, gold))
    scores = f_scores(len(right), len(guessed), len(wanted))
    scores["types"] = scores_by_label(right, guessed, wanted)
    missed, extra = (
        dict(sorted(items, key=lambda item: item[1])) for items in (gold - predicted, predicted - gold)
    )
    scores["confusions"] = commonest(
        Counter((missed.get(place, NOTHING), extra.get(place, NOTHING)) for place in missed | extra)
    )
    return {f"{name}_{key}": value for key, value in scores.items()}


def span_items(spans: Table, counted: NDArray[np.bool_]) -> set[Item]:
    """The spans that start at a token that is `counted`."""
    kept = counted[spans.ints["start"]]
    places = zip(spans.ints["start"][kept].tolist(), spans.ints["end"][kept].tolist(), strict=True)
    return set(zip(places, spans.labels["type"].take(kept).tolist(), strict=True))


def agreement(gold: Column, predicted: Column) -> NDArray[np.bool_]:
    """Whether each row has the same label in both."""
    return gold.names.hashes[gold.codes] == predicted.names.hashes[predicted.codes]


def label_confusions(gold: Column, predicted: Column, wrong: NDArray[np.bool_]) -> list[Scores]:
    """The commonest confusions among the `wrong` rows."""
    return commonest(Counter(zip(gold.take(wrong).tolist(), predicted.take(wrong).tolist(), strict=True)))
