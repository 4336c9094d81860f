"""The plain text, all from NLTK's corpora, that spaCy labels for the English model."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from nltk import corpus
from nltk.corpus.reader import CorpusReader, PlaintextCorpusReader
from nltk.corpus.util import LazyCorpusLoader
from nltk.tokenize.treebank import TreebankWordDetokenizer


def untokenized(sentences: Iterable[list[str]]) -> Iterator[str]:
    detokenizer = TreebankWordDetokenizer()
    for words in sentences:
        yield detokenizer.detokenize([word for word in words if word])


def lines(reader: CorpusReader, *files: str) -> Iterator[str]:
    for file in files or reader.fileids():
        yield from reader.raw(file).splitlines()


def plain(name: str, files: str) -> CorpusReader:
    return LazyCorpusLoader(name, PlaintextCorpusReader, files, encoding="latin-1")


def reviews() -> Iterator[str]:
    for reader in (corpus.product_reviews_2, corpus.product_reviews_1):
        yield from untokenized(line.split("##")[1].split() for line in lines(reader) if "##" in line)


def entailment_texts() -> Iterable[str]:
    return dict.fromkeys(
        text for pair in corpus.rte.pairs(corpus.rte.fileids()) for text in (pair.text, pair.hyp)
    )


def tweets() -> Iterable[str]:
    texts = corpus.twitter_samples.strings(["positive_tweets.json", "negative_tweets.json"])
    return map(html.unescape, texts)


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


@dataclass(frozen=True)
class Source:
    """Passages of one kind, and at most how many shards of them are labelled."""

    passages: Callable[[], Iterable[str]]
    shards: int


SOURCES = {
    "masc": Source(lambda: untokenized(corpus.masc_tagged.sents()), 25),
    "wordnet": Source(usage_examples, 11),
    "rte": Source(entailment_texts, 7),
    "reviews": Source(reviews, 6),
    "questions": Source(lambda: untokenized(line.split()[1:] for line in lines(corpus.qc)), 3),
    "overheard": Source(lambda: (s.partition(": ")[2] for s in lines(corpus.webtext, "overheard.txt")), 5),
    "bugs": Source(lambda: lines(corpus.webtext, "firefox.txt"), 1),
    "tweets": Source(tweets, 2),
    "science": Source(lambda: lines(plain("abc", "science.txt")), 13),
    "rural": Source(lambda: lines(plain("abc", "rural.txt")), 6),
    "brown": Source(lambda: untokenized(corpus.brown.sents()), 34),
    "speeches": Source(lambda: lines(corpus.state_union), 4),
    "novels": Source(novels, 5),
    "films": Source(lambda: untokenized(line.split() for line in lines(corpus.movie_reviews)), 5),
}
