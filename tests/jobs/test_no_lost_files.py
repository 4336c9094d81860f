import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from mbsp import Pipeline, SettingsError
from mbsp.cli import main
from mbsp.formats import FORMATS
from mbsp.io.files import MODEL, atomic_write

COMMAND = [sys.executable, "-m", "mbsp", "parse", "--model", "bare.mbsp"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")


@pytest.fixture(autouse=True)
def folders(parse):
    Pipeline([]).save("bare.mbsp")
    for name in "ab":
        Path(name).mkdir()
        Path(name, "notes.txt").write_text(f"Mary ate {name}.")


def assert_refused(parse, arguments, kept, message):
    before = Path(kept).read_bytes()
    result = parse(*arguments)
    assert (result.exit_code, Path(kept).read_bytes()) == (1, before)
    assert message in result.stderr and kept in result.stderr


@pytest.mark.parametrize("name", [*FORMATS, "csv"])
def test_a_parse_replaces_a_parse_and_nothing_else(parse, name):
    Path("data.jsonl").write_text('{"id": 1, "text": "Hi"}\n')
    Path("data.csv").write_text("id,sentence,text\n1,2,Hi\n")
    for kept in ("b/notes.txt", "bare.mbsp", "data.jsonl", "data.csv"):
        assert_refused(parse, ["a/notes.txt", "-f", name, "-o", kept], kept, "will not replace it")
    for output in ("out", "out", "out.gz", "out.gz"):
        assert parse("data.jsonl", "a/notes.txt", "-f", name, "-o", output).exit_code == 0


def test_a_model_replaces_only_a_model():
    with pytest.raises(SettingsError, match="is not an mbsp model"), atomic_write("a/notes.txt", MODEL):
        pass
    with atomic_write("bare.mbsp", MODEL) as file:
        file.write(b"new")
    assert Path("bare.mbsp").read_bytes() == b"new"


def test_an_output_folder_keeps_what_the_job_did_not_write(parse):
    output = "out/notes.txt.slash"
    assert parse("a", "-o", "out/").exit_code == 0
    assert_refused(parse, ["b", "-o", "out/"], output, "this is the output of a/notes.txt")
    Path(output).write_text(Path(output).read_text().replace("Mary", "Jane"))
    assert_refused(parse, ["a", "-o", "out/"], output, "has been edited")
    Path("out/.mbsp-journal").unlink()
    assert_refused(parse, ["a", "-o", "out/"], output, "no job of this folder wrote it")
    assert list(Path("out").iterdir()) == [Path(output)]


@pytest.mark.parametrize("name", [*FORMATS, "csv"])
def test_outputs_are_not_taken_for_inputs(parse, name):
    expected = parse("a").stdout
    assert parse("a", "-f", name, "-o", "a/out/").exit_code == 0
    if name not in ("brackets", "conll", "conllu"):
        assert parse("a", "-f", name, "-o", "a/all.txt").exit_code == 0
    assert parse("a").stdout == expected


def test_nltk_loads_what_is_parsed_from_records(parse, tmp_path, monkeypatch):
    import nltk
    from nltk.corpus.reader import ConllCorpusReader

    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    Path("a.jsonl").write_text('{"id": 1, "text": "Al ate"}\n{"id": 2, "text": "Bo"}\n')
    parse("a.jsonl", "-f", "conll", "-o", "a.conll")
    reader = ConllCorpusReader(str(tmp_path), ["a.conll"], ("words", "pos", "chunk", "ne"))
    assert list(reader.sents()) == [["Al", "ate"], ["Bo"]]
    assert [word.split("/")[0] for word in parse("a.jsonl").stdout.split()] == ["Al", "ate", "Bo"]


def test_the_file_behind_standard_input_is_not_replaced(parse):
    parse("a", "-o", "a.slash")
    with Path("a.slash").open() as file:
        result = subprocess.run([*COMMAND, "-o", "a.slash"], stdin=file, capture_output=True)
    assert b"would replace an input" in result.stderr


@posix_only
def test_termination_leaves_no_temporary_file():
    with subprocess.Popen([*COMMAND, "-o", "a/out"], stdin=subprocess.PIPE) as process:
        while process.poll() is None and len(os.listdir("a")) < 2:  # noqa: PTH208
            time.sleep(0.02)
        process.terminate()
        assert process.wait(30) == -signal.SIGTERM
    assert [path.name for path in Path("a").iterdir()] == ["notes.txt"]


@posix_only
@pytest.mark.parametrize(
    ("output", "named"), [("c", "c"), ("c/", "c/notes.txt.slash"), ("-", "standard output")]
)
def test_a_file_that_finds_no_room_is_named(output, named):
    Path("a/notes.txt").write_text("Mary ate. " * 9000)
    shell = ["sh", "-c", 'ulimit -f 8; exec "$@" > log', "sh", *COMMAND, "a/notes.txt", "-o", output]
    assert subprocess.run(shell, capture_output=True, text=True).stderr == f"mbsp: {named}: File too large.\n"


@pytest.mark.parametrize(
    "error",
    [ImportError("a.so: failed to map segment from shared object"), RuntimeError("can't start new thread")],
)
def test_lack_of_memory_is_one_message_in_any_guise(parse, error, monkeypatch):
    def fail(*arguments):
        raise ImportError("a library's own advice") from error

    monkeypatch.setattr("mbsp.cli._job.Job.write", fail)
    assert parse("a").stderr.startswith("mbsp: out of memory.")


def test_output_is_utf8_in_any_locale():
    result = CliRunner(charset="cp1252").invoke(main, ["parse", "--model", "Łódź.mbsp"])
    assert "Łódź".encode() in result.stderr_bytes


@pytest.mark.parametrize(
    "command", ["classify data.csv --folds 2 -o", "timbl -f data.csv -W", "timbl -f data.csv -n"]
)
def test_the_learner_replaces_only_its_own_kind_of_file(run, command):
    Path("data.csv").write_text("size,kind\n" + "big,a\nsmall,b\n" * 4)
    assert_refused(run, [*command.split(), "a/notes.txt"], "a/notes.txt", "will not replace it")
    assert [run(*command.split(), "new").exit_code for _ in range(2)] == [0, 0]
