import json
import re
import signal
import subprocess
import sys

import httpx
import pytest
from click.testing import CliRunner

from mbsp.cli import main

TALKS = [
    (f"The talk by {name} is in room {n}.", name) for n, name in enumerate("Ann Bob Cy Di Ed Flo".split() * 3)
]


@pytest.fixture(scope="session")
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


@pytest.fixture(scope="session")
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
