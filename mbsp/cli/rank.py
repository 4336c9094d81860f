"""`mbsp rank`: order documents by how well they fit a class, or give each its likeliest class."""

import json
from collections.abc import Iterator
from typing import Any

import click
import numpy as np

from mbsp.cli._extraction import (
    checked_inputs,
    files_argument,
    load_extractor,
    model_option,
    texts_in,
    threads_option,
    write_parts,
)
from mbsp.cli._texts import output_option, reading_options
from mbsp.extract.documents import Labelled
from mbsp.extract.running import class_scores, extract_many, focused, labels_of
from mbsp.io.documents import Reading
from mbsp.io.files import FileKind

RANKING = FileKind("a ranking of documents", rb'\{"id": .*?, "label": .*?, "score": ')


@click.command()
@files_argument
@model_option
@click.option("--class", "label", metavar="NAME", help="Rank by this class or field, not by each one's best.")
@click.option("--top", metavar="N", type=click.IntRange(1), help="Print only the first N.")
@click.option("--highlight", is_flag=True, help="Add each document's text, and its spans of the class.")
@threads_option
@reading_options
@output_option
def command(
    files: tuple[str, ...], model: str, label: str | None, top: int | None, highlight: bool,
    threads: int | None, reading: Reading, output: str,
) -> None:  # fmt: skip
    """Classify and rank documents, best first.

    A FILE is anything that `mbsp parse` reads, such as JSON Lines with "id" and "text", or a folder.
    """
    paths, pipeline = checked_inputs(files, [model], output, RANKING), load_extractor(model)
    labels, kept = labels_of(pipeline), list[Labelled]()
    if label is not None:
        focused(pipeline, label)

    def texts() -> Iterator[Labelled]:
        for document in texts_in(paths, reading):
            kept.append(document if highlight else Labelled(document.id, ""))
            yield document

    scores = class_scores(pipeline, texts(), tokenized=reading.tokenized, threads=threads)
    chosen = scores.argmax(axis=1) if label is None else np.full(len(scores), labels.index(label))
    order = np.argsort(-scores[np.arange(len(scores)), chosen], kind="stable")[:top]
    records: dict[int, dict[str, Any]] = {}
    for row in order.tolist():
        shares, name = dict(zip(labels, np.exp(scores[row]).tolist(), strict=True)), labels[chosen[row]]
        records[row] = {"id": kept[row].id, "label": name, "score": shares[name], "scores": shares}
    for number in np.unique(chosen[order]) if highlight else ():
        rows, name = order[chosen[order] == number].tolist(), labels[number]
        found = extract_many(
            focused(pipeline, name), [kept[row] for row in rows], tokenized=reading.tokenized, threads=threads
        )
        for row, document in zip(rows, found, strict=True):
            spans = [span._asdict() for span in document.spans or () if span.label == name]
            records[row] |= {"text": document.text, "spans": spans}
    write_parts(output, (f"{json.dumps(record)}\n".encode() for record in records.values()), RANKING)
