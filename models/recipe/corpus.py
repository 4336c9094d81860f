"""The English model's training sentences: spaCy's labels, and NLTK's annotated corpora."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from nltk.corpus import conll2000

from mbsp.corpus import dependencies
from mbsp.data.corpus import Example, Link

from .generated import Grammar

ENTITY_TYPES = {
    **{kind: kind for kind in ("PERSON", "ORG", "LOC", "DATE", "TIME", "MONEY", "PERCENT", "QUANTITY")},
    "GPE": "LOC", "FAC": "LOC", "CARDINAL": "NUMBER",
    **dict.fromkeys(("NORP", "LANGUAGE", "PRODUCT", "EVENT", "WORK_OF_ART", "LAW"), "MISC"),
}  # fmt: skip
ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}"}
BULLETS = (
    ("-", ":"),
    ("-", ":"),
    ("*", "NFP"),
    ("•", "NFP"),
    ("1.", "LS"),
    ("2.", "LS"),
    ("3)", "LS"),
    ("a)", "LS"),
)
FIRST_PICTURE = "\u2190"
ADDRESS = re.compile(r"(https?://|www\.)\S+|\S+@\S+\.\w+")
GENERATED_PER_SHARD = 120


def unescaped(word: str) -> str:
    return ESCAPES.get(word, word).replace("\\", "")


def model_labelled(path: Path) -> Iterator[Example]:
    source = path.stem.rpartition("-")[0]
    for block in path.read_text(encoding="utf-8").split("\n\n")[:-1]:
        _, words, lemmas, classes, tags, _, heads, labels, _, misc = map(
            list, zip(*(line.split("\t") for line in block.split("\n")), strict=True)
        )
        for index, word in enumerate(words):
            if min(word) >= FIRST_PICTURE and not word.isalnum():  # spaCy takes emoji for names.
                classes[index], tags[index], labels[index], misc[index] = "PUNCT", "NFP", "punct", ""
            elif ADDRESS.fullmatch(word):
                classes[index], tags[index] = "NOUN", "ADD"
            elif tags[index] == "_SP":  # spaCy's tag for white space, on what is none
                tags[index] = "XX"
        tree = dependencies.Tree(classes, tags, lemmas, [int(head) - 1 for head in heads], labels)
        example = parsed(words, tree, f"{source} (model-labelled)")
        example.labels["lemma"] = lemmas
        example.labels["entity"] = [
            f"{tag[4]}-{ENTITY_TYPES[tag[6:]]}" if tag[6:] in ENTITY_TYPES else "O" for tag in misc
        ]
        yield example


def parsed(words: list[str], tree: dependencies.Tree, source: str) -> Example:
    links = {"relation": dependencies.relations(tree), "attachment": dependencies.attachments(tree)}
    return Example(words, {"tag": tree.tags, "chunk": dependencies.chunks(tree)}, links, source)


def lemmas_of(examples: Sequence[Example]) -> dict[tuple[str, str], str]:
    """The lemma that each (word, tag) has most often, with the commonest entries last."""
    counts = Counter(
        entry for e in examples for entry in zip(e.words, e.labels["tag"], e.labels["lemma"], strict=True)
    )
    return {(word, tag): lemma for (word, tag, lemma), _ in reversed(counts.most_common())}


def generated(attested: Mapping[tuple[str, str], str]) -> Iterator[Example]:
    grammar = Grammar(attested, seed=0)
    while True:
        example = parsed(*grammar.sentence(), "generated")
        del example.links["attachment"]  # Its prepositions attach at random.
        yield example


def insert(example: Example, place: int, word: str, tag: str) -> None:
    example.words.insert(place, word)
    for layer, values in example.labels.items():
        values.insert(place, {"tag": tag, "lemma": word}.get(layer, "O"))
    for links in example.links.values():
        links[:] = [Link(h + (h >= place), d + (d >= place), kind) for h, d, kind in links]


def drop_last(example: Example) -> None:
    for values in (example.words, *example.labels.values()):
        values.pop()
    for links in example.links.values():
        links[:] = [link for link in links if max(link[:2]) < len(example.words)]


def restyled(example: Example, chance: random.Random) -> Example:
    """Sometimes in lower case or capitals, as a headline or list item, or with a stray capital or emoji."""
    words, draw = example.words, chance.random()
    if draw < 0.03:
        example.words = [word.lower() for word in words]
    elif draw < 0.035 and len(words) < 25:
        example.words = [word.upper() for word in words]
    elif 0.035 <= draw < 0.08 and len(words) < 10:
        example.words = [word[0].upper() + word[1:] if len(word) > 3 else word for word in words]
    elif 0.08 <= draw < 0.11 and len(words) < 15:
        if words[-1] == "." and len(words) > 2 and draw < 0.1:
            drop_last(example)
        insert(example, 0, *chance.choice(BULLETS))
    elif 0.11 <= draw < 0.14:
        place = chance.randrange(len(words))
        words[place] = words[place][0].upper() + words[place][1:]
    elif 0.14 <= draw < 0.16 and len(words) < 20:
        spans = [values for layer, values in example.labels.items() if layer in ("chunk", "entity")]
        gaps = [place for place in range(1, len(words)) if all(tags[place][0] != "I" for tags in spans)]
        insert(example, chance.choice([*gaps, len(words)]), chr(chance.randrange(0x1F300, 0x1F650)), "NFP")
    return example


def chunked() -> Iterator[Example]:
    for sentence in conll2000.iob_sents("train.txt"):
        words, chunks = [unescaped(word) for word, _, _ in sentence], [chunk for _, _, chunk in sentence]
        yield Example(words, {"chunk": chunks}, source="conll2000")


def training_examples(folder: Path, every: int = 1) -> Iterator[Example]:
    """Every so many of the shards, shuffled so that each fold has some of each source."""
    paths = sorted(folder.glob("*.conllu"))[::every]
    chance = random.Random(0)
    chance.shuffle(paths)
    shards = [list(model_labelled(path)) for path in paths]
    made_up, newswire = generated(lemmas_of([e for shard in shards for e in shard])), list(chunked())
    for number, shard in enumerate(shards):
        first, last = (len(newswire) * n // len(shards) for n in (number, number + 1))
        examples = [*shard, *islice(made_up, GENERATED_PER_SHARD)]
        yield from (restyled(example, chance) for example in examples)
        yield from newswire[first:last]
