"""The rules for names. A stage with a list of names stands in for the entity tagger, whatever the model."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

import mbsp
from mbsp.data.batch import Table
from mbsp.data.corpus import Example
from mbsp.data.strings import Column
from mbsp.lang.profile import english_profile
from mbsp.stages.names import NameKeeper
from mbsp.tokenizer import from_words


@dataclass(frozen=True)
class Marked:
    """Finds the given names, each once and in order: (words, type, confidence)."""

    names: tuple
    name, requires, provides, optional = "entities", ("word",), ("entity",), False

    def __call__(self, batch):
        words, rows, tags, token = batch.tokens.labels["word"].tolist(), [], ["O"] * len(batch), 0
        for name, type, confidence in self.names:
            size = len(name.split())
            token = next(i for i in range(token, len(words)) if words[i : i + size] == name.split())
            rows.append((token, token + size, type, confidence))
            tags[token : token + size] = [f"B-{type}"] + [f"I-{type}"] * (size - 1)
            token += size
        starts, ends, types, confidences = zip(*rows, strict=True)
        batch.tokens.labels["entity"] = Column.of(tags)
        batch.entities = Table(
            {"start": np.array(starts, np.int32), "end": np.array(ends, np.int32)},
            {"type": Column.of(types)},
            {"confidence": np.array(confidences, np.float32)},
        )


def following(entity_tagger):
    """The English model up to its triples, with this entity tagger and the stage for names."""
    english = mbsp.load()
    stages = [stage for stage in english.active if stage.name not in ("entities", "names")]
    return mbsp.Pipeline([*stages, entity_tagger, NameKeeper()], profile=english_profile())


def parsed(text):
    """Names are marked like [Agnes Molnar/PERSON] or [Norvane/LOC/0.6]."""
    parts = text.replace("]", "[").split("[")
    marks = [[*part.split("/"), "0.9"][:3] for part in parts[1::2]]
    parts[1::2] = [name for name, _, _ in marks]
    return following(Marked(tuple((name, type, float(sure)) for name, type, sure in marks)))("".join(parts))


@pytest.mark.parametrize(
    ("text", "types"),
    [
        ("[Norvane Ltd./ORG] makes pumps. [Norvane/PERSON] hires. We praise Norvane.", "ORG ORG ORG"),
        (
            "We met [Agnes Paris/PERSON]. [Paris/LOC] smiled, and [Agnes/ORG/0.5] left.",
            "PERSON PERSON PERSON",
        ),
        ("We live in [Dorvik/LOC]. We like Dorvik in [May/DATE] and [Dorvik/ORG].", "LOC LOC DATE LOC"),
        ("The [Coastal Safety Agency/ORG] ([CSA/LOC]) grew. We saw CSA.", "ORG ORG ORG"),
        ("[Boston Scientific Corp./ORG] grew in [Boston/LOC/0.7].", "ORG LOC"),
        ("We saw [Jordan/LOC], and met Mr. [Jordan/PERSON/0.5].", "LOC PERSON"),
        ("We saw [Tarn/PERSON/0.3]. We flew to [Tarn/LOC/0.99]. We saw [Tarn/PERSON/0.3].", "PERSON LOC LOC"),
        ("The [National Audit Office/ORG] won. We saw the National.", "ORG"),
    ],
)
def test_a_name_keeps_its_type(text, types):
    doc = parsed(text)
    assert [entity.type for entity in doc.entities] == types.split()
    tags = [token.entity for token in doc.tokens]
    assert [tag[2:] for tag in tags if tag.startswith("B-")] == types.split()
    assert sum(tag != "O" for tag in tags) == sum(len(entity.tokens) for entity in doc.entities)


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("[Agnes Molnar/PERSON] was born in [Szeged/LOC]. She studied chemistry.", "Agnes Molnar"),
        ("[Susan Abara/PERSON] met [Robert Kline/PERSON]. He edited a newspaper.", "Robert Kline"),
        ("Mrs. [Okoro/PERSON] met Mr. [Tan/PERSON]. She edited a newspaper.", "Mrs. Okoro"),
        ("[Kofi B. Mensah/PERSON] won a prize. President [Mensah/PERSON] wrote a book.", "Kofi B. Mensah"),
        ("[Anna Berg/PERSON] married [Peter Berg/PERSON]. Mr. [Berg/PERSON] wrote a book.", "Peter Berg"),
        ("[Halden Marine Ltd./ORG] builds boats. [Halden/ORG] employs 400 people.", "Halden Marine Ltd."),
        ("[Halden Marine Ltd./ORG] builds boats. It employs 400 people.", "Halden Marine Ltd."),
        ("[Tessel Corp./ORG] opened a plant. It hired 50 workers.", "Tessel Corp."),
        ("[Kofi Mensah/PERSON] founded [Tarn Ltd./ORG] there. The company makes boats.", "Tarn Ltd."),
        ("The [Coastal Safety Agency/ORG] (CSA) won. The CSA fined two firms.", "Coastal Safety Agency"),
        ("The [World Food Programme/ORG] won a prize. The WFP fed them.", "World Food Programme"),
        ("The [University of Tarnow/ORG] won a prize. The university hired us.", "University of Tarnow"),
        ('[Zen Inc./ORG] (the "Company") won. [Bo AG/ORG] lost. The Company bought a mill.', "Zen Inc."),
        ("[Tessel Corp./ORG] said that the plant was closed. It hired 50 workers.", "Tessel Corp."),
        # These are not clear.
        ("[Acme Inc./ORG] released a phone. It was sold in shops.", "It"),
        ("[Maria Lopez/PERSON] met [Anna Novak/PERSON]. She wrote a book.", "She"),
        ("[John Smith/PERSON] and [Peter Jones/PERSON] founded a club. He wrote a book.", "He"),
        ("[Peter Holt/PERSON] won a prize. She wrote a book.", "She"),
        ("[Peter Holt/PERSON] won a prize. A man came in. He wrote a book.", "He"),
        ("[Anna Berg/PERSON] married [Peter Berg/PERSON]. [Berg/PERSON] wrote a book.", "Berg"),
        ("[Acme Inc./ORG] sued [Borg Corp./ORG] today. The company denied the charge.", "The company"),
        ("[Acme Inc./ORG] released a phone. It has a large screen.", "It"),
        ("[Acme Inc./ORG] makes pumps. It rained on Monday.", "It"),
        ("[Acme Inc./ORG] makes pumps. [Acme Ltd./ORG] sells them.", "Acme Ltd."),
        ("The [Supreme Court/ORG] heard the case. The company lost money.", "The company"),
        ("[Peter Holt/PERSON] won a prize. " + "We sold pumps. " * 12 + "He wrote a book.", "He"),
    ],
)
def test_a_mention_gives_way_to_its_name_only_where_that_is_clear(text, subject):
    assert parsed(text).facts[-1].subject == subject


def test_a_fact_shows_the_type_of_the_name_and_keeps_the_place_and_words_of_the_pronoun():
    doc = parsed("[Susan Abara/PERSON] met [Robert Kline/PERSON]. She hired him and his team.")
    first, second = doc.facts[-2:]
    assert (first.subject, first.subject_type) == ("Susan Abara", "PERSON")
    assert (first.object, first.object_type) == ("Robert Kline", "PERSON")
    assert (first.subject_span.text, first.words) == ("She", ["She", "hired", "him"])
    assert second.object == "his team"


def test_a_title_alone_is_no_mention():
    doc = parsed("[Kofi Mensah/PERSON] won a prize. President [Mensah/PERSON] wrote a book.")
    assert all(fact.subject != fact.object for fact in doc.facts)


def test_the_source_of_a_claim_is_named():
    doc = parsed("[Susan Abara/PERSON] won a prize. She said that the mill had closed.")
    assert [fact.source for fact in doc.facts if fact.status == "reported"] == ["Susan Abara"]


def test_a_name_that_is_too_long_to_remember_is_not_cut_short():
    doc = parsed(f"[{'Abcdefghijklmnopqrs ' * 5}Ltd./ORG] builds boats. It employs 400 people.")
    assert doc.facts[-1].subject == "It"


@pytest.fixture(scope="module")
def english():
    return following(mbsp.load()["entities"])


def test_a_lesson_is_not_overruled(english):
    words = ["Customers", "praise", "Norvane", "."]
    text = "Norvane Ltd. makes pumps. Customers praise Norvane."
    assert english(text).entities[-1].type == "ORG"
    for label, types in (("B-LOC", ["ORG", "LOC"]), ("O", ["ORG"])):
        taught = english.taught([Example(words, {"entity": ["", "", label, ""]})])
        assert [entity.type for entity in taught(text).entities] == types
        assert taught(text).facts[-1].object == "Norvane"


def test_loose_sentences_know_nothing_of_each_other(english):
    sentences = [["Norvane", "Ltd.", "makes", "pumps", "."], ["We", "met", "Norvane", "and", "Bo", "."]]
    alone = [english.run(from_words([words])).tolist("entities labels type") for words in sentences]
    assert english.run(from_words(sentences)).tolist("entities labels type") == alone[0] + alone[1]
    joined = english.run(replace(from_words(sentences), text_bounds=None))
    assert joined.tolist("entities ints recalled")[1] == 1
    assert english.parse_words(sentences).entities[1].type == "ORG"
