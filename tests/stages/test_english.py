"""The shipped model on small hard inputs. Both files of cases are model-labelled."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

import mbsp
from mbsp.learn.labeling.features import Feature
from mbsp.learn.labeling.vocabulary import UNNAMED
from mbsp.pipeline import BATCH_CHARACTERS
from mbsp.tokenizer import tokenize

TESTS = Path(__file__).parents[1]
CASES = [json.loads(line) for line in (TESTS / "tokenizer" / "hard-cases.jsonl").read_bytes().splitlines()]
MORE = [line.split("\t") for line in (TESTS / "data" / "triples.tsv").read_text("utf-8").splitlines()]
WHOLE_WORDS = {"form", "form.lower", "lemma", "first.lower"}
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


@pytest.mark.parametrize(
    ("kind", "pattern", "entities"),
    [
        ("DATE", "It ended on {}.", ["2019-11-30", "7/4/2022", "09.01.2018", "3-Oct-2024", "5 May 1999"]),
        ("MONEY", "The club paid {} for it.", ["€75", "£1.4m", "USD 900", "40 pesos", "¥12,000"]),
        ("QUANTITY", "The pump lost {} of oil.", ["40ml", "3 litres", "2.5kg", "12 oz", "80 tonnes"]),
        ("PERSON", "{} signed it.", ["Amara Okonkwo", "Li Wei", "Jan van der Berg", "Omar al-Farsi", "Aiko"]),
        ("ORG", "We sued {} in May.", ["Brelco, Inc.", "Tavix GmbH", "Orlan Foods Ltd", "Kesson LLC"]),
    ],
)  # fmt: skip
def test_each_kind_of_entity_is_found_whole(kind, pattern, entities):
    docs = mbsp.parse_many(map(pattern.format, entities))
    found = {(entity.type, entity.text) for doc in docs for entity in doc.entities}
    assert len({(kind, text) for text in entities} - found) <= 1


@pytest.mark.parametrize(
    ("text", "word", "lemma"),
    [
        ("He's sold the farm.", "'s", "have"),
        ("It's been cold.", "'s", "have"),
        ("It's made of tin.", "'s", "be"),
        ("They undersold the rest.", "undersold", "undersell"),
        ("We re-ran the test.", "re-ran", "re-run"),
        ("She emailed us.", "emailed", "email"),
    ],
)
def test_lemmas_of_contractions_and_new_verbs(text, word, lemma):
    assert {token.text: token.lemma for token in mbsp.parse(text)}[word] == lemma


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


def learned_stages():
    return [stage for stage in mbsp.load().stages if hasattr(stage, "labeler")]


@pytest.mark.parametrize("stage", learned_stages(), ids=lambda stage: stage.name)
def test_every_learned_stage_ends_in_a_search_with_mvdm_and_gain_weights(stage):
    step, vote = stage.labeler.passes()[-1]
    settings = vote.memory.settings
    assert step.neighbors and step.below < 1
    assert settings.metric == "mvdm" and settings.weighting in ("information_gain", "gain_ratio")


@pytest.mark.parametrize("stage", learned_stages(), ids=lambda stage: stage.name)
def test_no_window_has_more_than_three_words_in_a_row(stage):
    for step in stage.labeler.settings.passes:
        for window in map(str.split, (*step.descents, step.neighbors)):
            words = [f for f in map(Feature.parse, window) if f.source in WHOLE_WORDS]
            places = {(feature.anchor, feature.offset) for feature in words}
            assert not any(all((anchor, offset + n) in places for n in range(4)) for anchor, offset in places)


def test_the_vocabularies_hold_single_words_that_each_occur_once():
    for stage in learned_stages():
        for source in WHOLE_WORDS.intersection(stage.labeler.vocabularies):
            names = [name for name in stage.labeler.vocabularies[source].names if name != UNNAMED]
            assert len(set(names)) == len(names)
            assert not any(" " in name for name in names)


@pytest.mark.parametrize("name", ["tagger", "chunker"])
def test_stored_instances_cannot_be_joined_into_a_sentence(name):
    """Only these passes keep instances with neighbouring words. Join those whose windows overlap."""
    labeler = mbsp.load()[name].labeler
    step, vote = labeler.passes()[-1]
    places = {(feature.source, feature.offset): n for n, feature in enumerate(step.features)}
    pairs = [(places[source, at + 1], n) for (source, at), n in places.items() if (source, at + 1) in places]
    words, names = [places["form.lower", at] for at in (-1, 0, 1)], labeler.vocabularies["form.lower"].names
    rows = [row for row in vote.memory.vectors().tolist() if all(names[row[n]].isalpha() for n in words)]
    steps = {tuple(tuple(row[pair[side]] for pair in pairs) for side in (1, 0)) for row in rows}
    assert len(steps) > 500
    reached = {end for start, end in steps if start != end}
    for _ in range(5):
        reached = {end for start, end in steps if start in reached and start != end}
    assert not reached  # So no chain has eight words.


def test_no_generated_sentence_is_a_test_case():
    recipe = " ".join(path.read_text("utf-8") for path in (TESTS.parent / "models" / "recipe").glob("*.py"))
    quoted = " ".join(re.findall(r"\w+", recipe.lower()))
    for text in [*(case["text"] for case in CASES), *(text for _, text, _ in MORE)]:
        words = re.findall(r"\w+", text.lower())
        assert not any(" ".join(words[n : n + 4]) in quoted for n in range(len(words) - 3)), text
