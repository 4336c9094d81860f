"""What ask, compress and ontology share: the reader of documents, and the choice of a model."""

import json
import random
from pathlib import Path

import pytest
from saved_documents import every_kind

import mbsp
from mbsp.apps.ontology import extract_ontology

NOUNS, ADJECTIVES, VERBS = (
    "chat chien loup renard lapin cheval".split(),
    "noir gris sauvage".split(),
    "mange regarde cherche".split(),
)


def outcomes(run, *inputs, text=None):
    sentences = run("compress", "--rate", "1", *inputs, text=text).stdout
    terms = json.loads(run("ontology", "--json", "--nouns", "1", *inputs, text=text).stdout)["terms"]
    reply = json.loads(run("ask", "--json", "Who bought a book?", *inputs, text=text).stdout)
    return sentences, *({row["text"]: row["count"] for row in rows} for rows in (terms, reply["answers"]))


def test_one_text_in_every_kind_of_file_gives_the_same_results(run):
    for library in ("openpyxl", "pyarrow", "docx"):
        pytest.importorskip(library)
    files = every_kind()
    sentences, terms, answers = outcomes(run, text=files["a.jsonl"])
    assert sentences.endswith("Mary bought a book.\n") and terms and answers == {"Mary": 1}
    Path("all").mkdir()
    for name, data in files.items():
        Path("all", name).write_bytes(data)
    counts = ({text: len(files) * count for text, count in own.items()} for own in (terms, answers))
    assert outcomes(run, "all") == (sentences * len(files), *counts)


def test_compress_says_where_each_sentence_is_from(run):
    Path("a.txt").write_text("It rains.\n\nIt snows.")
    Path("b.csv").write_text("key,body\nk1,It hails.\n")
    Path("c.txt").write_text("\nIt thaws.")
    rows = map(json.loads, run("compress", "--json", "a.txt", "c.txt").stdout.splitlines())
    assert [(row["file"], row["line"]) for row in rows] == [("a.txt", 1), ("a.txt", 3), ("c.txt", 2)]
    row = json.loads(run("compress", "--json", "b.csv", "--text-key", "body", "--id-key", "key").stdout)
    assert (row["id"], row["line"], row["original"]) == ("k1", 2, "It hails.")


@pytest.fixture(scope="module")
def french(tmp_path_factory):
    """A model from a made-up treebank with universal tags, whose adjectives follow their nouns."""
    rng, folder, blocks = random.Random(0), tmp_path_factory.mktemp("french"), []
    for _ in range(200):
        rows = [
            ("le", "DET", "_", 2, "det"),
            (rng.choice(NOUNS), "NOUN", "_", 3, "nsubj"),
            (rng.choice(VERBS), "VERB", "VerbForm=Fin", 0, "root"),
            *[("pas", "ADV", "Polarity=Neg", 3, "advmod")] * (rng.random() < 0.2),
        ]
        noun = len(rows) + 2
        rows += [("le", "DET", "_", noun, "det"), (rng.choice(NOUNS), "NOUN", "_", 3, "obj")]
        rows += [(rng.choice(ADJECTIVES), "ADJ", "_", noun, "amod"), (".", "PUNCT", "_", 3, "punct")]
        blocks.append(
            "".join(
                f"{n}\t{word}\t{word}\t{tag}\t_\t{features}\t{head}\t{label}\t_\t_\n"
                for n, (word, tag, features, head, label) in enumerate(rows, 1)
            )
        )
    (folder / "fr.conllu").write_text("\n".join(blocks) + "\n")
    mbsp.train(folder / "fr.conllu").save(folder / "fr.mbsp")
    return folder / "fr.mbsp"


def test_ontology_works_with_a_treebanks_model(french):
    text = "le chat mange le lapin gris . le chien mange le lapin gris ."
    ontology = extract_ontology(text, mbsp.load(french), clusters=1)
    assert [(term.text, term.head, term.count) for term in ontology.terms] == [
        ("lapin gris", "lapin", 2),
        ("chat", "chat", 1),
        ("chien", "chien", 1),
    ]
    assert ontology.language == ""


@pytest.mark.parametrize("command", [["compress"], ["ask", "Qui mange le lapin ?"]])
def test_a_command_that_knows_only_english_says_so(run, french, command):
    result = run(*command, "--model", french, text="le chat mange le lapin gris .")
    assert result.exit_code == 1 and "only on English" in result.stderr and not result.stdout
