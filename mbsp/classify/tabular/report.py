"""What `mbsp classify` reports: the features, and how well the classes were predicted."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from mbsp.classify.tabular.columns import Cells
from mbsp.classify.tabular.model import Model
from mbsp.training.evaluation.scores import percent, scores_by_label


def describe(model: Model) -> dict[str, Any]:
    statistics = model.classifier.memory.statistics
    features = [
        {"name": model.names[level.column], "metric": level.metric, "weight": round(level.weight, 4)}
        for level in sorted(statistics.levels, key=lambda level: -level.weight)
    ]
    return {"target": model.target, "training_rows": len(model.classifier.ids), "features": features}


def score(gold: Cells, predicted: Cells) -> dict[str, Any]:
    """Percentages. The baseline is the accuracy of always guessing the commonest class."""
    right = gold[gold == predicted]
    classes = scores_by_label(right, predicted, gold, "rows")
    accuracy, baseline = percent(len(right), len(gold)), percent(max(Counter(gold).values()), len(gold))
    return {"tested_rows": len(gold), "accuracy": accuracy, "baseline": baseline, "classes": classes}


def lines(report: dict[str, Any]) -> Iterator[str]:
    yield f"Predicting {report['target']!r} from {report['training_rows']} rows.\n"
    width = max(len(name) for name in ("feature", *(feature["name"] for feature in report["features"])))
    yield f"{'feature':{width}}  {'metric':14}  weight"
    for feature in report["features"]:
        yield f"{feature['name']:{width}}  {feature['metric']:14}  {feature['weight']:.4f}"
    if "accuracy" in report:
        width = max(map(len, ("class", *report["classes"])))
        yield f"\n{'class':{width}}  precision  recall      F1    rows"
        for name, row in report["classes"].items():
            yield name.ljust(width) + "{precision:11.2f}{recall:8.2f}{f1:8.2f}{rows:8}".format(**row)
        method = f" in {report['folds']}-fold cross-validation" if "folds" in report else ""
        yield f"\nAccuracy {report['accuracy']:.2f}% on {report['tested_rows']} rows{method}."
        yield f"Always guessing the commonest class gives {report['baseline']:.2f}%."
