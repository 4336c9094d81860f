import os
import tomllib

import pytest
import toy_treebank as toy
from click.testing import CliRunner

import mbsp
from mbsp import InputError, SettingsError
from mbsp.cli import main
from mbsp.training import mbt
from mbsp.training.settings import StageSettings

TRAIN, TEST = toy.sentences(150), toy.sentences(30, seed=1)
WORD_ALONE = {"tagger": {"transition_weight": 0, "passes": [{"descents": ["form"]}]}}


@pytest.fixture(scope="module")
def model():
    return mbsp.train(TRAIN)


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "toy.txt").write_text(toy.columns(TRAIN, "tag", "chunk"), encoding="utf-8")
    return tmp_path / "toy.txt"


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_each_layer_gets_a_stage_that_learns_it(model):
    assert model.names == (
        "tagger",
        "lemmatizer",
        "chunker",
        "relations",
        "attachment",
        "triples",
        "entities",
        "names",
    )
    scores = mbsp.evaluate(TEST, model)
    for key in ("tag_accuracy", "lemma_accuracy", "chunk_f1", "relation_f1", "attachment_f1", "entity_f1"):
        assert scores[key] == 100, key
    assert [token.tag for token in model("the duck saw a saw.").tokens] == "DT NN VBD DT NN .".split()


def test_training_is_repeatable_and_survives_saving(model, tmp_path):
    model.save(tmp_path / "one")
    mbsp.train(TRAIN).save(tmp_path / "two")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()
    assert mbsp.evaluate(TEST, tmp_path / "one") == mbsp.evaluate(TEST, model)


@pytest.mark.parametrize("format", ["slash", "conll", "conllu", "jsonl"])
def test_a_models_own_output_is_a_corpus(model, tmp_path, format):
    (tmp_path / "parsed").write_text(model.parse_words(each.words for each in TEST).format(format), "utf-8")
    assert toy.rows(mbsp.read_corpus(tmp_path / "parsed"), "tag", "chunk", "entity") == toy.rows(
        TEST, "tag", "chunk", "entity"
    )
    if format != "conll":  # It has no column for relations.
        assert mbsp.evaluate(tmp_path / "parsed", model)["relation_f1"] == 100


@pytest.mark.parametrize("size", [1, 2, 7])
def test_a_tiny_corpus_is_remembered(size):
    corpus = toy.sentences(size, seed=1)
    scores = mbsp.evaluate(corpus, mbsp.train(corpus))
    assert scores["tag_accuracy"] == scores["chunk_f1"] == scores["relation_f1"] == 100
    assert scores["entity_f1"] == 100


@pytest.mark.parametrize(("layer", "stage"), [("chunk", "chunker"), ("entity", "entities")])
def test_spans_are_learned_without_tags(layer, stage):
    model = mbsp.train(toy.rows(TRAIN, layer))
    assert [name for name in model.names if name != "names"] == [stage]
    assert mbsp.evaluate(TEST, model)[f"{layer}_f1"] == 100


def test_senses_and_roles_have_default_windows():
    corpus = toy.sentences(80)
    for each in corpus:
        each.labels["sense"] = [{"NN": "THING", "NNP": "NAME"}.get(tag, "") for tag in each.labels["tag"]]
        subject, noun = each.links["relation"]
        each.links["role"] = [subject._replace(type="ARG0"), noun._replace(type="ARG1")]
    model = mbsp.train(corpus)
    doc = model("Ann painted the boat .")
    assert [chunk.sense for chunk in doc.chunks] == ["NAME", None, "THING"]
    assert [relation.role for relation in doc.relations] == ["ARG0", "ARG1"]


def test_named_stages_bring_those_that_they_need(model):
    assert mbsp.train(TRAIN, stages="relations").names == ("tagger", "chunker", "relations", "triples")
    rebuilt = mbsp.train(TRAIN, stages=["entities"], base=model)
    assert rebuilt.names == model.names
    assert rebuilt["tagger"] is model["tagger"] and rebuilt["entities"] is not model["entities"]


def test_what_cannot_be_trained_is_refused(model):
    tagged = toy.rows(TRAIN, "tag")
    with pytest.raises(SettingsError, match="no stage 'parser'"):
        mbsp.train(tagged, stages="parser")
    with pytest.raises(SettingsError, match="'chunker' needs a corpus with 'chunk'"):
        mbsp.train(tagged, stages="chunker")
    with pytest.raises(SettingsError, match="another tag set"):
        mbsp.train([[(word, tag.lower()) for word, tag in row] for row in tagged], base=model)
    with pytest.raises(InputError, match="no sentences"):
        mbsp.train([])
    with pytest.raises(InputError, match="the limit is 10,000"):
        mbsp.train([[("a", "DT"), ("dog", "NN")] * 5001], columns="word,tag")


def test_settings_decide_the_window():
    assert mbsp.evaluate(TEST, mbsp.train(TRAIN, stages="tagger", settings=WORD_ALONE))["tag_accuracy"] < 100
    window = {"passes": [{"neighbors": "form label[-1]", "learner": {"metric": "mvdm"}}]}
    model = mbsp.train(TRAIN, stages="tagger", settings={"tagger": window})
    assert mbsp.evaluate(TEST, model)["tag_accuracy"] == 100


def test_settings_change_only_what_they_name():
    default, changed = (StageSettings.read(given).by_stage for given in ({}, {"chunker": {"least_count": 9}}))
    assert changed["chunker"].least_count == 9
    assert (changed["chunker"].passes, changed["tagger"]) == (default["chunker"].passes, default["tagger"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[tagger", "not valid TOML"),
        ("[parser]", "'parser' is not one of the tables"),
        ("[tagger]\ncolour = 1", "no setting 'colour'"),
        ("[tagger]\nleast_count = 'two'", "least_count must be like"),
        ("[[tagger.passes]]\nbelow = 0.5", "needs either"),
        ("[[tagger.passes]]\ndescents = ['form(1)']", "is not a feature"),
        ("[[tagger.passes]]\ndescents = ['label[1]']", "only labels to the left"),
        ("[[tagger.passes]]\nneighbors = 'form'\nlearner = {q = 1}", "no setting 'q'"),
        ("[[tagger.passes]]\nneighbors = 'form'\nlearner = {k = 0}", "k must be"),
        ("[tagger]\nknown_pattern = 'fd'", "no MBT pattern"),
    ],
)
def test_bad_settings_name_the_file_and_the_cause(tmp_path, text, message):
    (tmp_path / "my.toml").write_text(text)
    with pytest.raises(SettingsError, match=f"my.toml: .*{message}"):
        StageSettings.read(tmp_path / "my.toml")


def test_mbt_patterns_become_windows():
    assert mbt.features_of("ddfa") == ["form.labels4", "label[-1]", "label[-2]", "form.labels4[1]"]
    assert mbt.features_of("wdFpsc") == [
        *("label[-1]", "form[-1]", "form.prefix1.suffix1", "form.suffix1.prefix1", "form.shape")
    ]
    for pattern in ("", "dda", "ff", "dfx", "F"):
        with pytest.raises(SettingsError, match="MBT pattern"):
            mbt.features_of(pattern)


def test_the_command_trains_with_mbt_patterns(corpus):
    assert run("train", "toy.txt", "-o", "toy.mbsp", "-p", "dwdwfWaw", "-P", "chndFasss").exit_code == 0
    model = mbsp.load("toy.mbsp")
    assert model["tagger"].labeler.settings.passes[0].learner == {"algorithm": "igtree"}
    assert mbsp.evaluate(corpus, model)["tag_accuracy"] == 100
    assert model("the zebra saw a boat .").tokens[1].tag == "NN"


def test_printed_defaults_are_settings():
    printed = tomllib.loads(run("train", "--print-defaults").stdout)
    assert StageSettings.read(printed).by_stage == StageSettings.read().by_stage


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.txt -o model", "missing.txt: No such file"),
        ("toy.txt -o toy.txt", "would replace an input"),
        ("toy.txt -o no/model", "no/model: No such file"),
        ("toy.txt -o model --format conllu", "toy.txt:1: CoNLL-U has 10 columns"),
        ("toy.txt -o model --stages entities", "needs a corpus with 'entity'"),
        ("toy.txt -o model --base toy.txt", "toy.txt: "),
    ],
)
def test_the_command_fails_with_one_line_and_writes_nothing(corpus, arguments, message):
    before = corpus.read_bytes()
    result = run("train", *arguments.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr
    assert (list(corpus.parent.iterdir()), corpus.read_bytes()) == ([corpus], before)


def test_an_interrupted_save_leaves_the_old_model(corpus, model, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    model.save("model")
    monkeypatch.setattr(os, "fsync", interrupt)
    assert run("train", "toy.txt", "-o", "model").exit_code == 130
    assert mbsp.load("model").names == model.names
    assert len(list(corpus.parent.iterdir())) == 2
