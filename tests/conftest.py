import os
import signal

import pytest
from click.testing import CliRunner
from toy_stages import CLASSES, TOY

from mbsp.cli import main


@pytest.fixture(autouse=True, scope="session")
def children_hear_ctrl_c():
    """A shell's background job ignores it, and would pass that on."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def effort():
    """How many times longer the seeded fuzz tests run."""
    return int(os.environ.get("MBSP_FUZZ_ROUNDS", "1"))


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, text=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input=text, catch_exceptions=False)

    return invoke


@pytest.fixture
def parse(tmp_path, monkeypatch):
    """Runs `mbsp parse` with the toy model, in an empty folder."""
    monkeypatch.setattr("mbsp.pipeline.stage_class", CLASSES.__getitem__)
    monkeypatch.chdir(tmp_path)
    TOY.save("toy.mbsp")
    return lambda *arguments, input=None: CliRunner().invoke(
        main, ["parse", "--model", "toy.mbsp", *arguments], input
    )
