import json
import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest
from click.testing import CliRunner
from starlette.testclient import TestClient

import mbsp
from mbsp.cli import main
from mbsp.cli.serve import _listen
from mbsp.formats import FORMATS
from mbsp.io.lessons import lessons_of
from mbsp.server.app import create_app

TEXT = "😀 The woman will give Mary a book. It costs $5."
NUMBERS = list(map(str, range(999)))
LESSON = {"words": ["We", "sell", "Blorvex", "."], "entity": ["", "", "B-GADGET", ""]}


def post(client, path, **body):
    return client.post(path, content=json.dumps(body), headers={"Content-Type": "application/json"})


def as_json(text, **options):
    return {"sentences": list(map(json.loads, mbsp.parse(text, **options).format("jsonl").splitlines()))}


def test_parse_gives_what_the_library_gives(client):
    texts = [TEXT, "", "a\ud800\0\u2028b"]
    assert [post(client, "/parse", text=text).json() for text in texts] == list(map(as_json, texts))
    assert post(client, "/parse-many", texts=texts).json() == {"documents": list(map(as_json, texts))}
    for name in FORMATS:
        assert post(client, "/parse", text=TEXT, format=name).text == mbsp.parse(TEXT).format(name)


def test_a_long_text_is_answered_in_parts(client):
    text = ("Cats sleep. Dogs bark.\n\n" + " " * 50_000) * 6
    assert post(client, "/parse", text=text).json() == as_json(text)
    assert post(client, "/parse", text=" " * 200_000).json() == {"sentences": []}
    response = post(client, "/parse", text=text, format="xml")
    assert (response.headers["Transfer-Encoding"], response.text) == (
        "chunked",
        mbsp.parse(text).format("xml"),
    )


def test_concurrent_requests_get_their_own_answers(client):
    bodies = [{"text": f"Cats saw {n} dogs. " * (n % 4), "tokenized": n % 5 == 0} for n in range(48)]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda body: post(client, "/parse", **body).json(), bodies))
    assert answers == [as_json(**body) for body in bodies]


def test_a_long_text_gets_what_the_commands_write(client, run):
    gap = "\n\n" + " " * 140_000
    text = f"Mary Quorl founded Zentrax Corp. in Ghent.{gap}Quorl sold Zentrax.{gap}She did not buy Globex."
    Path("a.txt").write_text(text)
    for command, format in [("parse", "conllu"), ("parse", "html"), ("facts", "jsonl"), ("facts", "csv")]:
        written = run(command, "a.txt", "-f", format).stdout_bytes
        assert post(client, f"/{command}", text=text, format=format).content == written


def test_many_texts_long_and_short_stay_apart(client):
    texts = [
        "Mary Quorl left.",
        "Quorl grew.",
        " " * 150_000 + "Cats sleep.",
        "",
        *["A b.\nC" + " " * 999] * 160,
    ]
    for tokenized in (False, True):
        expected = [as_json(text, tokenized=tokenized) for text in texts]
        assert post(client, "/parse-many", texts=texts, tokenized=tokenized).json()["documents"] == expected
    assert post(client, "/parse-many", texts=[]).json() == {"documents": []}


def test_facts(client, run):
    text = "Mary bought a book. She did not read it."
    facts = post(client, "/facts", text=text).json()["facts"]
    assert facts == list(map(json.loads, run("facts", "-f", "jsonl", text=text).stdout.splitlines()))
    assert [(fact["predicate"], fact["status"]) for fact in facts] == [
        ("buy", "asserted"),
        ("read", "negated"),
    ]
    assert post(client, "/facts", text=text, status="negated").json()["facts"] == facts[1:]
    assert post(client, "/facts", text=text, predicate="buy", object="book").json()["facts"] == facts[:1]
    assert post(client, "/facts", text="").json() == {"facts": []}


def test_search(client):
    (match,) = post(client, "/search", text=TEXT, pattern="give {who:NP}").json()["matches"]
    assert (TEXT[match["start"] : match["end"]], match["groups"][0]["text"]) == ("give Mary", "Mary")


def types_in(response):
    return [entity["type"] for sentence in response.json()["sentences"] for entity in sentence["entities"]]


def test_lessons_apply_to_their_request_alone(client):
    text = "We sell Blorvex."
    assert types_in(post(client, "/parse", text=text, lessons=[LESSON])) == ["GADGET"]
    assert post(client, "/facts", text=text, lessons=[LESSON], object="GADGET").json()["facts"]
    assert post(client, "/search", text=text, lessons=[LESSON], pattern="GADGET").json()["matches"]
    assert post(client, "/parse", text=text).json() == as_json(text)


def test_a_request_adds_to_the_lessons_of_the_server():
    other = {"words": ["I", "met", "Zimp", "."], "entity": ["", "", "B-PET", ""]}
    app = create_app(mbsp.load().taught(lessons_of([LESSON])))
    with TestClient(app, "http://localhost") as client:
        response = post(client, "/parse", text="We sell Blorvex. I met Zimp.", lessons=[other])
    assert types_in(response) == ["GADGET", "PET"]


def test_the_tokenizer_is_the_models_own():
    pipeline = mbsp.Pipeline([], profile={})
    with TestClient(create_app(pipeline), "http://localhost") as client:
        for text in ("Dr. Li can't go.", "Dr. Li can't go." + " " * 140_000):
            expected = pipeline(text).format("conll")
            assert expected != mbsp.Pipeline([])(text).format("conll")
            assert post(client, "/parse", text=text, format="conll").text == expected
        assert post(client, "/facts", text="Hi").status_code == 422


def test_explain(client):
    decisions = post(client, "/explain", text=TEXT, at=TEXT.index("Mary")).json()["decisions"]
    assert decisions == [decision.to_dict() for decision in mbsp.explain(TEXT, at=TEXT.index("Mary"))]
    assert ("Mary", "NNP") in [(decision["focus"], decision["label"]) for decision in decisions]
    assert set(decisions[0]) == set(
        client.get("/openapi.json").json()["components"]["schemas"]["Decision"]["properties"]
    )
    assert post(client, "/explain", text="a \ud800").status_code == 200


def test_extract(client):
    (span,) = post(client, "/extract", text="The talk by Ann is in room 4.").json()["spans"]
    assert (span["label"], span["start"], span["end"], span["text"]) == ("who", 12, 15, "Ann")
    assert client.get("/status").json()["extracts"]


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("/parse", "{}", 422, "text: Field required"),
        ("/parse", '{"text": 3}', 422, "text: Input should be a valid string"),
        ("/parse", '{"text": "a", "model": "my.mbsp"}', 422, "model: Extra inputs"),
        ("/parse", '{"text": "a", "format": "pdf"}', 422, "'slash'"),
        ("/parse", '{"text": "a', 422, "not valid JSON"),
        ("/parse", b'{"text": "\xff"}', 400, "parsing the body"),
        ("/parse-many", json.dumps({"texts": [""] * 10_001}), 422, "at most 10000"),
        ("/explain", json.dumps({"text": "a " * 2000}), 422, 'needs "at"'),
        ("/parse", json.dumps({"text": "a" * 500_000}), 413, "500,000 bytes"),
        ("/parse", (b" " * 50_000 for _ in range(20)), 413, "500,000 bytes"),
        ("/parse", json.dumps(dict.fromkeys(NUMBERS)), 422, "too many fields"),
        ("/parse", '{"text": "a", "lessons": "my.jsonl"}', 422, "lessons: Input should be a valid list"),
        ("/parse", '{"text": "a", "lessons": [{"words": []}]}', 422, "lesson 1"),
        ("/parse", json.dumps({"text": "a" * 99_000, "lessons": [{}]}), 422, "lesson 1"),
        ("/parse", json.dumps({"text": "a", "lessons": [LESSON] * 201}), 422, "at most 200"),
        ("/parse", json.dumps({"text": "a", "lessons": [{"words": ["a"] * 999}] * 11}), 422, "10,000 words"),
        ("/parse", json.dumps({"text": "a", "lessons": [{"words": NUMBERS, "tag": NUMBERS}]}), 422, "labels"),
        ("/facts", '{"text": "a", "status": "true"}', 422, "there is no status"),
        ("/search", '{"text": "a", "pattern": "{NP"}', 422, "in the pattern"),
        ("/search", '{"text": "a", "pattern": "@README.md"}', 422, "README.md"),
    ],
    ids=range(20),
)
def test_a_bad_request_gets_one_message(client, path, body, status, message):
    response = client.post(path, content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == status
    assert message in response.json()["detail"]


def test_deeply_nested_json_is_refused(client):
    response = client.post("/parse", content="[" * 50_000, headers={"Content-Type": "application/json"})
    assert response.status_code in (400, 422)  # Newer Pythons can follow it to its end.
    assert response.json()["detail"]


def test_a_large_body_is_refused_before_it_is_sent(client):
    with socket.create_connection((client.base_url.host, client.base_url.port), 30) as connection:
        connection.sendall(b"POST /parse HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999999\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_client_that_sends_a_large_body_anyway_still_hears_why(client):
    headers = {"Content-Type": "application/json", "Connection": "close"}
    with closing(HTTPConnection(client.base_url.host, client.base_url.port)) as connection:
        connection.request("POST", "/parse", b" " * 20_000_000, headers)
        assert connection.getresponse().status == 413


def test_only_json_for_a_known_host_is_accepted(client):
    hosts = {"localhost:1": 200, "[::1]:80": 200, "proxy.test": 200, "other.test": 403, "localhost.test": 403}
    assert {host: client.get("/", headers={"Host": host}).status_code for host in hosts} == hosts
    assert client.post("/parse", content='{"text": "a"}').status_code == 415


def test_what_cannot_be_served_gives_one_message(client, monkeypatch):
    def message(*options):
        result = CliRunner().invoke(main, ["serve", *options])
        assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
        return result.stderr

    assert "already in use" in message("--port", str(client.base_url.port))
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert 'pip install ".[server]"' in message()


def test_on_windows_two_servers_cannot_share_a_port(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "name", "nt")
        listener = _listen("127.0.0.1", 0)
    with listener:
        assert not listener.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR)
