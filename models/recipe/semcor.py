"""Nouns with their WordNet supersenses: in SemCor's sentences, and as WordNet lists them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from html import unescape
from pathlib import Path

import nltk

from mbsp.data.corpus import Example

TOPS = 3  # WordNet files its most general nouns, "person" and "food" among them, under this number.
MOST_SENSES = 3
TOKEN = re.compile(r"<(?:wf|punc)([^>]*)>([^<]+)<")
ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
YEAR = re.compile(r"(1\d|20)\d\d")
# SemCor gives pronouns no sense.
PERSONAL_PRONOUNS = frozenset(
    "i me myself you yourself yourselves he him himself she her herself we us ourselves who whom whoever "
    "someone somebody anyone anybody everyone everybody nobody".split()
)


def wordnet_lines(name: str) -> list[str]:
    with nltk.data.find(f"corpora/wordnet/{name}").open() as file:
        return file.read().decode("utf-8").splitlines()


@cache
def noun_senses() -> dict[str, tuple[int, str]]:
    """For each sense key, the sense's rank among its noun's and its supersense."""
    files = dict(line.split()[:2] for line in wordnet_lines("lexnames"))
    names = {int(number): name[5:].upper() for number, name in files.items() if name.startswith("noun.")}
    entries = [line.split()[:3] for line in wordnet_lines("index.sense") if "%1:" in line]
    tops = {
        synset: noun
        for key, synset, _ in entries
        if f"%1:{TOPS:02}" in key and (noun := key.partition("%")[0].upper()) in names.values()
    }
    names[TOPS] = "THING"
    return {
        key: (int(rank), tops.get(synset) or names[int(key.split(":")[1])]) for key, synset, rank in entries
    }


def sense_lists() -> dict[tuple[str, str], str]:
    """The sense tagger's dictionary. A compound is listed if its sense is not its last word's only one."""
    senses: dict[str, dict[str, None]] = defaultdict(dict)
    for key, (_, sense) in sorted(noun_senses().items(), key=lambda item: item[1]):
        senses[key.partition("%")[0]][sense] = None
    entries = {
        ("", noun): "|".join(list(found)[:MOST_SENSES]) for noun, found in senses.items() if "_" not in noun
    }
    for words, first in ((noun.split("_"), next(iter(found))) for noun, found in senses.items()):
        if len(words) == 2 and entries.get(("", words[1])) != first:
            entries[words[0], words[1]] = first
    return entries


def files() -> list[Path]:
    """Those in which nouns are annotated."""
    return sorted(Path(nltk.data.find("corpora/semcor")).glob("brown[12]/tagfiles/*.xml"))


def examples_in(path: Path, pronouns_and_years: bool) -> Iterator[Example]:
    for sentence in path.read_text(encoding="utf-8").split("<s ")[1:]:
        words: list[str] = []
        senses: list[str] = []
        for attributes, text in TOKEN.findall(sentence):
            marks, parts = dict(ATTRIBUTE.findall(attributes)), list(filter(None, unescape(text).split("_")))
            key = f"{marks.get('lemma')}%{marks.get('lexsn', '').partition(';')[0]}"
            sense = noun_senses().get(key, (0, ""))[1]
            if pronouns_and_years and not sense:
                sense = "PERSON" if text.lower() in PERSONAL_PRONOUNS else "TIME" * bool(YEAR.fullmatch(text))
            head = parts.index("of") - 1 if "of" in parts[1:] else len(parts) - 1
            words += parts
            senses += [sense * (place == head) for place in range(len(parts))]
        yield Example(words, {"sense": senses}, source="semcor")


def examples(paths: Iterable[Path], pronouns_and_years: bool = True) -> list[Example]:
    return [example for path in paths for example in examples_in(path, pronouns_and_years)]
