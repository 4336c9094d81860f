"""`mbsp classify` on tables as spreadsheets save them."""

import csv
import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from mbsp.classify.tabular.numbers import read_number
from mbsp.cli import main

HEADER = ["town", "price", "colour", "kind"]
ROWS = [
    [
        ["Leeds, UK", 'Paris "XI"', "Gent; BE"][n % 3],
        "" if n == 7 else f"{(1500 if n % 2 else 400) + 7.25 * n:.2f}",
        ["red", "", "blue", "red", "green"][n % 5],
        "dear" if n % 2 else "cheap",
    ]
    for n in range(40)
]


@pytest.fixture(autouse=True)
def in_folder_with_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("clean.csv").write_text(table())


def table(rows=ROWS, header=HEADER, price=str, **dialect):
    buffer = io.StringIO()
    writer = csv.writer(buffer, **{"lineterminator": "\n", **dialect})
    writer.writerows([header, *([row[0], row[1] and price(row[1]), *row[2:]] for row in rows)])
    return buffer.getvalue()


def classify(*arguments):
    return CliRunner().invoke(main, ["classify", *arguments], catch_exceptions=False)


def report(*arguments):
    result = classify(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_a_table_alone_is_cross_validated_with_its_numbers_recognised():
    results = report("clean.csv")
    assert {f["name"]: f["metric"] for f in results["features"]} == {
        "town": "overlap",
        "price": "numeric",
        "colour": "overlap",
    }
    assert (results["folds"], results["baseline"]) == (10, 50)
    assert results["accuracy"] >= 95
    assert "in 10-fold cross-validation" in classify("clean.csv").stdout


SAVED = {
    "tabs": table(delimiter="\t"),
    "semicolons and decimal commas": table(delimiter=";", price=lambda text: text.replace(".", ",")),
    "grouped digits and currency": table(price=lambda text: f"${float(text):,.2f}"),
    "byte-order mark and CRLF": "\ufeff" + table(lineterminator="\r\n"),
    "CR": table(lineterminator="\r"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "title and empty rows": "Prices,,,\n\n,,,\n" + table() + ",,,\n\n",
    "declared separator": "sep=|\n" + table(delimiter="|"),
    "empty columns": table().replace("\n", ",,\n"),
    "row numbers": "".join(f"{n - 1 if n else ''},{line}\n" for n, line in enumerate(table().splitlines())),
}


@pytest.mark.parametrize("name", SAVED)
def test_another_way_of_saving_gives_the_same_result(name):
    Path("saved.csv").write_bytes(SAVED[name].encode())
    assert report("saved.csv") == report("clean.csv")


def test_a_value_typed_in_two_ways_is_pointed_out():
    Path("typed.csv").write_text(table() + "Oslo,1,Red,cheap\n")
    assert "'colour' has both 'Red' and 'red'" in classify("typed.csv").stderr


def test_a_saved_model_labels_rows_whose_columns_are_in_another_order():
    Path("new.csv").write_text('note,Colour,PRICE,town\n=1+1,red,1600,"Leeds, UK"\n-3,,390,Oslo\n')
    assert classify("clean.csv", "--save", "model").exit_code == 0
    assert classify("new.csv", "--model", "model").stdout.splitlines() == [
        "note,Colour,PRICE,town,prediction,confidence",
        '\'=1+1,red,1600,"Leeds, UK",dear,1.0000',
        "-3,,390,Oslo,cheap,1.0000",
    ]


def test_the_class_is_the_last_column_that_is_not_ignored():
    Path("noted.csv").write_text(table().replace("\n", ",note\n"))
    assert report("noted.csv", "--ignore", "note") == report("clean.csv")


def test_a_test_file_is_scored_and_columns_can_be_chosen():
    results = report(
        "clean.csv", "--test", "clean.csv", "--target", "Town", "--ignore", "3", "--symbolic", "price"
    )
    assert {f["name"]: f["metric"] for f in results["features"]} == {"price": "overlap", "kind": "overlap"}
    assert (results["target"], results["accuracy"]) == ("town", 100)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table() + "Oslo,1,red,dear,extra\n", "bad.csv:42: expected 4 cells but found 5"),
        (table() + "Oslo,1,red,\n", "bad.csv:42: this row has no 'kind'"),
        (table() + "Oslo,about 5,red,dear\n", "bad.csv:42: 'about 5' is no number"),
        (table() + '"Oslo,1,red,dear\n', "bad.csv:42: cannot read this row"),
        (table(ROWS[1:], ROWS[0]), "--no-header"),
        ('size,kind\n"1,234",a\n999,b\n', "bad.csv:2: '1,234' may be a decimal or a grouped number"),
        ("a b c\nd e f\n", "--separator"),
        ("a,b\n", "no rows"),
        ("", "empty"),
    ],
)
def test_a_bad_table_gives_one_message_with_the_cause(text, message):
    Path("bad.csv").write_text(text)
    result = classify("bad.csv")
    assert result.exit_code == 1
    assert message in result.stderr


@pytest.mark.parametrize(
    ("text", "mark", "number"),
    [
        ("1,234.5", ".", 1234.5),
        ("1.234,5 €", ",", 1234.5),
        ("1\u00a0234", ".", 1234),
        ("(12)", ".", -12),
        ("\u22121.5E-2", ".", -0.015),
        ("50%", ".", 0.5),
        ("1,5", ".", None),
        ("1.2.3", ".", None),
        ("inf", ".", None),
    ],
)
def test_numbers(text, mark, number):
    assert read_number(text, mark) == number


@pytest.mark.parametrize("step", [1, 0.37])
def test_a_quantity_is_refused_as_the_class_unless_it_is_called_symbolic(step):
    Path("prices.csv").write_text("town,price\n" + "".join(f"t{n % 7},{n * step:.2f}\n" for n in range(300)))
    refused = classify("prices.csv")
    assert refused.exit_code and "a quantity and not a class" in refused.stderr
    assert classify("prices.csv", "--symbolic", "price").exit_code == 0
