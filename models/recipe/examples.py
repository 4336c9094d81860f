"""The English model's training sentences: spaCy's labels, and NLTK's annotated corpora."""

import random
from collections.abc import Iterator
from pathlib import Path

from nltk.corpus import conll2000

from mbsp.corpus import dependencies
from mbsp.corpus.gold import Example

ENTITY_TYPES = {kind: kind for kind in ("PERSON", "ORG", "LOC", "DATE", "TIME", "MONEY", "PERCENT", "QUANTITY")} | {
    "GPE": "LOC", "FAC": "LOC", "CARDINAL": "NUMBER",
    **dict.fromkeys(("NORP", "LANGUAGE", "PRODUCT", "EVENT", "WORK_OF_ART", "LAW"), "MISC"),
}  # fmt: skip
ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}"}
OPENERS = ("DT", "PRP", "IN")


def unescaped(word: str) -> str:
    return ESCAPES.get(word, word).replace("\\", "")


def model_labelled(path: Path) -> Iterator[Example]:
    source = path.stem.rpartition("-")[0]
    for block in path.read_text(encoding="utf-8").split("\n\n")[:-1]:
        _, words, lemmas, classes, tags, _, heads, labels, _, misc = map(
            list, zip(*(line.split("\t") for line in block.split("\n")), strict=True)
        )
        tree = dependencies.Tree(classes, tags, lemmas, [int(head) - 1 for head in heads], labels)
        entities = [f"{tag[4]}-{ENTITY_TYPES[tag[6:]]}" if tag[6:] in ENTITY_TYPES else "O" for tag in misc]
        yield Example(
            words,
            {"tag": tags, "lemma": lemmas, "chunk": dependencies.chunks(tree), "entity": entities},
            {"relation": dependencies.relations(tree), "attachment": dependencies.attachments(tree)},
            f"{source} (model-labelled)",
        )


def restyled(example: Example, chance: random.Random) -> Example:
    """Now and then in lower case, in capitals, as a headline or without its stop, with the same labels."""
    words, draw = example.words, chance.random()
    if draw < 0.03:
        example.words = [word.lower() for word in words]
    elif draw < 0.035 and len(words) < 25:
        example.words = [word.upper() for word in words]
    elif draw < 0.05 and len(words) < 12:
        example.words = [word[0].upper() + word[1:] if len(word) > 3 else word for word in words]
    return example


def chunked() -> Iterator[Example]:
    for sentence in conll2000.iob_sents("train.txt"):
        words, chunks = [unescaped(word) for word, _, _ in sentence], [chunk for _, _, chunk in sentence]
        yield Example(words, {"chunk": chunks}, source="conll2000")
