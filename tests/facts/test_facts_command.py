import csv
import gzip
import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from saved_documents import every_kind

import mbsp

DEALS = (
    "Microsoft bought Skype in 2011. Oracle has acquired Cerner. The bank may buy a\nfarm. "
    "Reuters said that Google did not buy Twitter. Anna was born in Paris. The firm is a big bank. "
    'Anna sold "=Dogs\x1b" 😀 to Omar. The BANK may buy the farm.'
)


def records(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def of_doc(text):
    return [fact.to_dict() for fact in mbsp.parse(text).facts]


@pytest.mark.parametrize("threads", [1, 3])
def test_json_lines_of_a_long_file_are_the_facts_of_its_doc(run, threads):
    text = ("Nothing much happened that day, and nobody minded. " * 900 + DEALS + "\n\n") * 4
    Path("long.txt").write_text(text, "utf-8")
    found, expected = records(run("facts", "long.txt", "-f", "jsonl", "--threads", threads)), of_doc(text)
    confidences = [[record.pop("confidence") for record in side] for side in (found, expected)]
    assert found == expected
    assert confidences[0] == pytest.approx(confidences[1], abs=0.0011)


def test_csv_and_the_table_show_the_same_facts_safely(run):
    expected = records(run("facts", "-f", "jsonl", text=DEALS))
    rows = list(csv.DictReader(io.StringIO(run("facts", "-f", "csv", text=DEALS).stdout)))
    keys = ("subject", "predicate", "status", "source", "verb_start")
    assert [[row[key] for key in keys] for row in rows] == [[str(r[k] or "") for k in keys] for r in expected]
    table = run("facts", text=DEALS).stdout
    assert "\x1b" not in table
    assert len(table.splitlines()) == 1 + len(expected)
    assert re.search(r"^reported +Google +NOT buy +Twitter +\(source: Reuters\)$", table, re.M)


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        (["--predicate", "buy | ACQUIRE"], lambda r: r["predicate"] in ("buy", "acquire")),
        (["--predicate", "acqui*"], lambda r: r["predicate"] == "acquire"),
        (["--predicate", "bought"], lambda r: r["words"][1] == "bought"),
        (["--predicate", "born"], lambda r: r["predicate"] == "be born in"),
        (["--predicate", "be born in"], lambda r: r["predicate"] == "be born in"),
        (["--predicate", "be"], lambda r: r["predicate"] == "be"),
        (["--subject", "ORG"], lambda r: r["subject_type"] == "ORG"),
        (["--subject", "org|bank"], lambda r: r["subject_type"] == "ORG" or "bank" in r["subject"].lower()),
        (["--object", "big  bank"], lambda r: r["object"] == "a big bank"),
        (["--status", "Possible, reported"], lambda r: r["status"] in ("possible", "reported")),
        (["--predicate", "buy", "--status", "asserted"], lambda r: r["object"] == "Skype"),
    ],
)
def test_a_filter_keeps_what_choosing_from_all_facts_would(run, options, wanted):
    expected = list(filter(wanted, records(run("facts", "-f", "jsonl", text=DEALS))))
    assert expected
    assert records(run("facts", "-f", "jsonl", *options, text=DEALS)) == expected


@pytest.mark.parametrize(
    "options", [["--predicate", "yodel"], ["--subject", "ban"], ["--min-confidence", "1"]]
)
@pytest.mark.parametrize("more", [[], ["--count"]])
def test_a_filter_may_leave_nothing(run, options, more):
    assert records(run("facts", "-f", "jsonl", *options, *more, text=DEALS)) == []
    assert records(run("facts", "-f", "jsonl", *more, text="")) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--status", "true"], "no status 'true'"),
        (["--subject", " | "], "empty"),
        (["--without", "chunker"], "chunks"),
    ],
)
def test_a_bad_option_gets_one_message(run, options, message):
    result = run("facts", *options, text=DEALS)
    assert result.exit_code == 1
    assert message in result.stderr


def test_counting_merges_equal_facts_and_lists_their_sentences(run):
    Path("in").mkdir()
    Path("in/a.jsonl").write_text(json.dumps({"id": 7, "text": DEALS}) + "\n")
    Path("in/b.txt").write_text("It rained. The bank may buy a farm. The bank bought the farm.")
    first, *others = records(run("facts", "in", "--count", "-f", "jsonl"))
    assert (first["subject"], first["object"], first["status"], first["count"]) == (
        "The bank",
        "a farm",
        "possible",
        3,
    )
    assert [(s["file"], s.get("id")) for s in first["sentences"]] == [("in/a.jsonl", 7)] * 2 + [
        ("in/b.txt", None)
    ]
    assert first["sentences"][2] | {"file": ""} == {
        "file": "",
        "start": 11,
        "sentence": "The bank may buy a farm.",
    }
    assert {record["count"] for record in others} == {1}
    rows = list(csv.DictReader(io.StringIO(run("facts", "in", "--count", "-f", "csv").stdout)))
    assert [row["count"] for row in rows] == ["3"] + ["1"] * len(others)
    assert "in/b.txt: The bank may buy a farm." in run("facts", "in", "--count").stdout


def test_a_graph_marks_what_is_not_asserted(run):
    assert run("facts", "-o", "deals.graphml", text=DEALS).exit_code == 0
    root = ElementTree.parse("deals.graphml").getroot()
    names = {node.get("id"): node[0].text for node in root.iterfind(".//{*}node")}
    edges = {
        (names[e.get("source")], e[0].text, names[e.get("target")], e[3].text)
        for e in root.iterfind(".//{*}edge")
    }
    assert {("Microsoft", "buy", "Skype", "1"), ("Google", "NOT buy (reported)", "Twitter", "1")} <= edges
    assert ("The bank", "buy (possible)", "a farm", "2") in edges
    dot = run("facts", "-f", "dot", text=DEALS).stdout
    assert dot.count(" -> ") == len(edges)
    assert all(re.fullmatch(r'(?:[^"\\\x1b]|"(?:[^"\\\x1b]|\\.)*")*', line) for line in dot.splitlines())


def test_an_output_takes_its_format_from_its_name_and_replaces_only_facts(run):
    for options in ([], ["--count"], []):
        assert run("facts", "-o", "out.CSV.gz", *options, text=DEALS).exit_code == 0
    assert gzip.decompress(Path("out.CSV.gz").read_bytes()).startswith(b"id,subject,predicate,")
    Path("notes.txt").write_text("My notes.")
    assert run("facts", "-o", "notes.txt", text=DEALS).exit_code == 1
    assert Path("notes.txt").read_text() == "My notes."


def test_every_kind_of_document_gives_the_same_facts(run):
    found = set()
    for name, data in every_kind().items():
        Path(name).write_bytes(data)
        found.add(tuple(tuple(record["words"]) for record in records(run("facts", name, "-f", "jsonl"))))
    assert len(found) == 1
    assert found.pop()
