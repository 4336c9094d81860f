import csv
import io
import json
from pathlib import Path

import pytest
from toy_stages import TOY

from mbsp.formats.csv import COLUMNS
from mbsp.io import files
from mbsp.io.escaping import csv_bytes, printable

TEXTS = {"a": "Mary ate the café’s pie. Al gave it to Bo.\n\n" * 9, 'b,"': "Hi", "c": "Bo ate  the pie."}


def rows_of(result):
    assert result.exit_code == 0, result.output
    return list(csv.DictReader(io.StringIO(result.stdout), strict=True))


def as_lines(texts):
    return "".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in texts.items())


@pytest.mark.parametrize("size", [100, 10_000])
@pytest.mark.parametrize("table", ["tokens", "chunks", "entities"])
def test_rows_agree_with_the_doc(parse, table, size, monkeypatch):
    monkeypatch.setattr(files, "READ_SIZE", size)
    Path("a.jsonl").write_text(as_lines(TEXTS))
    rows = rows_of(parse("a.jsonl", "-f", "csv", "--table", table))
    label = "tag" if table == "tokens" else "type"
    sentences = [(id, sentence) for id, text in TEXTS.items() for sentence in TOY(text).sentences]
    assert rows
    assert [tuple(row[key] for key in ("id", "sentence", "text", "start", "end", label)) for row in rows] == [
        (id, str(number), item.text, str(item.start), str(item.end), getattr(item, label))
        for number, (id, sentence) in enumerate(sentences, 1)
        for item in getattr(sentence, table)
    ]


def test_links_are_written_as_words_with_their_offsets(parse):
    (triple,) = rows_of(parse("--table", "triples", input=TEXTS["c"]))
    assert [triple[key] for key in ("subject", "verb", "object", "object_start")] == [
        "Bo",
        "ate",
        "pie",
        "12",
    ]
    relations = rows_of(parse("--table", "relations", input=TEXTS["c"]))
    assert [(row["type"], row["argument"]) for row in relations] == [("SBJ", "Bo"), ("OBJ", "the pie")]


@pytest.mark.parametrize("table", COLUMNS)
def test_a_model_without_stages_or_an_empty_text_still_gives_a_table(parse, table):
    rows = rows_of(parse("--table", table, "--without", "tagger", input="Al"))
    assert all(None not in (*row, *row.values()) for row in rows)
    assert parse("--table", table, input="").stdout.split(",")[:2] == ["id", "sentence"]


def test_no_cell_runs_as_a_formula_or_controls_a_terminal(parse):
    words = ["=1+1", "@SUM(A1)", "-2+3", "+cmd", "-5", "-", "a\x1bb", 'q"q']
    safe = ["'=1+1", "'@SUM(A1)", "'-2+3", "'+cmd", "-5", "-", "a&#27;b", 'q"q']
    Path("a.jsonl").write_text(as_lines({" =A1": " ".join(words[:6] + words[7:]), "a\x1bb": "Al"}))
    rows = rows_of(parse("a.jsonl", "--tokenized", "-f", "csv"))
    assert [row["text"] for row in rows[:-1]] == safe[:6] + safe[7:]
    assert (rows[0]["id"], rows[-1]["id"]) == ("' =A1", safe[6])
    assert next(csv.reader([csv_bytes([[*words, None, -1]]).decode()])) == [*safe, "", "-1"]
    assert printable("a\tb\r\n\x07\rc") == "a\tb\r\n&#7;&#13;c"
