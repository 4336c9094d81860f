"""Training and running extractors on generated announcements."""

import csv
import io
import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import saved_documents

import mbsp
from mbsp import extract
from mbsp.extract import Labelled, running, sections
from mbsp.extract.scoring import span_scores

METHODS = ("mbl", "u-mlp", "u-hmm", "w-hmm")
FIRST, LAST = "Ada Omar Lena Yusuf Ines Karl".split(), "Visser Okafor Lind Moreau Tanaka Silva".split()
TOPICS = {
    "space": "orbit rocket planet comet launch".split(),
    "food": "bread cheese oven recipe soup".split(),
}


def announcements(count, seed):
    chance = random.Random(seed)
    for number in range(count):
        values = {
            "speaker": f"{chance.choice(FIRST)} {chance.choice(LAST)}",
            "room": f"{chance.choice(['Hall', 'Room'])} {chance.randrange(10, 14)}",
        }
        opening = chance.choice(["We are glad that", "On Monday,", "This week"])
        text = f"{opening} {values['speaker']} will speak about trees in {values['room']}. All are welcome."
        spans = [
            {"label": k, "start": text.index(v), "end": text.index(v) + len(v)} for k, v in values.items()
        ]
        yield {"id": f"d{number}", "text": text, "spans": spans}


def posts(count, seed):
    chance = random.Random(seed)
    for number, label in enumerate(chance.choices(list(TOPICS), k=count)):
        middle = " ".join(chance.choices(TOPICS[label], k=4))
        yield {"id": number, "label": label, "text": f"Hello friends, today {middle}, kind regards friends"}


def write(name, records):
    Path(name).write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")


def lines(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extractors")
    for method in METHODS:
        extract.train(announcements(120, 0), method=method).save(folder / method)
    return folder


@pytest.mark.parametrize("method", METHODS)
def test_each_method_finds_the_fields_in_new_documents(models, method):
    test = [Labelled.of(record, record["id"]) for record in announcements(30, 1)]
    found = list(extract.extract_many(mbsp.load(models / method), test))
    assert span_scores(test, found)["f1"] > 90
    assert all(0 < span.confidence <= 1 for document in found for span in document.spans)
    assert found[3].spans == extract.find_spans(mbsp.load(models / method), test[3].text)


@pytest.mark.parametrize("method", METHODS)
def test_parse_runs_an_extractor_without_scikit_learn(models, method):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "mbsp",
        "parse",
        "-f",
        "conll",
        "--model",
        models / method,
    ]
    text = "This week Ada Lind will speak about trees in Hall 12."
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    assert "B-speaker" in done.stdout and "I-room" in done.stdout
    assert "sklearn" not in done.stderr


def test_any_text_can_be_searched(models):
    texts = ["", " \n", "\ud800 \0", "x" * 5000, "Ada\r\n\r\nLind"]
    for method in METHODS:
        for document in extract.extract_many(mbsp.load(models / method), texts):
            assert all(document.text[span.start : span.end] == span.text for span in document.spans)


def test_users_text_stays_text_in_a_table_and_a_page(models, run):
    write("new.jsonl", [{"id": "=1+1", "text": "<b>Ada Lind will speak about trees in Hall 12."}])
    table, page = (
        run("extract", "run", "new.jsonl", "--model", models / "w-hmm", "-f", f) for f in ("csv", "html")
    )
    (row,) = csv.DictReader(io.StringIO(table.stdout))
    assert (row["id"], row["room"]) == ("'=1+1", "Hall 12")
    assert "<b>" not in page.stdout and ">Hall 12</mark>" in page.stdout


def test_a_grammar_is_obeyed_and_a_text_too_short_for_it_has_no_spans():
    model = extract.train(announcements(60, 0), grammar="I-speaker(2)-I-room-I")
    texts = ["Room 12 is where nothing at all will happen.", "Ada Lind, Karl Silva and Omar Visser met."]
    for text in texts:
        assert [span.label for span in extract.find_spans(model, text)] == ["speaker", "room"]
    assert extract.find_spans(model, "Ada Lind") == []


@pytest.mark.parametrize(
    "table", ["id,speaker,room\nd0,{0},{1}\n", "Talks\r\n\r\nID;speaker;room\r\nd0;{0};{1}\r\n"]
)
def test_records_give_the_labels(run, table):
    documents = list(announcements(2, 0))
    text, spans = documents[0]["text"], documents[0]["spans"]
    write("documents.jsonl", ({"id": d["id"], "text": d["text"]} for d in documents))
    Path("records.csv").write_text(
        table.format(*(text[s["start"] : s["end"]].upper() for s in spans)), newline=""
    )
    result = run("extract", "label", "documents.jsonl", "--records", "records.csv")
    (labelled,) = lines(result)
    assert [{key: span[key] for key in spans[0]} for span in labelled["spans"]] == spans
    assert "left out 1 of 2" in result.stderr


@pytest.mark.parametrize(
    ("spans", "message"),
    [([(0, 4), (2, 6)], "overlap"), ([(5, 99)], "falls outside the text"), ([(3, 3)], "is empty")],
)
def test_a_bad_span_names_its_document(run, spans, message):
    spans = [{"label": "x", "start": start, "end": end} for start, end in spans]
    write("bad.jsonl", [*announcements(1, 0), {"id": "memo", "text": "Some words.", "spans": spans}])
    result = run("extract", "train", "bad.jsonl", "-o", "model")
    assert result.exit_code == 1 and not Path("model").exists()
    assert "bad.jsonl:2: document 'memo'" in result.stderr and message in result.stderr


@pytest.mark.parametrize("method", ["svm", *METHODS[1:]])
def test_classes_alone_give_ranks_and_highlights(run, method):
    write("train.jsonl", posts(80, 0))
    write("test.jsonl", test := list(posts(12, 1)))
    assert run("extract", "train", "train.jsonl", "-o", "model", "--method", method).exit_code == 0
    ranked = lines(run("rank", "test.jsonl", "--model", "model", "--class", "space", "--highlight"))
    labels = [test[row["id"]]["label"] for row in ranked]
    assert labels == sorted(labels, reverse=True)
    assert all(sum(row["scores"].values()) == pytest.approx(1) for row in ranked)
    assert set(TOPICS["space"]) & {word for span in ranked[0]["spans"] for word in span["text"].split()}


def test_fuzzed_documents_and_records_are_read_or_refused(run, effort):
    chance, record = random.Random(0), next(announcements(1, 0))
    files = {
        "a.jsonl": json.dumps(record),
        "b.csv": "id,room\nd0,trees\n",
        "b.json": '[{"id": "d0", "room": ["trees"]}]',
    }
    parts = [*'{}[]",:;\n\\-0\0', "null", "1e999", "true", "\\ud800", ""]
    for _ in range(100 * effort):
        chosen = chance.choice(list(files))
        place = chance.randrange(len(text := files[chosen]))
        damaged = text[:place] + chance.choice(parts) + text[place + chance.randrange(4) :]
        for name, content in (files | {chosen: damaged}).items():
            Path(name).write_text(content, encoding="utf-8")
        result = run("extract", "label", "a.jsonl", "--records", chosen.replace("a.jsonl", "b.csv"))
        assert result.exit_code == 0 or result.stderr.startswith("mbsp: ")
        try:
            assert all(span.text for d in extract.read_labelled("a.jsonl") for span in d.spans or ())
        except mbsp.InputError as error:
            assert str(error).startswith("a.jsonl")


def test_a_number_is_the_same_id_with_a_point(run):
    write("documents.jsonl", [{"id": 12, "text": "Meet in Hall 3."}])
    Path("records.csv").write_text("id,room\n12.0,Hall 3\n")
    (labelled,) = lines(run("extract", "label", "documents.jsonl", "--records", "records.csv"))
    assert [span["text"] for span in labelled["spans"]] == ["Hall 3"]


@pytest.fixture
def short_sections(monkeypatch):
    """Texts of over 1,000 characters count as long."""
    for module, name, value in [
        (sections, "SECTION_CHARACTERS", 500),
        (sections, "REACH", 200),
        (sections, "LONG_TEXT", 1000),
        (running, "LONG_TEXT", 1000),
    ]:
        monkeypatch.setattr(module, name, value)


@pytest.mark.parametrize("text", ["Some words here. " * 300, "a\r\n\r\n" * 900, "x" * 5000, ""])
def test_sections_cover_a_text_and_cut_no_word_that_they_need_not(short_sections, text):
    parts = [text[section] for section in sections.sections_of(text)]
    assert "".join(parts) == text and max(map(len, parts)) <= 1000
    assert all(part.endswith((". ", "\n", "x")) for part in parts[:-1])


@pytest.mark.parametrize("method", METHODS)
def test_a_long_document_has_the_same_spans_on_any_number_of_threads(models, short_sections, method):
    model, parts = mbsp.load(models / method), [record["text"] for record in announcements(60, 1)]
    texts = [parts[0], "\n\n".join(parts), " " * 3000, parts[1]]
    one, three = (list(extract.extract_many(model, texts, threads=threads)) for threads in (1, 3))
    assert one == three and [document.text for document in one] == texts
    assert np.array_equal(*(extract.class_scores(model, texts, threads=threads) for threads in (1, 3)))
    whole = [(entity.start, entity.end) for entity in model.parse(texts[1]).entities]
    assert len({(span.start, span.end) for span in one[1].spans} & set(whole)) > 0.95 * len(whole) > 0


def test_a_long_document_obeys_a_grammar_as_a_whole(short_sections):
    model = extract.train(announcements(60, 0), method="w-hmm", grammar="I-speaker-I-room-I")
    text = " ".join(record["text"] for record in announcements(60, 1))
    assert [span.label for span in extract.find_spans(model, text, threads=3)] == ["speaker", "room"]


@pytest.mark.parametrize("method", ["svm", "w-hmm"])
def test_a_long_document_is_ranked_as_a_whole(request, method):
    model = extract.train(posts(80, 0), method=method)
    texts = [
        "\n\n".join(post["text"] for post in sorted(posts(61, 1), key=lambda post: post["label"])),
        " " * 3000,
    ]
    scores, found = extract.class_scores(model, texts), list(extract.extract_many(model, texts))
    request.getfixturevalue("short_sections")
    for threads in (1, 3):
        assert extract.class_scores(model, texts, threads=threads) == pytest.approx(scores)
        again = list(extract.extract_many(model, texts, threads=threads))
        assert [document.label for document in again] == [found[0].label, None]
        assert {span.label for span in again[0].spans} == {found[0].label}


@pytest.mark.parametrize("format", ["csv", "html", "jsonl"])
def test_control_characters_do_not_reach_the_terminal(models, run, format):
    write("new.jsonl", [{"id": "\x1b[2J\a\x9b", "text": "Ada Lind will speak\x1b\a in Hall 12."}])
    result = run("extract", "run", "new.jsonl", "--model", models / "w-hmm", "-f", format)
    assert "Hall 12" in result.stdout and not set("\x1b\a\x9b") & set(result.stdout)


@pytest.mark.parametrize(
    "command", [("rank",), *(("extract", "run", "-f", format) for format in ("csv", "html", "jsonl"))]
)
def test_an_output_replaces_only_a_file_of_its_kind(models, run, command):
    write("new.jsonl", announcements(2, 1))
    arguments = (*command, "new.jsonl", "--model", models / "w-hmm", "-o")
    assert [run(*arguments, "out").exit_code for _ in range(2)] == [0, 0]
    Path("notes").write_text("Mine.")
    assert "will not replace" in run(*arguments, "notes").stderr
    assert "will not replace" in run("extract", "train", "new.jsonl", "-o", "notes").stderr
    assert Path("notes").read_text() == "Mine."


def test_documents_come_from_folders_pipes_and_other_keys(models, run):
    text, command = (
        "This week Ada Lind will speak in Hall 12 .",
        ("extract", "run", "--model", models / "w-hmm"),
    )
    Path("folder").mkdir()
    Path("folder/a.txt").write_text(text)
    write("b.jsonl", [{"key": "b", "body": text}])
    found = [
        *lines(run(*command, "folder")),
        *lines(run(*command, "b.jsonl", "--text-key", "body", "--id-key", "key")),
        *lines(run(*command, text=json.dumps({"id": "c", "text": text}))),
        *lines(run(*command, "--tokenized", text=text)),
    ]
    assert [document["id"] for document in found] == [str(Path("folder/a.txt")), "b", "c", "-"]
    assert all(document["spans"][-1]["text"] == "Hall 12" for document in found)


@pytest.mark.parametrize("method", ["mbl", "w-hmm"])
def test_a_cascade_can_be_trained_on_top_of_an_extractor(models, run, method):
    Path("farm.conll").write_text("Ada NNP B-NP\nwill MD B-VP\nspeak VB I-VP\n. . O\n\n" * 5)
    result = run("train", "farm.conll", "--base", models / method, "-o", "both")
    assert result.exit_code == 0, result.stderr
    model, text = mbsp.load("both"), "This week Ada Lind will speak about trees in Hall 12."
    assert model.card["trained"] == ["tagger", "chunker"] and model.parse(text).chunks
    assert {span.label for span in extract.find_spans(model, text)} == {"speaker", "room"}


def test_every_kind_of_document_is_read(models, run):
    for name, content in saved_documents.every_kind().items():
        Path(name).write_bytes(content)
        for command in (("extract", "run"), ("rank", "--highlight")):
            rows = lines(run(*command, name, "--model", models / "w-hmm"))
            assert rows and all(row["text"].strip() for row in rows)


def test_classes_are_learned_from_a_table(run):
    Path("posts.csv").write_text("Label;Text\ncat;They purr.\ndog;They bark.\n\n")
    assert run("extract", "train", "posts.csv", "-o", "model").exit_code == 0
    assert [row["label"] for row in lines(run("rank", "--model", "model", text="Some bark."))] == ["dog"]
