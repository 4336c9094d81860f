import json
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest

import mbsp
from mbsp.apps.ontology import Cluster, IsA, Ontology, Term, extract_ontology, gather_evidence, render
from mbsp.tokenizer import tokenize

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


def verb_contexts(text):
    return set(gather_evidence([tokenize(text)]).verbs)


def test_a_noun_has_the_same_role_in_either_voice():
    expected = {("dog", "subject of chase"), ("cat", "object of chase")}
    assert (
        verb_contexts("The dog chased the cat.")
        == verb_contexts("The cat was chased by the dog.")
        == expected
    )
    assert verb_contexts("The cat was chased.") == {("cat", "object of chase")}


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
    [
        "A whale is not a fish.",
        "The result was a mess.",
        "Tom claims that a whale is a fish.",
        "If a whale is a fish, we stop.",
        "The dog is a member of the family.",
        "A dog is a pet. A pet is a dog.",
    ],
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


@pytest.mark.parametrize(("ours", "theirs"), [("skos", "xml"), ("turtle", "turtle")])
def test_rdflib_reads_the_skos(ours, theirs):
    rdflib = pytest.importorskip("rdflib")
    graph, skos = rdflib.Graph().parse(data=render(ODD_ONTOLOGY, ours), format=theirs), rdflib.SKOS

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


def test_a_suffix_gives_its_format_or_a_refusal(run):
    run("ontology", "-o", "o.ttl", text="Dogs bark.")
    assert Path("o.ttl").read_text().startswith("@prefix skos:")
    result = run("ontology", "-o", "o.owl", text="Dogs bark.")
    assert "no format has this suffix" in result.stderr and not Path("o.owl").exists()


@pytest.mark.parametrize("name", ["o.txt", "o.json", "o.rdf", "o.ttl", "o.dot"])
def test_an_ontology_replaces_only_an_ontology(run, name):
    assert [run("ontology", "-o", name, text="Dogs bark.").exit_code for _ in range(2)] == [0, 0]
    Path(name).write_text("My notes")
    assert run("ontology", "-o", name, text="Dogs bark.").exit_code == 1
    assert Path(name).read_text() == "My notes"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_lack_of_memory_is_one_message():
    command = ["sh", "-c", 'ulimit -v 400000; exec "$0" -m mbsp ontology', sys.executable]
    done = subprocess.run(command, input=CORPUS, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 or done.stderr.startswith("mbsp: out of memory")
