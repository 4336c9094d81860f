"""mbsp as a spaCy component, and Docs as spaCy's. Importing this module imports spaCy.

spaCy imports it whenever it makes a pipeline, so the parser is imported only when it is asked for.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import tee
from typing import TYPE_CHECKING, Any

import numpy as np
import spacy
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc as SpacyDoc
from spacy.tokens import Span
from spacy.vocab import Vocab

if TYPE_CHECKING:
    from mbsp.data.batch import Batch, Table
    from mbsp.doc.document import Doc

CHUNKS = "chunks"  # the key in `doc.spans`

_ATTRIBUTES = {"tag": "TAG", "pos": "POS", "lemma": "LEMMA", "morph": "MORPH"}
_WHITE_SPACE = {"tag": "_SP", "pos": "SPACE", "morph": ""}
_INNER_PUNCTUATION = {"tag": "HYPH", "pos": "PUNCT", "morph": ""}


class Component:
    """Gives spaCy's own tokens sentences, tags, lemmas, entities and chunks."""

    def __init__(
        self, model: str | None = None, threads: int | None = None, lessons: str | None = None
    ) -> None:
        from mbsp.apps.search.filtering import only_for
        from mbsp.pipeline import as_pipeline

        self.pipeline = only_for(as_pipeline(model, lessons), (*_ATTRIBUTES, "chunk", "entity"))
        self.threads = threads

    def __call__(self, doc: SpacyDoc) -> SpacyDoc:
        return _annotate(doc, self.pipeline.parse(doc.text, threads=self.threads).batch)

    def pipe(self, docs: Iterable[SpacyDoc], batch_size: int | None = None) -> Iterator[SpacyDoc]:
        """What `nlp.pipe` calls. mbsp sizes its batches by their characters, and ignores `batch_size`."""
        read, waiting = tee(docs)
        for parsed in self.pipeline.parse_many((doc.text for doc in read), threads=self.threads):
            yield _annotate(next(waiting), parsed.batch)


@Language.factory(
    "mbsp",
    default_config={"model": None, "threads": None, "lessons": None},
    assigns=[
        "token.tag",
        "token.pos",
        "token.lemma",
        "token.is_sent_start",
        "doc.sents",
        "doc.ents",
        "doc.spans",
    ],
)
def make_component(
    nlp: Language, name: str, model: str | None, threads: int | None, lessons: str | None
) -> Component:
    """What `nlp.add_pipe("mbsp", config={"model": PATH})` calls."""
    # This is for the Docs that come back from a file or from another process.
    nlp.vocab.get_noun_chunks = noun_chunks  # type: ignore[assignment]
    return Component(model, threads, lessons)


def to_spacy(doc: "Doc", vocab: Vocab | None = None) -> SpacyDoc:
    """The same text and tokens. As in spaCy, white space other than one space after a word is a token too."""
    text, batch = doc.text, doc.batch
    words: list[str] = []
    spaces: list[bool] = []
    offsets, used = batch.tokens.ints, 0
    for start, end in zip(
        [*offsets["start"].tolist(), len(text)], [*offsets["end"].tolist(), 0], strict=True
    ):
        if start < used:  # a second word within one token, as in French "du"
            continue
        if words and used < start and text[used] == " ":
            spaces[-1], used = True, used + 1
        for word in filter(None, (text[used:start], text[start:end])):
            words.append(word)
            spaces.append(False)
        used = end
    return _annotate(
        SpacyDoc(_english_vocab() if vocab is None else vocab, words=words, spaces=spaces), batch
    )


def noun_chunks(tokens: SpacyDoc | Span) -> Iterator[tuple[int, int, int]]:
    """The source of `doc.noun_chunks`: the first token, end and label of each NP chunk."""
    chunks = tokens.doc.spans.get(CHUNKS, ())
    return ((chunk.start, chunk.end, chunk.label) for chunk in chunks if chunk.label_ == "NP")


@cache
def _english_vocab() -> Vocab:
    vocab = spacy.blank("en").vocab
    vocab.get_noun_chunks = noun_chunks  # type: ignore[assignment]
    return vocab


def _annotate(doc: SpacyDoc, batch: "Batch") -> SpacyDoc:
    """Copy the analysis of the same text, however spaCy has split it."""
    doc.noun_chunks_iterator = noun_chunks  # type: ignore[attr-defined]
    if not len(doc):
        return doc
    starts, lengths = doc.to_array(["IDX", "LENGTH"]).astype(np.int64).T
    ends, offsets = starts + lengths, batch.tokens.ints
    if not doc.has_annotation("DEP"):  # spaCy takes its sentences from its dependencies, if it has them.
        opening: Any = np.full(len(doc), -1, dtype=np.int64)
        firsts = np.searchsorted(ends, offsets["start"][batch.sentence_bounds[1:-1]], side="right")
        opening[0] = opening[firsts] = 1
        doc.from_array(["SENT_START"], opening.view(np.uint64))
    if len(batch):
        _label_tokens(doc, batch, starts, ends)

    def spans(table: "Table") -> list[Span]:
        """Each grows to whole tokens of spaCy's, but not into the one before."""
        if "type" not in table.labels:
            return []
        firsts = np.searchsorted(ends, offsets["start"][table.ints["start"]], side="right")
        stops = np.searchsorted(starts, offsets["end"][table.ints["end"] - 1])
        firsts[1:] = np.maximum(firsts[1:], stops[:-1])
        rows = zip(firsts.tolist(), stops.tolist(), table.labels["type"].tolist(), strict=True)
        return [Span(doc, first, stop, label) for first, stop, label in rows if first < stop]

    doc.spans[CHUNKS] = spans(batch.chunks)
    taken = doc.to_array("ENT_TYPE")  # by an earlier component, such as an entity ruler
    doc.ents = [
        *doc.ents,
        *(span for span in spans(batch.entities) if not taken[span.start : span.end].any()),
    ]
    return doc


def _label_tokens(doc: SpacyDoc, batch: "Batch", starts: NDArray[np.int64], ends: NDArray[np.int64]) -> None:
    """Each of spaCy's tokens takes the labels of the first word that it overlaps."""
    from mbsp.doc.views import token_labels

    offsets, labels = batch.tokens.ints, token_labels(batch)
    rows = np.searchsorted(offsets["end"][:-1], starts, side="right")
    word_starts, word_ends = offsets["start"][rows], offsets["end"][rows]
    values = {name: labels[name].take(rows).tolist() for name in _ATTRIBUTES if name in labels}
    for place in np.flatnonzero((word_starts != starts) | (word_ends != ends)).tolist():
        token, skipped = doc[place], starts[place] - word_starts[place]
        own = {"lemma": token.text}
        if token.is_space:
            own |= _WHITE_SPACE
        elif token.text == "-":
            own |= _INNER_PUNCTUATION
        elif "lemma" in values and ends[place] <= word_ends[place]:
            # "mothers-in-law" and "co-owned" are three tokens each, and share out their lemmas.
            parts, lemmas = labels["word"][rows[place]].split("-"), values["lemma"][place].split("-")
            number = "-".join(parts)[:skipped].count("-")
            if len(parts) == len(lemmas) and parts[number] == token.text:
                own["lemma"] = lemmas[number]
        for name in own.keys() & values.keys():
            values[name][place] = own[name]
    columns = []
    for name, strings in values.items():
        add = doc.vocab.morphology.add if name == "morph" else doc.vocab.strings.add
        keys = {string: add(string) for string in set(strings)}
        columns.append(list(map(keys.__getitem__, strings)))
    if columns:
        table: Any = np.array(columns, dtype=np.uint64).T.copy()
        doc.from_array([_ATTRIBUTES[name] for name in values], table)
