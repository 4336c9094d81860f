"""Percentages from gold and predicted items."""

from collections import Counter
from collections.abc import Hashable, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Table
from mbsp.data.strings import Column

Scores = dict[str, Any]
Item = tuple[Hashable, str]  # a place, and the type of what is there

MOST_CONFUSIONS = 10
NOTHING = "O"


def percent(part: float, whole: float) -> float:
    return round(100 * float(part) / float(whole), 2) if whole else 0.0


def f_scores(right: int, predicted: int, gold: int) -> Scores:
    return {
        "f1": percent(2 * right, predicted + gold),
        "precision": percent(right, predicted),
        "recall": percent(right, gold),
    }


def commonest(confusions: Counter[tuple[str, str]]) -> list[Scores]:
    ranked = sorted(confusions.items(), key=lambda item: (-item[1], item[0]))[:MOST_CONFUSIONS]
    return [{"gold": gold, "predicted": predicted, "count": count} for (gold, predicted), count in ranked]


def item_scores(name: str, gold: Set[Item], predicted: Set[Item]) -> Scores:
    """Overall and by type. A confusion is two types at one place, where O stands for nothing."""
    right, guessed, wanted = (
        Counter(kind for _, kind in items) for items in (gold & predicted, predicted, gold)
    )
    scores = f_scores(right.total(), guessed.total(), wanted.total())
    scores["types"] = {
        kind: f_scores(right[kind], guessed[kind], wanted[kind]) | {"gold": wanted[kind]}
        for kind in sorted({*wanted, *guessed}, key=lambda kind: (-wanted[kind], kind))
    }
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
    return gold.names.hashes[gold.codes] == predicted.names.hashes[predicted.codes]


def label_confusions(gold: Column, predicted: Column, wrong: NDArray[np.bool_]) -> list[Scores]:
    return commonest(Counter(zip(gold.take(wrong).tolist(), predicted.take(wrong).tolist(), strict=True)))
