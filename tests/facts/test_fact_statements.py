"""What the English model finds. Any one sentence may be misparsed, so most bounds are shares."""

import pickle
from dataclasses import replace
from pathlib import Path

import pytest

import mbsp
from mbsp.errors import ModelError
from mbsp.pipeline import Pipeline

HERE = Path(__file__).parent
CASES = [line.split("\t") for line in (HERE / "cases.tsv").read_text("utf-8").splitlines()[1:]]
TEXT = "\n\n".join(dict.fromkeys(text for text, *_ in CASES))
MODEL = mbsp.load()
BY_WORD_ORDER = MODEL.without(*(stage.name for stage in MODEL.stages if stage.name == "links"))


def plain(*parts):
    words = " ".join(filter(None, parts)).lower().split()
    return " ".join(word for word in words if word not in ("a", "an", "the"))


def statuses(model, text, subject, rest):
    """Those of the facts that read so, alone or with one extra."""
    found = set()
    for fact in model.parse(text).facts:
        readings = {plain(fact.predicate, fact.object)}
        for extra in fact.extras:
            readings.add(plain(fact.predicate, fact.object, extra.text))
            readings.add(plain(fact.predicate.rpartition(" ")[0], extra.text))
        if plain(fact.subject) == plain(subject) and plain(rest) in readings:
            found.add(fact.status)
    return found


@pytest.mark.parametrize(("model", "least"), [(MODEL, 0.88), (BY_WORD_ORDER, 0.85)], ids=["links", "order"])
def test_hard_cases_are_mostly_right_and_never_wrongly_asserted(model, least):
    found = [(case, statuses(model, *case[:3])) for case in CASES]
    assert [case for case, given in found if "asserted" in given and case[3] != "asserted"] == []
    missed = [case for case, given in found if given != {case[3]}]
    assert len(missed) <= (1 - least) * len(CASES), missed


def test_the_whole_record_of_a_reported_and_negated_passive():
    text = "Reuters said that the studio was not acquired by Acme Corp. on May 3, 2021."
    record = mbsp.parse(text).facts[1].to_dict()
    assert 0.5 < record.pop("confidence") < 1
    assert record == {
        "subject": "Acme Corp.", "predicate": "acquire", "object": "the studio",
        "extras": [{"text": "on May 3, 2021", "role": "time", "start": 60, "end": 74}],
        "status": "reported", "negated": True, "source": "Reuters",
        "subject_type": "ORG", "object_type": None,
        "subject_start": 49, "subject_end": 59, "verb_start": 37, "object_start": 18, "object_end": 28,
        "words": ["the studio", "was not acquired by", "Acme Corp.", "on May 3, 2021"], "sentence": text,
    }  # fmt: skip


def test_a_governor_that_the_profile_does_not_list_leaves_its_clause_open():
    text = "The surgeons managed to save the leg."
    forgetful = Pipeline(
        MODEL.stages, profile={**MODEL.profile, "facts": {**MODEL.profile["facts"], "governors": []}}
    )
    assert statuses(MODEL, text, "surgeons", "save leg") == {"asserted"}
    assert statuses(forgetful, text, "surgeons", "save leg") == {"possible"}


def test_a_model_that_cannot_tell_says_so():
    silent = Pipeline(MODEL.stages, profile={**MODEL.profile, "facts": {}})
    doc = silent.parse("The firm did not buy the mine.")
    assert [(triple.negated, triple.status) for triple in doc.triples] == [(None, None)]
    with pytest.raises(ModelError, match="negation"):
        _ = doc.facts
    with pytest.raises(ModelError, match="relations"):
        _ = MODEL.without("relations").parse("It rained.").facts
    with pytest.raises(ModelError, match="relations"):
        MODEL.without("chunker").with_facts()


@pytest.mark.parametrize(
    ("text", "negated", "status"),
    [
        ("The firm bought the mine.", False, "asserted"),
        ("The firm failed to buy the mine.", True, "negated"),
        ("The firm no longer owns the mine.", True, "negated"),
        ("Neither the firm nor the bank bought the mine.", True, "negated"),
        ("The firm did not fail to buy the mine.", False, "asserted"),
        ("The firm may not buy the mine.", True, "possible"),
        ("The bank said that the firm bought the mine.", False, "reported"),
    ],
)
def test_triples_have_a_polarity_and_a_status(text, negated, status):
    triples = [triple for triple in mbsp.parse(text).triples if str(triple.object) == "mine"]
    assert {(triple.negated, triple.status) for triple in triples} == {(negated, status)}


def test_a_triple_has_the_whole_date():
    doc = mbsp.parse("The firm bought the plant on November 1, 2011.")
    assert doc.triples[0].time.phrase.text == doc.to_pandas("triples").time[0] == "on November 1, 2011"


def records(docs):
    return [[fact.to_dict() for fact in doc.facts] for doc in docs]


def test_facts_are_the_same_however_they_are_reached():
    texts = [TEXT, "", "Nothing.", TEXT[:300]]
    expected = records(map(MODEL.parse, texts))
    assert len(expected[0]) > len(CASES) // 2
    assert records(MODEL.parse_many(texts)) == expected
    assert records(map(MODEL.with_facts().parse, texts)) == expected
    assert records(pickle.loads(pickle.dumps(doc)) for doc in MODEL.parse_many(texts)) == expected
    doc = MODEL.parse(TEXT)
    assert [fact for sentence in doc.sentences for fact in sentence.facts] == doc.facts
    assert pickle.loads(pickle.dumps(doc.facts[3])).to_dict() == expected[0][3]


def test_asking_for_facts_leaves_the_parse_as_it_was():
    doc = MODEL.parse(TEXT)
    before = doc.format("jsonl")
    assert doc.facts
    assert not doc.batch.facts.ints
    assert mbsp.Doc(TEXT, replace(doc.batch)).format("jsonl") == before


def test_offsets_point_at_the_words_and_line_ends_become_spaces():
    text = TEXT.replace(" the ", "\r\nthe ")
    for fact in mbsp.parse(text).facts:
        for extra in fact.extras:
            assert text[extra.start : extra.end].split() == extra.text.split()
        written = [" ".join(span.text.split()) for span in (fact.subject_span, fact.object_span) if span]
        assert all(any(phrase in words for words in fact.words) for phrase in written)
        assert not any("\n" in words for words in fact.words)


def test_the_table_says_what_the_views_say():
    docs = list(mbsp.parse_many([TEXT, "No.", TEXT[:300]]))
    frame = mbsp.to_pandas(docs, "facts").astype(object)
    rows = frame.where(frame.notna(), None).to_dict("records")
    facts = [(number, fact) for number, doc in enumerate(docs) for fact in doc.facts]
    for row, (number, fact) in zip(rows, facts, strict=True):
        record = fact.to_dict() | {"doc": number, "text": fact.sentence.text, "sentence": fact.sentence.index}
        record |= {"extras": "; ".join(e.text for e in fact.extras) or None, "confidence": fact.confidence}
        assert row == {name: record[name] for name in row}


def test_a_parse_with_facts_is_written_like_any_other():
    doc = MODEL.with_facts().parse(TEXT)
    assert any(fact.verb is None for fact in doc.facts)
    assert pickle.loads(pickle.dumps(doc)).format("conll") == MODEL.parse(TEXT).format("conll")


@pytest.mark.parametrize("marks", ['""', "“”"])
def test_the_middle_of_a_quotation_is_reported(marks):
    text = "{}We had a bad year. The bank closed the mine. We lost money,{} he said. The town has a school."
    assert statuses(MODEL, text.format(*marks), "bank", "close mine") == {"reported"}
    assert statuses(MODEL, text.format(*marks), "town", "have school") == {"asserted"}


def test_a_quotation_ends_with_its_document():
    texts = [
        '"We had a bad year. The bank closed the mine.',
        'The town has a school. We lost money," he said.',
    ]
    assert records(MODEL.with_facts().parse_many(texts)) == records(map(MODEL.parse, texts))
    assert statuses(MODEL, texts[0], "bank", "close mine") == {"asserted"}


def test_a_list_of_subjects_after_says_is_reported():
    text = "The minister says wheat, barley and oats are in short supply."
    for subject in ("wheat", "barley", "oats"):
        assert statuses(MODEL, text, subject, "be in short supply") == {"reported"}


@pytest.mark.parametrize(
    ("text", "objects"),
    [
        ("The survey found half of the farmers had debts.", ["half of the farmers had debts"]),
        ("The signs are fever, cough, pain and fatigue.", ["fever, cough, pain and fatigue"]),
        (
            '"Prices fell, the mine closed and we left," she said.',
            ["Prices fell, the mine closed and we left"],
        ),
    ],
)
def test_an_object_is_not_cut_where_a_part_would_be_untrue(text, objects):
    assert [fact.object for fact in mbsp.parse(text).facts if fact.status == "asserted"] == objects


def test_a_bare_demonstrative_is_no_subject_of_an_asserted_fact():
    facts = mbsp.parse("This shows that the drug lowers the risk.").facts
    assert [fact.subject for fact in facts] == ["the drug"]
