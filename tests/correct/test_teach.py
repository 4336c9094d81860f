import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

import mbsp
from mbsp.cli import main
from mbsp.data.corpus import Example, Link

BOATS = "The/DT old/JJ man/VBP the/DT boats/NNS ./."


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("MBSP_HOME", str(tmp_path))
    return tmp_path


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), **options)


def tag_of(word, text, model=mbsp.parse):
    return next(token.tag for token in model(text) if token.text == word)


def test_a_lesson_holds_at_once_for_its_sentence_and_like_ones_only():
    assert tag_of("man", "The old man the boats.") == "NN"
    mbsp.teach(BOATS)
    assert tag_of("man", "The old man the boats.") == tag_of("man", "The old man the ships.") == "VBP"
    assert tag_of("man", "A man walked in.") == tag_of("man", "The old man sleeps.") == "NN"
    assert tag_of("man", "The old man the boats.", mbsp.load(lessons=False)) == "NN"
    assert tag_of("man", "The old man the boats.", pickle.loads(pickle.dumps(mbsp.load()))) == "VBP"
    assert [
        n.source for n in mbsp.explain("The old man the ships.", word="man", stages="tagger")[0].neighbors
    ] == ["lesson 1"]


def test_the_chunker_follows_a_taught_tag():
    model = mbsp.teach("The old man the boats.", tags={"man": "VBP"})
    assert model("The old man the ships.").format("brackets") == "[NP The old] [VP man] [NP the ships] .\n"


def test_lessons_can_be_listed_and_undone():
    before = run("parse", input="The old man the boats.").output
    assert (
        run("teach", BOATS).exit_code
        == run("teach", "Zorblax won.", "--entity", "Zorblax=TEAM").exit_code
        == 0
    )
    assert run("teach", "--list").output == "1\tThe old man the boats .\ttag\n2\tZorblax won .\tentity\n"
    assert run("parse", input="The old man the boats.").output != before
    assert run("teach", "--undo", "1").exit_code == 0
    assert run("parse", input="The old man the boats.").output == before
    assert "Zorblax" in run("teach", "--undo").output
    assert "no such lesson" in run("teach", "--undo").stderr


def test_a_new_entity_type_follows_its_name_into_other_sentences():
    model = mbsp.teach("We tried Quorl Bazaar last week.", entities={"Quorl Bazaar": "SHOP"})
    assert [(e.type, e.text) for e in model("I like Quorl Bazaar.").entities] == [("SHOP", "Quorl Bazaar")]
    assert "SHOP" not in [entity.type for entity in model("Quorl is here.").entities]


def test_the_later_of_two_lessons_wins_and_other_corrections_stay():
    mbsp.teach("They saw her duck.", tags={"duck": "VB", "saw": "VBP"}, lemmas={"saw": "saw"})
    model = mbsp.teach("They saw her duck.", tags={"duck": "JJ"})
    assert [(t.tag, t.lemma) for t in model("They saw her duck.")][1::2] == [("VBP", "saw"), ("JJ", "duck")]


@pytest.mark.parametrize("seed", range(3))
def test_any_corrected_slash_line_comes_back_exactly(seed):
    """Even with links far beyond what the model would consider, and labels that it has never seen."""
    chance, fields = random.Random(seed), []
    for number in range(24):
        verb = number % 8 == 3
        link = (
            f"VP-{number // 8 + 1}"
            if verb
            else f"NP-{chance.choice(['SBJ', 'OBJ', 'IOBJ'])}-{chance.randint(1, 3)}"
        )
        tag, entity = "VBD" if verb else chance.choice(["NN", "NEW"]), chance.choice(["O", "B-THING"])
        fields.append(f"w{number}/{tag}/B-{link[:2]}/O/{link}/O/lemma{number}/{entity}")
    model = mbsp.teach(line := " ".join(fields))
    assert model.parse_words([[field.split("/")[0] for field in fields]]).format("slash") == line + "\n"


def test_a_link_can_be_taken_out():
    record = json.loads(mbsp.parse("She laughed.").format("jsonl"))
    assert record["relations"]
    assert mbsp.teach(json.dumps(record | {"relations": []}))("She laughed.").relations == []


def test_teaching_a_right_parse_changes_nothing():
    text = "The man who sold the car left quickly for Paris on Monday."
    before = mbsp.parse(text)
    after = mbsp.teach(before.format("slash"))(text)
    assert after.format("slash") == before.format("slash")
    assert after.triples[0].antecedent.text == "man"


def test_a_users_model_keeps_its_lessons_beside_it_untouched(home):
    mbsp.train([[("a", "X"), ("b", "Y")]] * 3).save(path := home / "mine.mbsp")
    saved = path.read_bytes()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: mbsp.teach(f"a/Z{n} w{n}/Y", path), range(8)))
    assert len((home / "mine.lessons.jsonl").read_text().splitlines()) == 8
    assert path.read_bytes() == saved and tag_of("a", "a w5", mbsp.load(path)) == "Z5"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["The old man the boats."], "has no labels"),
        (["The/DT old man/NN the/DT boats/NNS"], "'old'"),
        (["Hello there.", "--tag", "cat=NN"], "no 'cat'"),
        ([" "], "no sentence"),
    ],
)
def test_a_bad_lesson_is_refused_and_not_kept(home, arguments, message):
    result = run("teach", *arguments)
    assert result.exit_code == 1 and message in result.stderr
    assert not (home / "english.lessons.jsonl").exists()


@pytest.mark.parametrize(
    "line",
    ["{", "[]", '{"words":["a"],"tag":[1]}', '{"words":["a"],"relation":[[0,4,"SBJ"]]}', '{"words":"a"}'],
)
def test_a_damaged_lesson_file_is_named_with_its_line(home, line):
    (home / "english.lessons.jsonl").write_text(f"\n{line}\n")
    assert "english.lessons.jsonl:2:" in run("parse", input="Hello.").stderr


def test_a_link_to_a_word_outside_the_chunks_is_passed_over():
    labels = {"tag": ["PRP", "VBZ", "RB"], "chunk": ["B-NP", "B-VP", "O"]}
    lesson = Example(["It", "is", "not"], labels, {"relation": [Link(1, 0, "SBJ"), Link(1, 2, "PRD")]})
    assert [relation.argument.text for relation in mbsp.teach([lesson])("It is not").relations] == ["It"]


def test_a_new_tag_leaves_other_sentences_as_they_were():
    text = (Path(__file__).parents[2] / "docs" / "examples" / "inventions.txt").read_text("utf-8")
    before = mbsp.parse(text).format("jsonl")
    assert mbsp.teach("Zorblax/BRANDNEW ./.")(text).format("jsonl") == before
