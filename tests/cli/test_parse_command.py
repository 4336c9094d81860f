import gzip
import json
import signal
import subprocess
import sys
from subprocess import PIPE

import pytest
from click.testing import CliRunner
from toy_stages import TOY, Tagger

from mbsp import Pipeline
from mbsp.cli import main
from mbsp.formats import FORMATS
from mbsp.io import files

TEXT = "Mary ate the café’s pie.\r\n\r\n- Al gave it to Bo\r\n- with a fork\r\n" * 10


@pytest.fixture(autouse=True)
def text_file(tmp_path):
    (tmp_path / "text.txt").write_bytes(TEXT.encode())


@pytest.fixture
def process(tmp_path):
    Pipeline([]).save(tmp_path / "bare.mbsp")
    command = [sys.executable, "-m", "mbsp", "parse", "--threads", "2", "-f", "brackets"]
    with subprocess.Popen(
        [*command, "--model", tmp_path / "bare.mbsp"], stdin=PIPE, stdout=PIPE, stderr=PIPE, bufsize=0
    ) as started:
        started.stdin.write(b"One paragraph.\n\nAnd")
        yield started
        started.kill()


@pytest.mark.parametrize("name", FORMATS)
def test_output_is_the_same_for_any_blocks_and_threads(parse, name, monkeypatch):
    for size, threads in [(37, "3"), (201, "1"), (10_000, "2")]:
        monkeypatch.setattr(files, "READ_SIZE", size)
        assert parse("text.txt", "-f", name, "--threads", threads).stdout == TOY(TEXT).format(name)


def test_input_forms(parse, tmp_path):
    expected = TOY(TEXT).format("jsonl")
    (tmp_path / "text.gz").write_bytes(gzip.compress(TEXT.encode()))
    assert parse("text.gz", "-f", "jsonl").stdout == expected
    assert parse("-f", "jsonl", input=TEXT.encode("utf-8-sig")).stdout == expected
    assert parse("-", "-f", "jsonl", "--encoding", "utf-16", input=TEXT.encode("utf-16")).stdout == expected
    assert parse("--tokenized", "-f", "brackets", input="it's.\nate").stdout == "[NP it's.]\n[VP ate]\n"
    empty = parse(input=b"")
    assert (empty.exit_code, empty.output) == (0, "")


def test_several_files_are_named_and_counted_apart(parse):
    last = json.loads(parse("text.txt", "-", "-f", "jsonl", input="Hi").stdout.splitlines()[-1])
    assert (last["file"], last["tokens"][0]["start"]) == ("-", 0)


def test_choosing_stages(parse):
    assert parse("--with", "roles,senses", "-f", "brackets", input="Al ate").stdout == "[giver Al] [ate]\n"
    Pipeline([Tagger("X")]).save("other.mbsp")
    result = parse("--replace", "tagger=other.mbsp", "--without", "chunker,entities", input="Al")
    assert result.stdout == "Al/X/O/O/O/O/al\n"


def test_the_output_file_changes_only_on_success(parse, tmp_path):
    assert parse("text.txt", "-o", "out.gz").exit_code == 0
    assert parse("text.txt", "-", "-o", "out.gz", input=b"\xff").exit_code == 1
    assert files.read_text(tmp_path / "out.gz") == TOY(TEXT).format()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["text.txt", "missing.txt"], "missing.txt: No such file"),
        (["cut.gz"], "cut.gz: this is not a whole gzip file"),
        (["text.txt", "--encoding", "ascii"], "text.txt:1: the text is not valid ascii at byte 16"),
        (["text.txt", "--encoding", "hex"], "unknown text encoding 'hex'"),
        (["text.txt", "--model", "text.txt"], "text.txt: this is not an mbsp model"),
        (["text.txt", "-o", "text.txt"], "would replace an input"),
        (["text.txt", "-o", "toy.mbsp"], "would replace an input"),
        (["text.txt", "-o", "nowhere/out"], "nowhere/out: No such file"),
        (["text.txt", "--with", "magic"], "no stage 'magic'"),
        (["text.txt", "--with", "roles", "--without", "tagger"], "--with roles needs"),
        (["text.txt", "--replace", "tagger"], "STAGE=PATH"),
    ],
)
def test_bad_input_gives_one_message(parse, arguments, message, tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"some text")[:-9])
    result = parse(*arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr


def test_a_slow_pipe_gets_its_paragraphs_and_ctrl_c_ends_cleanly(process):
    assert process.stdout.readline() == b"One paragraph .\n"
    process.send_signal(signal.SIGINT)
    assert (process.wait(30), process.stderr.read()) == (130, b"mbsp: interrupted.\n")


def test_a_closed_pipe_ends_quietly(process):
    process.stdout.close()
    process.stdin.close()
    assert (process.wait(30), process.stderr.read()) == (141, b"")


def test_parsing_imports_no_heavy_library():
    code = "import sys, mbsp.cli.parse, mbsp.stages; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "nltk", "scipy", "tqdm"} & set(modules)


@pytest.mark.parametrize(
    ("words", "offered"), [("mbsp parse --format x", "plain,xml"), ("mbsp parse te", "file,te")]
)
def test_shell_completion(words, offered):
    place = str(len(words.split()) - 1)
    environment = {"_MBSP_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": place}
    assert CliRunner().invoke(main, env=environment, prog_name="mbsp").output.split() == [offered]
