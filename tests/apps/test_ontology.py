import json
import shutil
from itertools import product
from pathlib import Path

import pytest

import mbsp
from mbsp.apps.ontology import Cluster, IsA, Ontology, Term, extract_ontology, render
from mbsp.apps.slots import find_slots

FOODS, VEHICLES, PEOPLE = ("apple", "cake", "sandwich"), ("car", "truck", "bus"), ("woman", "man", "teacher")
CORPUS = " ".join(
    f"The {person} {verb} the {noun}."
    for verbs, nouns in ((("ate", "cooked"), FOODS), (("drove", "repaired"), VEHICLES))
    for person, verb, noun in product(PEOPLE, verbs, nouns)
)
ODD = 'a <b> & "c" \\N'
ODD_ONTOLOGY = Ontology(
    9, (Term(ODD, "N", 2),), (Cluster((ODD, "café"), (ODD,), 0.5),), (IsA(ODD, "café", 1, "is a", ""),)
)


def links(text):
    return {(link.narrower, link.broader) for link in extract_ontology(text, nouns=1).links}


def slots(text):
    batch = mbsp.parse(text).batch
    table, lemmas = find_slots(batch), batch.tokens.labels["lemma"]
    rows = zip(table.ints["verb"], table.labels["role"].tolist(), table.ints["filler"], strict=True)
    return {(lemmas[verb], role, lemmas[filler]) for verb, role, filler in rows}


def test_slots_are_the_same_in_either_voice():
    expected = {("chase", "SBJ", "dog"), ("chase", "OBJ", "cat")}
    assert slots("The dog chased the cat.") == slots("The cat was chased by the dog.") == expected


def test_terms_are_counted_without_determiners_or_plurals():
    terms = extract_ontology("The red car stopped. We sold several red cars. She saw a dog.", nouns=1).terms
    assert terms == (Term("red car", "car", 2), Term("dog", "dog", 1))


@pytest.mark.parametrize("verbs_only", [False, True])
def test_nouns_cluster_by_their_verbs(verbs_only):
    clusters = extract_ontology(CORPUS, clusters=3, verbs_only=verbs_only).clusters
    assert {frozenset(cluster.nouns) for cluster in clusters} == set(
        map(frozenset, (FOODS, VEHICLES, PEOPLE))
    )
    assert any("object of eat" in cluster.contexts for cluster in clusters if "apple" in cluster.nouns)


@pytest.mark.parametrize(
    "text",
    [
        "They keep animals such as dogs and cats.",
        "They keep such animals as dogs or cats.",
        "They keep dogs, cats and other animals.",
        "They keep many animals, including dogs and cats.",
        "They like animals, especially dogs and cats.",
        "A dog is an animal. A cat is a kind of animal.",
    ],
)
def test_patterns_give_is_a_links(text):
    assert links(text) == {("dog", "animal"), ("cat", "animal")}


@pytest.mark.parametrize(
    "text",
    ["A whale is not a fish.", "The dog is a member of the family.", "A dog is a pet. A pet is a dog."],
)
def test_denials_parts_and_contradictions_give_no_link(text):
    assert links(text) == set()


@pytest.mark.parametrize("text", ["", "!", "Go.", "Dogs bark."])
def test_tiny_texts_give_tiny_ontologies(text):
    ontology = extract_ontology(text)
    assert (ontology.clusters, ontology.links) == ((), ())


def test_threads_do_not_change_the_result():
    texts = [CORPUS] * 150
    assert extract_ontology(texts, threads=1) == extract_ontology(texts, threads=3)


def test_too_many_nouns_are_refused():
    with pytest.raises(mbsp.SettingsError, match="5,000"):
        extract_ontology(CORPUS, nouns=5001)


def test_rdflib_reads_the_skos():
    rdflib = pytest.importorskip("rdflib")
    graph, skos = rdflib.Graph().parse(data=render(ODD_ONTOLOGY, "skos"), format="xml"), rdflib.SKOS

    def label(node):
        return str(graph.value(node, skos.prefLabel))

    assert [tuple(map(label, pair)) for pair in graph.subject_objects(skos.broader)] == [(ODD, "café")]
    assert set(map(label, graph.objects(None, skos.member))) == {ODD, "café"}


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_the_picture_shows_terms_as_text():
    assert "a &lt;b&gt; &amp; &quot;c&quot; \\N" in render(ODD_ONTOLOGY, "svg").decode()


def test_the_command_chooses_the_format_by_option_or_name(run):
    Path("a.txt").write_text(f"{CORPUS} They sell vehicles such as trucks.")
    printed = run("ontology", "a.txt", "--json").stdout
    assert json.loads(printed)["links"][0]["broader"] == "vehicle"
    assert "truck -> vehicle" in run("ontology", "a.txt").stdout
    run("ontology", "a.txt", "-o", "out.json")
    assert Path("out.json").read_text() == printed
    assert run("ontology", "a.txt", "-o", "a.txt").exit_code == 1
