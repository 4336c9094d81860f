"""Cut inputs into batches of a good size: many short texts in one, and a long text in many.

A file longer than one block shares no piece with another, so every run cuts it in the same places.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from mbsp.data.batch import Batch
from mbsp.errors import InputError
from mbsp.formats import Origin, Passage
from mbsp.io import files
from mbsp.io.documents import Id, Reading, documents_of, is_json_lines
from mbsp.tokenizer import tokenize_many, tokenize_stream

Text = tuple[Id | None, str]  # with its id


class Source(NamedTuple):
    """An input file."""

    path: str
    written_pieces: int = 0  # by an earlier run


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


class Cutter:
    """Reads inputs and cuts them into pieces."""

    def __init__(
        self,
        reading: Reading,
        count_bytes: Callable[[int], None] | None = None,
        *,
        context: int = 0,  # see `Pipeline.context`
        named: bool = False,  # whether sentences say which file they are from
        apart: bool = False,  # whether each input has an output of its own
    ) -> None:
        self._reading, self._count_bytes = reading, count_bytes
        self._context, self._named, self._apart = context, named, apart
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
        blocks = files.read_blocks(path, self._reading.encoding, self._count_bytes)
        is_file = path != "-" and Path(path).is_file()  # Looking ahead in a pipe would hold up its output.
        head = list(islice(blocks, 2 if is_file else 0))
        if is_file and len(head) < 2:
            texts: list[Text] = [(None, "".join(head))]
            if self._has_ids(path):
                texts = list(chain(*self._documents(path, head)))
            self._short_files.append((path, texts))
            self._short_length += sum(map(len, head)) + 100  # so that even empty files fill a piece
            if self._short_length >= files.READ_SIZE:
                yield from self._of_short_files()
            return
        yield from self._of_short_files()
        self._start_file()
        cut = self._of_long_documents if self._has_ids(path) else self._of_long_text
        yield from islice(cut(path, chain(head, blocks)), source.written_pieces, None)
        yield Parcel([Share(path, is_last=True)])

    def _has_ids(self, path: str) -> bool:
        return self._reading.input_format == "jsonl" or (
            not self._reading.input_format and is_json_lines(path)
        )

    def _documents(self, path: str, blocks: Iterable[str]) -> Iterator[list[Text]]:
        for found in documents_of(
            blocks, files.input_name(path), self._reading.text_key or "text", self._reading.id_key
        ):
            yield [(document.id, document.text) for document in found]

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
        batch, bounds = tokenize_many(every_text, tokenized=self._reading.tokenized)
        counts, passages, shares = iter((bounds[1:] - bounds[:-1]).tolist()), [], []
        for path, texts in inputs:
            if whole:
                self._start_file()
            before = self._sentences
            passages += [self._passage(path, id, next(counts)) for id, _ in texts]
            shares.append(Share(path, self._sentences - before, whole, passages=len(texts)))
        return Parcel(shares, Piece(batch, Origin(passages), every_text))

    def _of_long_documents(self, path: str, blocks: Iterable[str]) -> Iterator[Parcel]:
        for texts in self._documents(path, blocks):
            # Only the first line that a block completes can be longer than a block.
            if texts and len(texts[0][1]) > files.READ_SIZE:
                id, text = texts.pop(0)
                yield from self.of_string(text, path, id)
            if texts:
                yield self._together([(path, texts)], whole=False)

    def of_string(self, text: str, path: str = "", id: Id | None = None) -> Iterator[Parcel]:
        return self._of_long_text(path, files.blocks_of(text), id)

    def _of_long_text(self, path: str, blocks: Iterable[str], id: Id | None = None) -> Iterator[Parcel]:
        text, start = "", 0  # what has been read and is not yet in a piece, and where it starts

        def noted() -> Iterator[str]:
            nonlocal text
            for block in blocks:
                text += block
                yield block

        runs = tokenize_stream(noted(), tokenized=self._reading.tokenized, least=self._context)
        for number, (offset, batch) in enumerate(runs):
            passage = self._passage(path, id, len(batch.sentence_bounds) - 1, continued=number > 0)
            text, start = text[offset - start :], offset
            yield Parcel([Share(path, passage.sentences)], Piece(batch, Origin([passage], offset), [text]))
