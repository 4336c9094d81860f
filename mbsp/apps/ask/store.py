"""Sentences in an SQLite database, found by their keys through FTS5."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import NamedTuple

from mbsp.errors import InputError
from mbsp.io.documents import Id, Reading
from mbsp.io.files import FilePath

APPLICATION_ID = int.from_bytes(b"mbsp")
VERSION = 2  # Raise it, and add a migration, when the tables or the keys change.
LOCK_SECONDS = 10  # to wait for another program that is writing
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
    "PRAGMA user_version = 1",
)
_WATCH_COLUMNS = "path, suffixes, input_format, encoding, tokenized, text_key, id_key"
# From each version to the next. A new index goes through them too.
_MIGRATIONS = {
    1: (
        # Version 1 read every file as plain text, and only some of a folder's. It goes on doing so
        # until the path is named again.
        "ALTER TABLE watched ADD input_format TEXT DEFAULT 'text'",
        "ALTER TABLE watched ADD suffixes TEXT DEFAULT '.txt .text .md .rst'",
        "ALTER TABLE watched ADD text_key TEXT",
        "ALTER TABLE watched ADD id_key TEXT",
        "ALTER TABLE sentences ADD record TEXT",  # its id, as JSON
    )
}


class Row(NamedTuple):
    """A sentence to store."""

    line: int
    paragraph: int
    text: str
    words: str  # with spaces between them
    keys: str
    id: Id | None


class Watch(NamedTuple):
    """How a file or folder is read."""

    reading: Reading
    suffixes: str | None = None  # of the files that count in a folder; by default, all documents


@dataclass(frozen=True)
class Source:
    """A sentence that gives an answer. `status` is that of the fact in it, if it has one."""

    file: str
    line: int
    sentence: str
    id: Id | None = None  # of its record in a table or the like
    status: str = "asserted"
    reported_by: str | None = None


@dataclass(frozen=True)
class Hit:
    """A sentence that a search has found."""

    number: int
    source: Source
    words: list[str]
    context: frozenset[str]  # the keys of the sentences that lead up to it in its paragraph


class Store:
    """Every other method is called within `transaction`, which one thread enters at a time."""

    def __init__(self, path: FilePath | None) -> None:
        self._name = "the index" if path is None else os.fspath(path)
        self._file = None if path is None else Path(path).resolve()
        with self._explained():
            # With "", SQLite keeps a database in memory, and spills to a temporary file if it grows.
            self._database = sqlite3.connect(
                "" if path is None else path,
                timeout=LOCK_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
        self._lock = threading.RLock()
        try:
            with self.transaction():
                is_current = self._version() == VERSION
            if not is_current:
                with self.transaction(writing=True):
                    self._migrate()
        except InputError:
            self.close()
            raise

    def _version(self) -> int:
        """0 for an empty database."""
        owner, version = self._value("PRAGMA application_id"), self._value("PRAGMA user_version")
        if (owner, version) == (0, 0) and not self._value("SELECT count(*) FROM sqlite_schema"):
            return 0
        if owner != APPLICATION_ID or version < 1:
            raise InputError(f"{self._name}: this is another program's database. Name a new file.")
        if version > VERSION:
            raise InputError(f"{self._name}: a later version of mbsp made this index. Upgrade mbsp.")
        return version

    def _migrate(self) -> None:
        version = self._version()
        later = (statement for own in range(max(version, 1), VERSION) for statement in _MIGRATIONS[own])
        for statement in (*(() if version else _TABLES), *later, f"PRAGMA user_version = {VERSION}"):
            self._database.execute(statement)

    def is_kept_in(self, file: Path) -> bool:
        """Whether this is the index's own file, or SQLite's journal of it."""
        return self._file is not None and str(file).removesuffix("-journal") == str(self._file)

    def close(self) -> None:
        with self._lock:
            self._database.close()

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[None]:
        with self._lock, self._explained(), self._database:
            self._database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                cause = "another program has locked this index. Try again when it has finished"
            elif name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
                cause = f"cannot write this index ({error})"
            else:
                cause = f"cannot use this as an index ({error})"
            raise InputError(f"{self._name}: {cause}.") from None

    def _value(self, query: str, *values: object) -> int:
        row = self._database.execute(query, values).fetchone()
        return int(row[0] or 0) if row else 0

    def watched(self) -> dict[str, Watch]:
        """The files and folders that the index follows, the latest last."""
        rows = self._database.execute(f"SELECT {_WATCH_COLUMNS} FROM watched ORDER BY rowid")
        return {
            os.fsdecode(path): Watch(Reading(kind, encoding, bool(tokenized), *keys), suffixes)
            for path, suffixes, kind, encoding, tokenized, *keys in rows
        }

    def watch(self, path: str, watch: Watch) -> None:
        values = os.fsencode(path), watch.suffixes, *astuple(watch.reading)
        self._database.execute(
            f"REPLACE INTO watched ({_WATCH_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)", values
        )

    def digests(self) -> dict[str, str]:
        """For each text that came from a file, what its contents were."""
        rows = self._database.execute("SELECT name, digest FROM texts WHERE digest IS NOT NULL")
        return {os.fsdecode(name): digest for name, digest in rows}

    def put(self, name: str, digest: str | None, rows: Iterable[Row]) -> None:
        self.remove(name)
        execute = self._database.execute
        text_id = execute("INSERT INTO texts VALUES (NULL, ?, ?)", (os.fsencode(name), digest)).lastrowid
        self._database.executemany(
            "INSERT INTO sentences VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            ((text_id, *row[:-1], None if row.id is None else json.dumps(row.id)) for row in rows),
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
        name, line, text, words, record, context = self._database.execute(
            """SELECT name, line, text, words, record, (
                SELECT group_concat(keys, ' ') FROM sentences AS earlier
                WHERE earlier.id BETWEEN own.id - ? AND own.id - 1
                AND (+earlier.text_id, earlier.paragraph) = (own.text_id, own.paragraph)
            ) FROM sentences AS own JOIN texts ON texts.id = text_id WHERE own.id = ?""",
            (CONTEXT_SENTENCES, number),
        ).fetchone()
        source = Source(os.fsdecode(name), line, text, json.loads(record or "null"))
        return Hit(number, source, words.split(" "), frozenset((context or "").split()))
