"""How the parses of two models differ, to try a lesson out."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import NamedTuple

from mbsp.doc.document import Sentence
from mbsp.pipeline import Pipeline


class Difference(NamedTuple):
    """One label that has changed. An absent label is ""."""

    layer: str  # tag, lemma, chunk, relation, anchor or entity
    words: str
    before: str
    after: str


class Change(NamedTuple):
    """A sentence that is parsed differently."""

    sentence: str
    differences: list[Difference]


def changes(texts: Iterable[str], old: Pipeline, new: Pipeline) -> Iterator[Change]:
    """The sentences of these texts that the two models label differently."""
    for old_doc, new_doc in zip(*map(Pipeline.parse_many, (old, new), tee(texts)), strict=True):
        lines = (doc.format("slash").splitlines() for doc in (old_doc, new_doc))
        for number, (old_line, new_line) in enumerate(zip(*lines, strict=True)):
            if old_line != new_line:
                before, after = _labels(old_doc.sentences[number]), _labels(new_doc.sentences[number])
                differences = [
                    Difference(*key[1:], before.get(key, ""), after.get(key, ""))
                    for key in sorted(before.keys() | after.keys())
                    if before.get(key) != after.get(key)
                ]
                yield Change(new_doc.sentences[number].text, differences)


def _labels(sentence: Sentence) -> dict[tuple[int, str, str], str]:
    """Each label, by its offset, layer and words."""
    labels = {}
    for token in sentence:
        labels[token.start, "tag", token.text] = token.tag or ""
        labels[token.start, "lemma", token.text] = token.lemma or ""
    for layer, spans in (("chunk", sentence.chunks), ("entity", sentence.entities)):
        labels |= {(span.start, layer, span.text): span.type for span in spans}
    for link in sentence.relations:
        labels[link.argument.start, "relation", f"{link.verb.text} → {link.argument.text}"] = link.type or ""
    for chunk in sentence.chunks:
        if chunk.anchor is not None:
            labels[chunk.start, "anchor", chunk.text] = chunk.anchor.text
    return labels
