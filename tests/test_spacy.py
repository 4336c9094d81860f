import random

import pytest
from toy_stages import TOY

import mbsp

spacy = pytest.importorskip("spacy")

TEXT = "  Google bought the well-known co-owned\n\nsites.  Mary didn't like them. 😀 "


@pytest.fixture(scope="module")
def nlp():
    import mbsp.spacy  # noqa: F401  An installed mbsp needs no import: spaCy finds its entry point.

    nlp = spacy.blank("en")
    nlp.add_pipe("mbsp")
    return nlp


def spans(found):
    return [(span.start_char, span.end_char, span.label_) for span in found]


def test_to_spacy_keeps_the_text_and_the_analysis():
    doc = list(mbsp.parse_many(["First text.", TEXT]))[1]
    converted = doc.to_spacy()
    assert converted.text == TEXT
    assert [(t.text, t.idx, t.tag_, t.pos_, t.lemma_) for t in converted if not t.is_space] == [
        (t.text, t.start, t.tag, t.pos, t.lemma) for t in doc
    ]
    assert [sentence.text.strip() for sentence in converted.sents] == [s.text for s in doc.sentences]
    assert spans(converted.ents) == [(e.start, e.end, e.type) for e in doc.entities]
    assert spans(converted.noun_chunks) == [(c.start, c.end, "NP") for c in doc.chunks if c.type == "NP"]


def test_the_component_labels_the_tokens_of_spacy(nlp):
    doc, ours = nlp(TEXT), mbsp.parse(TEXT)
    assert [token.text for token in doc] == [token.text for token in nlp.make_doc(TEXT)]
    assert all(token.tag_ and token.pos_ and token.lemma_ for token in doc)
    assert [token.lemma_ for token in doc[2:7]] == ["buy", "the", "well", "-", "known"]
    assert doc[5].pos_ == "PUNCT"
    assert spans(doc.ents) == spans(ours.to_spacy().ents) != []
    assert spans(doc.noun_chunks) == spans(ours.to_spacy().noun_chunks)
    assert len(list(doc.sents)) == len(ours.sentences)
    matcher = spacy.matcher.Matcher(nlp.vocab)
    matcher.add("deal", [[{"POS": "PROPN"}, {"LEMMA": "buy"}]])
    assert [span.text for span in matcher(doc, as_spans=True)] == ["Google bought"]
    assert "PERSON" in spacy.displacy.render(doc, style="ent")


def test_pipe_agrees_with_single_calls_on_any_text(nlp):
    rng = random.Random(0)
    pieces = [
        "Mary",
        "U.S.",
        "a-b",
        "-",
        "'s",
        " ",
        " ",
        "  ",
        "\n\n",
        "\xa0",
        "\u200b",
        "\0",
        ".",
        "5km",
        "é",
    ]
    texts = ["", " ", "\u200b", *("".join(rng.choices(pieces, k=rng.randrange(12))) for _ in range(150))]
    for doc, text in nlp.pipe(zip(texts, texts, strict=True), as_tuples=True):
        assert doc.to_json() == nlp(text).to_json()
        assert mbsp.parse(text).to_spacy().text == text


def test_entities_of_an_earlier_component_stay(nlp):
    doc = nlp.make_doc("Mary Smith met John Brown.")
    doc.ents = [spacy.tokens.Span(doc, 0, 1, "SAINT")]
    assert [(entity.text, entity.label_) for entity in nlp(doc).ents] == (
        [("Mary", "SAINT"), ("John Brown", "PERSON")]
    )


def test_a_pipeline_and_its_docs_can_be_saved(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    copy = spacy.tokens.Doc(loaded.vocab).from_bytes(loaded(TEXT).to_bytes())
    assert spans(copy.noun_chunks) == spans(nlp(TEXT).noun_chunks) != []


def test_a_model_without_stages_gives_sentences():
    converted = TOY.without("tagger", "entities")("A pie. A fork.").to_spacy()
    assert (len(list(converted.sents)), list(converted.noun_chunks)) == (2, [])
