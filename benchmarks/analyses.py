"""What mbsp and spaCy find in raw text, in one form that can be scored."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import mbsp

Span = tuple[int, int]

SPACY_ROLES = {"nsubj": "SBJ", "nsubjpass": "SBJ", "expl": "SBJ", "dobj": "OBJ"}
SPACY_ENTITIES = {"GPE": "LOC", "FAC": "LOC"}


class Word(NamedTuple):
    tag: str
    lemma: str
    confidence: float = 1.0


class Link(NamedTuple):
    type: str
    verb: Span
    argument: Span
    confidence: float = 1.0


@dataclass
class Analysis:
    words: dict[Span, Word] = field(default_factory=dict)
    sentence_ends: set[int] = field(default_factory=set)
    links: list[Link] = field(default_factory=list)
    entities: dict[tuple[str, int, int], float] = field(default_factory=dict)


Analyser = Callable[[str], Analysis]


def by_mbsp(model: mbsp.Pipeline, text: str) -> Analysis:
    doc: Any = model(text)
    return Analysis(
        {(t.start, t.end): Word(t.tag, t.lemma or "", t.confidence) for t in doc.tokens},
        {sentence.end for sentence in doc.sentences},
        [
            Link(r.type, (r.verb.start, r.verb.end), (r.argument.start, r.argument.end), r.confidence)
            for r in doc.relations
        ],
        {(entity.type, entity.start, entity.end): entity.confidence for entity in doc.entities},
    )


def by_spacy(nlp: Any, text: str) -> Analysis:
    found, offset, paragraphs = Analysis(), 0, text.split("\n\n")
    for paragraph, doc in zip(paragraphs, nlp.pipe(paragraphs), strict=True):
        spans = [(offset + token.idx, offset + token.idx + len(token)) for token in doc]
        for token, span in zip(doc, spans, strict=True):
            found.words[span] = Word(token.tag_, token.lemma_)
            if token.dep_ in SPACY_ROLES and token.head.pos_ in ("VERB", "AUX"):
                found.links.append(Link(SPACY_ROLES[token.dep_], spans[token.head.i], span))
        if doc.has_annotation("SENT_START"):
            found.sentence_ends |= {offset + s.start_char + len(s.text.rstrip()) for s in doc.sents}
        for entity in doc.ents:
            kind = SPACY_ENTITIES.get(entity.label_, entity.label_)
            found.entities[kind, offset + entity.start_char, offset + entity.end_char] = 1.0
        offset += len(paragraph) + 2
    return found
