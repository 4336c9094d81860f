"""Spans as token labels: IOB2 outside, and inside BIOES, where a span's last token is marked too."""

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Table
from mbsp.data.strings import Column, Floats, Ints, Strings
from mbsp.kernels.cascade._spans import spans_of


def read_spans(tags: Column, sentence_bounds: Ints) -> Table:
    """The spans of IOB or BIOES tags. Like conlleval, a tag that cannot continue a span starts one."""
    starts, ends, types = spans_of(tags, sentence_bounds)
    return Table({"start": starts, "end": ends}, {"type": types})


def span_of_each(spans: Table, n_tokens: int) -> Ints:
    """Each token's span, or -1."""
    marks = np.zeros(n_tokens + 1, dtype=np.int32)
    numbers = np.arange(1, len(spans.ints["start"]) + 1, dtype=np.int32)
    marks[spans.ints["start"]] = numbers
    marks[spans.ints["end"]] -= numbers
    return np.cumsum(marks[:-1], dtype=np.int32) - 1


def write_spans(spans: Table, n_tokens: int, prefixes: str = "IB") -> Column:
    """IOB2 tags; or BIOES, given the prefixes "IBES"."""
    types, starts, ends = spans.labels["type"], spans.ints["start"], spans.ints["end"]
    codes = np.append(1 + len(prefixes) * types.codes, np.int32(0))[span_of_each(spans, n_tokens)]
    codes[starts] += 1
    if len(prefixes) > 2:
        codes[ends - 1] += 2
    return Column(
        codes, Strings.of(["O", *(f"{prefix}-{name}" for name in types.names for prefix in prefixes)])
    )


def allowed_steps(labels: Strings) -> NDArray[np.bool_]:
    """[previous, next] for BIOES labels, with the sentence's edge last."""
    opened = np.array([label[2:] if label[:2] in ("B-", "I-") else "" for label in [*labels, ""]])
    continued = np.array([label[2:] if label[:2] in ("I-", "E-") else "" for label in [*labels, ""]])
    return opened[:, None] == continued[None, :]


def weakest(spans: Table, confidence: Floats) -> Floats:
    """The lowest confidence among each span's tokens."""
    edges = np.stack([spans.ints["start"], spans.ints["end"]], axis=1).ravel()
    return np.minimum.reduceat(np.append(confidence, np.float32(1)), edges)[::2].copy()
