import pytest
from click.testing import CliRunner

from mbsp.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, text=None):
        return CliRunner().invoke(main, list(arguments), input=text, catch_exceptions=False)

    return invoke
