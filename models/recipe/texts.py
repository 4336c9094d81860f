"""The plain text that spaCy labels for the English model. models/english.md gives each source's terms."""

import gzip
import json
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from nltk import corpus
from nltk.corpus.reader import CorpusReader
from nltk.tokenize.treebank import TreebankWordDetokenizer

from .propbank import Roleset

# At most how many thousands of words are labelled from each source.
QUOTAS = {
    "wikipedia": 960, "wikinews-older": 560, "wikinews-2019": 140, "stackexchange": 580, "openstax": 380,
    "goemotions": 260, "oanc-government": 200, "tatoeba": 180, "18f": 160, "oanc-science": 120, "plos": 100,
    "scotus": 80, "sotu": 80, "medquad": 60, "rust-book": 40, "fiction": 40, "github-policy": 40,
    "tts-handbook": 40, "govuk-manual": 40, "taskmaster": 40, "recipes": 40, "casino": 40, "propbank": 140,
    "nltk-masc": 420, "nltk-wordnet": 140, "nltk-reviews": 120, "nltk-novels": 60, "nltk-films": 60,
}  # fmt: skip
RUN = 25  # passages that stay together, so that a held-out fold also holds out their names and topics
LONGEST_PASSAGE = 400
SENTENCE_END = re.compile(r"(?<=[a-z)]{3}\.) (?=[A-Z])")
NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+(?: [A-Z]\w+)*")


def untokenized(sentences: Iterable[list[str]]) -> Iterator[str]:
    detokenizer = TreebankWordDetokenizer()
    for words in sentences:
        yield detokenizer.detokenize([word for word in words if word])


def lines(reader: CorpusReader) -> Iterator[str]:
    for file in reader.fileids():
        yield from reader.raw(file).splitlines()


def reviews() -> Iterator[str]:
    for reader in (corpus.product_reviews_2, corpus.product_reviews_1):
        yield from untokenized(line.split("##")[1].split() for line in lines(reader) if "##" in line)


def usage_examples() -> Iterator[str]:
    """WordNet's short, everyday sentences; most are given the capital and the stop that they lack."""
    synsets = (synset for word_class in "vrna" for synset in corpus.wordnet.all_synsets(word_class))
    examples = ((synset.pos(), text) for synset in synsets for text in synset.examples())
    for number, (word_class, text) in enumerate(examples):
        if text.count(" ") >= (2 if word_class == "v" else 5):
            yield text[0].upper() + text[1:] + "." * text[-1].isalnum() if number % 6 else text


def novels() -> Iterator[str]:
    for file in corpus.gutenberg.fileids():
        if file.startswith(("chesterton", "carroll", "bryant", "burgess")):
            yield from re.split(r"\n\s*\n", corpus.gutenberg.raw(file))


def propbank_examples(rolesets: Iterable[Roleset]) -> Iterator[str]:
    """The whole sentences that have names."""
    sentences = dict.fromkeys(tuple(example.words) for roleset in rolesets for example in roleset.examples)
    return untokenized(
        list(words)
        for words in sentences
        if len(words) > 7
        and words[-1] in (".", "''", '"')
        and sum(word[0].isupper() and len(word) > 1 for word in words[1:]) >= 2
    )


def rich_in_names(passages: Iterable[str]) -> Iterator[str]:
    for passage in passages:
        for sentence in SENTENCE_END.split(passage):
            words = sentence.count(" ") + 1
            if 6 < words < 45 and len(NAME.findall(sentence)) >= max(2, words / 8):
                yield sentence


def paragraphs(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line)["text"] for line in file]


def sample(passages: Iterable[str], thousands: int) -> tuple[list[str], list[str]]:
    """Runs of passages up to so many thousands of words, and the rest."""
    short = [text for text in passages if text.strip() and text.count(" ") < LONGEST_PASSAGE]
    starts = list(range(0, len(short), RUN))
    random.Random(0).shuffle(starts)
    chosen: list[str] = []
    rest: list[str] = []
    words = 0
    for start in starts:
        (chosen if words < 1000 * thousands else rest).extend(run := short[start : start + RUN])
        words += sum(text.count(" ") + 1 for text in run)
    return chosen, rest


def sources(folder: Path, rolesets: Sequence[Roleset]) -> Iterator[tuple[str, list[str]]]:
    """The name and passages of each. `folder` has the files NAME.jsonl.gz of those that are not NLTK's."""
    packaged = {
        "nltk-masc": untokenized(corpus.masc_tagged.sents()),
        "nltk-wordnet": usage_examples(),
        "nltk-reviews": reviews(),
        "nltk-films": untokenized(line.split() for line in lines(corpus.movie_reviews)),
        "nltk-novels": novels(),
        "propbank": propbank_examples(rolesets),
    }
    for name, thousands in QUOTAS.items():
        chosen, rest = sample(packaged.get(name) or paragraphs(folder / f"{name}.jsonl.gz"), thousands)
        yield name, chosen
        if name in ("wikipedia", "openstax"):
            yield f"{name}-names", list(rich_in_names(rest))
