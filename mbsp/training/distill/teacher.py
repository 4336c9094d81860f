"""A spaCy pipeline, and what it says of each word."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import xxhash

from mbsp.errors import ModelError
from mbsp.support.extras import require
from mbsp.tokenizer import tokenize_many
from mbsp.training.distill.passages import Passage

LONGEST_RUN = 80  # tokens; a transformer reads a longer text in overlapping windows, which is slower
BATCH_SIZE, TRANSFORMER_BATCH_SIZE = 64, 12


@dataclass(slots=True)
class Word:
    """A labelled word. What the teacher does not say is empty."""

    text: str
    lemma: str
    pos: str
    tag: str
    features: str
    head: int  # counted from 0 in its sentence; -1 for the root
    label: str
    entity: str
    spaced: bool  # whether white space follows


Sentence = list[Word]


class SpacyTeacher:
    """A spaCy pipeline, given by its name, its folder or as an object.

    The transformer of a pipeline that is loaded here computes in 8 bits. An object is left as it is.
    """

    def __init__(self, pipeline: Any) -> None:
        self._spacy = require("spacy", "distill")
        is_named = isinstance(pipeline, str | os.PathLike)
        self.nlp = nlp = self._load(pipeline) if is_named else pipeline
        self.name = f"{nlp.lang}_{nlp.meta['name']} {nlp.meta['version']}"
        # Pipelines that users train all have one name and version, so the weights tell them apart.
        self.fingerprint = xxhash.xxh3_64_hexdigest(nlp.to_bytes(exclude=["vocab", "tokenizer", "meta.json"]))
        self.dependency_labels = {
            label.partition(":")[0]
            for name, labels in nlp.pipe_labels.items()
            if "token.dep" in nlp.get_pipe_meta(name).assigns
            for label in labels
        }
        transformers = [pipe for name, pipe in nlp.pipeline if "transformer" in nlp.pipe_factories[name]]
        self._batch_size = TRANSFORMER_BATCH_SIZE if transformers else BATCH_SIZE
        if transformers and is_named:
            from mbsp.training.distill.eight_bits import use_eight_bits

            use_eight_bits(transformers)

    def _load(self, name: str | os.PathLike[str]) -> Any:
        try:
            return self._spacy.load(name)
        except (OSError, ValueError, ImportError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise ModelError(f"{name}: spaCy cannot load this teacher: {reason}") from None

    def label(self, passages: Sequence[Passage]) -> list[list[Sentence]]:
        """The sentences of each passage."""
        runs = [(number, doc) for number, passage in enumerate(passages) for doc in self._docs(passage)]
        order = sorted(range(len(runs)), key=lambda place: len(runs[place][1]))  # little padding in a batch
        labelled = self.nlp.pipe((runs[place][1] for place in order), batch_size=self._batch_size)
        docs = dict(zip(order, labelled, strict=True))
        sentences: list[list[Sentence]] = [[] for _ in passages]
        for place, (number, _) in enumerate(runs):
            sentences[number] += self._sentences(docs[place])
        for passage in filter(None, sentences):
            passage[-1][-1].spaced = True
        return sentences

    def _docs(self, passage: Passage) -> Iterator[Any]:
        """English comes in mbsp's own tokens and sentences. Any other language is split by the teacher."""
        if not isinstance(passage, str):
            yield self._doc(passage, [True] * len(passage), [0])
        elif self.nlp.lang != "en":
            yield self.nlp.make_doc(" ".join(passage.split()))
        else:
            batch, _ = tokenize_many([passage])
            words = ["".join(word.split()) for word in batch.tokens.labels["word"].tolist()]
            spaces = [*(batch.tokens.ints["start"][1:] > batch.tokens.ints["end"][:-1]).tolist(), True]
            for *starts, end in _runs(batch.sentence_bounds.tolist()):
                run = slice(starts[0], end)
                yield self._doc(words[run], spaces[run], [start - starts[0] for start in starts])

    def _doc(self, words: Sequence[str], spaces: list[bool], starts: list[int]) -> Any:
        firsts = [place in starts for place in range(len(words))]
        return self._spacy.tokens.Doc(self.nlp.vocab, list(words), spaces, sent_starts=firsts)

    def _sentences(self, doc: Any) -> Iterator[Sentence]:
        if not doc.has_annotation("SENT_START"):
            doc = self._spacy.pipeline.Sentencizer()(doc)
        for span in doc.sents:
            yield [_word(token, span.start, span.end) for token in span]


def _runs(bounds: list[int]) -> Iterator[list[int]]:
    """Group the bounds of sentences into short runs of whole sentences."""
    run = bounds[:1]
    for start, end in pairwise(bounds):
        if len(run) > 1 and end - run[0] > LONGEST_RUN:
            yield run
            run = [start]
        run.append(end)
    if len(run) > 1:
        yield run


def _word(token: Any, start: int, end: int) -> Word:
    head = token.head.i
    return Word(
        token.text,
        token.lemma_,
        token.pos_,
        token.tag_,
        str(token.morph),
        head - start if start <= head < end and head != token.i else -1,
        token.dep_,
        f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type_ else token.ent_iob_,
        bool(token.whitespace_),
    )
