import csv
import gzip
import io
import json
from pathlib import Path

import pytest

import mbsp

TEXT = 'It rained. Mary bought a\nboat, and "Omar" sold 😀 it.\n\n=Dogs\x1b buy the Boat. They like the boat.'


def records(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_json_lines_of_a_long_file_are_those_of_parsing_all(run):
    text = "Nothing much happened that day, and nobody minded. " * 3000 + TEXT
    Path("long.txt").write_text(text * 2, "utf-8")
    source = "{verb:buy|sell} {JJ}? {NP}"
    matches = mbsp.Pattern(source).search(mbsp.parse(text * 2))
    assert len(matches) >= 4

    def span(found):
        return {key: found and getattr(found, key) for key in ("start", "end", "text")}

    assert records(run("search", source, "long.txt", "-f", "jsonl")) == [
        {
            "file": "long.txt",
            **span(match),
            "groups": [span(match[1]) | {"name": "verb"}, span(match[2]), span(match[3])],
            "sentence": match.sentence.text,
        }
        for match in matches
    ]


def test_ids_and_files_reach_every_format(run):
    Path("in").mkdir()
    posts = [{"id": "a", "text": "No."}, {"id": 7, "text": TEXT}]
    Path("in/posts.jsonl").write_text("".join(json.dumps(post) + "\n" for post in posts))
    Path("in/z.txt").write_text("We buy.")
    sources = [
        (r["file"], r.get("id"), r["text"]) for r in records(run("search", "buy", "in", "-f", "jsonl"))
    ]
    assert sources == [
        ("in/posts.jsonl", 7, "bought"),
        ("in/posts.jsonl", 7, "buy"),
        ("in/z.txt", None, "buy"),
    ]
    rows = list(csv.DictReader(io.StringIO(run("search", "{verb:buy}", "in", "-f", "csv").stdout)))
    assert [(row["id"], row["start"], row["verb"]) for row in rows] == (
        [("7", "16", "bought"), ("7", str(TEXT.index("buy")), "buy"), ("", "3", "buy")]
    )
    assert rows[1]["sentence"] == "'=Dogs&#27; buy the Boat."
    assert run("search", "buy", "in", "-o", "out/", "-f", "jsonl").exit_code == 0
    assert sorted(len(path.read_text("utf-8").splitlines()) for path in Path("out").glob("[pz]*")) == [1, 2]


def test_a_concordance_lines_up_the_matches(run):
    first, _, last = run("search", "boat", text=TEXT).stdout.splitlines()
    assert first.split() == ["Mary", "bought", "a", "[boat],", "and", '"Omar"', "sold", "😀", "it.", "-:25"]
    assert first.index("[") == last.index("[")
    assert "\x1b" not in run("search", "buy", text=TEXT).stdout


def test_counting_noun_phrases_gives_key_phrases(run):
    text = "She sold the boat. A boat sank, and we saw her Boat. They like old cars."
    assert run("search", "NP", "--count", text=text).stdout == "3  boat\n1  old cars\n"
    assert len(run("search", "NP/PRP", "--count", text=text).stdout.splitlines()) == 3
    assert records(run("search", "{PRP} {sell|like}", "-c", "-f", "jsonl", text=text))[0] == (
        {"count": 1, "text": "She sold", "groups": ["She", "sold"]}
    )
    run("search", "see {thing:NP}", "-c", "-f", "csv", "-o", "counts.csv.gz", text=text)
    assert gzip.decompress(Path("counts.csv.gz").read_bytes()).split() == [b"count,thing", b"1,Boat"]


def test_a_word_list_is_a_file(run):
    Path("lists").mkdir()
    Path("lists/things.txt").write_bytes(b"\xef\xbb\xbfMouse \r\n\r\ncell phone\r\n")
    found = records(
        run("search", "@lists/things.txt", "-f", "jsonl", text="Mice like cell phones, not cells.")
    )
    assert [record["text"] for record in found] == ["Mice", "cell phones"]
    assert run("search", "@lists/things.txt", "-o", "lists/things.txt", text="A mouse.").exit_code == 1


@pytest.mark.parametrize("options", [(), ("--count",), ("-f", "jsonl")])
@pytest.mark.parametrize("text", ["", "Nothing here."])
def test_no_match_is_no_failure(run, options, text):
    result = run("search", "{NP} buy {ORG}", *options, text=text)
    assert (result.exit_code, result.stdout) == (0, "")


def test_a_bad_pattern_gets_one_message(run):
    result = run("search", "JJ {NN", text="A cat.")
    assert result.exit_code == 1
    assert result.stderr.endswith("\n  JJ {NN\n     ^\n")
