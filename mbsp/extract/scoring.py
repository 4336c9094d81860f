"""Precision, recall and F1 of exact spans."""

from collections import Counter
from collections.abc import Iterable

from mbsp.extract.documents import Labelled


def span_scores(wanted: Iterable[Labelled], found: Iterable[Labelled]) -> dict[str, dict[str, float]]:
    """Percentages for each label, and under "" for all together. White space at a span's ends is ignored."""
    counts: Counter[tuple[str, str]] = Counter()
    for answer, guess in zip(wanted, found, strict=True):
        right, given = _keys(answer), _keys(guess)
        for kind, keys in (("wanted", right), ("found", given), ("right", right & given)):
            counts.update((name, kind) for label, _, _ in keys for name in (label, ""))

    def scores(label: str) -> dict[str, float]:
        right, given, spans = (counts[label, kind] for kind in ("right", "found", "wanted"))
        shares = {"precision": right / max(given, 1), "recall": right / max(spans, 1)}
        shares["f1"] = 2 * right / max(given + spans, 1)
        return {name: round(100 * share, 2) for name, share in shares.items()} | {"spans": spans}

    return {label: scores(label) for label in sorted({"", *(label for label, _ in counts)})}


def _keys(document: Labelled) -> set[tuple[str, int, int]]:
    return {
        (span.label, span.end - len(span.text.lstrip()), span.start + len(span.text.rstrip()))
        for span in document.spans or ()
    }
