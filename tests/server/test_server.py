import json
import re
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from types import SimpleNamespace

import httpx
import pytest
from click.testing import CliRunner
from toy_stages import TOY

import mbsp
from mbsp.cli import main
from mbsp.formats import FORMATS
from mbsp.server.parsing import SharedParser

TEXT = "😀 The woman will give Mary a book. It costs $5."
TALKS = [
    (f"The talk by {name} is in room {n}.", name) for n, name in enumerate("Ann Bob Cy Di Ed Flo".split() * 3)
]


@pytest.fixture(scope="module")
def extractor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extractor")
    spans = (
        {"text": text, "spans": [{"label": "who", "start": 12, "end": 12 + len(name)}]}
        for text, name in TALKS
    )
    (folder / "talks.jsonl").write_text("\n".join(json.dumps({"id": n} | doc) for n, doc in enumerate(spans)))
    result = CliRunner().invoke(
        main, ["extract", "train", f"{folder}/talks.jsonl", "-o", f"{folder}/who.mbsp"]
    )
    assert result.exit_code == 0, result.output
    return folder / "who.mbsp"


@pytest.fixture(scope="module")
def client(extractor):
    options = ["--port", "0", "--max-body", "0.5", "--allow-host", "Proxy.test", "--extractor", extractor]
    with subprocess.Popen(
        [sys.executable, "-m", "mbsp", "serve", *options], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            address = re.fullmatch(r"Serving on (http://127\.0\.0\.1:\d+/)\n", server.stderr.readline())[1]
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                yield client
            server.send_signal(signal.SIGINT)
            assert (server.wait(30), server.stderr.read()) == (130, "mbsp: interrupted.\n")
        finally:
            server.kill()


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


def test_waiting_texts_are_parsed_together_unless_their_request_is_gone():
    calls = []
    parser = SharedParser(TOY, SimpleNamespace(submit=lambda call: calls.append(call) or Future()))
    first, gone, second = (parser.submit([text], False, "conllu") for text in ("Al ate. Bo.", "Di", "Cy"))
    gone.cancel()
    calls[0]()
    assert first.result(0) + second.result(0) == [
        TOY(text).format("conllu") for text in ("Al ate. Bo.", "Cy")
    ]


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
        ("/parse", "[" * 50_000, 400, "parsing the body"),
        ("/parse-many", json.dumps({"texts": [""] * 10_001}), 422, "at most 10000"),
        ("/explain", json.dumps({"text": "a " * 2000}), 422, 'needs "at"'),
        ("/parse", json.dumps({"text": "a" * 500_000}), 413, "500,000 bytes"),
        ("/parse", (b" " * 50_000 for _ in range(20)), 413, "500,000 bytes"),
    ],
    ids=range(11),
)
def test_a_bad_request_gets_one_message(client, path, body, status, message):
    response = client.post(path, content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == status
    assert message in response.json()["detail"]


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


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_the_page(client):
    from playwright.sync_api import expect, sync_playwright

    flags = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update".split()
    problems, requests = [], []
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(str(client.base_url))
        page.get_by_label("Text to parse").fill("😀\n\n<b>bold</b>\n\nThe dog chased Mary.")
        expect(page.locator(".sentence")).to_have_count(3)
        assert not page.locator("#drawing b").count()

        sentence = page.locator(".sentence").last
        expect(sentence.locator(".chunk")).to_have_text(["NP", "VP", "NP"])
        expect(sentence.locator(".entity")).to_have_text(["PERSON"])
        arc, dog, verb = (
            sentence.locator(kind, has_text=text).bounding_box()
            for kind, text in [(".arc", "SBJ"), (".word", "dog"), (".word", "chased")]
        )
        assert arc["x"] == pytest.approx(dog["x"] + dog["width"] / 2, abs=5)
        assert arc["x"] + arc["width"] == pytest.approx(verb["x"] + verb["width"] / 2, abs=5)

        sentence.locator(".word", has_text="dog").click()
        expect(page.locator("#why summary", has_text="tagger")).to_contain_text("dog NN")
        expect(page.locator("#why .neighbor").first).to_contain_text("distance")

        page.get_by_role("link", name="API").click()
        route = page.locator("section", has_text="POST /parse-many")
        route.get_by_role("button").click()
        expect(route.locator("pre")).to_contain_text('200 {"documents"')
    assert not problems
    assert all(url.startswith(str(client.base_url)) for url in requests)
