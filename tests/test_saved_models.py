"""Files that format version 1 saved must open, whole, in every later version. Their labels are model-made."""

from pathlib import Path

import pytest

import mbsp
from mbsp import extract

SAVED = Path(__file__).parent / "data" / "version-1"
EXAMPLES = Path(__file__).parents[1] / "docs" / "examples"


def test_a_cascade_with_every_stage_its_overlays_and_a_lesson():
    model = mbsp.load(SAVED / "cascade.mbsp", lessons=SAVED / "cascade.lessons.jsonl")
    kinds = "lexicon tagger lemmatizer chunker relations attachment functions triples entities senses roles"
    assert [stage.kind for stage in model.stages] == kinds.split()
    assert {o.kind for s in model.stages for o in getattr(s, "overlays", ())} == {
        "domain",
        "lexicon",
        "terms",
    }
    doc = model("Omar zolpas the car. A dog chased a zolpa.")
    assert [token.tag for token in doc] == "NNP VBZ DT NN . DT NN VBD DT NN .".split()
    assert ("CAR", "the car") in [(entity.type, entity.text) for entity in doc.entities]
    assert [token.text for token in doc.triples[-1]] == ["dog", "chased", "zolpa"]


@pytest.mark.parametrize("method", ["mbl", "u-mlp", "u-hmm", "w-hmm"])
def test_an_extractor(method):
    spans = extract.find_spans(
        mbsp.load(SAVED / f"{method}.mbsp"), "Ada Lind will speak about bees in Room 28."
    )
    assert ("room", "Room 28") in [(span.label, span.text) for span in spans]


def test_a_ranker():
    scores = extract.class_scores(
        mbsp.load(SAVED / "classes.mbsp"), ["cheese soup recipe", "rocket launch orbit"]
    )
    assert scores.argmax(axis=1).tolist() == [0, 1]


def test_a_classifier_and_an_instance_base(run):
    rows = run("classify", "-", "--model", SAVED / "fruit.model", text="shape,grams,colour\nround,11,black\n")
    assert "round,11,black,cherry" in rows.stdout
    assert (
        "(3/3)"
        in run("timbl", "-i", SAVED / "past.base", "-mM", "-t", EXAMPLES / "past.test", "-o", "out").stdout
    )
