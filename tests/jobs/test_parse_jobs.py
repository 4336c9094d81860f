import gzip
import itertools
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import conllu
import pytest
from clusters import cluster_that_loses_a_worker
from toy_stages import TOY, Tagger

from mbsp import Pipeline
from mbsp.formats import FORMATS
from mbsp.io import files
from mbsp.jobs.folder import FolderOutput
from mbsp.jobs.work import Work

LONG = "Mary ate the café’s pie. Al gave it to Bo.\r\n\r\n" * 12
TEXTS = {"a.txt": "Mary ate.", "b.txt": "", "c/long.txt": LONG, "c/short.txt": "Al ate. Bo gave.", "d": "Hi"}
RECORDS = [(1, "Mary ate. Al ate."), ('x"<', LONG), ("empty", " "), *((n, f"Bo ate {n}.") for n in range(20))]


@pytest.fixture(autouse=True)
def corpus(parse, monkeypatch):
    monkeypatch.setattr(files, "READ_SIZE", 250)
    Path("in/c").mkdir(parents=True)
    for name, text in TEXTS.items():
        Path("in", name).write_bytes(text.encode())
    Path("in/.hidden").write_bytes(b"\xff")
    lines = "".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in RECORDS)
    Path("in/records.jsonl.gz").write_bytes(gzip.compress(lines.encode()))


@pytest.fixture
def parsed(monkeypatch):
    """The inputs of the pieces that have been parsed."""
    paths, call = [], Work.__call__

    def noted(work, piece):
        paths.extend(share.path for share in piece.shares if piece.piece)
        return call(work, piece)

    monkeypatch.setattr(Work, "__call__", noted)
    return paths


def contents(folder):
    paths = filter(Path.is_file, Path(folder).rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@pytest.mark.parametrize("name", FORMATS)
def test_each_output_is_what_its_input_gives_alone(parse, name):
    assert parse("in", "-o", "out", "-f", name, "--threads", "3").exit_code == 0
    expected = {f"{path}.{name}": TOY(text).format(name).encode() for path, text in TEXTS.items()}
    expected[f"records.jsonl.{name}"] = parse(
        "in/records.jsonl.gz", "-f", name, "--threads", "1"
    ).stdout_bytes
    written = contents("out")
    assert written.pop(".mbsp-journal")
    assert written == expected


def test_compressed_outputs_are_the_same_for_any_threads(parse):
    for threads in "13":
        parse("in", "-o", f"{threads}/", "--gzip", "--threads", threads)
    assert contents("1") == contents("3")
    for path, text in TEXTS.items():
        assert gzip.decompress(contents("1")[f"{path}.slash.gz"]).decode() == TOY(text).format()


def test_sentences_carry_their_id_and_offsets_within_their_text(parse):
    expected = [
        {"id": id} | json.loads(line)
        for id, text in RECORDS
        for line in TOY(text).format("jsonl").splitlines()
    ]
    output = parse("in/records.jsonl.gz", "-f", "jsonl").stdout
    assert list(map(json.loads, output.splitlines())) == expected
    sentences = ElementTree.fromstring(parse("in/records.jsonl.gz", "-f", "xml").stdout_bytes)
    assert [sentence.get("document") for sentence in sentences] == [str(line["id"]) for line in expected]
    metadata = [s.metadata for s in conllu.parse(parse("in/records.jsonl.gz", "-f", "conllu").stdout)]
    assert [m["newdoc id"] for m in metadata if "newdoc id" in m] == [
        str(id) for id, t in RECORDS if t.strip()
    ]
    assert [int(m["sent_id"]) for m in metadata] == list(range(1, len(expected) + 1))


def test_json_lines_as_people_save_them(parse):
    lines = '\ufeff{"ID": 7, " Text": "Al"}\r\n\r\n{"text": null}\r\n\ufeff{"text": "Bo\tate"}'
    result = parse("--input-format", "jsonl", "-f", "brackets", input=lines.encode())
    assert result.stdout == "# newdoc id = 7\n[NP Al]\n# newdoc id = 4\n[NP Bo] [VP ate]\n"
    keys = ("--text-key", "body", "--id-key", "url")
    result = parse("--input-format", "jsonl", "-f", "brackets", *keys, input='{"url": "a\\nb", "body": "Al"}')
    assert result.stdout == "# newdoc id = a&#10;b\n[NP Al]\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "cut', "not one whole JSON object (Unterminated string"),
        ("[" * 100_000, "not one whole JSON object"),
        ('["Al"]', "expected one object a line"),
        ('{"body": "Al"}', 'the key "text" is missing. This line has ["body"]'),
        ('{"text": 3}', '"text" must be a string'),
        ('{"id": NaN, "text": ""}', '"id" must be a string or a number'),
    ],
    ids=range(6),
)
def test_a_bad_record_is_named(parse, line, message):
    Path("bad.jsonl").write_text('{"text": ""}\n' + line)
    result = parse("bad.jsonl")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert result.stderr.startswith("mbsp: bad.jsonl:2: ")
    assert message in result.stderr


def test_a_folder_in_one_stream_names_its_files_and_follows_links_once(parse):
    Path("in/c/loop").symlink_to("..")
    names = [json.loads(line)["file"] for line in parse("in", "-f", "jsonl").stdout.splitlines()]
    assert [name for name, _ in itertools.groupby(names)] == [
        f"in/{name}" for name in ("a.txt", "c/long.txt", "c/short.txt", "d", "records.jsonl.gz")
    ]


def test_bad_files_are_reported_and_the_rest_finish(parse, parsed):
    parse("in", "-o", "clean")
    Path("in/bad.txt").write_bytes(LONG.encode() + b"\xff")
    Path("in/broken").symlink_to("nowhere")
    for output in ("-", "out"):
        result = parse("in", "-o", output)
        assert result.exit_code == 1
        assert [line.split()[1] for line in result.stderr.splitlines()] == [
            "in/bad.txt:25:",
            "in/broken:",
            "2",
        ]
        assert ("Hi/NN" in result.stdout) == (output == "-")
    assert contents("out") == contents("clean")
    Path("in/bad.txt").write_text("Mended")
    Path("in/broken").unlink()
    parsed.clear()
    assert (parse("in", "-o", "out").exit_code, parsed) == (0, ["in/bad.txt"])


def test_only_what_has_changed_is_done_again(parse, parsed):
    def redone(*options):
        parsed.clear()
        assert parse("in", "-o", "in/out", *options).exit_code == 0
        return set(parsed)

    everything = redone()
    assert redone("--threads", "1") == set()
    Path("in/a.txt").write_text("Changed")
    Path("in/out/d.slash").write_text("")
    Path("in/out/b.txt.slash").unlink()
    assert redone() == {"in/a.txt", "in/b.txt", "in/d"}
    TOY.replace("tagger", Tagger("X")).save("toy.mbsp")
    assert redone() == redone("--tokenized") == redone("--tokenized", "--without", "entities") == everything


def test_a_job_that_dies_at_any_step_goes_on_from_there(parse, parsed, monkeypatch):
    job = ("in", "-f", "xml", "--gzip", "--threads", "1", "-o")
    parse(*job, "clean")
    whole, record = len(parsed), FolderOutput._record

    def dying(output, entry):
        if next(steps) == fatal:
            output._journal.write(b'["cut sh')
            raise KeyboardInterrupt
        record(output, entry)
        if next(steps) == fatal:
            raise KeyboardInterrupt

    monkeypatch.setattr(FolderOutput, "_record", dying)
    for fatal in itertools.count():  # noqa: B007
        steps = itertools.count()
        parsed.clear()
        if parse(*job, "out").exit_code == 0:
            break
        visible = {name: data for name, data in contents("out").items() if not name.startswith(".")}
        assert visible.items() <= contents("clean").items()
        assert parse(*job, "out").exit_code == 0
        assert contents("out") == contents("clean")
        assert len(parsed) <= whole + 2
        shutil.rmtree("out")
    assert fatal > 2 * whole


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_a_running_job_has_its_folder_to_itself_until_it_is_killed(parse):
    Pipeline([]).save("toy.mbsp")
    Path("in/big.txt").write_text(LONG * 300)
    os.mkfifo("in/pipe")
    job = ["in/big.txt", "in/pipe", "-o", "out/"]
    with subprocess.Popen([sys.executable, "-m", "mbsp", "parse", "--model", "toy.mbsp", *job]) as process:
        try:
            while process.poll() is None and not Path("out/big.txt.slash").exists():
                time.sleep(0.02)
            assert "another mbsp command" in parse("in/a.txt", "-o", "out").stderr
        finally:
            process.kill()
    done = Path("out/big.txt.slash").stat().st_mtime_ns
    Path("in/pipe").unlink()
    Path("in/pipe").write_text("Al")
    assert parse(*job).exit_code == 0
    assert (Path("out/big.txt.slash").stat().st_mtime_ns, len(contents("out"))) == (done, 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in", "-o", "in"], "would read these outputs as inputs"),
        (["in", "-o", "in/a.txt"], "would replace an input"),
        (["x", "x.slash", "-o", "."], "would replace an input"),
        (["x", "x.gz", "-o", "out/"], "would both be written"),
        (["-o", "out/"], "standard input has no name"),
        (["empty"], "has no files"),
        (["in", "--scheduler", "nonsense://"], "cannot reach a Dask scheduler"),
    ],
)
def test_a_job_that_cannot_work_is_refused(parse, arguments, message):
    Path("empty").mkdir()
    for name in ("x", "x.gz", "x.slash"):
        Path(name).write_text("Al")
    before = contents(".")
    result = parse(*arguments)
    assert (result.exit_code, contents(".")) == (1, before)
    assert message in result.stderr


def test_a_cluster_that_loses_a_worker_writes_the_same_bytes(parse, monkeypatch):
    Path("in/big.txt").write_text(LONG * 8)
    job = ("in", "-f", "conllu", "--gzip", "-o")
    parse(*job, "threads")
    with cluster_that_loses_a_worker(monkeypatch, after_pieces=5) as cluster:
        result = parse(*job, "workers", "--scheduler", cluster.scheduler_address)
        assert not [name for name in cluster.scheduler.worker_plugins if name.startswith("mbsp")]
    assert result.exit_code == 0, result.output
    assert contents("workers") == contents("threads")


def test_a_scheduler_of_another_version_is_named(parse, monkeypatch):
    from distributed import LocalCluster, Scheduler

    async def versions(scheduler, packages=None):
        return {"packages": {"distributed": "2020.1"}, "host": {}}

    monkeypatch.setattr(Scheduler, "versions", versions)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        result = parse("in", "--scheduler", cluster.scheduler_address)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert "the scheduler has Dask 2020.1" in result.stderr
