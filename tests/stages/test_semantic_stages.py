import json
import random
import subprocess
import sys

import pytest

import mbsp
from mbsp.data.corpus import Corpus, Example, Link
from mbsp.data.strings import Column
from mbsp.stages import FunctionTagger
from mbsp.stages.dictionary import Dictionary

GIVING = "The woman will give Mary a book."
TEXTS = [GIVING, "Yes", "in", "Because", "Give up", "!", "By the sea.", "Prices rose in March", "up the hill"]


@pytest.fixture(scope="module")
def english():
    return mbsp.load().enable("senses", "roles")


@pytest.mark.parametrize(
    ("text", "function", "argument"),
    [
        ("Two paintings were stolen last night.", "TMP", "last"),
        ("The report must be finished by Friday.", "TMP", "by"),
        ("After the concert, the singer signed autographs.", "TMP", "After"),
        ("The storm damaged several roofs on Sunday.", "TMP", "on"),
        ("The children played in the garden.", "LOC", "in"),
        ("The cat slept on the sofa.", "LOC", "on"),
        ("They travelled to Rome.", "DIR", "to"),
        ("He spoke quietly.", "MNR", "quietly"),
        ("She left because it rained.", "PRP", "because"),
        ("Sales grew by 10 percent.", "EXT", "by"),
        pytest.param("Prices rose 5%.", "EXT", "5", marks=pytest.mark.xfail(reason="it is taken for CLR")),
        ("The plan depends on the weather.", "CLR", "on"),
        ("The roof was repaired by a local builder.", "LGS", "a"),
    ],
)
def test_functions_are_found_by_default(text, function, argument):
    doc = mbsp.parse(text)
    found = [relation for relation in doc.relations if relation.type not in ("SBJ", "OBJ")]
    assert [(relation.type, relation.argument.tokens[0].text) for relation in found] == [(function, argument)]
    assert [chunk.function for chunk in doc.chunks if chunk.function] == [function]


def test_senses_and_roles_are_opt_in():
    doc = mbsp.parse(GIVING)
    assert {chunk.sense for chunk in doc.chunks} == {relation.role for relation in doc.relations} == {None}


def test_noun_chunks_get_senses(english):
    doc = english("The doctor who bought a car drank milk on Monday.")
    assert {chunk.head.text: chunk.sense for chunk in doc.chunks if chunk.sense} == {
        "doctor": "PERSON", "who": "PERSON", "car": "ARTIFACT", "milk": "FOOD", "Monday": "TIME",
    }  # fmt: skip


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        (GIVING, {"woman": "giver", "Mary": "entity given to", "book": "thing given"}),
        ("The house was sold by a farmer.", {"house": "thing sold", "farmer": "seller"}),
        ("Yesterday, Tom bought a car.", {"Tom": "buyer", "car": "thing bought", "Yesterday": "time"}),
    ],
)
def test_roles_have_readable_names(english, text, roles):
    assert {relation.argument.head.text: relation.role for relation in english(text).relations} == roles


def test_roles_leave_the_relations_and_triples_as_they_were(english):
    text = "She wanted to sell the house, so she asked her brother to paint it in May."
    plain, rich = mbsp.parse(text), english(text)

    def typed(doc):
        return [(item.type, item.verb.start, item.argument.start) for item in doc.relations if item.type]

    assert typed(plain) == typed(rich)
    assert list(map(str, plain.triples)) == list(map(str, rich.triples))


def test_a_sentence_is_labelled_alike_alone_and_among_others(english):
    chance, words = random.Random(0), " ".join(TEXTS).split()
    texts = TEXTS + [" ".join(chance.choices(words, k=chance.randint(1, 9))) for _ in range(150)]
    together = [doc.format("jsonl") for doc in english.parse_many(texts, threads=1)]
    assert together == [english(text).format("jsonl") for text in texts]


def test_the_command_shows_senses_and_roles():
    def parse(*options):
        command = [sys.executable, "-m", "mbsp", "parse", "--with", "senses", "--with", "roles", *options]
        return subprocess.run(command, input=GIVING, capture_output=True, text=True, check=True).stdout

    brackets = parse("--format", "brackets")
    assert brackets == "[giver The woman] [will give] [entity given to Mary] [thing given a book] .\n"
    sentence = json.loads(parse("--format", "jsonl"))
    assert (sentence["chunks"][0]["sense"], sentence["relations"][0]["role"]) == ("PERSON", "giver")


def test_a_dictionary_tells_the_order_of_a_pair_and_survives_saving():
    dictionary = Dictionary.from_state(Dictionary.of({("hot", "dog"): "FOOD", ("", "dog"): "ANIMAL"}).state())
    found = dictionary.find(Column.of(["hot", "dog", "", "big"]), Column.of(["dog", "hot", "dog", "dog"]))
    assert found.tolist() == ["FOOD", "", "ANIMAL", ""]


@pytest.mark.parametrize(("marks", "known"), [([], [True, True]), ([Link(1, 1, "")], [True, False])])
def test_verbs_that_a_corpus_passed_over_teach_nothing(marks, known):
    words = "She slept at home , and he worked in town .".split()
    corpus = Corpus.of([Example(words, links={"function": [Link(1, 2, "LOC"), *marks]})])
    batch = mbsp.load().without("functions").run(corpus.batch())
    answers, counted = FunctionTagger.answers(batch, FunctionTagger.frame(batch), corpus)
    assert (answers.tolist(), counted.tolist()) == (["LOC", ""], known)


def test_senses_and_roles_can_be_trained_from_the_parsers_own_output(english, tmp_path):
    (tmp_path / "own.jsonl").write_text(
        english(f"{GIVING} She wanted to sell it in May. " * 3).format("jsonl")
    )
    doc = mbsp.train(tmp_path / "own.jsonl").enable("senses", "roles")(GIVING)
    assert (doc.chunks[0].sense, doc.relations[0].role) == ("PERSON", "giver")
