import pytest

import mbsp
from mbsp.corpus.clauses import clause_links
from mbsp.corpus.dependencies import Tree
from mbsp.corpus.reading import read_corpus

CLASSES = {
    "V": "VERB",
    "M": "AUX",
    "N": "NOUN",
    "P": "PRON",
    "J": "ADJ",
    "I": "ADP",
    "C": "CCONJ",
    ",": "PUNCT",
}


def links(sentence):
    """Each word is written word/tag/head/label, and heads count from 1."""
    words, tags, heads, labels = map(list, zip(*(word.split("/") for word in sentence.split()), strict=True))
    classes = [CLASSES.get(tag[0], "PART") for tag in tags]
    tree = Tree(classes, tags, words, [int(head) - 1 for head in heads], labels)
    return {f"{words[head]} {kind} {words[word]}" for head, word, kind in clause_links(tree)}


@pytest.mark.parametrize(
    ("universal", "spacy", "expected"),
    [
        (
            "Al/NNP/2/nsubj left/VBD/0/root without/IN/4/mark paying/VBG/2/advcl up/RP/4/compound:prt",
            "Al/NNP/2/nsubj left/VBD/0/root without/IN/2/prep paying/VBG/3/pcomp up/RP/4/prt",
            {"left ADV paying", "paying PRT up"},
        ),
        (
            "Al/NNP/2/nsubj said/VBD/0/root it/PRP/5/nsubj is/MD/5/cop safe/JJ/2/ccomp",
            "Al/NNP/2/nsubj said/VBD/0/root it/PRP/4/nsubj is/MD/2/ccomp safe/JJ/4/acomp",
            {"said COMP is"},
        ),
        (
            "tea/NN/0/root ,/,/3/punct milk/NN/1/conj and/CC/5/cc jam/NN/1/conj",
            "tea/NN/0/root ,/,/1/punct milk/NN/1/conj and/CC/3/cc jam/NN/3/conj",
            {"tea CONJ milk", "milk CONJ jam"},
        ),
        (
            "cost/NN/0/root of/IN/3/mark building/VBG/1/acl",
            "cost/NN/0/root of/IN/1/prep building/VBG/2/pcomp",
            {"cost NOUN building"},
        ),
        (
            "Al/NNP/0/root ,/,/3/punct cook/NN/1/appos who/PRP/5/nsubj sings/VBZ/3/acl:relcl",
            "Al/NNP/0/root ,/,/1/punct cook/NN/1/appos who/PRP/5/nsubj sings/VBZ/3/relcl",
            {"Al APPOS cook", "cook REL sings"},
        ),
        (
            "Rome/NNP/4/nsubj he/PRP/3/nsubj said/VBD/4/parataxis fell/VBD/0/root",
            "Rome/NNP/4/nsubj he/PRP/3/nsubj said/VBD/4/parataxis fell/VBD/0/root",
            {"said COMP fell"},
        ),
        (
            "it/PRP/2/nsubj rained/VBD/0/root ;/,/2/punct we/PRP/5/nsubj left/VBD/2/parataxis it/PRP/5/obj",
            "it/PRP/2/nsubj rained/VBD/5/ccomp ;/,/5/punct we/PRP/5/nsubj left/VBD/0/root it/PRP/5/dobj",
            set(),
        ),
    ],
)
def test_both_schemes_give_the_same_links(universal, spacy, expected):
    assert links(universal) == links(spacy) == expected


def test_links_are_learned_from_a_treebank_and_run_only_for_facts(tmp_path):
    def sentence(name, job, verb):
        rows = [
            (name, "PROPN", "NNP", 6, "nsubj"), (",", "PUNCT", ",", 4, "punct"),
            ("the", "DET", "DT", 4, "det"), (job, "NOUN", "NN", 1, "appos"),
            (",", "PUNCT", ",", 4, "punct"), (verb, "VERB", "VBD", 0, "root"),
        ]  # fmt: skip
        lines = (f"{n}\t{w}\t{w}\t{u}\t{x}\t_\t{h}\t{d}\t_\t_\n" for n, (w, u, x, h, d) in enumerate(rows, 1))
        return "".join(lines) + "\n"

    names, jobs, verbs = ["Anna", "Omar", "Lena"], ["baker", "pilot", "judge"], ["resigned", "arrived"]
    (path := tmp_path / "jobs.conllu").write_text(
        "".join(sentence(n, j, v) for n in names for j in jobs for v in verbs)
    )
    base = mbsp.load()
    mbsp.train(read_corpus(path), stages="links", base=base).save(tmp_path / "model.mbsp")
    model = mbsp.load(tmp_path / "model.mbsp")
    assert model.names == base.names
    doc = model.parse("Maria, the mayor, resigned.")
    assert "link" not in doc.batch.chunks.labels
    assert ("Maria", "be", "the mayor") in map(tuple, doc.facts)
