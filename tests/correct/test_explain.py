import json
import math

import pytest
from click.testing import CliRunner

import mbsp
from mbsp.cli import main
from mbsp.learn.labeling.vocabulary import UNNAMED

TEXT = "The woman will give Mary a book. Time flies like an arrow, and fruit flies like bananas in Oslo."


def test_decisions_are_those_of_the_parse():
    doc, decisions = mbsp.parse(TEXT), mbsp.explain(TEXT)
    assert [(d.focus, d.label) for d in decisions if d.stage == "tagger"] == [(t.text, t.tag) for t in doc]
    links = {(d.head, d.focus, d.label) for d in decisions if d.stage == "relations" and d.label != "ADV"}
    core = [r for r in doc.relations if r.type in ("SBJ", "OBJ", "IOBJ", "PRD")]
    assert links == {(r.verb.text, r.argument.text, r.type) for r in core}
    assert {"chunker", "entities", "attachment"} <= {d.stage for d in decisions}
    assert all(TEXT[d.start : d.end] == d.focus for d in decisions)


def test_the_votes_add_up_to_the_odds():
    close = [d for d in mbsp.explain(TEXT) if max(d.alternatives.values(), default=0) > 0.01]
    assert len(close) > 10
    for decision in close:
        rival, chance = next(iter(decision.alternatives.items()))
        votes = (
            sum(map(decision.lead, decision.neighbors))
            + decision.prior[decision.label]
            - decision.prior[rival]
        )
        assert votes == pytest.approx(math.log(decision.confidence / chance), abs=0.02)


def test_neighbours_of_a_search_are_real_instances_with_their_corpus(tmp_path):
    for name, text in (("pets", "the/DT cat/NN sleeps/VBZ\n"), ("tools", "a/DT saw/NN cuts/VBZ\n")):
        (tmp_path / f"{name}.txt").write_text(text * 3)
    window = {"neighbors": "form form[-1]", "learner": {"weighting": "none"}}
    model = mbsp.train(tmp_path, settings={"tagger": {"least_count": 1, "passes": [window]}})
    (decision,) = mbsp.explain("the saw", model, word="saw")
    found = {
        (n.source, n.distance, *(m.value for m in n.features), *n.counts.items()) for n in decision.neighbors
    }
    assert found == {("pets", 1, UNNAMED, "the", ("NN", 3)), ("tools", 1, "saw", UNNAMED, ("NN", 3))}


def test_one_word_gets_its_links_and_absent_labels():
    labels = {d.stage: d.label for d in mbsp.explain(TEXT, at=TEXT.index("book") + 1)}
    assert labels == {"tagger": "NN", "chunker": "E-NP", "relations": "OBJ", "entities": "O"}


def test_command_prints_sources_and_json():
    printed = CliRunner().invoke(main, ["explain", TEXT, "-w", "mary", "-s", "entities"]).output
    assert printed.startswith("entities: Mary = S-PERSON") and "model-labelled" in printed
    (line,) = (
        CliRunner()
        .invoke(main, ["explain", "--json", "-w", "Mary", "-s", "tagger"], input=TEXT)
        .output.splitlines()
    )
    assert {"features", "distance", "counts", "votes", "source"} <= json.loads(line)["neighbors"][0].keys()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Hello.", "-w", "cat"], "no word 'cat'"),
        (["Hello.", "-s", "tags"], "no stage 'tags'"),
        (["lost.txt"], "lost.txt"),
    ],
)
def test_mistakes_are_named(arguments, message):
    result = CliRunner().invoke(main, ["explain", *arguments])
    assert result.exit_code == 1 and message in result.stderr


def test_an_empty_text_has_no_decisions():
    assert mbsp.explain(" ") == []
