"""A parse runs overlays inside one step; training and explaining call the same kernels one at a time."""

from pathlib import Path

import pytest

import mbsp
from mbsp.data.corpus import Example
from mbsp.stages.learned import LearnedStage
from mbsp.stages.overlays import overlay_from_state
from mbsp.tokenizer import tokenize

TEXT = (Path(__file__).parents[2] / "docs" / "examples" / "inventions.txt").read_text("utf-8")


@pytest.fixture(scope="module")
def model():
    labels = {"tag": ["PRP", "VBD", "DT", "XN"], "entity": ["O", "O", "O", "B-DEVICE"]}
    corpus = [Example(["He", "invented", "the", word], labels) for word in ["telephone", "radio"] * 10]
    adapted = mbsp.adapt(corpus=corpus, lexicon={"patent": "NN VB"}, terms={"light bulb": ("LAMP", "L1")})
    return adapted.taught([Example(["Bell", "won"], {"tag": ["", "XV"], "entity": ["B-WINNER", ""]})])


def test_the_compiled_step_agrees_with_its_parts(model):
    batch = tokenize(TEXT)
    for stage in model.active:
        if isinstance(stage, LearnedStage):
            frame = stage.instances(batch)
            stage.apply(batch, frame, stage.guess(batch, frame))
        else:
            stage(batch)
    whole = model(TEXT).batch
    assert "DEVICE" in whole.tolist("entities labels type")
    for key in (
        "tokens labels tag",
        "tokens scores tag",
        "tokens labels entity",
        "entities scores confidence",
    ):
        assert whole.tolist(key) == batch.tolist(key)


def test_new_labels_leave_other_words_as_they_were():
    assert mbsp.adapt(terms={"zolpa": "DRUG", "quorl": "PLANT"})(TEXT).format("jsonl") == mbsp.parse(
        TEXT
    ).format("jsonl")


def test_no_stage_with_overlays_leaves_the_compiled_run(model):
    assert all(stage.is_compiled for stage in model.active)


def test_a_list_over_the_wrong_stage_is_refused_when_it_is_read(model):
    terms = model["entities"].state()["overlays"][-1]
    with pytest.raises(ValueError, match="cannot lie over"):
        overlay_from_state(terms, model["relations"])
