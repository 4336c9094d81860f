"""Cut inputs into batches of a good size: many short texts in one, and a long text in many.

A file longer than one block shares no piece with another, so every run cuts it in the same places.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.relay import Handover, Memories, Relay, relays
from mbsp.data.strings import Column
from mbsp.errors import InputError
from mbsp.formats import Origin, Passage
from mbsp.io import files
from mbsp.io.documents import Document, Id, Reading, open_documents
from mbsp.io.readers import GivenWord
from mbsp.tokenizer import Splitter, tokenize_many, tokenize_stream
from mbsp.tokenizer.batches import batch_of, checked_chars

GIVEN_SENTENCES = 1000  # in a piece of a text whose words are listed

Text = tuple[Id | None, str]  # with its id


class Source(NamedTuple):
    """An input file."""

    path: str
    written_pieces: int = 0  # by an earlier run
    memories: Memories | None = None  # what the last of those handed on


class Share(NamedTuple):
    """The part of a piece that belongs to one input."""

    path: str
    sentences: int = 0
    is_last: bool = False
    error: InputError | None = None
    passages: int = 0


class Piece(NamedTuple):
    """Tokenized sentences, not yet parsed. A token's offsets count in the text of its passage."""

    batch: Batch
    origin: Origin  # add `origin.offset` for offsets in the whole document
    texts: list[str]  # one for each of `origin.passages`


class Parcel(NamedTuple):
    """A piece with the inputs that it is from; or only the news that an input has ended or failed."""

    shares: list[Share]
    piece: Piece | None = None

    @property
    def relay(self) -> Relay | None:
        """Its ends, if it is a piece of a long text."""
        return self.piece.batch.relay if self.piece else None


class Cutter:
    """Reads inputs and cuts them into pieces."""

    def __init__(
        self,
        reading: Reading,
        count_bytes: Callable[[int], None] | None = None,
        *,
        splitter: Splitter | None = None,  # by default, the English one
        context: int = 0,  # see `Pipeline.context`
        named: bool = False,  # whether sentences say which file they are from
        apart: bool = False,  # whether each input has an output of its own
    ) -> None:
        self._reading, self._count_bytes = reading, count_bytes
        self._splitter, self._context, self._named, self._apart = splitter, context, named, apart
        self._sentences = 0  # so far, in the present output
        self._short_files: list[tuple[str, list[Text]]] = []
        self._short_length = 0

    def parcels(self, sources: Iterable[Source]) -> Iterator[Parcel]:
        """An input that cannot be read ends in a share with the error, and the next one follows."""
        for source in sources:
            try:
                yield from self._of_source(source)
            except (InputError, OSError) as error:
                if isinstance(error, OSError):
                    error = InputError(f"{files.input_name(source.path)}: {error.strerror or error}.")
                yield from self._of_short_files()
                yield Parcel([Share(source.path, error=error)])
        yield from self._of_short_files()

    def _of_source(self, source: Source) -> Iterator[Parcel]:
        path = source.path
        kind, blocks, groups = open_documents(path, self._reading, self._count_bytes)
        is_file = path != "-" and Path(path).is_file()  # Looking ahead in a pipe would hold up its output.
        if is_file and kind != "conllu":
            first_blocks, first_groups = list(islice(blocks, 2)), list(islice(groups, 2))
            texts: list[Text] = [(None, "".join(first_blocks))]
            if kind != "text":
                texts = [(document.id, document.text) for group in first_groups for document in group]
            length = sum(len(text) for _, text in texts)
            if len(first_blocks) + len(first_groups) < 2 and length <= files.READ_SIZE:
                self._short_files.append((path, texts))
                self._short_length += length + 10 * len(texts) + 100  # so that even empty files fill a piece
                if self._short_length >= files.READ_SIZE:
                    yield from self._of_short_files()
                return
            blocks, groups = chain(first_blocks, blocks), chain(first_groups, groups)
        yield from self._of_short_files()
        self._start_file()
        parcels = self._of_long_text(path, blocks) if kind == "text" else self._of_documents(path, groups)
        for number, parcel in enumerate(parcels):
            if number == source.written_pieces and parcel.piece and parcel.piece.origin.passages[0].continued:
                _resume(parcel.piece.batch, source.memories or {})
            if number >= source.written_pieces:
                yield parcel
        yield Parcel([Share(path, is_last=True)])

    def _start_file(self) -> None:
        if self._apart:
            self._sentences = 0

    def _passage(self, path: str, id: Id | None, count: int, continued: bool = False) -> Passage:
        self._sentences += count
        return Passage(count, self._sentences - count, path if self._named else None, id, continued)

    def _of_short_files(self) -> Iterator[Parcel]:
        waiting, self._short_files, self._short_length = self._short_files, [], 0
        if waiting:
            yield self._together(waiting, whole=True)

    def _together(self, inputs: Sequence[tuple[str, list[Text]]], *, whole: bool) -> Parcel:
        every_text = [text for _, texts in inputs for _, text in texts]
        batch, bounds = tokenize_many(every_text, tokenized=self._reading.tokenized, splitter=self._splitter)
        counts, passages, shares = iter((bounds[1:] - bounds[:-1]).tolist()), [], []
        for path, texts in inputs:
            if whole:
                self._start_file()
            before = self._sentences
            passages += [self._passage(path, id, next(counts)) for id, _ in texts]
            shares.append(Share(path, self._sentences - before, whole, passages=len(texts)))
        return Parcel(shares, Piece(batch, Origin(passages), every_text))

    def _of_documents(self, path: str, groups: Iterable[list[Document]]) -> Iterator[Parcel]:
        for group in groups:
            for goes_alone, documents in groupby(group, _goes_alone):
                if not goes_alone:
                    texts = [(document.id, document.text) for document in documents]
                    yield self._together([(path, texts)], whole=False)
                    continue
                for document in documents:
                    if document.words:
                        yield from self._of_words(document)
                    else:
                        yield from self.of_string(document.text, path, document.id)

    def _of_words(self, document: Document) -> Iterator[Parcel]:
        for first, relay in zip(range(0, len(document.words), GIVEN_SENTENCES), relays(), strict=False):
            sentences = document.words[first : first + GIVEN_SENTENCES]
            offset = sentences[0][0].start
            text = document.text[offset : sentences[-1][-1].end]
            passage = self._passage(document.file, document.id, len(sentences), continued=first > 0)
            piece = Piece(_given_batch(sentences, text, offset), Origin([passage], offset), [text])
            piece.batch.relay = relay
            yield Parcel([Share(document.file, len(sentences))], piece)

    def of_string(self, text: str, path: str = "", id: Id | None = None) -> Iterator[Parcel]:
        """The pieces of one text."""
        return self._of_long_text(path, files.blocks_of(text), id)

    def _of_long_text(self, path: str, blocks: Iterable[str], id: Id | None = None) -> Iterator[Parcel]:
        text, start = "", 0  # what has been read and is not yet in a piece, and where it starts

        def noted() -> Iterator[str]:
            nonlocal text
            for block in blocks:
                text += block
                yield block

        runs = tokenize_stream(
            noted(), tokenized=self._reading.tokenized, splitter=self._splitter, least=self._context
        )
        for number, ((offset, batch), relay) in enumerate(zip(runs, relays(), strict=False)):
            batch.relay = relay
            passage = self._passage(path, id, len(batch.sentence_bounds) - 1, continued=number > 0)
            text, start = text[offset - start :], offset
            yield Parcel([Share(path, passage.sentences)], Piece(batch, Origin([passage], offset), [text]))


def _resume(batch: Batch, memories: Memories) -> None:
    if batch.relay:
        batch.relay = Relay(Handover(memories), batch.relay.after)


def _goes_alone(document: Document) -> bool:
    return bool(document.words) or len(document.text) > files.READ_SIZE


def _given_batch(sentences: Sequence[Sequence[GivenWord]], text: str, offset: int) -> Batch:
    words, *numbers = zip(*chain.from_iterable(sentences), strict=True)
    starts, ends, joined = np.array(numbers, dtype=np.int32)
    bounds = np.cumsum([0, *map(len, sentences)], dtype=np.int32)
    batch = batch_of(checked_chars(text), starts - offset, ends - offset, bounds)
    if joined.any():
        batch.tokens.labels["word"], batch.tokens.ints["joined"] = Column.of(words), joined
        is_part = joined | np.roll(joined, -1)
        tokens = Column.of_spans(
            checked_chars(text), starts - offset, np.where(is_part, ends, starts) - offset
        )
        batch.tokens.labels["multiword"] = tokens
    return batch
