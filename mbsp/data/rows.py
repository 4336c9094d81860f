"""How the rows of a Batch's tables belong to sentences and point at each other."""

from collections.abc import Sequence
from itertools import accumulate, repeat
from typing import Any

import numpy as np

from mbsp.data.batch import Batch, Table
from mbsp.data.strings import Column, Ints

# For each table, the columns that hold row numbers, and of which table. Rows are sorted by the first.
POINTERS = {
    "tokens": {},
    "chunks": dict.fromkeys(("start", "end", "head"), "tokens")
    | dict.fromkeys(("pnp", "anchor", "antecedent", "modifies", "governor"), "chunks"),
    "relations": dict.fromkeys(("verb", "argument"), "chunks"),
    "entities": dict.fromkeys(("start", "end"), "tokens"),
    "triples": dict.fromkeys(("verb", "subject", "object", "agent", "antecedent"), "tokens")
    | dict.fromkeys(("time", "place"), "chunks"),
    "facts": dict.fromkeys(("token", "verb", "cue", "negator"), "tokens")
    | {
        f"{slot}_{end}": "tokens"
        for slot in ("subject", "object", "source")
        for end in ("start", "end", "head")
    },
    "extras": {"fact": "facts", "start": "tokens", "end": "tokens"},
}


def sentence_bounds(batch: Batch, table: str) -> Ints:
    """Each sentence's first row in `table`, and the number of rows. An absent table has none."""
    if table == "tokens":
        return batch.sentence_bounds
    column, target = next(iter(POINTERS[table].items()))
    ints = getattr(batch, table).ints
    if column not in ints:
        return np.zeros_like(batch.sentence_bounds)
    return np.searchsorted(ints[column], sentence_bounds(batch, target)).astype(np.int32)


def spread(values: Ints, bounds: Ints) -> Ints:
    """Give each row the value of its group. A value after the last group's is ignored."""
    return np.repeat(values[: len(bounds) - 1], np.diff(bounds))


def places(bounds: Ints) -> Ints:
    """Each row's place in its group, from 0."""
    return np.arange(bounds[-1], dtype=np.int32) - spread(bounds, bounds)


def renumbered(rows: Ints, first: Ints | int) -> Ints:
    """Row numbers that count from `first`; -1 stays."""
    return np.where(rows < 0, rows, rows - first)


def pnp_ends(chunks: Table) -> Ints:
    """For each chunk, the chunk after the PNP that it opens; if it opens none, the next chunk."""
    ends = np.arange(1, len(chunks.ints["start"]) + 1, dtype=np.int32)
    if "pnp" in chunks.ints:
        inside = np.flatnonzero(chunks.ints["pnp"] >= 0).astype(np.int32)
        np.maximum.at(ends, chunks.ints["pnp"][inside], inside + 1)
    return ends


def phrase_ends(batch: Batch) -> Ints:
    """For each chunk, the token after it or the PNP that it opens, or after a date or time that goes on."""
    ends = batch.chunks.ints["end"][pnp_ends(batch.chunks) - 1]
    if "type" not in batch.entities.labels:
        return ends
    dates = batch.entities.labels["type"].map(("DATE", "TIME").__contains__)
    starts, stops = (
        np.append(batch.entities.ints[edge][dates], np.int32(len(batch))) for edge in ("start", "end")
    )
    following = np.searchsorted(stops, ends)
    return np.where(starts[following] < ends, stops[following], ends)


def extract(batch: Batch, bounds: dict[str, list[int]], first: int, last: int) -> Batch:
    """Copy sentences `first:last` into a Batch of their own, given each table's `sentence_bounds`."""
    starts = {name: bounds[name][first] for name in POINTERS}
    tables: dict[str, Any] = {}
    for name in POINTERS:
        table, rows = getattr(batch, name), slice(starts[name], bounds[name][last])
        firsts = {column: starts[target] for column, target in POINTERS[name].items()}
        tables[name] = Table(
            {key: renumbered(values[rows], firsts.get(key, 0)) for key, values in table.ints.items()},
            {key: _with_own_names(column, rows) for key, column in table.labels.items()},
            {key: values[rows].copy() for key, values in table.scores.items()},
        )
    return Batch(batch.sentence_bounds[first : last + 1] - starts["tokens"], **tables, profile=batch.profile)


def concatenated(parts: Sequence[tuple[int, Batch]]) -> Batch:
    """One Batch from runs of sentences, each with the place in the text that its offsets count from."""
    batches = [batch for _, batch in parts]
    firsts = {"text": [offset for offset, _ in parts]} | {
        name: [0, *accumulate(int(sentence_bounds(batch, name)[-1]) for batch in batches)]
        for name in POINTERS
    }
    tables: dict[str, Any] = {}
    for name in POINTERS:
        own: list[Table] = [getattr(batch, name) for batch in batches]
        targets = {"start": "text", "end": "text"} if name == "tokens" else POINTERS[name]
        tables[name] = Table(
            {
                key: _shifted([t.ints[key] for t in own], firsts.get(targets.get(key, "")))
                for key in own[0].ints
            },
            {key: Column.joined([table.labels[key] for table in own]) for key in own[0].labels},
            {key: np.concatenate([table.scores[key] for table in own]) for key in own[0].scores},
        )
    bounds = _shifted([batch.sentence_bounds[1:] for batch in batches], firsts["tokens"])
    return Batch(np.append(np.int32(0), bounds), **tables, profile=batches[0].profile)


def _shifted(columns: Sequence[Ints], shifts: Sequence[int] | None) -> Ints:
    pairs = zip(columns, shifts or repeat(0), strict=False)
    return np.concatenate([renumbered(rows, -shift) for rows, shift in pairs])


def _with_own_names(column: Column, rows: slice) -> Column:
    codes, names = column.codes[rows], column.names
    return Column.of_spans(names.chars, names.offsets[codes], names.offsets[codes + 1])
