"""A labelled sentence in a form that is easy to edit: a list of tokens that point at their heads."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mbsp.corpus import dependencies
from mbsp.corpus.clauses import clause_links
from mbsp.corpus.universal import universal_tags
from mbsp.data.corpus import Example

ENTITY_TYPES = {
    **{kind: kind for kind in ("PERSON", "ORG", "LOC", "DATE", "TIME", "MONEY", "PERCENT", "QUANTITY")},
    "GPE": "LOC", "FAC": "LOC", "CARDINAL": "NUMBER",
    **dict.fromkeys(("NORP", "LANGUAGE", "PRODUCT", "EVENT", "WORK_OF_ART", "LAW"), "MISC"),
}  # fmt: skip
NAME_TYPES = ("PERSON", "ORG", "LOC", "MISC")
CLASSES = {"N": "NOUN", "V": "VERB", "J": "ADJ", "R": "ADV", "D": "DET", "P": "PRON", "W": "PRON", "I": "ADP"}
CLASSES |= {"M": "AUX", "CC": "CCONJ", "CD": "NUM", "UH": "INTJ", "NNP": "PROPN", "POS": "PART", "$": "SYM"}
CLASSES |= {"NFP": "PUNCT", "WRB": "SCONJ", "NNPS": "PROPN"}
# The labeller takes these for names when they have a capital, but they only refer back to one.
INSTITUTIONS = frozenset(
    "administration,agency,association,bank,board,board of directors,bureau,center,church,city,commission,"
    "committee,company,corporation,council,court,department,fund,government,group,institute,office,"
    "partnership,party,service,state,trust,university".split(",")
)
# Where the labeller's corpus departs from the Penn guidelines that newer treebanks follow.
RETAGGED = {("later", "RB"): "RBR", ("States", "NNP"): "NNPS", ("due", "IN"): "JJ", ("Due", "IN"): "JJ"}
FIRST_PICTURE = "\u2190"
ADDRESS = re.compile(r"(https?://|www\.)\S+|\S+@\S+\.\w+")
NUMBER = re.compile(r"\d[\d./-]*\d")


@dataclass(eq=False, slots=True)
class Token:
    text: str
    tag: str
    label: str = ""  # its dependency on the head
    head: "Token | None" = None
    entity: str = "O"
    lemma: str = ""
    word_class: str = ""


Sentence = list[Token]


def read_sentences(path: Path) -> Iterator[Sentence]:
    """The sentences of a CoNLL-U file from the labeller, with its known faults mended."""
    for block in path.read_text(encoding="utf-8").split("\n\n")[:-1]:
        sentence, heads = [], []
        for line in block.split("\n"):
            if not line.startswith("#"):
                _, text, lemma, word_class, tag, _, head, label, _, misc = line.split("\t")
                entity = misc.partition("NER=")[2].partition("|")[0]
                entity = entity[:2] + ENTITY_TYPES[entity[2:]] if entity[2:] in ENTITY_TYPES else "O"
                sentence.append(Token(text, tag, label, None, entity, lemma, word_class))
                heads.append(int(head))
        for token, number in zip(sentence, heads, strict=True):
            token.head = sentence[number - 1] if number else None
            mend_tag(token)
        mend_entities(sentence)
        yield sentence


def mend_tag(token: Token) -> None:
    text = token.text
    if text.isalpha():
        token.tag = RETAGGED.get((text, token.tag), token.tag)
    elif min(text) >= FIRST_PICTURE and not text.isalnum():  # spaCy takes emoji for names.
        token.word_class, token.tag, token.label, token.entity = "PUNCT", "NFP", "punct", "O"
    elif ADDRESS.fullmatch(text):
        token.word_class, token.tag, token.entity = "NOUN", "ADD", "O"
    elif NUMBER.fullmatch(text) and token.tag != "LS":
        token.word_class, token.tag = "NUM", "CD"
    if token.tag == "_SP":  # spaCy's tag for white space, on what is none
        token.tag = "XX"


def mend_entities(sentence: Sentence) -> None:
    """A name has no article and no possessive ending, and an amount has its currency sign."""
    for kind, start, end in list(entities(sentence)):
        mark(sentence[start:end], "")
        if kind in NAME_TYPES:
            start += sentence[start].text.lower() == "the"
            end -= sentence[end - 1].tag == "POS"
            if " ".join(token.text for token in sentence[start:end]).lower() in INSTITUTIONS:
                continue
        elif kind == "MONEY" and start and sentence[start - 1].tag == "$":
            start -= 1
        mark(sentence[start:end], kind)


def entities(sentence: Sentence) -> Iterator[tuple[str, int, int]]:
    """The type, start and end of each."""
    end = 0
    for start, token in enumerate(sentence):
        if start >= end and token.entity != "O":
            end = start + 1
            while end < len(sentence) and sentence[end].entity == f"I{token.entity[1:]}":
                end += 1
            yield token.entity[2:], start, end


def mark(tokens: Sequence[Token], kind: str) -> None:
    """Make the tokens one entity of this type, or none."""
    for place, token in enumerate(tokens):
        token.entity = f"{'I' if place else 'B'}-{kind}" if kind else "O"


def phrase(words: Sequence[tuple[str, str]], kind: str) -> Sentence:
    """An entity from its words and their tags. The last word is its head."""
    tokens = [Token(text, tag, "compound" if tag[0].isalpha() else "nmod") for text, tag in words]
    for token in tokens[:-1]:
        token.head = tokens[-1]
    mark(tokens, kind)
    return tokens


def substitute(sentence: Sentence, start: int, end: int, new: Sentence) -> None:
    """Put a `phrase` in the place of some tokens, unless they have several heads."""
    old = sentence[start:end]
    tops = [token for token in old if token.head not in old]
    if len(tops) == 1:
        new[-1].head, new[-1].label = tops[0].head, tops[0].label
        sentence[start:end] = new
        for token in sentence:
            if token.head in old:
                token.head = new[-1]


def children(sentence: Sentence, head: Token | None, *labels: str) -> Sentence:
    """With any of these labels, or with any at all."""
    return [token for token in sentence if token.head is head and (not labels or token.label in labels)]


def subtree(sentence: Sentence, top: Token) -> Sentence:
    found = [top]
    for member in found:  # The list grows as it is read.
        found += children(sentence, member)
    return [token for token in sentence if token in found]


def capitalized(text: str) -> str:
    return text[0].upper() + text[1:]


def tree_of(sentence: Sentence) -> dependencies.Tree:
    places: dict[Token | None, int] = {token: place for place, token in enumerate(sentence)}
    return dependencies.Tree(
        [
            token.word_class or CLASSES.get(token.tag) or CLASSES.get(token.tag[0], "PUNCT")
            for token in sentence
        ],
        [token.tag for token in sentence],
        [token.lemma or token.text for token in sentence],
        [places.get(token.head, -1) for token in sentence],
        [token.label for token in sentence],
    )


def example_of(sentence: Sentence, source: str, thorough: bool = False) -> Example:
    """If `thorough`, it also has universal tags and the links between clauses."""
    tree = tree_of(sentence)
    labels = {"tag": tree.tags, "chunk": dependencies.chunks(tree), "entity": [t.entity for t in sentence]}
    links = {"relation": dependencies.relations(tree), "attachment": dependencies.attachments(tree)}
    if thorough:
        labels["pos"], links["link"] = universal_tags(tree), clause_links(tree)
    return Example([token.text for token in sentence], labels, links, source)
