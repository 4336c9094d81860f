"""What mbsp and spaCy find in raw text, in one form that can be scored."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import mbsp

Span = tuple[int, int]

SPACY_ROLES = {"nsubj": "SBJ", "nsubjpass": "SBJ", "expl": "SBJ", "dobj": "OBJ"}
FINITE = ("VBD", "VBZ", "VBP", "MD", "IN")  # IN is "that" or "if"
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


def spacy_arguments(verb: Any) -> Iterator[tuple[str, Any]]:
    """By the treebanks' conventions: what there is, is a subject; in "saw him leave", him is an object."""
    labels = {child.dep_ for child in verb.children}
    for child in verb.children:
        if child.dep_ in SPACY_ROLES and not (child.dep_ == "nsubj" and is_small_clause(verb)):
            yield SPACY_ROLES[child.dep_], child
        elif child.dep_ == "attr" and "expl" in labels:
            yield "SBJ", child
        elif is_small_clause(child):
            yield from (("OBJ", word) for word in child.lefts if word.dep_ == "nsubj")


def is_small_clause(token: Any) -> bool:
    first = next((child for child in token.lefts if child.dep_ in ("aux", "auxpass", "mark")), token)
    return token.dep_ == "ccomp" and token.i > token.head.i and first.tag_ not in FINITE


def by_spacy(nlp: Any, text: str) -> Analysis:
    found, offset, paragraphs = Analysis(), 0, text.split("\n\n")
    for paragraph, doc in zip(paragraphs, nlp.pipe(paragraphs), strict=True):
        spans = [(offset + token.idx, offset + token.idx + len(token)) for token in doc]
        for token, span in zip(doc, spans, strict=True):
            found.words[span] = Word(token.tag_, token.lemma_)
            if token.pos_ in ("VERB", "AUX"):
                group = [token.i, *(child.i for child in token.lefts if child.dep_ in ("aux", "auxpass"))]
                verb = spans[min(group)][0], span[1]
                for role, word in spacy_arguments(token):
                    phrase = word.left_edge.i if word.pos_ in ("NOUN", "PROPN") else word.i
                    found.links.append(Link(role, verb, (spans[phrase][0], spans[word.i][1])))
        if doc.has_annotation("SENT_START"):
            found.sentence_ends |= {offset + s.start_char + len(s.text.rstrip()) for s in doc.sents}
        for entity in doc.ents:
            kind = SPACY_ENTITIES.get(entity.label_, entity.label_)
            found.entities[kind, offset + entity.start_char, offset + entity.end_char] = 1.0
        offset += len(paragraph) + 2
    return found
