"""A collection of texts that can be asked questions, and that follows the files they came from."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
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
from mbsp.apps.ask.store import Hit, Row, Store, Watch
from mbsp.apps.bundles import Bundle, bundles
from mbsp.apps.parsing import english_parser
from mbsp.apps.search.filtering import only_for
from mbsp.data.batch import Batch
from mbsp.data.strings import Ints
from mbsp.errors import InputError, SettingsError
from mbsp.io.documents import Document, Reading, read_documents
from mbsp.io.files import FilePath
from mbsp.io.inputs import expand
from mbsp.io.kinds import suffix_of
from mbsp.pipeline import Pipeline
from mbsp.support.parallel import ordered_map, thread_count
from mbsp.tokenizer import from_words, tokenize_in_parts

ANSWERS, SENTENCES, MAX_SENTENCES = 5, 40, 10_000

_SPACE = re.compile(r"\s+")  # A word that is broken at the end of a line is stored with just the break.
_BLANK_LINE = re.compile(r"(?:\r\n?+|\n)[^\S\r\n]*[\r\n]")


class Index:
    """English texts, kept in the file `path` or else forgotten when it is closed. Threads may share it.

    It stores every sentence. `dropped` lists the files that were in it, and have been found to be gone.
    """

    def __init__(
        self, path: FilePath | None = None, pipeline: Pipeline | None = None, *, threads: int | None = None
    ) -> None:
        self._parser = english_parser(pipeline, "ask", ["entity"])
        # Indexing needs only lemmas; the few sentences that a question finds are parsed then.
        self._lemmatizer = only_for(self._parser, ["lemma"])
        self._threads = thread_count(threads)
        self._store = Store(path)
        self._is_checked = False  # whether the files have been compared with what is stored
        self._size: int | None = None
        self.dropped: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the file."""
        self._store.close()

    def __len__(self) -> int:
        """The number of sentences."""
        if not self._is_checked:
            self.update()
        with self._store.transaction():
            if self._size is None:
                self._size = len(self._store)
            return self._size

    def update(
        self,
        *paths: FilePath,
        encoding: str = "utf-8",
        tokenized: bool = False,
        reading: Reading | None = None,
        progress: Callable[[int], None] | None = None,
        warn: Callable[[str], None] | None = None,
    ) -> None:
        """Follow these files and folders too, and catch up with all that was added, changed or deleted.

        `reading` has all the options for reading documents, and overrules `encoding` and `tokenized`. If a
        file cannot be read, the index stays as it was. `progress` is told of each run of sentences, and
        `warn` of the files in a folder that are no documents.
        """
        named = {
            str(Path(path).resolve()): Watch(reading or Reading(None, encoding, tokenized)) for path in paths
        }
        for path in map(Path, paths):
            if not (path.stat() and (path.is_file() or path.is_dir())):
                raise InputError(f"{path}: an index can follow only files and folders.")
            expand([str(path)], warn=warn)
        with self._store.transaction():
            watched, known = self._store.watched(), self._store.digests()
        new = {path: watch for path, watch in named.items() if watched.get(path) != watch}
        watched = {path: watch for path, watch in watched.items() if path not in new} | new
        files = {name: watch.reading for path, watch in watched.items() for name in self._files(path, watch)}
        model = _fingerprint(self._parser)
        digests = {name: _digest(name, f"{own}{model}") for name, own in files.items()}
        if new or digests != known:
            with self._store.transaction(writing=True):
                for followed, watch in new.items():
                    self._store.watch(followed, watch)
                gone = sorted(known.keys() - files.keys())
                for name in gone:
                    self._store.remove(name)
                for name in (name for name, digest in digests.items() if digest != known.get(name)):
                    self._store.put(
                        name, digests[name], self._rows(read_documents(name, files[name]), progress)
                    )
            self.dropped += gone
        self._is_checked, self._size = True, None

    def _files(self, path: str, watch: Watch) -> list[str]:
        """What is there now of a file or folder that the index follows."""
        if not Path(path).is_dir():
            return [path] if Path(path).is_file() else []
        try:
            found = [Path(name).resolve() for name in expand([path])]
        except InputError:  # It has been emptied.
            return []
        names = [str(file) for file in found if file.is_file() and not self._store.is_kept_in(file)]
        return [name for name in names if not watch.suffixes or suffix_of(name) in watch.suffixes.split()]

    def follows(self, path: FilePath) -> bool:
        """Whether the index holds the text of this file."""
        with self._store.transaction():
            return str(Path(path).resolve()) in self._store.digests()

    def add_text(self, text: str, name: str = "text", *, tokenized: bool = False) -> None:
        """Add a text that is in no file. It replaces any other of that name."""
        self.add_documents([Document(None, text, tokenized=tokenized)], name)

    def add_documents(self, documents: Iterable[Document], name: str) -> None:
        """Like `add_text`, for what `read_documents` gives."""
        with self._store.transaction(writing=True):
            self._store.put(name, None, self._rows(documents, None))
            self._size = None

    def _rows(self, documents: Iterable[Document], progress: Callable[[int], None] | None) -> Iterator[Row]:
        def parts() -> Iterator[tuple[Bundle, Ints, int, Batch]]:
            # SQLite refuses lone surrogates.
            for bundle in bundles(
                own._replace(text=own.text.encode(errors="replace").decode()) for own in documents
            ):
                breaks = np.fromiter((match.start() for match in _BLANK_LINE.finditer(bundle.text)), np.int32)
                for shift, batch in tokenize_in_parts(
                    bundle.text, bundle.documents[0].tokenized, splitter=self._parser.splitter
                ):
                    yield bundle, breaks, shift, batch

        def rows_of(part: tuple[Bundle, Ints, int, Batch]) -> list[Row]:
            return _sentence_rows(*part[:3], self._lemmatizer.run(part[3]))

        for rows in ordered_map(rows_of, parts(), self._threads):
            yield from rows
            if progress:
                progress(len(rows))

    def ask(
        self, question: str, *, answers: int = ANSWERS, sentences: int = SENTENCES, guesses: bool = True
    ) -> Reply:
        """The best `answers` that are found in the `sentences` most like the question.

        If there is none, the reply is `relaxed` and holds guesses instead, unless `guesses` is false.
        """
        if answers < 1 or not 1 <= sentences <= MAX_SENTENCES:
            raise SettingsError(f"ask for at least 1 answer, from 1 to {MAX_SENTENCES:,} sentences.")
        parsed = parse_question(question, self._parser)
        matcher, hits = self.search(parsed, sentences)
        batch = from_words(hit.words for hit in hits)
        batch.text_bounds = batch.sentence_bounds  # The sentences have nothing to do with each other.
        self._parser.run(batch)
        matches = [
            m for hit, own in zip(hits, readings(batch), strict=True) for m in matcher.matches(own, hit)
        ]
        found = [answer for answer in count_answers(matches) if guesses or not answer.is_guess]
        return Reply(parsed, found[:answers], len(hits))

    def search(self, question: Question, most: int) -> tuple[Matcher, list[Hit]]:
        """The sentences most like a question, and what weighs their phrases."""
        size = len(self)
        with self._store.transaction():
            counts = self._store.counts(question.keys)
            return Matcher(question, counts, size), self._store.search(question.keys, most)


def _fingerprint(parser: Pipeline) -> str:
    """What tells one model from another, and from itself with other lessons."""
    lessons = [_digest(name, "") if Path(name).is_file() else name for name in parser.lessons]
    return json.dumps([parser.card, lessons])


def _digest(name: str, salt: str) -> str:
    """Of a file's contents, since its size and time can stay the same when it changes."""
    with Path(name).open("rb") as file:
        return hashlib.file_digest(file, partial(hashlib.sha256, salt.encode(errors="replace"))).hexdigest()


def _sentence_rows(bundle: Bundle, breaks: Ints, shift: int, batch: Batch) -> list[Row]:
    if not len(batch):
        return []
    tokens, bounds = batch.tokens, batch.sentence_bounds
    starts, ends = tokens.ints["start"][bounds[:-1]] + shift, tokens.ints["end"][bounds[1:] - 1] + shift
    words = tokens.labels["word"].renamed(lambda word: _SPACE.sub("\n", word)).tolist()
    keys = tokens.labels["lemma"].renamed(lambda lemma: " ".join(keys_of(lemma))).tolist()
    rows = []
    spans = zip(
        starts.tolist(),
        ends.tolist(),
        np.searchsorted(breaks, starts).tolist(),
        pairwise(bounds.tolist()),
        strict=True,
    )
    for start, end, paragraph, (first, stop) in spans:
        (document, line), text = bundle.place(start), " ".join(bundle.text[start:end].split())
        own_keys = " ".join(filter(None, keys[first:stop]))
        rows.append(Row(line, paragraph, text, " ".join(words[first:stop]), own_keys, document.id))
    return rows
