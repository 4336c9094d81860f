"""mbsp behind NLTK's interfaces for taggers and chunk parsers. Importing this module imports NLTK."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from nltk import Tree
from nltk.chunk.api import ChunkParserI
from nltk.tag.sequential import SequentialBackoffTagger

from mbsp.apps.shortcuts import Model, up_to
from mbsp.data.strings import Column
from mbsp.doc.document import Doc
from mbsp.errors import InputError
from mbsp.tokenizer import from_words, join_words

TaggedWord = tuple[str, str]

_SENTENCES_AT_ONCE = 1500


class Tagger(SequentialBackoffTagger):
    """Tags lists of words, and can be another tagger's `backoff`. `tag_sents` is faster than many `tag`s."""

    def __init__(self, model: Model = None) -> None:
        super().__init__()
        self.pipeline = up_to("tag", model)
        self._latest: tuple[list[str], list[TaggedWord]] = [], []

    def choose_tag(self, tokens: Sequence[str], index: int, history: Sequence[str]) -> str:
        """One word's tag. NLTK asks for a word at a time, so the latest sentence is kept."""
        words, tagged = self._latest
        if words != list(tokens):
            self._latest = _, tagged = list(tokens), self.tag(tokens)
        return tagged[index][1]

    def tag(self, tokens: Iterable[str]) -> list[TaggedWord]:
        """Each word with its tag."""
        return self.tag_sents([tokens])[0]

    def tag_sents(self, sentences: Iterable[Iterable[str]]) -> list[list[TaggedWord]]:
        """The tagged words of each sentence."""
        tagged = []
        for group in _groups(sentences):
            batch = self.pipeline.parse_words(group).batch
            tags = iter(batch.tokens.labels["tag"].tolist() if len(batch) else ())
            tagged += [list(zip(words, tags, strict=False)) for words in group]
        return tagged


class ChunkParser(ChunkParserI):
    """Chunks lists of (word, tag), keeping the tags; or lists of words, which it tags first."""

    def __init__(self, model: Model = None) -> None:
        self.pipeline = up_to("chunk", model)

    def parse(self, tokens: Iterable[TaggedWord] | Iterable[str]) -> Tree:
        """The chunk tree of one sentence."""
        return next(self.parse_sents([tokens]))

    def parse_one(self, tokens: Iterable[TaggedWord] | Iterable[str]) -> Tree:
        """The same as `parse`, as there is only one tree."""
        return self.parse(tokens)

    def parse_sents(self, sentences: Iterable[Iterable[TaggedWord] | Iterable[str]]) -> Iterator[Tree]:
        """Yield a tree for each sentence. This is much faster than many calls of `parse`."""
        for group in _groups(sentences):
            parsed = iter(self._parsed(group).sentences)
            yield from (next(parsed).to_tree() if tokens else Tree("S", []) for tokens in group)

    def _parsed(self, sentences: list[list[Any]]) -> Doc:
        are_words = {isinstance(token, str) for tokens in sentences for token in tokens}
        if False not in are_words:
            return self.pipeline.parse_words(sentences)
        if True in are_words:
            raise InputError("give every word with its tag, as (word, tag), or none.")
        words = [[word for word, _ in tokens] for tokens in sentences]
        batch = from_words(words)
        batch.profile = self.pipeline.profile
        batch.tokens.labels["tag"] = Column.of(tag or "" for tokens in sentences for _, tag in tokens)
        for stage in self.pipeline.active:
            if "tag" not in stage.provides:
                stage(batch)
        return Doc(join_words(words), batch)


def _groups(sentences: Iterable[Iterable[Any]]) -> Iterator[list[list[Any]]]:
    remaining = iter(sentences)
    while group := list(islice(remaining, _SENTENCES_AT_ONCE)):
        if any(isinstance(sentence, str) for sentence in group):
            raise TypeError("each sentence must be a list of tokens, not a string")
        yield [list(sentence) for sentence in group]
