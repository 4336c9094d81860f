import csv
import json
import random

import numpy as np
import pytest
from click.testing import CliRunner

import mbsp
from mbsp.cli import main
from mbsp.data.corpus import Example
from mbsp.data.strings import Strings

GENERAL = "Anna Smith visited the old museum in Paris with her brother."
DRUGS = {"zolpa extract": "DRUG", "zolpa": "PLANT", "WHO": "AGENCY", "extract of malt": "FOOD"}


def entities(model, text):
    return [(entity.type, entity.text) for entity in model(text).entities]


def gene_sentences(count, seed):
    chance = random.Random(seed)
    for _ in range(count):
        one, other = (f"{chance.choice(['IL', 'TNF', 'CD'])}-{chance.randrange(999)}" for _ in range(2))
        words = [one, chance.choice(["upregulates", "binds"]), other, "kinase", "receptors", "."]
        labels = {"tag": "SYM VBZ SYM NN NNS .".split(), "entity": "B-GENE O B-GENE I-GENE O O".split()}
        yield Example(words, labels, source="genes")


@pytest.mark.parametrize("count", [10, 100])
def test_a_domain_is_learned_saved_and_leaves_other_text_alone(tmp_path, count):
    mbsp.adapt(corpus=list(gene_sentences(count, 0))).save(tmp_path / "genes.mbsp")
    model = mbsp.load(tmp_path / "genes.mbsp")
    scores = mbsp.evaluate(list(gene_sentences(30, 1)), model)
    assert scores["tag_accuracy"] == scores["entity_f1"] == 100
    assert model(GENERAL).format("jsonl") == mbsp.parse(GENERAL).format("jsonl")
    assert "genes" in {n.source for n in mbsp.explain("CD-4 binds IL-2 kinase", model)[0].neighbors}


def test_types_that_the_corpus_does_not_mark_are_not_forgotten():
    people, fruits = "Mary John Susan Peter David".split(), "kiwis mangoes plums figs".split()
    corpus = [
        Example([person, "bought", fruit, "."], {"entity": ["O", "O", "B-FRUIT", "O"]})
        for person in people
        for fruit in fruits
    ]
    assert entities(mbsp.adapt(corpus=corpus), "Mary bought figs.") == [("PERSON", "Mary"), ("FRUIT", "figs")]


def test_a_lexicon_limits_tags_and_gives_lemmas(tmp_path):
    (tmp_path / "words.txt").write_text("blorfi NNS blorfus\ngleep nn|VB\n")
    model = mbsp.adapt(lexicon=tmp_path / "words.txt")
    found = [(t.tag, t.lemma) for t in model("Blorfi want to gleep a gleep.")]
    assert [found[0], found[3][0], found[5][0]] == [("NNS", "blorfus"), "VB", "NN"]


def test_the_first_and_longest_term_wins_and_case_matters_only_for_common_words():
    found = entities(mbsp.adapt(terms=DRUGS), "The WHO asked who sells Zolpa Extract of malt, or zolpa.")
    assert found == [("AGENCY", "WHO"), ("DRUG", "Zolpa Extract"), ("PLANT", "zolpa")]


@pytest.mark.parametrize("seed", range(5))
def test_terms_agree_with_a_scan_from_the_left(seed):
    chance, letters = random.Random(seed), ["qa", "qb", "qc"]
    terms = {" ".join(chance.choices(letters, k=chance.randint(1, 4))): f"T{n}" for n in range(8)}
    words, expected, start = chance.choices(letters, k=80), [], 0
    while start < len(words):
        runs = (" ".join(words[start : start + size]) for size in (4, 3, 2, 1))
        term = next((run for run in runs if run in terms), None)
        expected += [(terms[term], term)] if term else []
        start += len(term.split()) if term else 1
    found = entities(mbsp.adapt(terms=terms), " ".join(words))
    assert [entity for entity in found if entity[0] in terms.values()] == expected


@pytest.mark.parametrize(
    "text",
    [
        "1,2-diol\tDRUG\nzolpa\tPLANT\n",
        '\ufeffTerm,Type\r\n"1,2-diol",DRUG\r\n,\r\nzolpa, PLANT,\r\n',
        "Our terms;\n\nterm;type\n1,2-diol;DRUG\nzolpa;PLANT",
    ],
)
def test_term_lists_as_people_save_them(tmp_path, text):
    (tmp_path / "terms.csv").write_bytes(text.encode())
    model = mbsp.adapt(terms=tmp_path / "terms.csv")
    assert entities(model, "The term is 1,2-diol or zolpa.") == [("DRUG", "1,2-diol"), ("PLANT", "zolpa")]


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("--terms", "aspirin\nzolpa\n", "list.txt:1: expected a term and its type"),
        ("--terms", "\n", "is empty"),
        ("--lexicon", "zolpa,NOUNISH\n", "has the tag 'NOUNISH'"),
        ("--", "de/LID kat/N\n", "another tag set"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, option, text, message):
    (path := tmp_path / "list.txt").write_text(text)
    result = CliRunner().invoke(main, ["adapt", "-o", str(tmp_path / "new"), option, str(path)])
    assert result.exit_code == 1 and message in result.stderr
    assert not (tmp_path / "new").exists()


def test_a_header_says_which_column_is_which(tmp_path):
    (tmp_path / "terms.csv").write_text("Type,Remarks,Term\nDRUG,,aspirin\ndrug,new,zolpa\nDRUG,,malt\n")
    model = mbsp.adapt(terms=tmp_path / "terms.csv")
    assert entities(model, "Take aspirin or zolpa.") == [("DRUG", "aspirin"), ("DRUG", "zolpa")]


def test_a_term_gives_way_to_a_longer_name_and_needs_its_capitals():
    model = mbsp.adapt(terms={"Best Buy": "ORG", "Apple": "ORG", "Heart Attack": "DISEASE"})
    text = "Apple Computer, Inc. is the best buy."
    assert entities(model, text) == entities(mbsp.parse, text) and len(entities(model, text)) == 1
    found = entities(model, "He had a heart attack at BEST BUY, and ate an apple.")
    assert found == [("DISEASE", "heart attack"), ("ORG", "BEST BUY")]


def test_a_term_is_found_in_the_plural():
    model = mbsp.adapt(terms={"beta blocker": "DRUG", "stem cell therapy": "CURE", "lead": "METAL"})
    assert entities(model, "Beta blockers led to stem cell therapies.") == [
        ("DRUG", "Beta blockers"), ("CURE", "stem cell therapies"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("aspirin,DRUG,D1\nzolpa,DRUG\n", []),
        ("Concept ID;Drug name;Category\r\nD1;aspirin;DRUG\r\n;zolpa;DRUG\r\n", []),
        ("id\tterm\nD1\taspirin\n\tzolpa\n", ["--type", "DRUG"]),
    ],
)
def test_an_id_reaches_entities_tables_and_json_lines(run, tmp_path, text, options):
    (tmp_path / "terms.csv").write_bytes(text.encode())
    assert run("adapt", "--terms", "terms.csv", "-o", "new.mbsp", *options).exit_code == 0
    sentence = "We gave aspirin and zolpa."
    doc = mbsp.load("new.mbsp")(sentence)
    assert [(entity.text, entity.id) for entity in doc.entities] == [("aspirin", "D1"), ("zolpa", None)]
    assert [entity.get("id") for entity in json.loads(doc.format("jsonl"))["entities"]] == ["D1", None]
    assert mbsp.to_pandas(doc, "entities")["id"].fillna("").tolist() == ["D1", ""]
    table = run("parse", "--model", "new.mbsp", "--table", "entities", text=sentence).output
    assert [row["term_id"] for row in csv.DictReader(table.splitlines())] == ["D1", ""]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("D1,aspirin,DRUG\nD2,zolpa,DRUG\n", "which column"),
        ("1,2-diol,DRUG\nzolpa,DRUG\n", "csv:1: expected"),
    ],
)
def test_a_third_column_that_may_be_no_id_is_not_guessed_at(tmp_path, text, message):
    (tmp_path / "terms.csv").write_text(text)
    with pytest.raises(mbsp.InputError, match=message):
        mbsp.adapt(terms=tmp_path / "terms.csv")


def test_a_new_type_is_found_in_a_general_sentence():
    corpus = list(gene_sentences(60, 0))
    for example in corpus[::2]:
        example.words[0] = "zolpase"
    model, text = mbsp.adapt(corpus=corpus), GENERAL.replace("her brother", "zolpase")
    assert [token.tag for token in model(text)] == [token.tag for token in mbsp.parse(text)]  # no gene talk
    assert entities(model, text) == [*entities(mbsp.parse, GENERAL), ("GENE", "zolpase")]


def test_an_adapted_model_does_not_give_its_text_away(tmp_path):
    secret = Example("my password is hunter2xq ok".split(), {"tag": "PRP$ NN VBZ NN UH".split()})
    model = mbsp.adapt(corpus=[secret, *gene_sentences(40, 0)], terms={"zolpaxine": "DRUG"})
    saved = repr([overlay.state() for stage in model.stages for overlay in getattr(stage, "overlays", ())])
    (domain,) = model["tagger"].overlays
    named = [name for vocabulary in domain.labeler.vocabularies.values() for name in vocabulary.names]
    assert not any(word in text for word in ("hunter2", "password", "zolpaxine") for text in (saved, *named))
    hashes = Strings.of(secret.words).hashes
    assert np.array_equal(np.argsort(domain.gate.words.find(hashes, 0)), np.argsort(hashes))
