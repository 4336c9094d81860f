"""Sentences in an SQLite database, found by their keys through FTS5."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from mbsp.errors import InputError
from mbsp.io.files import FilePath

APPLICATION_ID = int.from_bytes(b"mbsp")
VERSION = 1  # Raise it when the tables or the keys change.
CONTEXT_SENTENCES = 3

# Paths are blobs, because a file's name need not be valid Unicode.
_TABLES = (
    "CREATE TABLE watched (path BLOB PRIMARY KEY, encoding TEXT, tokenized INTEGER)",
    "CREATE TABLE texts (id INTEGER PRIMARY KEY, name BLOB UNIQUE, digest TEXT)",
    """CREATE TABLE sentences (
        id INTEGER PRIMARY KEY, text_id INTEGER, line INTEGER, paragraph INTEGER,
        text TEXT, words TEXT, keys TEXT
    )""",
    "CREATE INDEX sentences_by_text ON sentences (text_id)",
    "CREATE VIRTUAL TABLE search USING fts5(keys, content=sentences, content_rowid=id, tokenize=ascii)",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(search, row)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)

Row = tuple[int, int, str, str, str]  # line, paragraph, text, words and keys, with spaces between them
Reader = tuple[str, bool]  # a file's encoding, and whether it is tokenized


@dataclass(frozen=True)
class Source:
    file: str
    line: int
    sentence: str


@dataclass(frozen=True)
class Hit:
    source: Source
    words: list[str]
    context: frozenset[str]  # the keys of the sentences that lead up to it in its paragraph


class Store:
    """Every other method is called within `transaction`."""

    def __init__(self, path: FilePath | None) -> None:
        self._name = "the index" if path is None else os.fspath(path)
        with self._explained():
            # With "", SQLite keeps a database in memory, and spills to a temporary file if it grows.
            self._database = sqlite3.connect("" if path is None else path, isolation_level=None)
        try:
            with self.transaction():
                self._prepare()
        except InputError:
            self.close()
            raise

    def _prepare(self) -> None:
        marks = self._value("PRAGMA application_id"), self._value("PRAGMA user_version")
        if marks == (0, 0) and not self._value("SELECT count(*) FROM sqlite_schema"):
            for statement in _TABLES:
                self._database.execute(statement)
        elif marks[0] != APPLICATION_ID:
            raise InputError(f"{self._name}: this is another program's database. Name a new file.")
        elif marks[1] != VERSION:
            raise InputError(f"{self._name}: another version of mbsp made this index. Build a new one.")

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._explained(), self._database:
            self._database.execute("BEGIN")
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self._name}: cannot use this as an index ({error}).") from None

    def _value(self, query: str, *values: object) -> int:
        row = self._database.execute(query, values).fetchone()
        return int(row[0] or 0) if row else 0

    def watched(self) -> dict[str, Reader]:
        """The files and folders that the index follows, the latest last."""
        rows = self._database.execute("SELECT path, encoding, tokenized FROM watched ORDER BY rowid")
        return {os.fsdecode(path): (encoding, bool(tokenized)) for path, encoding, tokenized in rows}

    def watch(self, path: str, reader: Reader) -> None:
        self._database.execute("REPLACE INTO watched VALUES (?, ?, ?)", (os.fsencode(path), *reader))

    def digests(self) -> dict[str, str]:
        """For each text that came from a file, what its contents were."""
        rows = self._database.execute("SELECT name, digest FROM texts WHERE digest IS NOT NULL")
        return {os.fsdecode(name): digest for name, digest in rows}

    def put(self, name: str, digest: str | None, rows: Iterable[Row]) -> None:
        self.remove(name)
        execute = self._database.execute
        text_id = execute("INSERT INTO texts VALUES (NULL, ?, ?)", (os.fsencode(name), digest)).lastrowid
        self._database.executemany(
            "INSERT INTO sentences VALUES (NULL, ?, ?, ?, ?, ?, ?)", ((text_id, *row) for row in rows)
        )
        execute("INSERT INTO search (rowid, keys) SELECT id, keys FROM sentences WHERE text_id=?", [text_id])

    def remove(self, name: str) -> None:
        text_id = self._value("SELECT id FROM texts WHERE name = ?", os.fsencode(name))
        for statement in (
            """INSERT INTO search (search, rowid, keys)
            SELECT 'delete', id, keys FROM sentences WHERE text_id = ?""",
            "DELETE FROM sentences WHERE text_id = ?",
            "DELETE FROM texts WHERE id = ?",
        ):
            self._database.execute(statement, [text_id])

    def __len__(self) -> int:
        return self._value("SELECT count(*) FROM sentences")

    def counts(self, keys: Iterable[str]) -> dict[str, int]:
        """How many sentences have each key."""
        return {key: self._value("SELECT doc FROM vocabulary WHERE term = ?", key) for key in keys}

    def search(self, keys: Sequence[str], most: int) -> list[Hit]:
        """The sentences with all the keys, and then those with some; each by BM25."""
        quoted = [f'"{key}"' for key in keys]  # Unquoted, a word could be an operator.
        ids: dict[int, None] = {}
        for operator in (" AND ", " OR "):
            if quoted and len(ids) < most:
                query = "SELECT rowid FROM search WHERE search MATCH ? ORDER BY rank LIMIT ?"
                ids |= {row[0]: None for row in self._database.execute(query, (operator.join(quoted), most))}
        return [self._hit(number) for number in list(ids)[:most]]

    def _hit(self, number: int) -> Hit:
        name, line, text, words, context = self._database.execute(
            """SELECT name, line, text, words, (
                SELECT group_concat(keys, ' ') FROM sentences AS earlier
                WHERE earlier.id BETWEEN own.id - ? AND own.id - 1
                AND (+earlier.text_id, earlier.paragraph) = (own.text_id, own.paragraph)
            ) FROM sentences AS own JOIN texts ON texts.id = text_id WHERE own.id = ?""",
            (CONTEXT_SENTENCES, number),
        ).fetchone()
        return Hit(Source(os.fsdecode(name), line, text), words.split(), frozenset((context or "").split()))
