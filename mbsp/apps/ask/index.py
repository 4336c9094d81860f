"""A collection of texts that can be asked questions, and that follows the files they came from."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from mbsp.apps.ask.answers import Reply, count_answers
from mbsp.apps.ask.keys import keys_of
from mbsp.apps.ask.matching import Matcher
from mbsp.apps.ask.question import Question, parse_question
from mbsp.apps.ask.reading import readings
from mbsp.apps.ask.store import Hit, Reader, Row, Store
from mbsp.apps.parsing import CLAUSES, parser_with
from mbsp.data.batch import Batch
from mbsp.data.strings import Ints
from mbsp.errors import InputError, SettingsError
from mbsp.io.files import FilePath, read_text
from mbsp.pipeline import Pipeline
from mbsp.support.parallel import ordered_map, thread_count
from mbsp.tokenizer import from_words, tokenize_in_parts

ANSWERS, SENTENCES, MAX_SENTENCES = 5, 40, 10_000
TEXT_SUFFIXES = (".txt", ".text", ".md", ".rst")

_LINE_END = re.compile(r"\r\n?+|\n")
_BLANK_LINE = re.compile(r"(?:\r\n?+|\n)[^\S\r\n]*[\r\n]")


class Index:
    """Kept in the file `path`, or else forgotten when it is closed. One thread may use it."""

    def __init__(
        self, path: FilePath | None = None, pipeline: Pipeline | None = None, *, threads: int | None = None
    ) -> None:
        self._parser = parser_with(pipeline, (*CLAUSES, "entity"))
        # Indexing needs only lemmas; the few sentences that a question finds are parsed then.
        last = next(n for n, stage in enumerate(self._parser.active) if "lemma" in stage.provides)
        self._lemmatizer = self._parser.without(*self._parser.names[last + 1 :])
        self._threads = thread_count(threads)
        self._store = Store(path)
        self._size: int | None = None  # unknown until the files have been checked

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def __len__(self) -> int:
        """The number of sentences."""
        if self._size is None:
            self.update()
        return self._size or 0

    def update(
        self,
        *paths: FilePath,
        encoding: str = "utf-8",
        tokenized: bool = False,
        progress: Callable[[int], None] | None = None,
    ) -> None:
        """Follow these files and folders too, and catch up with all that was added, changed or deleted.

        If a file cannot be read, the index stays as it was. `progress` is told of each run of sentences.
        """
        with self._store.transaction():
            watched = self._store.watched()
            for path in map(Path, paths):
                path.stat()
                if not next(_text_files(path), None):
                    wanted = f"a file, or a folder with {', '.join(TEXT_SUFFIXES)} files"
                    raise InputError(f"{path}: expected {wanted}.")
                if watched.get(str(path.resolve())) != (encoding, tokenized):
                    self._store.watch(str(path.resolve()), (encoding, tokenized))
            self._catch_up(progress)
            size = len(self._store)
        self._size = size

    def _catch_up(self, progress: Callable[[int], None] | None) -> None:
        watched, known = self._store.watched(), self._store.digests()
        files = {name: reader for path, reader in watched.items() for name in _text_files(Path(path))}
        for name in known.keys() - files.keys():
            self._store.remove(name)
        model = json.dumps(self._parser.card)
        for name, (encoding, tokenized) in files.items():
            if (digest := _digest(name, (encoding, tokenized), model)) != known.get(name):
                self._store.put(name, digest, self._rows(read_text(name, encoding), tokenized, progress))

    def follows(self, path: FilePath) -> bool:
        """Whether the index holds the text of this file."""
        with self._store.transaction():
            return str(Path(path).resolve()) in self._store.digests()

    def add_text(self, text: str, name: str = "text", *, tokenized: bool = False) -> None:
        """Add a text that is in no file. It replaces any other of that name."""
        with self._store.transaction():
            self._store.put(name, None, self._rows(text, tokenized, None))
        self._size = None

    def _rows(self, text: str, tokenized: bool, progress: Callable[[int], None] | None) -> Iterator[Row]:
        text = text.encode(errors="replace").decode()  # SQLite refuses lone surrogates.
        lines, paragraphs = (
            np.fromiter((match.start() for match in pattern.finditer(text)), np.int32)
            for pattern in (_LINE_END, _BLANK_LINE)
        )

        def rows_of(part: tuple[int, Batch]) -> list[Row]:
            return _sentence_rows(text, part[0], self._lemmatizer.run(part[1]), lines, paragraphs)

        for rows in ordered_map(rows_of, tokenize_in_parts(text, tokenized), self._threads):
            yield from rows
            if progress:
                progress(len(rows))

    def ask(self, question: str, *, answers: int = ANSWERS, sentences: int = SENTENCES) -> Reply:
        """The best `answers` that are found in the `sentences` most like the question."""
        if answers < 1 or not 1 <= sentences <= MAX_SENTENCES:
            raise SettingsError(f"ask for at least 1 answer, from 1 to {MAX_SENTENCES:,} sentences.")
        parsed = parse_question(question, self._parser)
        matcher, hits = self.search(parsed, sentences)
        batch = self._parser.run(from_words(hit.words for hit in hits))
        matches = [
            m for hit, own in zip(hits, readings(batch), strict=True) for m in matcher.matches(own, hit)
        ]
        return Reply(parsed, count_answers(matches)[:answers], len(hits))

    def search(self, question: Question, most: int) -> tuple[Matcher, list[Hit]]:
        size = len(self)
        with self._store.transaction():
            counts = self._store.counts(question.keys)
            return Matcher(question, counts, size), self._store.search(question.keys, most)


def _text_files(path: Path) -> Iterator[str]:
    if path.is_file():
        yield str(path)
    for file in sorted(path.rglob("*")) if path.is_dir() else ():
        hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
        if file.name.lower().removesuffix(".gz").endswith(TEXT_SUFFIXES) and file.is_file() and not hidden:
            yield str(file.resolve())


def _digest(name: str, reader: Reader, model: str) -> str:
    """Of all that a file's rows depend on. Its size and time can stay the same when it changes."""
    with Path(name).open("rb") as file:
        return hashlib.file_digest(file, partial(hashlib.sha256, f"{reader}{model}".encode())).hexdigest()


def _sentence_rows(text: str, shift: int, batch: Batch, lines: Ints, paragraphs: Ints) -> list[Row]:
    tokens, bounds = batch.tokens, batch.sentence_bounds
    starts, ends = tokens.ints["start"][bounds[:-1]] + shift, tokens.ints["end"][bounds[1:] - 1] + shift
    words = tokens.labels["word"].tolist()
    keys = tokens.labels["lemma"].renamed(lambda lemma: " ".join(keys_of(lemma))).tolist()
    spans = list(pairwise(bounds.tolist()))
    return list(
        zip(
            (np.searchsorted(lines, starts) + 1).tolist(),
            np.searchsorted(paragraphs, starts).tolist(),
            (" ".join(text[start:end].split()) for start, end in zip(starts, ends, strict=True)),
            (" ".join(words[first:end]) for first, end in spans),
            (" ".join(filter(None, keys[first:end])) for first, end in spans),
            strict=True,
        )
    )
