import gzip
import json
import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from mbsp import InputError, SettingsError
from mbsp.apps.ask import Index, Step, store
from mbsp.apps.ask.keys import keys_of

TEXT = """\
Alexander Graham Bell invented the telephone in 1876.
The telephone was invented by Bell in Boston.
The telephone was invented in 1874.
The telephone was invented in 1876.

Edison did not invent the radio.

Brutus killed Caesar.

Mary has three dogs.

Tom gave Anna a book.

Paris is the capital of France.

Smith wrote the letter.

The old museum in Berlin burned in 1945.
"""


@pytest.fixture(scope="module")
def index():
    with Index() as index:
        index.add_text(TEXT, "facts")
        yield index


def texts(reply):
    return [answer.text for answer in reply.answers]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Who invented the telephone?", "Alexander Graham Bell"),
        ("who invented the telephone", "Alexander Graham Bell"),
        ("WHO INVENTED THE TELEPHONE?", "Alexander Graham Bell"),
        ("By whom was the telephone invented?", "Alexander Graham Bell"),
        ("What did Bell invent?", "the telephone"),
        ("Where was the telephone invented?", "Boston"),
        ("In what year was the telephone invented?", "1876"),
        ("Who was killed by Brutus?", "Caesar"),
        ("Who was Caesar killed by?", "Brutus"),
        ("Who did Brutus kill?", "Caesar"),
        ("How many dogs does Mary have?", "three"),
        ("What did Tom give Anna?", "a book"),
        ("Who did Tom give a book to?", "Anna"),
        ("What is the capital of France?", "Paris"),
        ("Who did not invent the radio?", "Edison"),
    ],
)
def test_a_sentence_that_fills_every_slot_answers(index, question, answer):
    reply = index.ask(question)
    assert texts(reply)[0] == answer
    assert not reply.relaxed


def test_a_question_becomes_given_and_asked_slots(index):
    question = index.ask("When was the telephone invented?").question
    assert (question.verb, question.asked) == ("invent", "TMP")
    assert [(slot.role, slot.text) for slot in question.given] == [("OBJ", "the telephone")]


def test_answers_are_counted_with_their_sources(index):
    first, second = index.ask("When was the telephone invented?").answers
    assert (first.text, first.count, second.text, second.count) == ("1876", 2, "1874", 1)
    assert {(source.file, source.line) for source in first.sources} == {("facts", 1), ("facts", 4)}
    assert second.sources[0].sentence == "The telephone was invented in 1874."


def test_a_short_name_counts_for_the_full_one(index):
    assert [answer.count for answer in index.ask("Who invented the telephone?").answers] == [2]


@pytest.mark.parametrize(
    ("question", "answer", "step"),
    [
        ("Who wrote the long letter?", "Smith", Step.SOME_SLOTS),
        ("When was the old museum in Berlin?", "1945", Step.ALL_KEYWORDS),
        ("When was the Berlin museum destroyed?", "1945", Step.SOME_KEYWORDS),
    ],
)
def test_a_relaxed_answer_says_how_far(index, question, answer, step):
    reply = index.ask(question)
    assert (reply.relaxed, reply.answers[0].text, reply.answers[0].step) == (True, answer, step)


@pytest.mark.parametrize(
    "question",
    [
        "Who invented the telescope?",
        "When was the telescope invented?",
        "Who invented the radio?",
        "Who killed Brutus?",
        "How many cats does Mary have?",
        "What is the capital of Spain?",
        "Did Bell invent the telephone?",
        "Who?",
        "???",
    ],
)
def test_no_evidence_gives_no_answer(index, question):
    assert index.ask(question).answers == []


@pytest.mark.parametrize(
    "noise", ['"', "*", "NEAR(", "^", "keys:", "'; --", "\0", "\udcff", "{x}", "-", "OR"]
)
def test_search_syntax_is_only_text(index, noise):
    assert "Alexander Graham Bell" in texts(index.ask(f"Who invented the telephone {noise} ?"))


@pytest.mark.parametrize(
    ("one", "other"),
    [("invent", "inventor"), ("Zürich", "ZURICH"), ("2,130", "2130"), ("U.S.", "US"), ("create", "creation")],
)
def test_spellings_of_a_word_share_their_keys(one, other):
    assert keys_of(one) == keys_of(other) != ()


def test_bad_questions_and_limits_are_refused(index):
    for question in (" ", "Who " * 300):
        with pytest.raises(InputError, match="question"):
            index.ask(question)
    with pytest.raises(SettingsError):
        index.ask("Who killed Caesar?", answers=0)


def killers(database, *paths):
    with Index(database) as index:
        if paths:
            index.update(*paths)
        return texts(index.ask("Who killed Caesar?"))


def test_an_index_notices_a_change_that_keeps_size_and_time(tmp_path):
    database, path = tmp_path / "index.db", tmp_path / "a.txt"
    path.write_text("Brutus killed Caesar.")
    assert killers(database, path) == ["Brutus"]
    before = path.stat()
    path.write_text("Marcus killed Caesar.")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert killers(database) == ["Marcus"]
    path.unlink()
    assert killers(database) == []
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("SELECT count(*) FROM vocabulary").fetchone() == (0,)


def test_an_index_follows_a_folder_and_reads_only_what_is_new(tmp_path):
    folder = tmp_path / "notes"
    (folder / ".trash").mkdir(parents=True)
    (folder / "a.txt").write_text("Brutus killed Caesar.")
    (folder / ".trash" / "b.txt").write_text("Tom killed Caesar.")
    (folder / "picture.png").write_bytes(b"\x89PNG")
    with Index(tmp_path / "index.db") as index:
        index.update(folder, folder / "a.txt")
        assert len(index) == 1
        (folder / "c.TXT.gz").write_bytes(gzip.compress(b"Brutus killed Caesar. He fled."))
        read = []
        index.update(progress=read.append)
        assert sum(read) == 2
        assert index.ask("Who killed Caesar?").answers[0].count == 2


def test_a_failed_update_changes_nothing(tmp_path):
    database, good, bad = (tmp_path / name for name in ("index.db", "good.txt", "bad.txt"))
    good.write_text("Brutus killed Caesar.")
    bad.write_bytes(b"Tom killed Caesar.\n\xff")
    killers(database, good)
    with pytest.raises(InputError, match="bad.txt:2"):
        killers(database, bad)
    assert killers(database) == ["Brutus"]


def test_other_files_are_never_made_into_an_index(tmp_path):
    notes, database = tmp_path / "notes.txt", tmp_path / "other.db"
    notes.write_text(TEXT)
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("CREATE TABLE things (name)")
    for path in (notes, database):
        before = path.read_bytes()
        with pytest.raises(InputError, match=path.name):
            Index(path)
        assert path.read_bytes() == before


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_command_prints_a_json_line_for_each_question(run, line_end):
    Path("a.txt").write_text("\ufeff" + TEXT, encoding="utf-8", newline=line_end)
    Path("q.txt").write_text("Who killed Caesar?\n\nWho killed Brutus?\n", newline=line_end)
    first, second = map(json.loads, run("ask", "--questions", "q.txt", "a.txt", "--json").stdout.splitlines())
    source = {"file": "a.txt", "line": 8, "sentence": "Brutus killed Caesar.", "status": "asserted"}
    marks = {"guess": False, "status": "asserted", "match": "all_slots"}
    assert first["answers"] == [{"text": "Brutus", "count": 1, **marks, "sources": [source]}]
    assert (second["question"], second["answers"]) == ("Who killed Brutus?", [])


def test_the_command_shows_a_guess_as_no_answer(run):
    question = "Who wrote the long letter?"
    lines = run("ask", question, text=TEXT).stdout.splitlines()
    assert lines[1].startswith("No answer") and lines[2].startswith("  ?  Guess: Smith")
    assert json.loads(run("ask", question, "--json", text=TEXT).stdout)["answers"][0]["guess"] is True
    assert "Smith" not in run("ask", question, "--no-guesses", text=TEXT).stdout
    assert "uess" not in run("ask", "Who wrote the letter?", text=TEXT).stdout
    assert "No answer" in run("ask", "Who wrote the letter?", text="").stdout


def test_escape_codes_do_not_reach_the_terminal(run):
    printed = run("ask", "Who killed Caesar?", text="Brutus killed Caesar \x1b[2J.").stdout
    assert "Brutus" in printed and "\x1b" not in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give a question"),
        (["a.txt", "Who?"], "question first"),
        (["Who?", "missing.txt"], "missing.txt"),
        (["Who?", "--index", "missing.db"], "missing.db"),
        (["Who?", "a.txt", "--index", "a.txt"], "a file of its own"),
        (["Who?", "-", "--index", "new.db"], "pipe"),
        (["Who?", "a.txt", "-o", "a.txt"], "replace an input"),
        (["Who?", ".", "-o", "a.txt"], "not a list of answers"),
    ],
)
def test_the_command_refuses_mistakes_and_keeps_the_input(run, arguments, message):
    Path("a.txt").write_text(TEXT)
    result = run("ask", *arguments)
    assert result.exit_code and message in result.stderr
    assert Path("a.txt").read_text() == TEXT


@pytest.mark.parametrize(
    "text",
    [
        "Adobe failed to acquire Figma.",
        "Adobe did not acquire Figma.",
        "Adobe plans to acquire Figma.",
        "Adobe may acquire Figma.",
        "If Adobe acquires Figma, prices will rise.",
        "Adobe denied that it acquired Figma.",
        "Did Adobe acquire Figma?",
    ],
)
def test_what_is_denied_or_left_open_gives_not_even_a_guess(text):
    with Index() as index:
        index.add_text(text)
        assert index.ask("Who acquired Figma?").answers == []


def test_a_reported_answer_is_marked_and_follows_an_asserted_one(run):
    text = "Reuters said that Adobe acquired Figma.\n\nReuters said that Adobe acquired Figma in May."
    assert "Adobe  (only reported, by Reuters)" in run("ask", "Who acquired Figma?", text=text).stdout
    with Index() as index:
        index.add_text(f"{text}\n\nMicrosoft acquired Figma.")
        answers = index.ask("Who acquired Figma?").answers
    assert [(a.text, a.status, a.sources[0].reported_by) for a in answers] == [
        ("Microsoft", "asserted", None),
        ("Adobe", "reported", "Reuters"),
    ]


def test_a_question_about_what_may_be_is_answered_from_what_may_be():
    with Index() as index:
        index.add_text("Google may acquire Yelp.")
        [answer] = index.ask("Who may acquire Yelp?").answers
    assert (answer.text, answer.status, answer.is_guess) == ("Google", "possible", False)


def test_a_renamed_folder_is_reported(run):
    Path("notes").mkdir()
    Path("notes/a.txt").write_text("Brutus killed Caesar.")
    run("ask", "Who killed Caesar?", "notes", "--index", "i.db")
    Path("notes").rename("papers")
    result = run("ask", "Who killed Caesar?", "--index", "i.db")
    assert "dropped" in result.stderr and "a.txt" in result.stderr and "No answer" in result.stdout
    assert "Brutus" in run("ask", "Who killed Caesar?", "papers", "--index", "i.db").stdout


def test_an_index_may_lie_in_the_folder_that_it_follows(run):
    Path("a.csv").write_text("id,text\nx1,Nothing happened.\nx2,Brutus killed Caesar.\n")
    for _ in range(2):
        assert "a.csv:3 (id x2): Brutus" in run("ask", "Who killed Caesar?", ".", "--index", "index").stdout


def test_threads_share_an_index(index):
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(index.ask, ["Who killed Caesar?"] * 12))
    assert [texts(reply) for reply in replies] == [["Brutus"]] * 12


def test_a_locked_index_can_be_read_or_says_that_it_is_locked(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "LOCK_SECONDS", 0.01)
    database, path = tmp_path / "index.db", tmp_path / "a.txt"
    path.write_text("Brutus killed Caesar.")
    killers(database, path)
    with closing(sqlite3.connect(database, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert killers(database, path) == ["Brutus"]
        path.write_text("Marcus killed Caesar.")
        with pytest.raises(InputError, match="another program has locked"):
            killers(database)
    assert killers(database) == ["Marcus"]


VERSION_1 = """
CREATE TABLE watched (path BLOB PRIMARY KEY, encoding TEXT, tokenized INTEGER);
CREATE TABLE texts (id INTEGER PRIMARY KEY, name BLOB UNIQUE, digest TEXT);
CREATE TABLE sentences (
    id INTEGER PRIMARY KEY, text_id INTEGER, line INTEGER, paragraph INTEGER, text TEXT, words TEXT, keys TEXT
);
CREATE INDEX sentences_by_text ON sentences (text_id);
CREATE VIRTUAL TABLE search USING fts5(keys, content=sentences, content_rowid=id, tokenize=ascii);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(search, row);
PRAGMA application_id = 1835168624;
PRAGMA user_version = 1;
INSERT INTO texts VALUES (1, CAST('history' AS BLOB), NULL);
INSERT INTO sentences
VALUES (1, 1, 1, 0, 'Casca killed Caesar.', 'Casca killed Caesar .', 'casca kill caesar');
INSERT INTO search (rowid, keys) SELECT id, keys FROM sentences;
"""


def test_an_index_of_version_1_keeps_its_texts_and_follows_the_same_files(tmp_path):
    database, folder, script = tmp_path / "old.db", tmp_path / "notes", tmp_path / "remarks.py"
    folder.mkdir()
    (folder / "a.txt").write_bytes("André killed Caesar.".encode("latin-1"))
    (folder / "numbers.csv").write_text("a,b\n1,2\n")  # Version 1 passed it by, and it has no text.
    script.write_text("Brutus killed Caesar.")
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.executescript(VERSION_1)
        rows = [(os.fsencode(folder), "latin-1"), (os.fsencode(script), "utf-8")]
        connection.executemany("INSERT INTO watched VALUES (?, ?, 0)", rows)
    assert sorted(killers(database)) == sorted(killers(database)) == ["André", "Brutus", "Casca"]
