"""Universal part-of-speech tags, as UD's English guidelines have them, from Penn tags and a tree."""

import numpy as np
from numpy.typing import NDArray

from mbsp.corpus.dependencies import AUXILIARIES, Tree
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Strings

PENN_TAGS = {
    "ADJ": "JJ JJR JJS AFX", "ADP": "IN RP", "ADV": "RB RBR RBS WRB", "AUX": "MD", "CCONJ": "CC",
    "DET": "DT PDT", "INTJ": "UH", "NOUN": "NN NNS", "NUM": "CD LS", "PART": "POS TO",
    "PRON": "PRP PRP$ WP WP$ WDT EX", "PROPN": "NNP NNPS ADD", "PUNCT": ". , : `` '' -LRB- -RRB- HYPH NFP",
    "SYM": "SYM $ #", "VERB": "VB VBD VBG VBN VBP VBZ",
}  # fmt: skip
CLASS_OF_TAG = {tag: name for name, tags in PENN_TAGS.items() for tag in tags.split()}
DEMONSTRATIVES = frozenset({"this", "that", "these", "those"})
INDEFINITES = frozenset(
    {"none", *(start + end for start in ("some", "any", "every", "no") for end in ("one", "body", "thing"))}
)
HELPING_VERBS = frozenset({"be", "have", "do", "get", "'ve", "'s", "'d", "’ve", "’s", "’d"})
NEGATIONS = frozenset({"not", "n't", "n’t", "nt"})
SIGNS = frozenset("%#/+=")


def universal_tags(tree: Tree) -> list[str]:
    """One tag for each word of an English tree in spaCy's scheme, whose `tags` are Penn tags."""
    return [_universal_tag(tree, index) for index in range(len(tree.tags))]


def _universal_tag(tree: Tree, index: int) -> str:
    tag, lemma, label = tree.tags[index], tree.lemmas[index].lower(), tree.labels[index]
    plain = CLASS_OF_TAG.get(tag, "X")
    if lemma in SIGNS:
        return "SYM"
    if plain == "VERB":
        existential = any(tree.tags[child] == "EX" for child in tree.children[index])
        helps = label in AUXILIARIES and lemma in HELPING_VERBS
        return "AUX" if helps or (lemma == "be" and not existential) else "VERB"
    if tag == "IN":
        opens_clause = label == "mark" or any(map(tree.is_verb, tree.dependents(index, {"pcomp"})))
        return "SCONJ" if opens_clause else "ADP"
    if tag == "TO" and label in ("prep", "dative"):
        return "ADP"
    if tag == "WDT" or (tag == "DT" and lemma in DEMONSTRATIVES):
        return "DET" if label in ("det", "predet") else "PRON"
    if tag == "NN" and lemma in INDEFINITES:
        return "PRON"
    if tag == "RB" and lemma in NEGATIONS:
        return "PART"
    if tag == "NFP" and lemma[0] in ":;=" and len(set(lemma)) > 1:  # a smiley
        return "SYM"
    return plain


def follow_guidelines(corpus: Corpus) -> None:
    """Correct `pos` where UD and the Penn Treebank disagree in ways that only a whole corpus shows.

    An adjective stays one inside a name, as in "National Park", where its Penn tag is NNP.
    """
    words, tags, given = corpus.words.renamed(str.lower), corpus.labels["tag"], corpus.labels["pos"]

    def is_among(column: Column, *values: str) -> NDArray[np.bool_]:
        return column.map(values.__contains__)

    proper, adjective = is_among(tags, "NNP"), is_among(tags, "JJ")
    as_adjective, as_other = (
        np.bincount(words.codes, marks, len(words.names)) for marks in (adjective, ~adjective & ~proper)
    )
    is_adjective = (as_adjective > np.maximum(2 * as_other, 2))[words.codes] | is_among(words, "united")
    at_least = is_among(words, "at") & np.roll(is_among(words, "least", "most"), -1)
    corrections = {
        "ADJ": proper & is_adjective & np.roll(is_among(tags, "NNP", "NNPS", "NN", "NNS"), -1)
        | np.roll(at_least, 1),
        "ADP": at_least,
        "ADV": is_among(words, "so") & ~np.roll(is_among(words, "that"), -1),
        "NOUN": is_among(words, "thanks") & is_among(tags, "UH"),
    }
    codes = given.codes.copy()
    for number, marks in enumerate(corrections.values(), len(given.names)):
        codes[marks & given.map(bool)] = number
    corpus.labels["pos"] = Column(codes, given.names + Strings.of(corrections)).renamed(str)
