import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner

import mbsp
from mbsp.cli import main
from mbsp.data.corpus import Example, Link
from mbsp.io.lessons import lessons_of

SAVED = "english.lessons.jsonl"
BOATS = "The/DT old/JJ man/VBP the/DT boats/NNS ./."


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), **options)


def tag_of(word, text, model=mbsp.parse):
    return next(token.tag for token in model(text) if token.text == word)


def names(model, text):
    return [(entity.type, entity.text) for entity in model(text).entities]


def test_a_lesson_holds_at_once_for_its_sentence_and_like_ones_only():
    model = mbsp.teach("The old man the boats.", tags={"man": "XV"})
    assert (
        tag_of("man", "The old man the boats.", model)
        == tag_of("man", "The old man the ships.", model)
        == "XV"
    )
    assert tag_of("man", "A man walked in.", model) == tag_of("man", "The old man sleeps.", model) == "NN"
    assert tag_of("man", "The old man the boats.", pickle.loads(pickle.dumps(model))) == "XV"
    (decision,) = mbsp.explain("The old man the ships.", model, word="man", stages="tagger")
    assert [neighbor.source for neighbor in decision.neighbors] == ["lesson 1"]


def test_lessons_apply_only_where_they_are_named(home):
    printed = run("teach", "We signed Zorblax.", "--entity", "Zorblax=PLAYER").output
    assert f"mbsp parse --lessons {SAVED}" in printed
    assert (home / SAVED).is_file()
    text = "They flew with Zorblax."
    for model in (mbsp.parse, mbsp.load(), mbsp.load(lessons=False)):
        assert ("PLAYER", "Zorblax") not in names(model, text)
    for model in (mbsp.load(lessons=SAVED), partial(mbsp.parse, lessons=SAVED)):
        assert names(model, text) == [("PLAYER", "Zorblax")]
    assert next(mbsp.parse_many([text], lessons=SAVED)).entities[0].type == "PLAYER"
    for options in ([], ["--no-lessons"], ["--lessons", SAVED, "--no-lessons"]):
        assert "PLAYER" not in run("parse", *options, input=text).output
    assert "PLAYER" in run("parse", "--lessons", SAVED, input=text).output
    with pytest.raises(mbsp.SettingsError, match="named"):
        mbsp.load(lessons=True)


def test_a_call_sees_a_change_in_its_lessons():
    for kind in ("TEAM", "CLUB"):
        mbsp.teach("Zorblax won.", entities={"Zorblax": kind})
        assert mbsp.parse("Zorblax won.", lessons=SAVED).entities[0].type == kind


def test_evaluate_names_the_lessons_in_force(home):
    (home / "test.txt").write_text("The/DT old/XA man/XV the/DT boats/NNS\n")
    assert run("teach", "test.txt").exit_code == 0
    own, taught = mbsp.evaluate("test.txt"), mbsp.evaluate("test.txt", lessons=SAVED)
    assert own["tag_accuracy"] <= 60 and "lessons" not in own
    assert taught["tag_accuracy"] == 100 and taught["lessons"] == [SAVED]
    assert SAVED in run("evaluate", "test.txt", "--lessons", SAVED).output


def test_a_treebank_file_is_taught_with_its_labels(home):
    (home / "one.conllu").write_text("1\tZorblax\tzorb\tNOUN\tXN\t_\t0\troot\t_\t_\n\n")
    assert run("teach", "one.conllu").exit_code == 0
    assert [(t.tag, t.lemma) for t in mbsp.parse("Zorblax", lessons=SAVED)] == [("XN", "zorb")]


def test_a_taught_name_gives_way_to_a_longer_one():
    model = mbsp.teach("We bought shares in Tesla.", entities={"Tesla": "MAKER"})
    assert names(model, "They sold Tesla.") == [("MAKER", "Tesla")]
    for text in ("Nikola Tesla was born in Smiljan.", "It bought Tesla Motors Inc. last year."):
        assert names(model, text) == names(mbsp.parse, text)
        assert any("Tesla" in words != "Tesla" for _, words in names(model, text))


def test_in_its_own_sentence_a_lesson_does_not_give_way():
    model = mbsp.teach("Nikola Tesla was born.", entities={"Tesla": "MAKER"})
    assert names(model, "Nikola Tesla was born.") == [("MAKER", "Tesla")]


def test_no_fragment_of_a_taught_name_is_marked():
    term = "Duchenne muscular dystrophy"
    model = mbsp.teach(f"He has {term}.", entities={term: "DISEASE"})
    assert ("DISEASE", term) in names(model, f"Doctors know that {term} is rare.")
    for text in ("He has dystrophy.", "He has muscular dystrophy.", "He has Duchenne muscular pain."):
        assert names(model, text) == names(mbsp.parse, text)


def test_a_name_of_common_words_needs_its_capitals():
    model = mbsp.teach("We went to Best Buy.", entities={"Best Buy": "SHOP"})
    assert names(model, "They like Best Buy too.") == [("SHOP", "Best Buy")]
    assert names(model, "We went to best buy.") == []


def test_trying_a_lesson_shows_its_changes_and_saves_nothing(home):
    (home / "news.csv").write_text("id,text\n1,They like Zorblax. It rained.\n2,Nobody came.\n")
    printed = run("teach", "We met Zorblax.", "--entity", "Zorblax=TEAM", "--try", "news.csv").output
    assert (
        printed.startswith("They like Zorblax.\n  entity of “Zorblax”: ") and "→ TEAM\n1 sentence " in printed
    )
    assert [path.name for path in home.iterdir()] == ["news.csv"]


def test_many_lessons_about_one_word_all_hold():
    lessons = [Example(["the", f"w{n}", "."], {"tag": [f"T{n % 7}", "", ""]}) for n in range(2000)]
    doc = mbsp.load().taught(lessons).parse_words([lesson.words for lesson in lessons])
    assert [sentence[0].tag for sentence in doc.sentences] == [f"T{n % 7}" for n in range(2000)]


def test_the_chunker_follows_a_taught_tag():
    model = mbsp.teach("The old man the boats.", tags={"man": "VBP"})
    assert model("The old man the ships.").format("brackets") == "[NP The old] [VP man] [NP the ships] .\n"


def test_lessons_can_be_listed_and_undone():
    before = run("parse", input="The old man the boats.").output
    assert (
        run("teach", BOATS.replace("VBP", "XV")).exit_code
        == run("teach", "Zorblax won.", "--entity", "Zorblax=TEAM").exit_code
        == 0
    )
    assert run("teach", "--list").output == "1\tThe old man the boats .\ttag\n2\tZorblax won .\tentity\n"
    assert run("parse", "--lessons", SAVED, input="The old man the boats.").output != before
    assert run("teach", "--undo", "1").exit_code == 0
    assert run("parse", "--lessons", SAVED, input="The old man the boats.").output == before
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


def test_a_users_model_stays_as_it_is_and_has_lessons_of_its_own(home):
    mbsp.train([[("a", "X"), ("b", "Y")]] * 3).save(path := home / "mine.mbsp")
    saved = path.read_bytes()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: mbsp.teach(f"a/Z{n} w{n}/Y", path), range(8)))
    assert len((home / "mine.lessons.jsonl").read_text().splitlines()) == 8
    assert path.read_bytes() == saved and tag_of("a", "a w5", mbsp.load(path)) == "X"
    assert tag_of("a", "a w5", mbsp.load(path, lessons="mine.lessons.jsonl")) == "Z5"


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
    assert "english.lessons.jsonl:2:" in run("parse", "--lessons", SAVED, input="Hello.").stderr


def test_a_link_to_a_word_outside_the_chunks_is_passed_over():
    labels = {"tag": ["PRP", "VBZ", "RB"], "chunk": ["B-NP", "B-VP", "O"]}
    lesson = Example(["It", "is", "not"], labels, {"relation": [Link(1, 0, "SBJ"), Link(1, 2, "PRD")]})
    assert [relation.argument.text for relation in mbsp.teach([lesson])("It is not").relations] == ["It"]


def test_a_new_tag_leaves_other_sentences_as_they_were():
    text = (Path(__file__).parents[2] / "docs" / "examples" / "inventions.txt").read_text("utf-8")
    before = mbsp.parse(text).format("jsonl")
    assert mbsp.teach("Zorblax/BRANDNEW ./.")(text).format("jsonl") == before


def test_lessons_can_go_on_top_of_others():
    first = mbsp.teach("Zorblax/XA won/VBD", lessons="first.jsonl")
    more = lessons_of([{"words": ["Quorl", "won"], "tag": ["XB", ""]}])
    both = first.taught(more, "more", keep=True)
    assert both.lessons == ("first.jsonl", "more") and first.taught(more, "more").lessons == ("more",)
    assert [both(text)[0].tag for text in ("Zorblax won", "Quorl won")] == ["XA", "XB"]
