"""The shipped model on small hard inputs. Both files of cases are model-labelled."""

import json
from collections import Counter
from pathlib import Path

import pytest

import mbsp
from mbsp.pipeline import BATCH_CHARACTERS
from mbsp.tokenizer import tokenize

TESTS = Path(__file__).parents[1]
CASES = [json.loads(line) for line in (TESTS / "tokenizer" / "hard-cases.jsonl").read_bytes().splitlines()]
MORE = [line.split("\t") for line in (TESTS / "data" / "triples.tsv").read_text("utf-8").splitlines()]
MISSED = {
    "unicode-space-01": 'the object of "called" is taken for a predicate',
}


def triples(text):
    return Counter(tuple(word and word.text for word in triple) for triple in mbsp.parse(text).triples)


def test_the_tutorials_sentence():
    doc = mbsp.parse("The woman will give Mary a book.")
    assert doc.format("brackets") == "[NP The woman] [VP will give] [NP Mary] [NP a book] .\n"
    assert [(r.type, r.argument.head.text) for r in doc.relations] == [
        ("SBJ", "woman"),
        ("IOBJ", "Mary"),
        ("OBJ", "book"),
    ]
    assert [(entity.type, entity.text) for entity in doc.entities] == [("PERSON", "Mary")]


@pytest.mark.parametrize("case", [case for case in CASES if "triples" in case], ids=lambda case: case["id"])
def test_triples_of_hard_cases(case, request):
    if reason := MISSED.get(case["id"]):
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    assert triples(case["text"]) == Counter(map(tuple, case["triples"]))


@pytest.mark.parametrize("case", [case for case in CASES if "lemmas" in case], ids=lambda case: case["id"])
def test_lemmas_of_hard_cases(case):
    assert case["lemmas"].items() <= {token.text: token.lemma for token in mbsp.parse(case["text"])}.items()


@pytest.mark.parametrize("kind", sorted({kind for kind, _, _ in MORE}))
def test_each_kind_holds_with_other_words(kind):
    """A statistical parser may miss one sentence of a kind, but no more."""
    wrong = [
        text
        for its_kind, text, wanted in MORE
        if its_kind == kind
        and triples(text)
        != Counter(tuple(None if w == "-" else w for w in t.split()) for t in wanted.split(";") if t)
    ]
    assert len(wrong) <= 1


def test_a_triple_carries_voice_agent_and_negation():
    (triple,) = mbsp.parse("The bridge was not built by the Romans.").triples
    assert (triple.subject.text, triple.passive, triple.negated, triple.agent.text) == (
        "bridge",
        True,
        True,
        "Romans",
    )


def test_a_triple_carries_time_place_and_antecedent():
    (triple,) = mbsp.parse("Anna bought a house in Paris last year.").triples
    assert (triple.place.pnp.text, triple.time.text) == ("in Paris", "last year")
    first, _ = mbsp.parse("The man who sold the car left.").triples
    assert (first.subject.text, first.antecedent.text) == ("who", "man")


def test_phrases_attach_to_verbs_and_nouns():
    doc = mbsp.parse("She put the price of the ticket on the table.")
    assert [(pnp.text, pnp.anchor.head.text) for pnp in doc.pnps][0] == ("of the ticket", "price")
    assert [pnp.anchor.head.text for pnp in mbsp.parse("They walked to the station.").pnps] == ["walked"]


def test_a_sentence_parses_alike_alone_and_among_others():
    texts = [text for _, text, _ in MORE]
    together = [doc.format("jsonl") for doc in mbsp.parse_many(texts)]
    assert together == [mbsp.parse(text).format("jsonl") for text in texts]


def test_the_fast_setting_runs_every_stage_and_mostly_agrees():
    model, text = mbsp.load(), "\n\n".join(text for _, text, _ in MORE)
    pairs = list(zip(model(text), model.fast()(text), strict=True))
    assert model.fast().names == model.names
    assert sum(one.tag == other.tag for one, other in pairs) > 0.97 * len(pairs)


def test_a_long_text_parses_in_parts_as_it_would_whole():
    model, text = mbsp.load().enable("senses", "roles"), " ".join(text for _, text, _ in MORE) * 150
    whole = mbsp.Doc(text, model.run(tokenize(text)))
    assert len(text) > 2 * BATCH_CHARACTERS
    _, among = model.parse_many(["Hello.", text])
    assert model(text).format("jsonl") == among.format("jsonl") == whole.format("jsonl")
    assert not model(" " * len(text)).tokens
