import pytest
from click.testing import CliRunner
from toy_stages import CLASSES, TOY

from mbsp.cli import main


@pytest.fixture
def parse(tmp_path, monkeypatch):
    """Runs `mbsp parse` with the toy model, in an empty folder."""
    monkeypatch.setattr("mbsp.pipeline.stage_class", CLASSES.__getitem__)
    monkeypatch.chdir(tmp_path)
    TOY.save("toy.mbsp")
    return lambda *arguments, input=None: CliRunner().invoke(
        main, ["parse", "--model", "toy.mbsp", *arguments], input
    )
