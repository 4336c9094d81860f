"""Nouns with their WordNet supersenses: as WordNet lists them, in its examples, and in labelled text."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

import nltk
from nltk.corpus import wordnet

from mbsp.data.corpus import Example
from mbsp.tokenizer import tokenize

from .sentences import Sentence, capitalized

TOPS = 3  # WordNet files its most general nouns, "person" and "food" among them, under this number.
MOST_SENSES = 3
SENSE_OF_ENTITY = {
    "PERSON": "PERSON", "ORG": "GROUP", "LOC": "LOCATION", "DATE": "TIME", "TIME": "TIME",
    "MONEY": "POSSESSION", "QUANTITY": "QUANTITY", "PERCENT": "RELATION",
}  # fmt: skip
PERSONAL_PRONOUNS = frozenset(
    "i me myself you yourself yourselves he him himself she her herself we us ourselves who whom whoever "
    "someone somebody anyone anybody everyone everybody nobody".split()
)
SenseLists = Mapping[tuple[str, str], str]


def wordnet_lines(name: str) -> list[str]:
    with nltk.data.find(f"corpora/wordnet/{name}").open() as file:
        return file.read().decode("utf-8").splitlines()


@cache
def noun_senses() -> dict[str, tuple[float, str]]:
    """For each sense key, a weight from the sense's count and rank, and its supersense."""
    files = dict(line.split()[:2] for line in wordnet_lines("lexnames"))
    names = {int(number): name[5:].upper() for number, name in files.items() if name.startswith("noun.")}
    entries = [line.split() for line in wordnet_lines("index.sense") if "%1:" in line]
    tops = {
        synset: noun
        for key, synset, *_ in entries
        if f"%1:{TOPS:02}" in key and (noun := key.partition("%")[0].upper()) in names.values()
    }
    names[TOPS] = "THING"
    return {
        key: (int(count) + 1 / int(rank), tops.get(synset) or names[int(key.split(":")[1])])
        for key, synset, rank, count in entries
    }


def sense_lists() -> dict[tuple[str, str], str]:
    """The sense tagger's dictionary. A compound is listed if its sense is not its last word's only one."""
    weights: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for key, (weight, sense) in noun_senses().items():
        weights[key.partition("%")[0]][sense] += weight
    senses = {noun: sorted(found, key=found.__getitem__, reverse=True) for noun, found in weights.items()}
    entries = {("", noun): "|".join(found[:MOST_SENSES]) for noun, found in senses.items() if "_" not in noun}
    for words, first in ((noun.split("_"), found[0]) for noun, found in senses.items()):
        if len(words) == 2 and entries.get(("", words[1])) != first:
            entries[words[0], words[1]] = first
    return entries


def presumed(sentence: Sentence, lists: SenseLists) -> Example:
    """A name has the sense of its type, and any other noun its commonest."""
    senses = []
    for before, token in zip(["", *(token.text.lower() for token in sentence)], sentence, strict=False):
        noun, sense = token.lemma.lower(), ""
        if token.text.lower() in PERSONAL_PRONOUNS:
            sense = "PERSON"
        elif token.tag.startswith(("NN", "CD")):
            listed = lists.get((before, noun)) or lists.get(("", noun), "")
            sense = SENSE_OF_ENTITY.get(token.entity[2:]) or listed.partition("|")[0] * (token.tag != "CD")
        senses.append(sense)
    return Example([token.text for token in sentence], {"sense": senses}, source="text (model-labelled)")


def usage_examples() -> Iterator[Example]:
    """WordNet's examples of nouns, in which the noun has the sense that it is an example of."""
    for synset in wordnet.all_synsets("n"):
        keys = {lemma.name(): lemma.key() for lemma in synset.lemmas()}
        for text in synset.examples():
            words = tokenize(text).tokens.labels["word"].tolist()
            found = (keys.get(word) or keys.get(word.removesuffix("s")) for word in words)
            senses = [noun_senses().get(key or "", (0, ""))[1] for key in found]
            if any(senses):
                senses = [
                    "PERSON" if w.lower() in PERSONAL_PRONOUNS else s
                    for w, s in zip(words, senses, strict=True)
                ]
                yield Example([capitalized(words[0]), *words[1:]], {"sense": senses}, source="wordnet")
