import json
import math
import random
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import mbsp
from mbsp.cli import main
from mbsp.data.corpus import Example
from mbsp.learn.labeling.vocabulary import UNNAMED
from mbsp.stages.names import NameKeeper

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


def test_the_command_prints_sentences_and_json_keeps_the_detail(run):
    printed = run("explain", TEXT, "-w", "mary", "-s", "entities").output
    assert printed.startswith("entities: “Mary” is a person's name (S-PERSON), ")
    assert re.search(r"\n  for +\+\d+\.\d  Of [\d,]+ .*remembered ", printed)
    (line,) = run("explain", "--json", "-w", "Mary", "-s", "tagger", text=TEXT).output.splitlines()
    record = json.loads(line)
    assert {"features", "distance", "counts", "votes", "source"} <= record["neighbors"][0].keys()
    assert record["decided_by"] == "examples" and record["reasons"][0]["weight"] > 0


def test_documents_of_any_kind_are_explained_with_their_ids(run, tmp_path):
    (tmp_path / "news.csv").write_text("id,text\nn1,It rained.\nn2,Mary left.\n")
    (line,) = run("explain", "news.csv", "-w", "Mary", "-s", "tagger", "--json").output.splitlines()
    assert json.loads(line).items() >= {"id": "n2", "start": 0, "label": "NNP"}.items()


def test_no_explanation_uses_the_window_language():
    text = (Path(__file__).parents[2] / "docs" / "examples" / "inventions.txt").read_text("utf-8")
    model = mbsp.load().enable("senses", "roles").with_facts()
    stages = [stage.name for stage in model.active if hasattr(stage, "labeler")]
    found = mbsp.explain(text[:500], model, stages=[*stages, "facts"])
    assert {decision.stage for decision in found} == {*stages, "facts"}
    for decision in found:
        sentences = [sentence for reason in decision.reasons for sentence in (reason.text, *reason.because)]
        assert not re.search(r"[<>\[\]|_]|form\.|\b[BIES]-[A-Z]", " ".join(sentences + decision.notes))


def tagger_with(tmp_path, *passes):
    (tmp_path / "pets.txt").write_text(
        "the/DT cat/NN sleeps/VBZ\nthe/DT saw/NN cuts/VBZ\nwe/PRP saw/VBD it/PRP\n" * 30
    )
    return mbsp.train(tmp_path / "pets.txt", settings={"tagger": {"passes": list(passes)}})


def test_a_reason_counts_the_remembered_instances(tmp_path):
    model = tagger_with(tmp_path, {"descents": ["form.lower form.lower[-1]"]})
    (decision,) = mbsp.explain("we saw it", model, word="saw")
    assert "Of 30 remembered cases of “saw” after “we”, all were past-tense verbs." in str(decision)


def test_a_nearest_neighbour_is_drawn_beside_the_text(tmp_path):
    model = tagger_with(tmp_path, {"neighbors": "form form[1] form[-1]", "learner": {"weighting": "none"}})
    (decision,) = mbsp.explain("the cat purrs", model, word="cat")
    (reason,) = decision.reasons
    assert [place[1:] for place in reason.window] == [
        ("the", "the", False), ("cat", "cat", False), ("purrs", "sleeps", True),
    ]  # fmt: skip
    assert [line.split() for line in str(decision).splitlines()[-2:]] == [
        ["here:", "the", "cat", "purrs"], ["remembered:", "the", "cat", "*sleeps*"],
    ]  # fmt: skip


def test_an_earlier_guess_is_traced_and_never_given_as_a_reason(tmp_path):
    model = tagger_with(tmp_path, {"descents": ["form.lower"]}, {"descents": ["guess second", "guess[-1]"]})
    (decision,) = mbsp.explain("we saw it", model, word="saw")
    assert any([match.name for match in n.features] == ["guess"] for n in decision.neighbors)
    assert not any("similar" in reason.text for reason in decision.reasons)
    because = (
        "“we” seemed to be a personal pronoun: of 30 remembered cases of “we”, all were personal pronouns."
    )
    assert because in [sentence for reason in decision.reasons for sentence in reason.because]


def test_a_word_that_the_model_holds_as_a_hash_is_shown_where_the_text_has_it(tmp_path):
    (tmp_path / "few.txt").write_text("a/X zorblax/Y\n" * 6)
    model = mbsp.train(tmp_path, settings={"tagger": {"passes": [{"descents": ["form"]}]}})
    assert UNNAMED in model["tagger"].labeler.vocabularies["form"].names
    assert "cases of “zorblax”" in str(mbsp.explain("a zorblax", model, word="zorblax")[0])


def test_what_overruled_the_examples_comes_first(tmp_path):
    def first(text, model, word, stage="entities"):
        decision = mbsp.explain(text, model, word=word, stages=stage)[-1]
        return decision.decided_by, str(decision).splitlines()[1].strip()

    taught = mbsp.teach("We met Wells Fargo.", entities={"Wells Fargo": "BANK"}, lessons=tmp_path / "l.jsonl")
    assert first("They sued Wells Fargo.", taught, "Fargo") == (
        "lesson", "Lesson 1 decided this: “Wells Fargo” is like what it corrects in “We met Wells Fargo .”.",
    )  # fmt: skip
    assert first("They sued Wells Fargo Bank.", taught, "Bank")[1] == (
        "Lesson 1 has “Wells Fargo”, but gives way to the longer name “Wells Fargo Bank”."
    )
    listed = mbsp.adapt(terms={"zolpa": "DRUG"}, lexicon={"gleep": "FW"})
    assert first("We gleep zolpa.", listed, "zolpa")[0] == "term list"
    assert first("We gleep zolpa.", listed, "gleep", "tagger")[1].endswith("“gleep” as a foreign word.")
    corpus = [Example(["we", "eat", "figs"], {"entity": ["O", "O", "B-FRUIT"]}, source="fruit")] * 12
    assert first("we eat figs", mbsp.adapt(corpus=corpus), "figs") == (
        "adaptation", "The adaptation to fruit decided this: “figs” matches one of its names.",
    )  # fmt: skip


def test_an_earlier_name_is_given_as_the_reason():
    model = mbsp.load()
    model = model if "names" in model.names else model.append(NameKeeper())
    decision = mbsp.explain("Ms. Ada Paris joined. We like Paris.", model, word="Paris", stages="entities")[
        -1
    ]
    assert (decision.label, decision.decided_by) == ("S-PERSON", "earlier name")
    assert "“Ada Paris”" in decision.notes[0]


def test_the_sequence_search_says_when_it_overruled_a_word():
    words = random.Random(0).choices("that Bank of running New like back Smith up 3 May can".split(), k=150)
    overruled = [d for d in mbsp.explain(" ".join(words), stages="chunker") if d.decided_by == "sequence"]
    assert overruled
    for decision in overruled:
        assert max(decision.alternatives.values()) >= decision.confidence - 0.01
        assert decision.notes[0].startswith("The search for the best sequence decided this.")


@pytest.mark.parametrize(
    ("text", "status", "note"),
    [
        ("Acme bought the studio.", "asserted", "No word denies it"),
        ("Acme never bought the studio.", "negated", "“never” denies it."),
        ("If Acme bought the studio, we left.", "possible", "“If” leaves it open."),
        ("Reuters said that Acme bought the studio.", "reported", "“said” makes it a claim of “Reuters”."),
    ],
)
def test_a_fact_is_explained_with_its_status(text, status, note):
    (decision,) = [d for d in mbsp.explain(text, at=text.index("bought")) if d.stage == "facts"]
    assert (decision.stage, decision.label) == ("facts", status) and decision.notes[0].startswith(note)
    assert "“Acme” – “buy” – “the studio”" in decision.summary
    assert decision.reasons[0].text.startswith("“Acme” is the subject of ")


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
