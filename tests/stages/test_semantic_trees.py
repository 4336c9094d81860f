import pytest
from nltk import Tree

from mbsp.corpus.trees import example_of


def example(text):
    return example_of(Tree.fromstring(text))


def links(text, layer):
    found = example(text)
    return {(found.words[head], found.words[word], kind) for head, word, kind in found.links[layer]}


PASSIVE = """(S (NP-SBJ-1 (DT The) (NN roof)) (VP (VBD was) (VP (VBN repaired) (NP (-NONE- *-1))
    (PP (IN by) (NP-LGS (NP (NNP Ann) (POS 's)) (NN son))) (NP-TMP (NN yesterday)))) (. .))"""
RELATIVE = """(NP (NP (DT the) (NN novel)) (SBAR (WHNP-1 (WDT that))
    (S (NP-SBJ (NNS critics)) (VP (VBD praised) (NP (-NONE- *T*-1))))))"""


def test_empty_elements_are_no_words_and_possessives_open_a_chunk():
    found = example(PASSIVE)
    assert found.words == "The roof was repaired by Ann 's son yesterday .".split()
    assert found.labels["chunk"] == "B-NP I-NP B-VP I-VP B-PP B-NP B-NP I-NP B-NP O".split()


def test_a_passive_has_a_surface_subject_an_agent_and_no_object():
    assert links(PASSIVE, "relation") == {("repaired", "roof", "SBJ"), ("repaired", "yesterday", "ADV")}
    assert links(PASSIVE, "function") == {("repaired", "by", "LGS"), ("repaired", "yesterday", "TMP")}


def test_a_displaced_pronoun_counts_where_its_trace_is():
    assert links(RELATIVE, "relation") == {("praised", "critics", "SBJ"), ("praised", "that", "OBJ")}
    assert links(RELATIVE, "attachment") == {("novel", "that", "REL")}


@pytest.mark.parametrize(
    ("marks", "function"),
    [
        *((f"-{mark}", mark) for mark in "TMP LOC DIR MNR PRP EXT CLR".split()),
        *[("-PUT", "LOC"), ("-DTV", "CLR"), ("-LOC-CLR", "LOC"), ("-TMP=2", "TMP"), ("", "")],
    ],
)
def test_function_tags(marks, function):
    text = f"(S (NP-SBJ (PRP It)) (VP (VBD went) (PP{marks} (IN at) (NP (NN that)))))"
    assert links(text, "function") == {("went", "at", function)}


def test_a_phrase_under_a_noun_attaches_to_it_and_has_no_function():
    text = "(S (NP-SBJ (NP (NNS Shops)) (PP-LOC (IN in) (NP (NN town)))) (VP (VBD closed)))"
    assert links(text, "attachment") == {("Shops", "in", "PP")}
    assert links(text, "function") == set()


def test_conjoined_verbs_share_their_subject_and_keep_their_objects():
    text = """(S (NP-SBJ (PRP She))
        (VP (VP (VBD gave) (NP (PRP him)) (NP (NN tea))) (CC and) (VP (VBD felt) (ADJP-PRD (JJ kind)))))"""
    assert links(text, "relation") == {
        ("gave", "She", "SBJ"), ("gave", "him", "IOBJ"), ("gave", "tea", "OBJ"),
        ("felt", "She", "SBJ"), ("felt", "kind", "PRD"),
    }  # fmt: skip


def test_without_function_tags_relations_are_unknown():
    assert set(example("(S (NP (PRP It)) (VP (VBD rained)))").links) == {"attachment"}


def test_a_word_needs_a_tag():
    with pytest.raises(ValueError, match="'big' has no tag"):
        example("(NP big (NN dog))")
