import json
import random
from pathlib import Path

import pytest
from saved_documents import every_kind

import mbsp
from mbsp.corpus import dependencies
from mbsp.io.documents import Document, read_documents
from mbsp.training.distill import labelling, tiger
from mbsp.training.distill.passages import LONGEST_PASSAGE, passages_of
from mbsp.training.distill.run import hold_out
from mbsp.training.distill.teacher import SpacyTeacher, Word

spacy = pytest.importorskip("spacy")

NOUNS = "dog cat farmer well-wisher pilot nurse baker horse".split()
VERBS = "saw liked chased fed called".split()
NAMES = "Anna Boris Chen Dora".split()
LABELLED = []


@spacy.Language.component("toy_parser")
def toy_parser(doc):
    """Parses sentences like "Anna saw the dog ."."""
    if len(doc) > 1:  # The patterns of names pass here too.
        LABELLED.append(doc.text)
    for sentence in list(doc.sents):
        verb = next((token for token in sentence if token.pos_ == "VERB"), sentence[0])
        for token in sentence:
            if token.pos_ == "DET":
                token.head, token.dep_ = token.nbor(), "det"
            else:
                role = "nsubj" if token.i < verb.i else "ROOT" if token == verb else "dobj"
                token.head, token.dep_ = verb, "punct" if token.is_punct else role
    return doc


def teacher(*parts, language="en"):
    nlp = spacy.blank(language)
    if "tags" in parts:
        ruler = nlp.add_pipe("attribute_ruler")
        classes = [(NOUNS, "NN", "NOUN"), (VERBS, "VBD", "VERB"), (NAMES, "NNP", "PROPN")]
        ruler.add([[{}]], {"TAG": "NN", "POS": "NOUN"})
        for words, tag, pos in [*classes, (["the"], "DT", "DET"), (["."], ".", "PUNCT")]:
            ruler.add([[{"ORTH": {"IN": words}}]], {"TAG": tag, "POS": pos})
    if "trees" in parts:
        nlp.add_pipe("toy_parser")
    if "names" in parts:
        nlp.add_pipe("entity_ruler").add_patterns([{"label": "FRIEND", "pattern": name} for name in NAMES])
    return nlp


@pytest.fixture(scope="module")
def text():
    sentences = [f"{name} {verb} the {noun}." for name in NAMES for verb in VERBS for noun in NOUNS]
    random.Random(0).shuffle(sentences)
    return "\n\n".join(" ".join(sentences[start : start + 4]) for start in range(0, len(sentences), 4))


@pytest.fixture
def distill(run, text, monkeypatch):
    monkeypatch.setattr(labelling, "SHARD_CHARACTERS", 1000)
    teacher("tags", "trees", "names").to_disk("teacher")
    Path("text.txt").write_text(text)
    LABELLED.clear()
    return lambda *more, source="text.txt", output="my.mbsp": run(
        "distill", source, "--teacher", "teacher", "-o", output, *more
    )


def test_the_model_copies_its_teacher(distill):
    result = distill("--json")
    scores = json.loads(result.stdout)
    assert scores["tag_accuracy"] == scores["relation_f1"] == scores["entity_f1"] == 100
    assert "part 2 of 4" in result.stderr and "with its labels, in my.mbsp.labelled" in result.stderr
    model = mbsp.load("my.mbsp")
    doc = model("Dora chased the well-wisher.")
    assert [token.tag for token in doc.tokens] == ["NNP", "VBD", "DT", "NN", "."]
    assert [(entity.text, entity.type) for entity in doc.entities] == [("Dora", "FRIEND")]
    assert {relation.type for relation in doc.relations} == {"SBJ", "OBJ"}
    assert model.card["agreement"] == scores


def test_a_second_run_labels_only_what_is_missing_and_not_its_own_files(distill):
    Path("texts").mkdir()
    Path("text.txt").rename("texts/text.txt")
    distill(source="texts", output="texts/my.mbsp")
    first, n_passages = Path("texts/my.mbsp").read_bytes(), len(LABELLED)
    Path("texts/my.mbsp.labelled/text-001.conllu").unlink()
    LABELLED.clear()
    result = distill(source="texts", output="texts/my.mbsp")
    assert 0 < len(LABELLED) < n_passages / 2 and result.stderr.count("already labelled") == 3
    assert Path("texts/my.mbsp").read_bytes() == first


def test_other_text_or_another_teacher_of_the_same_name_is_labelled_anew(tmp_path):
    def labelled(passage, *parts):
        return labelling.label([passage], SpacyTeacher(teacher(*parts)), tmp_path)[0].read_text()

    assert "Anna" in labelled("Anna saw the dog.", "tags")
    assert "Boris" in labelled("Boris saw the dog.", "tags")
    assert "B-FRIEND" in labelled("Boris saw the dog.", "tags", "names")


@pytest.mark.parametrize("output", ["text.txt", "notes.txt", "teacher", "nowhere/my.mbsp"])
def test_a_bad_output_is_refused_before_any_labelling(distill, text, output):
    Path("notes.txt").write_text("Mine.")
    assert distill(output=output).exit_code == 1
    assert not LABELLED and Path("text.txt").read_text() == text and Path("notes.txt").read_text() == "Mine."


def test_a_file_of_the_user_in_the_folder_is_kept(distill):
    Path("text-001.conllu").write_text("Mine.")
    assert distill("--labelled", ".").exit_code == 1
    assert not LABELLED and Path("text-001.conllu").read_text() == "Mine."


@pytest.mark.parametrize(("part", "stages"), [("tags", {"tagger"}), ("names", {"entities"})])
@pytest.mark.parametrize("language", ["en", "nl"])
def test_a_teacher_may_lack_a_parser_or_entities(text, part, stages, language):
    model = mbsp.distill(text, teacher(part, language=language))
    assert set(model.names) & {"tagger", "chunker", "relations", "entities"} == stages
    assert model.card["agreement"]["sentences"] >= 10


def test_what_cannot_work_gets_a_message(text):
    with pytest.raises(mbsp.ModelError, match="neither tags nor entities"):
        mbsp.distill(text, teacher())
    with pytest.raises(mbsp.ModelError, match="spaCy cannot load"):
        mbsp.distill(text, "no_such_pipeline")
    with pytest.raises(mbsp.InputError, match="too few different sentences"):
        mbsp.distill(["Anna saw the dog."] * 50, teacher("tags"))
    with pytest.raises(mbsp.InputError, match="no text"):
        mbsp.distill(" \n", teacher("tags"))


def test_trees_of_an_unknown_scheme_are_left_out(tmp_path):
    strange = SpacyTeacher(teacher("tags", "trees"))
    strange.dependency_labels = {"SUJ", "OBJ"}
    (sentence,) = mbsp.read_corpus(labelling.label(["Anna saw the dog."], strange, tmp_path))
    assert "tag" in sentence.labels and not sentence.links


def test_no_held_out_sentence_is_learned(text, tmp_path):
    paths = labelling.label([text, text], SpacyTeacher(teacher("tags")), tmp_path)
    learned, held_out = hold_out(list(mbsp.read_corpus(paths)))
    assert len(learned) + 2 * len(held_out) == 320 and len(held_out) >= 10
    assert not {tuple(item.words) for item in learned} & {tuple(item.words) for item in held_out}


@pytest.mark.parametrize("long", ["word " * 3000, "Anna left. " * 900, "字" * 9000, "A line.\r\n" * 900])
def test_a_long_paragraph_is_cut_and_nothing_is_lost(long):
    passages = list(passages_of([Document(None, long)]))
    assert max(map(len, passages)) <= LONGEST_PASSAGE
    assert "".join("".join(passages).split()) == "".join(long.split())
    assert "." not in long or all(passage.endswith(".") for passage in passages)


@pytest.mark.parametrize("language", ["en", "nl"])
def test_odd_characters_do_not_spoil_the_labelled_files(tmp_path, language):
    odd = [
        "# a\tb _ | =",
        "x\x1cy \x1f \x85 \u2028 z",
        "\u200b",
        "treat-\nment \u00ad",
        "a\0b \ud800",
        "1-2 <utt>",
    ]
    labeller = SpacyTeacher(teacher("tags", "names", language=language))
    paths = labelling.label(passages_of(Document(None, text) for text in odd), labeller, tmp_path)
    sentences = list(mbsp.read_corpus(paths, "conllu"))
    assert sentences[0].words[:4] == ["#", "a", "b", "_"] and len(sentences) >= len(odd) - 1


def test_given_words_are_kept():
    passages = list(passages_of([Document(None, "Anna didn't .\n\nYes . No .\n", tokenized=True)]))
    labelled = SpacyTeacher(teacher("tags")).label(passages)
    assert [tuple(word.text for word in sentence) for (sentence,) in labelled] == passages


def test_every_kind_of_file_gives_the_same_words(tmp_path):
    found, tagger = set(), SpacyTeacher(teacher("tags"))
    for name, data in every_kind().items():
        (tmp_path / name).write_bytes(data)
        passages = tagger.label(list(passages_of(read_documents(tmp_path / name))))
        found.add(tuple(word.text for passage in passages for sentence in passage for word in sentence))
    assert len(found) == 1


@pytest.mark.parametrize(
    ("words", "heads", "labels", "chunks"),
    [
        (
            "Es/PRON/PPER/1/sb ist/AUX/VAFIN/-1/ROOT von/ADP/APPR/5/sbp dem/DET/ART/4/nk Rat/NOUN/NN/2/nk "
            "gelobt/VERB/VVPP/6/oc worden/AUX/VAPP/1/oc",
            [5, 5, 4, 4, 5, -1, 5],
            "nsubj:pass aux case det obl:agent root aux:pass",
            "B-NP B-VP B-PP B-NP I-NP B-VP I-VP",
        ),
        (
            "Anna/PROPN/NE/3/sb und/CCONJ/KON/0/cd Boris/PROPN/NE/1/cj sind/AUX/VAFIN/-1/ROOT "
            "müde/ADJ/ADJD/3/pd",
            [4, 2, 0, 4, -1],
            "nsubj cc conj cop root",
            "B-NP O B-NP B-VP B-ADJP",
        ),
    ],
)
def test_tiger_trees_become_universal(words, heads, labels, chunks):
    lemmas = {"ist": "sein", "sind": "sein", "worden": "werden"}
    sentence = [
        Word(text, lemmas.get(text, text), pos, tag, "_", int(head), label, "", True)
        for text, pos, tag, head, label in (word.split("/") for word in words.split())
    ]
    tiger.make_universal(sentence)
    assert [word.head for word in sentence] == heads
    assert [word.label for word in sentence] == labels.split()
    fields = ("pos", "tag", "lemma", "head", "label", "features")
    tree = dependencies.Tree(*([getattr(word, field) for word in sentence] for field in fields))
    assert dependencies.chunks(tree) == chunks.split()
