import itertools
import pickle
import random

import pytest
from toy_stages import CLASSES, TOY, Chunker, Roles, Tagger

import mbsp
from mbsp import ModelError, Pipeline, SettingsError, pipeline
from mbsp.formats import FORMATS
from mbsp.io import modelfile

TEXT = "Hello.  Mary ate the\npizza with a fork."


def test_views():
    doc = TOY(TEXT)
    sentence = doc.sentences[1]
    assert repr(doc) == f"Doc({TEXT!r}, sentences=2, tokens=10)"
    assert (sentence.start, sentence.end, str(sentence)) == (8, len(TEXT), TEXT[8:])
    assert (repr(doc[2]), doc[2].index, doc[-1].text) == ("Token('Mary', NN)", 2, ".")
    assert doc[2:] == sentence.tokens
    assert repr(sentence.chunks[2]) == "Chunk('the\\npizza', NP)"
    assert repr(doc.pnps) == "[PNP('with a fork')]"
    assert doc.pnps[0].anchor == sentence.chunks[1]
    assert sentence.chunks[1].arguments == doc.relations
    assert repr(doc.relations[0]) == "Relation(SBJ, verb='ate', argument='Mary')"
    assert repr(doc.entities) == "[Entity('Mary', PERSON)]"
    assert repr(doc.triples) == "[Triple('Mary', 'ate', 'pizza', place='with a fork')]"
    assert doc.triples[0].negated is False
    assert doc.triples[0].passive is None


def test_what_a_model_lacks_is_empty():
    doc = Pipeline([])(TEXT)
    assert doc[0].tag is None
    assert doc.chunks == doc.pnps == doc.relations == doc.entities == doc.triples == []


@pytest.mark.parametrize("threads", [1, 3])
def test_many_texts_parse_as_each_does_alone(threads, monkeypatch):
    monkeypatch.setattr(pipeline, "BATCH_CHARACTERS", 200)
    rng = random.Random(0)
    words = "the a with to ate gave Mary pie .".split()
    texts = [" ".join(rng.choices(words, k=rng.randrange(12))) for _ in range(30)]
    for text, doc in zip(texts, TOY.parse_many(texts, threads=threads), strict=True):
        alone = TOY(text)
        assert repr((doc.chunks, doc.triples)) == repr((alone.chunks, alone.triples))
        assert [doc.format(name) for name in FORMATS] == [alone.format(name) for name in FORMATS]


def test_many_texts_are_read_lazily():
    docs = TOY.parse_many(itertools.repeat("word" * 1000), threads=2)
    assert len(next(docs)) == 1


def test_a_pickled_doc_holds_only_its_own_text():
    _, doc, _ = TOY.parse_many(["Mary gave a secret", TEXT, "word " * 1000])
    data = pickle.dumps((doc, doc.triples[0], doc.sentences[1]))
    copy, triple, sentence = pickle.loads(data)
    assert len(data) < 6000
    assert copy.format("jsonl") == doc.format("jsonl")
    assert (triple, sentence) == (copy.triples[0], copy.sentences[1])


def test_stages_can_be_enabled_left_out_and_replaced():
    assert TOY.names == ("tagger", "chunker", "entities")
    assert TOY.enable("roles").without("entities").names == ("tagger", "chunker", "roles")
    assert TOY.without("tagger").names == ("entities",)
    assert TOY.replace("tagger", Tagger("X"))("word")[0].tag == "X"
    assert Pipeline([Tagger()]).append(Chunker()).names == ("tagger", "chunker")
    assert pickle.loads(pickle.dumps(TOY.enable("roles"))).names == TOY.enable("roles").names
    with pytest.raises(AttributeError):
        TOY.stages = ()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Pipeline([Chunker(), Tagger()]), SettingsError, "'chunker' needs 'tag'"),
        (lambda: Pipeline([Roles()]), SettingsError, "'roles' needs 'relations'"),
        (lambda: Pipeline([Tagger(), Tagger()]), SettingsError, "names of their own"),
        (lambda: TOY.without("parser"), SettingsError, "no stage 'parser'"),
        (lambda: TOY.parse_many([], threads=0), SettingsError, "at least 1"),
        (lambda: TOY.parse_many("one text"), TypeError, "use parse"),
        (lambda: list(TOY.parse_many(["a", 3])), TypeError, "text 1 is a int"),
        (lambda: TOY.parse_words([["a"] * 1001]), mbsp.InputError, "1,000 words"),
        (lambda: TOY(b"bytes"), TypeError, "not bytes"),
    ],
)
def test_misuse_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_save_and_load(tmp_path, monkeypatch):
    monkeypatch.setattr("mbsp.pipeline.stage_class", CLASSES.__getitem__)
    path = tmp_path / "toy.mbsp"
    TOY.replace("tagger", Tagger("X")).save(path)
    loaded = mbsp.load(path)
    assert (loaded.card, loaded.names, loaded["tagger"]) == ({"name": "toy"}, TOY.names, Tagger("X"))


@pytest.mark.parametrize("stages", [None, [3], [{}], [{"kind": "tagger"}], [{"kind": "os.system"}]])
def test_a_forged_state_is_refused(stages, tmp_path):
    modelfile.save(tmp_path / "forged.mbsp", "pipeline", {"card": {}, "stages": stages})
    with pytest.raises(ModelError, match="forged.mbsp"):
        mbsp.load(tmp_path / "forged.mbsp")
