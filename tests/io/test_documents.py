import csv
import io
import json
import random
import sys
from functools import cache
from pathlib import Path

import pytest
from saved_documents import PARTS, every_kind, mail, parquet, pdf, table, workbook

from mbsp import InputError
from mbsp.io import files, readers
from mbsp.io.documents import Reading, read_documents
from mbsp.io.readers.markup import text_of_html
from mbsp.tokenizer import tokenize

SAVED = cache(every_kind)
ONE, TWO = "Mary ate the pie, and left.", 'Al said "no"; Bo said yes.'


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def ids_and_texts(name, data, **options):
        Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
        return [(document.id, document.text) for document in read_documents(name, Reading(**options))]

    return ids_and_texts


def sentences(texts):
    for batch in map(tokenize, texts):
        words, bounds = batch.tokens.labels["word"].tolist(), batch.sentence_bounds.tolist()
        yield from (words[first:last] for first, last in zip(bounds, bounds[1:], strict=False))


def test_one_text_saved_in_every_format_gives_the_same_sentences(read):
    for name, data in SAVED().items():
        assert list(sentences(text for _, text in read(name, data))) == list(sentences(PARTS)), name


def test_the_command_gives_the_same_parse_for_every_format_and_on_standard_input(parse):
    expected = parse(input="\n\n".join(PARTS)).stdout
    for name, data in SAVED().items():
        Path(name).write_bytes(data)
        assert parse(name).stdout == expected, name
        if not name.endswith(".gz"):
            options = ["--input-format", "markdown"] if name == "a.md" else []
            assert parse(*options, input=data).stdout == expected, name


@pytest.mark.parametrize(
    ("data", "ids"),
    [
        (table([["ID", " TEXT "], ["a", ONE], ["b", ""], ["c", TWO]]), ["a", "c"]),
        (table([["doc_id", "user id", "Review"], ["a", "u", ONE], ["b", "u", TWO]]), ["a", "b"]),
        (table([["who", "What did you think of it?"], ["Al Gore", ONE], ["Bo Li", TWO]], ";"), [1, 2]),
        (table([["Export", "2024"], [], ["id", "text"], [7, ONE], ["id", "text"], [8, TWO]]), ["7", "8"]),
        (table([["kind", "body"], ["text", ONE], ["text", TWO]], "|"), [1, 2]),
        (table([["text"], [ONE], [TWO]]), [1, 2]),
        (table([["text"], [ONE], [TWO]], ";"), [1, 2]),
        (table([["Comment"], [ONE], [TWO]]), [1, 2]),
        (table([["My export"], [], ["Comment"], [ONE], [TWO]]), [1, 2]),
        (table([[5, ONE], [6, TWO]]), [1, 2]),
        (table([[ONE], [TWO]]), [1, 2]),
        (f"text\n{ONE}\n{TWO}\n", [1, 2]),
        (f"id\ttext\r1\t{ONE}\r2\t{TWO}", ["1", "2"]),
        (b"sep=;\r\n" + table([["text", "", ""], [ONE, "", ""], [TWO, "", ""]], ";"), [1, 2]),
        (f'id, text\n1, "{ONE}"\n2, "{TWO.replace(chr(34), 2 * chr(34))}"\n', ["1", "2"]),
    ],
    ids=range(15),
)
def test_tables_as_people_save_them(read, data, ids):
    assert read("a.csv", data) == list(zip(ids, [ONE, TWO], strict=True))


@pytest.mark.parametrize("seed", range(30))
def test_cells_come_back_as_they_were_written(read, seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(files, "READ_SIZE", rng.randint(20, 90))
    pieces = [*",;\t|\"'", "\n", "\r\n", " ", " word", "é", "\u2028"]
    texts = ["".join(rng.choices(pieces, k=rng.randint(0, 9))) + "x" for _ in range(rng.randint(1, 12))]
    data = table([["id", "text"], *enumerate(texts)], rng.choice(",;\t"))
    assert read("a.csv", data) == [(str(id), text) for id, text in enumerate(texts)]
    assert read("a.csv", table([["text"], *zip(texts)], rng.choice(",;"))) == list(enumerate(texts, 1))


@pytest.mark.parametrize("size", range(40, 70, 3))
def test_quotes_are_recognised_wherever_the_sample_ends(read, size, monkeypatch):
    monkeypatch.setattr("mbsp.io.tables.SAMPLE_CHARACTERS", size)
    assert read("a.tsv", table([["n", "text"], *[[1, TWO]] * 3], "\t")) == [(n, TWO) for n in (1, 2, 3)]


def test_a_long_cell_is_read(read):
    text = 'She said "go", and went.\n' * 60_000
    csv.field_size_limit(1000)
    assert read("a.csv", table([["id", "text"], [1, text], [2, ONE]])) == [("1", text), ("2", ONE)]


def test_columns_can_be_named(read):
    rows = [["url", "title", "body"], ["u", ONE, TWO]]
    for name, data in [("a.csv", table(rows)), ("a.xlsx", workbook(a=rows)), ("unnamed", table(rows))]:
        assert read(name, data, text_key="Body", id_key="URL") == [("u", TWO)]
    assert read("a.eml", mail(ONE), text_key="subject", id_key="from") == [("al@example.org", "The latest")]


@pytest.mark.parametrize(
    "value",
    [
        [ONE, TWO],
        [{"n": 3, "body": ONE}, {"n": 4, "body": TWO}],
        {"status": "ok", "articles": [{"text": ONE}, {"text": TWO}]},
        {"text": {"0": ONE, "1": TWO}, "n": {"0": 3, "1": 4}},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_the_shapes_of_json(read, value, indent):
    assert read("a.json", json.dumps(value, indent=indent)) == [(1, ONE), (2, TWO)]


def test_a_mailbox_has_a_document_for_each_message(read):
    box = f"From al Mon\nMessage-ID: <1@a>\n\n{ONE}\n\nFrom bo Tue\nSubject: Re\n\n> {TWO}\n"
    assert read("a.mbox", box) == [("<1@a>", f"{ONE}\n\n"), (2, f"{TWO}\n")]


def test_headings_items_and_cells_end_sentences(read):
    ((_, text),) = read("a.md", "Head\n===\nso it\ngoes\n\n1. one\n2. `two`\n\n| a | b |\n|-|-|\n| c | d |\n")
    assert text.split("\n\n") == ["Head", "so it goes", "one", "two", *"abcd"]
    assert text_of_html("a<br>b<br><br>c<sup class=reference>[1]</sup> &lt; d<![if x]>") == "a\nb\n\nc < d"


def test_a_pdf_loses_its_running_heads_and_broken_words(read):
    lines = [
        [
            "The well-known doctor gave the patient a treat-",
            "ment that was, as they all said, the most well-",
        ],
        ["known of all the cures that were ever given to", "anyone who had come to see him at his home in"],
        [
            "Paris, which is where he had lived for many years",
            "and where he was to stay for many more of them.",
        ],
    ]
    pages = [[(11, 14, line) for line in (f"Cures, page {n}", *page, str(n))] for n, page in enumerate(lines)]
    ((_, text),) = read("a.pdf", pdf(*pages))
    expected = " ".join(sum(lines, [])).replace("treat- ", "treat").replace("well- ", "well-")
    assert (text.split(), "\n\n" in text) == (expected.split(), False)


def test_conllu_gives_its_own_words_and_documents(parse):
    rows = [
        "# newdoc id = d1",
        "1-2\tdu",
        "1\tde",
        "2\tle",
        "2.1\tx",
        "3\t10 000.",
        "",
        "1-2\tAl's",
        "1\tAl",
        "2\t's",
    ]
    Path("a.conllu").write_text("".join(row + "\t_" * 8 * ("\t" in row) + "\n" for row in rows))
    lines = list(map(json.loads, parse("a.conllu", "-f", "jsonl").stdout.splitlines()))
    assert [
        (line["id"], [(token.get("word", token["text"]), token["start"]) for token in line["tokens"]])
        for line in lines
    ] == [
        ("d1", [("de", 0), ("le", 0), ("10 000.", 3)]),
        ("d1", [("Al", 12), ("'s", 14)]),
    ]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", table([["title", "body"], [ONE, TWO]]), "Name one with --text-key: title, body"),
        ("a.csv", table([["who", "age"], ["Al Gore", 3]]), "Name one with --text-key: who, age"),
        ("a.jsonl", json.dumps({"title": ONE, "body": TWO}), "Name one with --text-key: title, body"),
        ("a.csv", f"id,text\n1,{ONE}\n", "a.csv:2: expected 2 cells but found 3"),
        ("a.csv", 'id,text\n1,a\n2,"never closed\n', "a.csv:3: cannot read this row"),
        ("a.json", '[{"text": "a"},\n oops]', "a.json:2: this is not valid JSON"),
        ("a.txt", ONE.encode("utf-16-le"), "UTF-16 text without a byte-order mark.*utf-16-le"),
        ("a.csv", ONE.encode("utf-16-be"), "UTF-16 text without a byte-order mark.*utf-16-be"),
        ("a.txt", b"\x89PNG\r\n", "a PNG image"),
        ("a.txt", b"{\\rtf1 Hi}", "an RTF file"),
        ("a.txt", b"PK\x03\x04 and so on", "a ZIP archive"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "an old or password-protected Office file"),
        ("a", bytes(range(256)), "a binary file"),
        ("a.xml", "<a>Hi</a>", "an XML file"),
        ("a.pdf", pdf([]), "has no text"),
        ("a.pdf", b"%PDF-1.4 cut", "cannot read this as a PDF"),
        ("a.docx", "Hi", "cannot read this as a Word document"),
        ("a.xlsx", b"PK\x03\x04 cut", "cannot read this as an Excel workbook"),
        ("a.parquet", b"PAR1\x15 cut", "cannot read this as a Parquet file"),
        ("a.conllu", "Just some prose.", "a.conllu:1: a line of CoNLL-U"),
    ],
    ids=range(20),
)
def test_what_cannot_be_read_is_named(read, name, data, message):
    with pytest.raises(InputError, match=message):
        read(name, data)


@pytest.mark.parametrize(
    "text",
    [
        "Plain words, text, and more\nof them.",
        "[1] A note.",
        "{Braces} too.",
        "From: me\nTo: you\n\nHi",
        "a\0b c",
    ],
)
def test_prose_is_not_taken_for_another_kind(read, text):
    assert read("notes", text) == [(None, text)]


def test_a_missing_extra_gives_its_install_command(read, monkeypatch):
    data = parquet(text=[ONE])
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match=r'a.parquet: .*pip install ".\[documents\]"'):
        read("a.parquet", data)


@pytest.mark.parametrize("name", ["a.json", "a.html", "a.docx", "a.xlsx", "a.pdf"])
def test_a_file_that_is_held_whole_has_a_limit(read, name, monkeypatch):
    monkeypatch.setattr(readers, "LARGEST_WHOLE_FILE", 200)
    with pytest.raises(InputError, match="MB at most"):
        read(name, SAVED()[name])


def test_a_folder_skips_what_is_no_document_and_says_so(parse):
    Path("in").mkdir()
    for name, data in {"a.txt": b"Al ate.", "logo.png": b"\x89PNG", "~$a.docx": b"\0"}.items():
        Path("in", name).write_bytes(data)
    result = parse("in", "-f", "csv")
    assert {row["file"] for row in csv.DictReader(io.StringIO(result.stdout))} == {"in/a.txt"}
    assert (result.exit_code, result.stderr) == (
        0,
        "mbsp: skipped what is no document: in/logo.png (an image).\n",
    )
