"""The corpora of benchmarks/extraction.py, as documents."""

import gzip
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path

from common import corpus_file, read_jsonl

from mbsp.data.spans import read_spans
from mbsp.data.strings import Column
from mbsp.extract import FieldSpan, Labelled, label_from_records, read_labelled
from mbsp.tokenizer import from_words

FIRE_LABELS = {"Person": "Per", "Designation": "Pos"}


def joined(id: str, words: Sequence[str], entities: Iterable[tuple[str, int, int]]) -> Labelled:
    text, starts = " ".join(words), [0, *accumulate(len(word) + 1 for word in words)]
    offsets = ((label, starts[first], starts[stop] - 1) for label, first, stop in entities)
    return Labelled(
        id, text, [FieldSpan(label, start, end, text[start:end]) for label, start, end in offsets]
    )


def seminars(data: Path, split: str) -> list[Labelled]:
    return read_labelled(corpus_file(data, "cmu-seminars", f"{split}.jsonl.gz"))


def newsgroups(data: Path, split: str) -> list[Labelled]:
    return read_labelled(corpus_file(data, "20newsgroups", f"{split}.jsonl.gz"))


def fire(data: Path, split: str) -> list[Labelled]:
    documents = []
    for item in read_jsonl(data, "fire-person-position", split):
        kept = (entity for entity in item["entities"] if entity["label"] in FIRE_LABELS)
        entities = [(FIRE_LABELS[entity["label"]], entity["start"], entity["end"]) for entity in kept]
        documents.append(joined(item["id"], item["tokens"], entities))
    return documents


def ncbi(data: Path, split: str) -> list[Labelled]:
    text = gzip.decompress(corpus_file(data, "ncbi-disease", f"{split}.conll.gz").read_bytes()).decode()
    documents = []
    for part in text.split("-DOCSTART-\t")[1:]:
        id, *lines = part.splitlines()
        words, tags = zip(*(line.split("\t") for line in lines if line), strict=True)
        found = read_spans(Column.of(tags), from_words([words]).sentence_bounds)
        columns = found.labels["type"].tolist(), found.ints["start"].tolist(), found.ints["end"].tolist()
        documents.append(joined(id, words, zip(*columns, strict=True)))
    return documents


def has_both(document: Labelled) -> bool:
    """Like a relevant paragraph of MUC-6, it names a person and a position."""
    return len({span.label for span in document.spans or ()}) == 2


def by_phrase(documents: Sequence[Labelled]) -> list[Labelled]:
    """Labelled as in the paper: from records of the values, by whole phrases."""
    records = {
        str(id): [{name: [s.text for s in spans or () if s.label == name] for name in FIRE_LABELS.values()}]
        for id, _, spans, _ in documents
    }
    return label_from_records(documents, records, phrases=True)


def merged(documents: Sequence[Labelled]) -> list[Labelled]:
    """For highlighting, every field is R."""
    return [doc._replace(spans=[span._replace(label="R") for span in doc.spans or ()]) for doc in documents]
