"""How well an extractor's spans, or a ranker's classes, agree with those of labelled documents."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from mbsp.errors import InputError
from mbsp.extract.documents import Labelled
from mbsp.extract.rankers import Ranker
from mbsp.extract.running import class_scores, extract_many, extractor_of, labels_of
from mbsp.pipeline import Pipeline
from mbsp.training.evaluation.scores import Scores, f_scores, percent, scores_by_label


def evaluation(
    pipeline: Pipeline, documents: Sequence[Labelled], *, tokenized: bool = False, threads: int | None = None
) -> Scores:
    """Score the classes of a model of classes, if the documents have any; otherwise, the spans."""
    of_classes = isinstance(extractor_of(pipeline), Ranker)
    if of_classes and any(document.label for document in documents):
        labels = labels_of(pipeline)
        gold = [document.required_label() for document in documents]
        best = class_scores(pipeline, documents, tokenized=tokenized, threads=threads).argmax(axis=1)
        return label_scores(gold, [labels[number] for number in best])
    if not any(document.spans for document in documents):
        wanted = 'a "label"' if of_classes else '"spans"'
        raise InputError(f"no document has {wanted} to compare with.")
    return span_scores(documents, extract_many(pipeline, documents, tokenized=tokenized, threads=threads))


def report(scores: Scores) -> Iterator[str]:
    """The lines of a table of an `evaluation`."""
    counted, total = ("documents", "mean") if "accuracy" in scores else ("spans", "all")
    width = max(map(len, ["label", *scores["labels"]]))
    yield f"{'label':{width}}  precision  recall     F1  {counted}"
    for name, row in [*scores["labels"].items(), (total, scores)]:
        shares = "{precision:11.1f}{recall:8.1f}{f1:7.1f}".format(**row)
        yield f"{name:{width}}{shares}  {row[counted]:{len(counted)}}"
    if "accuracy" in scores:
        yield f"\naccuracy {scores['accuracy']:.1f}"


def span_scores(gold: Iterable[Labelled], predicted: Iterable[Labelled]) -> Scores:
    """Percentages for exact spans, overall and under "labels". White space at a span's ends is ignored."""
    right: list[str] = []
    found: list[str] = []
    wanted: list[str] = []
    for answer, guess in zip(map(_keys, gold), map(_keys, predicted), strict=True):
        for labels, keys in ((right, answer & guess), (found, guess), (wanted, answer)):
            labels.extend(label for label, _, _ in keys)
    by_label = scores_by_label(right, found, wanted, "spans")
    overall = f_scores(len(right), len(found), len(wanted))
    return overall | {"spans": len(wanted), "labels": dict(sorted(by_label.items()))}


def label_scores(gold: Sequence[str], predicted: Sequence[str]) -> Scores:
    """Percentages for documents' classes: accuracy, each class's scores, and their plain means."""
    right = [answer for answer, guess in zip(gold, predicted, strict=True) if answer == guess]
    by_label = scores_by_label(right, predicted, gold, "documents")
    means = {
        name: round(fmean(scores[name] for scores in by_label.values()), 2)
        for name in ("f1", "precision", "recall")
    }
    labels = dict(sorted(by_label.items()))
    return {"accuracy": percent(len(right), len(gold)), **means, "documents": len(gold), "labels": labels}


def _keys(document: Labelled) -> set[tuple[str, int, int]]:
    return {
        (span.label, span.end - len(span.text.lstrip()), span.start + len(span.text.rstrip()))
        for span in document.spans or ()
    }
